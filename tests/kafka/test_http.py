"""The API, probes, metrics, `explain` and `export`, on a real broker."""

import json
import socket
import subprocess
import time
from urllib.parse import quote

import jsonschema
import pytest
import yaml
from openapi_spec_validator import validate

from tests.kafka.site import friendship, star
from tools.rig import KITH, ROOT, Http, kith, wait_until

HTTP = ["--http", "127.0.0.1:0"]
SPEC = yaml.safe_load((ROOT / "docs" / "openapi.yaml").read_text())
ODD = "a/b?c=<i>\"%2F' é+\x1b[2J"


def closed(schema):
    """So that a field which the description lacks is an error."""
    if isinstance(schema, dict):
        strict = {"additionalProperties": False} if "properties" in schema else {}
        return strict | {key: closed(value) for key, value in schema.items()}
    return schema


def checked(api, path, name, status=200):
    answer = api.json(path, status)
    jsonschema.validate(answer, closed(SPEC) | {"$ref": f"#/components/schemas/{name}"})
    return answer


def resident(id, **attributes):
    return {"profile_created": {"id": id, "attributes": attributes}}


def couple(u, v):
    """They know eight people who do not know each other."""
    return [friendship(u, v), *(friendship(end, f"{v}-{i}") for end in (u, v) for i in range(8))]


def neighbourhood():
    people = [resident(f"n{i}", surname=f"Name{i}", address=f"{i} Far Way") for i in range(100)]
    home = [resident(id, surname="Aa", address="1 Test Road") for id in (ODD, "v", "w")]
    return people + home + couple(ODD, "v")


def events_of(stream):
    """Each server-sent event, as its fields."""
    fields = {}
    for line in stream:
        if line.strip():
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = value
        elif "data" in fields:
            yield fields
            fields = {}


def test_the_description_is_valid():
    validate(SPEC)


@pytest.mark.sanitized
@pytest.mark.threaded
def test_profiles_pairs_and_households(site):
    site.send(neighbourhood())
    api = site.serve(*HTTP).ready().http()
    odd = quote(ODD, safe="")
    profile = checked(api, f"/v1/profiles/{odd}", "Profile")
    assert profile == api.json(f"/v1/profiles/-?id={odd}")
    for name in ("partner", "pattern"):
        assert profile[name] == site.table(f"{name}s")[ODD]
    assert (profile["partner"]["candidate"], profile["attributes"]["surname"]) == ("v", "Aa")
    assert profile["household"]["housemates"] == ["v", "w"] and profile["household"]["evidence"]

    tie = {"a": ODD, "b": "v", "common_neighbours": 8, "tied": True, "dispersion": 28}
    assert checked(api, f"/v1/pairs/{odd}/v", "Pair") == tie
    assert api.json("/v1/pairs/v-0/v-1") == {
        "a": "v-0",
        "b": "v-1",
        "common_neighbours": 2,
        "tied": False,
    }

    circle = checked(api, f"/v1/profiles/{odd}/circle", "Circle")
    assert circle["friends"][circle["partner"]]["id"] == "v"
    assert (circle["ties"]["total"], circle["bridges"]["total"]) == (8, 28)

    household = f"/v1/households/{profile['household']['household']}?limit=2"
    first = checked(api, household, "Household")
    last = api.json(f"{household}&cursor={first['next']}")
    assert [m["id"] for m in first["members"] + last["members"]] == [ODD, "v", "w"]
    assert first["size"] == 3 and "next" not in last
    assert checked(api, "/v1/status", "Status")["friendships"] == 17
    assert yaml.safe_load(api.text("/v1/openapi.yaml")) == SPEC

    for wrong in (
        "/v1/changes?limit=0",
        "/v1/changes?kind=x",
        "/v1/changes?cursor=x",
        "/v1/pairs/v/v",
    ):
        checked(api, wrong, "Error", 400)
    for missing in ("/v1/households/h0", "/v1/profiles/%ff%00", "/v2", "/v1/pairs/v"):
        checked(api, missing, "Error", 404)
    api.text("/v1/changes", 405, "DELETE")

    account = kith("explain", ODD, "--http", api.url).stdout
    assert "the only link between 28 pairs" in account and "with v, w" in account
    assert "\x1b" not in account
    from_file = kith("explain", ODD, site.sent_file()).stdout
    assert from_file.split("Household")[0] == account.split("Household")[0]
    assert "no such profile" in kith("explain", "x", "--http", api.url, status=1).stderr


@pytest.mark.sanitized
@pytest.mark.threaded
def test_changes_are_streamed_paged_and_kept_through_a_restart(site):
    site.send(star("first", 1))
    service = site.serve(*HTTP, "--only", "patterns").ready()
    api = service.http()
    hubs = [f"hub{i}" for i in range(7)]
    site.send([event for hub in hubs for event in star(hub, 2)])
    wait_until(lambda: len(site.table("patterns")) == 23)
    stalled = socket.create_connection(("127.0.0.1", api.port))
    stalled.sendall(b"GET /v1/changes/stream HTTP/1.1\r\nHost: localhost\r\n\r\n")
    everything = events_of(api.open("/v1/changes", Accept="text/event-stream"))
    one = events_of(api.open("/v1/changes/stream?id=hub3&kind=pattern_changed&cause=graph"))
    site.send([friendship(hub, "third") for hub in hubs])
    streamed = [next(everything) for _ in hubs]
    assert json.loads(next(one)["data"])["id"] == "hub3"

    api = service.stop().start().ready().http()
    on_topic = [record["value"] for record in site.tail("changes")]
    wait_until(lambda: len(api.json("/v1/changes")["changes"]) == len(on_topic))
    paged, page = [], {"next": ""}
    while "next" in page:
        page = checked(api, f"/v1/changes?limit=3&cursor={page['next']}", "Changes")
        paged += page["changes"]
    assert sorted(map(json.dumps, paged)) == sorted(map(json.dumps, on_topic))
    assert all(json.loads(event["data"]) in paged for event in streamed)
    assert api.json("/v1/changes?cause=model,declared")["changes"] == []

    cursor = api.json("/v1/changes?limit=3")["next"]
    resumed = events_of(api.open("/v1/changes/stream", Last_Event_ID=cursor))
    assert [json.loads(next(resumed)["data"]) for _ in range(2)] == [paged[1], paged[0]]


@pytest.mark.sanitized
@pytest.mark.threaded
def test_a_resumed_stream_skips_nothing_that_commits_late(site):
    site.send(star("h", 1))
    api = site.serve(*HTTP).ready().http()

    def commit(ids, partition, age):
        """As another shard would, whose transaction began `age` seconds ago."""
        for id in ids:
            change = json.dumps({"id": "h", "kind": "pattern_changed", "after": id})
            stamp = int((time.time() - age) * 1000)
            site.producer.produce(f"{site.prefix}.changes", change, "h", partition, timestamp=stamp)
        site.producer.flush()

    first = events_of(api.open("/v1/changes/stream"))
    commit(["seen"], 0, 0)
    place = next(first)["id"]
    missed = [f"missed{number}" for number in range(2500)]  # more than a burst of news may be
    commit(missed, 1, 20)
    wait_until(lambda: len(api.json("/v1/changes?limit=1000")["changes"]) == 1000)
    time.sleep(1)

    resumed = events_of(api.open("/v1/changes/stream", Last_Event_ID=place))
    commit(["last"], 0, 40)
    assert [json.loads(next(resumed)["data"])["after"] for _ in range(2501)] == [*missed, "last"]
    api.text("/v1/changes/stream", 400, Last_Event_ID="p1.x")


@pytest.mark.sanitized
@pytest.mark.threaded
def test_the_withheld_are_nowhere_but_in_an_export(site):
    site.send(neighbourhood())
    service = site.serve(*HTTP).ready()
    api = service.http()
    site.send(couple("ana", "erased") + couple("bo", "shy") + [resident("shy", colour="teal")])
    wait_until(lambda: len(api.json("/v1/changes?kind=closest_changed")["changes"]) == 4)
    site.send([{"profile_deleted": {"id": "erased"}}, {"consent_changed": {"id": "shy"}}])
    wait_until(lambda: api.status("/v1/profiles/shy") == api.status("/v1/profiles/erased") == 404)

    for path in ("/v1/profiles/{}", "/v1/profiles/{}/circle", "/v1/pairs/{}/bo", "/v1/pairs/bo/{}"):
        assert len({api.text(path.format(id), 404) for id in ("erased", "shy", "unknown")}) == 1
    paths = [
        "/v1/changes",
        "/v1/changes?id=shy",
        "/v1/profiles/bo",
        "/v1/profiles/bo/circle",
        "/v1/profiles/ana",
    ]
    everything = "".join(map(api.text, paths))
    assert '"shy"' not in everything and '"erased"' not in everything

    def export(id):
        options = [
            "--state",
            service.state,
            "--brokers",
            site.broker.address,
            "--prefix",
            site.prefix,
        ]
        return json.loads(kith("export", id, *options).stdout)

    wait_until(lambda: "consent_changed" in str(export("shy")["facts"]), pause=0.5)
    held = export("shy")
    kinds = [kind for fact in held["facts"] for kind in fact if kind != "time"]
    assert sorted(kinds) == ["consent_changed", *["friendship_created"] * 9, "profile_created"]
    assert "teal" in str(held["facts"]) and {c["id"] for c in held["changes"]} >= {"bo", "shy"}
    wait_until(lambda: export("erased")["facts"] == [], pause=0.5)


def test_any_shard_answers_or_names_the_one_that_does(site):
    site.send(neighbourhood())
    late = site.serve("--shard", "kith-1/2", *HTTP, state="late").says("waiting for --shard 0")
    wait_until(
        lambda: late.http().status("/readyz") == 200
    )  # or a rolling update would never go on
    assert late.http().json("/v1/status")["phase"] == "waiting"
    late.http().text("/v1/profiles/v", 503)

    apis = [site.serve("--shard", "0/2", *HTTP).ready().http(), late.ready().http()]
    owner = apis[0].json("/v1/profiles/v")["shard"]
    assert apis[owner].json("/v1/profiles/v")["partner"]["candidate"] == ODD
    assert apis[1 - owner].json("/v1/profiles/v")["elsewhere"]["partner"] == owner
    assert apis[1].json("/v1/profiles/v")["elsewhere"]["household"] == 0
    household = apis[0].json("/v1/profiles/v")["household"]["household"]
    assert checked(apis[1], f"/v1/households/{household}", "Error", 421)["shard"] == 0
    for i in range(8):
        for path in (f"/v1/pairs/v-{i}/v", f"/v1/profiles/v-{i}/circle"):
            assert apis[0].json(path) == apis[1].json(path)

    site.send(couple("x", "y"))
    wait_until(
        lambda: all(
            len(api.json("/v1/changes?kind=closest_changed")["changes"]) == 2 for api in apis
        )
    )
    wait_until(lambda: apis[0].json("/v1/changes?limit=2") == apis[1].json("/v1/changes?limit=2"))


@pytest.mark.sanitized
def test_who_may_ask(site, monkeypatch):
    site.send(star("hub", 3))
    assert "KITH_HTTP_TOKEN" in site.serve("--http", "0.0.0.0:0").fails(2)

    local = site.serve(*HTTP).ready()
    api = local.http()
    here = f"localhost:{api.port}"
    api.text("/v1/profiles/hub", Host=here, Origin=f"http://{here}")
    api.text("/v1/profiles/hub", Host="[::1]")
    for host in ("elsewhere.test", "127.0.0.1.elsewhere.test:80", "localhost.test", ""):
        api.text("/v1/profiles/hub", 403, Host=host)
    for origin in ("http://elsewhere.test", "null", "http://localhost:1"):
        api.text("/v1/profiles/hub", 403, Origin=origin)
    assert "cannot listen" in site.serve("--http", f"127.0.0.1:{api.port}", state="second").fails()
    local.stop()

    monkeypatch.setenv("KITH_HTTP_TOKEN", "sesame\n")
    service = site.serve("--http", "0.0.0.0:0").ready()
    service.http("sesame").text("/v1/profiles/hub", Host="kith.test")
    for stranger in (service.http(), service.http("sesam"), service.http("sesame2")):
        for path in ("/", "/v1/profiles/hub", "/v1/changes/stream", "/v1/status", "/metrics/x"):
            assert "hub" not in stranger.text(path, 401).split("<script")[0]
        for path in ("/healthz", "/readyz", "/metrics"):
            stranger.text(path)
    assert "sesame" not in service.log()


@pytest.mark.sanitized
@pytest.mark.threaded
def test_logs_and_metrics_tell_of_a_town_and_of_nobody_in_it(site):
    later = site.town(days=200)
    service = site.serve(*HTTP, "--log-format", "json").ready()
    api = service.http()
    site.producer.produce(site.events, '{"friendship_created":{"a":"only-one-end"}}')
    site.send(later)
    site.catch_up([service])
    wait_until(lambda: "kith_eigenvector_age_seconds" in api.metrics())

    def counted():
        return sum(n for name, n in api.metrics().items() if name.startswith("kith_changes_total"))

    wait_until(lambda: counted() == len(site.tail("changes")) > 0)
    wait_until(lambda: api.metrics()["kith_staleness_seconds"] == 0)
    metrics = api.metrics()
    assert metrics["kith_events_total"] == len(site.sent) + 1
    assert (
        metrics["kith_rejections_total"],
        metrics["kith_lag_records"],
        metrics["kith_profiles"],
    ) == (1, 0, 300)
    assert metrics["kith_step_duration_seconds_count"] > 0 and metrics["kith_memory_bytes"] > 1e6

    api.text("/v1/profiles/only-one-end", 404)
    said = api.text("/metrics") + service.stop().log()
    assert {json.loads(line)["level"] for line in service.log().splitlines()} == {"info", "warning"}
    assert not [word for word in private_words(site.sent) | {"only-one-end"} if word in said]


def private_words(lines):
    profiles = [
        event["profile_created"] for event in map(json.loads, lines) if "profile_created" in event
    ]
    values = {value for profile in profiles for value in profile["attributes"].values()}
    return {profile["id"] for profile in profiles} | {v for v in values if len(v) > 3}


def test_a_whole_demo_logs_and_counts_nobody(tmp_path):
    town = ["--people", "500", "--days", "365"]
    kith("simulate", *town, "--out", tmp_path)
    command = [KITH, "demo", *town, "--watch", "--pace", "1ms", *HTTP]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as demo:
        try:
            said = ""
            while "the last day is over" not in said:  # a slow machine logs its progress first
                assert (line := demo.stdout.readline()), said
                said += line
            api = Http(said.split(" at ")[1].split("/ ")[0])
            assert len(api.json("/v1/changes")["changes"]) == 100
            said += api.text("/metrics")
        finally:
            demo.terminate()
        said += demo.stdout.read()
    assert demo.returncode == 0
    words = private_words((tmp_path / "events.jsonl").read_text().splitlines())
    assert len(words) > 1000 and not [word for word in words if word in said]


@pytest.mark.sanitized
def test_bodies_are_refused_unread_and_slow_clients_block_no_probe(site):
    api = site.serve(*HTTP).http()

    def connect(start):
        client = socket.create_connection(("127.0.0.1", api.port), timeout=20)
        client.sendall(start)
        return client

    for framing in (b"Transfer-Encoding: chunked", b"Content-Length: 200000000"):
        head = b" /healthz HTTP/1.1\r\nHost: localhost\r\n" + framing + b"\r\n\r\n"
        for method, status in [(b"POST", b"405"), (b"GET", b"200")]:
            with connect(method + head + b"GET /metrics HTTP/1.1\r\n\r\n") as client:
                answers = client.makefile("rb").read()
            assert answers.split()[1] == status and answers.count(b"HTTP/1.1") == 1

    # With a byte now and then, each of these would keep its connection for ever.
    slow = [connect(b"GET /healthz HTTP/1.1\r\nX: ") for _ in range(600)]
    assert api.status("/healthz") == 200
    with pytest.raises(OSError):
        for _ in range(100):
            slow[-1].sendall(b"x")
            time.sleep(0.2)
    for client in slow:
        client.close()
