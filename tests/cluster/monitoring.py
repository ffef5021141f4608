"""Has a real Prometheus scrape the pods, and evaluate the alerts and the dashboard's queries."""

import json
import re
import subprocess
import tempfile
import textwrap
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from cluster import CHART, NAMESPACE, ROOT, await_true, expect_equal, payroll, pods, run
from gateway import Gateway

ADDRESS = "127.0.0.1:9090"
LOG = ROOT / "build/cluster/logs/prometheus.log"


def ask(path: str, **parameters: str) -> Any:
    url = f"http://{ADDRESS}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
    with urllib.request.urlopen(url, timeout=30) as reply:
        return json.load(reply)["data"]


def rendered_alerts() -> str:
    text = run(
        *("helm", "template", "steadyhand", str(CHART), "--namespace", NAMESPACE),
        "--set=image.registry=r,monitoring.alerts.enabled=true",
        "--show-only=templates/monitoring.yaml",
    )
    return textwrap.dedent(text.split("\nspec:\n")[1])


def configuration() -> str:
    """With the labels that the Prometheus Operator gives to the ServiceMonitor's targets."""
    services = pods("planner") + pods("recorder") + pods("gateway") + pods("executor")
    services = [pod for pod in services if "deletionTimestamp" not in pod["metadata"]]
    targets = [f"{pod['status']['podIP']}:7491" for pod in services]
    group = {"targets": targets, "labels": {"namespace": NAMESPACE}}
    return json.dumps(
        {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": ["alerts.yaml"],
            "scrape_configs": [{"job_name": "steadyhand-metrics", "static_configs": [group]}],
        }
    )


def has_every_metric(names: set[str]) -> bool:
    try:
        return names <= set(ask("label/__name__/values"))
    except OSError:
        return False


def has_data(query: str) -> bool:
    return bool(ask("query", query=query)["result"])


def alerts_are_quiet() -> bool:
    (group,) = ask("rules")["groups"]
    return all((rule["health"], rule["state"]) == ("ok", "inactive") for rule in group["rules"])


def alerts_and_dashboard_work_on_real_metrics() -> None:
    # Gives the counters of these pods something to count.
    payroll().shell("true")
    Gateway(payroll().key).fetch("/v1/Planner/GetSession?name=sessions/none", status=404)

    alerts = rendered_alerts()
    dashboard = (CHART / "files/dashboard.json").read_text()
    names = set(re.findall(r"steadyhand_\w+", alerts + dashboard))
    queries = [
        target["expr"].replace("$namespace", NAMESPACE)
        for panel in json.loads(dashboard)["panels"]
        for target in panel["targets"]
    ]
    with tempfile.TemporaryDirectory() as folder, open(LOG, "w") as log:
        Path(folder, "alerts.yaml").write_text(alerts)
        Path(folder, "prometheus.yml").write_text(configuration())
        command = ["prometheus", f"--web.listen-address={ADDRESS}"]
        with subprocess.Popen(command, cwd=folder, stderr=log) as prometheus:
            try:
                await_true(f"Prometheus has {sorted(names)}", lambda: has_every_metric(names))
                await_true("every panel has data", lambda: all(map(has_data, queries)))
                await_true("every alert is evaluated and inactive", alerts_are_quiet)
                expect_equal(ask("query", query="up == 0")["result"], [], "failed scrapes")
            finally:
                prometheus.kill()
