"""One installation of Kith on a broker: a prefix, its replicas, and a witness."""

import contextlib
import json
import subprocess
import threading
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from confluent_kafka import TopicPartition
from confluent_kafka.admin import NewTopic, OffsetSpec

from tools.rig import ROOT, Service, kith, wait_until

SUBJECTS = {"partners": "candidate", "households": "household", "patterns": "pattern"}
# What the kinds of change start with, and the topic that each is about.
FAMILIES = {name[:-1]: name for name in SUBJECTS} | {"closest": "partners"}
SHORT_TIMEOUT = ["-X", "transaction.timeout.ms=3000"]


def friendship(a, b, kind="created"):
    return {f"friendship_{kind}": {"a": a, "b": b}}


def star(hub, spokes):
    return [friendship(hub, f"{hub}-{i}") for i in range(spokes)]


def subject(family, verdict):
    """What a change of that family would call the verdict."""
    if not verdict or (verdict.get("verdict") == "closest") != (family == "closest"):
        return ""
    return verdict[SUBJECTS[FAMILIES[family]]]


def done(futures):
    return [future.result() for future in futures.values()]


class Site:
    def __init__(self, broker, prefix, folder):
        self.broker, self.prefix, self.folder = broker, prefix, folder
        self.events = f"{prefix}.events"
        self.producer = broker.producer(socket_timeout_ms=5000)
        self.services = []
        self.sent = []
        self.history = {}

    def close(self):
        for service in self.services:
            service.kill()
        for service in self.services:
            log = service.log_path.read_text()
            assert "Sanitizer" not in log and "bug in Kith" not in log, log

    def serve(self, *options, state="state", librdkafka=None):
        state = self.folder / f"{self.prefix}-{state}"
        options = ["--output-format", "json", *self.broker.kith_options, *options]
        if "--margin" not in options:
            options += ["--margin", 0]
        if not {"--hold", "--config"} & set(options):
            options += ["--hold", "0s"]  # most tests send no profiles, which new ids would wait for
        address = self.broker.kith_address
        self.services.append(Service(address, self.prefix, state, *options, librdkafka=librdkafka))
        return self.services[-1]

    def shards(self, count, *options):
        return [
            self.serve("--shard", f"{i}/{count}", *options, state=f"state{i}") for i in range(count)
        ]

    def create(self, topic, partitions=3, **config):
        done(self.broker.admin.create_topics([NewTopic(topic, partitions, config=config)]))
        wait_until(lambda: topic in self.broker.admin.list_topics().topics)

    def delete(self, topic):
        done(self.broker.admin.delete_topics([topic]))
        wait_until(lambda: topic not in self.broker.admin.list_topics().topics)

    def ends(self):
        count = len(self.broker.admin.list_topics().topics[self.events].partitions)
        asked = {TopicPartition(self.events, i): OffsetSpec.latest() for i in range(count)}
        return {
            p.partition: f.result().offset for p, f in self.broker.admin.list_offsets(asked).items()
        }

    def expire_input(self):
        ends = [TopicPartition(self.events, i, end) for i, end in self.ends().items()]
        done(self.broker.admin.delete_records(ends))

    def send(self, events, flush=True, **where):
        """Gives each event the next time, so that the order of partitions does not matter."""
        if not self.sent and self.events not in self.broker.admin.list_topics().topics:
            self.create(self.events)
        for event in events:
            moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=len(self.sent))
            self.sent.append(json.dumps(event | {"time": moment.isoformat()}))
            self.producer.produce(self.events, self.sent[-1], key=str(len(self.sent)), **where)
        assert not flush or self.producer.flush(60) == 0

    def town(self, people=300, days=3000):
        """Sends a simulated town as it stands at first, and returns its later events."""
        size = ["--people", people, "--days", days, "--declaring", 0]
        kith("simulate", *size, "--out", self.folder / "town")
        lines = (self.folder / "town" / "events.jsonl").read_text().splitlines()
        events = [json.loads(line) for line in lines if "interaction" not in line]
        first = sum(event["time"] == events[0]["time"] for event in events)
        self.send(events[:first])
        return events[first:]

    @contextlib.contextmanager
    def load(self, events, per_second=100):
        stop = threading.Event()

        def trickle():
            for event in events:
                self.send([event], flush=False)
                if stop.wait(1 / per_second):
                    return

        thread = threading.Thread(target=trickle)
        thread.start()
        try:
            yield
            assert thread.is_alive(), "the load ran out"
        finally:
            stop.set()
            thread.join()
        assert self.producer.flush(60) == 0

    def tail(self, name):
        return self.broker.tail(f"{self.prefix}.{name}")

    def table(self, name):
        return self.broker.table(f"{self.prefix}.{name}")

    def outputs(self):
        return {
            name: sorted(map(json.dumps, self.tail(name)))
            for name in [*SUBJECTS, "changes", "rejected"]
        }

    def changes_of(self, key):
        return [record["value"] for record in self.tail("changes") if record["key"] == key]

    def catch_up(self, services):
        """Waits until each shard has published all the input, and restarts any that has exited."""

        def published():
            for service in services:
                if not service.running():
                    service.start()
            progress = self.table("progress")
            floors = [
                progress.get(f"shard/{i}", {}).get("shard", {}).get("floor", [])
                for i in range(len(services))
            ]
            return all(
                {p["partition"]: p["offset"] for p in floor} == self.ends() for floor in floors
            )

        wait_until(published, 120, 0.2)

    def end_history(self):
        """Notes which records came before changes began."""
        self.history = {name: self.by_key(self.tail(name)) for name in SUBJECTS}
        assert self.tail("changes") == []

    @staticmethod
    def by_key(records):
        values = defaultdict(list)
        for record in records:
            values[record["key"]].append(record["value"])
        return values

    def read_with_java(self):
        """Every topic that matters, as Kafka's own consumer sees it."""
        jars = subprocess.check_output([ROOT / "tools/jars", "kafka"], text=True).strip()

        def start(name):
            command = ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{jars}/*"]
            command += ["org.apache.kafka.tools.consumer.ConsoleConsumer", "--from-beginning"]
            command += [
                "--bootstrap-server",
                self.broker.address,
                "--topic",
                f"{self.prefix}.{name}",
            ]
            command += ["--isolation-level", "read_committed", "--timeout-ms", "12000"]
            command += ["--formatter-property", "print.key=true"]
            with open(self.folder / f"{name}.java", "w") as out:
                return subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL)

        topics = {}
        for name, reader in [(name, start(name)) for name in [*SUBJECTS, "changes"]]:
            reader.wait(300)
            lines = [
                line.split("\t") for line in (self.folder / f"{name}.java").read_text().splitlines()
            ]
            topics[name] = [{"key": key, "value": json.loads(value)} for key, value in lines]
        return topics

    def check_promise(self, topics=None):
        """Since the end of history, each move of a verdict has exactly one change record."""
        topics = topics or {name: self.tail(name) for name in [*SUBJECTS, "changes"]}
        assert topics["changes"], "nothing happened"
        for family, name in FAMILIES.items():
            moves = {}
            for key, values in self.by_key(topics[name]).items():
                assert all(a != b for a, b in zip(values, values[1:], strict=False)), "a repeat"
                subjects = ["", *(subject(family, value) for value in values)]
                quiet_start = name != "partners" and not values[0].get("housemates")
                subjects = subjects[max(len(self.history[name][key]), quiet_start) :]
                moves[key] = [
                    (a, b) for a, b in zip(subjects, subjects[1:], strict=False) if a != b
                ]
            said = self.by_key(
                r for r in topics["changes"] if r["value"]["kind"].startswith(family)
            )
            said = {
                key: [(c["before"], c["after"]) for c in changes] for key, changes in said.items()
            }
            assert said == {key: pairs for key, pairs in moves.items() if pairs}, name

    def check_against(self, result, names):
        """Waits until the topics say what a file run did. Households may await a last fit."""
        expected = {name: summarise(name, result[name]) for name in names}
        deadline = time.monotonic() + 30
        while True:
            actual = {name: summarise(name, self.table(name).values()) for name in names}
            if actual == expected or time.monotonic() > deadline:
                break
        assert actual == expected

    def sent_file(self):
        path = self.folder / f"{self.prefix}.jsonl"
        path.write_text("\n".join(self.sent))
        return path


def summarise(name, rows):
    """What must be the same, whether the rows come from a file or from a topic."""
    if name == "ties":
        return {
            (r["ego"], r["friend"]): (int(r["embeddedness"]), int(r["dispersion"])) for r in rows
        }
    if name == "partners":
        return {r["ego"]: (r["verdict"], r["verdict"] != "unsure" and r["candidate"]) for r in rows}
    if name == "patterns":
        return {r["id"]: r["pattern"] for r in rows}
    members = defaultdict(set)
    for row in rows:
        members[row["household"]].add(row["id"])
    return set(map(frozenset, members.values()))
