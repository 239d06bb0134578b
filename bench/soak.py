"""Half an hour of steady churn: memory and disk must level off, and the counts stay exact."""

import csv
import random
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.common import print_header, print_row, write_edges
from bench.feeds import HTTP, Feeds, Network
from bench.graphs import ends, shuffled_rows
from bench.pacing import event, trickle
from tools.rig import kith

MINUTES, MINUTES_PER_ROW, PER_SECOND = 30, 3, 2_000
CHECKED_TIES = 20_000


def churn(
    present: list[str], absent: list[str], count: int, dice: random.Random
) -> Iterator[bytes]:
    """Swaps random friendships between the two lists, so that the graph keeps its size."""
    for _ in range(count // 2):
        old, new = dice.randrange(len(present)), dice.randrange(len(absent))
        a, b = ends(present[old])
        yield event(a, b, "removed")
        yield event(*ends(absent[new]))
        present[old], absent[new] = absent[new], present[old]


def main(folder: Path) -> None:
    network = Network(folder, shuffled_rows("cornell"))
    present, absent, dice = list(network.history), list(network.tenth), random.Random(1)
    with closing(Feeds(folder)) as feeds:
        prefix = feeds.new_feed(network.history_file)
        with feeds.serve(prefix, *HTTP) as service:
            api = service.ready().http()
            print_header("Minute", "Memory, MB", "Disk, MB")
            for minute in range(MINUTES_PER_ROW, MINUTES + 1, MINUTES_PER_ROW):
                events = churn(present, absent, 60 * MINUTES_PER_ROW * PER_SECOND, dice)
                trickle(feeds.broker, prefix, events, PER_SECOND)
                disk = sum(file.stat().st_size for file in service.state.rglob("*"))
                memory = api.metrics()["kith_memory_bytes"]
                print_row(minute, f"{memory / 1e6:.0f}", f"{disk / 1e6:.0f}")
            time.sleep(5)
            assert api.metrics()["kith_friendships"] == len(present)

            kith("run", write_edges(folder / "end.csv", present), "--only", "ties", "--out", folder)
            with open(folder / "ties.csv") as file:
                recounted = dice.sample(list(csv.DictReader(file)), CHECKED_TIES)
            for tie in recounted:
                live = api.json(f"/v1/pairs/{tie['ego']}/{tie['friend']}")
                assert live["common_neighbours"] == int(tie["embeddedness"]), tie
                assert live["dispersion"] == int(tie["dispersion"]), tie
            print(f"{CHECKED_TIES} random ties equal a recount.")
