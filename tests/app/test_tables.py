"""Files as people save them give the clean result, or a message that names the cause."""

import gzip
import json
import os
import resource
import subprocess
import xml.etree.ElementTree as xml

import networkx
import pytest

from tests.app.test_run import contents, write
from tools.rig import KITH, kith

PAIRS = [(1, 2), (1, 3), (2, 3), (3, 40), (1, 40)]
SECONDS = 1_082_040_961
PROFILES = "id,created_at,city,age\n1,2026-03-21,Orléans,34\n2,2026-03-22,,17\n3,,Orléans,\n"


def lines(pattern, head=""):
    return head + "".join(pattern.format(a=a, b=b, t=SECONDS + a * b) + "\n" for a, b in PAIRS)


def graph(tmp_path, *args, **options):
    kith("graphml", *args, "--out", tmp_path / "out.graphml", **options)
    return networkx.read_graphml(tmp_path / "out.graphml")


def understood(tmp_path, content, *options):
    """The nodes with all their data, and each friendship, as Kith read them."""
    read = graph(tmp_path, write(tmp_path, content), *options)
    return dict(read.nodes(data=True)), set(map(frozenset, read.edges))


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (lines("{a} {b}"), ""),
        (lines("{a},{b}"), ""),
        (lines("  {a} {b} "), ""),
        (lines("{a}\t{b}", "# Nodes: 4 Edges: 5\n# FromNodeId\tToNodeId\n") + "# end\n", ""),
        (lines("{a} {b} {t}"), ""),
        (lines("{a} {b} {t}000"), "input:time_unit=ms"),
        (lines("{a}  {b}\t1 {t}", "% sym unweighted\n% 5 4 4\n2 40 1 5\n") + "2 40 -1 6", ""),
        (lines("{a:<4}{b:>4}", "from    to\n"), ""),
        (lines("{a},{b}", "Unnamed: 0,Src,Dst\n").replace("\n", "\n0,", 5), ""),
        (lines("{a},{b}", "```csv\na,b\n") + "```", ""),
        (lines("{a},{b}", "a,b\n") * 2, ""),
        (lines("{t};{b};{a}", "When;Befriended;Who, really\n"), '"a=who, really",b=befriended'),
        (lines("x,{b},{a}"), "a=3,b=2"),
        (lines("{a},{b}", "0,1\n"), "a=1,b=2,header=true"),
        (
            lines("{a},{b},ok", "a,b,state\n2,40,OK\n") + "2,40,Blocked\n2,3,asked",
            "op=state,words.add=ok,words.remove=blocked,words.skip=asked",
        ),
        (lines("{a},{b},", "a,b,until\n") + "2,40,2026-03-01", "deleted=until"),
        (lines('{{"x":{{"id":{a}}},"y":["{b}"],"more":1.5}}'), "a=x.id,b=y.0"),
        (lines('{{"schema":{{}},"payload":{{"x":{a},"y":{b}}}}}'), "input:a=x,b=y"),
        (lines('{{"specversion":"1.0","data":{{"friendship_created":{{"a":{a},"b":{b}}}}}}}'), ""),
    ],
)
def test_friendships(tmp_path, content, columns):
    options = ["--columns", columns] if columns else []
    clean = understood(tmp_path, lines("{a},{b}", "a,b\n"))
    assert len(clean[1]) == 5
    assert understood(tmp_path, content, *options) == clean


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (PROFILES.replace(",", " "), []),
        (PROFILES.replace(",,", ",NA,").replace(",\n", ",\\N\n"), []),
        ("# made today\nUsers, by id\n\n" + PROFILES.replace("created_at", "Created At"), []),
        (gzip.compress(PROFILES.encode("utf-16")), []),
        (PROFILES.encode("utf-16-be"), ["--encoding", "utf-16be"]),
        (PROFILES.encode("cp1252"), ["--encoding", "windows-1252"]),
        (PROFILES + "Total,,,51\n\n(3 rows)", ["--skip-bad"]),
        (
            PROFILES.replace("id,created_at,city,age", "uid,since,town,years"),
            ["--columns", "id=uid,created_at=since,age=years,attributes.city=town"],
        ),
    ],
)
def test_profiles(tmp_path, content, options):
    clean = understood(tmp_path, PROFILES)
    assert clean[0]["1"]["profile.city"] == "Orléans"
    assert understood(tmp_path, content, *options) == clean


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("0,1\n1,2\n", [], [":1:", "pandas", "a=1,b=2"]),
        ("a,b\nb,c\n", ["--columns", "a=1,b=2"], [":1:", "header=false"]),
        ("ID card holders\nwho,whom\nu,v\n", [], [":1:", "--columns"]),
        ("n,town,st\n1,New York,NY\n2,El Paso,TX\n3,Boise,ID\n4,x,y", [], [":4:", "like rows"]),
        ("c,d\na,b\n", ["--columns", "as_is=true"], [":2:", "look like rows"]),
        ("1 2 5\n", [], [":1:", "3 columns", "--columns"]),
        ("% bip unweighted\n1 1\n", [], [":1:", "bipartite"]),
        ("c,d\na,b\nb,c\n", [], [":2:", "look like rows", "a=1,b=2"]),
        (PROFILES + "Total,,,51\n", [], [":5:", "total", "--skip-bad", "as_is"]),
        (PROFILES + "Source: our CRM\n", [], [":5:", "note"]),
        (PROFILES + "# and then\n4\n", [], [":5:", "comment"]),
        ("a,b\n1,2\nTotal,2\n", [], [":3:", "total"]),
        ("a,b\n-,-\n1,2\n", [], [":2:", "units"]),
        ("a,b\n1,2\n3,NULL\n", [], [":3:", "missing id"]),
        ("a,b\n1,1.23457E+15\n", [], [":2:", "for a number"]),
        ("a;b\n1;16.029\n", [], [":2:", "for a number"]),
        ('a,b,time\n1,2,"3,920"\n', [], [":2:", "thousands", "--time-unit"]),
        ("a,b\n1,2.0\n2,3.0\n", [], [".0", "as_is"]),
        (PROFILES.encode("cp1252"), [], [":2:", "--encoding"]),
        (PROFILES.encode("utf-16-le"), [], [":1:", "--encoding"]),
        (PROFILES.encode("utf-16")[:-1], [], ["not valid UTF-16"]),
        ('[{"a":1}]', [], [":1:", "one object on each line"]),
        ('{"op":"c","after":{},"source":{"ts_ms":1}}', [], ["Debezium", "--columns"]),
        (PROFILES, ["--columns", "consent=ok"], [":1:", "no column `ok`"]),
        ('{"id":1}', ["--columns", "id=id,birth_date=dob"], ["no record has `dob`"]),
    ],
)
def test_doubt_is_a_message(tmp_path, content, options, words):
    path = write(tmp_path, content)
    said = kith("run", path, *options, "--out", tmp_path / "out", status=1).stderr
    assert all(word in said for word in words), said
    assert not (tmp_path / "out").exists()


def test_odd_ids_are_still_ids(tmp_path):
    nodes, _ = understood(
        tmp_path, "a,b\nNA,null\ntotal,1.0\n#1,1e5\nAna Lopez,1\n1,10.100.200.250"
    )
    assert set(nodes) == {
        "10.100.200.250",
        "NA",
        "null",
        "total",
        "1.0",
        "#1",
        "1e5",
        "Ana Lopez",
        "1",
    }
    assert len(understood(tmp_path, "c,d\na,b\n", "--columns", "a=1,b=2")[1]) == 2
    assert len(understood(tmp_path, "a,b\nb,c\n", "--columns", "a=1,b=2,header=false")[1]) == 2
    assert "Total" in understood(tmp_path, PROFILES + "Total\n", "--columns", "as_is=true")[0]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ("consnet=ok", "no field `consnet`"),
        ("other.csv:id=id", "none of the files"),
        ("a=x,b=y", "no file has"),
        ("a=x", "both a and b"),
    ],
)
def test_a_mapping_is_never_ignored(tmp_path, columns, words):
    args = [write(tmp_path, PROFILES), "--columns", columns, "--out", tmp_path / "out"]
    assert words in kith("run", *args, status=2).stderr


def test_one_mapping_given_in_three_ways(tmp_path):
    files = [
        write(tmp_path, lines("{a},{b}", "x,y\n"), "links.csv"),
        write(tmp_path, "uid,ok,mail,town\n1,no,m,Lyon\n2,yes,m,Lyon\n", "people.csv"),
    ]
    columns = "links:a=x,b=y\npeople.csv:id=uid,consent=ok,attributes=town"
    config = 'state = "for serve"\n[columns]\nlinks = { a = "x", b = "y" }\n[columns.people.csv]\n'
    config += 'id = "uid"\nconsent = "ok"\nattributes = [\n  "town",\n]\n'
    for read in (
        graph(tmp_path, *files, "--columns", "a=x,b=y,id=uid,consent=ok,attributes=town"),
        graph(tmp_path, *files, env=os.environ | {"KITH_COLUMNS": columns}),
        graph(tmp_path, *files, "--config", write(tmp_path, config, "kith.toml")),
    ):
        assert read.number_of_edges() == 2 and "1" not in read
        assert [key for key in read.nodes["2"] if "profile" in key] == ["profile.town"]


@pytest.mark.parametrize(
    ("config", "words"), [("ouy = 1", "no option `ouy`"), ("\nout = hunter2", "line 2")]
)
def test_a_bad_config(tmp_path, config, words):
    said = kith("run", "-", "--config", write(tmp_path, config), status=2).stderr
    assert words in said and "hunter2" not in said


def test_check_reads_a_sample_and_says_what_it_would_reject(tmp_path):
    path = write(tmp_path, PROFILES + "4,soon\n5,soon\n")
    said = kith("check", path, status=1).stdout
    assert "a table of profiles (id = id, created_at = created_at; attributes city, age)" in said
    assert "would reject 2, first at line 5" in said and "3 with no known age" in said
    assert "the first 3 records" in kith("check", path, "--sample", 3).stdout
    assert list(tmp_path.iterdir()) == [path]


def test_graphml_agrees_with_the_tables(run, tmp_path):
    kith("simulate", "--people", 300, "--days", 5, "--out", tmp_path)
    tables, read = run(tmp_path / "events.jsonl"), graph(tmp_path, tmp_path / "events.jsonl")
    assert 2 * read.number_of_edges() == len(tables["ties"])
    for tie in tables["ties"]:
        edge = read.edges[tie["ego"], tie["friend"]]
        dispersion = edge.get(
            "dispersion_ab" if tie["ego"] < tie["friend"] else "dispersion_ba", ""
        )
        assert (edge["embeddedness"], str(dispersion)) == (
            int(tie["embeddedness"]),
            tie["dispersion"],
        )
    named = [row for row in tables["partners"] if row["verdict"] in ("partner", "declared")]
    partners = {row["ego"]: row["candidate"] for row in named if row["candidate"]}
    assert partners and networkx.get_node_attributes(read, "partner") == partners
    for table, key in [("households", "household"), ("patterns", "pattern")]:
        expected = {row["id"]: row[key] for row in tables[table]}
        assert networkx.get_node_attributes(read, key) == expected

    ego = next(iter(partners))
    circle = graph(tmp_path, tmp_path / "events.jsonl", "--ego", ego)
    assert dict(circle.nodes) == dict(networkx.ego_graph(read, ego).nodes)
    assert networkx.utils.edges_equal(
        circle.edges.data(), networkx.ego_graph(read, ego).edges.data()
    )


def test_text_stays_text_in_every_output(run, tmp_path):
    ids = ["007", "1e5", "=1+1", "'@x", "-2+3", '</node>"&amp;', " a\tb\r\nc", "é"]
    events = [{"friendship_created": {"a": "hub", "b": id}} for id in ids]
    events.append({"profile_created": {"id": "007", "attributes": {"<n>": "007\x01]]>"}}})
    path = write(tmp_path, "\n".join(map(json.dumps, events)), "events.jsonl")
    read = graph(tmp_path, path)
    assert set(read["hub"]) == set(ids) and read.nodes["007"]["profile.<n>"] == "007\ufffd]]>"
    assert xml.parse(tmp_path / "out.graphml").getroot().tag.endswith("graphml")

    first = run(write(tmp_path, "\n".join(map(json.dumps, events[:6]))), "--only", "ties")
    assert {"'=1+1", "''@x", "'-2+3"} <= {row["ego"] for row in first["ties"]}
    assert contents(run(first["folder"] / "ties.csv", "--only", "ties")) == contents(first)


def profile(**attributes):
    return json.dumps({"profile_created": {"id": "x", "attributes": attributes}})


def nested(depth):
    return '{"id":1,"more":' + "[" * (depth - 1) + "1" + "]" * (depth - 1) + "}"


def padded(size):
    return profile() + " " * (size - len(profile()))


def wide(count):
    return "id" + "".join(f",c{i}" for i in range(count)) + "\nx" + ",v" * count


# What is made for a size, the largest size allowed, and the options that it needs.
LIMITS = {
    "longer than 1048576": (padded, 1 << 20, []),
    "longer than 256": (lambda size: "id\n" + "x" * size, 256, []),
    "longer than 65536": (lambda size: profile(bio="x" * size), 1 << 16, []),
    "more than 1000": (wide, 1000, []),
    "than 1000 attributes": (lambda n: profile(**{f"c{i}": 1 for i in range(n)}), 1000, []),
    "32 deep": (nested, 32, ["--columns", "id=id"]),
    "with a header": (lambda count: "A title\n" * count + "id\nx", 1000, []),
}


def capped(*args, **options):
    """Runs a command that gets 256 MiB and a second of processor time, and returns its errors."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (1, 1))

    command = [KITH, "run", *map(str, args), "--only", "ties"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, **options)
    assert done.returncode == 1, done
    return done.stderr


@pytest.mark.parametrize("words", LIMITS)
def test_each_limit_is_exact_and_cheap(run, tmp_path, words):
    make, limit, options = LIMITS[words]
    assert len(run(write(tmp_path, make(limit)), *options)["patterns"]) == 1
    for size in (limit + 1, 10 * limit):
        assert words in capped(write(tmp_path, make(size)), *options, "--out", tmp_path)


@pytest.mark.parametrize("start", ["", "{", "a,b\\n", 'a,b\\n"', "\\377\\376"])
def test_a_line_that_never_ends(tmp_path, start):
    endless = ["bash", "-c", f"(printf '{start}'; tr '\\0' x </dev/zero) | gzip -1"]
    with subprocess.Popen(endless, stdout=subprocess.PIPE) as source:
        assert "longer than" in capped("-", "--out", tmp_path, stdin=source.stdout)


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        ("a,b,Weight\nu,v,3.0\n", [], '"friendship_created":{"a":"u","b":"v","weight":3}'),
        ("a,b,weight\nu,v,0.2\n", [], "fractions are rounded up"),
        ("a,b,n\nu,v,7\n", ["--columns", "weight=n", "--interactions"], '"kind":"","weight":7}'),
        ('{"x":1,"y":2,"n":7}', ["--columns", "a=x,b=y,weight=n"], '"weight":7}'),
        ("a,b,weight\nu,v,-1\n", ["--columns", "weight=none"], '{"a":"u","b":"v"}'),
        ("a,b,not_partners\nu,v,yes\n", [], '"not_partners":true,"not_housemates":false'),
        ("a,b\nu,v\n", ["--columns", "input:rows=corrections"], 'true,"not_housemates":true'),
        ("a,b,op\nu,v,remove\n", ["--columns", "input:rows=corrections"], '"not_partners":false'),
    ],
)
def test_weights_and_corrections(tmp_path, content, options, said):
    path = write(tmp_path, content)
    assert said in kith("check", write(tmp_path, PROFILES, "people.csv"), *options, path).stdout


@pytest.mark.parametrize("weight", ["-1", "heavy", "inf", "2e9", '"1,200"'])
def test_a_bad_weight_names_its_line(tmp_path, weight):
    path = write(tmp_path, f"a,b,weight\nu,v,1\nu,w,{weight}\n")
    said = kith("run", path, "--out", tmp_path / "out", status=1).stderr
    assert ":3:" in said and "weight" in said and "--columns" in said
