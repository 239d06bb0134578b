"""A simulated town on a distant cluster: attributes, interactions, declarations and erasures."""

import csv
import itertools
import json
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka import Message
from confluent_kafka.admin import NewTopic

from tools.distant import DistantCluster, documented_acls
from tools.rig import KITH, Service, kith

EVENTS_PER_PERSON_DAY = 0.18  # a little under what the simulator makes
# With its defaults, a producer that is writing to a broker as it hangs waits for it to the end.
QUICK_FAILOVER = {
    "socket.timeout.ms": 4000,
    "socket.connection.setup.timeout.ms": 4000,
    "topic.metadata.refresh.interval.ms": 1000,
    "metadata.max.age.ms": 900_000,
}
numbers = itertools.count()


class Town:
    """Its history is the town as it stands at first, and its `later` events follow in order."""

    def __init__(self, folder: Path, people: int, later_events: int) -> None:
        self.folder = folder / f"town{people}"
        days = 1 + int(later_events / people / EVENTS_PER_PERSON_DAY)
        kith("simulate", "--people", people, "--days", days, "--out", self.folder)
        self.history = self.folder / "history.jsonl"
        with open(self.folder / "events.jsonl") as lines, open(self.history, "w") as history:
            history.write(first := next(lines))
            start = f'"{json.loads(first)["time"]}"'
            history.writelines(itertools.takewhile(lambda line: start in line, lines))
            self.later = list(itertools.islice(lines, later_events))
        assert len(self.later) == later_events, "the town's life is too short"
        with open(self.folder / "households.csv") as file:
            self.people = [row["id"] for row in csv.DictReader(file)]
        random.Random(1).shuffle(self.people)


class Installation:
    """One prefix, with the town's history on its input."""

    def __init__(self, cluster: DistantCluster, town: Town, with_history: bool = True) -> None:
        self.cluster, self.town, self.prefix = cluster, town, f"b{next(numbers)}"
        self.events = f"{self.prefix}.events"
        cluster.allow(documented_acls(self.prefix))
        self.create(self.events)
        if with_history:
            kith("send", town.history, "--brokers", cluster.address, "--topic", self.events)
        self.producer = cluster.producer(**QUICK_FAILOVER, linger_ms=20)
        self.producer.list_topics(self.events)
        self.later = iter(town.later)

    def create(self, topic: str) -> None:
        self.cluster.admin.create_topics([NewTopic(topic, 3)])[topic].result()

    @contextmanager
    def serve(self, program: str = KITH) -> Iterator[Service]:
        """With default options."""
        options = [*self.cluster.kith_options, "--http", "127.0.0.1:0"]
        state = self.town.folder / self.prefix
        service = Service(self.cluster.kith_address, self.prefix, state, *options, program=program)
        try:
            yield service
        finally:
            service.kill()

    @contextmanager
    def load(self, per_second: float, erasures_per_second: float = 0) -> Iterator[None]:
        stop = threading.Event()
        erasures = (json.dumps({"profile_deleted": {"id": id}}) for id in self.town.people)
        partitions = itertools.cycle(range(3))

        def send() -> None:
            began, sent = time.perf_counter(), [0, 0]
            while not stop.wait(0.01):
                streams = [(self.later, per_second), (erasures, erasures_per_second)]
                for index, (events, rate) in enumerate(streams):
                    due = int((time.perf_counter() - began) * rate) - sent[index]
                    for event in itertools.islice(events, due):
                        self.producer.produce(self.events, event, partition=next(partitions))
                    sent[index] += due
                self.producer.poll(0)

        thread = threading.Thread(target=send)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            self.producer.flush(60)

    def touch_each_partition(self) -> dict[int, int]:
        """Sends an event to each, and returns the offsets after those."""
        delivered: list[Message] = []
        for partition in range(3):
            self.producer.produce(
                self.events,
                json.dumps({"profile_created": {"id": f"newcomer{partition}"}}),
                partition=partition,
                on_delivery=lambda _, sent: delivered.append(sent),
            )
        while len(delivered) < 3:
            self.producer.poll(0.05)
        return {sent.partition() or 0: (sent.offset() or 0) + 1 for sent in delivered}

    def floors(self) -> list[tuple[float, dict[int, int]]]:
        """When each transaction was made, and its floor."""
        return [
            (made, {p["partition"]: int(p["offset"]) for p in record["shard"]["floor"]})
            for made, record in self.cluster.timed_tail(f"{self.prefix}.progress")
            if record and "shard" in record and record["shard"]["floor"]
        ]
