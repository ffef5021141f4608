"""One task through every provider and kind of credentials, checked by the vendors' own SDKs."""

import hashlib
import json
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

import product
from logged_app import LoggedApp, shared_folder
from sdk_checks import check_request, check_sigv4
from tunnel import HOST, tunnel

SCRIPT = """
token_lifetime: 4s
conversations:
  - match: Fill in
    turns:
      - calls:
          - {name: left_click, input: {coordinate: {find: {color: "#ff8000"}}}}
          - {name: type, input: {text: 'é "</x>" 漢'}}
        faults: [{status: 429, headers: {retry-after-ms: 20}}, {status: 529}, cut, truncated_call]
      - calls:
          - {name: key, input: {text: ctrl+l}}
          - name: str_replace_based_edit_tool
            input: {command: create, path: note, file_text: "007"}
          - {name: bash, input: {command: cat note}}
      - expect: "007"
        calls: [{name: key, input: {text: Escape}}]
      - expect: Not executed
        calls: [{name: submit_result, input: {total: 7}}]
        faults: [unknown_parts]
      - text: Done.
  - {match: Stall, turns: [{text: Done., faults: [stall, error_event, early_end, malformed_json]}]}
  - {match: Refuse, turns: [{calls: [{name: type, input: {text: x}}], stop_reason: refusal}]}
  - match: Pay
    turns:
      - {calls: [{name: type, input: {text: p}}], safety_check: This pays money.}
      - text: Paid.
  - {match: "instead: Not executed", turns: [{calls: [{name: type, input: {text: s}}]}]}
  - match: Sneak
    turns:
      - {calls: [{name: key, input: {text: Escape}}], safety_check: This is risky.}
      - calls: [{name: type, input: {text: s}}]
  - match: Two goals
    turns: [{calls: [screenshot]}, {text: One.}, {calls: [screenshot]}, {text: Two.}]
  - match: Leak
    turns: [{text: The password is hunter2-hunter2.}]
  - turns: [{text: Done.}]
"""
CONFIG = """
timers: {model_backoff: 5ms, model_idle: 3s}
policy: {blocked_keys: Escape}
providers:
  - {name: aws-key, api: bedrock, base_url: $MODEL, region: us-east-1, api_key: stand-in-key}
  - {name: aws-file, api: bedrock_invoke, base_url: $MODEL, region: us-west-2,
     credentials: aws_static, credentials_file: $KEYS/aws}
  - {name: aws-role, api: bedrock_invoke, base_url: $MODEL, region: eu-west-1,
     credentials: aws_web_identity, credentials_file: $KEYS/identity, token_url: $MODEL/sts,
     role_arn: "arn:aws:iam::123456789012:role/planner"}
  - {name: federated, api: vertex, base_url: $MODEL, project: p, credentials: google_file,
     credentials_file: $KEYS/external.json}
  - {name: gcloud, api: vertex, base_url: $MODEL, project: p, credentials: google_file,
     credentials_file: $KEYS/user.json, token_url: $MODEL/token}
  - {name: metadata, api: vertex, base_url: $MODEL, project: p, credentials: google_metadata,
     token_url: $MODEL}
  - {name: proxied, api: openai, base_url: "https://$HOST", api_key: stand-in-key, proxy: "$PROXY",
     ca_file: $KEYS/tunnel.crt}
  - {name: untrusted, api: openai, base_url: "https://$HOST", api_key: stand-in-key,
     proxy: "$PROXY"}
  - {name: keyless, api: gemini, base_url: $MODEL}
models:
  - {id: versioned, like: aws-file/claude-sonnet-5-6,
     provider_id: "us.anthropic.claude-sonnet-5-6-v1:0"}
"""
VARIABLES = {
    "AWS_ACCESS_KEY_ID": "AKIDSTANDIN",
    "AWS_SECRET_ACCESS_KEY": "stand-in-secret",
    "AWS_REGION": "us-east-1",
    "ANTHROPIC_BEDROCK_MANTLE_BASE_URL": "$MODEL",
    "ANTHROPIC_BEDROCK_BASE_URL": "$MODEL",
    "ANTHROPIC_VERTEX_BASE_URL": "$MODEL/v1",
    "ANTHROPIC_VERTEX_PROJECT_ID": "payroll",
    "OPENAI_BASE_URL": "$MODEL/v1",
    "OPENAI_API_KEY": "stand-in-key",
    "GOOGLE_GEMINI_BASE_URL": "$MODEL",
    "GEMINI_API_KEY": "stand-in-key",
    "OPEN_MODEL_BASE_URL": "$MODEL",
    "OPEN_MODEL_API_KEY": "stand-in-key",
}
MODELS = {
    "anthropic": "claude-sonnet-5-6",
    "bedrock": "bedrock/claude-sonnet-5-6",
    "bedrock-invoke": "bedrock-invoke/claude-opus-5-5",
    "vertex": "vertex/claude-sonnet-5-6",
    "openai": "gpt-6.1-sol",
    "gemini": "gemini-3.8-flash",
    "chat": "qwen3-vl",
}


def write_google_accounts(keys, url):
    email = "planner@payroll.iam.gserviceaccount.com"
    pool = "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p"
    accounts = {
        "account.json": {
            "type": "service_account",
            "client_email": email,
            "private_key": (keys / "tunnel.key").read_text(),
            "token_uri": f"{url}/token",
        },
        "user.json": {
            "type": "authorized_user",
            "client_id": "gcloud",
            "client_secret": "public",
            "refresh_token": "stand-in-identity-refresh",
        },
        "external.json": {
            "type": "external_account",
            "audience": f"{pool}/providers/k",
            "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
            "token_url": f"{url}/v1/token",
            "credential_source": {"file": str(keys / "identity")},
            "service_account_impersonation_url": (
                f"{url}/v1/projects/-/serviceAccounts/{email}:generateAccessToken"
            ),
        },
    }
    for name, account in accounts.items():
        (keys / name).write_text(json.dumps(account))


@pytest.fixture(scope="module")
def stack():
    with (
        tempfile.TemporaryDirectory() as name,
        shared_folder() as shared,
        tunnel(Path(name)) as proxy,
    ):
        keys = Path(name)
        (keys / "bodies").mkdir()
        (keys / "identity").write_text("stand-in-identity-1\n")
        (keys / "aws").write_text(
            "[other]\naws_access_key_id = wrong\n"
            "[default]\r\naws_access_key_id = AKIDSTANDIN\r\n"
            "aws_secret_access_key=stand-in-secret\r\n"
        )
        public = ["openssl", "pkey", "-in", "tunnel.key", "-pubout", "-out", "public.pem"]
        subprocess.run(public, cwd=keys, check=True)
        with product.start(
            SCRIPT,
            CONFIG.replace("$KEYS", name).replace("$PROXY", proxy.url).replace("$HOST", HOST),
            ["--share", shared, "--screen=1024x640", "--executors=2"],
            [f"--keep-bodies={name}/bodies", f"--google-public-key={name}/public.pem"],
            VARIABLES | {"GOOGLE_APPLICATION_CREDENTIALS": f"{name}/account.json"},
        ) as running:
            write_google_accounts(keys, running.model_url)
            proxy.port = int(running.model_url.rpartition(":")[2])
            running.shared, running.proxy, running.bodies = shared, proxy, keys / "bodies"
            yield running


def check_what_was_sent(stack):
    """Returns the heads of the requests since the last call, once the SDKs have passed them."""
    heads = []
    for file in sorted(stack.bodies.glob("*.json"), key=lambda file: int(file.stem)):
        head, body = json.loads(file.read_text()), file.with_suffix(".body").read_bytes()
        file.unlink()
        # What the stand-in made up goes back to it as it came, and no SDK can know that.
        if b"future" not in body:
            check_request(head["api"], head["path"], body)
        authorization = {k.lower(): v for k, v in head["headers"].items()}.get("authorization", "")
        if authorization.startswith("AWS4"):
            key = authorization.split("=")[1].split("/")[0]
            secret = "stand-in-secret" + ("" if key == "AKIDSTANDIN" else f"-{key}")
            check_sigv4("POST", stack.model_url + head["path"], head["headers"], body, secret)
        heads.append(head | {"body": body, "signed": authorization.startswith("AWS4")})
    return heads


def start(stack, task, model, app=None, **spec):
    desktop = {"max_image_size": {"width": 800, "height": 500}}
    if app:
        desktop["applications"] = [{"command": app.command.split()}]
    model = model if isinstance(model, dict) else {"id": model}
    goals = [{"task": f"{task} with {model}"}, *spec.pop("goals", [])]
    return stack.create({"goals": goals, "model": model, "desktop": desktop, **spec})


def state(session):
    return session["state"].removeprefix("SESSION_STATE_"), session["result"].get("failureReason")


@pytest.mark.parametrize("api", MODELS)
def test_the_same_task_passes_with_faults_and_an_auditor_gets_its_exact_bytes(stack, api, tmp_path):
    check_what_was_sent(stack)
    app = LoggedApp(stack.shared, "--geometry=200x100+700+400", "--background=ff8000")
    schema = {"type": "object", "properties": {"total": {"type": "integer"}}}
    tools = {"enabled": ["computer", "shell", "editor"]}
    name = start(stack, "Fill in", MODELS[api], app, tools=tools, result_schema=json.dumps(schema))
    session = stack.wait(name)

    assert state(session) == ("SUCCEEDED", None), session["result"]
    assert session["result"]["verification"] == "VERIFICATION_MODEL_VERIFIED"
    assert json.loads(session["result"]["value"]) == {"total": 7}
    assert app.typed() == 'é "</x>" 漢'
    assert app.inputs("key-down l ") == ['key-down l ctrl ""']
    [click] = app.inputs("button-down")
    assert [int(word) for word in click.split()[2:4]] == pytest.approx([800, 450], abs=25)
    assert int(session["usage"]["cacheReadTokens"]) > 0

    sent = check_what_was_sent(stack)
    assert {(head["api"], head["signed"]) for head in sent} == {(api, "bedrock" in api)}
    calls = stack.events(name, "modelReplied") + stack.events(name, "modelCallFailed")
    calls.sort(key=lambda event: int(event["sequence"]))
    assert [call.get("modelCallFailed", {}).get("httpStatus") for call in calls[:3]] in (
        [429, 529, 200],
        [429, 503, 200],
    )
    for call, head in zip(calls, sent, strict=True):
        stack.cli("exchange", name, "--event", call["sequence"], "--output", tmp_path)
        assert (tmp_path / "request.json").read_bytes() == head["body"]
        raw = (call.get("modelReplied") or call["modelCallFailed"])["raw"]
        assert hashlib.sha256((tmp_path / "reply").read_bytes()).hexdigest() == raw["sha256"]
    stack.cli("exchange", name, "--step", str(session["steps"]), "--output", tmp_path)
    assert (tmp_path / "request.json").read_bytes() == sent[-1]["body"]
    told = (tmp_path / "call.json").read_text()
    assert json.loads(told)["url"] == stack.model_url + sent[-1]["path"]
    assert "stand-in-" not in told


def test_every_provider_outlasts_a_stall_and_ends_at_a_refusal_and_needs_no_stream(stack):
    cases = {
        (task, api): start(stack, task, {"id": model, "disable_streaming": task == "Whole"})
        for api, model in MODELS.items()
        for task in ("Stall", "Refuse", "Whole")
    }
    for (task, api), name in cases.items():
        session = stack.wait(name)
        ending = (
            ("FAILED", "FAILURE_REASON_MODEL_REFUSED") if task == "Refuse" else ("SUCCEEDED", None)
        )
        assert state(session) == ending, (api, session["result"])
        if task == "Stall":
            failures = stack.events(name, "modelCallFailed")
            assert len(failures) == 4, api
            assert "nothing arrived" in failures[0]["modelCallFailed"]["message"]
            assert "overloaded" in failures[1]["modelCallFailed"]["message"].lower(), api
        assert not session["result"].get("inputSent")
    check_what_was_sent(stack)


def test_each_kind_of_credentials_is_accepted_and_renewed_before_it_expires(stack):
    def grants():
        return [entry for entry in stack.model_requests() if entry["api"] == "credentials"]

    assert not [grant for grant in grants() if "computeMetadata" in grant["path"]]
    providers = ("aws-role", "federated", "gcloud", "metadata")
    temporary = [f"{name}/claude-sonnet-5-6" for name in providers]
    lasting = ["aws-key/claude-sonnet-5-6", "versioned", "aws-file/claude-haiku-4-5"]
    before = len(grants())
    for models in (lasting + temporary, temporary):
        for name in [start(stack, "Greet", model) for model in models]:
            assert state(stack.wait(name)) == ("SUCCEEDED", None), stack.get(name)["result"]
            assert not stack.events(name, "modelCallFailed")
        if models != temporary:
            time.sleep(4)  # The lifetime of the stand-in's tokens.
    paths = [grant["path"] for grant in grants()[before:]]
    for path in ("/sts", "/v1/token", "generateAccessToken", "computeMetadata"):
        assert sum(path in each for each in paths) >= 2, path
    assert any("%3A0" in head["path"] and head["signed"] for head in check_what_was_sent(stack))


def test_a_proxy_and_a_private_authority_work_and_a_strange_certificate_does_not(stack):
    assert state(stack.wait(start(stack, "Greet", "proxied/gpt-6.1-sol"))) == ("SUCCEEDED", None)
    assert set(stack.proxy.asked) == {f"{HOST}:443"}
    result = stack.wait(start(stack, "Greet", "untrusted/gpt-6.1-sol"))["result"]
    assert result["failureReason"] == "FAILURE_REASON_MODEL_REJECTED"
    assert "certificate" in result["message"]


def test_a_provider_of_the_operators_gets_no_key_from_the_variables(stack):
    for model in ({"id": "keyless/gemini-3.8-flash"}, {"fallback_id": "keyless/gemini-3.8-flash"}):
        spec = json.dumps({"goals": [{"task": "Greet"}], "model": model})
        assert "api_key_file" in stack.cli("run", "-f", "-", input=spec, status=2).stderr


@pytest.mark.parametrize("api", ["openai", "gemini"])
@pytest.mark.parametrize("answer", ["--yes", "--no"])
def test_a_providers_safety_check_waits_for_a_person(stack, api, answer):
    check_what_was_sent(stack)
    app = LoggedApp(stack.shared)
    name = start(stack, "Pay", MODELS[api], app)
    [wait] = stack.wait(name, "waits")["waits"]
    assert (wait["kind"], app.typed()) == ("WAIT_KIND_APPROVAL", "")
    assert "This pays money." in wait["prompt"]
    stack.cli("respond", name, wait["id"], answer)

    ending = state(stack.wait(name))
    acknowledged = any(b"acknowledge" in head["body"] for head in check_what_was_sent(stack))
    if answer == "--yes":
        assert (ending, app.typed(), acknowledged) == (("SUCCEEDED", None), "p", True)
    else:
        declined = ("FAILED", "FAILURE_REASON_SAFETY_CHECK_DECLINED")
        assert (ending, app.typed(), acknowledged) == (declined, "", False)


@pytest.mark.parametrize("api", ["openai", "gemini"])
def test_a_safety_check_on_a_call_that_was_refused_holds_for_the_next_try(stack, api):
    app = LoggedApp(stack.shared)
    name = start(stack, "Sneak", MODELS[api], app)
    [wait] = stack.wait(name, "waits")["waits"]
    assert "This is risky." in wait["prompt"]
    assert app.typed() == ""
    stack.cli("cancel", name)


def test_openai_is_shown_the_screen_with_each_goal_but_never_two_such_pictures(stack):
    name = start(stack, "Two goals", MODELS["openai"], goals=[{"task": "Go on"}])
    assert state(stack.wait(name)) == ("SUCCEEDED", None)
    last = [head["body"] for head in check_what_was_sent(stack) if b"One." in head["body"]][-1]
    assert last.index(b"Go on") < last.index(b"input_image")


@pytest.mark.parametrize("api", ["bedrock-invoke", "openai", "gemini", "chat"])
def test_a_secret_that_a_model_repeats_is_not_stored_in_any_wire_format(stack, api, tmp_path):
    spec = json.dumps({"secrets": [{"name": "password", "value": "hunter2-hunter2"}]})
    flags = ["--model", MODELS[api], "--max-steps=1", "--json", "-f", "-"]
    name = json.loads(stack.cli("run", "Leak", *flags, input=spec, status=1).stdout)["name"]
    stack.cli("exchange", name, "--step=1", "--output", tmp_path)
    assert json.loads((tmp_path / "call.json").read_text())["event"]["modelReplied"]["scrubbed"]
    assert "The password is {{secret:password}}." in (tmp_path / "reply").read_text()
    assert "hunter2" not in "".join(file.read_text() for file in tmp_path.iterdir())
