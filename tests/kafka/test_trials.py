"""What goes wrong around the service, each judged as a read_committed reader would."""

import shutil
import signal
import subprocess
import time

import pytest
from confluent_kafka.admin import (
    NewPartitions,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from tests.kafka.site import SHORT_TIMEOUT, SUBJECTS, done, friendship, star
from tools.rig import Service, free_port, kith, wait_until

PASSWORD = "correct-horse"


@pytest.fixture(scope="module")
def strict_broker(new_broker, tmp_path_factory):
    """Another cluster: it forgets idle transactional ids, and has a port with TLS and SASL."""
    folder = tmp_path_factory.mktemp("tls")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=kith"
    request += " -addext subjectAltName=IP:127.0.0.1,DNS:localhost"
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    (folder / "both.pem").write_text(
        (folder / "key.pem").read_text() + (folder / "ca.pem").read_text()
    )
    secure = free_port()
    login = (
        "listener.name.sasl_ssl.{}.sasl.jaas.config=org.apache.kafka.common.security.{} required"
    )
    broker = new_broker(
        "transactional.id.expiration.ms=2000",
        "transaction.remove.expired.transaction.cleanup.interval.ms=300",
        "listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller},"
        f"SASL_SSL://127.0.0.1:{secure}",
        "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={folder}/both.pem",
        "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256",
        login.format("plain", "plain.PlainLoginModule") + f' user_kith="{PASSWORD}";',
        login.format("scram-sha-256", "scram.ScramLoginModule") + ";",
    )
    broker.secure_address, broker.ca = f"127.0.0.1:{secure}", folder / "ca.pem"
    return broker


def credentials(broker, password=PASSWORD, mechanism="PLAIN"):
    options = ["security.protocol=SASL_SSL", f"ssl.ca.location={broker.ca}", "sasl.username=kith"]
    options += [f"sasl.password={password}", f"sasl.mechanism={mechanism}"]
    return [word for option in options for word in ("-X", option)]


def test_a_restart_with_no_new_input_publishes_nothing(site):
    site.send([friendship("u", "v")])  # two keys, so one of three partitions is never written
    service = site.serve().ready()
    before = site.outputs()
    service.stop().start().ready().kill().start().ready()
    assert site.outputs() == before and len(before["patterns"]) == 2


def test_a_restart_waits_for_another_shards_frozen_transaction(site):
    hubs = [f"h{i}" for i in range(12)]
    site.send([event for hub in hubs for event in star(hub, 2)])
    first, second = (shard.ready() for shard in site.shards(2))
    site.end_history()

    # Shard 1 is stuck inside a transaction, and shard 0 commits behind it.
    second.kill()
    frozen = site.broker.producer(transactional_id=f"{site.prefix}-1", transaction_timeout_ms=6000)
    frozen.init_transactions()
    frozen.begin_transaction()
    for partition in range(3):
        frozen.produce(f"{site.prefix}.patterns", "{}", key="never", partition=partition)
    frozen.flush()
    site.send([event for hub in hubs for event in star(hub, 3)])
    wait_until(lambda: site.tail("changes"))

    first.kill().start().ready()
    site.catch_up([first, second])
    site.check_promise()
    assert len(site.tail("changes")) == len(hubs)


@pytest.mark.parametrize("wipe", [False, True])
def test_deleted_input_stops_it(site, wipe):
    later = site.town(days=100)
    service = site.serve().ready().stop()
    site.send(later)
    site.expire_input()
    if wipe:
        shutil.rmtree(service.state)
    words = service.start().fails()
    assert f"partition 0 of {site.events} now starts at offset {site.ends()[0]}" in words
    assert "kith restore" in words
    assert site.tail("changes") == []


def test_a_state_folder_from_elsewhere_stops_it(site, new_site, strict_broker):
    site.send(star("h", 3))
    state = site.serve().ready().stop().state
    assert "belongs to Kafka cluster" in Service(strict_broker.address, site.prefix, state).fails()

    other = new_site(site.broker)
    other.send(star("h", 3))
    other.serve().ready().stop()
    assert "another --prefix" in Service(site.broker.address, other.prefix, state).fails()


def test_a_deleted_output_topic_stops_it(site):
    site.send(star("h", 3))
    service = site.serve().ready().stop()
    site.delete(f"{site.prefix}.partners")
    assert f"{site.prefix}.partners was deleted" in service.start().fails()
    site.create(f"{site.prefix}.partners", **{"cleanup.policy": "compact"})
    assert "has 0 keys of this shard, and should have 4" in service.start().fails()


@pytest.mark.parametrize("old_copy", [True, False])
def test_an_old_or_lost_state_folder_catches_up_in_silence(site, run, old_copy):
    later = site.town(days=600)
    service = site.serve("--hold", "0s").ready().stop()
    shutil.copytree(service.state, site.folder / "old")
    service.start().ready()
    site.send(later)
    site.catch_up([service])
    site.check_against(run(site.sent_file(), "--margin", 0), SUBJECTS)
    time.sleep(3)  # for the fit that follows a lull
    service.stop()
    before = site.outputs()

    shutil.rmtree(service.state)
    if old_copy:
        shutil.copytree(site.folder / "old", service.state)
    service.start().ready()
    assert site.outputs() == before and "household_joined" in str(before["changes"])


@pytest.mark.parametrize("seconds", [1, 6])
def test_a_broker_frozen_during_commits(site, run, seconds):
    later = site.town()
    service = site.serve(*SHORT_TIMEOUT, "--hold", "0s", "--commit-interval", "0s").ready()
    site.end_history()
    with site.load(later, per_second=300):
        time.sleep(1)
        site.broker.process.send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        site.broker.process.send_signal(signal.SIGCONT)
        time.sleep(1)
    site.catch_up([service])
    site.check_against(run(site.sent_file(), "--margin", 0), SUBJECTS)
    site.check_promise()


def test_a_replica_that_wakes_after_its_successor_commits_nothing(site):
    site.send(star("h", 2))
    first = site.serve(*SHORT_TIMEOUT).ready()
    first.process.send_signal(signal.SIGSTOP)
    time.sleep(4)
    second = site.serve(state="second").ready()
    site.send(star("h", 3))
    wait_until(lambda: site.changes_of("h"))
    before = site.outputs()
    first.process.send_signal(signal.SIGCONT)
    assert "fenced" in first.fails()
    assert site.outputs() == before and second.running()


def test_an_expired_transactional_id_loses_and_repeats_nothing(new_site, strict_broker):
    site = new_site(strict_broker)
    site.send(star("h", 2))
    service = site.serve().ready()
    time.sleep(4)
    site.send([friendship("h", "late")])
    site.catch_up([service])
    assert "recovering" in service.log()
    assert [change["after"] for change in site.changes_of("h")] == ["star"]


@pytest.mark.parametrize("while_it", ["runs", "is frozen", "is down"])
def test_a_recreated_input_stops_it(site, while_it):
    site.send(star("h", 30))
    service = site.serve().ready()
    if while_it == "is down":
        service.stop()
    if while_it == "is frozen":
        service.process.send_signal(signal.SIGSTOP)
    site.delete(site.events)
    site.create(site.events)
    site.producer = site.broker.producer()
    site.send(star("h", 300))  # so the new log is longer than the old
    time.sleep(1)
    if while_it == "is down":
        service.start()
    service.process.send_signal(signal.SIGCONT)
    assert "deleted" in service.fails()
    assert len(site.table("patterns")) == 31


@pytest.mark.sanitized
@pytest.mark.threaded
def test_added_partitions_are_read_from_their_start(site, run):
    site.create(site.events, 2)
    later = site.town()
    service = site.serve("--hold", "0s").ready()
    site.end_history()
    with site.load(later):
        done(site.broker.admin.create_partitions([NewPartitions(site.events, 6)]))
        wait_until(
            lambda: len(site.producer.list_topics(site.events).topics[site.events].partitions) == 6
        )
        time.sleep(3)
    assert all(site.ends().values())
    site.catch_up([service])
    site.check_against(run(site.sent_file(), "--margin", 0), SUBJECTS)
    site.check_promise()


@pytest.mark.sanitized
def test_each_mistake_gets_one_plain_message(site):
    def only_line(service, status=1):
        assert service.fails(status) == service.log().strip()
        return service.log()

    closed = Service(f"127.0.0.1:{free_port()}", site.prefix, site.folder / "closed")
    site.services.append(closed)
    assert "evnets does not exist" in only_line(site.serve("--input", "evnets"))
    assert not any(
        t == "evnets" or t.startswith(f"{site.prefix}.")
        for t in site.broker.admin.list_topics().topics
    )
    assert "not allowed" in only_line(site.serve("-X", "enable.auto.commit=true"), 2)
    assert "hunter2" not in only_line(site.serve("-X", "security.protocol=hunter2"), 2)
    site.create(f"{site.prefix}.patterns")
    assert "cleanup.policy=delete" in only_line(site.serve())
    assert "no Kafka broker answers" in only_line(closed)


@pytest.mark.sanitized
def test_tls_and_sasl(new_site, strict_broker):
    site = new_site(strict_broker)
    address = strict_broker.secure_address

    def serve(*options):
        site.services.append(Service(address, site.prefix, site.folder / "secure", *options))
        return site.services[-1]

    connection = ["--brokers", address, *credentials(strict_broker)]
    kith("send", "-", "--topic", site.events, *connection, input="a,b\nu,v\n")
    serve(*credentials(strict_broker)).ready().stop()
    assert (
        '"key":"u"' in kith("tail", f"{site.prefix}.patterns", "--exit-at-end", *connection).stdout
    )

    assert (
        "Invalid username or password" in serve(*credentials(strict_broker, "wrong-horse")).fails()
    )
    assert "certificate verify failed" in serve("-X", "security.protocol=SSL").fails()

    scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096)
    done(
        strict_broker.admin.alter_user_scram_credentials(
            [UserScramCredentialUpsertion("kith", scram, PASSWORD.encode())]
        )
    )
    service = serve(*credentials(strict_broker, mechanism="SCRAM-SHA-256"))
    wait_until(lambda: "ready" in service.log() or "needs librdkafka 2.6.1" in service.log())
    assert "horse" not in service.log_path.read_text()
