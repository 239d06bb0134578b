import csv
import json
import random
import re
from collections import Counter, defaultdict

import pytest

from tools.rig import kith


def table(report):
    """The first table on households: each method's pairwise and B-cubed F1."""
    rows = re.findall(r"^\| (.+?) \| [\d.]+ \| [\d.]+ \| ([\d.]+) \| ([\d.]+) \|$", report, re.M)
    return {name: (float(pairwise), float(cubed)) for name, pairwise, cubed in rows}


def groups(rows):
    members = defaultdict(set)
    for row in rows:
        members[row["household"]].add(row["id"])
    return sorted(map(sorted, members.values()))


def f1(truth, rows, among):
    guess = {row["id"]: row["household"] for row in rows}
    true, guessed, right = (
        sum(n * (n - 1) for n in Counter(map(key, among)).values())
        for key in (truth.get, guess.get, lambda id: (truth[id], guess[id]))
    )
    return 2 * right / (true + guessed)


def truth_of(town):
    with open(town / "households.csv") as file:
        return dict(list(csv.reader(file))[1:])


def write_labels(path, truth, ids):
    path.write_text("id,household\n" + "".join(f"{id},{truth[id]}\n" for id in ids))
    return path


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("town") for _ in range(2)]
    for seed, folder in enumerate(folders, 31):
        town = ["--people", 1500, "--days", 200, "--seed", seed, "--declaring", 0]
        kith("simulate", *town, "--out", folder)
    return folders


@pytest.fixture(scope="module")
def model(towns, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    labels = ["--households", towns[0] / "households.csv"]
    kith("train", towns[0] / "events.jsonl", *labels, "--out", folder)
    return folder


def test_hamsterster_whatever_its_columns_are_called(shared, tmp_path):
    data = shared / "data" / "hamsterster"
    rest = [data / "friendships.csv", "--households", data / "households.csv"]
    report = kith("evaluate", data / "profiles.csv", *rest, "--fold-by", "location").stdout
    scores = table(report)
    assert scores["same location"][0] == pytest.approx(0.54, abs=0.005)
    assert scores["Kith, with no labels"][0] >= 0.80
    pairwise, cubed = scores["what `kith train` would choose"]
    assert pairwise >= 0.87 and cubed >= 0.94
    assert float(re.search(r"an AUC of (0\.\d+)", report)[1]) > 0.99
    assert float(re.search(r"recall is (0\.\d+)", report)[1]) > 0.99

    rows = (data / "profiles.csv").read_text().split("\n", 1)[1]
    (tmp_path / "renamed.csv").write_text("id,created_at,z,y,x,w,v\n" + rows)
    renamed = table(kith("evaluate", tmp_path / "renamed.csv", *rest, "--fold-by", "v").stdout)
    assert list(renamed.values()) == list(scores.values())


def test_a_town_beats_its_best_attribute_with_and_without_labels(towns, model, run):
    events, labels = towns[1] / "events.jsonl", towns[1] / "households.csv"
    report = kith("evaluate", events, "--households", labels, "--model", model).stdout
    scores = table(report)
    best = max(score for name, (score, _) in scores.items() if name.startswith("same "))
    assert best + 0.1 < scores["Kith, with no labels"][0] < scores["the given model"][0]
    assert "Warning" not in report

    truth = truth_of(towns[1])
    for name, options in (("Kith, with no labels", []), ("the given model", ["--model", model])):
        rows = run(events, "--only", "households", *options)["households"]
        assert f1(truth, rows, truth) == pytest.approx(scores[name][0], abs=6e-4)


def test_evaluate_knows_a_model_of_its_own_labels(towns, model):
    labels = ["--households", towns[0] / "households.csv", "--model", model]
    assert "flatters it" in kith("evaluate", towns[0] / "events.jsonl", *labels).stdout


@pytest.mark.parametrize("sample", ["households", "profiles"])
def test_a_few_declarations_teach_a_run_about_the_rest(towns, run, tmp_path, sample):
    truth = truth_of(towns[1])
    dice = random.Random(1)
    homes = {home for home in sorted(set(truth.values())) if dice.random() < 0.15}
    chosen = (
        (lambda id: truth[id] in homes) if sample == "households" else lambda _: dice.random() < 0.4
    )
    known = [id for id in truth if chosen(id)]
    rest = sorted(set(truth) - set(known))
    files = [towns[1] / "events.jsonl", "--only", "households"]
    alone = run(*files)["households"]
    taught = run(*files, "--households", write_labels(tmp_path / "known.csv", truth, known))

    assert f1(truth, taught["households"], known) == 1
    assert f1(truth, taught["households"], rest) > f1(truth, alone, rest) - 0.02
    learned = {row["id"]: row["probability"] for row in taught["households"]}
    assert sum(learned[row["id"]] != row["probability"] for row in alone) > len(known) + 200


def test_a_replay_ends_where_a_batch_does(towns, model, run):
    for options in ([], ["--model", model]):
        call = [towns[1] / "events.jsonl", "--only", "households", "--margin", 0, *options]
        replay = run(*call, "--every", "1d", "--batch", 1)
        assert groups(replay["households"]) == groups(run(*call, "--threads", 1)["households"])
        assert "household_joined" in (replay["folder"] / "changes.jsonl").read_text()


def test_new_fits_hardly_shake_verdicts(towns, run, tmp_path):
    truth = truth_of(towns[1])
    labels = write_labels(tmp_path / "known.csv", truth, list(truth)[:500])
    call = [towns[1] / "events.jsonl", "--households", labels, "--only", "households"]
    replay = run(*call, "--every", "1d", "--changes-after", "2025-01-03")
    changes = map(json.loads, (replay["folder"] / "changes.jsonl").read_text().splitlines())
    assert sum(change["cause"] == "model" for change in changes) < 0.03 * len(truth)


def test_friends_alone_tell_households_only_with_labels(run, tmp_path):
    dice = random.Random(2)
    truth = {f"p{n}": f"h{n // 4}" for n in range(1200)}
    ties = [(n, m) for n in range(1200) for m in range(n // 4 * 4, n)]
    ties += [(n, dice.randrange(1200)) for n in range(1200)]
    (tmp_path / "ties.csv").write_text("a,b\n" + "".join(f"p{a},p{b}\n" for a, b in ties))
    call = [tmp_path / "ties.csv", "--only", "households"]
    assert len(groups(run(*call)["households"])) == 1200
    labels = write_labels(tmp_path / "known.csv", truth, list(truth)[:400])
    assert f1(truth, run(*call, "--households", labels)["households"], list(truth)[400:]) > 0.95


def test_ten_profiles_and_a_type_from_the_config(run, tmp_path):
    rows = ["a,Åberg,1 Test Rd,17", "b,A\u030aBERG, 1  test rd ,17", "c,n/a,-,5", "d,N/A,-,6"]
    rows += [
        f"n{n},{name},{n} {name} Way,{n}0"
        for n, name in enumerate(["Bo", "Cy", "Di", "Ed", "Fe", "Gus"])
    ]
    (tmp_path / "ten.csv").write_text("id,Family Name,home,box\n" + "\n".join(rows))
    together = [g for g in groups(run(tmp_path / "ten.csv")["households"]) if len(g) > 1]
    assert together == [["a", "b"]]

    (tmp_path / "kith.toml").write_text(
        'attribute-type = ["Family Name=ignore", "home=ignore", "box=ignore"]'
    )
    ignoring = run(tmp_path / "ten.csv", "--config", tmp_path / "kith.toml")
    assert len(groups(ignoring["households"])) == 10
    wrong = kith(
        "run", tmp_path / "ten.csv", "--attribute-type", "box=big", "--out", tmp_path, status=2
    )
    assert "category, number, date, place, ignore" in wrong.stderr


def test_too_few_labels_a_damaged_model_and_other_columns_say_so(towns, model, run, tmp_path):
    truth = truth_of(towns[0])
    few = write_labels(tmp_path / "few.csv", truth, list(truth)[:10])
    events = towns[0] / "events.jsonl"
    refused = kith("train", events, "--households", few, "--out", tmp_path / "no", status=1)
    assert "20 known households" in refused.stderr and not (tmp_path / "no").exists()

    (tmp_path / "other.csv").write_text("id,colour\np,red\nq,red\n")
    assert "were columns renamed?" in run(tmp_path / "other.csv", "--model", model)["log"]

    (tmp_path / "households.model").write_text((model / "households.model").read_text()[:-99])
    damaged = kith("run", events, "--model", tmp_path, "--out", tmp_path / "no", status=1)
    assert "households.model is damaged" in damaged.stderr
