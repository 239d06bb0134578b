"""The live counts alone: beside NetworKit and differential dataflow, and at scale."""

import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import networkit

from bench.common import medians, print_header, print_row, write_edges
from bench.graphs import GRAPHS, ends, profiles, ten_million
from tools.rig import ROOT

COUNTS = ROOT / "build" / "counts"
DATAFLOW = ROOT / ".cache" / "dataflow" / "release" / "dataflow"
MAX_EGO = 10_000


class Phase(NamedTuple):
    seconds: float
    bytes: int
    checksums: list[int]


def phases(*command: object) -> list[Phase]:
    lines = subprocess.check_output(list(map(str, command)), text=True).splitlines()
    cells = (line.split() for line in lines)
    return [Phase(float(taken), int(size), list(map(int, sums))) for taken, size, *sums in cells]


def embeddedness_alone(folder: Path, name: str) -> None:
    rows = GRAPHS[name]()
    edges = write_edges(folder / "edges.csv", rows)
    numbers = {profile: number for number, profile in enumerate(profiles(rows))}
    graph = networkit.Graph(len(numbers))
    for a, b in map(ends, rows):
        graph.addEdge(numbers[a], numbers[b])
    graph.sortEdges()
    graph.indexEdges()

    def measure() -> list[float]:
        ours = phases(COUNTS, edges, 0, f"{len(rows)}:{len(rows)}", "recount")[1]
        score = networkit.sparsification.TriangleEdgeScore(graph)
        began = time.perf_counter()
        score.run()
        theirs = time.perf_counter() - began
        assert 2 * sum(count**2 for count in score.scores()) == ours.checksums[0]
        return [theirs, ours.seconds]

    theirs, ours = medians(5, measure)
    print_row(name, f"{theirs * 1e3:.1f}", f"{ours * 1e3:.1f}", f"{theirs / ours:.1f}")


def beside_dataflow(folder: Path, name: str) -> None:
    rows = GRAPHS[name]()
    edges = write_edges(folder / "edges.csv", rows)
    steps = {1: 2_000, 1_000: 10_000}  # and how many events go in such steps
    history = len(rows) - sum(steps.values())
    plan = [f"{history}:{history}", *(f"{step}:{count}" for step, count in steps.items())]
    ours = phases(COUNTS, edges, MAX_EGO, *plan)
    runs = [phases(DATAFLOW, edges, workers, *plan) for workers in (1, 2)]
    for run in runs:
        assert [phase.checksums for phase in run] == [phase.checksums for phase in ours]
    for index, (step, count) in enumerate(steps.items(), 1):
        taken, size = min(run[index].seconds for run in runs), min(run[index].bytes for run in runs)
        mine = ours[index]
        print_row(
            f"{name}, {step}",
            f"{taken / count * 1e6:.0f}, {mine.seconds / count * 1e6:.1f}",
            f"{taken / mine.seconds:.0f}",
            f"{size / 1e6:.0f}, {mine.bytes / 1e6:.0f}",
            f"{size / mine.bytes:.0f}",
        )


def at_scale(folder: Path, name: str, rows: list[str], step: int = 1) -> None:
    """The last tenth arrives so many events at a time."""
    live = len(rows) // 10
    history = len(rows) - live
    edges = write_edges(folder / "edges.csv", rows)

    def measure() -> list[float]:
        _, grown, recounted = phases(
            COUNTS, edges, MAX_EGO, f"{history}:{history}", f"{step}:{live}", "recount"
        )
        assert grown.checksums == recounted.checksums
        return [grown.seconds / live * 1e6, grown.bytes / len(rows)]

    taken, size = medians(3, measure)
    degree = 2 * len(rows) / len(profiles(rows))
    print_row(name, f"{len(rows):,}", f"{degree:.0f}", f"{taken:.2f}", f"{size:.0f}")


def main(folder: Path) -> None:
    print_header("Embeddedness alone", "NetworKit, ms", "Kith, ms", "Ratio")
    for name in GRAPHS:
        if name != "removals":
            embeddedness_alone(folder, name)

    print_header("Graph", "Friendships", "Mean degree", "µs an event", "Bytes a friendship")
    for name in ("cornell", "ten cornells"):
        at_scale(folder, name, GRAPHS[name]())
    largest = ten_million()
    for step in (1, 1000):
        at_scale(folder, f"thinned cornells, in steps of {step}", largest, step)

    crate = ROOT / "bench" / "dataflow"
    build = ["cargo", "build", "-q", "--release", "--target-dir", str(DATAFLOW.parent.parent)]
    subprocess.run(build, cwd=crate, check=True)
    print_header("Graph, step", "µs an event: dataflow, Kith", "Ratio", "MB", "Ratio")
    for name in ("johns_hopkins", "removals", "sparse"):
        beside_dataflow(folder, name)
