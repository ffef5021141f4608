"""The rig, with no session left running between tests, and the tab."""

import pytest

import console_rig

from .tab import Tab


@pytest.fixture(scope="package")
def running_rig():
    with console_rig.start() as rig:
        yield rig


@pytest.fixture(scope="package")
def tab(running_rig):
    return Tab(running_rig)


@pytest.fixture
def rig(running_rig):
    yield running_rig
    running_rig.cancel_all()
