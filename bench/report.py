"""`kith report`, beside its own eigenvector solve, and on ten times the graph."""

import json
from pathlib import Path

from bench.common import print_header, print_row, seconds, write_edges
from bench.graphs import GRAPHS, profiles
from tools.rig import KITH


def main(folder: Path) -> None:
    print_header("Graph", "The solve, s", "The report, s", "Ratio")
    for name in ("cornell", "ten cornells"):
        rows = GRAPHS[name]()
        edges = write_edges(folder / "edges.csv", rows)
        # Made-up households, so that the diagonality test has work to do.
        ids = profiles(rows)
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
