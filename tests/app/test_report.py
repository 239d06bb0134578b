import csv
import json
import random
import re
import shutil

import networkx
import pytest
from playwright.sync_api import sync_playwright

from tools.rig import kith

# Mean degree, P1 and assortativity: for the minimum, beta -1, 0 and 1, and every tie at 0.15.
SAMPLINGS = [["--beta", "min"], ["--beta=-1"], ["--beta", 0], ["--beta", 1], ["--keep", 0.15]]
PUBLISHED = {
    "er": [
        (5.98, 1, 0.141),
        (7.95, 0.99, 0.091),
        (9.43, 0.65, 0),
        (12.4, 0.03, -0.134),
        (7.5, 0.03, 0),
    ],
    "rr": [
        (5.99, 1, 0.154),
        (7.95, 0.98, 0.1),
        (9.42, 0.63, 0),
        (12.4, 0.02, -0.147),
        (7.5, 0.02, 0),
    ],
    "wsn": [
        (3.1, 1, 0.19),
        (4.1, 1, 0.18),
        (4.8, 0.95, 0.11),
        (6.3, 0.56, 0.01),
        (3.8, 0.66, 0.13),
    ],
}
WITHIN = {"er": (0.5, 0.16, 0.03), "rr": (0.5, 0.16, 0.03), "wsn": (1.1, 0.27, 0.11)}

# For each plot: how many axes have a label, and any text that is cut off or lies on another.
FLAWS = """() => [...document.querySelectorAll("svg")].map((svg) => {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")]
    .map((text) => [text.textContent, text.getBoundingClientRect()]);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const outside = (a) => a.left < frame.left - 1 || a.right > frame.right + 1
    || a.top < frame.top - 1 || a.bottom > frame.bottom + 1;
  const flawed = texts
    .filter(([, a], i) => outside(a) || texts.slice(0, i).some(([, b]) => meet(a, b)));
  const labels = [...svg.querySelectorAll(".axis")].filter((label) => label.textContent);
  return [labels.length, flawed.map(([text]) => text)];
})"""


@pytest.fixture
def report(tmp_path):
    def call(*args):
        out = tmp_path / "report"
        kith("report", *args, "--out", out)
        html = (out / "report.html").read_text()
        assert not re.search(r"\b(nan|inf)\b", html + (out / "report.json").read_text(), re.I)
        return json.loads((out / "report.json").read_text()), html

    return call


def look_at(html):
    """Returns how many plots the page has, once each is found sound."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(html)
        plots = page.evaluate(FLAWS)
        assert page.locator("script, img").count() == 0
    assert all(labels > 0 and flaws == [] for labels, flaws in plots), plots
    return len(plots)


def write(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def test_hamsterster_and_the_cascades(shared, report):
    data = shared / "data"
    files = [data / "hamsterster" / name for name in ("profiles.csv", "friendships.csv")]
    labels = ["--households", data / "hamsterster" / "households.csv"]
    numbers, html = report(*files, *labels, "--reshares", data / "cascades" / "reshares.csv.gz")
    assert round(numbers["diagonality"], 3) == 0.549 < numbers["shuffled_diagonality"]
    assert numbers["eigenvalues"][:3] == pytest.approx([46.162266, 24.546863, -24.081730], abs=1e-5)
    shares = [round(100 * share) for share in numbers["neighbourhoods"]["patterns"].values()]
    assert shares == [25, 0, 19, 0, 3, 10, 4, 21, 18]
    assert (numbers["cascades"]["trees"], numbers["cascades"]["reshares"]) == (200, 85_795)
    assert look_at(html) >= 17


def test_measures_agree_with_networkx_in_any_order(report, tmp_path):
    graph = networkx.powerlaw_cluster_graph(300, 3, 0.5, seed=1)
    dice = random.Random(1)
    people = [(f"someone{n}", dice.choice("rgb"), n // 10, f"{n % 7}.5 {n % 11}.5") for n in graph]
    for n, (_, colour, age, _) in enumerate(people):
        graph.nodes[n].update(colour=colour, age=age)
    odd = "<img src=x>" + "long " * 9
    ties = [(f"someone{a}", f"someone{b}") for a, b in graph.edges]
    homes = write(tmp_path / "homes.csv", "id,household", [(f"someone{n}", n // 3) for n in graph])
    shares = [("x", a, b, second) for second, (a, b) in enumerate(ties)]

    def of_shuffled():
        dice.shuffle(people)
        dice.shuffle(ties)
        files = [
            write(tmp_path / "people.csv", f"id,colour,age,{odd}", people),
            write(tmp_path / "ties.csv", "a,b", ties),
        ]
        reshares = write(tmp_path / "shares.csv", "Cascade,Parent,Child,Time", shares)
        return report(
            *files,
            "--households",
            homes,
            "--reshares",
            reshares,
            "--accounts",
            "--activity",
            "age",
            "--eigenvectors",
            20,
        )

    numbers, html = of_shuffled()
    assert of_shuffled() == (numbers, html)
    assert numbers["assortativity"] == pytest.approx(
        networkx.degree_assortativity_coefficient(graph)
    )
    assert numbers["clustering"] == pytest.approx(networkx.average_clustering(graph))
    assert numbers["transitivity"] == pytest.approx(networkx.transitivity(graph))
    among_friends = {row["attribute"]: row["friends"] for row in numbers["homophily"]["attributes"]}
    assert among_friends["colour"] == pytest.approx(
        networkx.attribute_assortativity_coefficient(graph, "colour")
    )
    assert among_friends["age"] == pytest.approx(
        networkx.numeric_assortativity_coefficient(graph, "age")
    )
    accounts = networkx.quotient_graph(graph, lambda a, b: a // 3 == b // 3)
    exported = networkx.parse_edgelist(
        (tmp_path / "report" / "accounts.csv").read_text().split()[1:], delimiter=","
    )
    assert numbers["accounts"]["ties"] == accounts.size() and networkx.faster_could_be_isomorphic(
        accounts, exported
    )
    assert numbers["cascades"]["carriers"]["reshares"] == numbers["cascades"]["reshares"]
    assert "someone" not in html + json.dumps(numbers)
    assert look_at(html) == 19


@pytest.mark.parametrize(
    ("ties", "homes", "reason"),
    [
        ([], [], "there is no tie"),
        (["xy", "yz", "zx"], "xyz", "only one household"),
        (["xy"], [], "everyone lives alone"),
    ],
)
def test_what_cannot_be_known_is_undefined_with_its_reason(report, tmp_path, ties, homes, reason):
    people = write(tmp_path / "people.csv", "id,planet", [(id, "Earth") for id in homes])
    labels = write(tmp_path / "homes.csv", "id,household", [(id, "one") for id in homes])
    numbers, html = report(
        write(tmp_path / "ties.csv", "a,b", ties), people, "--households", labels
    )
    assert numbers["diagonality"] is None and reason in numbers["diagonality_undefined"]
    assert numbers["assortativity"] is None and reason in html
    assert "--reshares" in numbers["cascades"]["needs"]
    if homes:
        assert numbers["homophily"]["attributes"][0]["friends_undefined"] == "it never varies"
    look_at(html)


@pytest.mark.parametrize("graph", PUBLISHED)
def test_the_published_table_of_samplings(report, tmp_path, graph):
    def measured(folder):
        numbers, _ = report(
            folder / "profiles.csv",
            folder / "friendships.csv",
            "--eigenvectors",
            0,
            "--households-from",
            "declared",
        )
        return numbers, (
            numbers["degrees"]["mean"],
            numbers["channel"]["p1"],
            numbers["assortativity"],
        )

    whole, seen = tmp_path / "whole", tmp_path / "seen"
    kith(
        "simulate", "--graph", graph, "--people", 2000 if graph == "wsn" else 10_000, "--out", whole
    )
    if graph == "wsn":
        numbers, (degree, _, r) = measured(whole)
        assert (
            abs(degree - 26) <= 4
            and abs(numbers["clustering"] - 0.38) <= 0.05
            and abs(r - 0.36) <= 0.1
        )
    verdicts = []
    for options, published in zip(SAMPLINGS, PUBLISHED[graph], strict=True):
        kith("sample", whole / "profiles.csv", whole / "friendships.csv", *options, "--out", seen)
        numbers, figures = measured(seen)
        assert all(
            abs(a - b) <= most for a, b, most in zip(figures, published, WITHIN[graph], strict=True)
        ), (options, figures)
        verdicts.append(numbers["channel"]["like_one_channel"])
    assert verdicts[:2] == ["yes", "yes"] and verdicts[3:] == ["no", "no"]


def test_accuracy_falls_as_the_channel_sees_less(tmp_path):
    kith("simulate", "--people", 800, "--days", 30, "--out", tmp_path)
    labels = ["--couples", tmp_path / "couples.csv", "--households", tmp_path / "households.csv"]
    table = kith("evaluate", tmp_path / "events.jsonl", *labels, "--channel").stdout
    rows = [
        list(map(float, row))
        for row in re.findall(r"\| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \|", table)
    ]
    assert len(rows) == 6 and rows[0][0] == 1 and rows[2][0] == pytest.approx(0.5, abs=0.02)
    assert all(
        whole > half > least
        for whole, half, least in zip(rows[0][:2], rows[2], rows[5], strict=False)
    )
    assert rows[0][2] > rows[5][2] > 0.5


def test_reshares_without_their_columns_say_so(tmp_path):
    write(tmp_path / "shares.csv", "a,b", [(1, 2)])
    refused = kith(
        "report", "--reshares", tmp_path / "shares.csv", "--out", tmp_path / "out", status=1
    )
    assert "cascade, parent, child" in refused.stderr and not (tmp_path / "out").exists()
