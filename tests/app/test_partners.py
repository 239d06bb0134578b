"""`kith train`, `kith evaluate`, and what partner verdicts may never do."""

import csv
import json
import random
import re
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from tools.rig import kith

HERE = Path(__file__).parent
PEOPLE = HERE / "cases/people"


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    kith("simulate", "--people", 1000, "--days", 250, "--seed", 77, "--out", folder)
    lines = (folder / "events.jsonl").read_text().splitlines(keepends=True)
    (folder / "undeclared.jsonl").write_text("".join(x for x in lines if "declared" not in x))
    return folder


def figure(report, row):
    return float(re.search(rf"^\| {row} \| \d+ \| (\S+) ", report, re.MULTILINE)[1])


def test_a_trained_model_is_written_used_and_recognised(town, tmp_path, run):
    events, couples = town / "undeclared.jsonl", ["--couples", town / "couples.csv"]
    said = kith("train", events, *couples, "--out", tmp_path / "model").stderr
    assert "assumes that 50% have a partner" in said
    assert run(events, "--model", tmp_path / "model")["partners"] != run(events)["partners"]
    report = kith("evaluate", events, *couples, "--model", tmp_path / "model").stdout
    assert "the given model was fitted on some of these labels" in report
    assert "the default model was fitted" not in report

    said = kith("train", events, town / "declarations.jsonl", "--out", tmp_path / "model").stderr
    assert "assumes" not in said
    (tmp_path / "model/partners.model").write_text("kith-model 1 0\n")
    said = kith("run", events, "--model", tmp_path / "model", "--out", tmp_path, status=1).stderr
    assert "partners.model is damaged" in said


def test_evaluate_hides_declarations_from_the_engine(town):
    labels = [town / "declarations.jsonl", "--households", town / "households.csv"]
    report = kith(
        "evaluate", town / "events.jsonl", *labels, "--folds", 2, "--split-by", "Sex"
    ).stdout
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
        '| `"Sex"` | `"female"` | `"male"` |',
        "ends, by `partner` | 0.",
    ]:
        assert part in report
    for row in ("jaccard", "weight", "photos_90", "the default model"):
        assert report.count(f"\n| {row} |") == 6, "in the main table, and in each split"


def test_too_few_labels_get_a_clear_error(town, tmp_path):
    assert (
        "--couples" in kith("train", town / "undeclared.jsonl", "--out", tmp_path, status=1).stderr
    )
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
        row["ego"]
        for row in run(town / "events.jsonl")["partners"]
        if row["verdict"] in ("partner", "closest")
    ]
    refusing, minors = named[:60], named[60:120]
    late = {"time": "2025-06-01T00:00:00Z"}
    events = [late | {"consent_changed": {"id": id, "allowed": False}} for id in refusing]
    late = {"time": "2025-09-09T00:00:00Z"}
    events += [late | {"profile_created": {"id": id, "attributes": {"age": 17}}} for id in minors]
    (tmp_path / "more.jsonl").write_text("\n".join(map(json.dumps, events)))
    result = run(
        town / "events.jsonl",
        tmp_path / "more.jsonl",
        "--only",
        "partners,closest",
        "--every",
        "1d",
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
def test_a_random_graph_has_almost_no_closest_friends(tmp_path, run, degree):
    dice = random.Random(degree)
    rows = [f"{dice.randrange(1000)},{dice.randrange(1000)}\n" for _ in range(500 * degree)]
    (tmp_path / "random.csv").write_text("a,b\n" + "".join(rows))
    assert sum(row["verdict"] != "unsure" for row in run(tmp_path / "random.csv")["partners"]) < 10


def test_with_no_labels_there_is_a_ranking_and_no_probability(town, run):
    result = run(town / "undeclared.jsonl", "--top", 1000)
    assert {(row["verdict"], row["probability"]) for row in result["partners"]} == {
        ("closest", ""),
        ("unsure", ""),
    }
    lists = {row["ego"]: [] for row in result["partners"]}
    for row in result["closest"]:
        lists[row["ego"]].append(row)
    for verdict in result["partners"]:
        rows = lists[verdict["ego"]]
        shares = [float(row["share"]) for row in rows]
        assert [int(row["rank"]) for row in rows] == list(range(1, len(rows) + 1))
        assert shares == sorted(shares, reverse=True) and abs(sum(shares) - 1) < 0.01
        assert rows[0]["friend"] == verdict["candidate"]
    five = run(town / "undeclared.jsonl", "--only", "closest")
    assert five["closest"] == [row for row in result["closest"] if int(row["rank"]) <= 5]
    assert "partners" not in five


def test_a_replay_learns_as_people_declare(town, run):
    result = run(town / "events.jsonl", "--only", "partners", "--every", "1d")
    with open(result["folder"] / "changes.jsonl") as file:
        changes = [json.loads(line) for line in file]
    first = next(change for change in changes if change["kind"] == "partner_found")
    assert first["cause"] == "model" and first["probability"] >= 0.9
    earlier = [c for c in changes if c["time"] < first["time"] and c["kind"] == "closest_changed"]
    assert "probability" not in earlier[0]
    kept = [float(row["probability"]) for row in result["partners"] if row["verdict"] == "partner"]
    assert min(kept) >= 0.5


def test_nobody_is_named_for_someone_who_has_declared_another(run):
    def verdict_of_2(*files):
        [row] = [row for row in run(PEOPLE / "couple.csv", *files)["partners"] if row["ego"] == "2"]
        return row["verdict"], row["candidate"]

    assert verdict_of_2() == ("closest", "1")
    assert verdict_of_2(PEOPLE / "married-elsewhere.jsonl") == ("unsure", "11")


def test_what_follows_a_declaration_has_that_cause(run):
    result = run(PEOPLE / "caused-by-a-declaration.jsonl", "--every", "1d")
    with open(result["folder"] / "changes.jsonl") as file:
        last_day = [c for c in map(json.loads, file) if c["time"].startswith("2026-01-03")]
    assert {change["cause"] for change in last_day} == {"declared"}


def test_a_table_of_blocks_parts_a_pair(run, tmp_path):
    (tmp_path / "blocks.csv").write_text("blocker,blocked\n2,1\n")
    columns = ["--columns", "blocks:a=blocker,b=blocked,rows=corrections"]
    rows = run(PEOPLE / "couple.csv", tmp_path / "blocks.csv", *columns)["partners"]
    assert {row["verdict"] for row in rows} == {"unsure"}
    assert not any({row["ego"], row["candidate"]} == {"1", "2"} for row in rows)


def test_models_of_format_1_say_what_they_did(run, tmp_path):
    """Kith 0.2.0 trained each, and wrote the partners.csv beside it."""
    with tarfile.open(HERE / "format-1-models.tar.xz") as archive:
        archive.extractall(tmp_path)
    for name in ("live", "softmax", "trees", "uncalibrated"):
        rows = run(tmp_path / "events.jsonl", "--model", tmp_path / name)["partners"]
        with open(tmp_path / name / "partners.csv") as file:
            then = list(csv.DictReader(file))
        for row, old in zip(rows, then, strict=True):
            assert (row["ego"], row["candidate"]) == (old["ego"], old["candidate"])
            if name == "uncalibrated":
                assert row["probability"] == "" and row["verdict"] != "partner"
            else:
                assert abs(float(row["probability"]) - float(old["probability"])) < 2e-4
                assert row["verdict"].replace("closest", "unsure") == old["verdict"]


def test_with_no_labels_evaluate_bounds_the_couples_by_the_mix_of_the_sexes(tmp_path):
    women = "".join(f"{id},F\n" for id in (1, 2, 10, 11, 12, 13, 14, 15))
    (tmp_path / "sexes.csv").write_text(f"id,Gender\n{women}16,m\n17,\n")
    report = kith("evaluate", PEOPLE / "couple.csv", tmp_path / "sexes.csv").stdout
    assert "| All friendships | 18 | 0.111 | 0.123 |" in report
    assert "| `closest` verdicts | 2 | 0.000 | 0.000 |" in report
    assert "--couples" in kith("evaluate", PEOPLE / "couple.csv", status=1).stderr


@pytest.mark.parametrize("name", ["cornell", "johns_hopkins", "github", "tv_pages"])
def test_real_networks_with_no_labels_have_no_partners(shared, run, name):
    result = run(shared / f"data/graphs/{name}.csv.gz", "--only", "partners")
    assert {row["verdict"] for row in result["partners"]} == {"closest", "unsure"}


@pytest.mark.parametrize(("name", "lead"), [("diary", 0.05), ("plays", -0.02)])
def test_the_default_holds_its_own_on_weighted_networks(shared, name, lead):
    folder = shared / "data/couples" / name
    files = [folder / "friendships.csv.gz", "--couples", folder / "couples.csv"]
    report = kith("evaluate", *files, "--model", "default").stdout
    *measures, default = re.findall(
        r"^\| [^|]+ \| \d+ \| (\S+) \| \S+ to", report.partition("##")[0], re.M
    )
    assert float(default) > max(map(float, measures)) + lead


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
    assert figure(report, "what `kith train` would choose") >= 0.8
    assert figure(report, "the surest half") >= 0.9
