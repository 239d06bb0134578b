"""Inputs, timing and tables."""

import gzip
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tools.rig import SHARED


def shuffled_rows(graph: str) -> list[str]:
    with gzip.open(SHARED / "data" / "graphs" / f"{graph}.csv.gz", "rt") as file:
        rows = file.readlines()[1:]
    random.Random(1).shuffle(rows)
    return rows


def write_edges(path: Path, rows: Sequence[str]) -> Path:
    path.write_text("a,b\n" + "".join(rows))
    return path


def seconds(command: Sequence[object], output: Path) -> float:
    """The wall time of the whole process."""
    with open(output, "w") as file:
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), stdout=file, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def medians(runs: int, measure: Callable[[], Sequence[float]]) -> list[float]:
    """Each figure's median. One call measures every side, so that drift hits all alike."""
    return [statistics.median(each) for each in zip(*(measure() for _ in range(runs)), strict=True)]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_ratio(measure: str, yardstick: float, ours: float) -> None:
    print_row(measure, f"{yardstick:.3g}", f"{ours:.3g}", f"{ours / yardstick:.2f}")
