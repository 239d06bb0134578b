"""Graphs with planted kinds of ego, and the flaps in a replay."""

import csv
import random
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path

import networkx as nx
from sklearn.metrics import adjusted_rand_score

from bench.common import write_edges
from tools.rig import kith

WEEK = 7

# The chance of a tie between an ego's i-th and j-th friends.
KINDS: dict[str, Callable[[int, int], float]] = {
    "strangers": lambda i, j: 0.005,
    "clique": lambda i, j: 0.95,
    "half tied": lambda i, j: 0.5,
    "three groups": lambda i, j: 0.9 if i % 3 == j % 3 else 0,
}

Truth = dict[str, str]  # the kind of each planted ego
Plant = Callable[[Path, int], Truth]
Timeline = list[tuple[int, str]]  # each pattern, and the day on which it began


def plant_egos(path: Path, seed: int, egos: int = 200, outside: int = 0) -> Truth:
    """Each ego has 15 to 30 friends of its own, who each have `outside` ties to a common crowd."""
    dice = random.Random(seed)
    truth = {f"ego{number}": dice.choice(list(KINDS)) for number in range(egos)}
    rows = []
    for ego, kind in truth.items():
        friends = range(dice.randint(15, 30))
        rows += [f"{ego},{ego}-{i}\n" for i in friends]
        pairs = combinations(friends, 2)
        rows += [f"{ego}-{i},{ego}-{j}\n" for i, j in pairs if dice.random() < KINDS[kind](i, j)]
        rows += [
            f"{ego}-{i},crowd{dice.randrange(5 * egos)}\n" for i in friends for _ in range(outside)
        ]
    write_edges(path, rows)
    return truth


def plant_communities(path: Path, seed: int) -> Truth:
    """Every member of a community is an ego of its kind."""
    dice = random.Random(seed)
    kinds: dict[str, Callable[[int], nx.Graph]] = {
        "clique": lambda size: nx.gnp_random_graph(size, 0.95, seed=dice),
        "two sides": lambda size: nx.complete_bipartite_graph(size // 2, size - size // 2),
        "ring": lambda size: nx.watts_strogatz_graph(size + 10, 4, 0.02, seed=dice),
        "crowd": lambda size: nx.gnp_random_graph(size + 10, 0.6, seed=dice),
    }
    rows = []
    truth: Truth = {}
    for number, kind in enumerate(dice.choices(list(kinds), k=80)):
        graph = kinds[kind](dice.randint(12, 16))
        rows += [f"{number}-{a},{number}-{b}\n" for a, b in graph.edges]
        truth |= {f"{number}-{member}": kind for member in graph}
    write_edges(path, rows)
    return truth


PLANTED: dict[str, Plant] = {
    "Separate circles": plant_egos,
    "Circles in a crowd": partial(plant_egos, outside=2),
    "Whole communities": plant_communities,
}


def read_rows(path: Path) -> list[dict[str, str]]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def recovery(folder: Path, plant: Plant, seed: int, *options: object) -> float:
    """The adjusted Rand index of a model from one graph, on the planted egos of another."""
    plant(folder / "seen.csv", seed)
    truth = plant(folder / "unseen.csv", seed + 1000)
    kith("discover", folder / "seen.csv", "--out", folder / "model", *options)
    kith(
        "run",
        folder / "unseen.csv",
        "--out",
        folder,
        "--only",
        "patterns",
        "--model",
        folder / "model",
    )
    found = {row["id"]: row["cluster"] for row in read_rows(folder / "patterns.csv")}
    return float(adjusted_rand_score(list(truth.values()), [found[ego] for ego in truth]))


def replay(messages: Path, folder: Path, *options: object) -> dict[str, Timeline]:
    source = ["--interactions", messages, "--ties-from", "interactions"]
    kith("run", *source, "--out", folder, "--only", "patterns", "--every", "1d", *options)
    timelines = defaultdict(list)
    for row in read_rows(folder / "pattern_timeline.csv"):
        day = date.fromisoformat(row["time"][:10]).toordinal()
        timelines[row["id"]].append((day, row["pattern"]))
    return timelines


def flaps(timeline: Timeline) -> list[tuple[int, int]]:
    """The days of each change that was undone within a week, and of its undoing."""
    found = []
    for i, ((_, before), (day, _)) in enumerate(pairwise(timeline)):
        undone = [then for then, it in timeline[i + 2 :] if it == before and then - day <= WEEK]
        found += [(day, then) for then in undone[:1]]
    return found


def delays(raw: Timeline, published: Timeline, last_day: int) -> list[int]:
    """How many days late each change was published, of those that then held for over a week."""
    late = []
    for (day, pattern), (end, _) in pairwise([*raw[1:], (last_day, "")]):
        if end - day <= WEEK:
            continue
        spells = pairwise([*published, (last_day + 1, "")])
        starts = [start for (start, it), (stop, _) in spells if it == pattern and stop > day]
        late.append(max(0, min(starts, default=last_day) - day))
    return late


def margin_effect(messages: Path, folder: Path, *options: object) -> dict[str, float]:
    raw = replay(messages, folder, "--margin", 0, *options)
    published = replay(messages, folder, *options)
    last_day = max(timeline[-1][0] for timeline in raw.values())
    late = [days for id in raw for days in delays(raw[id], published[id], last_day)]
    return {
        "changes at margin 0": sum(len(timeline) - 1 for timeline in raw.values()),
        "of them undone": sum(len(flaps(timeline)) for timeline in raw.values()),
        "changes published": sum(len(timeline) - 1 for timeline in published.values()),
        "of those undone": sum(len(flaps(timeline)) for timeline in published.values()),
        "mean delay": round(sum(late) / len(late), 1),
        "longest delay": max(late),
    }
