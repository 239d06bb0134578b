"""Makes loopback ports as slow to answer as distant ones."""

import asyncio
import contextlib
import socket
import threading
import time

Chunks = asyncio.Queue[tuple[float, bytes]]


class Relay:
    """Each direction waits half of `round_trip` seconds, which may change at any time."""

    def __init__(self, round_trip: float = 0) -> None:
        self.round_trip = round_trip
        self.connections = 0  # how many it has accepted
        self.loop = asyncio.new_event_loop()
        self.tasks: set[asyncio.Task[object] | None] = set()  # or the loop would let them go
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def forward(self, target: int) -> int:
        """Returns the port that leads to that one."""
        listener = socket.create_server(("127.0.0.1", 0))

        async def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            self.connections += 1
            self.tasks.add(asyncio.current_task())
            with contextlib.suppress(OSError), contextlib.closing(writer):
                await asyncio.sleep(self.round_trip)  # TCP's own handshake
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target)
                await asyncio.gather(self.carry(reader, far_writer), self.carry(far_reader, writer))
            self.tasks.discard(asyncio.current_task())

        started = asyncio.start_server(accept, sock=listener)
        asyncio.run_coroutine_threadsafe(started, self.loop).result()
        return int(listener.getsockname()[1])

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        under_way: Chunks = asyncio.Queue()

        async def deliver() -> None:
            with contextlib.suppress(OSError), contextlib.closing(writer):
                while (chunk := await under_way.get())[1]:
                    await asyncio.sleep(chunk[0] - time.monotonic())
                    writer.write(chunk[1])
                    await writer.drain()

        delivery = asyncio.create_task(deliver())
        with contextlib.suppress(OSError):
            while data := await reader.read(1 << 20):
                under_way.put_nowait((time.monotonic() + self.round_trip / 2, data))
        under_way.put_nowait((0, b""))
        await delivery
