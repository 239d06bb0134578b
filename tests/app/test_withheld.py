"""No output gives away a partner who has opted out."""

import csv
import json
import random
import re
from collections import Counter, defaultdict

import pytest

from tools.rig import kith


def read(path):
    with open(path) as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """The folder, those who opted out, and the hidden partner of each ego who has one."""
    folder = tmp_path_factory.mktemp("town")
    kith("simulate", "--people", 3000, "--days", 150, "--seed", 15, "--out", folder)
    everyone = [row["id"] for row in read(folder / "households.csv")]
    hidden = set(random.Random(1).sample(everyone, len(everyone) * 7 // 100))
    refusals = [json.dumps({"consent_changed": {"id": id, "allowed": False}}) for id in hidden]
    (folder / "refusals.jsonl").write_text("\n".join(refusals))
    files = [folder / "events.jsonl", folder / "refusals.jsonl"]
    parts = "ties,partners,closest,households,patterns,features,subgraphs"
    kith("run", *files, "--only", parts, "--every", "30d", "--out", folder / "out")
    kith("graphml", *files, "--out", folder / "out/graph.graphml")
    kith("sample", *files, "--out", folder / "out")
    couples = [(row[x], row[y]) for row in read(folder / "couples.csv") for x, y in ("ab", "ba")]
    return folder, hidden, {a: b for a, b in couples if b in hidden and a not in hidden}


def test_no_file_holds_the_id_so_no_guess_can_name_them(town):
    folder, hidden, _ = town
    for path in (folder / "out").iterdir():
        assert not hidden & set(re.findall(r"\w+", path.read_text())), path.name


def guesses(folder):
    """For each way to guess, how suspect each ego looks."""
    rows = {row["ego"]: row for row in read(folder / "out/partners.csv")}
    unsure = {ego: row for ego, row in rows.items() if row["verdict"] == "unsure"}
    kith("run", folder / "out/ties.csv", "--columns", "a=ego,b=friend", "--out", folder / "again")
    recount = {
        (r["ego"], r["friend"]): int(r["embeddedness"]) for r in read(folder / "again/ties.csv")
    }
    missing, friends = Counter(), Counter()
    for tie in read(folder / "out/ties.csv"):
        missing[tie["ego"]] += int(tie["embeddedness"]) - recount[tie["ego"], tie["friend"]]
        friends[tie["ego"]] += 1
    again = {row["ego"]: row["verdict"] for row in read(folder / "again/partners.csv")}
    first = defaultdict(lambda: {"friend": "", "share": 0})
    first |= {row["ego"]: row for row in read(folder / "out/closest.csv") if row["rank"] == "1"}

    def chance(ego):
        return float(unsure[ego]["probability"] or 0)

    ways = {
        "a blank or a zero": lambda ego: not unsure[ego]["candidate"] or chance(ego) == 0,
        "a low probability": lambda ego: -chance(ego),
        "a high probability": chance,
        "closest once fed back": lambda ego: again[ego] == "closest",
        "a share above its probability": lambda ego: float(first[ego]["share"]) - chance(ego),
        "common friends that ties.csv lacks": lambda ego: missing[ego] / friends[ego],
    }
    return {name: {ego: way(ego) for ego in unsure} for name, way in ways.items()}


def test_most_cannot_even_be_told_to_have_a_withheld_partner(town):
    """One in ten of the unsure has one, so that is what chance would find."""
    folder, _, partners = town
    limits = {"a blank or a zero": 0, "common friends that ties.csv lacks": 0.4}
    for way, suspicion in guesses(folder).items():
        suspects = sorted(suspicion, key=suspicion.get, reverse=True)[: len(partners)]
        found = sum(ego in partners for ego in suspects if suspicion[ego])
        print(way, found, len(partners))
        assert found <= limits.get(way, 0.25) * len(partners), way
