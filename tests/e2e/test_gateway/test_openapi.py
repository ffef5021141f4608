"""The OpenAPI file."""

import json
import re
import subprocess

import openapi_schema_validator
import openapi_spec_validator

from product import ROOT

from .helpers import CREATE, GATEWAY


def test_the_openapi_file_is_valid_and_describes_the_real_answers(api, direct):
    document = api.using().ask("/openapi.json").result
    openapi_spec_validator.validate(document)
    assert json.loads(subprocess.check_output([GATEWAY, "--print-openapi"])) == document

    declared = set()
    for proto in (ROOT / "proto/steadyhand/v1").glob("*.proto"):
        for service in re.findall(r"^service (\w+)", text := proto.read_text(), re.M):
            declared |= {f"/v1/{service}/{rpc}" for rpc in re.findall(r"^  rpc (\w+)", text, re.M)}
    assert declared == {path for path in document["paths"] if re.match("/v1/[A-Z]", path)}
    assert document["paths"][CREATE]["post"]["description"].startswith("Queues a session.")
    for name, schema in document["components"]["schemas"].items():
        assert all(field["description"] for field in schema.get("properties", {}).values()), name
        schema["additionalProperties"] = False

    for method, request in [
        ("Planner/Act", {"name": direct, "actions": [{"screenshot": {}}]}),
        ("Planner/GetSession", {"name": direct}),
        ("Planner/GetSession", {"name": ""}),
        ("Planner/ListPools", {}),
        ("Recorder/ListEvents", {"session": direct}),
        ("Recorder/ListLedger", {}),
        ("Recorder/ListTotals", {}),
    ]:
        answer = api.post(f"/v1/{method}", request)
        described = document["paths"][f"/v1/{method}"]["post"]["responses"]["200"]
        if answer.status != 200:
            described = document["components"]["responses"]["Error"]
        assert (answer.status == 400) == (request == {"name": ""})
        schema = described["content"]["application/json"]["schema"]
        openapi_schema_validator.validate(
            answer.json, schema | {"components": document["components"]}
        )


def test_only_what_changes_nothing_takes_get_and_its_query_is_described(api):
    paths = api.using().ask("/openapi.json").result["paths"]
    changes = {"Respond", "ExportSession", "ResolveSessions", "RetrySession", "DeleteSession"}
    by_get = {path.rpartition("/")[2] for path, verbs in paths.items() if "get" in verbs}
    assert not changes & by_get
    assert {"ListFailureGroups", "ListLedger", "LookUpRequest", "WaitSession"} <= by_get

    query = {each["name"]: each for each in paths["/v1/Recorder/ListSessions"]["get"]["parameters"]}
    assert query["filter.labels"]["style"] == "deepObject"
    assert query["filter.states"]["schema"]["type"] == "array"
    assert query["filter.createdSince"]["schema"]["format"] == "date-time"
    export = paths["/v1/Recorder/ExportSession"]["post"]["responses"]["200"]
    assert list(export["content"]) == ["application/x-tar"]
