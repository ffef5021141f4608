"""The plain manifests, and what can only be validated on this node."""

import re
import shutil
import tempfile
from pathlib import Path

from cluster import (
    CALLERS,
    CHART,
    HERE,
    ROOT,
    Caller,
    await_end_of_old_pods,
    expect,
    expect_equal,
    kubectl,
    run,
    secret,
)
from gateway import Gateway


def plain_manifests_run_a_session() -> None:
    with tempfile.TemporaryDirectory() as folder:
        deploy = Path(folder, "deploy")
        shutil.copytree(ROOT / "deploy", deploy, ignore=shutil.ignore_patterns("secrets*"))
        run(deploy / "make-secrets.sh")
        (deploy / "secrets/model/key").write_text("the-model-key\n")
        public_key = (deploy / "secrets/signing.pub").read_text()
        file = deploy / "kustomization.yaml"
        text = file.read_text().replace("newName: registry.example.com", "newName: localhost")
        file.write_text(re.sub(r"newTag: [\d.]+", "newTag: test", text))
        run("kubectl", "apply", "--kustomize", deploy)
    model = f"ANTHROPIC_BASE_URL=http://outside.{CALLERS}.svc.cluster.local:8089"
    kubectl("set", "env", "deployment/steadyhand-planner", model, namespace="steadyhand")
    kubectl("rollout", "status", "deployments", "--timeout=7m", namespace="steadyhand")
    await_end_of_old_pods("steadyhand")
    caller = Caller(secret("steadyhand-admin-key", "steadyhand")["key"], "steadyhand")
    expect_equal(caller.shell("echo $((6 * 7))"), "42\n", "the session's output")
    caller.verify(caller.ask("sessions")[0]["name"], public_key)
    listed = Gateway(caller.key, "steadyhand").fetch("/v1/Recorder/ListSessions")
    expect(b"SESSION_STATE_SUCCEEDED" in listed, f"the gateway lists {listed!r}")


def parts_that_cannot_run_here_are_well_formed() -> None:
    run("docker-compose", "--file", ROOT / "deploy/compose.yaml", "config", "--quiet")
    rendered = run("helm", "template", CHART, "--values", HERE / "every-option.yaml")
    # The API server does not know the kinds of cert-manager and the Prometheus Operator.
    documents = rendered.split("\n---\n")
    foreign = ("apiVersion: cert-manager.io", "apiVersion: monitoring.coreos.com")
    known = [each for each in documents if not any(group in each for group in foreign)]
    known = [each for each in known if "kind: Pod\n" not in each]
    created = run("kubectl", "create", "--dry-run=server", "-f-", stdin="\n---\n".join(known))
    wanted = ("networkpolicy", "pool-ledger", "windows-win-1", "browsers-one", "ingress")
    expect(all(word in created for word in wanted), created)
