"""Two tables behind Debezium become verdicts and changes, with only config in between.

`./dev debezium` tells the story on PostgreSQL and Debezium themselves, and with RECORD=1 keeps
their records. `./dev test` tells it from those.
"""

import json
import os
import time

import pytest

from tests.kafka import shop
from tests.kafka.shop import ANA, BO, CY, DI, KID, SHY
from tools.rig import kith, wait_until

CONFIG = """
hold = "{hold}s"

[columns."{friends}.public.friends"]
a = "user_id"
b = "friend_id"

[columns."{users}.public.users"]
id = "id"
created_at = "joined"
attributes = ["city"]
birth_date = "born"
consent = "may_infer"
status = "status"
partner = "spouse"
household = "account"
words = {{ married = "W" }}
"""
HOLD = 8


@pytest.fixture
def sites(new_site, broker, tmp_path):
    """Three installations, each on a form of the feed. The last gets the users late."""
    made = [new_site(broker) for _ in range(3)]
    # The recorded timestamps may be far from this machine's clock.
    lasting = {"retention.ms": "-1", "message.timestamp.after.max.ms": str(2**62)}
    for topic in shop.TOPICS:
        made[0].create(topic, shop.PARTITIONS, **lasting)
    sources = [("shop", "shop"), ("cloud", "cloud"), ("shop", "late")]
    for site, (friends, users) in zip(made, sources, strict=True):
        site.config = tmp_path / f"{site.prefix}.toml"
        site.config.write_text(CONFIG.format(friends=friends, users=users, hold=HOLD))
    yield made
    for site in made:
        site.close()
    for topic in shop.TOPICS:
        made[0].delete(topic)


def changes(site):
    return [record["value"] for record in site.tail("changes")]


def partner(site, ego):
    return site.table("partners").get(str(ego), {}).get("candidate")


def expect(sites, id, **fields):
    """Waits until each site has published such a change."""
    wanted = (fields | {"id": str(id)}).items()
    for site in sites:
        wait_until(lambda s=site: any(c.items() >= wanted for c in changes(s)), 60, 0.2)


def tell_the_story(database, sites):
    database.play("half a snapshot")
    services = [site.serve("--config", site.config) for site in sites]
    for service in services:
        service.says("waiting for the database's snapshot")
    services[0].stop().start().says("waiting for the database's snapshot")
    time.sleep(1.5)  # longer than the lull that ends other history
    assert not any(site.tail("patterns") for site in sites)

    database.play("the rest of it")
    for site, service in zip(sites, services, strict=True):
        service.ready()
        assert (partner(site, ANA), partner(site, CY)) == (str(BO), str(DI))
        assert partner(site, KID) is None and partner(site, SHY) is None
        assert changes(site) == []

    database.play("insert")
    expect(sites, 400, kind="pattern_changed", cause="graph")
    database.play("update")
    expect(sites, 401, kind="relationship_declared", after="402", status_after="married")
    for site in sites:
        wait_until(lambda s=site: s.table("households")["401"]["declared"])
    database.play("unfriend")

    database.play("cascade")
    wait_until(lambda: str(BO) not in sites[0].table("patterns"))
    time.sleep(1)
    assert partner(sites[2], ANA) == str(BO), "the loss should be waiting"
    database.play("the late erasure")
    erased = time.monotonic()
    expect(sites, CY, kind="closest_changed", before=str(DI))  # a real loss is told, after its wait
    time.sleep(max(0, erased + HOLD - time.monotonic()))
    for site in sites:
        assert partner(site, ANA) != str(BO) and str(BO) not in site.table("patterns")
        assert not any(str(BO) in (c["before"], c["after"]) for c in changes(site))
        assert not any(c["id"] == str(ANA) and "closest" in c["kind"] for c in changes(site))

    services[1].stop()  # this one meets the snapshot as it starts again
    database.play("a later snapshot")
    services[1].start()
    expect(sites, 500, kind="pattern_changed", cause="backfill")
    for site, service in zip(sites, services, strict=True):
        assert site.tail("rejected") == []
        said = kith("check", "--config", site.config, "--brokers", site.broker.address).stdout
        assert said.count("would reject none") == 2 and "secret" not in said
        service.stop()
        stored = b"".join(path.read_bytes() for path in service.state.rglob("*") if path.is_file())
        assert b"secret" not in stored

    site = sites[0]
    site.config.write_text(site.config.read_text().replace("friend_id", "user_id"))
    assert "--accept-new-columns" in services[0].start().fails()
    afresh = site.serve("--config", site.config, state="empty")
    expect([site], 400, kind="pattern_changed", after="none", cause="model")
    afresh.stop()
    site.serve("--config", site.config, "--accept-new-columns").says("with 61 friendships")


def test_from_the_records(broker, sites):
    tell_the_story(shop.RecordedShop(broker), sites)


@pytest.mark.live_debezium
def test_on_postgres(broker, sites, tmp_path):
    database = shop.LiveShop(broker, tmp_path)
    try:
        tell_the_story(database, sites)
    finally:
        database.close()
    if os.environ.get("RECORD"):
        database.save()


@pytest.mark.parametrize(("friends", "users"), [("shop", "late"), ("cloud", "cloud")])
def test_the_same_records_as_files(run, tmp_path, friends, users):
    config = tmp_path / "kith.toml"
    config.write_text(CONFIG.format(friends=friends, users=users, hold=HOLD))
    files = [tmp_path / f"{friends}.public.friends.jsonl", tmp_path / f"{users}.public.users.jsonl"]
    for file in files:
        values = [r["value"] or "null" for r in shop.recorded() if r["topic"] == file.stem]
        file.write_text("\n".join(values))
    result = run(*files, "--config", config)
    assert len(result["ties"]) == 2 * (3 * 21 - 1 - 9 - 9 + 4 + 4)
    verdicts = {row["ego"]: (row["verdict"], row["candidate"]) for row in result["partners"]}
    assert verdicts["401"] == ("declared", "402")
    assert not {str(BO), str(KID), str(SHY)} & set(verdicts)


def test_their_own_json_on_a_compacted_topic(site):
    people, links = f"{site.prefix}.people", f"{site.prefix}.links"
    site.create(people), site.create(links, 1)

    def send(topic, key, value):
        site.producer.produce(topic, value and json.dumps(value), key)
        site.producer.flush()

    send(people, "ana", {"who": {"handle": "ana"}, "home": "Lyon"})
    for friend in ("bo", "cy"):
        send(links, json.dumps({"x": "ana", "y": friend}), {"x": "ana", "y": friend})
    send(links, None, {"x": "secret"})
    columns = ["--columns", f"{people}:id=who.handle,attributes=home,keyed_by_id=true"]
    columns += ["--columns", f"{links}:a=x,b=y"]
    said = kith("check", *columns, "--brokers", site.broker.address, status=1).stdout
    assert "would reject 1, first at partition 0, offset 2: the row has no `y`" in said
    assert f"{site.prefix}.partners" not in site.broker.admin.list_topics().topics

    site.serve(*columns, "--publish-ties").ready()
    assert [r["value"]["reason"] for r in site.tail("rejected")] == ["the row has no `y`"]
    send(links, json.dumps({"x": "ana", "y": "bo"}), None)
    wait_until(lambda: set(site.table("ties")) == {'["ana","cy"]', '["cy","ana"]'})
    send(people, "ana", None)
    wait_until(lambda: set(site.table("patterns")) == {"bo", "cy"})
