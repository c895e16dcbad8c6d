"""WOLF_TEST_PLATFORM chooses whose programs these tests run: native (the default), windows or arm."""

import os
import sys
import tempfile
from pathlib import Path

import pytest

from support.platforms import WORLDS

KIND = WORLDS[os.environ.get("WOLF_TEST_PLATFORM", "native")]


def pytest_configure(config):
    if sys.platform == "linux":
        from support import namespace

        with config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
            namespace.isolate()


@pytest.fixture(scope="session")
def machine():
    with KIND.machine() as folder:
        yield folder


@pytest.fixture
def wolf(machine):
    """An enrolled project with one source file, in a folder whose name has a space, a capital and an accent."""
    world = KIND(Path(tempfile.mkdtemp(prefix="My café ", dir=machine)))
    world.write("src/Billing.py", "def settle_up(amount):\n    return amount\n\n\nsettle_up(1)\n")
    world.ctl("init", "--agent", "claude", "--agent", "codex")
    yield world
    world.close()
