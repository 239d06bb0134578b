"""`kith serve` on a steady feed: latency, hubs, scale and shards."""

import itertools
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from bench.common import medians, print_header, print_ratio, print_row
from bench.feeds import Feeds, Network, cpu_seconds, peak_megabytes
from bench.graphs import GRAPHS, profiles, shuffled, ten_million
from bench.pacing import arrivals, churn, event, staleness, trickle
from tools.rig import KITH, ROOT

TENTH_OF_SATURATION = 50_000  # events a second; `service` measures the whole
STEADY = 10_000
FANS, TWINS_FRIENDS = 1_000_000, 9_000


def latency(feeds: Feeds, network: Network, program: str) -> Sequence[float]:
    prefix = feeds.new_feed(network.history_file)
    events = itertools.islice(churn(network.tenth), 10 * TENTH_OF_SATURATION)
    with feeds.serve(prefix, program=program) as service:
        service.ready()
        return staleness(feeds.broker, prefix, events, TENTH_OF_SATURATION)


def with_hubs(feeds: Feeds, network: Network, join: bool) -> Sequence[float]:
    """The star's fans are there either way. Five of its events come for each ordinary one."""
    fans = feeds.folder / "fans.csv"
    fans.write_text("id\n" + "".join(f"fan{n}\n" for n in range(FANS)))
    known = shuffled(profiles(network.history))
    hubs = [event("star", f"fan{n}") for n in range(FANS - len(known))]
    hubs += [event("star", friend) for friend in known] + [event("castor", "pollux")]
    hubs += [event("castor", friend) for friend in known[:TWINS_FRIENDS]]
    hubs += [event("pollux", friend) for friend in known[500 : 500 + TWINS_FRIENDS]]
    shuffled(hubs)
    ordinary = churn(network.tenth)
    events = []
    for start in range(0, len(hubs), 5):
        events += [next(ordinary), *(hubs[start : start + 5] if join else [])]

    prefix = feeds.new_feed(fans, network.history_file)
    with feeds.serve(prefix) as service:
        service.says("fitted in").ready()
        return staleness(feeds.broker, prefix, events, STEADY // 2 * (6 if join else 1))


def costs(feeds: Feeds, network: Network, *options: str, rate: int = STEADY) -> Sequence[float]:
    """CPU seconds to catch up, CPU microseconds for each live event, and peak MB."""
    prefix = feeds.new_feed(network.history_file)
    events = arrivals(network.tenth[: 20 * rate])
    with feeds.serve(prefix, *options) as service:
        service.ready()
        before = -1.0
        while cpu_seconds(service) - before > 0.05:  # the store is still taking the history
            before = cpu_seconds(service)
            time.sleep(1)
        trickle(feeds.broker, prefix, events, rate)
        feeds.await_floor(prefix, len(network.history) + len(events))
        return before, (cpu_seconds(service) - before) / len(events) * 1e6, peak_megabytes(service)


def main(folder: Path) -> None:
    with closing(Feeds(folder)) as feeds:
        cornell = Network(folder, GRAPHS["cornell"]())
        bare_copy = str(ROOT / "build" / "bare_copy")
        latency(feeds, cornell, bare_copy)  # so that the broker's JVM has compiled its code
        print_header("Measure", "Yardstick", "Kith", "Ratio")
        waits = medians(
            3, lambda: [*latency(feeds, cornell, bare_copy), *latency(feeds, cornell, KITH)]
        )
        for index, name in enumerate(["Median", "p99"]):
            print_ratio(f"{name} seconds to a verdict, beside a bare copy", *waits[index::2])
        waits = [*with_hubs(feeds, cornell, False), *with_hubs(feeds, cornell, True)]
        for index, name in enumerate(["Median", "p99"]):
            print_ratio(f"{name} seconds to a verdict with hubs, beside none", *waits[index::2])

        large = Network(folder, GRAPHS["ten cornells"]())
        local = ("--only", "partners,patterns")
        small, lone = costs(feeds, cornell, *local), costs(feeds, large, *local)
        print_ratio("CPU µs an event on ten cornells, beside one", small[1], lone[1])
        eighth = costs(feeds, large, *local, "--shard", "0/8")
        for index, name in enumerate(["CPU seconds to catch up", "CPU µs an event", "peak MB"]):
            print_ratio(f"One replica of 8, beside a lone one: {name}", lone[index], eighth[index])

        largest = Network(folder, ten_million())
        peak = costs(feeds, largest)[2] * 1e6 / len(largest.history)
        print_row("Peak bytes a friendship, with default settings", "", f"{peak:.0f}", "")
