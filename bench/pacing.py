"""Sends events at a steady pace, and times a few of them to their committed verdicts."""

import itertools
import statistics
import time
from collections.abc import Iterable, Iterator

from confluent_kafka import OFFSET_END, Consumer, TopicPartition

from bench.graphs import Rows, ends
from tools.rig import Broker, wait_until

PROBES_PER_SECOND = 200


def event(a: str, b: str, kind: str = "created") -> bytes:
    return f'{{"friendship_{kind}":{{"a":"{a}","b":"{b}"}}}}'.encode()


def arrivals(rows: Rows) -> list[bytes]:
    return [event(*ends(row)) for row in rows]


def churn(rows: Rows) -> Iterator[bytes]:
    """Adds and removes the rows in turn, for ever."""
    return itertools.cycle(arrivals(rows) + [event(a, b, "removed") for a, b in map(ends, rows)])


def paced(events: Iterable[bytes], per_second: int) -> Iterator[list[bytes]]:
    """Each batch when it is due."""
    rest, began = iter(events), time.perf_counter()
    for tick in itertools.count():
        batch = list(itertools.islice(rest, per_second // PROBES_PER_SECOND))
        if not batch:
            return
        time.sleep(max(0, began + tick / PROBES_PER_SECOND - time.perf_counter()))
        yield batch


def trickle(broker: Broker, prefix: str, events: Iterable[bytes], per_second: int) -> None:
    producer = broker.producer()
    for batch in paced(events, per_second):
        for value in batch:
            producer.produce(f"{prefix}.events", value)
        producer.poll(0)
    producer.flush()


def staleness(broker: Broker, prefix: str, events: Iterable[bytes], per_second: int) -> list[float]:
    """The median and 99th percentile, in seconds, as a read_committed reader sees them.

    The probes are new profiles, whose first pattern verdict queues behind everyone else's.
    """
    topic = f"{prefix}.events"
    producer = broker.producer()
    reader = Consumer(broker.client | {"group.id": "bench", "fetch.wait.max.ms": 5})
    reader.assign([TopicPartition(f"{prefix}.patterns", 0, OFFSET_END)])
    producer.list_topics(topic)
    reader.poll(2)  # to find the end
    sent: dict[bytes | None, float] = {}
    waits = []

    def all_arrived() -> bool:
        for record in reader.consume(100_000, 0):
            if began := sent.pop(record.key(), None):
                waits.append(time.perf_counter() - began)
        return not sent

    for number, batch in enumerate(paced(events, per_second)):
        for value in batch:
            producer.produce(topic, value)
        probe = f"probe{number}"
        sent[probe.encode()] = time.perf_counter()
        producer.produce(topic, f'{{"profile_created":{{"id":"{probe}"}}}}', probe)
        producer.poll(0)
        all_arrived()
    wait_until(all_arrived, 30, 0.005)
    reader.close()
    cuts = statistics.quantiles(waits, n=100)
    return [cuts[49], cuts[98]]
