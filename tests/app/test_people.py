"""Ordinary data exposes nobody, and erases nobody who was not deleted."""

import csv
import json

import pytest

from tests.app.people import (
    COUPLE,
    NAMING,
    NOBODY_ERASED,
    PEOPLE,
    WITHHELD,
    change,
    mapping,
    typed,
)
from tests.app.test_run import CASES, write
from tests.app.test_tables import graph
from tools.rig import kith

HUGE = "x" * (2 << 20)
DECIMAL = {"name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "1"}}
CONSENTS = '{"time":"2026-01-01T00:00:00Z","consent_changed":{"id":"1","allowed":true}}\n'


def named(result):
    return {r["ego"]: r["candidate"] for r in result["partners"] if r["verdict"] in NAMING}


def mentioned(result):
    """Every cell of every table that says who may be a partner."""
    tables = [result.get(name, []) for name in ("partners", "closest")]
    columns = ("ego", "candidate", "friend")
    return {row.get(column) for table in tables for row in table for column in columns}


def outcome(run, tmp_path, content, columns="", *options):
    """What becomes of profile 1."""
    columns = ["--columns", f"input:{columns}"] if columns else []
    result = run(COUPLE, write(tmp_path, content), *columns, *options)
    if " 1 erased" in result["log"]:
        return "erased"
    if "1" not in mentioned(result):
        return "withheld"
    return "named" if named(result).get("2") == "1" else "unnamed"


def test_the_couple_alone_is_named(run):
    assert named(run(COUPLE)) == {"1": "2", "2": "1"}


@pytest.mark.parametrize(("files", "columns", "withheld"), WITHHELD)
def test_withheld(run, files, columns, withheld):
    options = ["--skip-bad"] if files == ["wrong-year.jsonl"] else mapping(files[0], columns)
    result = run(COUPLE, *(PEOPLE / file for file in files), *options)
    assert not set(withheld) & mentioned(result) and " 0 erased" in result["log"]


@pytest.mark.parametrize(("file", "columns"), NOBODY_ERASED)
def test_nobody_is_erased(tmp_path, file, columns):
    read = graph(tmp_path, COUPLE, PEOPLE / file, *mapping(file, columns))
    assert read.number_of_edges() == 21 and read.nodes["1"]["profile.city"] == "Lyon"
    if "99" in read:
        assert read.nodes["1"]["household"] != read.nodes["99"]["household"]


def test_tables_and_rows_merge_by_column(tmp_path):
    more = write(tmp_path, "id,job,city\n1,cook,\n1,,Nice\n")
    node = graph(tmp_path, COUPLE, PEOPLE / "cities.csv", PEOPLE / "ages.csv", more).nodes["1"]
    assert [node[f"profile.{name}"] for name in ("age", "city", "job")] == ["15", "Nice", "cook"]


def test_someone_comes_back(tmp_path):
    lines = (PEOPLE / "comes-back.jsonl").read_text().splitlines()
    for order in (lines, lines[::-1]):
        read = graph(tmp_path, COUPLE, write(tmp_path, "\n".join(order)))
        assert read.nodes["1"]["profile.city"] == "Nice" and list(read["1"]) == ["10"]


def test_consent_that_returns_is_not_news(run, tmp_path):
    homes = write(tmp_path, "id,household\n1,h\n2,h\n")
    result = run(COUPLE, PEOPLE / "consents-again.jsonl", "--households", homes, "--every", "1d")
    assert (result["folder"] / "changes.jsonl").read_text() == ""
    assert named(result) == {"1": "2", "2": "1"}
    assert len({row["household"] for row in result["households"] if row["id"] in ("1", "2")}) == 1


@pytest.mark.parametrize(
    ("file", "columns", "words"),
    [
        ("wrong-year.jsonl", [], [":2:", "ahead"]),
        ("half-a-key.jsonl", ["--columns", "a=user_id,b=friend_id"], [":2:", "REPLICA IDENTITY"]),
    ],
)
def test_bad_records(tmp_path, file, columns, words):
    said = kith("run", COUPLE, PEOPLE / file, *columns, "--out", tmp_path, status=1).stderr
    assert all(word in said for word in words), said


def own(kind, body, time="2026-02-01T00:00:00Z", **more):
    return json.dumps({"time": time, kind: {"id": "1"} | body} | more)


BAD = {
    "an unreadable time": (own("profile_deleted", {}, "soon"), "", "erased"),
    "a time in the future": (own("profile_deleted", {}, "2062-01-01"), "", "erased"),
    "an unknown field": (own("profile_deleted", {"why": "asked"}, by="me"), "", "erased"),
    "a number as a time": (CONSENTS + own("consent_changed", {}, 5), "", "withheld"),
    "a word as a consent": (own("consent_changed", {"allowed": "no"}), "", "withheld"),
    "a huge event": (own("profile_created", {"attributes": {"a": HUGE, "age": 9}}), "", "withheld"),
    "half an emoji": (
        own("profile_created", {"attributes": {"a": "\ud83d", "age": 9}}),
        "",
        "withheld",
    ),
    "an age in parts": (own("profile_created", {"attributes": {"dob": [2015, 1]}}), "", "withheld"),
    "a huge row": (json.dumps({"id": 1, "a": HUGE, "out": 1}), "id=id,opt_out=out", "withheld"),
    "a deep row": ('{"id":1,"a":' + "[" * 99 + "]" * 99 + ',"age":9}', "id=id", "withheld"),
    "a row from the future": (change("d", {"id": 1}, 10**9), "id=id", "erased"),
    "a huge line": (f"id,bio,age\n5,x,40\n1,{HUGE},9\n", "", "withheld"),
    "a stray quote": ('id,size,age\n1,5" 2,9\n', "", "withheld"),
    "a stray comma": ("id,town,ok\n1,Rome, NY,no\n", "consent=ok", "withheld"),
    "a bad time": ("id,at,op\n1,soon,remove\n", "time=at,op=op", "erased"),
    "a time with a mark": ('id,at,age\n1,"3,920",9\n', "time=at", "withheld"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_record_still_protects(run, tmp_path, fault):
    content, columns, expected = BAD[fault]
    columns += ",rows=profiles" if "opt_out" in columns else ""
    assert outcome(run, tmp_path, content, columns, "--skip-bad") == expected
    options = ["--columns", f"input:{columns}"] if columns else []
    kith("run", tmp_path / "input.csv", *options, "--out", tmp_path / "never", status=1)


def rows(*objects):
    return "\n".join(row if isinstance(row, str) else json.dumps(row) for row in objects)


def born(value, name):
    return typed(change("c", {"id": 1, "born": value}), born={"name": f"io.debezium.time.{name}"})


ROW = {"id": 1, "gone": None}
GOOD = {
    "a number over 64 bits": ('{"id":1,"n":1' + "0" * 30 + ',"f":NaN,"age":9}', "", "withheld"),
    "an age that is not listed": (rows({"id": 1, "dateOfBirth": "March 2015"}), "", "withheld"),
    "a row with no age": (rows({"id": 1, "y": 9}, {"id": 1, "y": None}), "age=y", "withheld"),
    "an age on the side": (rows({"id": 1, "y": 9}), "age=y,rows=declarations", "withheld"),
    "no word on an opt-out": (
        rows({"id": 1, "out": True}, {"id": 1}),
        "opt_out=out,rows=profiles",
        "withheld",
    ),
    "a DATE that looks like a year": (born(2012, "Date"), "birth_date=born", "named"),
    "a YEAR": (born(2012, "Year"), "birth_date=born", "withheld"),
    "a DATETIME of 1970": (born(1_400_000_000, "Timestamp"), "birth_date=born", "named"),
    "a NUMERIC of 40.0": (typed(change("c", {"id": 1, "y": "AZA="}), y=DECIMAL), "age=y", "named"),
    "a NUMERIC of 17.5": (
        typed(change("c", {"id": 1, "y": "AK8="}), y=DECIMAL),
        "age=y",
        "withheld",
    ),
    "an inactive account": (rows({"id": 1, "off": 1}), "inactive=off,rows=profiles", "withheld"),
    "an active one": (
        rows({"id": 1, "off": 1}, {"id": 1, "off": 0}),
        "inactive=off,rows=profiles",
        "named",
    ),
    "a key change out of order": (
        rows(change("c", ROW, 5, lsn=20), change("c", ROW, 0, lsn=10), change("d", ROW, 5, lsn=20)),
        "",
        "named",
    ),
    "an insert that comes first": (
        rows(change("d", ROW, 5, lsn=20), change("c", ROW, 7, lsn=10)),
        "",
        "erased",
    ),
    "a return after the hold": (rows(change("d", ROW), change("c", ROW, 60)), "", "withheld"),
    "a later snapshot": (rows(change("d", ROW), change("r", ROW, 60)), "", "erased"),
    "a deletion that is called off": (
        rows(change("u", ROW | {"gone": "2026-12-01"}), change("u", ROW, 3600)),
        "deleted=gone",
        "named",
    ),
    "a document's id": (
        rows(change("c", '{"id":{"$numberLong":"1"},"b":{"$date":1400000000000}}')),
        "birth_date=b",
        "withheld",
    ),
}


@pytest.mark.parametrize("kind", GOOD)
def test_what_databases_send(run, tmp_path, kind):
    content, columns, expected = GOOD[kind]
    assert outcome(run, tmp_path, content, f"id=id,{columns}".rstrip(",")) == expected


@pytest.mark.parametrize(
    ("value", "erased"),
    [(never, False) for never in ("0000-00-00 00:00:00", "1970-01-01 01:00:00", "1900-01-01", 0)]
    + [(never, False) for never in ("0001-01-01", "9999-12-31", "2038-01-19", "infinity", "None")]
    + [(never, False) for never in (253402300799000, 2932896, 9223372036825200000)]
    + [(past, True) for past in ("2026-03-01", "01/02/2026", 1772366400000, 20454, True)],
)
def test_only_a_date_that_has_come_deletes(run, tmp_path, value, erased):
    content = change("u", {"id": 1, "gone": value})
    assert (outcome(run, tmp_path, content, "id=id,deleted=gone") == "erased") == erased
    if isinstance(value, str):
        content = f"id,gone\n1,{value}\n"
        assert (outcome(run, tmp_path, content, "deleted=gone") == "erased") == erased


def test_check_says_what_withholds_and_what_may_hide_a_refusal(tmp_path):
    record = typed(change("c", {"id": 1, "ok": True, "age": "Dg=="}), ok={"default": True})
    said = kith("check", write(tmp_path, record), "--columns", "id=id,consent=ok,age=age").stdout
    assert "replace.null.with.default=false" in said and "1 with an age that cannot" in said


def test_a_placeholder_is_no_household(run, tmp_path):
    declared = CASES / "placeholder-declared.csv"
    events = [{"household_declared": row} for row in csv.DictReader(declared.open())]
    for inputs in (["--households", declared], [write(tmp_path, rows(*events))]):
        homes = [row["household"] for row in run(COUPLE, *inputs)["households"]]
        assert len(set(homes)) == len(homes) == 16


def test_a_correction_parts_housemates(run, tmp_path):
    kith("simulate", "--people", 400, "--days", 2, "--out", tmp_path / "town")
    events = tmp_path / "town" / "events.jsonl"

    def homes(result):
        return {row["id"]: row["household"] for row in result["households"]}

    before = homes(run(events, "--only", "households"))
    a, b = next((a, b) for a in before for b in before if a < b and before[a] == before[b])
    said = {"time": "2026-01-01", "pair_corrected": {"a": a, "b": b, "not_housemates": True}}
    result = run(events, write(tmp_path, rows(said)), "--only", "households", "--every", "1d")
    assert homes(result)[a] != homes(result)[b]
    last = json.loads((result["folder"] / "changes.jsonl").read_text().splitlines()[-1])
    assert last["time"].startswith("2026") and last["cause"] == "declared"
