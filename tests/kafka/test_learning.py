"""`kith serve` learns partners from the declarations that it reads."""

import csv
import random
import re
import shutil
import time

import pytest

from tools.rig import kith, wait_until

HTTP = ["--http", "127.0.0.1:0"]
DEFAULT_MARGIN = ["--margin", 0.1]


def married(one, other):
    return {"relationship_declared": {"id": one, "status": "married", "partner": other}}


def declare_live(site, services, couples):
    """Returns the model on all verdicts, once nothing more happens."""
    for start in range(0, len(couples), len(couples) // 4 + 1):
        some = couples[start : start + len(couples) // 4 + 1]
        site.send([married(*pair) for a, b in some for pair in [(a, b), (b, a)]])
        site.catch_up(services)
    count = None

    def at_rest():
        nonlocal count
        models = site.tail("models")
        before, count = count, len(site.tail("partners")) + len(models)
        return before == count and models

    wait_until(at_rest, 120, 6)
    [model] = {verdict["model"] for verdict in site.table("partners").values()}
    return model


def restart_in_silence(site, services):
    published = site.outputs(), site.tail("models")
    for service in services:
        service.kill().start()
    services[0].ready().kill()
    shutil.rmtree(services[0].state)
    services[0].start()
    for service in services:
        service.ready()
    time.sleep(3)  # longer than it waits to look for a fit
    assert (site.outputs(), site.tail("models")) == published


def read_couples(path):
    with open(path) as file:
        couples = [tuple(row.values()) for row in csv.DictReader(file)]
    random.Random(14).shuffle(couples)
    return couples


@pytest.mark.threaded
def test_shards_share_one_model_and_score_it(site, tmp_path):
    site.town(people=1000, days=0)
    options = ["--only", "partners", "--partnered-share", 0.85, *HTTP]
    services = [shard.ready() for shard in site.shards(2, *options)]
    apis = [service.http() for service in services]
    assert not any("probability" in verdict for verdict in site.table("partners").values())
    assert not apis[1].json("/v1/status")["model"]["calibrated"]

    couples = read_couples(site.folder / "town/couples.csv")[:200]
    model = declare_live(site, services, couples[:180])
    assert model.startswith("learned-")
    found = [r["value"] for r in site.tail("changes") if r["value"]["kind"] == "partner_found"]
    assert "model" in {change["cause"] for change in found} <= {"model", "declared"}

    before = site.table("partners")
    scores = [api.json("/v1/status")["model"] for api in apis]
    assert {score["name"] for score in scores} == {model}
    site.send([married(*couple) for couple in couples[180:190]])
    site.catch_up(services)
    restart_in_silence(site, services)

    def gained(field):
        now = [service.http().json("/v1/status")["model"] for service in services]
        return sum(
            x["scorecard"][field] - y["scorecard"][field] for x, y in zip(now, scores, strict=True)
        )

    assert gained("partners_declared") == 10
    named = [(before[a]["verdict"], before[a]["candidate"] == b) for a, b in couples[180:190]]
    assert gained("verdicts_right") == named.count(("partner", True))
    metrics = services[0].http().metrics()
    assert 0.5 < metrics["kith_partner_precision_at_1"] <= 1
    assert 0 <= metrics["kith_partner_calibration_error"] < 1

    # The same labels give the same model, from a file, from the topic and from a backup.
    kith("backup", "--state", services[0].stop().state, "--out", tmp_path / "backup")
    topics = ["--brokers", site.broker.address, "--prefix", site.prefix]
    sources = [[site.sent_file()], topics, ["--backup", tmp_path / "backup"]]
    said = [kith("train", *source, "--out", tmp_path / "model").stderr for source in sources]
    assert len({re.search(r"trained-\w+", log)[0] for log in said}) == 1
    reports = {kith("evaluate", *source, "--model", "default").stdout for source in sources}
    assert len(reports) == 1 and "370 labelled profiles have a partner" in reports.pop()


def test_a_tenth_of_the_villages_couples_teach_it_the_rest(site, shared):
    villages = shared / "data/villages"
    files = [villages / "friendships.csv.gz", villages / "profiles.csv"]
    kith("send", *files, "--brokers", site.broker.address, "--topic", site.events)
    services = [shard.ready() for shard in site.shards(2, *DEFAULT_MARGIN, *HTTP)]
    couples = read_couples(villages / "couples.csv")
    declare_live(site, services, couples[: len(couples) // 10])

    truth = {x: y for a, b in couples[len(couples) // 10 :] for x, y in [(a, b), (b, a)]}
    verdicts = site.table("partners")
    named = [
        verdicts[x]["candidate"] == y
        for x, y in truth.items()
        if verdicts[x]["verdict"] == "partner"
    ]
    apis = [service.http() for service in services]

    def best_of(ego):
        profile = apis[0].json(f"/v1/profiles/{ego}")
        return (profile if profile["shard"] == 0 else apis[1].json(f"/v1/profiles/{ego}"))[
            "closest"
        ][0]["id"]

    first = sum(best_of(ego) == partner for ego, partner in truth.items()) / len(truth)
    print(first, sum(named) / len(named), sum(named) / len(truth))
    assert first >= 0.79 and sum(named) >= 0.95 * len(named) and sum(named) >= 0.35 * len(truth)
    restart_in_silence(site, services)
