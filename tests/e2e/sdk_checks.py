"""Checks of a model request against the vendors' own SDKs: their request types, and SigV4."""

import collections.abc
import functools
import hashlib
import json
import re
import types
import typing
import warnings
from urllib.parse import unquote

import typing_extensions
from anthropic.types.beta import message_create_params
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from google.genai import types as gemini
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params
from pydantic import TypeAdapter, ValidationError

# Documented fields that the SDKs' types lack, by the name of the type.
UNTYPED_FIELDS = {
    "ResponseComputerToolCallOutputScreenshotParam": {"detail"},
    # llama.cpp's and vLLM's own.
    "CompletionCreateParamsStreaming": {"chat_template_kwargs"},
    "CompletionCreateParamsNonStreaming": {"chat_template_kwargs"},
    "ChatCompletionAssistantMessageParam": {"reasoning", "reasoning_content"},
}
# The type demands this field, but the service refuses it when it is empty.
OMITTED_FIELDS = {"ResponseComputerToolCallParam": {"pending_safety_checks"}}
# What the Anthropic SDK takes as a parameter but sends as a header.
HEADER_PARAMETERS = {"betas", "user_profile_id", "workspace_id"}


class Mismatch(AssertionError):
    """`depth` tells how far a value fitted, so that a union reports its nearest miss."""

    def __init__(self, place, problem, wrong_tag=False):
        super().__init__(f"{'.'.join(map(str, place)) or 'body'}: {problem}")
        self.depth = len(place) - (1.5 if wrong_tag else 0)


def check_request(api, path, body):
    """Raises unless `body` fits the SDK's request types. `api` is as in the stand-in's log."""
    request = json.loads(body)
    if api == "gemini":
        _check_gemini(request)
        return
    if api == "openai":
        module, name = response_create_params, "ResponseCreateParams"
    elif api == "chat":
        module, name = completion_create_params, "CompletionCreateParams"
    elif api in ("anthropic", "bedrock", "bedrock-invoke", "vertex"):
        module, name = message_create_params, "MessageCreateParams"
        request = _as_messages_parameters(api, path, request)
    else:
        raise ValueError(f"no SDK is known for the API {api!r}")
    form = "Streaming" if request.get("stream") else "NonStreaming"
    _check(request, getattr(module, name + form), ())


def check_sigv4(method, url, headers, body, secret):
    """Raises unless botocore comes to the signature in `headers`. `url` is as it was sent."""
    headers = {name.lower(): value for name, value in headers.items()}
    parts = re.fullmatch(
        r"AWS4-HMAC-SHA256 Credential=([^/]+)/\d{8}/([^/]+)/([^/]+)/aws4_request, ?"
        r"SignedHeaders=([^,]+), ?Signature=(\w+)",
        headers.get("authorization", ""),
    )
    if not parts:
        raise AssertionError("the request has no SigV4 Authorization header")
    key_id, region, service, names, signature = parts.groups()
    request = AWSRequest(method, url, {name: headers[name] for name in names.split(";")}, body)
    request.context["timestamp"] = headers["x-amz-date"]
    signer = SigV4Auth(Credentials(key_id, secret), service, region)
    # botocore would take this header's word for the body.
    digest = hashlib.sha256(body).hexdigest()
    if headers.get("x-amz-content-sha256", digest) != digest:
        raise AssertionError("x-amz-content-sha256 is not the body's, so the signature is not")
    text = signer.string_to_sign(request, signer.canonical_request(request))
    if (expected := signer.signature(text, request)) != signature:
        raise AssertionError(f"the signature is {signature}, but botocore's is {expected}")


def _as_messages_parameters(api, path, request):
    """Undoes what the SDK's cloud clients do to the parameters."""
    for name in HEADER_PARAMETERS & request.keys():
        raise Mismatch((name,), "belongs in a header")
    if api in ("anthropic", "bedrock"):
        return request
    invokes = api == "bedrock-invoke"
    for name in ({"model", "stream"} if invokes else {"model"}) & request.keys():
        raise Mismatch((name,), "belongs in the URL")
    _check(request.pop("anthropic_version", None), str, ("anthropic_version",))
    if invokes and "anthropic_beta" in request:
        request["betas"] = request.pop("anthropic_beta")
    model = re.search(r"/model/(.+)/invoke" if invokes else r"/models/(.+):\w+$", unquote(path))
    if not model:
        raise AssertionError(f"{path} names no model")
    return request | {"model": model[1]}


def _check_gemini(request):
    models = {
        "contents": list[gemini.Content],
        "systemInstruction": gemini.Content,
        "tools": list[gemini.Tool],
        "toolConfig": gemini.ToolConfig,
        "generationConfig": gemini.GenerationConfig,
        "safetySettings": list[gemini.SafetySetting],
    }
    for name in request.keys() - models.keys():
        raise Mismatch((name,), "unknown field")
    if not request.get("contents"):
        raise Mismatch(("contents",), "missing")
    for name, value in request.items():
        # Of an unknown enum value, the SDK only warns.
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            try:
                TypeAdapter(models[name]).validate_json(json.dumps(value))
            except (ValidationError, UserWarning) as error:
                raise Mismatch((name,), str(error)) from None


@functools.cache
def _fields(typed_dict):
    return typing_extensions.get_type_hints(typed_dict, include_extras=True)


def _check_object(value, typed_dict, place):
    fields, name = _fields(typed_dict), typed_dict.__name__
    for tag in {"type", "role"} & fields.keys() & value.keys():
        try:
            _check(value[tag], fields[tag], (*place, tag))
        except Mismatch:
            raise Mismatch((*place, tag), f"unknown {value[tag]!r}", wrong_tag=True) from None
    for key, hint in fields.items():
        required = typing.get_origin(hint) is typing.Required
        if required and key not in value and key not in OMITTED_FIELDS.get(name, ()):
            raise Mismatch((*place, key), f"missing from {name}", wrong_tag="type" not in value)
    # A JSON schema, for one, is declared to be open.
    others = getattr(typed_dict, "__extra_items__", typing_extensions.NoExtraItems)
    for key, member in value.items():
        if key in fields or others is not typing_extensions.NoExtraItems:
            _check(member, fields.get(key, others), (*place, key))
        elif key not in UNTYPED_FIELDS.get(name, ()):
            raise Mismatch((*place, key), f"unknown to {name}")


def _check_union(value, choices, place):
    misses = []
    for choice in choices:
        try:
            return _check(value, choice, place)
        except Mismatch as miss:
            misses.append(miss)
    raise max(misses, key=lambda miss: miss.depth)


def _check(value, hint, place):
    """Walks the SDK's type. pydantic would accept any list for an Iterable in a union."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if isinstance(hint, typing_extensions.TypeAliasType):
        _check(value, hint.__value__, place)
    elif origin in (typing.Required, typing.NotRequired, typing.Annotated):
        _check(value, arguments[0], place)
    elif origin in (typing.Union, types.UnionType):
        _check_union(value, arguments, place)
    elif isinstance(value, dict) and typing_extensions.is_typeddict(hint):
        _check_object(value, hint, place)
    elif isinstance(value, dict) and origin in (dict, collections.abc.Mapping):
        for key, member in value.items():
            _check(member, arguments[1], (*place, key))
    elif isinstance(value, list) and _is_list_type(origin):
        for index, item in enumerate(value):
            _check(item, arguments[0], (*place, index))
    elif not _fits(value, hint):
        raise Mismatch(place, f"{value!r:.80} is not {hint!r:.200}", isinstance(value, dict | list))


def _is_list_type(origin):
    return origin in (list, collections.abc.Iterable, collections.abc.Sequence)


def _fits(value, hint):
    if typing.get_origin(hint) is typing.Literal:
        return any(type(value) is type(one) and value == one for one in typing.get_args(hint))
    return hint in (object, typing.Any, type(value)) or (hint is float and type(value) is int)
