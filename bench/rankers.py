"""What a partner model costs for each event: the default, and the one that `train` picks."""

import resource
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from bench.common import medians, print_header, print_ratio, print_row
from bench.feeds import Feeds, Network
from bench.graphs import GRAPHS
from bench.live import costs
from bench.partners import DATA, VILLAGES
from tools.rig import kith

STEP = 100
MOST_EVENTS = 200_000
UNHURRIED = 1_000  # events a second; a replica that falls behind judges less, and so seems cheaper


def cpu_seconds(*args: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    kith(*args)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write_steps(path: Path, rows: Sequence[str]) -> Path:
    """Each second has one step's events."""
    timed = (f"{row.strip()},{1_700_000_000 + i // STEP}\n" for i, row in enumerate(rows))
    path.write_text("a,b,time\n" + "".join(timed))
    return path


def microseconds_an_event(folder: Path, network: Network, *options: object) -> float:
    """Of CPU, for the counts and the verdicts together. The history's cost is taken off."""
    rows = network.tenth[:MOST_EVENTS]
    run = ["run", "--only", "partners", "--threads", 1, "--every", "1s", "--out", folder / "out"]
    short, long = (
        cpu_seconds(*run, network.history_file, write_steps(folder / "steps.csv", some), *options)
        for some in (rows[:STEP], rows)
    )
    return (long - short) / (len(rows) - STEP) * 1e6


def main(folder: Path) -> None:
    model = folder / "model"
    kith("train", *VILLAGES, "--couples", DATA / "villages/couples.csv", "--out", model)
    print_header("CPU µs an event", "The default", "Trained", "Ratio")
    for name, runs in [("johns_hopkins", 5), ("ten cornells", 1)]:
        network = Network(folder, GRAPHS[name]())

        def both(network: Network = network) -> list[float]:
            return [microseconds_an_event(folder, network, *x) for x in ([], ["--model", model])]

        print_ratio(name, *medians(runs, both))

    print_header("`serve` on ten cornells, trained", "CPU µs an event", "Share of one alone")
    with closing(Feeds(folder)) as feeds:
        options = ["--only", "partners", "--model", str(model), "--shard"]
        each = {n: costs(feeds, network, *options, f"0/{n}", rate=UNHURRIED)[1] for n in (1, 2, 8)}
    for count, cost in each.items():
        print_row(f"One replica of {count}", f"{cost:.0f}", f"{cost / each[1]:.2f}")
