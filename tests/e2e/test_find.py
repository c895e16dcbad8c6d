"""Asking the index: find, map and MCP."""

import json
import re
import sys

import pytest

from support.claude import call, run_claude
from support.world import REPOSITORY


@pytest.fixture
def shop(world):
    files = {
        "src/upload.py": '"""Sends files to storage."""\nfrom src import core\n\ndef retry_with_backoff(job):\n    return "timeout"\n',
        "src/config.py": "from src import core\n\nclass ConfigParser:\n    def parse_header(self):\n        pass\n",
        "src/core.py": "def boot():\n    pass\n",
        "src/island.py": "from src import reef\n",
        "src/reef.py": "def coral():\n    pass\n",
        "tests/test_config.py": "def parse_header():\n    ConfigParser().parse_header()\n",
        "docs/guide.md": "# Guide\n\nConfigParser parse_header ConfigParser retry\n",
    }
    for name, text in files.items():
        world.write(name, text)
    world.ctl("init")
    return world


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("ConfigParser", "src/config.py:3-5 class ConfigParser ~18"),
        ("parse_header", "src/config.py:4-5 method ConfigParser.parse_header"),
        ("ConfigParser.parse_header()", "src/config.py:4-5"),
        ("retry_with", "Nothing is named retry_with. Near matches:\nsrc/upload.py:4-5"),
        ("backoff retry", "src/upload.py:4-5"),
        ("src/core.py", "src/core.py:1-2 file core.py"),
        ("Fix the timeout when sending files", "src/upload.py:4-5 function retry_with_backoff"),
        ("job", "src/upload.py:4-5 parameter retry_with_backoff(job)"),
        ('foo-bar: "x AND (', "Nothing matches."),
    ],
)
def test_each_kind_of_query_puts_the_definition_first(shop, query, first):
    assert shop.ctl("find", query).stdout.startswith(first)


def test_json_has_ids_and_marks_a_name_that_nothing_has(shop):
    known, unknown = shop.json("find", "boot"), shop.json("find", "Reef.boot")
    assert (known["hits"][0]["id"], known["unknown_name"]) == ("src/core.py#boot", None)
    assert (unknown["hits"][0]["id"], unknown["unknown_name"]) == ("src/core.py#boot", "Reef.boot")


def test_bad_questions_say_what_to_do(shop):
    for arguments, advice in [
        (["find", " "], "Give a name"),
        (["find", "x" * 5000], "over 4096 bytes"),
        (["find", "--file", "../outside.py"], "not in the index"),
        (["map", "--budget", "0"], "from 1 to"),
    ]:
        done = shop.ctl(*arguments, check=False)
        assert done.returncode == 1 and advice in done.stderr


def test_find_is_capped_and_a_map_never_exceeds_its_budget(wolf):
    for number in range(60):
        wolf.write(f"{'long_folder_name/' * 12}m{number}.py", "def common(): pass\n")
    assert 2500 < len(wolf.ctl("find", "common").stdout) <= 3500
    for budget in (1, 70, 500, 2000):
        assert budget - 90 < len(wolf.json("map", "--budget", str(budget))["text"]) / 3.5 <= budget


def test_a_map_follows_imports_the_focus_and_this_sessions_files(shop):
    def top(*arguments, **options):
        return {file["path"] for file in shop.json("map", *arguments, **options)["files"][:2]}

    assert "src/core.py" in top() and "src/reef.py" in top("--focus", "coral")
    for session, name in (("mine", "src/island.py"), ("other", "src/upload.py")):
        response = {"type": "text", "file": {"content": shop.read(name)}}
        shop.tool("PostToolUse", "Read", {"file_path": str(shop.project / name)}, response, session=session)
    assert top(env={"CLAUDE_CODE_SESSION_ID": "mine"}) == {"src/island.py", "src/reef.py"}
    assert top() == {"src/upload.py", "src/core.py"}


@pytest.mark.parametrize("daemon", ["running", "stopped", "dead"])
def test_d7_a_sandbox_gets_stored_answers_and_starts_no_daemon(shop, daemon):
    pid = shop.daemon_pid()
    if daemon == "stopped":
        shop.ctl("daemon", "stop")
    elif daemon == "dead":
        shop.kill_daemon()
    sandbox = ["unshare", "-rm", sys.executable, REPOSITORY / "tests/support/sandbox.py", shop.wolf_home]
    for command in (["find", "boot"], ["map"]):
        done = shop.run(*sandbox, shop.bin / "wolfctl", *command)
        assert "src/core.py" in done.stdout and re.search("sandbox.*may be stale", done.stderr)
    assert shop.daemon_pid() == (pid if daemon == "running" else None)


def test_with_the_daemon_stopped_a_changed_file_is_called_stale(shop):
    shop.ctl("daemon", "stop")
    shop.write("src/core.py", "\n\ndef boot(): pass\n")
    answer = shop.json("find", "boot")
    assert answer["hits"][0]["start"] == 1 and "Changed since they were indexed: src/core.py." in answer["stale"]


def test_claude_uses_the_registered_mcp_server(shop):
    theirs = shop.write(".mcp.json", {"mcpServers": {}, "note": "mine"}).read_text()
    shop.ctl("init", "--mcp")
    steps = [
        call("mcp__wolfd__find", query="retry backoff"),
        call("mcp__wolfd__outline", path="src/config.py"),
        call("mcp__wolfd__map", budget=200),
        call("mcp__wolfd__outline", path="missing.py"),
        call("mcp__wolfd__bug_add", error="KeyError: 'payer'", fix="Open the file as utf-8-sig"),
        call("mcp__wolfd__bug_search", query="payer"),
        call("mcp__wolfd__bug_list"),
        call("mcp__wolfd__bug_remove", id="bug-007"),
        call("mcp__wolfd__show", names=["boot", "absent"]),
        call("mcp__wolfd__refs", name="boot"),
        call("mcp__wolfd__impact"),
    ]
    shop.write(".wolf/buglog.json", {"bugs": [{"id": "bug-007", "error_message": "Stale lock", "fix": "Remove it"}]})
    found, outline, overview, missing, _, searched, listed, _, shown, uses, impact = run_claude(shop, steps).results()
    assert uses.strip() == shop.ctl("refs", "boot").stdout.strip() and "symbols touched" in impact
    assert "1\tdef boot():" in shown and "nothing is named absent" in shown
    assert "utf-8-sig" in searched and "Stale lock" not in searched and "Stale lock" in listed
    assert [bug["fix"] for bug in shop.json("bug", "list")["bugs"]] == ["Open the file as utf-8-sig"]
    assert "src/upload.py:4-5" in found and "def parse_header(self)" in outline
    assert "src/core.py" in overview and "not in the index" in missing
    shop.ctl("uninstall")
    assert shop.read(".mcp.json") == theirs
    shop.ctl("init", "--mcp", "--shared")
    assert json.loads(shop.read(".mcp.json"))["mcpServers"]["wolfd"]["command"] == "wolfctl"
