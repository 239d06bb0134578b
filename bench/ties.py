"""`kith run --only ties` beside the plain baseline program, in bulk and by delta, and NetworkX."""

import math
import subprocess
import time
from pathlib import Path

import networkx as nx

from bench.common import medians, print_header, print_row, seconds, write_edges
from bench.graphs import GRAPHS, ends
from tools.rig import KITH, ROOT, SHARED

SAMPLED_TIES = 300


def build_baseline() -> Path:
    program, source = ROOT / "build" / "baseline", SHARED / "tools" / "baseline.cc"
    if not program.exists():
        subprocess.run(
            ["g++", "-O3", "-std=c++23", "-march=native", source, "-o", program], check=True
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


def compare(edges: Path, mode: str, runs: int) -> list[float]:
    folder = edges.parent
    ours = [KITH, "run", edges, "--out", folder, "--only", "ties"]
    ours += ["--batch", "1"] if mode == "delta" else []
    theirs = [build_baseline(), mode, edges]
    times = medians(
        runs, lambda: [seconds(theirs, folder / "expected.csv"), seconds(ours, folder / "nothing")]
    )
    check_ties(folder / "ties.csv", folder / "expected.csv")
    return times


def networkx_seconds(rows: list[str]) -> float:
    """For all ties in both directions, going by a sample. It leaves out recursive dispersion."""
    graph = nx.Graph(map(ends, rows))
    began = time.perf_counter()
    for a, b in map(ends, rows[:SAMPLED_TIES]):
        nx.dispersion(graph, a, b, normalized=False)
        nx.dispersion(graph, b, a, normalized=False)
    return (time.perf_counter() - began) * len(rows) / SAMPLED_TIES


def main(folder: Path) -> None:
    print_header("Graph", "Rows", "Bulk: baseline, Kith", "Ratio", "Delta", "Ratio", "NetworkX")
    for name, make in GRAPHS.items():
        rows = make()
        edges = write_edges(folder / "edges.csv", rows)
        large = len(rows) > 1_000_000
        bulk = compare(edges, "bulk", 1 if large else 5)
        delta = compare(edges, "delta", 1 if large else 3)
        cells = []
        for theirs, ours in (bulk, delta):
            cells += [f"{theirs:.3g} s, {ours:.3g} s", f"{theirs / ours:.1f}"]
        python = "" if large or name == "removals" else f"{networkx_seconds(rows) / bulk[1]:,.0f}"
        print_row(name, f"{len(rows):,}", *cells, python)
