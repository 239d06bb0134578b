"""Households under models, on a real broker."""

import shutil

from tools.rig import kith


def test_declarations_teach_the_service_and_a_model_replaces_them(site, run):
    town, model = site.folder / "town", site.folder / "model"
    kith("simulate", "--people", 600, "--days", 30, "--seed", 8, "--out", town)
    known = site.folder / "known.csv"
    known.write_text("".join((town / "households.csv").read_text().splitlines(True)[:200]))
    files = [town / "events.jsonl", "--households", known]
    kith("send", *files, "--brokers", site.broker.address, "--topic", site.events)

    kith(
        "train",
        town / "events.jsonl",
        town / "declarations.jsonl",
        "--ranker",
        "live",
        "--out",
        model,
    )
    service = site.serve("--model", model, "--only", "households").ready()
    call = [*files, "--only", "households", "--margin", 0]
    site.check_against(run(*call), ["households"])

    other = site.folder / "other"
    kith("train", town / "events.jsonl", "--households", town / "households.csv", "--out", other)
    shutil.move(other / "households.model", model)
    service.says("loaded a new model")
    site.check_against(run(*call, "--model", model), ["households"])
    assert {record["value"]["cause"] for record in site.tail("changes")} == {"model"}
