"""`kith run`, as a user calls it."""

import gzip
import json
import os
import resource
import subprocess
from pathlib import Path

import pytest

from tools.rig import kith

CASES = Path(__file__).parent / "cases"
CLEAN = "a,b,time\nu,v,2026-03-21\nu,é,2026-03-22\nv,é,2026-03-23\nu,t,2026-03-24\nv,t,2026-03-25\n"


def counts(result):
    return {(t["ego"], t["friend"]): (t["embeddedness"], t["dispersion"]) for t in result["ties"]}


def contents(result):
    return {path.name: path.read_bytes() for path in result["folder"].iterdir()}


def write(tmp_path, content, name="input.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


@pytest.mark.parametrize("batch", [[], ["--batch", 1]])
@pytest.mark.parametrize(
    ("name", "profiles", "friendships", "u_v"),
    [
        ("repeated-friendship.csv", 4, 4, ("1", "0")),
        ("self-friendship.csv", 4, 5, ("2", "1")),
        ("out-of-order.csv", 4, 4, ("1", "0")),
        ("bom-crlf-hash.csv", 5, 7, ("3", "3")),
        ("erased-profile.jsonl", 5, 7, ("3", "3")),
    ],
)
def test_cases(run, name, profiles, friendships, u_v, batch):
    result = run(CASES / name, *batch)
    assert len(result["patterns"]) == profiles
    assert len(result["ties"]) == 2 * friendships
    assert counts(result)["u", "v"] == u_v
    assert ("skipped 1 self-friendship" in result["log"]) == name.startswith("self")


def test_the_earlier_part_of_a_case_and_another_order(run, tmp_path):
    lines = (CASES / "repeated-friendship.csv").read_text().splitlines(keepends=True)
    assert counts(run(write(tmp_path, "".join(lines[:7]))))["u", "v"] == ("2", "1")
    lines = (CASES / "out-of-order.csv").read_text().splitlines(keepends=True)
    assert len(run(write(tmp_path, "".join(lines[:-2] + lines[:-3:-1])))["ties"]) == 10


def test_ids_are_opaque(run):
    result = run(CASES / "long-and-padded-ids.csv")
    assert [row["id"] for row in result["patterns"]] == [
        *["007", "18446744073709551616", "7", "9007199254740992", "9007199254740993", "p", "q"]
    ]
    assert len(result["ties"]) == 10


@pytest.mark.parametrize(
    ("name", "values"),
    [("two-triangles.csv", [2, 2, -1, -1, -1, -1]), ("star.csv", [2, -2, 0, 0, 0])],
)
def test_eigenvalues(run, name, values):
    assert [float(row["eigenvalue"]) for row in run(CASES / name)["eigenvalues"]] == values


def test_a_handful_of_profiles_gets_sensible_households(run):
    homes = [row["household"] for row in run(CASES / "blank-attributes.csv")["households"]]
    assert homes.count(homes[0]) == homes.count(homes[1]) == 1
    assert (
        len({row["household"] for row in run(CASES / "chained-households.csv")["households"]}) > 1
    )


def test_no_output_names_an_erased_profile(run, tmp_path):
    events = (CASES / "erased-profile.jsonl").read_text().replace('"x"', '"xavier"')
    result = run(write(tmp_path, events), "--every", "1s")
    assert b"pattern_changed" in contents(result)["changes.jsonl"]
    assert not any(b"xavier" in content for content in contents(result).values())


def test_opting_out_hides_verdicts_and_ties(run, tmp_path):
    refusal = write(tmp_path, '{"consent_changed":{"id":"v","allowed":false}}', "no.jsonl")
    result = run(CASES / "bom-crlf-hash.csv", refusal)
    for table in ("ties", "partners", "closest", "households", "patterns"):
        assert result[table] and not any("v" in row.values() for row in result[table])
    assert "1 without consent" in result["log"]


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\r\n,,\n\n"),
        CLEAN.replace("a,b,time", '"A","B","Time"'),
        CLEAN.replace("a,b", "Source,Target"),
        CLEAN.replace("2026-03-21", "21/03/2026").replace("2026-03-22", "1774137600"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Friends, a list by id\n\n# exported today\n" + CLEAN,
        "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode()),
    ],
)
def test_a_table_as_people_save_it(run, tmp_path, variant):
    clean = run(write(tmp_path, CLEAN), "--every", "1d")
    assert contents(run(write(tmp_path, variant), "--every", "1d")) == contents(clean)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ((CASES / "mixed-time-units.csv").read_text(), ["input.csv:3:", "--time-unit"]),
        ((CASES / "blank-id.csv").read_text(), ["input.csv:3:", "empty"]),
        ("a,b,time\nu,v,01/02/2026\n", [":2:", "--date-order"]),
        ("id,created_at\nu,43904\n", [":2:", "spreadsheet"]),
        ("a,b,op\nu,v,maybe\n", [":2:", "add or remove"]),
        ("a,b\nu,v,w\n", [":2:", "3 cells"]),
        ('a,b\nu,"v\nu,w\n', [":2:", "quote"]),
        ("a,b,B\nu,v,w\n", [":1:", "two columns"]),
        ("u,v\nv,w\n", [":1:", "header"]),
        (CLEAN.encode("latin-1"), [":3:", "UTF-8"]),
        (gzip.compress(CLEAN.encode())[:-12], ["cut short"]),
        ('{"profile_deleted":{"id":"x"}}\n\n{"profile_deleted":\n', [":3:", "JSON"]),
        pytest.param("a,b\nu," + "v" * 3_000_000, [":2:", "longer than"], id="long"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(tmp_path, content, words):
    said = kith("run", write(tmp_path, content), "--out", tmp_path / "out", status=1).stderr
    assert all(word in said for word in words), said
    assert not (tmp_path / "out").exists()


def test_skip_bad_says_what_it_skipped(run):
    result = run(CASES / "blank-id.csv", "--skip-bad")
    assert counts(result) == {("p", "q"): ("0", "0"), ("q", "p"): ("0", "0")}
    assert "skipped 2 bad lines" in result["log"]


def test_a_formula_stays_text(run, tmp_path):
    result = run(write(tmp_path, 'a,b\n=1+1,"x,\n""y"""\n'))
    assert [row["id"] for row in result["patterns"]] == ["'=1+1", 'x,\n"y"']


def test_options_come_from_a_file_or_the_environment(tmp_path):
    def written(*args, **variables):
        out = tmp_path / str(len(list(tmp_path.iterdir())))
        star = (CASES / "star.csv").read_text()
        kith("run", "-", "--out", out, *args, env=os.environ | variables, input=star)
        return sorted(path.stem for path in out.iterdir())

    config = write(tmp_path, 'only = ["ties", "patterns"]\nskip-bad = true\n', "kith.toml")
    assert written("--config", config) == ["patterns", "ties"]
    assert written(KITH_CONFIG=str(config)) == ["patterns", "ties"]
    assert written(KITH_ONLY="partners,ties") == ["partners", "ties"]
    assert written("--only", "households", "--config", config, KITH_ONLY="ties") == ["households"]


@pytest.mark.parametrize(
    "args", [["--only", "tys"], ["--threads", "0"], ["--every", "5"], ["--margin", "x"], ["--what"]]
)
def test_a_wrong_call_exits_with_2(tmp_path, args):
    assert args[0] in kith("run", CASES / "star.csv", "--out", tmp_path, *args, status=2).stderr


def test_the_bytes_depend_on_neither_threads_nor_steps(run, tmp_path):
    kith("simulate", "--people", 600, "--days", 40, "--out", tmp_path / "town")
    events = tmp_path / "town" / "events.jsonl"
    expected = contents(run(events))
    for options in (["--threads", 1], ["--batch", 1], ["--batch", 700]):
        assert contents(run(events, *options)) == expected


def test_every_records_changes_in_the_order_of_event_time(run, tmp_path):
    table = write(tmp_path, "a,b,time\nh,r,2026-03-03\nh,p,2026-03-01\nh,q,2026-03-02\n")
    [change] = map(json.loads, contents(run(table, "--every", "1d"))["changes.jsonl"].splitlines())
    assert (
        change.items()
        >= {"time": "2026-03-03T00:00:00Z", "id": "h", "before": "none", "after": "star"}.items()
    )
    later = run(table, "--every", "1d", "--changes-after", "2026-03-03")
    assert contents(later)["changes.jsonl"] == b""


def test_the_demo_tells_a_story():
    story = kith("demo", "--people", 1000).stdout
    assert "seems to be with" in story and "of which" in story and "learned-" in story


@pytest.mark.parametrize(
    ("graph", "dispersion"),
    [
        ("ego_facebook", 329_448),
        ("johns_hopkins", 3_145_178),
        ("cornell", 22_809_922),
        ("github", 24_368_623),
    ],
)
def test_ties_agree_with_the_baseline(shared, tmp_path, graph, dispersion):
    from bench.ties import build_baseline, check_ties

    edges = write(tmp_path, gzip.decompress((shared / f"data/graphs/{graph}.csv.gz").read_bytes()))
    kith("run", edges, "--out", tmp_path, "--only", "ties")
    with open(tmp_path / "expected.csv", "w") as expected:
        subprocess.run([build_baseline(), "bulk", edges], stdout=expected, check=True)
    assert check_ties(tmp_path / "ties.csv", tmp_path / "expected.csv") == dispersion


def test_running_out_of_memory_says_so(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (900 << 20, 900 << 20))

    said = kith("simulate", "--people", 9_000_000, "--out", tmp_path, status=1, preexec_fn=limit)
    assert "out of memory" in said.stderr


def test_a_town_that_is_followed_for_years_does_not_run_into_the_future(tmp_path):
    kith("simulate", "--people", 50, "--days", 3000, "--out", tmp_path)
    kith("run", tmp_path / "events.jsonl", "--only", "patterns", "--out", tmp_path / "out")
    assert len((tmp_path / "out/patterns.csv").read_text().splitlines()) == 51
