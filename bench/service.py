"""`kith serve` on cornell and a real broker: catch-up, restart, backlogs and durability."""

import signal
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

from bench.common import medians, print_header, print_ratio, print_row, seconds, write_edges
from bench.feeds import HTTP, Feeds, Network
from bench.graphs import profiles, shuffled_rows
from bench.ties import build_baseline
from tools.rig import KITH, ROOT, Service

CHURN_PASSES = 41  # over the last tenth, adding and removing it in turn

Load = Callable[[Service], AbstractContextManager[object]]


class Bench(Feeds):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.cornell = Network(folder, shuffled_rows("cornell"))
        self.whole_file = write_edges(folder / "whole.csv", self.cornell.rows)
        self.tenth_file = write_edges(folder / "tenth.csv", self.cornell.tenth)
        ops = ([",add\n", ",remove\n"] * CHURN_PASSES)[:CHURN_PASSES]
        churn = [row.strip() + op for op in ops for row in self.cornell.tenth]
        self.churn_file = write_edges(folder / "churn.csv", churn)

    def check_published(self, prefix: str) -> None:
        """Whatever was timed must have published a verdict on every profile."""
        assert sorted(self.broker.table(f"{prefix}.patterns")) == profiles(self.cornell.rows)

    def starts(self) -> Sequence[float]:
        run = seconds([KITH, "run", self.whole_file, "--out", self.folder], self.folder / "nothing")
        prefix = self.new_feed(self.whole_file)
        began = time.perf_counter()
        with self.serve(prefix) as service:
            service.ready()
            first = time.perf_counter() - began
            time.sleep(3)  # for the store to take the history
            restarts = []
            for end in (service.kill, service.stop):
                end()
                began = time.perf_counter()
                service.start().ready()
                restarts.append(time.perf_counter() - began)
        self.check_published(prefix)
        return run, first, *restarts

    def drain(self, prefix: str, service: Service, backlog: Path, events: int) -> float:
        """Seconds from a backlog on the topic to the last committed verdict."""
        time.sleep(2)  # for the store to take the history
        service.process.send_signal(signal.SIGSTOP)
        self.send(prefix, backlog)
        began = time.perf_counter()
        service.process.send_signal(signal.SIGCONT)
        return self.await_floor(prefix, len(self.cornell.history) + events) - began

    def throughput(
        self, program: str, *options: object, beside: Load = lambda _: nullcontext()
    ) -> float:
        prefix = self.new_feed(self.cornell.history_file)
        events = CHURN_PASSES * len(self.cornell.tenth)
        with self.serve(prefix, *options, program=program) as service, beside(service.ready()):
            taken = self.drain(prefix, service, self.churn_file, events)
        self.check_published(prefix)
        return events / taken

    def last_tenth(self) -> Sequence[float]:
        """The baseline's seconds, Kith's, and Kith's steps."""
        whole, history = (
            seconds([build_baseline(), "delta", file], self.folder / "nothing")
            for file in (self.whole_file, self.cornell.history_file)
        )
        prefix = self.new_feed(self.cornell.history_file)
        with self.serve(prefix, *HTTP) as service:
            steps = "kith_step_duration_seconds_count"
            before = service.ready().http().metrics()[steps]
            taken = self.drain(prefix, service, self.tenth_file, len(self.cornell.tenth))
            after = service.http().metrics()[steps]
        self.check_published(prefix)
        return whole - history, taken, after - before


def main(folder: Path) -> None:
    with closing(Bench(folder)) as bench:
        for _ in range(3):
            bench.starts()  # so that the broker's JVM has compiled its code
        print_header("Measure", "Yardstick", "Kith", "Ratio")
        run, first, crashed, stopped = medians(5, bench.starts)
        print_ratio("Seconds to the first catch-up, beside `kith run`", run, first)
        print_ratio("Seconds to restart after SIGKILL, beside the first catch-up", first, crashed)
        print_ratio("Seconds to restart after SIGTERM, beside the first catch-up", first, stopped)

        bare_serve = str(ROOT / "build" / "bare_serve")
        bare, whole = medians(3, lambda: [bench.throughput(bare_serve), bench.throughput(KITH)])
        print_ratio(
            "Million events a second, beside no transactions or store", bare / 1e6, whole / 1e6
        )

        baseline, taken, steps = medians(5, bench.last_tenth)
        print_ratio("Seconds for the last tenth, beside `baseline delta`", baseline, taken)
        print_row("Its steps", "", f"{steps:.0f}", "")
