"""Runs PostgreSQL, MySQL, and Debezium in Kafka Connect, on loopback."""

import json
import os
import shutil
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from tools.rig import ROOT, Json, free_port, wait_until


def unprivileged(folder: Path) -> str | None:
    """The user to run a server as, since it refuses to be root."""
    if os.geteuid() != 0:
        return None
    shutil.chown(folder, "nobody")
    return "nobody"


class Postgres:
    def __init__(self) -> None:
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp())
        user = unprivileged(self.folder)
        create = [self.programs / "initdb", "--no-sync", "-A", "trust", "-U", "kith", self.folder]
        subprocess.run(list(map(str, create)), user=user, cwd="/", check=True, capture_output=True)
        command = [str(self.programs / "postgres"), "-D", str(self.folder), "-p", str(self.port)]
        command += ["-h", "127.0.0.1", "-k", "", "-F", "-c", "wal_level=logical"]
        self.process = subprocess.Popen(command, user=user, cwd="/", stderr=subprocess.DEVNULL)
        wait_until(
            lambda: subprocess.run(self.client("-c", ""), capture_output=True).returncode == 0
        )

    def client(self, *options: str) -> list[str]:
        address = f"host=127.0.0.1 port={self.port} user=kith dbname=postgres"
        return [str(self.programs / "psql"), "-qXAt", "-v", "ON_ERROR_STOP=1", *options, address]

    def run(self, sql: str) -> str:
        return subprocess.check_output(self.client(), input=sql, text=True)

    def connector(self, name: str, brokers: str) -> Json:
        return {
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "plugin.name": "pgoutput",
            "database.user": "kith",
            "database.dbname": "postgres",
            "slot.name": name,
        }

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.folder)


class Mysql:
    """With its defaults: a log of rows, and no GTIDs. `./dev debezium` installs it."""

    PROGRAMS = ROOT / ".cache" / "mysql" / "bin"

    def __init__(self) -> None:
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp())
        server = [str(self.PROGRAMS / "mysqld"), "--no-defaults", f"--datadir={self.folder}"]
        server += [f"--user={user}" for user in [unprivileged(self.folder)] if user]
        subprocess.run([*server, "--initialize-insecure"], check=True, capture_output=True)
        server += [f"--port={self.port}", "--bind-address=127.0.0.1", "--mysqlx=OFF"]
        server += [f"--socket={self.folder}/socket", "--default-time-zone=+00:00"]
        self.process = subprocess.Popen(server, stderr=subprocess.DEVNULL)
        create = self.client("-e", "CREATE DATABASE public")
        wait_until(lambda: subprocess.run(create, capture_output=True).returncode == 0, 60, 0.5)

    def client(self, *options: str) -> list[str]:
        address = ["-h127.0.0.1", f"-P{self.port}", "-uroot"]
        return [str(self.PROGRAMS / "mysql"), "--no-defaults", "-BN", *address, *options]

    def run(self, sql: str) -> str:
        return subprocess.check_output(self.client("public"), input=sql, text=True)

    def connector(self, name: str, brokers: str) -> Json:
        return {
            "connector.class": "io.debezium.connector.mysql.MySqlConnector",
            "database.user": "root",
            "database.server.id": "7",
            "schema.history.internal.kafka.bootstrap.servers": brokers,
            "schema.history.internal.kafka.topic": f"{name}.history",
            "include.schema.changes": "false",
        }

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.folder)


class Connect:
    """One standalone worker."""

    def __init__(self, folder: Path, brokers: str) -> None:
        self.brokers = brokers
        self.address = f"http://127.0.0.1:{free_port()}"
        settings = {
            "bootstrap.servers": brokers,
            "listeners": self.address,
            "key.converter": "org.apache.kafka.connect.json.JsonConverter",
            "value.converter": "org.apache.kafka.connect.json.JsonConverter",
            "offset.storage.file.filename": folder / "offsets",
            "plugin.discovery": "service_load",
        }
        path = folder / "worker.properties"
        path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        jars = subprocess.check_output([ROOT / "tools/jars", "debezium"], text=True).strip()
        command = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", f"{jars}/*"]
        command += ["org.apache.kafka.connect.cli.ConnectStandalone", str(path)]
        self.log = folder / "connect.log"
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_until(self._answers, 180, 0.5)

    def _answers(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()[-2000:]
        try:
            self.call("GET", "")
        except OSError:
            return False
        return True

    def call(self, method: str, path: str, body: Json | None = None) -> str:
        request = urllib.request.Request(
            f"{self.address}/connectors/{path}",
            json.dumps(body).encode() if body else None,
            {"Content-Type": "application/json"},
            method=method,
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=120) as answer:
            return str(answer.read().decode())

    def capture(self, name: str, database: Postgres | Mysql, settings: Json) -> None:
        address = {"database.hostname": "127.0.0.1", "database.port": str(database.port)}
        self.call(
            "PUT", f"{name}/config", database.connector(name, self.brokers) | address | settings
        )

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
