"""Ordinary data exposes nobody and erases nobody on Kafka either, compacted or not."""

import csv
import json
import struct
import time
from datetime import UTC, datetime

import pytest

from tests.app.people import COUPLE, NAMING, NOBODY_ERASED, PEOPLE, WITHHELD, change, mapping
from tests.app.test_run import write
from tests.kafka.site import friendship
from tools.rig import kith, wait_until

PAIRS = [(row["a"], row["b"]) for row in csv.DictReader(COUPLE.open())]
COMPACTED = {"cleanup.policy": "compact"}


def send(site, *files):
    kith("send", *files, "--brokers", site.broker.address, "--topic", site.events)


def put(site, topic, value, key=None, **where):
    value = json.dumps(value) if isinstance(value, dict) else value
    site.producer.produce(topic, value, key, **where)
    assert site.producer.flush(60) == 0


def named(site):
    verdicts = site.table("partners").items()
    return {ego: v["candidate"] for ego, v in verdicts if v["verdict"] in NAMING}


def ever_mentioned(site):
    values = [record["value"] for record in site.tail("partners") if record["value"]]
    return {value[field] for value in values for field in ("ego", "candidate", "runner_up")}


def facts(service, id):
    return kith("export", id, "--state", service.state).stdout


def serve_rows(site, lines, columns, *options, name="users", **config):
    """Serves the couple, and one more topic with these records."""
    topic = f"{site.prefix}.{name}"
    site.create(topic, **config)
    for line in lines:
        put(site, topic, line, "1")
    send(site, COUPLE)
    inputs = ["--input", f"{site.events},{topic}", *mapping(topic, columns)]
    return topic, site.serve(*inputs, *options).ready()


@pytest.mark.parametrize(("files", "columns", "withheld"), WITHHELD)
def test_withheld(site, files, columns, withheld):
    if files[0].endswith(".csv"):
        send(site, COUPLE, *(PEOPLE / file for file in files))
        site.serve().ready()
    else:
        lines = (PEOPLE / files[0]).read_text().splitlines()
        adult = change("c", {"id": 2, "born": 1980, "age": 40, "ok": 1})
        serve_rows(site, lines + [adult] * bool(columns), columns)
    assert not set(withheld) & ever_mentioned(site) and "2" in site.table("patterns")
    assert len(site.tail("rejected")) == (files == ["wrong-year.jsonl"])


@pytest.mark.parametrize(("file", "columns"), NOBODY_ERASED)
def test_nobody_is_erased(site, file, columns):
    lines = (PEOPLE / file).read_text().splitlines()
    lines.append(change("r", {"id": 10, "_id": 10}, snapshot="last"))
    _, service = serve_rows(site, lines, columns, name=file)
    assert "with 21 friendships" in service.log() and " 0 erased" in service.log()
    assert named(site) == {"1": "2", "2": "1"} and site.tail("rejected") == []
    assert not site.table("households")["1"]["housemates"]


def test_half_a_key(site):
    topic = f"{site.prefix}.friends"
    site.create(topic)
    for line in (PEOPLE / "half-a-key.jsonl").read_text().splitlines():
        put(site, topic, line, '{"user_id":1,"id":7}')
    site.serve("--columns", f"{topic}:a=user_id,b=friend_id").ready()
    assert "REPLICA IDENTITY" in site.tail("rejected")[0]["value"]["reason"]
    assert set(site.table("patterns")) == {"1", "2"}


def test_someone_comes_back_and_an_old_file_brings_nobody(site, tmp_path):
    gone = write(tmp_path, '{"time":"2026-01-01T00:00:00Z","profile_deleted":{"id":"17"}}')
    send(site, COUPLE, PEOPLE / "comes-back.jsonl", gone)
    service = site.serve("--publish-ties", "--http", "127.0.0.1:0").ready()
    assert [key for key in site.table("ties") if key.startswith('["1",')] == ['["1","10"]']
    before = service.http().metrics()["kith_barred_events_total"]
    send(site, write(tmp_path, "id,city\n17,Lyon\n"))
    wait_until(lambda: service.http().metrics()["kith_barred_events_total"] == before + 1)
    assert "17" not in site.table("patterns")
    assert "Nice" in facts(service.stop(), "1")


def test_consent_that_returns_is_not_news_even_over_a_restart(site):
    send(site, COUPLE)
    service = site.serve().ready()
    for restart in (False, True):
        site.send([{"consent_changed": {"id": "1", "allowed": False}}])
        wait_until(lambda: not named(site))
        if restart:
            service.stop()
        site.send([{"consent_changed": {"id": "1", "allowed": True}}])
        if restart:
            service.start()
        wait_until(lambda: len(named(site)) == 2)
    assert site.tail("changes") == []


def test_a_new_id_waits_for_its_profile(site):
    site.send([friendship("x", "y")])
    site.serve("--hold", "4s").ready()
    site.send([friendship(a, b) for a, b in PAIRS] + [friendship("x", "late")])
    time.sleep(1)
    assert set(site.table("patterns")) == {"x", "y"}
    site.send([{"profile_created": {"id": "1", "attributes": {"age": 15}}}])
    wait_until(lambda: {"1", "2", "late"} <= set(site.table("patterns")))
    assert "1" not in ever_mentioned(site)


def test_a_row_is_awaited_hidden_and_then_erased(site):
    def row(op, id, second, partition):
        key = json.dumps({"id": id, "region": partition})
        value = change(op, {"id": id, "age": 30}, second, lsn=second + 1)
        put(site, topic, value, key, partition=partition)
        if op == "d":
            put(site, topic, None, key, partition=partition)

    topic, service = serve_rows(site, [], "age=age", "--hold", "4s")
    assert site.table("patterns") == {}
    row("c", 1, 0, 0), row("c", 2, 1, 0)
    wait_until(lambda: len(named(site)) == 2)
    home = site.table("households")["1"]["household"]

    row("d", 1, 10, 0)
    wait_until(lambda: "1" not in site.table("patterns"))
    row("c", 1, 10, 1)
    wait_until(lambda: len(named(site)) == 2)
    assert site.table("households")["1"]["household"] == home

    row("d", 2, 20, 0)
    wait_until(lambda: not named(site))
    service.stop().start().ready()
    wait_until(lambda: '"facts": []' in facts(service, "2"), pause=0.5)
    assert facts(service, "1").count("friendship_created") == 8
    assert not [r for r in site.tail("changes") if r["value"]["kind"] != "pattern_changed"]


def test_a_date_deletes_once_it_has_come(site):
    soon = datetime.fromtimestamp(time.time() + 6, UTC).isoformat()
    links = f"{site.prefix}.links"
    site.create(links)
    put(site, links, {"a": "x", "b": "y", "until": soon})
    put(site, links, {"a": "x", "b": "z", "until": soon}, "z")
    put(site, links, {"a": "x", "b": "z", "until": None}, "z")
    options = ["--input", links, "--columns", f"{links}:a=a,b=b,deleted=until", "--publish-ties"]
    _, service = serve_rows(site, [{"id": 1, "gone": soon}], "deleted=gone", *options)
    assert len(site.table("ties")) == 2 * (21 + 2)
    service.stop().start()
    wait_until(lambda: len(site.table("ties")) == 2 * (21 - 9 + 1))
    assert '["x","z"]' in site.table("ties")


def test_the_keys_that_serializers_write(site):
    keys = ["10", '"11"', '{"user":12}', struct.pack(">q", 13), '{"schema":{},"payload":14}']
    topic, service = serve_rows(site, [], "keyed_by_id=true")
    for key in [*keys, b"\0\0\0\0\7\x0215\0"]:
        put(site, topic, None, key)
    wait_until(lambda: set(site.table("patterns")) == {"1", "2", "15", "16", "17"})
    wait_until(lambda: len(site.tail("rejected")) == 1)


@pytest.mark.parametrize("whole", [False, True])
def test_only_a_whole_snapshot_removes(site, whole):
    users, friends = f"{site.prefix}.users", f"{site.prefix}.friends"
    site.create(users), site.create(friends)

    def snapshot(second, ids, pairs):
        tables = {users: [{"id": id} for id in ids], friends: [{"a": a, "b": b} for a, b in pairs]}
        for topic, table in tables.items():
            marks = ["first_in_data_collection", *["true"] * (len(table) - 2)]
            marks.append("last" if topic == friends else "last_in_data_collection")
            for row, mark in zip(table, marks, strict=True):
                put(site, topic, change("r", row, second, snapshot=mark), json.dumps(row))

    snapshot(0, "abcde", ["ab", "ac", "ad", "bc"])
    setting = ",snapshots=whole" if whole else ""
    columns = ["--columns", f"{users}:id=id{setting}", "--columns", f"{friends}:a=a,b=b{setting}"]
    service = site.serve(*columns, "--publish-ties").ready()
    snapshot(100, "abcd", ["ab", "ac", "ad"])
    if not whole:
        time.sleep(4)
        assert len(site.table("ties")) == 8 and "e" in site.table("patterns")
        return
    wait_until(lambda: len(site.table("ties")) == 6 and "e" not in site.table("patterns"))
    assert {record["value"]["cause"] for record in site.tail("changes")} == {"backfill"}
    published = site.outputs()
    assert "profile_created" in facts(service.stop(), "e")
    site.serve(*columns, "--publish-ties", state="rebuilt").ready()
    assert site.outputs() == published


def test_a_snapshot_of_one_row_ends(site):
    serve_rows(site, [change("r", {"id": 1, "city": "x"}, snapshot="first")], "attributes=city")
    assert len(named(site)) == 2


def test_a_partial_record_is_refused_on_a_compacted_topic(site):
    site.create(site.events, **COMPACTED)
    for line in (PEOPLE / "partial-update.jsonl").read_text().splitlines():
        put(site, site.events, line, "1")
    serve_rows(site, [{"id": 2, "city": "Nice"}], "age=age,attributes=city", **COMPACTED)
    reasons = [record["value"]["reason"] for record in site.tail("rejected")]
    assert len(reasons) == 2 and all("compaction" in reason for reason in reasons)
    assert not ever_mentioned(site)


@pytest.fixture(scope="module")
def cleaner(new_broker):
    return new_broker("log.cleaner.backoff.ms=200")


def on_disk(broker, topic):
    found = b""
    for path in broker.folder.glob(f"data/{topic}-*/*.log"):
        found += path.read_bytes() if path.exists() else b""
    return found


def test_compaction_loses_nothing_that_was_sent(new_site, cleaner, tmp_path):
    site = new_site(cleaner)
    site.create(site.events, 1, **COMPACTED, **{"max.compaction.lag.ms": "1000"})
    events = [
        {"profile_created": {"id": "1", "attributes": {"age": "15", "city": "Stale"}}},
        {"profile_created": {"id": "1", "attributes": {"age": "16"}}},
        {"profile_created": {"id": "gone", "attributes": {"city": "Secretville"}}},
        {"consent_changed": {"id": "1", "allowed": False}},
        {"relationship_declared": {"id": "1", "status": "single"}},
        {"household_declared": {"id": "1", "household": "h"}},
        {"profile_created": {"id": "1", "attributes": {"city": "Nice"}}},
        {"friendship_created": {"a": "1", "b": "2", "weight": 7}},
        {"friendship_created": {"a": "1", "b": "2"}},
        *[{"interaction": {"a": "1", "b": "2"}}] * 3,
        {"pair_corrected": {"a": "1", "b": "2", "not_partners": True}},
        {"profile_deleted": {"id": "gone"}},
    ]
    lines = [json.dumps(e | {"time": f"2026-01-01T00:00:{i:02}Z"}) for i, e in enumerate(events)]
    send(site, write(tmp_path, "\n".join(lines[::-1])), "-X", "compression.type=none")
    before = facts(site.serve().ready().stop(), "1")
    assert b"Stale" in on_disk(cleaner, site.events) or len(site.tail("events")) < 20

    def compacted():
        put(site, site.events, friendship("x", "y"), "to close a segment")
        return not any(word in on_disk(cleaner, site.events) for word in (b"Stale", b"Secret"))

    wait_until(compacted, pause=0.5)
    rebuilt = json.loads(facts(site.serve(state="rebuilt").ready().stop(), "1"))["facts"]
    expected = json.loads(before)["facts"]
    for each in (rebuilt, expected):  # which was the time of the first record
        del each[0]["profile_created"]["created_at"]
    assert rebuilt == expected and len(rebuilt) == 9


def test_an_erased_id_leaves_quiet_and_switched_off_topics(new_site, cleaner):
    site = new_site(cleaner)
    quick = COMPACTED | {"max.compaction.lag.ms": "2000", "delete.retention.ms": "500"}
    topics = [f"{site.prefix}.{name}" for name in ("patterns", "ties")]
    for topic in topics:
        site.create(topic, **quick)
    site.send([friendship("secret-id", "x")])
    plain = ["-X", "compression.type=none"]
    site.serve("--publish-ties", *plain).ready().stop()
    assert all(b"secret-id" in on_disk(cleaner, topic) for topic in topics)
    site.serve(*plain).ready()
    site.send([{"profile_deleted": {"id": "secret-id"}}])
    wait_until(lambda: not any(b"secret-id" in on_disk(cleaner, t) for t in topics), pause=0.5)
    assert {record["key"] for record in site.tail("patterns")} == {"x"}


def test_a_state_that_may_have_missed_tombstones_is_refused(site):
    short = COMPACTED | {"delete.retention.ms": "5000"}
    _, service = serve_rows(site, [{"id": 1}], "keyed_by_id=true", **short)
    time.sleep(6)  # an idle service is not an old one
    service.kill().start().ready().stop()
    time.sleep(5)
    assert "--accept-old-state" in service.start().fails()
    service.command.append("--accept-old-state")
    service.start().ready()
