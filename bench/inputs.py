"""Loading each format of one graph, beside CSV and beside other programs' readers."""

import gzip
import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.common import medians, print_header, print_row, seconds
from bench.graphs import shuffled_rows
from tools.rig import KITH, ROOT

RUNS = 3
COLUMNS = ["--columns", "a=user_id,b=friend_id"]

# The peer reads the two ids of each row as text. It prints the seconds that took, without its
# imports, and the rows and ids that it found.
PEER = """
import sys, time, polars as pl
path, a, b = sys.argv[1:]
start = time.perf_counter()
frame = pl.scan_csv(path, infer_schema=False) if ".csv" in path else pl.scan_ndjson(path)
ends = pl.sql(f"SELECT CAST({a} AS TEXT) AS a, CAST({b} AS TEXT) AS b FROM frame").collect()
print(time.perf_counter() - start, ends.height, pl.concat([ends["a"], ends["b"]]).n_unique())
"""


def debezium(topic: str, wrapped: bool) -> Callable[[str, str], str]:
    """Spells a friendship as the real Debezium of the tests spelt one."""
    with gzip.open(ROOT / "tests/kafka/debezium-records.jsonl.gz") as file:
        records = map(json.loads, file)
        value = json.loads(next(r["value"] for r in records if r["topic"] == topic))
    change = value["payload"]
    change["after"] = {"user_id": "@", "friend_id": "@"}
    text = json.dumps(value if wrapped else change, separators=(",", ":"))
    head, middle, tail = text.split('"@"')
    return lambda a, b: f"{head}{a}{middle}{b}{tail}\n"


def formats() -> dict[str, tuple[str, Callable[[str, str], str], list[str]]]:
    """Each file's header, the spelling of a row, and the two columns as a peer would name them."""
    event = '{{"time":"2026-03-01T12:05:00Z","friendship_created":{{"a":"{}","b":"{}"}}}}\n'
    friends = "shop.public.friends"
    return {
        "plain.csv": ("a,b\n", "{},{}\n".format, ["a", "b"]),
        "gzipped.csv.gz": ("a,b\n", "{},{}\n".format, ["a", "b"]),
        "quoted.csv": ('"a","b"\r\n', '"{}","{}"\r\n'.format, ["a", "b"]),
        "dated.csv": ("a;b;time\n", "{};{};21 Mar 2026 2:05 PM\n".format, []),
        "utf-16.csv": ("a,b\n", "{},{}\n".format, []),
        "snap.txt": ("# FromNodeId\tToNodeId\n", "{}\t{}\n".format, []),
        "events.jsonl": ("", event.format, ["friendship_created.a", "friendship_created.b"]),
        "own.jsonl": ("", '{{"user_id":{},"friend_id":{}}}\n'.format, ["user_id", "friend_id"]),
        "debezium.jsonl": ("", debezium(friends, False), ["after.user_id", "after.friend_id"]),
        "debezium-schema.jsonl": (
            "",
            debezium(friends, True),
            ["payload.after.user_id", "payload.after.friend_id"],
        ),
    }


def peer_seconds(path: Path, columns: list[str], rows: list[list[str]]) -> float:
    command = [sys.executable, "-c", PEER, str(path), *columns]
    took, height, ids = subprocess.check_output(command, text=True).split()
    assert (int(height), int(ids)) == (len(rows), len({id for row in rows for id in row}))
    return float(took)


def measure(path: Path, columns: list[str], rows: list[list[str]]) -> list[float]:
    """Loading and `--only ties` for this file and for CSV, and then the peer's loading."""
    folder, times = path.parent, []
    for source, out in [(path, "out"), (folder / "plain.csv", "expected")]:
        mapping = COLUMNS if source.name.startswith(("own", "debezium")) else []
        times.append(seconds([KITH, "check", source, *mapping, "--sample", 0], folder / "said"))
        assert f"{len(rows)} like" in (folder / "said").read_text()
        run = [KITH, "run", source, *mapping, "--only", "ties", "--out", folder / out]
        times.append(seconds(run, folder / "said"))
    assert (folder / "out/ties.csv").read_bytes() == (folder / "expected/ties.csv").read_bytes()
    return [*times, peer_seconds(path, columns, rows) if columns else 0]


def main(folder: Path) -> None:
    rows = [row.strip().split(",") for row in shuffled_rows("cornell")]
    print_header("File", "MB", "Load", "Per byte, to CSV", "`--only ties`", "To CSV", "Polars")
    for name, (header, spell, columns) in formats().items():
        path = folder / name
        with open(path, "w", encoding="utf-16" if "utf-16" in name else "utf-8") as file:
            file.write(header)
            file.writelines(spell(a, b) for a, b in rows)
        if name.endswith(".gz"):
            path.write_bytes(gzip.compress(path.read_bytes()))
        os.sync()  # or the disk would be busy while the clock runs
        load, ties, csv_load, csv_ties, peer = medians(RUNS, partial(measure, path, columns, rows))
        size, csv_size = path.stat().st_size, (folder / "plain.csv").stat().st_size
        print_row(
            name,
            f"{size / 1e6:.0f}",
            f"{load:.3f} s",
            f"{load / size / (csv_load / csv_size):.2f}",
            f"{ties:.2f} s",
            f"{ties / csv_ties:.2f}",
            f"{peer:.3f} s" if columns else "",
        )
        if name != "plain.csv":
            path.unlink()
