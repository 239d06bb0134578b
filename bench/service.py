"""`kith serve` on cornell and a real broker: catch-up, restart, durability and shards."""

import itertools
import json
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from confluent_kafka import Consumer, TopicPartition

from bench.common import medians, print_header, print_ratio, seconds, shuffled_rows, write_edges
from tools.rig import KITH, ROOT, Broker, Service, kith, wait_until

LIVE_EVENTS_PER_SECOND = 10_000
CHURN_PASSES = 41  # over the last tenth, adding and removing it in turn

Load = Callable[[Service], AbstractContextManager[object]]


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.broker = Broker(folder / "broker")
        self.numbers = itertools.count()
        self.rows = shuffled_rows("cornell")
        split = len(self.rows) * 9 // 10
        self.history, self.tenth = self.rows[:split], self.rows[split:]
        self.whole_file = write_edges(folder / "whole.csv", self.rows)
        self.history_file = write_edges(folder / "history.csv", self.history)
        passes = [
            (op, row)
            for op in (["add", "remove"] * CHURN_PASSES)[:CHURN_PASSES]
            for row in self.tenth
        ]
        self.churn_file = folder / "churn.csv"
        self.churn_file.write_text("op,a,b\n" + "".join(f"{op},{row}" for op, row in passes))

    def send(self, prefix: str, file: Path) -> None:
        kith("send", file, "--brokers", self.broker.address, "--topic", f"{prefix}.events")

    def new_feed(self, file: Path) -> str:
        prefix = f"b{next(self.numbers)}"
        self.send(prefix, file)
        return prefix

    @contextmanager
    def serve(self, prefix: str, *options: object, program: str = KITH) -> Iterator[Service]:
        state = self.folder / f"state{next(self.numbers)}"
        service = Service(self.broker.address, prefix, state, *options, program=program)
        try:
            yield service
        finally:
            service.kill()

    def await_floor(self, prefix: str, offset: int, shards: int = 1) -> None:
        """Returns as soon as every shard has committed its verdicts on the input before this."""
        reader = Consumer(self.broker.client | {"group.id": "bench", "fetch.wait.max.ms": 5})
        reader.assign([TopicPartition(f"{prefix}.progress", 0, 0)])
        # A Position's `offset` field, as protobuf writes it.
        digits = [offset >> shift & 127 for shift in range(0, offset.bit_length(), 7)]
        wanted = bytes([0x18, *(digit | 128 for digit in digits[:-1]), digits[-1]])
        there = set()

        def all_there() -> bool:
            record = reader.poll(1)
            if record is not None and wanted in (record.value() or b""):
                there.add(record.key())
            return len(there) == shards

        wait_until(all_there, 300, 0)
        self.floor_reached = time.perf_counter()
        reader.close()

    def check_published(self, prefix: str) -> None:
        """Whatever was timed must have published a verdict on every profile."""
        profiles = {end for row in self.rows for end in row.strip().split(",")}
        assert len(self.broker.table(f"{prefix}.patterns")) == len(profiles)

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

    def throughput(
        self, program: str, *options: object, beside: Load = lambda _: nullcontext()
    ) -> float:
        """Events a second, from a backlog to the last committed verdict."""
        prefix = self.new_feed(self.history_file)
        events = CHURN_PASSES * len(self.tenth)
        with self.serve(prefix, *options, program=program) as service, beside(service.ready()):
            time.sleep(2)  # for the store to take the history
            service.process.send_signal(signal.SIGSTOP)
            self.send(prefix, self.churn_file)
            began = time.perf_counter()
            service.process.send_signal(signal.SIGCONT)
            self.await_floor(prefix, len(self.history) + events)
        self.check_published(prefix)
        return events / (self.floor_reached - began)

    def trickle(self, prefix: str) -> None:
        producer = self.broker.producer()
        began = time.perf_counter()
        for number, row in enumerate(self.tenth):
            pair = dict(zip("ab", row.strip().split(","), strict=True))
            producer.produce(f"{prefix}.events", json.dumps({"friendship_created": pair}))
            if number % 100 == 0:
                time.sleep(max(0, began + number / LIVE_EVENTS_PER_SECOND - time.perf_counter()))
        producer.flush()

    def shard_costs(self, count: int) -> Sequence[float]:
        """The worst replica's CPU seconds on the live feed, peak MB, and seconds to catch up."""
        prefix = self.new_feed(self.history_file)
        with ExitStack() as stack:
            shards, waits = [], []
            for index in range(count):
                began = time.perf_counter()
                options = ["--shard", f"{index}/{count}", "--only", "partners,patterns"]
                shards.append(stack.enter_context(self.serve(prefix, *options)).ready())
                waits.append(time.perf_counter() - began)
            time.sleep(2)
            before = [cpu_seconds(shard) for shard in shards]
            self.trickle(prefix)
            self.await_floor(prefix, len(self.rows), count)
            used = [cpu_seconds(shard) - start for shard, start in zip(shards, before, strict=True)]
            return max(used), max(map(peak_megabytes, shards)), max(waits)


def cpu_seconds(service: Service) -> float:
    fields = Path(f"/proc/{service.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(service: Service) -> float:
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def main(folder: Path) -> None:
    bench = Bench(folder)
    try:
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

        costs = medians(3, lambda: [*bench.shard_costs(1), *bench.shard_costs(4)])
        for index, name in enumerate(["live CPU seconds", "peak MB", "seconds to catch up"]):
            print_ratio(f"One replica of 4, beside a lone one: {name}", *costs[index::3])
    finally:
        bench.broker.kill()
