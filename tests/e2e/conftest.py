import shutil
import socket
import tempfile
from pathlib import Path

import pytest

from support import namespace
from support.agents import AGENTS
from support.dashboard import Site, chromium, furnish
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
    """An enrolled project, with its daemon running and at rest."""
    world.ctl("init")
    world.await_first_import()
    return world


@pytest.fixture(params=AGENTS, ids=lambda kind: kind.name)
def agent(request, world):
    """Each real agent in turn, in a project that is enrolled for it."""
    world.ctl("init", "--agent", request.param.name)
    return request.param(world)


@pytest.fixture
def zone():
    """The browser's time zone. A test chooses another by taking it as a parameter."""
    return "UTC"


@pytest.fixture
def page(world, zone):
    """A tab of a real browser. A test that provokes a refusal empties `page.errors`."""
    with chromium(world.home) as browser:
        page = browser.new_context(timezone_id=zone).new_page()
        page.errors, page.says_yes = [], True
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept() if page.says_yes else dialog.dismiss())
        yield page
        assert page.errors == []


def site_on_its_own_port(world, **options):
    """The system chooses the port, so that no other test's daemon takes it while this one is stopped."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        world.user_settings(dashboard={"port": probe.getsockname()[1]})
    return Site(world, **options)


@pytest.fixture
def site(world):
    """A person's link to a project with something on every page. Its daemon may be restarted."""
    furnish(world)
    return site_on_its_own_port(world, as_person=True)


@pytest.fixture
def lone_site(wolf):
    """An agent's link to an empty project. Its daemon may be restarted."""
    return site_on_its_own_port(wolf)
