"""A seeded life of two real tables behind Debezium, for `./dev debezium`. SEED picks another."""

import json
import os
import random
import time
from collections import Counter

import pytest

from tests.app.people import NAMING
from tools.debezium import Connect, Mysql, Postgres
from tools.rig import kith

HOLD = 3
COUPLES, ROUNDS, ACTS = 8, 12, 25
SCHEMA = """
CREATE TABLE users (
  region int, id bigint, city varchar(40), born date, ok boolean DEFAULT true, gone {timestamp},
  PRIMARY KEY (region, id));
CREATE TABLE friends (n serial PRIMARY KEY, a bigint NOT NULL, b bigint NOT NULL);
"""
SETTINGS = {
    "table.include.list": "public.users,public.friends",
    "value.converter": "org.apache.kafka.connect.json.JsonConverter",
    "value.converter.replace.null.with.default": "false",
}
ADULT, CHILD = "1975-07-06", "2020-03-21"  # the first is day 2012


class Life:
    """Writes transactions. Each couple shares eight friends, as in couple.csv."""

    def __init__(self, seed, mysql):
        self.dice, self.mysql = random.Random(seed), mysql
        self.ids = range(1, 10 * COUPLES + 1)
        self.gone, self.kept_out = {}, {}  # by id: how it was deleted, and why it is withheld
        self.acts = Counter()

    def pairs(self, id):
        one = (id - 1) // 10 * 10 + 1
        pairs = [(one, one + 1), *((one + i, one + i + 1) for i in range(2, 10, 2))]
        pairs += [(one + half, one + i) for half in (0, 1) for i in range(2, 10)]
        return [pair for pair in pairs if not set(pair) & set(self.gone)]

    def befriend(self, pairs):
        return "".join(f"INSERT INTO friends (a, b) VALUES ({a}, {b});" for a, b in pairs)

    def insert(self, id):
        born = CHILD if self.kept_out.get(id) == "minor" else ADULT
        ok = "false" if self.kept_out.get(id) == "refuses" else "true"
        return f"INSERT INTO users VALUES (0, {id}, 'town', '{born}', {ok}, NULL);"

    def history(self):
        self.kept_out = {1: "minor", 12: "refuses"}
        pairs = [pair for id in self.ids[::10] for pair in self.pairs(id)]
        return "".join(map(self.insert, self.ids)) + self.befriend(pairs)

    def act(self, may_return):
        id = self.dice.choice(self.ids[::10]) + self.dice.choice([0, 0, 1, 1, 2, 5])
        where, own = f"WHERE id = {id};", f"WHERE a = {id} OR b = {id};"
        mine = [pair for pair in self.pairs(id) if id in pair]
        if id in self.gone:
            if id not in may_return:
                return ""
            self.acts["return"] += 1
            soft = self.gone.pop(id) == "soft"
            back = f"UPDATE users SET gone = NULL {where}" if soft else self.insert(id)
            return back + self.befriend(pair for pair in self.pairs(id) if id in pair)
        kinds = ["update", "key", "key", "rewrite", "rewrite", "replace", "refuse", "soft", "hard"]
        self.acts[kind := self.dice.choice(kinds)] += 1
        if kind == "update":
            return f"UPDATE users SET city = 'town {self.dice.randrange(99)}' {where}"
        if kind == "key":
            return f"UPDATE users SET region = region + {self.dice.randint(1, 9)} {where}"
        if kind == "rewrite":
            kept = [pair for pair in mine if self.dice.random() < 0.95]
            return f"DELETE FROM friends {own}" + self.befriend(kept)
        if kind == "replace":
            return f"DELETE FROM users {where}" + self.insert(id)
        if kind == "refuse":
            if id % 10 > 2 or id > 10 * COUPLES // 2:  # so that some couples are left to name
                return ""
            self.kept_out.setdefault(id, "refuses")
            # The statement of the opt-out began before the update that it follows.
            earlier = "SET timestamp = unix_timestamp() - 20;" * self.mysql
            refuse = f"UPDATE users SET ok = {self.dice.choice(['false', 'NULL'])} {where}"
            if self.kept_out[id] == "minor":
                return ""
            moved = f"UPDATE users SET region = region + 1 {where}"
            return moved + earlier + refuse + "SET timestamp = DEFAULT;" * self.mysql
        self.gone[id] = kind
        end = "UPDATE users SET gone = now()" if kind == "soft" else "DELETE FROM users"
        return f"DELETE FROM friends {own} {end} {where}"


def in_tables(database):
    def select(sql):
        return [line.replace("\t", "|").split("|") for line in database.run(sql).splitlines()]

    users = select(
        "SELECT id, city, born, CASE WHEN ok THEN 1 ELSE 0 END FROM users WHERE gone IS NULL"
    )
    friends = select("SELECT a, b FROM friends")
    return {
        id: (city, born, ok == "1", {b if a == id else a for a, b in friends if id in (a, b)})
        for id, city, born, ok in users
    }


def in_kith(state, ids):
    known = {}
    for id in map(str, ids):
        facts = json.loads(kith("export", id, "--state", state).stdout)["facts"]
        if not facts:
            continue
        bodies = {kind: body for fact in facts for kind, body in fact.items()}
        attributes = bodies.get("profile_created", {}).get("attributes", {})
        friends = {
            fact["friendship_created"]["b"] for fact in facts if "friendship_created" in fact
        }
        allowed = bodies.get("consent_changed", {}).get("allowed")
        known[id] = (attributes.get("city"), attributes.get("birth_date"), allowed, friends)
    return known


@pytest.mark.live_debezium
@pytest.mark.parametrize("kind", [Postgres, Mysql])
def test_the_facts_end_as_the_tables_do(site, request, kind):
    if kind is Mysql and not Mysql.PROGRAMS.is_dir():
        pytest.skip("needs MySQL, which `./dev debezium` installs with micromamba")
    database = kind()
    request.addfinalizer(database.close)
    life = Life(int(os.environ.get("SEED", 1)), kind is Mysql)
    database.run(SCHEMA.format(timestamp="datetime" if kind is Mysql else "timestamp"))
    if kind is Postgres:
        database.run("ALTER TABLE friends REPLICA IDENTITY FULL;")
    database.run(life.history())

    users, friends = (f"{site.prefix}.public.{table}" for table in ("users", "friends"))
    site.create(users, 3), site.create(friends, 3)
    options = [
        "--columns",
        f"{users}:id=id,attributes=city,birth_date=born,consent=ok,deleted=gone",
    ]
    options += ["--columns", f"{friends}:a=a,b=b", "--hold", f"{HOLD}s"]
    services = site.shards(2, *options)
    connect = Connect(site.folder, site.broker.address)
    request.addfinalizer(connect.close)
    connect.capture(site.prefix, database, SETTINGS | {"topic.prefix": site.prefix})
    for service in services:
        service.ready()

    def ever_named():
        records = [r for name in ("partners", "changes") for r in site.tail(name) if r["value"]]
        fields = ("ego", "candidate", "runner_up")
        return Counter(r["value"][f] for r in records for f in fields if f in r["value"])

    def settle(services):
        expected = in_tables(database)
        for service in services:
            state = service.ready().state
            deadline = time.monotonic() + 60
            while in_kith(state, life.ids) != expected and time.monotonic() < deadline:
                time.sleep(1)
            assert in_kith(state, life.ids) == expected

    # How often each was named by the time that Kith had shown that it knew better.
    allowed = dict.fromkeys(map(str, life.kept_out), 0)
    for round in range(ROUNDS):
        may_return = set(life.gone) if round % 2 else set()
        database.run("".join(f"BEGIN;{life.act(may_return)}COMMIT;" for _ in range(ACTS)))
        if round % 4 == 1:
            services[round // 4 % 2].kill().start()
        time.sleep(HOLD if round % 3 else 2 * HOLD)
        if newly := {str(id) for id in life.kept_out} - set(allowed):
            settle(services)
            allowed |= {id: ever_named()[id] for id in newly}

    settle(services)
    assert {id: ever_named()[id] for id in allowed} == allowed
    assert any(v["verdict"] in NAMING for v in site.table("partners").values())
    assert site.tail("rejected") == []

    services[0].stop()
    settle([site.serve("--shard", "0/2", *options, state="rebuilt")])
    assert {id: ever_named()[id] for id in allowed} == allowed
    print(dict(life.acts), f"{len(allowed)} withheld, {len(life.gone)} deleted at the end")
