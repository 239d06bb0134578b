"""What 0.2.0 stored opens whole, and those whom it erased stay erased."""

import json
import shutil
import tarfile

import pytest

from tests.app.people import NAMING
from tests.kafka import format_one
from tests.kafka.site import Site
from tools.rig import Broker, kith, wait_until


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-one")
    with tarfile.open(format_one.ARCHIVE) as archive:
        archive.extractall(folder)
    broker = Broker(folder / "broker", "num.partitions=2")
    yield broker, folder
    broker.kill()


def facts(state, id):
    return json.loads(kith("export", id, "--state", state).stdout)["facts"]


def test_the_state_the_backup_and_a_rebuild_agree(stored):
    broker, folder = stored
    site = Site(broker, "own", folder)
    shutil.copytree(site.folder / "own-state", site.folder / "own-untouched")
    kith("restore", site.folder / "own.backup", "--state", site.folder / "own-restored")
    homes = site.table("households")
    ana = facts(site.folder / "own-untouched", "ana")
    assert len(ana) == 2 + 9 + 1 + 3

    # The rebuild comes first, when only the topics can say which deletions were final.
    try:
        for state in ("rebuilt", "state", "restored", "rebuilt-again"):
            service = site.serve(state=state).ready()
            assert "with 75 friendships" in service.log()
            assert "(1 without consent, 1 under 18" in service.log()
            assert facts(service.stop().state, "ana") == ana
            assert facts(service.state, "gone") == []
            verdicts = site.table("partners").items()
            named = {ego: v["candidate"] for ego, v in verdicts if v["verdict"] in NAMING}
            assert named == {"ana": "bo", "bo": "ana", "cy-0": "di"}
            assert site.table("households").keys() == homes.keys()
            assert site.table("households")["bo"]["household"] == homes["bo"]["household"]

        # A deletion that this release reads is not final.
        site.sent = [""] * 1000
        service.start().ready()
        site.send([{"profile_deleted": {"id": "ed"}}])
        wait_until(lambda: "ed" not in site.table("patterns"))
        site.send([format_one.profile("gone"), format_one.profile("ed")])
        wait_until(lambda: "ed" in site.table("patterns"))
        assert "gone" not in site.table("patterns")
    finally:
        site.close()


def test_a_mapped_topic(stored):
    broker, folder = stored
    site = Site(broker, "rows", folder)
    try:
        for state in ("state", "rebuilt"):
            service = site.serve(*format_one.COLUMNS, state=state).ready().stop()
            assert "3 profiles (1 without consent, 1 under 18" in service.log()
            assert set(site.table("patterns")) == {"1", "2"} and facts(service.state, "4") == []
    finally:
        site.close()
