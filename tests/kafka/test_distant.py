"""The service on three brokers that are far away, behind TLS, SASL and ACLs."""

import base64
import json
import shutil
import signal
import time
from pathlib import Path

import pytest

from tests.kafka.site import SUBJECTS, friendship, star
from tools.distant import as_options, documented_acls
from tools.rig import Service, kith, wait_until


@pytest.fixture
def site(distant_site):
    return distant_site


def test_every_command_works_with_the_documented_acls_alone(site, cluster):
    far = ["--brokers", cluster.kith_address, *cluster.kith_options]
    kith("send", "-", "--topic", site.events, *far, input="a,b\nh,0\nh,1\n")
    service = site.serve("--http", "127.0.0.1:0").ready().stop().start().ready()
    kith("send", "-", "--topic", site.events, *far, input="a,b\nh,2\n")
    api = service.http()
    wait_until(lambda: api.json("/v1/changes")["changes"])
    assert "star" in kith("tail", f"{site.prefix}.changes", "--exit-at-end", *far).stdout
    far += ["--prefix", site.prefix]
    assert "read 3 records" in kith("check", *far).stdout
    assert json.loads(kith("export", "h", "--state", service.state, *far).stdout)["changes"]
    assert "warning" not in service.log_path.read_text()


@pytest.mark.parametrize(
    ("lacking", "words"),
    [
        (("TOPIC", "READ"), "reading"),
        (("TOPIC", "WRITE"), "Topic authorization failed"),
        (("TOPIC", "CREATE"), "creating the topic"),
        (("TOPIC", "DESCRIBE_CONFIGS"), "reading the settings"),
        (("TRANSACTIONAL_ID", "WRITE"), "Transactional Id authorization failed"),
        (("GROUP", "READ"), "Group authorization failed"),
    ],
)
def test_a_missing_acl_is_named_at_the_first_start(new_site, cluster, lacking, words):
    site = new_site(cluster)
    cluster.allow([acl for acl in documented_acls(site.prefix) if acl[::2] != lacking])
    site.send(star("h", 3))
    last_words = site.serve().fails()
    assert words in last_words and "ACLs" in last_words


def test_a_token_comes_from_a_file(site, cluster):
    def unsigned(*parts):
        encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts]
        return ".".join(part.decode().rstrip("=") for part in encoded) + "."

    token = site.folder / "token"
    options = [*cluster.tls, *as_options("sasl.mechanism=OAUTHBEARER"), "--token-file", token]
    site.services.append(Service(cluster.kith_address, site.prefix, site.folder / "s", *options))
    assert "holds no token" in site.services[0].fails()
    token.write_text(unsigned({"alg": "none"}, {"sub": "kith", "exp": time.time() + 600}) + "\n")
    site.send(star("h", 3))
    site.services[0].start().ready()
    assert site.table("patterns")["h"]["pattern"] == "star"


def test_far_away_and_under_load_it_gets_ready_and_rides_out_pauses(site, cluster, run, librdkafka):
    later = site.town(days=6000)
    service = site.serve(librdkafka=librdkafka).ready()
    loaded = Path(f"/proc/{service.process.pid}/maps").read_text()
    assert (".cache/librdkafka" in loaded) == bool(librdkafka)
    service.stop()
    site.end_history()
    cluster.relay.round_trip = 0.1
    with site.load(later):
        service.start().ready()
        service.process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        service.process.send_signal(signal.SIGCONT)
        time.sleep(3)
    site.catch_up([service])
    connections = cluster.relay.connections
    time.sleep(5)
    assert cluster.relay.connections - connections < 3, "it keeps making new clients"
    assert "recovering" not in service.log()
    site.check_against(run(site.sent_file(), "--margin", 0), SUBJECTS)
    site.check_promise()


def test_elections_while_nothing_commits_cause_no_recovery(site, cluster, librdkafka):
    site.send(star("h", 2) + star("k", 2))
    service = site.serve("--only", "patterns", librdkafka=librdkafka).ready()
    for hub, fault in (("h", cluster.hung), ("k", cluster.killed)):
        time.sleep(2)
        with fault(cluster.brokers[2]):
            time.sleep(12)  # until its partitions have new leaders
            site.send(star(hub, 3))
            wait_until(lambda hub=hub: site.changes_of(hub))
    assert "recovering" not in service.log()


def test_a_restart_blames_a_stale_fit_and_says_nothing_after_a_current_one(site, cluster):
    def resident(id, home):
        attributes = {"surname": f"Name{home}", "address": f"{home} Far Way"}
        return {"profile_created": {"id": id, "attributes": attributes}}

    cluster.relay.round_trip = 0.04
    site.send(friendship(f"r{i}", f"hub{i % 50}") for i in range(15_000))
    service = site.serve("--margin", 0.1, "--hold", "30s").ready().says("fitted in")
    # Too few for a refit, and in columns that the fit has never seen.
    site.send(resident(f"n{i}", i // 2 if i < 40 else i) for i in range(200))
    site.catch_up([service])
    assert site.tail("changes") == []

    service.kill().start().ready()
    assert [record["value"]["cause"] for record in site.tail("changes")] == ["model"] * 20
    published = site.outputs()
    shutil.rmtree(service.kill().start().ready().kill().state)
    service.start().ready().says("fitted in")
    time.sleep(1)
    assert site.outputs() == published
