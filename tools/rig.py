"""Runs Kith, and a real Kafka broker on loopback, for the tests and the benchmarks."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient

ROOT = Path(__file__).resolve().parent.parent
KITH = os.environ.get("TEST_KITH", str(ROOT / "build" / "kith"))
SHARED = ROOT.parent / "shared"
CURRENT_LIBRDKAFKA = ROOT / ".cache" / "librdkafka" / "lib" / "librdkafka.so.1"

Json = dict[str, Any]


def kith(*args: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end, which must have this exit status."""
    command = [KITH, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, f"{command} gave {done.returncode}: {done.stderr}"
    return done


def wait_until(condition: Callable[[], object], seconds: float = 60, pause: float = 0.05) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds} s")
        time.sleep(pause)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Kafka:
    """Clients of a cluster, with no delay and every right."""

    def __init__(self, address: str) -> None:
        self.address = self.kith_address = address
        self.kith_options: list[str] = []
        self.client: Json = {"bootstrap.servers": address, "log_level": 0}
        self.admin = AdminClient(self.client | {"reconnect.backoff.max.ms": 200})

    def producer(self, **options: object) -> Producer:
        dotted = {name.replace("_", "."): value for name, value in options.items()}
        return Producer(self.client | {"enable.idempotence": True} | dotted)

    def tail(self, topic: str) -> list[Json]:
        printed = kith("tail", topic, "--brokers", self.address, "--exit-at-end").stdout
        return [json.loads(line) for line in printed.splitlines()]

    def timed_tail(self, topic: str) -> list[tuple[float, Json | None]]:
        """The values of a topic with one partition, each with the time on its record."""
        values = [record["value"] for record in self.tail(topic)]
        reader = Consumer(self.client | {"group.id": "witness", "enable.auto.commit": False})
        reader.assign([TopicPartition(topic, 0, 0)])
        times: list[float] = []
        while len(times) < len(values):
            records = reader.consume(len(values) - len(times), 0.1)
            times += [record.timestamp()[1] / 1000 for record in records if not record.error()]
        reader.close()
        return list(zip(times, values, strict=True))

    def table(self, topic: str) -> dict[str, Json]:
        """The live value of each key."""
        last = {record["key"]: record["value"] for record in self.tail(topic)}
        return {key: value for key, value in last.items() if value is not None}


class Broker(Kafka):
    def __init__(self, folder: Path, *settings: str, port: int = 0, cluster_id: str = "") -> None:
        """In `settings`, {port} and {controller} stand for the broker's two ports.

        One of several, which has a `cluster_id`, cannot answer until the others have started.
        """
        self.folder, self.cluster_id = folder, cluster_id
        self.port, self.controller = port or free_port(), free_port()
        super().__init__(f"127.0.0.1:{self.port}")
        self.settings = [
            line.replace("{port}", str(self.port)).replace("{controller}", str(self.controller))
            for line in settings
        ]
        folder.mkdir(parents=True, exist_ok=True)
        self.start()

    def start(self) -> None:
        names = {"KITH_CONTROLLER_PORT": str(self.controller), "KITH_CLUSTER_ID": self.cluster_id}
        with open(self.folder / "broker.log", "a") as log:
            self.process = subprocess.Popen(
                [ROOT / "tools" / "broker", self.folder, str(self.port), *self.settings],
                env=os.environ | names,
                stdout=log,
                stderr=log,
            )
        if not self.cluster_id:
            self.await_answer()

    def await_answer(self) -> None:
        wait_until(self._answers, 180)

    def _answers(self) -> bool:
        assert self.process.poll() is None, (self.folder / "broker.log").read_text()[-2000:]
        try:
            return bool(self.admin.list_topics(timeout=1).brokers)
        except KafkaException:
            return False

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Http:
    """A client of one Kith's API."""

    def __init__(self, url: str, token: str = "") -> None:
        self.url = url
        self.port = int(url.rsplit(":", 1)[1])
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def open(self, path: str, method: str = "GET", **headers: str) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        dashed = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, headers=self.headers | {"Connection": "close"} | dashed)
        return connection.getresponse()

    def text(self, path: str, status: int = 200, method: str = "GET", **headers: str) -> str:
        with self.open(path, method, **headers) as response:
            body = response.read().decode()
        assert response.status == status, f"{path} gave {response.status}: {body[:200]}"
        return body

    def json(self, path: str, status: int = 200) -> Any:
        return json.loads(self.text(path, status))

    def status(self, path: str) -> int:
        with self.open(path) as response:
            return response.status

    def metrics(self) -> dict[str, float]:
        lines = (line.rsplit(" ", 1) for line in self.text("/metrics").splitlines())
        return {name: float(value) for name, value in lines if not name.startswith("#")}


class Service:
    """One `kith serve` process."""

    def __init__(
        self,
        brokers: str,
        prefix: str,
        state: Path,
        *options: object,
        program: str = KITH,
        librdkafka: Path | None = None,
    ) -> None:
        """A `librdkafka` loads in place of the system's."""
        self.environment = {"LD_PRELOAD": str(librdkafka)} if librdkafka else {}
        self.state = state
        self.log_path = state.with_suffix(".log")
        self.command = [program, "serve", "--brokers", brokers, "--prefix", prefix]
        self.command += ["--state", str(state), *map(str, options)]
        self.log_path.touch()
        self.start()

    def start(self) -> Service:
        self.log_start = self.log_path.stat().st_size
        with open(self.log_path, "a") as log:
            self.process = subprocess.Popen(
                self.command, env=os.environ | self.environment, stdout=log, stderr=log
            )
        return self

    def log(self) -> str:
        """What it has said since its last start."""
        return self.log_path.read_bytes()[self.log_start :].decode()

    def running(self) -> bool:
        return self.process.poll() is None

    def says(self, words: str) -> Service:
        wait_until(lambda: words in self.log() or not self.running(), 120, 0.005)
        assert words in self.log(), self.log()
        return self

    def ready(self) -> Service:
        return self.says("ready, with")

    def http(self, token: str = "") -> Http:
        """It must have been given --http."""
        self.says("listening on")
        return Http(re.findall(r"listening on (http://[\d.]+:\d+)", self.log())[0], token)

    def stop(self) -> Service:
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(30) == 0, self.log()
        return self

    def kill(self) -> Service:
        self.process.kill()
        self.process.wait()
        return self

    def fails(self, status: int = 1) -> str:
        """Waits for it to give up, and returns its last words."""
        assert self.process.wait(60) == status, self.log()
        return self.log().splitlines()[-1]
