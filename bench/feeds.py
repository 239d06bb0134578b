"""A real broker, feeds on it, and services that read them."""

import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka import Consumer, TopicPartition

from bench.common import write_edges
from bench.graphs import Rows
from tools.rig import KITH, Broker, Service, kith, wait_until

HTTP = ("--http", "127.0.0.1:0")


class Network:
    """A graph's first nine tenths, as history, and its last tenth."""

    def __init__(self, folder: Path, rows: Rows) -> None:
        split = len(rows) * 9 // 10
        self.rows, self.history, self.tenth = rows, rows[:split], rows[split:]
        self.history_file = write_edges(folder / f"history{split}.csv", self.history)


class Feeds:
    def __init__(self, folder: Path, *settings: str) -> None:
        self.folder = folder
        self.broker = Broker(folder / "broker", *settings)
        self.numbers = itertools.count()

    def close(self) -> None:
        self.broker.kill()

    def send(self, prefix: str, *files: Path) -> None:
        kith("send", *files, "--brokers", self.broker.address, "--topic", f"{prefix}.events")

    def new_feed(self, *files: Path) -> str:
        prefix = f"b{next(self.numbers)}"
        self.send(prefix, *files)
        return prefix

    @contextmanager
    def serve(self, prefix: str, *options: object, program: str = KITH) -> Iterator[Service]:
        state = self.folder / f"state{next(self.numbers)}"
        service = Service(self.broker.address, prefix, state, *options, program=program)
        try:
            yield service
        finally:
            service.kill()

    def await_floor(self, prefix: str, offset: int) -> float:
        """Returns the moment at which the verdicts on the input before this are committed."""
        reader = Consumer(self.broker.client | {"group.id": "bench", "fetch.wait.max.ms": 5})
        reader.assign([TopicPartition(f"{prefix}.progress", 0, 0)])
        # A Position's `offset` field, as protobuf writes it.
        digits = [offset >> shift & 127 for shift in range(0, offset.bit_length(), 7)]
        wanted = bytes([0x18, *(digit | 128 for digit in digits[:-1]), digits[-1]])

        def there() -> bool:
            record = reader.poll(1)
            return record is not None and wanted in (record.value() or b"")

        wait_until(there, 300, 0)
        reached = time.perf_counter()
        reader.close()
        return reached


def cpu_seconds(service: Service) -> float:
    fields = Path(f"/proc/{service.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(service: Service) -> float:
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000
