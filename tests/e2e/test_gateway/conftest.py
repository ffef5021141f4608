"""The stack, and sessions on it."""

import pytest

import product
from curl import Curl

from .helpers import look

SCRIPT = """
conversations:
  - match: Give up
    turns: [{calls: [{name: give_up, input: {reason: It is locked.}}]}]
  - match: Post
    turns:
      - calls: [{name: key, input: {text: F5}}]
      - calls: [{name: give_up, input: {reason: No voucher is shown.}}]
  - turns: [{text: Done.}]
"""


@pytest.fixture(scope="package")
def stack():
    with product.start(SCRIPT, config="tenants: {small: {max_queued: 1}}") as started:
        yield started


@pytest.fixture
def api(stack):
    return Curl(stack.env["STEADYHAND_GATEWAY"], stack.env["STEADYHAND_API_KEY"])


@pytest.fixture
def direct(api):
    """A session that has its desktop, and stays quiet."""
    name = api.call("Planner/CreateSession", spec={"mode": "MODE_DIRECT"})["name"]
    look(api, name)
    yield name
    api.call("Planner/CancelSession", name=name)
    api.call("Planner/WaitSession", name=name)


@pytest.fixture
def quiet(api):
    """A session that needs no desktop, and stays quiet."""
    name = api.call("Planner/CreateSession", spec={"mode": "MODE_PREDICT"})["name"]
    yield name
    api.call("Planner/CancelSession", name=name)
