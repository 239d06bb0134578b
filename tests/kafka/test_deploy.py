"""deploy/, as far as it can be checked with no container engine."""

import base64
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.kafka.site import star
from tools.rig import KITH, ROOT, Http, free_port, wait_until

TOOLS = ROOT / ".cache" / "cluster" / "bin"
CHART = ROOT / "deploy" / "helm" / "kith"
OPERATOR = ["--api-versions", "monitoring.coreos.com/v1"]

pytestmark = pytest.mark.skipif(
    not (TOOLS / "promtool").exists(),
    reason="needs the programs that tools/cluster fetches with micromamba",
)


def tool(name, *args, stdin="", status=0):
    done = subprocess.run(
        [TOOLS / name, *map(str, args)], input=stdin, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode != 0) == (status != 0), done.stdout + done.stderr
    return done


def render(*options, **values):
    command = ["template", "kith", CHART, "-n", "strict", "-f", "-", *options]
    return [
        item
        for item in yaml.safe_load_all(tool("helm", *command, stdin=json.dumps(values)).stdout)
        if item
    ]


def only(objects, kind):
    return next(item for item in objects if item["kind"] == kind)


@pytest.fixture
def processes():
    started = []
    yield started
    for process in reversed(started):
        process.kill()
        process.wait()


@pytest.fixture
def kubectl(tmp_path, processes):
    """On an API server of its own, on loopback."""
    store, peer, port = (
        f"http://127.0.0.1:{free_port()}",
        f"http://127.0.0.1:{free_port()}",
        free_port(),
    )
    key, tokens = tmp_path / "accounts.key", tmp_path / "tokens.csv"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    tokens.write_text("test,tester,1,system:masters\n")
    etcd = {
        "data-dir": tmp_path / "etcd",
        "listen-client-urls": store,
        "advertise-client-urls": store,
        "listen-peer-urls": peer,
    }
    server = {
        "etcd-servers": store,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "cert-dir": tmp_path,
        "token-auth-file": tokens,
        "service-account-issuer": "test",
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        "service-cluster-ip-range": "10.96.0.0/24",
        "disable-admission-plugins": "ServiceAccount",  # no controller runs to make one
    }
    with open(tmp_path / "cluster.log", "w") as log:
        for name, options in (("etcd", etcd), ("kube-apiserver", server)):
            command = [TOOLS / name, *(f"--{option}={value}" for option, value in options.items())]
            processes.append(subprocess.Popen(command, stdout=log, stderr=log))
    client = [
        f"--server=https://127.0.0.1:{port}",
        "--token=test",
        f"--certificate-authority={tmp_path}/apiserver.crt",
    ]
    client += [f"--cache-dir={tmp_path}/cache", "--kubeconfig=/dev/null"]

    def ready():
        assert processes[-1].poll() is None, (tmp_path / "cluster.log").read_text()[-2000:]
        return (
            subprocess.run(
                [TOOLS / "kubectl", *client, "get", "--raw=/readyz"], capture_output=True
            ).returncode
            == 0
        )

    wait_until(ready, 120, 0.5)
    return lambda *args, **more: tool("kubectl", *client, *args, **more)


def test_helm_lints_the_chart_and_refuses_wrong_values():
    tool("helm", "lint", "--strict", CHART)
    for wrong in ("shards=0", "kafka.broker=x:1", "kafka.brokers=noport", "config.state=/x"):
        assert "schema" in tool("helm", "template", CHART, "--set", wrong, status=1).stderr
    version = re.search(r"VERSION ([\d.]+) LANG", (ROOT / "CMakeLists.txt").read_text())[1]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version


def test_an_api_server_accepts_the_chart_at_the_restricted_level(kubectl):
    kubectl("create", "namespace", "strict")
    kubectl(
        "label",
        "namespace",
        "strict",
        *(f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")),
    )
    objects = render(shards=2, backup={"restore": True})
    apply = ["apply", "-n", "strict", "--validate=strict", "--warnings-as-errors", "-f", "-"]
    kubectl(*apply, stdin=yaml.safe_dump_all(objects))

    # Only a pod itself is refused, and no controller runs to make one.
    replica = only(objects, "StatefulSet")["spec"]["template"]["spec"]
    replica["volumes"].append(
        {"name": "state", "persistentVolumeClaim": {"claimName": "state-kith-0"}}
    )
    backup = only(objects, "CronJob")["spec"]["jobTemplate"]["spec"]["template"]["spec"]

    def pod(name, spec):
        return json.dumps(
            {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
        )

    binder = only(objects, "Job")["spec"]["template"]["spec"]
    assert binder["volumes"] == backup["volumes"][1:] and binder["affinity"] == backup["affinity"]
    kubectl(*apply, stdin=pod("replica", replica) + pod("backup", backup) + pod("binder", binder))
    del replica["securityContext"]
    assert "violates PodSecurity" in kubectl(*apply, stdin=pod("loose", replica), status=1).stderr


def as_process(container, objects, pod, root):
    """The container's command and environment as a kubelet makes them, mounted under `root`."""
    secret = {
        key: base64.b64decode(value).decode()
        for key, value in only(objects, "Secret")["data"].items()
    }
    env = {}

    def expand(text):
        return re.sub(r"\$\((\w+)\)", lambda match: env[match[1]], text)

    for variable in container.get("env", []):
        source = variable.get("valueFrom", {})
        if "fieldRef" in source:
            env[variable["name"]] = {"metadata.name": pod}[source["fieldRef"]["fieldPath"]]
        else:
            env[variable["name"]] = (
                secret[source["secretKeyRef"]["key"]] if source else expand(variable["value"])
            )
    command = [expand(word) for word in container["command"] + container.get("args", [])]
    for mount in container["volumeMounts"]:
        folder = root / ("backups" if mount["name"] == "backups" else f"{mount['name']}-{pod}")
        folder.mkdir(exist_ok=True)
        command = [word.replace(mount["mountPath"] + "/", f"{folder}/") for word in command]
        if mount["name"] == "config":
            (folder / "kith.toml").write_text(only(objects, "ConfigMap")["data"]["kith.toml"])
    return {"args": command, "env": env | {"PATH": f"{Path(KITH).parent}:{os.defpath}"}}


def test_two_replicas_run_on_the_charts_own_command_and_back_up(site, tmp_path, processes):
    site.send([event for hub in "abcdef" for event in star(hub, 3)])
    kafka = {
        "brokers": site.broker.address,
        "options": {"message.max.bytes": 1_000_000},
        "secretOptions": {"client.id": "hush"},
    }
    config = {
        "prefix": site.prefix,
        "output-format": "json",
        "max-ego": 20_000,
        "attribute-type": ["a=number"],
        "opt-in": False,
    }
    apis = []
    for pod in ("kith-1", "kith-0"):
        objects = render(
            shards=2,
            kafka=kafka,
            config=config,
            http={"port": free_port()},
            backup={"restore": True},
        )
        spec = only(objects, "StatefulSet")["spec"]["template"]["spec"]
        [container] = spec["containers"]
        process = as_process(container, objects, pod, tmp_path)
        with open(tmp_path / f"{pod}.log", "w") as log:
            processes.append(subprocess.Popen(**process, stderr=log))
        wait_until(lambda pod=pod: (tmp_path / f"{pod}.log").read_text())
        api = Http(f"http://127.0.0.1:{container['ports'][0]['containerPort']}")
        api.text(container["livenessProbe"]["httpGet"]["path"])
        wait_until(
            lambda api=api, probe=container["readinessProbe"]: (
                api.status(probe["httpGet"]["path"]) == 200
            )
        )
        api.text("/v1/status", 401)
        apis.append(Http(api.url, process["env"]["KITH_HTTP_TOKEN"]))

    wait_until(lambda: [api.json("/v1/status")["phase"] for api in apis] == ["live", "live"])
    assert [api.json("/v1/status")["shard"] for api in apis] == [1, 0]
    assert len(site.table("patterns")) == 24
    assert all(
        json.loads(line)["message"] for line in (tmp_path / "kith-0.log").read_text().splitlines()
    )
    metrics = apis[1].text("/metrics")
    tool("promtool", "check", "metrics", stdin=metrics)
    wait_until(lambda: "eigenvector_age" in apis[1].text("/metrics"))
    asked = set(
        re.findall(r"kith_[a-z_]+", "".join(path.read_text() for path in CHART.glob("files/*")))
    )
    assert asked <= {name.split("{")[0] for name in apis[1].metrics()}

    [backup] = only(objects, "CronJob")["spec"]["jobTemplate"]["spec"]["template"]["spec"][
        "containers"
    ]
    wait_until(
        lambda: subprocess.run(**as_process(backup, objects, "kith-0", tmp_path)).returncode == 0
    )
    for _ in range(2):  # the second time it finds state, and leaves it
        subprocess.run(
            **as_process(spec["initContainers"][0], objects, "kith-2", tmp_path), check=True
        )
    assert (tmp_path / "state-kith-2" / "state" / "CURRENT").exists()


def test_promtool_accepts_the_rules_and_they_fire_when_they_should(tmp_path):
    panels = json.loads((CHART / "files" / "grafana.json").read_text())["panels"]
    queries = [
        target["expr"].replace("$__rate_interval", "5m")
        for panel in panels
        for target in panel["targets"]
    ]
    recorded = [{"record": f"panel{i}", "expr": query} for i, query in enumerate(queries)]
    (tmp_path / "panels.yaml").write_text(
        json.dumps({"groups": [{"name": "panels", "rules": recorded}]})
    )
    (tmp_path / "rules.yaml").write_text(
        json.dumps(only(render(*OPERATOR), "PrometheusRule")["spec"])
    )
    tool(
        "promtool",
        "check",
        "rules",
        CHART / "files" / "alerts.yaml",
        tmp_path / "rules.yaml",
        tmp_path / "panels.yaml",
    )

    def firing(at, *names):
        samples = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in names]
        return {
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": at,
            "exp_samples": samples,
        }

    backup, job = '{namespace="strict",cronjob="kith-backup"}', 'job="strict/kith"'
    series = {
        f"kube_cronjob_created{backup}": "0+0x1500",
        f"kube_cronjob_status_last_successful_time{backup}": "3600+0x1500",
        f'kith_phase{{{job},phase="live",instance="0"}}': "1+0x1500",
        f'kith_phase{{{job},phase="live",instance="1"}}': "1+0x100 0+0x15 1+0x1400",
        f"kith_shards{{{job}}}": "2+0x1500",
        'kith_staleness_seconds{job="another/kith"}': "999+0x1500",
    }
    checks = [
        firing("6h"),
        firing("7h20m", "KithShardMissing"),
        firing("84h"),
        firing("86h", "KithBackupTooOld"),
    ]
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    test = {"interval": "4m", "input_series": inputs, "promql_expr_test": checks}
    plan = {"rule_files": ["rules.yaml"], "evaluation_interval": "4m", "tests": [test]}
    (tmp_path / "test.yaml").write_text(json.dumps(plan))
    tool("promtool", "test", "rules", tmp_path / "test.yaml")


def test_compose_accepts_its_file_and_the_town_is_sent(site):
    services = yaml.safe_load(
        tool("docker-compose", "-f", ROOT / "deploy" / "compose.yaml", "config").stdout
    )["services"]
    assert services["kith"]["ports"][0]["host_ip"] == "127.0.0.1"
    env = {
        "KITH_BROKERS": site.broker.address,
        "KITH_TOPIC": site.events,
        "PATH": f"{Path(KITH).parent}:{os.defpath}",
    }
    subprocess.run([ROOT / "deploy" / "feed-town", "1"], env=env, check=True)
    assert {record["value"]["time"][:10] for record in site.tail("events")} == {
        "2025-01-01",
        "2025-01-02",
    }
