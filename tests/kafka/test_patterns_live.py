"""Ties from interactions, and discovered models, on a real broker."""

import random

import networkx as nx

from tools.rig import kith, wait_until

SOURCE = ["--ties-from", "interactions", "--window", "500s"]


def calls(seed):
    """A site sends one event a second, so these outlast the window."""
    ties = list(nx.powerlaw_cluster_graph(60, 4, 0.6, seed=1).edges)
    chosen = random.Random(seed).choices(ties, k=600)
    return [{"interaction": {"a": f"p{a}", "b": f"p{b}"}} for a, b in chosen]


def test_a_call_log_and_a_live_model_give_what_a_file_run_does(site, run, tmp_path):
    site.send(calls(1))
    kith("discover", site.sent_file(), *SOURCE, "--live", "--clusters", 6, "--out", tmp_path / "m")
    options = [*SOURCE, "--model", tmp_path / "m"]

    def agrees():
        rows = run(site.sent_file(), *options, "--margin", 0)["patterns"]
        expected = {row["id"]: row["cluster"] for row in rows}
        assert len(set(expected.values())) > 3
        wait_until(
            lambda: {k: v.get("cluster", "") for k, v in site.table("patterns").items()} == expected
        )

    service = site.serve(*options).ready()
    agrees()
    site.send(calls(2)[:200])
    site.catch_up([service])
    agrees()

    before = site.outputs()
    service.stop().start().ready()
    assert site.outputs() == before
    service.kill()
    site.send(calls(3)[:300])
    service.start().ready()
    agrees()
    changes = [r["value"] for r in site.tail("changes") if r["value"]["kind"] == "pattern_changed"]
    assert changes and all(c["cause"] == "graph" and c["circle"]["trend"] for c in changes)


def test_serve_refuses_what_it_cannot_keep_current(site, tmp_path):
    site.send(calls(1))
    kith("discover", site.sent_file(), *SOURCE, "--features", "centrality", "--out", tmp_path / "m")
    assert "kith discover --live" in site.serve("--model", tmp_path / "m").fails()
    assert "kith run" in site.serve("--only", "features").fails(2)
