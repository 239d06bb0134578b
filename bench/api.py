"""What open event streams and queries cost the engine, and whether a stalled client matters."""

import asyncio
import itertools
import socket
import statistics
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from bench.common import medians, print_header, print_ratio, print_row
from bench.feeds import HTTP
from bench.graphs import profiles
from bench.service import Bench
from tools.rig import KITH, Service

STREAMS, STALLED, ASKERS = 200, 10, 50
QUERIES_PER_SECOND = 200


def get(path: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


class Clients:
    """Streams that read, streams that never do, and askers at a steady pace."""

    def __init__(self, ids: Sequence[str]) -> None:
        self.ids = itertools.cycle(ids)
        self.received = [0] * STREAMS
        self.waits: list[float] = []
        self.cpu_share = 0.0

    async def follow(self, port: int, number: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(get("/v1/changes/stream"))
        while text := await reader.read(1 << 20):
            self.received[number] += text.count(b"\ndata: ")

    async def ask(self, port: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in itertools.count():
            a, b = next(self.ids), next(self.ids)
            began = time.perf_counter()
            writer.write(get(f"/v1/pairs/{a}/{b}" if number % 2 else f"/v1/profiles/{a}"))
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.partition(b"Content-Length: ")[2].split()[0]))
            if head.startswith(b"HTTP/1.1 200"):
                self.waits.append(time.perf_counter() - began)
            await asyncio.sleep(began + ASKERS / QUERIES_PER_SECOND - time.perf_counter())

    async def run(self, port: int, stop: threading.Event) -> None:
        tasks = [asyncio.create_task(self.follow(port, n)) for n in range(STREAMS)]
        tasks += [asyncio.create_task(self.ask(port)) for _ in range(ASKERS)]
        while not stop.is_set():
            await asyncio.sleep(0.1)
        for task in tasks:
            task.cancel()
            with suppress(asyncio.CancelledError, ConnectionError, EOFError):
                await task

    @contextmanager
    def load(self, service: Service) -> Iterator[None]:
        port, stop = service.http().port, threading.Event()
        stalled = [socket.socket() for _ in range(STALLED)]
        for client in stalled:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            client.connect(("127.0.0.1", port))
            client.sendall(get("/v1/changes/stream"))

        def work() -> None:
            began = time.perf_counter()
            asyncio.run(self.run(port, stop))
            self.cpu_share = time.thread_time() / (time.perf_counter() - began)

        thread = threading.Thread(target=work)
        thread.start()
        yield
        time.sleep(1)
        stop.set()
        thread.join()
        assert min(self.received) > 0, "a stream was held up"


def main(folder: Path) -> None:
    bench = Bench(folder)
    ids = profiles(bench.cornell.history[:5000])

    def measure() -> Sequence[float]:
        clients = Clients(ids)
        alone = bench.throughput(KITH)
        loaded = bench.throughput(KITH, *HTTP, beside=clients.load)
        waits = statistics.quantiles(clients.waits, n=100)
        return alone, loaded, clients.cpu_share, min(clients.received), waits[49], waits[98]

    with closing(bench):
        bench.throughput(KITH)  # so that the broker's JVM has compiled its code
        alone, loaded, cpu, received, median, slow = medians(3, measure)
    print_header("Measure", "No HTTP", "Under load", "Ratio")
    print_ratio("Million events a second", alone / 1e6, loaded / 1e6)
    print_row("The clients' own share of one core, not deducted", "", f"{cpu:.2f}", "")
    print_row("Events on the stream that got the fewest", "", f"{received:.0f}", "")
    print_row("Seconds to answer: median, 99th percentile", "", f"{median:.3f}, {slow:.3f}", "")
