"""`./dev bench [NAME...]`: each benchmark checks the answers that it times."""

import sys
import tempfile
from pathlib import Path

from bench import partners, service, ties
from tools.rig import SHARED

BENCHMARKS = {"ties": ties.main, "service": service.main, "partners": partners.main}


def main() -> None:
    names = sys.argv[1:] or list(BENCHMARKS)
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"The benchmarks are: {', '.join(BENCHMARKS)}")
    if not SHARED.is_dir():
        sys.exit("The benchmarks need the public graphs and the baseline program in ../shared.")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            BENCHMARKS[name](Path(folder))


main()
