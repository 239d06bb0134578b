"""`./dev bench [NAME...]`: each benchmark checks the answers that it times."""

import importlib
import sys
import tempfile
from pathlib import Path

from tools.rig import SHARED

BENCHMARKS = [
    "ties",
    "counts",
    "service",
    "live",
    "distant",
    "pauses",
    "partners",
    "rankers",
    "households",
    "spectrum",
    "patterns",
    "inputs",
    "api",
    "report",
    "soak",
    "plot",
]


def main() -> None:
    names = sys.argv[1:] or BENCHMARKS
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"The benchmarks are: {', '.join(BENCHMARKS)}")
    if not SHARED.is_dir():
        sys.exit("The benchmarks need the public graphs and the baseline program in ../shared.")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            importlib.import_module(f"bench.{name}").main(Path(folder))


main()
