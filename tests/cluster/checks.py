"""Checks the chart's promises on the private node. Each step builds on the one before."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import burst
import desktops
import gateway
import monitoring
import restarts
import without_helm
from cluster import (
    CALLERS,
    CHART,
    HERE,
    NAMESPACE,
    Failure,
    admin,
    expect,
    expect_equal,
    generated_secrets,
    get,
    helm,
    kubectl,
    payroll,
    put,
    refuse_other_clusters,
    run,
    secret,
    upgrade,
)

IMAGE_NAMES = {"image": {"registry": "localhost", "tag": "test"}}
CLAIM = "persistentVolumeClaim.claimName=box"
TO_ANOTHER_DATABASE = ["--reuse-values", "--set=database.existingSecret=other", "--dry-run=server"]


def set_the_scene() -> None:
    for volume in ("first", "second"):
        Path("/var/lib/volumes", volume).mkdir(parents=True)
    run("kubectl", "apply", "--filename", HERE / "surroundings.yaml")
    files = {"script.yaml": (HERE / "script.yaml").read_text(), **desktops.make_site()}
    put("ConfigMap", "files", files, CALLERS)
    kubectl("wait", "--for=condition=Ready", "--timeout=5m", "pod/caller", namespace=CALLERS)


def expect_refusal(complaint: str, *arguments: str | Path) -> None:
    output = run("helm", *arguments, check=False)
    refused = "Error: " in output and complaint in output and "kind: Deployment" not in output
    expect(refused, f"{arguments} gave {output[:500]}")


def mount(access: str, volume: str) -> str:
    return ",".join(
        f"pools.default.mounts[0].{field}"
        for field in ("path=/box", f"access={access}", f"volume.{volume}")
    )


def refuses_bad_values() -> None:
    scaling = "pools.default.scaling"
    first, second = "pools.vm.vnc.machines[0]", "pools.vm.vnc.machines[1]"
    machines = f"{first}.name=a,{first}.address=a:1"
    for value, complaint in {
        "image.registry=": "Set image.registry",
        "planner.replica=3": "replica",
        "recorder.replicas=10": "would open 204 connections",
        "tls.certManager.issuerRef.kind=ClusterIssuer": "name",
        "monitoring.serviceMonitor.interval=30s1m": "interval",
        "planner.config.max_sessions=10001": "max_sessions",
        "planner.tenantSecrets.Payroll=logins": "Payroll",
        "planner.tenantSecrets.payroll=": "payroll",
        "pools.default.screen=big": "screen",
        f"{scaling}.min=9": "scaling.min is above scaling.max",
        f"{scaling}.min=9,{scaling}.enabled=false": "scaling.min is above scaling.max",
        f"{scaling}.scaleDownDelay=24h1ms": "at most 24h",
        f"{scaling}.scaleDownDelay=0s": "above 0",
        "pools.default.replicas=2": "replicas needs scaling.enabled=false",
        mount("wiped", CLAIM): "/box has access: wiped",
        "poolDefaults.scaling=null": "missing property 'scaling'",
        "poolDefaults.scaling.max=null": "missing property 'max'",
        "gateway.ingress.enabled=true": "gateway.ingress.host",
        "gateway.tls.enabled=false,gateway.tls.existingSecret=a": "needs gateway.tls.enabled",
        f"{machines},pools.vm.screen=800x600": "screen is for a pool with desktops of its own",
        f"{machines},{second}.name=a,{second}.address=b:1": "have the same name",
        f"{machines},{second}.name=b,{second}.address=a:1": "have the same address",
        f"{machines},{second}.name=b,{second}.address=b": "address",
        f"{machines},pools.vm.vnc.certificateSecret=c": "needs a caSecret",
        "defaultPool=other": "not among pools",
        "tls.publicNames[0]=planner.steadyhand.internal": "a service's identity",
    }.items():
        expect_refusal(complaint, "template", CHART, f"--set=image.registry=r,{value}")
    for release in "1st", "team.a":
        expect_refusal("Begin with a letter", "template", release, CHART, "--set=image.registry=r")
    expect_refusal(
        f"kubectl -n {NAMESPACE} delete statefulset steadyhand-database",
        *("upgrade", "steadyhand", str(CHART), f"--namespace={NAMESPACE}", *TO_ANOTHER_DATABASE),
    )


def renders_values_at_their_limits() -> None:
    def render(values: str) -> str:
        return run("helm", "template", CHART, f"--set=image.registry=r,{values}")

    render("planner.config.max_sessions=10000,poolDefaults.scaling.scaleDownDelay=24h")
    proxied = render("enabled=true,planner.proxy.url=http://me:a$$b@proxy")
    expect("me:a$$$$b@proxy" in proxied, "Kubernetes would change the proxy's password")
    expect("steadyhand-gateway" not in render("gateway.enabled=false"), "the gateway is left")
    expect("--wipe=/box" in render(mount("wiped", "emptyDir.medium=Memory")), "/box is not wiped")
    for access, wanted in {"readOnly": True, "shared": False}.items():
        found = re.search(r"claimName: box\s+readOnly: true", render(mount(access, CLAIM)))
        expect_equal(bool(found), wanted, f"whether a {access} mount's claim is read-only")


def installs_with_defaults_in_a_restricted_namespace() -> None:
    helm("install", CHART, "--wait", values=IMAGE_NAMES)


def helm_test_runs_a_desktop_session() -> None:
    output = helm("test", "--logs")
    expect("The pool default works" in output, output)


def another_namespace_calls_both_apis() -> None:
    expect_equal([pool["name"] for pool in admin().pools()], ["default"], "pools")
    (session,) = admin().ask("sessions")
    expect_equal(session["state"], "SESSION_STATE_SUCCEEDED", "the session of helm test")
    expect("sessionEnded" in admin().ask("history", session["name"])[-1], "its history has no end")
    expect_equal(payroll().ask("sessions"), [], "another tenant's sessions")


def an_upgrade_keeps_generated_secrets() -> None:
    before = generated_secrets()
    put("Secret", "steadyhand-model-key", {"key": "the-model-key"})
    put("Secret", "payroll-logins", {"mounted": "plum"})
    upgrade(burst.values("test"))
    expect(generated_secrets() == before, "a generated secret changed")


def bad_keys_and_an_executors_certificate_are_refused() -> None:
    caller = admin()
    for name, text in secret("steadyhand-tls-executor").items():
        caller.write(f"/tmp/executor/{name}", text)
    output = run(
        *caller.command(
            "access-check",
            "--executor-tls-dir=/tmp/executor",
            f"--journal=steadyhand-journal.{NAMESPACE}.svc.cluster.local:7403",
            f"--executor=steadyhand-pool-default.{NAMESPACE}.svc.cluster.local:7420",
        )
    )
    print("    " + output.splitlines()[-1])


def planners_can_do_little_else_in_kubernetes() -> None:
    account = f"--as=system:serviceaccount:{NAMESPACE}:steadyhand-planner"
    for request, wanted in {
        "patch deployments/steadyhand-pool-default --subresource=scale": "yes",
        "patch deployments/steadyhand-recorder --subresource=scale": "no",
        "patch deployments/steadyhand-pool-default": "no",
        "get secrets": "no",
        "create pods": "no",
    }.items():
        command = ["kubectl", "auth", "can-i", account, "--namespace", NAMESPACE, *request.split()]
        expect_equal(run(*command, check=False).strip(), wanted, request)


def history_and_keys_survive_an_uninstall() -> None:
    caller = payroll()
    before = caller.ask("sessions")
    expect(before, "there is no history to lose")
    secrets = generated_secrets()
    helm("uninstall", "--wait", "--cascade=foreground")
    helm("install", CHART, "--wait", "--set=gateway.tls.enabled=false", values=IMAGE_NAMES)
    expect_equal(caller.ask("sessions"), before, "sessions")
    expect(generated_secrets() == secrets, "a generated secret changed")


def evidence_verifies_after_upgrades_and_an_uninstall() -> None:
    public_key = run("openssl", "pkey", "-pubout", stdin=secret("steadyhand-signing-key")["key"])
    payroll().verify(payroll().ask("sessions")[-1]["name"], public_key)


def the_gateway_can_listen_in_plaintext() -> None:
    """As the install before has asked."""
    caller = gateway.Gateway(payroll().key, tls=False).fetch("/v1/Planner/GetCaller")
    expect_equal(json.loads(caller)["tenant"], "payroll", "the caller's tenant")


def the_bundled_database_can_be_left_deliberately() -> None:
    dump = ["pg_dump", "--host=/tmp", "--no-owner", "steadyhand"]
    session = payroll().ask("sessions")[0]["name"]
    expect(session in kubectl("exec", "steadyhand-database-0", "--", *dump), "the dump lacks data")
    kubectl("delete", "statefulset", "steadyhand-database")
    helm("upgrade", CHART, *TO_ANOTHER_DATABASE)
    expect_equal(get("pvc", "data-steadyhand-database-0")["status"]["phase"], "Bound", "the claim")
    helm("uninstall")


STEPS = [
    set_the_scene,
    installs_with_defaults_in_a_restricted_namespace,
    refuses_bad_values,
    renders_values_at_their_limits,
    helm_test_runs_a_desktop_session,
    another_namespace_calls_both_apis,
    gateway.the_gateway_serves_the_console_and_asks_for_a_key,
    an_upgrade_keeps_generated_secrets,
    gateway.a_session_is_created_and_watched_over_http,
    restarts.no_connection_is_sent_to_a_pod_that_has_stopped,
    burst.a_burst_outlasts_a_lost_planner_and_an_upgrade,
    bad_keys_and_an_executors_certificate_are_refused,
    planners_can_do_little_else_in_kubernetes,
    desktops.a_shell_finds_no_key,
    desktops.secrets_are_typed_and_not_recorded,
    desktops.an_upgrade_changes_the_pools,
    desktops.a_session_leaves_no_file_behind,
    desktops.a_pool_grows_from_zero_with_its_own_settings,
    monitoring.alerts_and_dashboard_work_on_real_metrics,
    history_and_keys_survive_an_uninstall,
    evidence_verifies_after_upgrades_and_an_uninstall,
    the_gateway_can_listen_in_plaintext,
    the_bundled_database_can_be_left_deliberately,
    without_helm.plain_manifests_run_a_session,
    without_helm.parts_that_cannot_run_here_are_well_formed,
]


def describe_cluster() -> None:
    print(run("kubectl", "get", "pods", "--all-namespaces", "--output=wide", check=False))
    print(run("kubectl", "events", "--all-namespaces", "--types=Warning", check=False)[-4000:])
    selector = "--selector=app.kubernetes.io/name=steadyhand"
    logs = ["kubectl", "logs", "--namespace", NAMESPACE, selector, "--all-containers", "--prefix"]
    print(run(*logs, "--tail=15", check=False))


def main(names: list[str]) -> int:
    """Runs the named steps, or all of them."""
    refuse_other_clusters()
    by_name = {step.__name__: step for step in STEPS}
    steps = [by_name[name] for name in names] or STEPS
    for passed, step in enumerate(steps):
        start = time.monotonic()
        try:
            step()
        except (Failure, OSError, subprocess.TimeoutExpired) as failure:
            describe_cluster()
            print(f"FAILED {step.__name__}: {failure}")
            print(f"cluster: {passed} passed, 1 failed, {len(steps) - passed - 1} skipped")
            return 1
        print(f"ok {step.__name__} ({time.monotonic() - start:.0f} s)")
    print(f"cluster: {len(steps)} passed, 0 failed")
    return 0


if __name__ == "__main__":
    status = main(sys.argv[1:])
    sys.stdout.flush()
    # After a failure, threads may still be waiting for sessions that will never end.
    os._exit(status)
