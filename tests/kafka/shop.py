"""A made-up shop's database, in the stages of one story: live, or replayed from its records.

Three connectors capture it. `shop` wraps both tables in their schemas, `cloud` sends both as
CloudEvents, and `late` sends the users alone, bare, and can be held back.
"""

import gzip
import json
import subprocess
import time
from pathlib import Path

from confluent_kafka import Consumer, TopicPartition

from tools.debezium import Connect, Postgres
from tools.rig import wait_until

RECORDS = Path(__file__).parent / "debezium-records.jsonl.gz"
PARTITIONS = 3
TOPICS = [f"{name}.public.{table}" for name in ("shop", "cloud") for table in ("users", "friends")]
TOPICS.append("late.public.users")
ANA, BO, CY, DI, KID, SHY = 1, 2, 3, 9007199254740993, 5, 6

SCHEMA = """
CREATE TABLE users (
  id bigint PRIMARY KEY, email text NOT NULL, city text, born date, joined timestamp,
  may_infer boolean NOT NULL DEFAULT true, status text, spouse bigint, account text);
CREATE TABLE friends (
  user_id bigint REFERENCES users ON DELETE CASCADE,
  friend_id bigint REFERENCES users ON DELETE CASCADE,
  PRIMARY KEY (user_id, friend_id));
CREATE PUBLICATION dbz_publication FOR ALL TABLES;
CREATE FUNCTION gate() RETURNS boolean LANGUAGE plpgsql AS
  'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN true; END';
"""
GATED = """SELECT * FROM friends WHERE user_id < 200
    UNION ALL SELECT * FROM friends WHERE user_id >= 200 AND gate()"""


def users(*ids):
    rows = (
        f"({id}, 'secret{id}@example.com', 'town {id}', '1968-05-04', "
        f"timestamp '2020-01-01' + {id % 997} * interval '1 day')"
        for id in ids
    )
    return f"INSERT INTO users (id, email, city, born, joined) VALUES {', '.join(rows)};"


def friends(pairs):
    """Each is stored twice, once in each direction."""
    return f"INSERT INTO friends VALUES {', '.join(f'({a}, {b}), ({b}, {a})' for a, b in pairs)};"


def couple(one, other, first):
    """Two people who share four pairs of friends, who know nobody else."""
    shared = range(first, first + 8)
    pairs = [(one, other), *zip(shared[::2], shared[1::2], strict=True)]
    pairs += [(half, friend) for half in (one, other) for friend in shared]
    return users(one, other, *shared) + friends(pairs)


def star(hub):
    spokes = range(hub + 1, hub + 5)
    return friends((hub, spoke) for spoke in spokes)


HISTORY = couple(ANA, BO, 100) + couple(CY, DI, 200) + couple(KID, SHY, 300)
HISTORY += users(*range(400, 405), *range(500, 505))
HISTORY += f"UPDATE users SET born = current_date - 4000 WHERE id = {KID};"
HISTORY += f"UPDATE users SET may_infer = false WHERE id = {SHY};"
SQL = {
    "insert": star(400),
    "update": "UPDATE users SET status = 'W', spouse = 402 WHERE id = 401;"
    "UPDATE users SET account = 'family-7' WHERE id IN (401, 402);",
    "unfriend": f"DELETE FROM friends WHERE user_id + friend_id = {CY + DI};",
}


class LiveShop:
    def __init__(self, broker, folder):
        self.database = Postgres()
        self.database.run(SCHEMA + HISTORY)
        self.connect = Connect(folder, broker.address)
        self.consumer = Consumer(broker.client | {"group.id": "recorder"})
        self.consumer.assign([TopicPartition(t, i, 0) for t in TOPICS for i in range(PARTITIONS)])
        self.records = []
        self.gate = subprocess.Popen(self.database.client(), stdin=subprocess.PIPE, text=True)

    def close(self):
        self.gate.kill()
        self.consumer.close()
        self.connect.close()
        self.database.close()

    def capture(self, suffix):
        both = {
            "table.include.list": "public.users,public.friends",
            "snapshot.select.statement.overrides": "public.friends",
            "snapshot.select.statement.overrides.public.friends": " ".join(GATED.split()),
            "snapshot.fetch.size": "5",
        }
        bare = {"table.include.list": "public.users"}
        for side in ("key", "value"):
            bare[f"{side}.converter"] = "org.apache.kafka.connect.json.JsonConverter"
            bare[f"{side}.converter.schemas.enable"] = "false"
        cloud = both | {"value.converter": "io.debezium.converters.CloudEventsConverter"}
        for name, settings in {"shop": both, "cloud": cloud, "late": bare}.items():
            self.connect.capture(name + suffix, self.database, settings | {"topic.prefix": name})

    def play(self, stage):
        """Brings it about, and waits until its records are on the topics."""
        expected = TOPICS
        if stage == "half a snapshot":
            print("SELECT pg_advisory_lock(1);", file=self.gate.stdin, flush=True)
            wait_until(lambda: self.database.run("SELECT 1 FROM pg_locks WHERE objid = 1"))
            self.capture("")
        elif stage == "the rest of it":
            self.gate.communicate()
            expected = [topic for topic in TOPICS if "friends" in topic]
        elif stage == "cascade":
            self.connect.call("PUT", "late/pause")
            wait_until(lambda: self.connect.call("GET", "late/status").count("PAUSED") == 2)
            time.sleep(2)  # for the poll that is under way
            self.database.run(f"DELETE FROM users WHERE id = {BO};")
            expected = TOPICS[:-1]
        elif stage == "the late erasure":
            self.connect.call("PUT", "late/resume")
            expected = TOPICS[-1:]
        elif stage == "a later snapshot":
            for name in ("shop", "cloud", "late"):
                self.connect.call("DELETE", name)
            self.database.run(star(500))
            self.capture("_again")
        else:
            self.database.run(SQL[stage])
            expected = [topic for topic in TOPICS if topic.split(".")[-1] in SQL[stage]]
        self.record(stage, set(expected))

    def record(self, stage, awaited):
        deadline = time.monotonic() + 180
        while (message := self.consumer.poll(1.5)) is not None or awaited:
            assert time.monotonic() < deadline, self.connect.log.read_text()[-3000:]
            if message is None:
                continue
            awaited.discard(message.topic())
            value = message.value()
            self.records.append(
                {
                    "stage": stage,
                    "topic": message.topic(),
                    "partition": message.partition(),
                    "timestamp": message.timestamp()[1],
                    "key": message.key().decode(),
                    "value": None if value is None else value.decode(),
                }
            )

    def save(self):
        lines = "".join(json.dumps(record) + "\n" for record in self.records)
        RECORDS.write_bytes(gzip.compress(lines.encode(), mtime=0))


def recorded():
    return [json.loads(line) for line in gzip.decompress(RECORDS.read_bytes()).splitlines()]


class RecordedShop:
    def __init__(self, broker):
        self.producer = broker.producer()

    def play(self, stage):
        for record in recorded():
            if record.pop("stage") == stage:
                self.producer.produce(**record)
        assert self.producer.flush(60) == 0
