"""Tells Kith that somebody has made friends: produce.py BROKERS TOPIC ID FRIEND..."""

import json
import sys

from confluent_kafka import KafkaError, Message, Producer
from kith.v1.events_pb2 import Event, Friendship


def report(error: KafkaError | None, _: Message) -> None:
    if error:
        sys.exit(f"not delivered: {error}")


brokers, topic, person, *friends = sys.argv[1:]
producer = Producer(
    {
        "bootstrap.servers": brokers,
        "enable.idempotence": True,
        "partitioner": "murmur2_random",  # as Java and `kith send` do
    }
)
for friend in friends:
    event = Event(friendship_created=Friendship(a=person, b=friend))
    event.time.GetCurrentTime()
    # The sorted pair keeps all events about one friendship in one partition.
    key = json.dumps(sorted([person, friend]), separators=(",", ":"), ensure_ascii=False)
    producer.produce(topic, event.SerializeToString(), key, on_delivery=report)
producer.flush()
