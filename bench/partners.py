"""Every figure of docs/partners.md, and its calibration plot."""

import csv
import json
import random
import re
from pathlib import Path

from bench.common import (
    medians,
    print_header,
    print_ratio,
    print_row,
    seconds,
    write_edges,
)
from bench.graphs import shuffled_rows
from tools.rig import KITH, ROOT, SHARED, Json, kith

VILLAGES = SHARED / "data" / "villages"
PEOPLE = 5000
UNSEEN_SEEDS = (2001, 2002)  # the default model was fitted on 1001 to 1014


def evaluate(title: str, *args: object) -> str:
    report = kith("evaluate", *args).stdout
    print(f"\n## {title}\n\n{report}", flush=True)
    return report


def villages(folder: Path) -> None:
    graph = [VILLAGES / "friendships.csv.gz", VILLAGES / "profiles.csv"]
    evaluate("All villages", *graph, "--couples", VILLAGES / "couples.csv", "--fold-by", "village")
    with open(VILLAGES / "profiles.csv") as file:
        even = {row["id"] for row in csv.DictReader(file) if int(row["village"]) % 2 == 0}
    couples = (VILLAGES / "couples.csv").read_text().splitlines(keepends=True)
    unseen = write_edges(
        folder / "unseen.csv", [row for row in couples if row.split(",")[0] in even]
    )
    evaluate(
        "Villages that the default model has not seen",
        *graph,
        "--couples",
        unseen,
        "--model",
        "default",
    )


def simulate(folder: Path, seed: int, *options: object) -> dict[str, Path]:
    """The town's events, as they are and without their interactions."""
    kith("simulate", "--people", PEOPLE, "--seed", seed, "--out", folder, *options)
    with open(folder / "events.jsonl") as file:
        (folder / "quiet.jsonl").write_text(
            "".join(line for line in file if "interaction" not in line)
        )
    return {
        "with interactions": folder / "events.jsonl",
        "without interactions": folder / "quiet.jsonl",
    }


def towns(folder: Path) -> None:
    curves: dict[str, list[tuple[float, float]]] = {}
    for seed in UNSEEN_SEEDS:
        for name, events in simulate(folder, seed).items():
            truth = [folder / "declarations.jsonl", "--households", folder / "households.csv"]
            report = evaluate(f"Town {seed}, {name}", events, *truth, "--model", "default")
            bins = re.findall(r"^\| (\d\.\d+) \| \d+ \| (\d\.\d+) \|$", report, re.MULTILINE)
            curves.setdefault(name, [(float(said), float(right)) for said, right in bins])
    (ROOT / "docs" / "calibration.svg").write_text(plot(curves))


def steady_towns(folder: Path) -> None:
    """No couple changes, and 1% of friendships do each day. Figures are per 100 people a month."""
    print_header("Steady town", "All changes", "From day 90", "From day 180", "Wrong ones")
    for name, events in simulate(folder, UNSEEN_SEEDS[0], "--steady", "--churn", 0.01).items():
        history = ["--changes-after", "2025-01-01T00:00:00Z"]
        kith(
            "run", events, "--out", folder / "out", "--only", "partners", "--every", "1d", *history
        )
        with open(folder / "out" / "changes.jsonl") as file:
            changes = [json.loads(line) for line in file]
        with open(folder / "couples.csv") as file:
            couples = {frozenset(row) for row in csv.reader(file)}
        counts = [
            (len(changes), 12),
            (sum(change["time"] >= "2025-04" for change in changes), 9),
            (sum(change["time"] >= "2025-07" for change in changes), 6),
            (sum(is_wrong(change, couples) for change in changes), 12),
        ]
        print_row(name, *(f"{count / (PEOPLE / 100) / months:.2f}" for count, months in counts))


def is_wrong(change: Json, couples: set[frozenset[str]]) -> bool:
    """Wrong is to name a false partner, or to drop the true one."""
    if change["after"]:
        return {change["id"], change["after"]} not in couples
    return {change["id"], change["before"]} in couples


def random_graphs(folder: Path) -> None:
    print_header("Random graph", "Mean degree", "`partner` verdicts")
    dice = random.Random(1)
    for size, degree in [(5000, 4), (5000, 20), (1000, 10), (1000, 50), (300, 30)]:
        rows = [
            f"{dice.randrange(size)},{dice.randrange(size)}\n" for _ in range(size * degree // 2)
        ]
        kith("run", write_edges(folder / "random.csv", rows), "--out", folder, "--only", "partners")
        print_row(
            f"{size} profiles", degree, (folder / "partners.csv").read_text().count(",partner\n")
        )


def speed(folder: Path) -> None:
    print_header("Seconds", "`--only ties`", "`--only partners`", "Ratio")
    for graph in ("cornell", "github"):
        run = [
            KITH,
            "run",
            write_edges(folder / "edges.csv", shuffled_rows(graph)),
            "--out",
            folder,
            "--only",
        ]

        def both(run: list[object] = run) -> list[float]:
            return [seconds([*run, only], folder / "nothing") for only in ("ties", "partners")]

        print_ratio(graph, *medians(5, both))


def plot(curves: dict[str, list[tuple[float, float]]]) -> str:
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
    for part in (villages, towns, steady_towns, random_graphs, speed):
        part(folder)
