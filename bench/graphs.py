"""The graphs that the benchmarks run on, as rows `a,b` or `a,b,op` in shuffled order."""

import gzip
import random
from collections.abc import Callable, Iterable

import networkx as nx

from tools.rig import SHARED

Rows = list[str]


def shuffled_rows(graph: str) -> Rows:
    with gzip.open(SHARED / "data" / "graphs" / f"{graph}.csv.gz", "rt") as file:
        return shuffled(file.readlines()[1:])


def shuffled[Row](rows: list[Row]) -> list[Row]:
    random.Random(1).shuffle(rows)
    return rows


def ends(row: str) -> list[str]:
    return row.strip().split(",")[:2]


def profiles(rows: Iterable[str]) -> list[str]:
    return sorted({end for row in rows for end in ends(row)})


def copies(rows: Rows, count: int) -> Rows:
    """One connected graph with the same degrees: a twentieth of the ties join two copies."""
    dice = random.Random(1)
    shifts = [dice.randrange(count) if dice.random() < 0.05 else 0 for _ in rows]
    return shuffled(
        [
            f"{copy}-{a},{(copy + shift) % count}-{b}\n"
            for (a, b), shift in zip(map(ends, rows), shifts, strict=True)
            for copy in range(count)
        ]
    )


def thinned(rows: Rows, mean_degree: float) -> Rows:
    """Drops whole profiles and not single ties, which keeps the clustering."""
    ids = shuffled(profiles(rows))
    kept = set(ids[: round(mean_degree * len(ids) ** 2 / (2 * len(rows)))])
    return [row for row in rows if kept.issuperset(ends(row))]


def ten_million() -> Rows:
    """That many friendships, at a mean degree of 50, with cornell's skew and clustering."""
    rows = thinned(shuffled_rows("cornell"), 50)
    return copies(rows, -(-10_000_000 // len(rows)))


def with_removals(rows: Rows, share: float) -> Rows:
    """That share of the friendships ends again, each at a random later moment."""
    dice = random.Random(2)
    timed = [(dice.random(), row.replace("\n", ",add\n")) for row in rows]
    timed += [
        (dice.uniform(time, 1), row.replace(",add", ",remove"))
        for time, row in timed
        if dice.random() < share
    ]
    return [row for _, row in sorted(timed)]


def clustered(people: int, joins: int, closure: float) -> Rows:
    """Preferential attachment with triadic closure (Holme and Kim, 2002)."""
    graph = nx.powerlaw_cluster_graph(people, joins, closure, seed=1)
    return shuffled([f"{a},{b}\n" for a, b in graph.edges])


def dense(people: int, share: float) -> Rows:
    dice = random.Random(1)
    return shuffled(
        [f"{a},{b}\n" for a in range(people) for b in range(a) if dice.random() < share]
    )


GRAPHS: dict[str, Callable[[], Rows]] = {
    "ego_facebook": lambda: shuffled_rows("ego_facebook"),
    "johns_hopkins": lambda: shuffled_rows("johns_hopkins"),
    "cornell": lambda: shuffled_rows("cornell"),
    "github": lambda: shuffled_rows("github"),
    "small": lambda: clustered(1000, 8, 0.6),
    "sparse": lambda: clustered(500_000, 2, 0.3),
    "dense": lambda: dense(800, 0.3),
    "hubs": lambda: clustered(100_000, 10, 0.9),
    "removals": lambda: with_removals(shuffled_rows("johns_hopkins"), 0.7),
    "ten cornells": lambda: copies(shuffled_rows("cornell"), 10),
}
