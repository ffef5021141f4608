"""A burst of sessions, during which a planner is deleted and every service is replaced."""

import json
from concurrent.futures import ThreadPoolExecutor

from cluster import (
    CALLERS,
    CHART,
    Json,
    await_true,
    expect,
    expect_equal,
    get,
    helm,
    kubectl,
    name_of,
    payroll,
    pods,
    run,
    upgrade,
)
from gateway import Gateway, expect_whole_history

POOL = "steadyhand-pool-default"
SIZE = 4
# As in script.yaml.
ROUNDS = {"long": 30, "short": 3}
SPEC = {
    "desktop": {"applications": [{"command": ["input-logger", "--log", "/tmp/input"]}]},
    "tools": {"enabled": ["computer", "shell"], "shell_timeout": "15m"},
    "limits": {"max_steps": 60, "max_duration": "20m"},
}


def values(tag: str) -> Json:
    """The small requests let two cores hold a full pool beside its draining predecessor."""
    small = {"requests": {"cpu": "50m", "memory": "64Mi"}}
    return {
        "image": {"registry": "localhost", "tag": tag},
        "planner": {
            "modelBaseUrl": f"http://outside.{CALLERS}.svc.cluster.local:8089",
            "tenantSecrets": {"payroll": "payroll-logins"},
            # Planners then check the signing key when they start.
            "config": {"webhooks": {"allowed_hosts": [f"outside.{CALLERS}"]}},
        },
        "poolDefaults": {
            "resources": small,
            "executorResources": small,
            "scaling": {"scaleDownDelay": "5s"},
        },
        "pools": {"default": {"image": f"localhost/logging-desktop:{tag}"}},
    }


def await_one_idle_executor() -> None:
    await_true(
        "the pool is one idle executor",
        lambda: len(pods("executor")) == 1 and payroll().executors("default") == ["IDLE"],
    )
    expect_equal(get("deployment", POOL)["spec"]["replicas"], 1, "replicas")


def is_typing(pod: Json) -> bool:
    command = ["kubectl", "exec", "--namespace", pod["metadata"]["namespace"], name_of(pod)]
    return "key-down" in run(*command, "-c", "desktop", "--", "cat", "/tmp/input", check=False)


def signal(busy: list[Json], file: str) -> None:
    for pod in busy:
        kubectl("exec", name_of(pod), "--container=desktop", "--", "touch", file)


def upgrade_without_a_change() -> None:
    before = get("deployment", POOL)
    expect_equal(before["spec"]["replicas"], SIZE, "replicas")
    helm("upgrade", CHART, values=values("test"))
    after = get("deployment", POOL)
    expect_equal(after["metadata"]["generation"], before["metadata"]["generation"], "generation")


def replace_every_pod(busy: list[Json]) -> None:
    def ids(items: list[Json]) -> set[str]:
        return {item["metadata"]["uid"] for item in items}

    for image in "steadyhand-services", "steadyhand-postgres", "logging-desktop":
        names = [f"localhost/{image}:{tag}" for tag in ("test", "next")]
        run("ctr", "--namespace=k8s.io", "images", "tag", "--force", *names)
    old = ids(pods())
    upgrade(values("next"))
    await_true("only the busy executors are left", lambda: old & ids(pods()) <= ids(busy))
    stopping = [pod for pod in pods() if "deletionTimestamp" in pod["metadata"]]
    expect(ids(busy) <= ids(stopping), "a busy executor is gone, or was not told to stop")


def check_input(session: str, length: str, number: int) -> None:
    """Compares what the application wrote down with what the script asked for."""
    lines = [line.split(" ", 3) for line in payroll().shell_outputs(session)[-1].splitlines()]
    received = "".join(json.loads(line[3]) if line[0] == "key-down" else "*" for line in lines)
    rounds = range(1, ROUNDS[length] + 1)
    expect_equal(received, "".join(f"*{number}-{each} " for each in rounds) + "end", session)


def count_handovers_between_inputs(session: str) -> int:
    events = payroll().ask("history", session)
    epochs = {event["epoch"] for event in events if "batchStarted" in event}
    return len(epochs) - 1


def a_burst_outlasts_a_lost_planner_and_an_upgrade() -> None:
    caller = payroll()
    await_one_idle_executor()
    earlier = len(caller.ask("sessions"))
    jobs = list(enumerate(["long"] * SIZE + ["short"] * SIZE))
    tasks = [f"Do the {length} job {number}." for number, length in jobs]
    threads = ThreadPoolExecutor(len(jobs) + 1)
    runs = [threads.submit(caller.run_session, task, SPEC) for task in tasks[:SIZE]]

    def are_all_leased() -> bool:
        for ended in filter(lambda each: each.done(), runs):
            ended.result()
        return caller.executors("default") == ["LEASED"] * SIZE

    await_true("the pool has grown and is busy", are_all_leased)
    busy = pods("executor")
    watched = caller.ask("sessions")[0]["name"]
    watch = threads.submit(Gateway(caller.key).watch, watched)
    runs += [threads.submit(caller.run_session, task, SPEC) for task in tasks[SIZE:]]
    await_true("all are created", lambda: len(caller.ask("sessions")) >= earlier + len(jobs))
    upgrade_without_a_change()

    signal(busy, "/tmp/start")
    await_true("every desktop gets input", lambda: all(map(is_typing, busy)))
    kubectl("delete", "pod", get("lease", "steadyhand-scaler")["spec"]["holderIdentity"])
    replace_every_pod(busy)
    signal(busy, "/tmp/go")

    sessions = [each.result() for each in runs]
    for session, (number, length) in zip(sessions, jobs, strict=True):
        check_input(session, length, number)
    expect_whole_history(watch.result(), watched)
    handovers = [count_handovers_between_inputs(session) for session in sessions[:SIZE]]
    expect(all(handovers), f"a long session kept its planner: {handovers}")
    expect_equal(len(caller.ask("sessions")), earlier + len(jobs), "sessions")
    await_one_idle_executor()
    print(f"    {len(jobs)} sessions got exactly their input; changes of planner: {handovers}")
