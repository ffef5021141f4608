"""Each field's own limit, and every field at the extremes of its type."""

import json

import pytest
from google.protobuf.descriptor import FieldDescriptor

from .rig import KIB, METHODS, MIB, request_of

DAY = 86_400
GOAL = {"task": "Nothing"}
BROWSER = {"tools": {"enabled": ["TOOL_BROWSER"]}}
SITE = "https://erp.test"
# It compiles to about 60,000 instructions.
COSTLY = r"\pL{40}"


def text(length):
    return "x" * length


def seconds(count):
    return f"{count}s"


def named(make):
    """For a list whose entries differ by their names."""
    return lambda count: [make(f"n{number}") for number in range(count)]


def repeated(entry):
    return lambda count: [entry] * count


def labels(count):
    return {f"n{number}": "x" for number in range(count)}


def schema_of(length):
    return '{"type": "object"}'.ljust(length)


def nested_schema(depth):
    return '{"type":"object","default":' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


def checking(pattern):
    return {"file": {"path": "a", "content": {"pattern": pattern}}}


def at(path, value):
    for name in reversed(path.split(".")):
        value = [value] if name == "0" else {name: value}
    return value


def merged(base, more):
    if isinstance(base, dict) and isinstance(more, dict):
        return base | {key: merged(base.get(key), value) for key, value in more.items()}
    if isinstance(base, list) and len(base) == len(more) == 1:
        return [merged(base[0], more[0])]
    return more


def assert_limit(caller, method, base, path, make, limit, word):
    def attempt(amount):
        return caller.attempt(method, **merged(base, at(path, make(amount))))

    assert attempt(limit) == ("OK", "")
    code, message = attempt(limit + 1)
    assert code == "INVALID_ARGUMENT" and word in message, message
    return message


def by_path(value):
    return value if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("path", "make", "limit", "base"),
    [
        ("goals", repeated(GOAL), 100, {}),
        ("goals.0.checks", repeated({"question": "Done?"}), 16, {}),
        (
            "goals.0.checks.0.file.content.pattern",
            text,
            16 * KIB,
            at("goals.0", GOAL | {"checks": [checking("")]}),
        ),
        ("labels", labels, 64, {}),
        ("labels.team", text, 256, {}),
        ("business_key", text, 256, {"goals": [GOAL | {"commits": True}]}),
        ("result_schema", schema_of, 64 * KIB, {}),
        ("desktop.applications", repeated({"command": ["true"]}), 16, {}),
        ("desktop.clipboard", text, 512 * KIB, {}),
        ("tools.caller_tools", named(lambda name: {"name": name}), 64, {}),
        ("model.betas", named(str), 32, {}),
        ("limits.max_steps", int, 10_000, {}),
        ("limits.max_repeats", int, 10_000, {}),
        ("limits.max_tokens", int, 10**12, {}),
        ("limits.max_cost_micros", int, 10**12, {}),
        ("queue.concurrency_key", text, 256, {}),
        ("queue.concurrency_limit", int, 10**6, {"queue": {"concurrency_key": "a"}}),
        ("verification.max_retries", int, 10, {}),
        ("secrets", named(lambda name: {"name": name, "value": "hidden"}), 32, {}),
        ("secrets.0.window_title", text, 16 * KIB, {"secrets": [{"name": "a", "value": "hidden"}]}),
        ("outputs", named(lambda name: {"path": name}), 32, {}),
        ("outputs.0.path", text, 1024, {}),
        ("policy.blocked_keys", repeated("super"), 100, {}),
        ("policy.commands.block", lambda length: [text(length)], 1024, {}),
        (
            "browser.cookies",
            named(lambda name: {"url": SITE, "name": name, "value": "hidden"}),
            64,
            BROWSER,
        ),
        (
            "browser.headers",
            named(lambda name: {"origin": SITE, "name": name, "value": "hidden"}),
            64,
            BROWSER,
        ),
    ],
    ids=by_path,
)
def test_a_specs_sizes_and_counts(paused, path, make, limit, base):
    request = {"spec": {"goals": [GOAL]} | base}
    field = path.rpartition(".")[2]
    message = assert_limit(paused, "CreateSession", request, "spec." + path, make, limit, field)
    assert str(limit) in message and str(limit + 1) in message


@pytest.mark.parametrize(
    ("path", "limit"),
    [
        ("desktop.settle.timeout", 60),
        ("desktop.hold_after_failure", 30 * DAY),
        ("tools.shell_timeout", 3600),
        ("limits.max_duration", 7200),
        ("limits.max_lifetime", 7200),
        ("queue.max_wait", 30 * DAY),
        ("waits.timeout", 30 * DAY),
    ],
)
def test_a_specs_durations(paused, path, limit):
    request = {"spec": {"goals": [GOAL]}}
    assert_limit(paused, "CreateSession", request, "spec." + path, seconds, limit, path)


KEY = {"owner": "tester", "roles": ["ROLE_READ"]}


@pytest.mark.parametrize(
    ("method", "base", "path", "make", "limit", "words"),
    [
        (
            "CreateSession",
            at("spec.goals.0", GOAL),
            "spec.result_schema",
            nested_schema,
            100,
            "100 levels",
        ),
        ("CreateSession", at("spec.goals.0", GOAL), "request_id", text, 128, "at most 128"),
        ("PauseQueue", {}, "reason", text, 1024, "reason has 1025 bytes"),
        ("CancelSessions", {}, "selector.labels", labels, 64, "labels has 65 entries"),
        ("ListSessions", {}, "page_size", int, 1000, "page_size is 1001"),
        ("ListSessions", {}, "filter.labels", labels, 64, "filter.labels has 65"),
        ("ListSessions", {}, "filter.words", lambda n: " ".join(labels(n)), 32, "32 words"),
        (
            "ListSessions",
            {},
            "filter.states",
            repeated(1),
            99_999,
            "100000 values, at filter.states",
        ),
        ("ListFailureGroups", {}, "max_sessions", int, 50_000, "max_sessions"),
        ("ListTotals", {}, "page_size", int, 1000, "page_size is 1001"),
        ("ListLedger", {}, "page_size", int, 1000, "page_size is 1001"),
        ("ListRoutines", {}, "page_size", int, 1000, "page_size is 1001"),
        ("ListKeys", {}, "page_size", int, 1000, "page_size is 1001"),
        ("CreateKey", KEY, "owner", text, 128, "1 to 128 bytes"),
        ("CreateKey", KEY, "ttl", seconds, 3650 * DAY, "3650 days"),
        ("SetRetention", {}, "events", seconds, 36_525 * DAY, "100 years"),
    ],
    ids=by_path,
)
def test_other_requests(paused, method, base, path, make, limit, words):
    assert_limit(paused, method, base, path, make, limit, words)


def nested_previews(depth):
    """The request is the first level, and an action the second."""
    action = {"move": {}} if depth % 2 else {"move": {"target": {}}}
    for _ in range((depth - 3) // 2):
        action = {"preview": {"actions": [action]}}
    return [action]


@pytest.mark.parametrize(
    ("path", "make", "limit", "words"),
    [
        ("actions", repeated({"cursor_position": {}}), 64, "actions has 65 entries"),
        ("note", text, 64 * KIB, "note has 65537 bytes"),
        ("actions", nested_previews, 32, "nested more than 32 deep, at actions.preview.actions"),
    ],
    ids=by_path,
)
def test_a_call_of_act(rpc, direct, path, make, limit, words):
    request = {"name": direct} | ({} if path == "actions" else {"actions": [{"screenshot": {}}]})
    assert_limit(rpc, "Act", request, path, make, limit, words)


def test_a_message_and_a_whole_spec(paused):
    name = paused.call("CreateSession", spec={"goals": [GOAL]}).name
    assert_limit(paused, "SendMessage", {"name": name}, "text", text, 64 * KIB, "has 65537 bytes")
    # The goal and the text's own head take 15 bytes.
    request = at("spec.goals.0", GOAL)
    words = "the spec has 1048577 bytes"
    assert_limit(paused, "CreateSession", request, "spec.instructions", text, MIB - 15, words)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"policy": {"approvals": [{"name": "a", "commands": [COSTLY] * 100}] * 100}}, "500000"),
        ({"goals": [GOAL | {"checks": [checking(COSTLY)] * 16}] * 100}, "500000"),
        ({"goals": [GOAL | {"checks": [checking(text(9 * KIB))] * 16}]}, "131072"),
        ({"goals": [GOAL | {"checks": [checking(r"\pL" * 300_000)]}]}, "16384"),
        (
            {
                "result_schema": json.dumps(
                    {"patternProperties": {COSTLY + key: {} for key in labels(99)}}
                )
            },
            "500000",
        ),
    ],
    ids=["policy", "checks", "checks' text", "one check", "schema"],
)
def test_patterns_share_a_budget(paused, spec, words):
    code, message = paused.attempt("CreateSession", spec={"goals": [GOAL]} | spec)
    assert code == "INVALID_ARGUMENT" and f"the limit is {words}" in message, message


EXTREMES = {
    FieldDescriptor.TYPE_STRING: [text(100 * KIB), "\0"],
    FieldDescriptor.TYPE_BYTES: [bytes(100 * KIB)],
    FieldDescriptor.TYPE_INT32: [-(2**31), 2**31 - 1],
    FieldDescriptor.TYPE_INT64: [-(2**63), 2**63 - 1],
    FieldDescriptor.TYPE_ENUM: [2**31 - 1],
}


def is_list(field):
    return field.label == FieldDescriptor.LABEL_REPEATED


def leaves(message, above=()):
    """The path to each scalar, but for those in what a session that has ended never reads."""
    for field in message.fields:
        if field.message_type is None:
            yield (*above, field)
        elif field.name not in ("edit", "actions", "response", "done"):
            yield from leaves(field.message_type, (*above, field))


def put(message, path, value):
    field, *rest = path
    place = getattr(message, field.name)
    if field.message_type and field.message_type.GetOptions().map_entry:
        place.update({value: "a"} if rest[0].name == "key" else {"a": value})
    elif rest:
        put((place[0] if place else place.add()) if is_list(field) else place, rest, value)
    elif is_list(field):
        place.append(value)
    else:
        setattr(message, field.name, value)


def test_no_field_at_the_end_of_its_type_is_a_fault(rpc):
    tenant = rpc.new_tenant("extremes")
    tenant.call("PauseQueue")
    ended = tenant.call("CreateSession", spec={"goals": [GOAL]}).name
    tenant.call("CancelSession", name=ended)
    tenant.call("WaitSession", name=ended)
    usual = {"name": ended, "session": ended, "spec": {"goals": [GOAL]}} | KEY
    faults, tried = [], 0
    for method in METHODS:
        fields = METHODS[method].input_type.fields_by_name
        base = {key: value for key, value in usual.items() if key in fields}
        if "Routine" in method:
            base["name"] = "a"
        # Otherwise it would let the sessions run.
        if method == "ResumeQueue":
            base["selector"] = {"pool": "default"}
        for path in leaves(METHODS[method].input_type):
            for value in EXTREMES.get(path[-1].type, []):
                request = request_of(method, base)
                put(request, path, value)
                code, message = tenant.outcome(method, request)
                tried += 1
                if code not in ("OK", "INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION"):
                    faults.append((method, [field.name for field in path], code, message[:200]))
    assert not faults and tried > 500
