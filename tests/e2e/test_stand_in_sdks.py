"""Each vendor's own SDK talks to the stand-in, and its own types judge what it gets."""

import base64
import contextlib
import io
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import anthropic
import botocore.config
import botocore.exceptions
import botocore.session
import google.auth.exceptions
import google.auth.transport.requests
import openai
import pytest
import requests
from anthropic.types.beta import BetaMessage, BetaRawMessageStreamEvent
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google import genai
from google.auth import identity_pool
from google.genai import types as gemini
from google.oauth2 import service_account
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from PIL import Image
from pydantic import TypeAdapter

from product import BIN, running
from sdk_checks import check_request, check_sigv4

KEY = "stand-in-key"
SECRET = "stand-in-secret"
SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
SCRIPT = """
conversations:
  - match: Overloaded
    turns: [{text: Never said., faults: [{kind: error_event, times: forever}]}]
  - turns:
      - thinking: The button is orange.
        text: Clicking «it».
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#ff8000"}}}}
          - {name: bash, input: {command: ls}}
      - {expect: notes.txt, text: Done.}
"""
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
BOTH_WAYS = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def draw_screen():
    screen = Image.new("RGB", (400, 200), "white")
    screen.paste("#ff8000", (90, 40, 110, 60))
    file = io.BytesIO()
    screen.save(file, "PNG")
    return file.getvalue()


PNG = draw_screen()
BASE64 = base64.b64encode(PNG).decode()
DATA_URL = f"data:image/png;base64,{BASE64}"


def new_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass
class StandIn:
    url: str
    folder: Path
    google_key: rsa.RSAPrivateKey

    def last_request(self):
        number = len(list((self.folder / "kept").glob("*.body")))
        kept = self.folder / "kept" / str(number)
        head = json.loads(kept.with_suffix(".json").read_text())
        return head, kept.with_suffix(".body").read_bytes()

    def check_last_request(self):
        head, body = self.last_request()
        check_request(head["api"], head["path"], body)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-in")
    key = new_key()
    (folder / "script.yaml").write_text(SCRIPT)
    (folder / "key.pem").write_bytes(
        key.public_key().public_bytes(
            serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        )
    )
    flags = [
        "--script=script.yaml",
        "--log=log",
        "--keep-bodies=kept",
        "--google-public-key=key.pem",
    ]
    with contextlib.ExitStack() as scope:
        # No SDK may find a real key, a real endpoint, a proxy or a metadata service.
        patch = scope.enter_context(pytest.MonkeyPatch.context())
        for name in list(os.environ):
            vendors = ("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "AWS_", "GCE_", "CLOUD")
            if name.startswith(vendors) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("HOME", str(folder))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("NO_GCE_CHECK", "true")
        process = scope.enter_context(
            running(
                [BIN / "steadyhand-stand-in-model", *flags],
                cwd=folder,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        url = process.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:"), "the stand-in did not start"
        yield StandIn(url, folder, key)


def strictly(kind):
    """The SDKs build their objects unchecked, so this validates what one holds."""
    adapter = TypeAdapter(kind)
    return lambda parsed: adapter.validate_python(
        parsed.to_dict(mode="json", warnings=False), strict=True, extra="forbid"
    )


def refreshed(credentials):
    credentials.refresh(google.auth.transport.requests.Request())
    return credentials


def service_account_of(model, key):
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    file = {"client_email": "a@p.test", "token_uri": f"{model.url}/token", "private_key": pem}
    return service_account.Credentials.from_service_account_info(file, scopes=SCOPES)


def claude(model, platform, **aws):
    """Returns a client and a model id."""
    aws = {
        "aws_access_key": "AKIDSTANDIN",
        "aws_secret_key": SECRET,
        "aws_region": "eu-west-1",
    } | aws
    if platform == "anthropic":
        client = anthropic.Anthropic(base_url=model.url, api_key=KEY, max_retries=0)
        return client, "claude-sonnet-5-6"
    if platform == "bedrock":
        url = f"{model.url}/anthropic"
        client = anthropic.AnthropicBedrockMantle(base_url=url, max_retries=0, **aws)
        return client, "anthropic.claude-sonnet-5-6"
    if platform == "bedrock-invoke":
        client = anthropic.AnthropicBedrock(base_url=model.url, max_retries=0, **aws)
        return client, "global.anthropic.claude-sonnet-5-6-v1:0"
    token = refreshed(service_account_of(model, model.google_key)).token
    return vertex(model, token), "claude-sonnet-5-6"


def vertex(model, token):
    return anthropic.AnthropicVertex(
        base_url=f"{model.url}/v1",
        region="global",
        project_id="p",
        access_token=token,
        max_retries=0,
    )


CLAUDE_IMAGE = {
    "type": "image",
    "source": {"type": "base64", "media_type": "image/png", "data": BASE64},
}
AS_MESSAGE = strictly(BetaMessage)
AS_MESSAGE_EVENT = strictly(BetaRawMessageStreamEvent)


def claude_task(text="Click it."):
    return [{"role": "user", "content": [{"type": "text", "text": text}, CLAUDE_IMAGE]}]


def ask_claude(client, model_id, messages, stream=False, **more):
    request = more | {
        "model": model_id,
        "max_tokens": 1000,
        "messages": messages,
        "thinking": {"type": "adaptive", "display": "summarized"},
        "tools": [{"type": "computer_toolset_20260801"}, {"type": "bash_20250124", "name": "bash"}],
    }
    if not stream:
        return AS_MESSAGE(client.beta.messages.create(**request))
    for event in client.beta.messages.create(stream=True, **request):
        AS_MESSAGE_EVENT(event)
    with client.beta.messages.stream(**request) as events:
        return events.get_final_message()


def answered(messages, reply):
    click, bash = reply.content[-2:]
    results = [
        {"tool_use_id": click.id, "toolset_name": "computer", "content": [CLAUDE_IMAGE]},
        {"tool_use_id": bash.id, "content": "notes.txt"},
    ]
    return [
        *messages,
        {"role": "assistant", "content": reply.content},
        {"role": "user", "content": [{"type": "tool_result"} | result for result in results]},
    ]


@BOTH_WAYS
@pytest.mark.parametrize("platform", ["anthropic", "bedrock", "bedrock-invoke", "vertex"])
def test_claude_plays_two_turns(model, platform, stream):
    client, model_id = claude(model, platform)
    first = ask_claude(client, model_id, claude_task(), stream)
    thinking, text, click, bash = first.content
    assert (thinking.thinking, text.text) == ("The button is orange.", "Clicking «it».")
    assert (click.input, bash.input) == ({"coordinate": [100, 50]}, {"command": "ls"})
    second = ask_claude(client, model_id, answered(claude_task(), first), stream)
    assert (second.content[-1].text, second.stop_reason) == ("Done.", "end_turn")
    assert model.last_request()[0]["api"] == platform
    model.check_last_request()


@BOTH_WAYS
def test_claude_goes_on_after_a_compaction(model, stream):
    client, model_id = claude(model, "anthropic")
    messages = answered(claude_task(), ask_claude(client, model_id, claude_task()))
    betas = ["compact-2026-09-04"]
    summary = ask_claude(
        client, model_id, messages, stream, betas=betas, compaction={"type": "summarize"}
    )
    assert (summary.stop_reason, summary.usage.input_tokens) == ("compaction", 0)
    assert summary.usage.iterations[0].input_tokens > 4500
    messages = [{"role": "assistant", "content": summary.content}, *claude_task("Go on.")]
    assert ask_claude(client, model_id, messages, betas=betas).content[-1].text == "Done."
    model.check_last_request()


def aws_client(model, service):
    return botocore.session.Session().create_client(
        service,
        region_name="us-east-1",
        endpoint_url=f"{model.url}/sts" if service == "sts" else model.url,
        aws_access_key_id="AKIDSTANDIN",
        aws_secret_access_key=SECRET,
        config=botocore.config.Config(retries={"total_max_attempts": 1}),
    )


def test_botocore_reads_exception_frames_and_errors_and_agrees_on_the_signature(model):
    client = aws_client(model, "bedrock-runtime")
    body = {
        "anthropic_version": "2026-10-21",
        "max_tokens": 9,
        "messages": claude_task("Overloaded"),
    }
    call = {"modelId": "us.anthropic.claude-opus-5-6-v1:0", "contentType": "application/json"}
    with pytest.raises(botocore.exceptions.EventStreamError, match="serviceUnavailableException"):
        list(client.invoke_model_with_response_stream(body=json.dumps(body), **call)["body"])
    with pytest.raises(client.exceptions.ValidationException, match="stream"):
        client.invoke_model(body=json.dumps(body | {"stream": True}), **call)

    head, sent = model.last_request()
    assert head["path"].endswith("-v1%3A0/invoke")
    url = model.url + head["path"]
    good = {
        "method": "POST",
        "url": url,
        "headers": head["headers"],
        "body": sent,
        "secret": SECRET,
    }
    check_sigv4(**good)
    for change in {"body": sent + b" "}, {"secret": "other"}, {"url": url.replace("%3A", ":")}:
        with pytest.raises(AssertionError, match="signature"):
            check_sigv4(**good | change)


def test_temporary_aws_credentials_need_their_secret_and_their_token(model):
    sts = aws_client(model, "sts")
    role = {"RoleArn": "arn:aws:iam::123456789012:role/planner", "RoleSessionName": "test"}
    with pytest.raises(sts.exceptions.InvalidIdentityTokenException):
        sts.assume_role_with_web_identity(WebIdentityToken="somebody-else", **role)
    issued = sts.assume_role_with_web_identity(WebIdentityToken="stand-in-identity", **role)
    good = {
        "aws_access_key": issued["Credentials"]["AccessKeyId"],
        "aws_secret_key": issued["Credentials"]["SecretAccessKey"],
        "aws_session_token": issued["Credentials"]["SessionToken"],
    }
    assert ask_claude(*claude(model, "bedrock", **good), claude_task()).stop_reason == "tool_use"
    for change in {"aws_secret_key": SECRET}, {"aws_session_token": None}:
        with pytest.raises(anthropic.PermissionDeniedError):
            ask_claude(*claude(model, "bedrock", **good | change), claude_task())
    log = (model.folder / "log").read_text()
    assert '"api":"credentials"' in log
    assert not any(secret in log for secret in (*good.values(), "stand-in-identity"))


def test_google_grants_tokens_to_a_workload_and_not_to_a_strange_key(model):
    with pytest.raises(google.auth.exceptions.RefreshError, match="Invalid JWT Signature"):
        refreshed(service_account_of(model, new_key()))
    with pytest.raises(google.auth.exceptions.RefreshError, match="scope"):
        refreshed(service_account_of(model, model.google_key).with_scopes(["email"]))
    (model.folder / "identity").write_text("stand-in-identity-1")
    workload = identity_pool.Credentials(
        audience="//iam.test/pool",
        subject_token_type="urn:ietf:params:oauth:token-type:jwt",
        token_url=f"{model.url}/v1/token",
        credential_source={"file": str(model.folder / "identity")},
        scopes=SCOPES,
    )
    endpoint = f"{model.url}/v1/projects/-/serviceAccounts/a@p.test:generateAccessToken"
    # Google's library impersonates only at Google's own hosts, so this request is ours.
    federated = refreshed(workload).token
    assert requests.post(endpoint, json={"scope": SCOPES}).status_code == 401
    bearer = {"authorization": f"Bearer {federated}"}
    account = requests.post(endpoint, json={"scope": SCOPES}, headers=bearer).json()["accessToken"]
    for token in federated, account:
        reply = ask_claude(vertex(model, token), "claude-opus-5-6", claude_task())
        assert reply.stop_reason == "tool_use"


def openai_client(model):
    return openai.OpenAI(base_url=f"{model.url}/v1", api_key=KEY, max_retries=0)


@BOTH_WAYS
def test_responses_plays_two_turns(model, stream):
    client = openai_client(model)
    as_event = strictly(ResponseStreamEvent)

    def ask(items):
        bash = {"type": "function", "name": "bash", "parameters": SCHEMA, "strict": False}
        request = {"model": "gpt-6.1-sol", "store": False, "reasoning": {"summary": "auto"}}
        request |= {"input": items, "tools": [{"type": "computer"}, bash]}
        if not stream:
            return strictly(Response)(client.responses.create(**request))
        events = [as_event(event) for event in client.responses.create(stream=True, **request)]
        assert [event.sequence_number for event in events] == list(range(len(events)))
        text = "".join(one.delta for one in events if one.type == "response.output_text.delta")
        assert text == events[-1].response.output_text
        return events[-1].response

    image = {"type": "input_image", "image_url": DATA_URL, "detail": "original"}
    items = [{"role": "user", "content": [{"type": "input_text", "text": "Click it."}, image]}]
    output = ask(items).output
    reasoning, _, click, bash = output
    assert reasoning.summary[0].text == "The button is orange."
    assert click.actions[0].to_dict() == {"type": "click", "button": "left", "x": 100, "y": 50}
    items += [item.to_dict() for item in output]
    del items[3]["pending_safety_checks"]
    screenshot = image | {"type": "computer_screenshot"}
    items += [
        {"type": "computer_call_output", "call_id": click.call_id, "output": screenshot},
        {"type": "function_call_output", "call_id": bash.call_id, "output": "notes.txt"},
    ]
    assert ask(items).output_text == "Done."
    model.check_last_request()


@BOTH_WAYS
def test_chat_plays_two_turns(model, stream):
    client = openai_client(model)

    def ask(messages):
        tools = [{"type": "function", "function": {"name": "bash", "parameters": SCHEMA}}]
        request = {"model": "qwen", "messages": messages, "tools": tools}
        if not stream:
            reply = client.chat.completions.create(**request)
            reply.choices[0].message.model_extra.pop("reasoning_content", None)
            return strictly(ChatCompletion)(reply)
        with client.chat.completions.stream(
            stream_options={"include_usage": True}, **request
        ) as events:
            for event in events:
                if event.type == "chunk":
                    for choice in event.chunk.choices:
                        choice.delta.model_extra.pop("reasoning_content", None)
                    strictly(ChatCompletionChunk)(event.chunk)
            return events.get_final_completion()

    image = {"type": "image_url", "image_url": {"url": DATA_URL}}
    messages = [{"role": "user", "content": [image, {"type": "text", "text": "Click it."}]}]
    first = ask(messages)
    assert first.usage.prompt_tokens > 0
    calls = first.choices[0].message.tool_calls
    assert json.loads(calls[0].function.arguments) == {
        "action": "left_click",
        "coordinate": [250, 250],
    }
    fields = {"id": True, "type": True, "function": {"name", "arguments"}}
    messages += [
        {"role": "assistant", "tool_calls": [call.model_dump(include=fields) for call in calls]},
        *({"role": "tool", "tool_call_id": call.id, "content": "notes.txt"} for call in calls),
        {"role": "user", "content": [image]},
    ]
    assert ask(messages).choices[0].message.content == "Done."
    model.check_last_request()


def gemini_client(model):
    options = {"base_url": model.url, "api_version": "v1beta"}
    return genai.Client(api_key=KEY, vertexai=False, http_options=options)


@BOTH_WAYS
def test_gemini_plays_two_turns(model, stream):
    client = gemini_client(model)
    config = {
        "tools": [
            {"computer_use": {"environment": "ENVIRONMENT_DESKTOP"}},
            {"function_declarations": [{"name": "bash", "parameters": SCHEMA}]},
        ],
        "thinking_config": {"include_thoughts": True},
        "automatic_function_calling": {"disable": True},
    }

    def ask(contents):
        request = {"model": "gemini-3.8-flash", "contents": contents, "config": config}
        if stream:
            chunks = list(client.models.generate_content_stream(**request))
        else:
            chunks = [client.models.generate_content(**request)]
            # The SDK drops unknown fields before it validates, so the body is validated as well.
            whole = request | {"config": config | {"should_return_http_response": True}}
            body = client.models.generate_content(**whole).sdk_http_response.body
            gemini.GenerateContentResponse.model_validate_json(body)
        assert chunks[-1].candidates[0].finish_reason == gemini.FinishReason.STOP
        assert chunks[-1].usage_metadata.prompt_token_count > 0
        return [part for chunk in chunks for part in chunk.parts or []]

    image = {"inline_data": {"mime_type": "image/png", "data": PNG}}
    contents = [{"role": "user", "parts": [{"text": "Click it."}, image]}]
    parts = ask(contents)
    calls = [part.function_call for part in parts if part.function_call]
    assert (calls[0].name, calls[0].args["x"], calls[0].args["y"]) == ("click", 250, 250)
    result = {"response": {"output": "notes.txt"}, "parts": [image]}
    results = [{"function_response": {"id": one.id, "name": one.name} | result} for one in calls]
    contents += [gemini.Content(role="model", parts=parts), {"role": "user", "parts": results}]
    assert "".join(part.text for part in ask(contents) if not part.thought) == "Done."
    model.check_last_request()


def test_the_sdks_raise_on_an_error_in_mid_stream(model):
    with pytest.raises(anthropic.APIStatusError, match="overloaded_error"):
        ask_claude(*claude(model, "anthropic"), claude_task("Overloaded"), stream=True)
    messages = [{"role": "user", "content": "Overloaded"}]
    with pytest.raises(openai.APIError, match="overloaded"):
        list(
            openai_client(model).chat.completions.create(model="m", messages=messages, stream=True)
        )
    client = gemini_client(model)
    with pytest.raises(genai.errors.ServerError, match="UNAVAILABLE"):
        list(client.models.generate_content_stream(model="gemini-3.5-flash", contents="Overloaded"))


def said(**part):
    return [{"role": "user", "content": [part]}]


@pytest.mark.parametrize(
    ("api", "body", "complaint"),
    [
        ("anthropic", {"max_tokens": 9, "messages": said(type="text", text="a", odd=1)}, "0.odd"),
        ("anthropic", {"max_tokens": "9", "messages": []}, "max_tokens"),
        ("bedrock", {"max_tokens": 9, "messages": said(type="text")}, "0.text: missing"),
        ("vertex", {"max_tokens": 9, "messages": []}, "model: belongs in the URL"),
        ("openai", {"input": said(type="input_text", text="a", odd=1)}, "0.odd"),
        ("openai", {"tools": [{"type": "computer", "display_width": 9}]}, "display_width"),
        ("chat", {"messages": said(type="image_url", image_url="data:")}, "image_url"),
        ("gemini", {"contents": [{"parts": [{"text": "a", "odd": 1}]}]}, "odd"),
        ("gemini", {"contents": [{}], "tools": [{"computerUse": {"environment": "MOON"}}]}, "MOON"),
    ],
)
def test_the_request_check_finds_a_mistake_at_any_depth(api, body, complaint):
    body = body if api == "gemini" else body | {"model": "m"}
    with pytest.raises(AssertionError, match=complaint):
        check_request(api, "/", json.dumps(body).encode())
