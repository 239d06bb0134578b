"""`kith report`, beside its own eigenvector solve, and on ten times the graph."""

import json
import random
from pathlib import Path

from bench.common import print_header, print_row, seconds, shuffled_rows, write_edges
from tools.rig import KITH


def copies(rows: list[str], count: int) -> list[str]:
    """One connected graph: a twentieth of the ties lead into another copy."""
    dice = random.Random(1)

    def other(copy: int) -> int:
        return dice.randrange(count) if dice.random() < 0.05 else copy

    pairs = [row.strip().split(",") for row in rows]
    return [f"{copy}-{a},{other(copy)}-{b}\n" for copy in range(count) for a, b in pairs]


def main(folder: Path) -> None:
    print_header("Graph", "The solve, s", "The report, s", "Ratio")
    cornell = shuffled_rows("cornell")
    for name, rows in (("cornell", cornell), ("Ten times cornell", copies(cornell, 10))):
        edges = write_edges(folder / "edges.csv", rows)
        # Made-up households, so that the diagonality test has work to do.
        ids = sorted({end for row in rows for end in row.strip().split(",")})
        homes = folder / "homes.csv"
        homes.write_text("id,household\n" + "".join(f"{id},{n // 3}\n" for n, id in enumerate(ids)))

        def timed(*command: object) -> float:
            return seconds([KITH, *command, "--out", folder], folder / "log")

        solving = ["run", edges, "--only", "eigenvalues", "--eigenvectors"]
        solve = timed(*solving, 250) - timed(*solving, 0)
        report = timed("report", edges, "--households", homes)
        numbers = json.loads((folder / "report.json").read_text())
        assert numbers["friendships"] == len(rows) and 0 < numbers["diagonality"] < 1
        print_row(name, f"{solve:.1f}", f"{report:.1f}", f"{report / solve:.2f}")
