"""Each sample table, saved again in each ordinary way, is understood exactly as it was."""

import csv
import gzip
import io
import itertools
import re
import subprocess
from datetime import datetime

import pytest

from tests.app.test_run import CASES
from tools.rig import KITH

PUBLIC = {
    "copenhagen/friendships.csv": [],
    "copenhagen/calls.csv": ["--interactions"],
    "collegemsg/messages.csv.gz": ["--interactions"],
    "graphs/cornell.csv.gz": [],
    "hamsterster/profiles.csv": [],
    "hamsterster/households.csv": [CASES / "star.csv", "--households"],
    "villages/profiles.csv": [],
    "villages/couples.csv": [CASES / "star.csv", "--couples"],
}
FAULTY = {"blank-id.csv", "mixed-time-units.csv"}


def saved(rows, head="", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return head + text.getvalue()


def renamed(rows, *pair):
    return saved([[dict(zip("ab", pair, strict=True)).get(n, n) for n in rows[0]], *rows[1:]])


def retimed(rows, spelling):
    def respell(name, cell):
        if name not in ("time", "created_at") or not cell:
            return cell
        if cell.isdigit():
            return cell + ",0"
        return datetime.fromisoformat(cell).strftime(spelling)

    return saved(
        [rows[0], *(map(respell, rows[0], row, strict=True) for row in rows[1:])], delimiter=";"
    )


WAYS = {
    "semicolons": lambda rows: saved(rows, delimiter=";"),
    "tabs": lambda rows: saved(rows, delimiter="\t"),
    "spaces": lambda rows: saved(rows, delimiter=" "),
    "quotes": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "gzip": lambda rows: gzip.compress(saved(rows).encode()),
    "byte-order mark": lambda rows: saved(rows, lineterminator="\r\n").encode("utf-8-sig"),
    "UTF-16": lambda rows: saved(rows, delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "Windows-1252": lambda rows: saved(rows).encode("cp1252"),
    "capitals": lambda rows: saved([map(str.upper, rows[0]), *rows[1:]]),
    "source,target": lambda rows: renamed(rows, "Source", "Target"),
    "from,to": lambda rows: renamed(rows, "from", "to"),
    "user_id,friend_id": lambda rows: renamed(rows, "user_id", "friend_id"),
    "padding": lambda rows: "".join(f" {' | '.join(row)} \n" for row in rows),
    "sep=": lambda rows: saved(rows, "sep=;\r\n", delimiter=";"),
    "index": lambda rows: saved([i - 1 if i else "", *row] for i, row in enumerate(rows)),
    "empty rows": lambda rows: saved(x for row in rows for x in (row, [], [""] * len(row))),
    "title": lambda rows: saved(rows, "Members and friends, by id\n\n# exported today\n"),
    "SNAP": lambda rows: saved(rows[1:], f"# {' '.join(rows[0])}\n", delimiter="\t"),
    "dotted dates": lambda rows: retimed(rows, "%d.%m.%Y %H:%M:%S"),
    "named months": lambda rows: retimed(rows, "%b %d, %Y %I:%M:%S %p"),
    "slashed dates": lambda rows: retimed(rows, "%m/%d/%Y %H:%M:%S"),
}
# The ways that can leave a doubt, and the option that its message must name.
DOUBTS = {"Windows-1252": "--encoding", "SNAP": "--columns", "slashed dates": "--date-order"}


def understood(path, before, content):
    """The graph with its attributes and declarations, and the times; or else the message."""
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    out = path.with_suffix(".graphml")
    command = [KITH, "graphml", *before, path, "--only", "partners,households", "--out", out]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        return done.stderr
    said = subprocess.check_output([KITH, "check", *before, path], text=True)
    return out.read_bytes(), re.findall(r"read \d+|times from.*|\d+ like|created_at\":.*", said)


def check_each_way(tmp_path, sample, before):
    with (gzip.open if sample.suffix == ".gz" else open)(
        sample, "rt", encoding="utf-8-sig"
    ) as file:
        rows = list(itertools.islice(csv.reader(file), 300))
    clean = understood(tmp_path / "table.csv", before, saved(rows))
    assert isinstance(clean, tuple), clean
    for way, save in WAYS.items():
        result = understood(tmp_path / "table.csv", before, save(rows))
        doubted = way in DOUBTS and isinstance(result, str) and DOUBTS[way] in result
        assert result == clean or doubted, (way, result if isinstance(result, str) else "differs")
        print(sample.name, way, "a message" if doubted else "the same", sep="\t")


@pytest.mark.parametrize("name", sorted({path.name for path in CASES.glob("*.csv")} - FAULTY))
def test_our_own_samples(tmp_path, name):
    check_each_way(tmp_path, CASES / name, [])


@pytest.mark.parametrize("name", PUBLIC)
def test_public_samples(shared, tmp_path, name):
    check_each_way(tmp_path, shared / "data" / name, PUBLIC[name])
