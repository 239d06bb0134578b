"""Features, subgraphs, ties from interactions, patterns over time, and `kith discover`."""

import json
import random
from functools import partial
from itertools import combinations

import igraph
import networkx as nx
import pytest

from bench.pattern_peers import igraph_motifs, networkx_features
from bench.pattern_quality import margin_effect, plant_egos, recovery
from tools.rig import kith

FROM_INTERACTIONS = ["--ties-from", "interactions"]


def table(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows), ""]))
    return path


def events(path, *lines):
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def changes(result):
    lines = (result["folder"] / "changes.jsonl").read_text().splitlines()
    return [change for change in map(json.loads, lines) if change["id"] == "u"]


def day(number):
    return f"2026-03-{number:02}"


@pytest.fixture
def karate(tmp_path):
    return table(tmp_path / "karate.csv", "a,b", nx.karate_club_graph().edges)


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnp_random_graph(40, 0.08, seed=1),
        nx.gnp_random_graph(30, 0.5, seed=2),
        nx.gnp_random_graph(150, 0.1, seed=3),
        nx.powerlaw_cluster_graph(250, 3, 0.5, seed=4),
        nx.bipartite.random_graph(20, 25, 0.2, seed=5),
        nx.connected_caveman_graph(4, 6),
    ],
)
def test_features_agree_with_networkx(run, tmp_path, graph):
    dice = random.Random(1)
    nx.set_edge_attributes(graph, {tie: dice.randint(1, 4) for tie in graph.edges}, "weight")
    calls = [(a, b, day(1)) for a, b, weight in graph.edges(data="weight") for _ in range(weight)]
    log = table(tmp_path / "calls.csv", "a,b,time", calls)
    rows = run("--interactions", log, *FROM_INTERACTIONS, "--only", "features")["features"]
    found = {int(row.pop("id")): list(map(float, row.values())) for row in rows}
    egos = sorted((ego for ego in graph if graph.degree(ego) > 1), key=graph.degree)
    for ego in [egos[-1], *dice.sample(egos, 10)]:
        assert found[ego] == pytest.approx(networkx_features(graph, ego), abs=1e-7), ego


def test_subgraphs_agree_with_igraph_on_a_wide_circle(run, tmp_path):
    circle = nx.powerlaw_cluster_graph(700, 4, 0.7, seed=1)
    edges = table(tmp_path / "a.csv", "a,b", [*circle.edges, *(("u", i) for i in circle)])
    row = run(edges, "--only", "subgraphs")["subgraphs"][-1]
    for name, count in igraph_motifs(igraph.Graph(list(circle.edges))).items():
        assert float(row[name]) * 700 * 699 * 698 * 697 / 24 == pytest.approx(count, rel=1e-12)


def test_tables_skip_the_withheld_and_leave_hubs_empty(run, tmp_path, karate):
    private = events(
        tmp_path / "private.jsonl",
        {"consent_changed": {"id": "1", "allowed": False}},
        {"profile_deleted": {"id": "24"}},
    )
    result = run(karate, private, "--only", "features,subgraphs", "--max-ego", 16)
    assert sorted(files_in(result["folder"])) == ["features.csv", "subgraphs.csv"]
    for name, column in [("features", "closeness"), ("subgraphs", "clique4")]:
        cells = {row["id"]: row[column] for row in result[name]}
        assert cells.keys() == set(map(str, range(34))) - {"1", "24"}
        assert [id for id, cell in cells.items() if not cell] == ["33"]


def test_the_bytes_depend_on_neither_order_nor_threads(run, tmp_path):
    ties = list(nx.powerlaw_cluster_graph(400, 4, 0.5, seed=1).edges)

    def everything(name, *options):
        edges = table(tmp_path / f"{name}.csv", "a,b", ties)
        kith("discover", edges, "--out", tmp_path / name, *options)
        only = ["--only", "features,subgraphs,patterns", "--model", tmp_path / name]
        return files_in(tmp_path / name) | files_in(run(edges, *only, *options)["folder"])

    expected = everything("first")
    random.Random(1).shuffle(ties)
    assert everything("second", "--threads", 1) == expected


def test_a_tie_lasts_as_long_as_its_window(run, tmp_path):
    calls = [("u", "a", day(1)), ("b", "u", day(2)), ("u", "c", day(3)), ("x", "y", day(13))]
    log = table(tmp_path / "calls.csv", "a,b,time", calls)
    result = run(log, *FROM_INTERACTIONS, "--window", "11d", "--every", "1d")
    assert {row["ego"] for row in result["ties"]} == {"u", "c", "x", "y"}
    assert [change["after"] for change in changes(result)] == ["star", "none"]
    assert "try --ties-from interactions" in run("--interactions", log)["log"]


@pytest.mark.parametrize(
    "args",
    [
        ["--disparity", 0.05],
        ["--window", "1d"],
        ["--disparity", 2, *FROM_INTERACTIONS],
        ["--window", "0s", *FROM_INTERACTIONS],
        ["--window", "20000d", *FROM_INTERACTIONS],
        ["--group-by", "town", "--only", "ties"],
    ],
)
def test_a_wrong_call_names_its_option(tmp_path, karate, args):
    assert args[0] in kith("run", karate, "--out", tmp_path, *args, status=2).stderr


def test_the_disparity_filter_says_what_it_kept(run, shared):
    calls = shared / "data/copenhagen/calls.csv"
    result = run("--interactions", calls, *FROM_INTERACTIONS, "--disparity", 0.05, "--only", "ties")
    assert "45 ties, kept of 621 pairs" in result["log"]


def test_a_near_miss_waits_a_week_and_a_clear_change_does_not(run, tmp_path):
    rows = [("u", friend, day(1), "add") for friend in "abcd"]
    rows += [("a", "b", day(2), "add"), ("a", "b", day(8), "remove"), ("a", "b", day(10), "add")]
    rows += [("x", "y", day(number), "add") for number in range(1, 20)]
    rows += [(a, b, day(20), "add") for a, b in combinations("abcd", 2)]
    edges = table(tmp_path / "a.csv", "a,b,time,op", rows)
    assert len(changes(run(edges, "--every", "1d", "--margin", 0))) == 4
    slow, quick = changes(run(edges, "--every", "1d"))
    assert (slow["time"][:10], slow["after"]) == (day(17), "less_cohesive_star")
    assert (quick["time"][:10], quick["after"]) == (day(20), "complete")
    assert quick["circle"] == {
        "trend": "closed_up",
        "moved": [
            {"number": "ties_among_friends", "before": 1, "after": 6},
            {"number": "isolated_friends", "before": 2, "after": 0},
        ],
    }


def test_the_margin_removes_most_flaps_of_collegemsg(shared, tmp_path):
    effect = margin_effect(shared / "data/collegemsg/messages.csv.gz", tmp_path)
    assert effect["of those undone"] <= 0.2 * effect["of them undone"] and effect["of them undone"]
    assert effect["longest delay"] <= 7


def test_patterns_over_time(run, tmp_path):
    rows = [("u", "a", ""), ("u", "b", day(1)), ("u", "gone", day(2)), ("u", "c", day(2))]
    rows += [("a", "b", day(3))]
    towns = [("u", "=Lyon"), ("a", "=lyon"), ("gone", "Secret")]
    refusal = {"time": day(3), "consent_changed": {"id": "gone", "allowed": False}}
    inputs = [
        table(tmp_path / "a.csv", "a,b,time", rows),
        table(tmp_path / "p.csv", "id,Town", towns),
    ]
    inputs += [events(tmp_path / "no.jsonl", refusal)]
    result = run(*inputs, "--every", "1d", "--margin", 0, "--group-by", "town")

    timeline = [
        (r["time"][:10], r["pattern"]) for r in result["pattern_timeline"] if r["id"] == "u"
    ]
    assert timeline == [("", "none"), (day(2), "star"), (day(3), "less_cohesive_star")]
    moves = {(r["before"], to) for r in result["pattern_moves"] for to in r if r[to] == "1"}
    assert moves == {("none", "star"), ("star", "less_cohesive_star")}
    shares = [
        (r["group"], r["profiles"], float(r["star"]))
        for r in result["pattern_shares"]
        if r["time"].startswith(day(2))
    ]
    assert shares == [("", "2", 0), ("'=Lyon", "2", 0.5)]
    assert not any(
        b"gone" in text or b"Secret" in text
        for name, text in files_in(result["folder"]).items()
        if name != "ties.csv"
    )
    failed = kith("run", *inputs, "--out", tmp_path / "no", "--group-by", "city", status=1)
    assert "no profile has the attribute `city`" in failed.stderr


@pytest.mark.parametrize("options", [[], ["--live"]])
def test_discover_recovers_planted_kinds(tmp_path, options):
    assert recovery(tmp_path, partial(plant_egos, egos=80), 50, *options) >= 0.9


@pytest.mark.parametrize("options", [[], ["--live"]])
def test_a_replay_with_a_model_ends_where_one_batch_does(run, tmp_path, options):
    ties = nx.powerlaw_cluster_graph(150, 3, 0.6, seed=2).edges
    dice = random.Random(1)
    calls = [(a, b, day(dice.randint(1, 28))) for a, b in ties for _ in range(dice.randint(1, 3))]
    source = [
        table(tmp_path / "calls.csv", "a,b,time", calls),
        *FROM_INTERACTIONS,
        "--window",
        "20d",
    ]
    kith(
        "discover",
        *source,
        "--out",
        tmp_path / "model",
        "--features",
        "all",
        "--clusters",
        9,
        *options,
    )
    source += ["--model", tmp_path / "model", "--only", "patterns"]
    daily = run(*source, "--every", "1d", "--margin", 0)
    assert daily["patterns"] == run(*source)["patterns"]
    assert any(row["cluster"].endswith("_2") for row in daily["patterns"])
    steadier = run(*source, "--every", "1d")
    assert len(steadier["pattern_timeline"]) < len(daily["pattern_timeline"])


def test_the_page_draws_each_cluster_and_names_nobody(tmp_path):
    plant_egos(tmp_path / "a.csv", 1, egos=20)
    said = kith("discover", tmp_path / "a.csv", "--out", tmp_path / "out", "--clusters", 5).stdout
    page = (tmp_path / "out/patterns.html").read_text()
    assert "Silhouette" in said and page.count("<svg") == page.count("Nearest pattern") == 5
    assert "ego1" not in page + (tmp_path / "out/patterns.model").read_text()


@pytest.mark.parametrize("method", ["ward", "kmeans", "affinity", "rule"])
@pytest.mark.parametrize("graph", [nx.complete_graph(7), nx.petersen_graph()])
def test_identical_egos_are_one_cluster(tmp_path, graph, method):
    edges = table(tmp_path / "a.csv", "a,b", graph.edges)
    said = kith("discover", edges, "--out", tmp_path / "out", "--method", method).stdout
    assert "all alike" in said
    assert not any(
        b"nan" in text.replace(b"dominant", b"") for text in files_in(tmp_path / "out").values()
    )


def test_discover_refuses_clearly(tmp_path, karate):
    def refusal(*args, status):
        return kith("discover", *args, "--out", tmp_path / "out", status=status).stderr

    assert "too few egos" in refusal(table(tmp_path / "a.csv", "a,b", [(1, 2)]), status=1)
    assert "too few egos" in refusal(karate, "--opt-in", status=1)
    assert "no feature or set `14`" in refusal(karate, "--features", "1,14", status=2)
    assert "needs two hops" in refusal(karate, "--features", "centrality", "--live", status=2)
    assert "ward and kmeans" in refusal(karate, "--method", "affinity", "--clusters", 3, status=2)
    assert not (tmp_path / "out").exists()
