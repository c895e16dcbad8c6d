"""Who may call the dashboard's server, and where it listens."""

import contextlib
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.agents import AGENTS
from support.dashboard import Site, routes
from support.world import eventually

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
EVERY = [(*route, {}) for route in routes()] + [("GET", "live", UPGRADE)]


def test_b1_every_route_checks_token_host_origin_and_project(wolf):
    wolf.ctl("init", cwd=(other := wolf.make_repository(wolf.base / "other")))
    site, stranger = Site(wolf), Site(wolf, "--project", cwd=other)
    refusals = [
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer " + "0" * 64}, 401),
        ({"Authorization": f"Bearer {stranger.token}"}, 403),
        ({"Host": f"dashboard.example:{site.port}"}, 403),
        ({"Origin": "http://dashboard.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{site.port + 1}"}, 403),
        ({"Origin": "null"}, 403),
    ]
    assert len(EVERY) > 30
    for method, name, needed in EVERY:
        assert site.call(name, method, headers=needed, project=site.project).status in (101, 200, 400, 422), name
        for headers, status in refusals:
            response = site.call(name, method, headers=needed | headers, project=site.project, token=site.token)
            assert (name, headers, response.status) == (name, headers, status)
    assert [one["name"] for one in stranger.get("projects")["items"]] == ["other"] and len(
        site.get("projects")["items"]
    ) == 2
    assert str(other).encode() in stranger.call("status").body
    assert site.token not in wolf.daemon_log()


def test_a_packet_can_go_to_every_agent_with_hooks(wolf):
    assert {one["agent"] for one in Site(wolf).get("reception")["agents"]} == {agent.name for agent in AGENTS}


def test_every_refusal_is_json(wolf):
    site = Site(wolf)
    refused = [
        (404, "no such route", site.call("nothing")),
        (405, "another method", site.call("rules/add")),
        (400, "page", site.call("rules", page="first")),
        (422, "missing field", site.call("rules/add", "POST")),
        (415, "application/json", site.call("rules/add", "POST", headers={"Content-Type": "text/plain"})),
        (413, "64 KB", site.call("rules/add", "POST", {"text": "x" * 70_000})),
        (400, "upgrade", site.call("live")),
        (401, "wolfctl dashboard", site.call("rules", headers={"Authorization": None})),
    ]
    for status, words, response in refused:
        assert (response.status, response.headers["content-type"]) == (status, "application/json")
        assert words in json.loads(response.body)["error"]


def test_tokens_are_owner_only_and_a_loose_file_is_tightened(wolf):
    site, person = Site(wolf), Site(wolf, as_person=True)
    files = list((wolf.wolf_home / "tokens").iterdir())
    assert len(files) == 2 and all(person.token not in f"{file}{file.read_text()}" for file in files)
    for file in files:
        file.chmod(0o644)
    assert site.get("activity") == person.get("activity") == wolf.json("activity")
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600} and Site(wolf).token == site.token


def test_only_a_token_from_a_persons_terminal_reviews(wolf):
    rule = {"id": wolf.json("rule", "add", "Never use `eval`")["id"], "blocks": True}
    in_agent, person = Site(wolf), Site(wolf, as_person=True)
    in_agent.token = re.search("token=(\\w+)", wolf.at_terminal("dashboard", env={"CLAUDECODE": "1"})[1])[1]
    for action, reviewed in (("approve", True), ("revoke", False)):
        assert [site.call(f"rules/{action}", "POST", rule).status for site in (Site(wolf), in_agent, person)] == [
            403,
            403,
            200,
        ]
        assert wolf.json("rule", "list")["rules"][0]["reviewed"] == reviewed


def test_the_first_load_is_small_and_under_a_strict_policy(wolf):
    site = Site(wolf)
    page = site.call("/")
    assert "default-src 'none'" in page.headers["content-security-policy"] and "unsafe" not in str(page.headers)
    assets = [
        site.call(path, headers={"Accept-Encoding": "gzip"})
        for path in re.findall(r'"(/assets/[^"]+)', page.body.decode())
    ]
    assert [asset.status for asset in assets] == [200] * 3 and sum(len(one.body) for one in [page, *assets]) < 200_000
    assert site.call("rules/add", "POST", {"section": "learnings", "text": "x" * 70_000}).status == 413
    assert site.call("code/file", path="../../etc/passwd").status == 422


def test_a_definition_is_shown_as_wolfctl_shows_it(wolf):
    wolf.write("a.py", "def one(): pass\n")
    shown = json.loads(Site(wolf).call("code/show", target="one\n../../etc/passwd:1").body)
    assert shown["definitions"] == wolf.json("show", "one")["definitions"]
    assert "is not in the index" in shown["failed"][0]["error"]


def test_a_taken_port_is_passed_over_and_only_loopback_is_bound(wolf):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        wolf.user_settings(dashboard={"port": (port := taken.getsockname()[1])})
        wolf.configure(dashboard={"port": 1234, "host": "0.0.0.0"})
        site = Site(wolf)
    assert port < site.port < port + 100
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", site.port))


@contextlib.contextmanager
def open_websocket(site):
    headers = UPGRADE | {"Host": f"127.0.0.1:{site.port}", "Authorization": f"Bearer {site.token}"}
    request = "GET /api/live HTTP/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", site.port)) as connection:
        connection.sendall(f"{request}\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 101"
        yield


def answers(site):
    try:
        return site.call("access").status == 200
    except ConnectionError:
        return False


def restart(world):
    world.ctl("daemon", "restart")


def stop_and_start(world):
    world.ctl("daemon", "stop")
    world.ctl("daemon", "start")


def kill_and_start(world):
    world.kill_daemon()
    world.hook("SessionStart")
    eventually(world.daemon_pid)


@pytest.mark.parametrize("replace_daemon", [restart, stop_and_start, kill_and_start])
def test_the_port_outlasts_the_daemon_while_a_page_is_open(wolf, lone_site, replace_daemon):
    for _ in range(20):
        with open_websocket(lone_site):
            replace_daemon(wolf)
            eventually(lambda: answers(lone_site))
    assert Site(wolf).port == lone_site.port


def test_the_port_outlasts_a_hand_over_while_a_page_is_open(wolf, lone_site):
    newer = wolf.install_in(wolf.base / "newer", "0.9.0")
    with open_websocket(lone_site):
        wolf.send(wolf.payload("Stop"), client=newer / "wolf-hook")
        eventually(lambda: wolf.json("daemon", "status")["version"] == "0.9.0", 90)
        eventually(lambda: answers(lone_site))
    assert Site(wolf).port == lone_site.port


def test_a_port_that_is_held_for_a_moment_is_taken_back_and_hooks_do_not_wait(wolf, lone_site):
    wolf.ctl("daemon", "stop")
    with eventually(lambda: hold(lone_site.port)):
        wolf.ctl("daemon", "start")
        wolf.hook("Stop")
        assert wolf.json("status")["events"] == 1
    eventually(lambda: answers(lone_site))


def test_a_new_link_waits_for_a_held_port_and_moves_only_if_it_stays_held(wolf, lone_site):
    wolf.ctl("daemon", "stop")
    with ThreadPoolExecutor() as pool:
        with eventually(lambda: hold(lone_site.port)):
            wolf.ctl("daemon", "start")
            asked = pool.submit(Site, wolf)
            with pytest.raises(TimeoutError):
                asked.result(timeout=0.5)
        assert asked.result().port == lone_site.port
    wolf.ctl("daemon", "stop")
    with eventually(lambda: hold(lone_site.port)):
        wolf.ctl("daemon", "start")
        moved = Site(wolf)
    assert moved.port > lone_site.port
    restart(wolf)
    assert Site(wolf).port == moved.port


def hold(port):
    with contextlib.suppress(OSError):
        return socket.create_server(("127.0.0.1", port))


def test_idle_connections_cannot_starve_the_hooks(wolf):
    site = Site(wolf)
    with contextlib.ExitStack() as stack:
        for _ in range(700):
            stack.enter_context(socket.create_connection(("127.0.0.1", site.port)))
        wolf.hook("Stop")
        assert wolf.json("status")["events"] == 1
        with open(f"/proc/{wolf.daemon_pid()}/status") as status:
            assert int(re.search(r"FDSize:\s+(\d+)", status.read())[1]) <= 512


def test_an_edit_keeps_a_rules_markdown_or_is_refused(wolf):
    text = "## Do-Not-Repeat\r\n\r\n1. [x] Never use `a` here. <!-- why -->\r\n2. Never use `b`, for these reasons:\r\n   - it is slow\r\n"
    wolf.write(".wolf/cerebrum.md", text)
    site = Site(wolf)
    edits = [{"id": rule["hash"], "text": "Never use `c`."} for rule in site.get("rules")["items"]]
    assert [site.call("rules/edit", "POST", edit).status for edit in edits] == [200, 422]
    assert wolf.read(".wolf/cerebrum.md") == text.replace("`a` here", "`c`")
