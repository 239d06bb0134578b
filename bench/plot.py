"""Draws docs/performance.svg from the first table of docs/performance.md."""

import html
import math
import re
from pathlib import Path

from tools.rig import ROOT

LEFT, PER_DOUBLING, ROW, LEAST, MOST = 330, 42, 24, 1 / 8, 128
MET, MISSED = "#0f7b68", "#c2410c"


def place(share: float) -> float:
    return round(LEFT + PER_DOUBLING * math.log2(min(max(share, LEAST), MOST) / LEAST), 1)


def numbers(cell: str) -> list[float]:
    return [float(text.replace(",", "")) for text in re.findall(r"\d[\d,]*\.?\d*", cell)]


def main(_: Path) -> None:
    page = (ROOT / "docs" / "performance.md").read_text()
    rows = [
        line.split(" | ") for line in page[page.index("| --- ") :].split("\n\n")[0].splitlines()
    ]
    bottom = ROW * len(rows)
    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    for share in (1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 32, 64, 128):
        x, colour = place(share), "#222" if share == 1 else "#ddd"
        shapes += [
            f'<path d="M{x} 8V{bottom}" stroke="{colour}"/>',
            f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{share:g}</text>',
        ]
    for number, (path, _beside, target, measured) in enumerate(rows[1:], 1):
        goal, y = numbers(target)[0], ROW * number
        shares = [goal / each if "most" in target else each / goal for each in numbers(measured)]
        name = html.escape(path.strip("| ").replace("`", ""))
        shapes += [
            f'<text x="{LEFT - 12}" y="{y + 4}" text-anchor="end">{name}</text>',
            f'<path d="M{place(min(shares))} {y}H{place(max(shares))}" stroke="#999"/>',
        ]
        for share in shares:
            colour = MET if share >= 1 else MISSED
            shapes.append(f'<circle cx="{place(share)}" cy="{y}" r="5" fill="{colour}"/>')
    shapes.append(
        f'<text x="{LEFT}" y="{bottom + 38}">Times better than the target, clipped</text>'
    )
    (ROOT / "docs" / "performance.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{place(MOST) + 24}"'
        f' height="{bottom + 50}" '
        'font-family="sans-serif" font-size="12">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
