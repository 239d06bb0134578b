"""What Kith 0.2.0 stored: a broker's topics, two state folders and a backup.

`python -m tests.kafka.format_one` makes the archive again, with TEST_KITH naming that release.
The prefix `own` reads Kith's events, and `rows` a table behind Debezium.
"""

import json
import tarfile
import tempfile
from pathlib import Path

from tests.kafka.site import Site, friendship
from tools.rig import Broker, kith

ARCHIVE = Path(__file__).parent / "format-1.tar.xz"
USERS = "db.users"
COLUMNS = ["--columns", f"{USERS}:id=id,birth_date=born,consent=ok,attributes=city"]


def couple(one, other):
    shared = [f"{one}-{i}" for i in range(8)]
    pairs = [(one, other), *zip(shared[::2], shared[1::2], strict=True)]
    pairs += [(half, friend) for half in (one, other) for friend in shared]
    return [friendship(a, b) for a, b in pairs]


def profile(id, **attributes):
    return {"profile_created": {"id": id, "attributes": attributes}}


HISTORY = [
    *couple("ana", "bo"),
    *couple("kid", "cy"),
    *couple("shy", "di"),
    *couple("ed", "gone"),
    profile("ana", city="Lyon", age="34"),
    profile("kid", birth_date="2020-05-01"),
    profile("gone", city="Secretville"),
    {"consent_changed": {"id": "shy", "allowed": False}},
    {"relationship_declared": {"id": "cy-0", "status": "married", "partner": "di"}},
    *({"household_declared": {"id": id, "household": "h1"}} for id in ("ana", "bo")),
    *({"interaction": {"a": "ana", "b": "bo", "kind": "photo"}} for _ in range(3)),
    friendship("ana", "ed"),
    friendship("ana", "ed", "removed"),
]
# That release ignored all that follows a deletion.
NEWS = [{"profile_deleted": {"id": "gone"}}, profile("gone", city="Nice"), friendship("gone", "ed")]


def change(op, id, second, **row):
    side = {"before" if op == "d" else "after": {"id": id} | row}
    source = {"name": "db", "ts_ms": 1_767_225_600_000 + 1000 * second, "lsn": 100 + second}
    return json.dumps({"id": id}), json.dumps(side | {"op": op, "source": source})


ROWS = [
    change("c", 1, 0, born=2000, ok=True, city="Lyon"),
    change("c", 2, 1, born=19000, ok=True, city="Lyon"),
    change("c", 3, 2, born=None, ok=False, city="Oslo"),
    change("c", 4, 3, born=None, ok=True, city="Oslo"),
    change("d", 4, 4),
    change("c", 4, 4, born=None, ok=True, city="Nice"),
]


def make(folder):
    broker = Broker(folder / "broker", "num.partitions=2")
    own, rows = Site(broker, "own", folder), Site(broker, "rows", folder)
    try:
        own.create(own.events, 2, **{"retention.ms": "-1"})
        own.send(HISTORY)
        service = own.serve().ready().stop()
        kith("backup", "--state", service.state, "--out", folder / "own.backup")
        service.start().ready()
        own.send(NEWS)
        own.catch_up([service])
        service.stop()

        rows.create(USERS, 2, **{"retention.ms": "-1"})
        for key, value in ROWS:
            rows.producer.produce(USERS, value, key)
        rows.producer.flush()
        rows.serve(*COLUMNS).ready().stop()
    finally:
        own.close(), rows.close()
        broker.process.terminate()
        broker.process.wait()
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for name in ("broker/data", "own-state", "rows-state", "own.backup"):
            archive.add(folder / name, name, filter=lambda f: None if "/LOG" in f.name else f)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
