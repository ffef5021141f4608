"""What a session finds in its pod."""

import tempfile
from pathlib import Path

import burst
from cluster import (
    CALLERS,
    await_true,
    expect,
    expect_equal,
    generated_secrets,
    get,
    kubectl,
    name_of,
    payroll,
    pods,
    put,
    run,
    upgrade,
)

SITE = f"outside.{CALLERS}.svc.cluster.local"
FIND = "find / -path /proc -prune -o -path /sys -prune -o"


def make_site() -> dict[str, str]:
    """The files of an HTTPS site that no public authority vouches for."""
    with tempfile.TemporaryDirectory() as folder:
        ca_key, ca, key, site = (f"{folder}/{name}" for name in "abcd")
        new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc"]
        run(*new, "-keyout", ca_key, "-out", ca, "-subj", "/CN=Private CA")
        run(
            *(*new, "-keyout", key, "-out", site, "-subj", "/CN=site", "-CA", ca, "-CAkey", ca_key),
            *("-addext", f"subjectAltName=DNS:{SITE}", "-addext", "basicConstraints=CA:FALSE"),
        )
        return {
            "ca.crt": Path(ca).read_text(),
            "site.crt": Path(site).read_text(),
            "site.key": Path(key).read_text(),
            "page.html": "<p>ledger</p>",
        }


def a_shell_finds_no_key() -> None:
    search = (
        f"{FIND} -path /usr -prune -o -type f -readable -print0 2>/dev/null"
        " | xargs -0 grep -l -E -e '-BEGIN [A-Z ]*PRIVATE KEY-|^eyJ'"
    )
    # The same search does find the key where it belongs.
    pod = name_of(pods("executor")[0])
    control = kubectl("exec", pod, "--container=executor", "--", "bash", "-c", search)
    expect("tls.key" in control, f"the search is blind: {control}")
    expect_equal(payroll().shell(search), "", "files with a key or a token")

    seen = payroll().shell(
        "id -u; ps -eo user,args; cat /proc/*/environ 2>/dev/null | tr '\\0' '\\n' | sort -u;"
        " cut -d ' ' -f 5 /proc/self/mountinfo"
    )
    expect(seen.startswith("10002\n") and "Xvfb" in seen and "DISPLAY=" in seen, seen)
    keys = [value for each in generated_secrets() for value in each.values()]
    for word in "steadyhand-executor", "secrets", "the-model-key", *keys:
        expect(word not in seen, f"the shell sees {word[:20]}")


def secrets_are_typed_and_not_recorded() -> None:
    spec = {**burst.SPEC, "secrets": [{"name": "mounted"}, {"name": "sent", "value": "quiz"}]}
    session = payroll().run_session("log in", spec)
    (log,) = payroll().shell_outputs(session)
    keys = [line.split()[1] for line in log.splitlines() if line.startswith("key-down")]
    expect_equal("".join(keys), "plumquizd", "what the application got")
    history = str(payroll().ask("history", session))
    expect("plum" not in history and "quiz" not in history, "the history has a secret")


def an_upgrade_changes_the_pools() -> None:
    authority = get("configmap", "files", "--namespace", CALLERS)["data"]["ca.crt"]
    put("ConfigMap", "home", {"notes": "from the template\n"})
    values = burst.values("next")
    # With no spare, one session after another gets the same pod.
    values["pools"]["default"]["scaling"] = {"max": 1}
    values["pools"]["berlin"] = {
        "image": "localhost/steadyhand-desktop:test",
        "scaling": {"min": 0, "warmSpares": 0},
        "screen": "1024x768",
        "locale": "de_DE.UTF-8",
        "timeZone": "Europe/Berlin",
        "caCertificates": authority,
        "env": {"GREETING": "a, $(b)"},
        "homeTemplate": "/template",
        "mounts": [
            {
                "path": "/template/notes",
                "subPath": "notes",
                "volume": {"configMap": {"name": "home"}},
            }
        ],
        "egress": [{"ports": [{"port": 8443}]}],
    }
    upgrade(values)
    expect_equal(len(payroll().pools()), 2, "the number of pools")


def a_session_leaves_no_file_behind() -> None:
    burst.await_one_idle_executor()
    first = payroll().shell(
        f"hostname; {FIND} -type d -writable -print 2>/dev/null >/tmp/folders;"
        ' while read -r folder; do touch "$folder/left-behind"; done </tmp/folders;'
        f" {FIND} -name left-behind -print 2>/dev/null"
    )
    host, *left = first.splitlines()
    expect({"/tmp/left-behind", "/dev/shm/left-behind"} <= set(left), first)
    second = payroll().shell(
        f"hostname; {FIND} -name left-behind -print -o -type f -writable -print 2>/dev/null"
        " | grep -E 'left-behind$|^/(dev|etc|root|run|usr|var)/'"
    )
    expect_equal(second.splitlines(), [host], "what the next session finds or could leave")


def a_pool_grows_from_zero_with_its_own_settings() -> None:
    def is_empty() -> bool:
        return not get("pods", "--selector=steadyhand/pool=berlin")["items"]

    await_true("the new pool is empty", is_empty)
    page = f"https://{SITE}:8443/page.html"
    output = payroll().shell(
        'date -d @0 "+%A %H"; cat ~/notes; echo "$GREETING"; pgrep -a Xvfb | grep -o 1024x768;'
        " fc-list :lang=ja family | grep -o -m1 CJK; fc-list : family | grep -o -m1 Emoji;"
        f" curl -sS {page}; echo;"
        f" browser --headless --dump-dom {page} 2>/dev/null | grep -o '<p>l.*/p>'",
        pool="berlin",
    )
    wanted = ["Donnerstag 01", "from the template", "a, $(b)", "1024x768", "CJK", "Emoji"]
    expect_equal(output.splitlines(), wanted + ["<p>ledger</p>"] * 2, "the desktop")
    await_true("the pool is empty again", is_empty)
