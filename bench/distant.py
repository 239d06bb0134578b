"""`kith serve` on three distant brokers: how soon it is ready, and what a sick broker costs."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path

from confluent_kafka import KafkaException, Producer

from bench.common import print_header, print_row
from bench.town import QUICK_FAILOVER, Installation, Town
from tools.distant import DistantCluster
from tools.rig import Service, wait_until

ROUND_TRIPS = [0, 0.04, 0.15]
PEOPLE, EVENTS_PER_SECOND = 2_000, 100
FAULT_SECONDS = 25


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def times_to_ready(cluster: DistantCluster, town: Town, loaded: bool) -> list[float]:
    """After a first start, a restart, and a broker's death."""
    site = Installation(cluster, town)
    load: AbstractContextManager[object] = site.load(EVENTS_PER_SECOND) if loaded else nullcontext()
    with load:
        began = time.perf_counter()
        with site.serve() as service:
            service.ready()
            start = time.perf_counter() - began
            time.sleep(3)
            service.stop()
            restart = timed(lambda: service.start().ready())
            with cluster.killed(cluster.brokers[2]):
                death = timed(lambda: await_verdicts(site, service))
    return [start, restart, death]


def await_verdicts(site: Installation, service: Service) -> None:
    """Until it is ready, and has committed all that was sent, on every partition."""
    sent = site.touch_each_partition()
    api = service.http()

    def done() -> bool:
        floor = site.floors()[-1][1]
        return api.status("/readyz") == 200 and all(floor[p] >= end for p, end in sent.items())

    wait_until(done, 180, 0.2)


@contextmanager
def plain_producer(site: Installation) -> Iterator[list[float]]:
    """Commits a record to each partition ten times a second, and notes when."""
    topic = f"{site.prefix}.plain"
    site.create(topic)
    writer = {"transactional.id": f"{site.prefix}-plain"}
    producer = Producer(site.cluster.kith_client | QUICK_FAILOVER | writer)
    producer.init_transactions()
    commits: list[float] = []
    stop = threading.Event()

    def commit() -> None:
        while not stop.wait(0.1):
            producer.begin_transaction()
            for partition in range(3):
                producer.produce(topic, b"x", partition=partition)
            try:
                producer.commit_transaction()
                commits.append(time.time())
            except KafkaException:
                with suppress(KafkaException):
                    producer.abort_transaction()

    thread = threading.Thread(target=commit)
    thread.start()
    try:
        yield commits
    finally:
        stop.set()
        thread.join()


def longest_gap(moments: list[float], began: float, ended: float) -> float:
    inside = [began, *(moment for moment in moments if began < moment < ended), ended]
    return max(later - earlier for earlier, later in itertools.pairwise(inside))


def stalls(cluster: DistantCluster, town: Town) -> None:
    """Kith's is the longest that any input partition waits for a commit that moves its floor."""
    site = Installation(cluster, town)
    print_header("Stall, s", "Plain producer", "Kith", "Ratio", "Recoveries")
    with site.serve() as service, site.load(EVENTS_PER_SECOND), plain_producer(site) as commits:
        api = service.ready().http()
        for (name, fault), node in itertools.product(
            [("Hung", cluster.hung), ("Killed", cluster.killed)],
            range(3),
        ):
            time.sleep(3)
            before = api.metrics()["kith_recoveries_total"]
            began = time.time()
            with fault(cluster.brokers[node]):
                time.sleep(FAULT_SECONDS)
            ended = time.time()
            floors = site.floors()
            kith = max(
                longest_gap(
                    [at for (_, old), (at, new) in itertools.pairwise(floors) if new[p] > old[p]],
                    began,
                    ended,
                )
                for p in range(3)
            )
            plain = longest_gap(commits, began, ended)
            recoveries = api.metrics()["kith_recoveries_total"] - before
            cells = f"{plain:.1f}", f"{kith:.1f}", f"{kith / plain:.2f}", f"{recoveries:.0f}"
            print_row(f"{name} broker {node}", *cells)


def readiness(cluster: DistantCluster, town: Town) -> None:
    print_header("Round trip, ms", "Seconds to be ready after", "At rest", "Under load", "Ratio")
    times_to_ready(cluster, town, True)  # so that the brokers' JVMs have compiled their code
    for cluster.relay.round_trip in ROUND_TRIPS:
        both = [times_to_ready(cluster, town, loaded) for loaded in (False, True)]
        events = ["a start", "a restart", "a broker's death"]
        for event, rest, load in zip(events, *both, strict=True):
            cells = f"{rest:.1f}", f"{load:.1f}", f"{load / rest:.2f}"
            print_row(f"{cluster.relay.round_trip * 1000:.0f}", event, *cells)


def main(folder: Path) -> None:
    town = Town(folder, PEOPLE, later_events=60_000)
    with closing(DistantCluster(folder, "num.partitions=3")) as cluster:
        cluster.relay.round_trip = ROUND_TRIPS[1]
        stalls(cluster, town)
        readiness(cluster, town)
