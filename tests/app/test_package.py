import subprocess
from pathlib import Path

import pytest

from tools.rig import KITH, ROOT, kith


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    output("cpack", "-B", folder, cwd=Path(KITH).parent)
    [deb] = folder.glob("kith_*.deb")
    output("dpkg-deb", "--extract", deb, folder / "root")
    return deb, folder / "root" / "usr"


def test_the_package_works_away_from_the_checkout(package, tmp_path):
    deb, usr = package
    assert "librdkafka1" in output("dpkg-deb", "--field", deb, "Depends")
    program = usr / "bin" / "kith"
    assert str(ROOT).encode() not in program.read_bytes()
    assert "path: [$ORIGIN/../lib/kith]" in output("readelf", "-d", program)
    assert f"{usr}/bin/../lib/kith/libstdc++" in output("ldd", program)
    version = output(program, "--version").split()[1]
    assert deb.name.startswith(f"kith_{version}_")
    assert f"## {version}" in (usr / "share/doc/kith/CHANGELOG.md").read_text()

    assert "right" in output(program, "demo", "--people", 300, cwd=tmp_path, env={})
    (tmp_path / "ties.csv").write_text("a,b\nu,v\nv,w\nw,u\n")
    output(program, "run", "ties.csv", "--out", "out", cwd=tmp_path, env={})
    assert "u,v,1,0" in (tmp_path / "out" / "ties.csv").read_text()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ex", "explain export"),
        ("serve --bro", "--brokers"),
        ("serve --log-format ''", "text json"),
        ("run --out x", ""),
    ],
)
def test_bash_completes(package, typed, offered):
    script = package[1] / "share/bash-completion/completions/kith"
    assert script.read_text() == kith("completion", "bash").stdout
    call = f"COMP_WORDS=(kith {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _kith"
    assert output("bash", "-c", f". {script}; {call}; echo ${{COMPREPLY[@]}}").strip() == offered
