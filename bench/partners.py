"""Every figure of accuracy in docs/partners.md, and its calibration plot."""

import csv
import gzip
import json
import random
import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from bench.common import print_header, print_row, write_edges
from tools.rig import ROOT, SHARED, kith

DATA = SHARED / "data"
VILLAGES = [DATA / "villages/friendships.csv.gz", DATA / "villages/profiles.csv"]
PEOPLE = 5000
UNSEEN_SEEDS = (4001, 4002, 4003, 4004, 4005)  # no fit or choice of a constant has used them

Table = list[dict[str, str]]
Curve = list[tuple[float, float]]


def read(path: Path) -> Table:
    with gzip.open(path, "rt") if path.suffix == ".gz" else open(path) as file:
        return list(csv.DictReader(file))


def partners_in(couples: Table) -> dict[str, str]:
    return {row["a"]: row["b"] for row in couples} | {row["b"]: row["a"] for row in couples}


def write_couples(path: Path, couples: Table) -> Path:
    return write_edges(path, [f"{row['a']},{row['b']}\n" for row in couples])


def share(truths: Iterable[bool]) -> str:
    outcomes = list(truths)
    return f"{statistics.mean(outcomes):.3f} of {len(outcomes)}" if outcomes else "none"


def verdicts(folder: Path, *args: object) -> Table:
    kith("run", *args, "--only", "partners", "--out", folder / "out")
    return read(folder / "out/partners.csv")


def evaluate(title: str, *args: object) -> None:
    print(f"\n## {title}\n\n{kith('evaluate', *args).stdout}", flush=True)


def without_labels(folder: Path) -> None:
    graphs, students = DATA / "graphs", DATA / "copenhagen"
    networks: dict[str, list[object]] = {
        name: [graphs / f"{name}.csv.gz", *graphs.glob(f"{name}_profiles.*")]
        for name in ("cornell", "johns_hopkins", "github", "tv_pages")
    }
    networks["copenhagen"] = [students / "friendships.csv", students / "profiles.csv"]
    for name in ("calls", "sms"):
        networks["copenhagen"] += ["--interactions", students / f"{name}.csv"]
    print_header("No labels", "Egos", "`partner`", "`closest`")
    for name, files in networks.items():
        said = [row["verdict"] for row in verdicts(folder, *files)]
        print_row(name, len(said), said.count("partner"), said.count("closest"))
    dice = random.Random(7)
    for size, degree in [(5000, 4), (5000, 20), (1000, 10), (1000, 50), (300, 30)]:
        ties = range(size * degree // 2)
        rows = [f"{dice.randrange(size)},{dice.randrange(size)}\n" for _ in ties]
        said = [row["verdict"] for row in verdicts(folder, write_edges(folder / "er.csv", rows))]
        print_row(f"random, degree {degree}", size, said.count("partner"), said.count("closest"))
    for name in ("cornell", "johns_hopkins", "copenhagen"):
        evaluate(name, *networks[name])


def real_couples(folder: Path) -> None:
    couples = DATA / "villages/couples.csv"
    evaluate("All villages", *VILLAGES, "--couples", couples, "--fold-by", "village")
    even = {row["id"] for row in read(VILLAGES[1]) if int(row["village"]) % 2 == 0}
    unseen = write_couples(folder / "even.csv", [row for row in read(couples) if row["a"] in even])
    evaluate("Villages new to the default", *VILLAGES, "--couples", unseen, "--model", "default")
    for name in ("diary", "plays"):
        here = DATA / "couples" / name
        evaluate(name, here / "friendships.csv.gz", "--couples", here / "couples.csv")


def a_tenth_declared(folder: Path) -> None:
    couples = read(DATA / "villages/couples.csv")
    print_header("Villages, a tenth declared", "Precision@1", "`partner`: precision", "Recall")
    for seed in range(5):
        random.Random(seed).shuffle(couples)
        tenth = len(couples) // 10
        told, truth = (
            write_couples(folder / "told.csv", couples[:tenth]),
            partners_in(couples[tenth:]),
        )
        rows = [
            row for row in verdicts(folder, *VILLAGES, "--couples", told) if row["ego"] in truth
        ]
        tried = [
            (row["candidate"] == truth[row["ego"]], row["verdict"] == "partner") for row in rows
        ]
        print_row(
            f"draw {seed}",
            share(right for right, _ in tried),
            share(right for right, named in tried if named),
            share(right and named for right, named in tried),
        )


def simulate(folder: Path, seed: int, *options: object) -> dict[str, Path]:
    """The town's events, as they are and without their interactions."""
    kith("simulate", "--people", PEOPLE, "--seed", seed, "--out", folder, *options)
    lines = (folder / "events.jsonl").read_text().splitlines(keepends=True)
    (folder / "quiet.jsonl").write_text("".join(x for x in lines if "interaction" not in x))
    return {
        "with interactions": folder / "events.jsonl",
        "without interactions": folder / "quiet.jsonl",
    }


def calibration(rows: Table, truth: dict[str, str]) -> tuple[Curve, float]:
    bands = defaultdict(list)
    for row in rows:
        said = float(row["probability"] or 0)
        bands[min(int(said * 10), 9)].append((said, truth.get(row["ego"]) == row["candidate"]))
    sums = [
        (sum(x for x, _ in band), sum(y for _, y in band), len(band)) for band in bands.values()
    ]
    error = sum(abs(said - right) for said, right, _ in sums) / len(rows)
    return sorted((said / count, right / count) for said, right, count in sums), error


def towns(folder: Path) -> None:
    """A fifth of the adults declare. The figures are of the others, single people included."""
    curves: dict[str, Curve] = {}
    print_header("Town", "Precision@1", "Calibration error", "`partner`: precision", "Recall")
    for seed in UNSEEN_SEEDS:
        for name, events in simulate(folder, seed).items():
            truth = partners_in(read(folder / "couples.csv"))
            rows = [row for row in verdicts(folder, events) if row["verdict"] != "declared"]
            right = [row for row in rows if truth.get(row["ego"]) == row["candidate"]]
            curve, error = calibration(rows, truth)
            curves.setdefault(name, curve)
            coupled = sum(row["ego"] in truth for row in rows)
            named = [row for row in rows if row["verdict"] == "partner"]
            print_row(
                f"{seed}, {name}",
                f"{len(right) / coupled:.3f}",
                f"{error:.3f}",
                share(truth.get(row["ego"]) == row["candidate"] for row in named),
                f"{sum(row['verdict'] == 'partner' for row in right) / coupled:.3f}",
            )
    (ROOT / "docs" / "calibration.svg").write_text(plot(curves))


def transitions(folder: Path) -> None:
    for seed in UNSEEN_SEEDS[:2]:
        for name, events in simulate(folder, seed, "--declaring", 0, "--days", 540).items():
            report = kith("evaluate", events, folder / "declarations.jsonl").stdout
            print(f"\n## Town {seed}, {name}\n{report.partition('# Transitions')[2]}", flush=True)


def steady_towns(folder: Path) -> None:
    """No couple changes, nobody declares, and 1% of friendships are replaced each day."""
    print_header("Steady town: changes per 100 people a month", "No margin", "The default")
    options = ["--steady", "--churn", 0.01, "--declaring", 0]
    for name, events in simulate(folder, UNSEEN_SEEDS[0], *options).items():
        rates = []
        for margin in (0, 0.1):
            history = ["--every", "1d", "--changes-after", "2025-04-01T00:00:00Z"]
            verdicts(folder, events, *history, "--margin", margin)
            with open(folder / "out/changes.jsonl") as file:
                count = sum(json.loads(line)["kind"] == "closest_changed" for line in file)
            rates.append(f"{count / (PEOPLE / 100) / 9:.2f}")
        print_row(name, *rates)


def plot(curves: dict[str, Curve]) -> str:
    def x(value: float) -> str:
        return f"{60 + 320 * value:.1f}"

    def y(value: float) -> str:
        return f"{340 - 320 * value:.1f}"

    parts = ['<rect width="400" height="390" fill="white"/>']
    for tick in (0, 0.25, 0.5, 0.75, 1):
        parts += [
            f'<path d="M{x(tick)} {y(0)}V{y(1)}M{x(0)} {y(tick)}H{x(1)}" stroke="#e4e4e4"/>',
            f'<text x="{x(tick)}" y="358" text-anchor="middle">{tick}</text>',
            f'<text x="52" y="{y(tick - 0.012)}" text-anchor="end">{tick}</text>',
        ]
    parts += [
        f'<path d="M{x(0)} {y(0)}L{x(1)} {y(1)}" stroke="#888" stroke-dasharray="4"/>',
        '<text x="220" y="380" text-anchor="middle">Probability said</text>',
        '<text transform="translate(16 180) rotate(-90)" text-anchor="middle">Share right</text>',
    ]
    for row, ((name, points), colour) in enumerate(
        zip(curves.items(), ["#0b63b6", "#c2500a"], strict=True)
    ):
        line = " ".join(f"{x(said)},{y(right)}" for said, right in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x(a)}" cy="{y(b)}" r="3" fill="{colour}"/>' for a, b in points]
        parts.append(
            f'<text x="70" y="{40 + 18 * row}" fill="{colour}">Simulated town, {name}</text>'
        )
    frame = 'xmlns="http://www.w3.org/2000/svg" width="400" height="390"'
    frame += ' font-family="sans-serif" font-size="12"'
    return f"<svg {frame}>\n" + "\n".join(parts) + "\n</svg>\n"


def main(folder: Path) -> None:
    for part in (without_labels, real_couples, a_tenth_declared, towns, transitions, steady_towns):
        part(folder)
