"""Prints each change that Kith publishes: consume.py BROKERS TOPIC"""

import sys

from confluent_kafka import Consumer
from kith.v1.outputs_pb2 import Change

brokers, topic = sys.argv[1:]
consumer = Consumer(
    {
        "bootstrap.servers": brokers,
        "group.id": "python-example",
        "auto.offset.reset": "earliest",
        "isolation.level": "read_committed",
    }
)
consumer.subscribe([topic])
try:
    while True:
        record = consumer.poll(1)
        if record is None:
            continue
        if record.error():
            print(record.error(), file=sys.stderr)
            continue
        change = Change.FromString(record.value())
        kind, cause = Change.Kind.Name(change.kind), Change.Cause.Name(change.cause)
        print(f"{change.id} {kind} ({cause}): {change.before} -> {change.after}", flush=True)
except KeyboardInterrupt:
    consumer.close()
