import shutil
import tempfile
from pathlib import Path

import pytest

from support import namespace
from support.agents import AGENTS
from support.world import World


def pytest_configure(config):
    with config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        namespace.isolate()


@pytest.fixture
def world():
    """A home and a repository in which nothing has been set up."""
    world = World(Path(tempfile.mkdtemp(prefix="wolfd-")).resolve())
    yield world
    world.close()
    shutil.rmtree(world.base)


@pytest.fixture
def wolf(world):
    """An enrolled project with its daemon running."""
    world.ctl("init")
    return world


@pytest.fixture(params=AGENTS, ids=lambda kind: kind.name)
def agent(request, world):
    """Each real agent in turn, in a project that is enrolled for it."""
    world.ctl("init", "--agent", request.param.name)
    return request.param(world)
