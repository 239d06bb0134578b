"""Ego features and subgraph counts beside NetworkX and igraph, discovery, and the margin."""

import math
import random
import re
import resource
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import igraph
import networkx as nx

from bench.common import print_header, print_row, write_edges
from bench.graphs import shuffled_rows
from bench.pattern_peers import igraph_features, igraph_motifs, networkx_features
from bench.pattern_quality import PLANTED, margin_effect, read_rows, recovery
from tools.rig import ROOT, SHARED, kith

GRAPHS = ["johns_hopkins", "github"]
# NetworkX takes up to a minute an ego.
NETWORKX_EGOS, IGRAPH_EGOS, MOTIF_EGOS = 3, 20, 1000
# igraph visits every connected set of four, which on a hub takes hours. Kith's time includes them.
MOST_MOTIF_FRIENDS = 1000
UNSEEN_SEEDS = range(101, 106)
LOGS = {
    "Copenhagen calls": SHARED / "data/copenhagen/calls.csv",
    "Copenhagen texts": SHARED / "data/copenhagen/sms.csv",
    "CollegeMsg": SHARED / "data/collegemsg/messages.csv.gz",
}


def time_kith(edges: Path, table: str) -> tuple[float, dict[int, dict[str, str]]]:
    """The CPU seconds per ego of the whole process, on all its threads, and the rows."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    kith("run", edges, "--out", edges.parent, "--only", table)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    rows = {int(row.pop("id")): row for row in read_rows(edges.parent / f"{table}.csv")}
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / len(rows), rows


def time_peer(measure: Callable[[int], Any], egos: Sequence[int]) -> tuple[float, list[Any]]:
    start = time.thread_time()  # so that no idle thread of a BLAS counts against the peer
    answers = [measure(ego) for ego in egos]
    return (time.thread_time() - start) / len(egos), answers


def compare_speed(name: str, folder: Path) -> None:
    lines = shuffled_rows(name)
    edges = write_edges(folder / "edges.csv", lines)
    pairs = [tuple(map(int, line.split(","))) for line in lines]
    graph = igraph.Graph(pairs)
    egos = random.Random(1).sample(range(graph.vcount()), graph.vcount())

    def report(work: str, peer: str, count: int, theirs: float, ours: float) -> None:
        times = [f"{1000 * each:.4g} ms" for each in (theirs, ours)]
        print_row(name, work, f"{peer}, {count} egos", *times, f"{theirs / ours:.0f}")

    ours, rows = time_kith(edges, "features")
    for peer, measure, count in [
        ("NetworkX", partial(networkx_features, nx.Graph(pairs)), NETWORKX_EGOS),
        ("igraph", partial(igraph_features, graph), IGRAPH_EGOS),
    ]:
        theirs, answers = time_peer(measure, egos[:count])
        for ego, answer in zip(egos, answers, strict=False):
            for (feature, cell), expected in zip(rows[ego].items(), answer, strict=True):
                assert math.isclose(float(cell), expected, abs_tol=1e-7), (peer, ego, feature)
        report("13 features", peer, count, theirs, ours)

    ours, rows = time_kith(edges, "subgraphs")
    small = [ego for ego in egos if graph.degree(ego) <= MOST_MOTIF_FRIENDS][:MOTIF_EGOS]
    circles = {ego: graph.induced_subgraph(graph.neighbors(ego)) for ego in small}
    theirs, answers = time_peer(lambda ego: igraph_motifs(circles[ego]), small)
    for ego, answer in zip(small, answers, strict=True):
        subsets = math.comb(graph.degree(ego), 4)
        assert {each: round(float(rows[ego][each]) * subsets) for each in answer} == answer, ego
    report("4-node counts", "igraph", len(small), theirs, ours)


def report_recovery(folder: Path) -> None:
    print_header("Planted in", "Default: mean, least", "`--live`: mean, least")
    for name, plant in PLANTED.items():
        cells = []
        for options in ([], ["--live"]):
            scores = [recovery(folder, plant, seed, *options) for seed in UNSEEN_SEEDS]
            cells.append(f"{statistics.mean(scores):.2f}, {min(scores):.2f}")
        print_row(name, *cells)


def report_logs(folder: Path) -> None:
    ways = [[], ["--live"], ["--method", "kmeans"], ["--method", "affinity"], ["--method", "rule"]]
    print_header("Log", "Egos", *(f"`{' '.join(way)}`" if way else "Default" for way in ways))
    for name, log in LOGS.items():
        source = ["--interactions", log, "--ties-from", "interactions", "--window", "365d"]
        printed = [kith("discover", *source, "--out", folder, *way).stdout for way in ways]
        said = [dict(re.findall(r"^(\w+) +(-?\d+(?:\.\d+)?)", each, re.M)) for each in printed]
        print_row(name, said[0]["Egos"], *(f"{it['Silhouette']} ({it['Clusters']})" for it in said))


def report_margin(folder: Path) -> None:
    cases = [("CollegeMsg", "90d"), ("CollegeMsg", "30d"), ("Copenhagen texts", "14d")]
    effects = [margin_effect(LOGS[name], folder, "--window", window) for name, window in cases]
    print_header("By day", *(f"{name}, {window}" for name, window in cases))
    for measure in effects[0]:
        print_row(measure, *(effect[measure] for effect in effects))


def draw_patterns(folder: Path) -> None:
    """docs/patterns.svg: what `kith discover --method rule` draws, on a graph made for variety."""
    parts = [nx.powerlaw_cluster_graph(400, 5, 0.5, seed=1), nx.barabasi_albert_graph(400, 4, 1)]
    parts += [nx.random_geometric_graph(150, radius, seed=1) for radius in (0.1, 0.2)]
    parts += [nx.gnp_random_graph(60, 0.3, seed=1)]
    rows = [f"{a},{b}\n" for a, b in nx.disjoint_union_all(parts).edges]
    edges = write_edges(folder / "edges.csv", rows)
    kith("discover", edges, "--out", folder, "--method", "rule", "--features", "ego")
    page = (folder / "patterns.html").read_text()
    figures = sorted(re.findall(r'<figure id="(\w+)"><svg (.*?</svg>)', page))
    assert len(figures) == 8
    lines = ['<svg xmlns="http://www.w3.org/2000/svg" width="880" height="480">']
    lines += ['<rect width="880" height="480" fill="white"/>']
    font = 'text-anchor="middle" font-family="monospace" font-size="14"'
    for i, (name, drawing) in enumerate(figures):
        x, y = 220 * (i % 4) + 10, 240 * (i // 4) + 5
        lines += [f'<svg x="{x}" y="{y}" width="200" height="200" {drawing}']
        lines += [f'<text x="{x + 100}" y="{y + 220}" {font}>{name}</text>']
    (ROOT / "docs" / "patterns.svg").write_text("\n".join([*lines, "</svg>\n"]))


def main(folder: Path) -> None:
    print_header("Graph", "Work", "Peer", "Peer's CPU an ego", "Kith's", "Ratio")
    for name in GRAPHS:
        compare_speed(name, folder)
    report_recovery(folder)
    report_logs(folder)
    report_margin(folder)
    draw_patterns(folder)
