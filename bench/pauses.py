"""The longest wait for a verdict, and for an API answer, through refits and purges.

PAUSES_SECONDS shortens each run.
"""

import itertools
import json
import os
import statistics
import threading
import time
from contextlib import closing
from pathlib import Path

from confluent_kafka import OFFSET_END, Consumer, TopicPartition

from bench.common import print_header, print_row
from bench.feeds import cpu_seconds
from bench.town import Installation, Town
from tools.distant import DistantCluster
from tools.rig import ROOT, Http, Service, wait_until

SECONDS = int(os.environ.get("PAUSES_SECONDS", 600))
ROUND_TRIP = 0.04
EVENTS_PER_SECOND, ERASURES_PER_SECOND, PROBES_PER_SECOND = 1_000, 10, 20


def verdict_waits(site: Installation, seconds: float) -> list[float]:
    """From sending a new profile to a read_committed reader's sight of its first pattern."""
    reader = Consumer(site.cluster.client | {"group.id": "bench", "fetch.wait.max.ms": 20})
    reader.assign([TopicPartition(f"{site.prefix}.patterns", p, OFFSET_END) for p in range(3)])
    reader.poll(3)  # to find the ends
    sent: dict[bytes | None, float] = {}
    waits = []

    def all_arrived() -> bool:
        for record in reader.consume(10_000, 0.005):
            if began := sent.pop(record.key(), None):
                waits.append(time.perf_counter() - began)
        return not sent

    with site.load(EVENTS_PER_SECOND, ERASURES_PER_SECOND):
        start = time.perf_counter()
        for number in range(int(seconds * PROBES_PER_SECOND)):
            while time.perf_counter() < start + number / PROBES_PER_SECOND:
                all_arrived()
            probe = f"probe{number}"
            sent[probe.encode()] = time.perf_counter()
            site.producer.produce(
                site.events, json.dumps({"profile_created": {"id": probe}}), probe
            )
        wait_until(all_arrived, 120, 0)
    reader.close()
    return waits


def ask(api: Http, people: list[str], stop: threading.Event, waits: list[float]) -> None:
    for id in itertools.cycle(reversed(people[-1000:])):  # the last to be erased
        began = time.perf_counter()
        status = api.status(f"/v1/profiles/{id}")
        waits.append(time.perf_counter() - began if status == 200 else float("inf"))
        if stop.wait(1 / PROBES_PER_SECOND):
            return


def await_rest(service: Service) -> None:
    before = -1.0
    while cpu_seconds(service) - before > 0.3:
        before = cpu_seconds(service)
        time.sleep(5)


def p99(waits: list[float]) -> float:
    return statistics.quantiles(waits, n=100)[98]


def measure(cluster: DistantCluster, town: Town, yardstick: float) -> None:
    site = Installation(cluster, town)
    with site.serve() as service:
        api = service.ready().http()
        await_rest(service)
        before, seconds = cpu_seconds(service), min(SECONDS, 60)
        with site.load(1 / 3):
            time.sleep(seconds)
        trickle = (cpu_seconds(service) - before) / seconds

        fits, stop = api.metrics()["kith_fits_total"], threading.Event()
        answers: list[float] = []
        asker = threading.Thread(target=ask, args=(api, town.people, stop, answers))
        asker.start()
        waits = verdict_waits(site, SECONDS)
        stop.set()
        asker.join()
        metrics = api.metrics()
    assert metrics["kith_recoveries_total"] == 0, service.log()
    print_row(
        f"{len(town.people):,}",
        *(f"{wait:.2f}" for wait in (p99(waits), max(waits))),
        f"{max(waits) / yardstick:.1f}",
        f"{max(answers):.2f}",
        f"{metrics['kith_longest_slice_seconds']:.3f}",
        f"{metrics['kith_fits_total'] - fits:.0f}",
        f"{trickle:.1%}",
    )


def main(folder: Path) -> None:
    events = (SECONDS + 10) * EVENTS_PER_SECOND
    towns = [Town(folder, people, events) for people in (20_000, 200_000)]
    with closing(DistantCluster(folder, "num.partitions=3")) as cluster:
        cluster.relay.round_trip = ROUND_TRIP
        for _ in range(2):  # the first has the brokers' JVMs compile their code
            site = Installation(cluster, towns[0], with_history=False)
            with site.serve(str(ROOT / "build" / "bare_copy")) as copy:
                copy.ready()
                waits = verdict_waits(site, min(SECONDS, 60))
        print(f"A bare copy: p99 {p99(waits):.2f} s, and {max(waits):.2f} s at most.")
        print_header(
            "People",
            "Verdict, p99",
            "Longest",
            "To the copy's p99",
            "Longest answer",
            "Longest slice",
            "Refits",
            "CPU at one event in 3 s",
        )
        for town in towns:
            measure(cluster, town, p99(waits))
