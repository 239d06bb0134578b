"""Eigenpairs, beside SciPy's `eigsh` at the same residual and on the same threads."""

import csv
import os
import time
from pathlib import Path

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits

from bench.common import medians, print_header, print_row, seconds, write_edges
from bench.graphs import shuffled_rows
from tools.rig import KITH

RESIDUAL = 1e-7  # times the eigenvalue: Kith checks each pair against this
THREADS = len(os.sched_getaffinity(0))


def compare(folder: Path, graph: str, count: int) -> None:
    rows = shuffled_rows(graph)
    edges = write_edges(folder / f"{graph}.csv", rows)
    ends = np.loadtxt(rows, delimiter=",", dtype=int)
    size = ends.max() + 1
    half = scipy.sparse.csr_array((np.ones(len(ends)), ends.T), shape=(size, size))
    matrix = half + half.T

    def measure() -> tuple[float, float]:
        start = time.perf_counter()
        with threadpool_limits(THREADS):
            values, _ = eigsh(matrix, count, tol=RESIDUAL, rng=1)
        theirs = time.perf_counter() - start
        command = [KITH, "run", edges, "--only", "eigenvalues", "--eigenvectors", count]
        ours = seconds([*command, "--threads", THREADS, "--out", folder], folder / "log")
        with open(folder / "eigenvalues.csv") as file:
            found = [float(row["eigenvalue"]) for row in csv.DictReader(file)]
        assert np.allclose(sorted(found), sorted(values), rtol=0, atol=1e-5), graph
        return theirs, ours

    theirs, ours = medians(3, measure)
    print_row(graph, count, f"{theirs:.2f}", f"{ours:.2f}", f"{theirs / ours:.1f}")


def main(folder: Path) -> None:
    print_header("Graph", "Eigenpairs", "`eigsh`, s", "Kith with loading, s", "Times as fast")
    for graph in ("cornell", "johns_hopkins", "github"):
        compare(folder, graph, 250)
