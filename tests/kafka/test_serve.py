"""The service's ordinary life, on a real broker."""

import json
import shutil
import subprocess
import time

import pytest

from tests.kafka.site import SUBJECTS, friendship, star
from tools.rig import Service, free_port, kith, wait_until


def send(site, *files):
    kith("send", *files, "--brokers", site.broker.address, "--topic", site.events)


def test_hamsterster_gives_the_households_of_a_file_run(site, shared, run):
    files = [shared / "data/hamsterster" / name for name in ("profiles.csv", "friendships.csv")]
    send(site, *files)
    site.serve().ready().says("leading eigenvalue is 46.162266")
    site.check_against(run(*files, "--margin", 0), ["households"])
    assert sum(bool(verdict["housemates"]) for verdict in site.table("households").values()) > 500


def test_the_villages_give_the_partners_and_patterns_of_a_file_run(site, shared, run):
    files = [shared / "data/villages" / name for name in ("profiles.csv", "friendships.csv.gz")]
    send(site, *files)
    state = site.folder / "protobuf"  # all defaults but the margin
    site.services.append(Service(site.broker.address, site.prefix, state, "--margin", 0).ready())
    site.check_against(run(*files, "--margin", 0), ["partners", "patterns"])
    assert site.tail("changes") == []

    whole = min(
        key for key, verdict in site.table("patterns").items() if verdict["pattern"] == "complete"
    )
    (site.folder / "new.csv").write_text(f"a,b\n{whole},newcomer\n")
    send(site, site.folder / "new.csv")
    wait_until(lambda: site.changes_of(whole))
    [change] = [c for c in site.changes_of(whole) if c["kind"] == "pattern_changed"]
    assert (change["before"], change["cause"]) == ("complete", "graph")
    assert change["after"] == site.table("patterns")[whole]["pattern"]


def test_history_that_arrives_after_the_start_is_not_news(site):
    service = site.serve().says("waiting for the first event")
    site.send(star("h", 2))
    site.send(star("h", 3))
    service.ready()
    assert site.table("patterns")["h"]["pattern"] == "star"
    assert site.tail("changes") == []


def test_untimed_rows_come_first_on_kafka_too(site):
    (site.folder / "a.csv").write_text("a,b,time,op\nu,v,,add\nu,w,,add\nv,u,5,remove\n")
    send(site, site.folder / "a.csv")
    site.serve("--publish-ties").ready()
    assert set(site.table("ties")) == {'["u","w"]', '["w","u"]'}


@pytest.mark.sanitized
def test_each_bad_record_is_rejected_once(site):
    site.send(star("h", 2), partition=0)
    future = '{"time":"2199-01-01T00:00:00Z","friendship_removed":{"a":"h","b":"h-0"}}'
    for value in ["{secret", None, future, *[b"\x07secret"] * 30_000]:  # more than may wait at once
        site.producer.produce(site.events, value, partition=0)
    site.send(star("h", 3), partition=0)
    service = site.serve().ready().kill()
    shutil.rmtree(service.state)
    service.start().ready()
    rejections = [record["value"] for record in site.tail("rejected")]
    assert sorted(r["offset"] for r in rejections) == [2, *range(4, 30_005)]
    assert "secret" not in str(rejections) + service.log_path.read_text()
    assert site.table("patterns")["h"]["pattern"] == "star"


def test_any_number_of_shards_publishes_the_same_verdicts(new_site, broker, run):
    for count in (1, 2, 4):
        site = new_site(broker)
        later = site.town(days=300)
        shards = [shard.ready() for shard in site.shards(count, "--publish-ties", "--hold", "0s")]
        site.end_history()
        site.send(later)
        site.catch_up(shards)
        site.check_against(run(site.sent_file(), "--margin", 0), [*SUBJECTS, "ties"])
        site.check_promise()
        site.close()


@pytest.mark.sanitized
@pytest.mark.threaded
def test_the_number_of_shards_can_change_under_load(site, run):
    later = site.town()
    old = [shard.ready() for shard in site.shards(2, "--hold", "0s")]
    site.end_history()
    with site.load(later):
        for count in (3, 1):  # as in a rolling update, which reaches ordinal 0 last
            new = [
                site.serve("--shard", f"{i}/{count}", "--hold", "0s", state=f"{i}of{count}")
                for i in reversed(range(count))
            ]
            for shard in new:
                shard.ready()
            assert all("fenced" in shard.fails() for shard in old)
            old = new
    site.catch_up(old)
    site.check_against(run(site.sent_file(), "--margin", 0), SUBJECTS)
    site.check_promise()


@pytest.mark.sanitized
def test_any_shards_backup_starts_a_replica_after_the_feed_has_expired(site, run):
    later = site.town(days=200)
    shards = [shard.ready() for shard in site.shards(2, "--hold", "0s")]
    site.end_history()
    site.expire_input()
    time.sleep(1.5)  # the store is written once a second
    with site.load(later):
        time.sleep(1.5)
        kith("backup", "--state", shards[1].state, "--out", site.folder / "backup")
    for shard in shards:
        shard.stop()
    assert "kith restore" in site.serve(state="empty").fails()

    kith("restore", site.folder / "backup", "--state", site.folder / f"{site.prefix}-restored")
    site.catch_up([site.serve("--hold", "0s", state="restored").ready()])
    site.check_against(run(site.sent_file(), "--margin", 0), SUBJECTS)
    site.check_promise()


def test_a_first_start_on_an_expired_feed_must_be_accepted(site):
    site.send(star("old", 3))
    site.expire_input()
    site.send(star("new", 3))
    assert "--accept-partial-graph" in site.serve().fails()
    site.serve("--accept-partial-graph").ready().stop()
    site.serve(state="another").ready()  # the origin is on record now
    assert "new" in site.table("patterns") and "old" not in site.table("patterns")


@pytest.mark.sanitized
@pytest.mark.threaded
def test_erasure_reaches_the_disk_and_outlasts_replays_and_restores(site):
    def holders(folder):
        return subprocess.run(["grep", "-rl", "secret", folder], capture_output=True).stdout

    def forgotten(service):
        wait_until(lambda: not holders(service.state), 15)
        assert not any("secret" in str(site.table(name)) for name in [*SUBJECTS, "ties"])

    profile = {"profile_created": {"id": "secret-id", "attributes": {"town": "secret-town"}}}
    couple = [friendship(a, b) for a in ("u", "secret-id") for b in ("u", *"abcdefgh")]
    site.send([profile, *couple])
    options = ["--purge-interval", "1s", "--publish-ties", "--hold", "30s"]
    service = site.serve(*options).ready().stop().start().ready()
    assert site.table("partners")["u"]["candidate"] == "secret-id" and holders(service.state)
    kith("backup", "--state", service.state, "--out", site.folder / "backup")

    site.send([friendship("u", "secret-id", "removed")])  # as a cascading delete would
    site.catch_up([service])
    site.send([{"profile_deleted": {"id": "secret-id"}}, *couple])
    for again in (site.sent[0], json.dumps(profile)):  # with its old time, and with none
        site.producer.produce(site.events, again)
    site.producer.flush()
    site.catch_up([service])
    forgotten(service)

    shutil.rmtree(service.kill().state)
    forgotten(service.start().ready())
    shutil.rmtree(service.kill().state)
    kith("restore", site.folder / "backup", "--state", service.state)
    forgotten(service.start().ready())
    assert not any(r["value"]["kind"] == "closest_changed" for r in site.tail("changes"))
    assert "secret" not in service.log_path.read_text()


def test_send_takes_a_record_just_under_the_limit(site):
    attributes = {f"a{number}": "x" * 64_000 for number in range(16)}
    line = json.dumps({"profile_created": {"id": "large", "attributes": attributes}})
    kith("send", "-", "--brokers", site.broker.address, "--topic", site.events, input=line)
    assert site.tail("events")[0]["value"]["profile_created"]["attributes"] == attributes


def test_new_options_make_changes_of_the_model(site):
    site.send([friendship(a, b) for a in "uv" for b in "uabcdefgh"])
    site.serve("--max-ego", 3).ready().stop()
    site.serve().ready()
    assert [(c["kind"], c["cause"]) for c in site.changes_of("u")] == [("closest_changed", "model")]


def test_sigterm_is_heeded_in_every_phase(site):
    site.town(people=3000, days=0)
    nowhere = Service(f"127.0.0.1:{free_port()}", site.prefix, site.folder / "nowhere")
    site.services.append(nowhere)
    wait_until((site.folder / "nowhere").exists)
    nowhere.stop()
    site.serve("--shard", "1/2", state="waiting").says("waiting for --shard 0/2").stop()
    for pause in (0, 0.1, 0.2, 0.4, 0.6, 0.8):
        service = site.serve(state=f"after{int(pause * 10)}")
        wait_until(service.state.exists)
        time.sleep(pause)
        service.stop()
    site.serve().ready().stop()
    assert len(site.tail("patterns")) == 3000 and site.tail("changes") == []


def test_a_second_process_on_the_folder_harms_nothing(site):
    site.send(star("h", 2))
    first = site.serve().ready()
    assert "another process" in site.serve().fails()
    site.send(star("h", 3))
    wait_until(lambda: site.changes_of("h"))
    assert first.running()


def test_a_full_disk_stops_it_and_loses_nothing(site, run):
    small = site.folder / f"{site.prefix}-state"
    small.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=512k", "kith", small]).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        site.town(people=2000, days=0)
        service = site.serve()
        assert "is full" in service.fails()
        assert "is full" in service.start().fails()
        subprocess.run(["mount", "-o", "remount,size=200m", small], check=True)
        service.start().ready().stop().start().ready()
        site.check_against(run(site.sent_file(), "--margin", 0), SUBJECTS)
    finally:
        site.close()
        subprocess.run(["umount", small], check=True)


@pytest.mark.sanitized
@pytest.mark.threaded
def test_a_new_model_is_loaded_without_a_restart_and_a_bad_one_is_not(site, run):
    site.town(people=600, days=0)
    town, model = site.folder / "town", site.folder / "model"
    train = ["train", town / "events.jsonl", town / "declarations.jsonl", "--out", model]
    kith(*train, "--ranker", "live")
    services = [shard.ready() for shard in site.shards(2, "--model", model)]
    site.end_history()

    (model / "partners.model").write_text("half a file")
    for service in services:
        service.says("partners.model is not a Kith model; keeping the model in use")
    assert site.tail("changes") == []
    kith(*train, "--ranker", "trees")
    site.check_against(run(site.sent_file(), "--margin", 0, "--model", model), ["partners"])
    assert {record["value"]["cause"] for record in site.tail("changes")} == {"model"}
    site.check_promise()


def test_no_record_names_a_minor_or_someone_who_opted_out(site):
    site.town(people=600, days=0)
    service = site.serve().ready()
    verdicts = [verdict for verdict in site.table("partners").values() if verdict["runner_up"]]
    hidden = [verdict[field] for verdict in verdicts[:40] for field in ("candidate", "runner_up")]
    site.send([{"consent_changed": {"id": id, "allowed": False}} for id in hidden[:40]])
    site.send([{"profile_created": {"id": id, "attributes": {"age": 16}}} for id in hidden[40:]])
    site.catch_up([service])
    partners, households = str(site.table("partners")), str(site.table("households"))
    assert len(hidden) == 80 and not any(f"'{id}'" in partners for id in hidden)
    assert not any(f"'{id}'" in households for id in hidden[:40])
    assert not any(record["value"]["kind"] == "closest_changed" for record in site.tail("changes"))
