"""Households: accuracy on Hamsterster and on a simulated town, and speed, beside Splink."""

import csv
import json
import time
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path

from bench.common import medians, print_header, print_row, seconds, write_edges
from bench.splink_peer import Peer, Recipe
from tools.rig import KITH, SHARED, kith

HAMSTERSTER = Recipe(
    spelt=[],
    exact=["location", "species", "coloring", "sex"],
    dates=["created_at", "birth_date"],
    blocks=[["location"], ["created_at"]],
    sure=["location", "created_at"],
    recall=0.4,
)
TOWN = Recipe(
    spelt=["address", "surname"],
    exact=["district", "employer", "age", "sex"],
    dates=["created_at"],
    blocks=[["address"], ["surname", "district"]],
    sure=["address"],
    recall=0.55,
)
THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 0.99, 0.999)


def read_households(path: Path) -> dict[str, str]:
    with open(path) as file:
        return {row["id"]: row["household"] for row in csv.DictReader(file)}


def pairwise_f1(truth: dict[str, str], guess: dict[str, str]) -> float:
    def pairs(groups: Iterable[Hashable]) -> int:
        return sum(size * (size - 1) for size in Counter(groups).values())

    right = pairs((truth[id], guess[id]) for id in truth)
    return 2 * right / (pairs(truth.values()) + pairs(guess[id] for id in truth))


def as_tables(town: Path) -> None:
    """The town's last day, since Splink reads no events."""
    profiles = {}
    ties = set()
    with open(town / "events.jsonl") as file:
        for event in map(json.loads, file):
            if profile := event.get("profile_created"):
                row = {"id": profile["id"], "created_at": profile["created_at"]}
                profiles[profile["id"]] = row | profile["attributes"]
            elif tie := event.get("friendship_created"):
                ties.add(",".join(sorted(tie.values())) + "\n")
            elif tie := event.get("friendship_removed"):
                ties.remove(",".join(sorted(tie.values())) + "\n")
    with open(town / "profiles.csv", "w") as file:
        writer = csv.DictWriter(file, ["id", *TOWN.dates, *TOWN.spelt, *TOWN.exact])
        writer.writeheader()
        writer.writerows(profiles.values())
    write_edges(town / "friendships.csv", sorted(ties))


def compare(name: str, folder: Path, data: Path, with_friends: bool, recipe: Recipe) -> None:
    profiles, friendships = data / "profiles.csv", data / "friendships.csv"
    truth = read_households(data / "households.csv")
    files = [profiles, friendships] if with_friends else [profiles]

    start = time.perf_counter()
    peer = Peer(profiles, friendships if with_friends else None, recipe)
    peer.households(0.5)
    theirs = time.perf_counter() - start
    command = [KITH, "run", *files, "--only", "households", "--out", folder]
    (ours,) = medians(3, lambda: [seconds(command, folder / "log")])

    # Splink gets the threshold that suits the labels best. Kith never sees them.
    their_f1 = max(pairwise_f1(truth, peer.households(bar)) for bar in THRESHOLDS)
    our_f1 = pairwise_f1(truth, read_households(folder / "households.csv"))
    times = (f"{theirs:.2f}", f"{ours:.2f}", f"{theirs / ours:.1f}")
    print_row(name, f"{their_f1:.3f}", f"{our_f1:.3f}", *times)


def main(folder: Path) -> None:
    hamsterster, town = SHARED / "data" / "hamsterster", folder / "town"
    kith("simulate", "--people", 200_000, "--days", 60, "--seed", 21, "--out", town)
    as_tables(town)
    print_header("Input", "Splink, F1", "Kith, F1", "Splink, s", "Kith, s", "Times as fast")
    compare("Hamsterster", folder, hamsterster, True, HAMSTERSTER)
    compare("200,000 simulated profiles", folder, town, True, TOWN)
    compare("The same, without friendships", folder, town, False, TOWN)
