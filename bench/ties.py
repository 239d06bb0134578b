"""`kith run --only ties` beside the plain baseline program, in bulk and by delta."""

import math
import subprocess
from pathlib import Path

from bench.common import medians, print_header, print_row, seconds, shuffled_rows, write_edges
from tools.rig import KITH, ROOT, SHARED

GRAPHS = ["ego_facebook", "johns_hopkins", "cornell", "github"]


def build_baseline() -> Path:
    program, source = ROOT / "build" / "baseline", SHARED / "tools" / "baseline.cc"
    if not program.exists():
        subprocess.run(
            ["g++", "-O3", "-std=c++20", "-march=native", source, "-o", program], check=True
        )
    return program


def check_ties(actual: Path, expected: Path) -> int:
    """Compares two ties.csv files in any order of rows, and returns the sum of dispersion."""
    total = 0
    ours, theirs = (sorted(path.read_text().splitlines()[1:]) for path in (actual, expected))
    for our_row, their_row in zip(ours, theirs, strict=True):
        counts, _, recursive = our_row.rpartition(",")
        their_counts, _, their_recursive = their_row.rpartition(",")
        assert counts == their_counts, (our_row, their_row)
        assert math.isclose(float(recursive), float(their_recursive), rel_tol=1e-6), our_row
        total += int(counts.rpartition(",")[2])
    return total


def compare(edges: Path, mode: str) -> list[float]:
    folder = edges.parent
    ours = [KITH, "run", edges, "--out", folder, "--only", "ties"]
    ours += ["--batch", "1"] if mode == "delta" else []
    theirs = [build_baseline(), mode, edges]
    times = medians(
        5 if mode == "bulk" else 3,
        lambda: [seconds(theirs, folder / "expected.csv"), seconds(ours, folder / "nothing")],
    )
    check_ties(folder / "ties.csv", folder / "expected.csv")
    return times


def main(folder: Path) -> None:
    print_header("Graph", "Path", "Baseline", "Kith", "Ratio")
    for graph in GRAPHS:
        edges = write_edges(folder / "edges.csv", shuffled_rows(graph))
        for mode in ("bulk", "delta"):
            theirs, ours = compare(edges, mode)
            print_row(graph, mode, f"{theirs:.3f} s", f"{ours:.3f} s", f"{theirs / ours:.1f}")
