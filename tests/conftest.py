import csv

import pytest

from tools.rig import SHARED, kith


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the public data sets in ../shared")
    return SHARED


@pytest.fixture
def run(tmp_path):
    """Calls `kith run`, and returns each table that it wrote as a list of rows."""

    def call(*args):
        out = tmp_path / f"out{len(list(tmp_path.glob('out*')))}"
        tables = {"log": kith("run", *args, "--out", out).stderr, "folder": out}
        for path in out.glob("*.csv"):
            with open(path, newline="") as file:
                tables[path.stem] = list(csv.DictReader(file))
        return tables

    return call
