"""`kith train`, `kith evaluate`, and what partner verdicts may never do."""

import json
import random
import re
from collections import Counter

import pytest

from tools.rig import kith


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    kith("simulate", "--people", 1000, "--days", 250, "--seed", 77, "--out", folder)
    return folder


def figure(report, row):
    return float(re.search(rf"^\| {row} \| \d+ \| (\S+) ", report, re.MULTILINE)[1])


def test_a_trained_model_is_written_used_and_recognised(town, tmp_path, run):
    events, couples = town / "events.jsonl", ["--couples", town / "couples.csv"]
    said = kith("train", events, *couples, "--out", tmp_path / "model").stderr
    assert "not calibrated on this data" in said
    assert run(events, "--model", tmp_path / "model")["partners"] != run(events)["partners"]
    report = kith("evaluate", events, *couples, "--model", tmp_path / "model").stdout
    assert "the given model was fitted on some of these labels" in report
    assert "the default model was fitted" not in report

    said = kith("train", events, town / "declarations.jsonl", "--out", tmp_path / "model").stderr
    assert "not calibrated" not in said
    (tmp_path / "model/partners.model").write_text("kith-model 1 0\n")
    said = kith("run", events, "--model", tmp_path / "model", "--out", tmp_path, status=1).stderr
    assert "partners.model is damaged" in said


def test_evaluate_hides_declarations_from_the_engine(town):
    labels = [town / "declarations.jsonl", "--households", town / "households.csv"]
    report = kith("evaluate", town / "events.jsonl", *labels, "--folds", 2).stdout
    assert (
        figure(report, "chance")
        < figure(report, "parametric")
        < figure(report, "trained: live")
        < 1
    )
    for part in [
        "Time since joining",
        "relationship's age",
        "housemates: 0.",
        "Calibration error",
        "within 60 days",
    ]:
        assert part in report


def test_too_few_labels_get_a_clear_error(town, tmp_path):
    assert "--couples" in kith("train", town / "events.jsonl", "--out", tmp_path, status=1).stderr
    options = ["--couples", town / "couples.csv", "--fold-by", "nothing"]
    assert (
        "two values of `nothing`"
        in kith("evaluate", town / "events.jsonl", *options, status=1).stderr
    )


def test_swapping_everyones_sex_changes_nothing(town, tmp_path, run):
    swap = {'"male"': '"female"', '"female"': '"male"'}
    text = (town / "events.jsonl").read_text()
    (tmp_path / "swapped.jsonl").write_text(re.sub('"(fe)?male"', lambda sex: swap[sex[0]], text))
    kith(
        "train",
        town / "events.jsonl",
        town / "declarations.jsonl",
        "--ranker",
        "trees",
        "--out",
        tmp_path,
    )
    for model in ([], ["--model", tmp_path]):
        assert (
            run(tmp_path / "swapped.jsonl", *model)["partners"]
            == run(town / "events.jsonl", *model)["partners"]
        )


def test_no_file_names_a_minor_or_someone_who_opted_out(town, tmp_path, run):
    named = [
        row["ego"] for row in run(town / "events.jsonl")["partners"] if row["verdict"] == "partner"
    ]
    refusing, minors = named[:60], named[60:120]
    late = {"time": "2025-06-01T00:00:00Z"}
    events = [late | {"consent_changed": {"id": id, "allowed": False}} for id in refusing]
    late = {"time": "2025-09-09T00:00:00Z"}
    events += [late | {"profile_created": {"id": id, "attributes": {"age": 17}}} for id in minors]
    (tmp_path / "more.jsonl").write_text("\n".join(map(json.dumps, events)))
    result = run(
        town / "events.jsonl", tmp_path / "more.jsonl", "--only", "partners", "--every", "1d"
    )
    for path in result["folder"].iterdir():
        words = set(re.findall(r"\w+", path.read_text()))
        assert words & set(named) and not words & {*refusing, *minors}


def test_nobody_is_the_partner_of_two(town, run):
    rows = run(town / "events.jsonl")["partners"]
    assert set(
        Counter(row["candidate"] for row in rows if row["verdict"] == "partner").values()
    ) == {1}


@pytest.mark.parametrize("degree", [1, 4, 20, 60])
def test_a_random_graph_has_almost_no_partners(tmp_path, run, degree):
    dice = random.Random(degree)
    rows = [f"{dice.randrange(1000)},{dice.randrange(1000)}\n" for _ in range(500 * degree)]
    (tmp_path / "random.csv").write_text("a,b\n" + "".join(rows))
    assert sum(row["verdict"] == "partner" for row in run(tmp_path / "random.csv")["partners"]) < 5


def test_any_measure_can_be_a_column(town, run):
    [row, *_] = run(town / "events.jsonl", "--only", "ties", "--measures", "louvain,recursive_3")[
        "ties"
    ]
    assert list(row)[5:] == ["louvain", "recursive_3"]
    assert row["recursive_3"] == row["recursive_dispersion"]


def test_the_villages_in_folds(shared):
    folder = shared / "data/villages"
    files = [
        folder / "friendships.csv.gz",
        folder / "profiles.csv",
        "--couples",
        folder / "couples.csv",
    ]
    report = kith("evaluate", *files, "--fold-by", "village", "--folds", 2).stdout
    singles = {"chance": 0.076, "embeddedness": 0.640, "dispersion": 0.675, "parametric": 0.672}
    rounds = {
        f"recursive_{i + 1}": value for i, value in enumerate([0.673, 0.031, 0.634, 0.026, 0.588])
    }
    for name, value in (singles | rounds).items():
        assert figure(report, name) == value, name
    assert figure(report, "what `kith train` would choose") >= 0.77
    assert figure(report, "the surest half") >= 0.9
