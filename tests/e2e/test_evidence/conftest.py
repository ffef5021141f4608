"""The stack, and the archive of a real session with a refusal and an approval."""

import pytest

import console_rig
import product

from .helpers import HOSTILE, SCREENSHOT, Tenant, unpack


@pytest.fixture(scope="package")
def rig():
    with console_rig.start() as started:
        yield started


@pytest.fixture
def tenant(rig):
    return Tenant(rig)


@pytest.fixture(scope="package")
def office(rig):
    return Tenant(rig)


@pytest.fixture(scope="package")
def archive(office):
    name = office.create(f"Enter the invoice {HOSTILE}", **office.invoice()[1])
    (wait,) = office.waiting(name)["waits"]
    env = office.stack.env | {"STEADYHAND_API_KEY": office.new_key("manager", "read", "approve")}
    manager = console_rig.Rig(product.Product(office.stack.folder, env), None, None)
    response = {"decision": "DECISION_YES", "text": HOSTILE}
    manager.call("Planner/Respond", name=name, waitId=wait["id"], response=response)
    assert office.ended(name)["state"] == "SESSION_STATE_SUCCEEDED"
    return office.export(name)


@pytest.fixture(scope="package")
def members(archive):
    return unpack(archive)


@pytest.fixture(scope="package")
def other(office):
    return unpack(office.export(office.acted(SCREENSHOT, note="Another")))
