"""Runs the commands of examples/README.md, as they stand there."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kafka.site import friendship
from tools.rig import ROOT, Service, wait_until

SECTIONS = (ROOT / "examples/README.md").read_text().split("\n## ")[1:]
COMMANDS = {text.split()[0]: re.search("```sh\n(.*?)```", text, re.S)[1] for text in SECTIONS}


@pytest.fixture
def shell(site, tmp_path):
    """Starts a script beside a service that knows ana, bo and cy, and has published protobuf."""
    site.send([friendship("old", name) for name in ("ana", "bo", "cy")])
    site.services.append(Service(site.broker.address, site.prefix, tmp_path / "state").ready())
    variables = {"brokers": site.broker.address, "prefix": site.prefix, "generated": str(tmp_path)}
    variables["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    started = []

    def start(script):
        with open(tmp_path / "printed", "w") as printed:
            options = {"cwd": ROOT, "env": os.environ | variables, "start_new_session": True}
            started.append(subprocess.Popen(["bash", "-ec", script], stdout=printed, **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize(("language", "person"), [("Python", "pia"), ("Java", "jan")])
def test_a_producer_and_a_consumer(site, shell, tmp_path, language, person):
    # A newcomer's first pattern is no change, so this one must be known.
    site.send([{"profile_created": {"id": person}}])
    wait_until(lambda: person in site.table("patterns"))
    process = shell(COMMANDS[language])
    printed = (tmp_path / "printed").read_text
    wait_until(lambda: f"{person} pattern_changed (graph)" in printed() or process.poll(), 120)
    assert process.poll() is None
    keys = {record["key"] for record in site.tail("events") if person in (record["key"] or "")}
    assert keys == {f'["{friend}","{person}"]' for friend in ("ana", "bo", "cy")}


def test_kcat(site, shell):
    assert shell(COMMANDS["kcat"]).wait(60) == 0
    wait_until(lambda: site.changes_of("kim"))
    assert site.changes_of("kim")[0]["after"] == "ana"
