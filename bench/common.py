"""Timing and tables."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path


def write_edges(path: Path, rows: Sequence[str]) -> Path:
    header = "a,b,op\n" if rows[0].count(",") == 2 else "a,b\n"
    path.write_text(header + "".join(rows))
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
