"""What every platform's programs must do, through their real socket or pipe."""

import json
import re
import signal
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest

from support import logs
from support.platforms import ArmWorld
from support.results import flood, module
from support.world import context_of, eventually, replacement_of, shell_result

REAL_DEADLINES = {"WOLF_DEADLINE_MS": None}


def spellings(world, name):
    """Those that lead to the same file."""
    path = world.named(world.project / name)
    if not world.is_windows:
        return [path, name, f"./{name}"]
    return [path, path.replace("\\", "/"), path.lower(), path.upper(), name.replace("/", "\\"), f"\\\\?\\{path}"]


def counts(world):
    status = world.json("status")
    return status["events"], status["spill"]["pending"], status["spill"]["dropped"]


def test_init_registers_the_client_and_uninstall_takes_it_out(wolf):
    registered = wolf.read(".claude/settings.local.json")
    command = json.loads(registered)["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert wolf.file_named(command.strip("'")) == wolf.bin / wolf.file_of("wolf-hook")
    wolf.ctl("init")
    assert wolf.read(".claude/settings.local.json") == registered
    assert "/.claude/settings.local.json" in wolf.read(".git/info/exclude").splitlines()
    assert wolf.json("status")["problems"] == []
    assert "WARN" not in wolf.daemon_log()
    wolf.ctl("uninstall")
    assert not (wolf.project / ".claude/settings.local.json").exists()
    assert not (wolf.project / ".codex/hooks.json").exists()


def test_every_tell_arrives_and_every_ask_is_answered(wolf):
    wolf.ctl("rule", "add", "Never use `parseFloat`.")
    for number in range(60):
        assert wolf.hook("PreCompact", session=f"told{number}") is None
        change = {"file_path": wolf.named(wolf.project / "a.js"), "content": "parseFloat(x)"}
        assert "parseFloat" in context_of(wolf.tool("PreToolUse", "Write", change, session=f"asked{number}"))
    assert counts(wolf) == (120, 0, 0)


@pytest.mark.parametrize(
    "tool, command, name, end",
    [
        ("Bash", "grep -rn needle src", "src/part{0}.py", "\n"),
        ("PowerShell", r"Select-String -Path src\*.py -Pattern needle", r"src\part{0}.py", "\r\n"),
    ],
)
def test_a_flood_is_condensed_and_its_original_opens(wolf, tool, command, name, end):
    output = flood(name=name).replace("\n", end)
    agent = {"CLAUDE_PID": str(wolf.daemon_pid())}
    shown = replacement_of(wolf.tool("PostToolUse", tool, {"command": command}, shell_result(output), env=agent))
    assert shown and shown.startswith("[wolfd] 600 matches in 30 files"), wolf.json("explain")
    assert wolf.file_named(shown.split("Full output: ")[1]).read_bytes().decode() == output


def test_every_spelling_of_a_path_meets_its_rule(wolf):
    wolf.ctl("rule", "add", "Billing is generated.", "--ban-path", "src/Billing.py")
    for number, path in enumerate(spellings(wolf, "src/Billing.py")):
        reply = wolf.tool("PreToolUse", "Write", {"file_path": path, "content": "x"}, session=f"s{number}")
        assert "src/Billing.py is protected" in context_of(reply), path
    removal = {"command": r"Set-Location src; Remove-Item .\Billing.py"}
    assert "src/Billing.py is protected" in context_of(wolf.tool("PreToolUse", "PowerShell", removal, session="p"))


def test_every_spelling_of_a_path_is_one_file_to_the_mirror(wolf):
    text = module()
    wolf.write("src/Steps.py", text)
    first, *others = spellings(wolf, "src/Steps.py")

    def read(path, session):
        file = {"filePath": path, "content": text, "numLines": 241, "startLine": 1, "totalLines": 241}
        given, response = {"file_path": path}, {"type": "text", "file": file}
        reply = wolf.tool("PostToolUse", "Read", given, response, call="r", session=session)
        numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(text.split("\n"), 1))
        call = {"tool_name": "Read", "tool_input": given, "tool_use_id": "r", "tool_response": numbered}
        wolf.hook("PostToolBatch", tool_calls=[call], session=session)
        return context_of(reply)

    for number, other in enumerate(others):
        assert "leaves out" not in read(first, f"s{number}")
        assert "the same as in your read of lines 1-241" in read(other, f"s{number}"), other


def test_every_spelling_of_a_folder_is_one_project(wolf):
    folders = [path for path in spellings(wolf, "src") if "café" in path.lower()]
    for folder in folders:
        wolf.hook("PreCompact", cwd=folder)
    assert counts(wolf) == (len(folders), 0, 0)
    assert len(wolf.rows("SELECT * FROM worktrees")) == 1


def test_recorded_text_holds_no_path_of_the_machine(wolf):
    for number, path in enumerate(path for path in spellings(wolf, "src/Billing.py")[:4] if "café" in path.lower()):
        wolf.ctl("bug", "add", "--error", f"KeyError{number} in {path}", "--fix", f"Pass key {number}.")
    recorded = wolf.read(".wolf/buglog.json")
    assert "KeyError0 in src" in recorded and "café" not in recorded.lower()


def test_events_wait_in_the_spill_and_are_replayed(wolf):
    wolf.ctl("daemon", "stop")
    for event in ("SessionStart", "PreCompact", "Stop"):
        assert wolf.hook(event) is None
    assert len(list((wolf.wolf_home / "spill").glob("*.event"))) == 3
    wolf.ctl("daemon", "start")
    assert counts(wolf) == (3, 0, 0)


def test_a_hook_that_starts_the_daemon_is_answered_and_lets_go_of_its_output(wolf):
    wolf.ctl("rule", "add", "Never use `parseFloat`.")
    wolf.ctl("daemon", "stop")
    (wolf.wolf_home / "stopped").unlink()
    assert "parseFloat" in context_of(wolf.hook("SessionStart", source="startup"))
    assert wolf.json("daemon", "status")["running"]


def test_find_follows_edits(wolf):
    assert "src/Billing.py:1" in wolf.ctl("find", "settle_up").stdout
    wolf.write(
        "src/new/Refunds.py", "from src.Billing import settle_up\r\n\r\ndef give_back():\r\n    settle_up(-1)\r\n"
    )
    assert "src/new/Refunds.py:3" in wolf.ctl("find", "give_back", cwd=wolf.project / "src").stdout
    assert ("src/new/Refunds.py", 4) in {
        (use["path"], use["line"]) for use in wolf.json("refs", "settle_up")["references"]
    }
    for path in spellings(wolf, "src/Billing.py"):
        assert "return amount" in wolf.ctl("show", f"{path}:2").stdout
        assert "settle_up" in wolf.ctl("find", "--file", path).stdout


def test_a_crash_is_noted_and_the_next_hook_starts_a_daemon(wolf):
    wolf.ctl("daemon", "stop")
    with wolf.start("wolfd", stdin=subprocess.DEVNULL) as daemon:
        eventually(wolf.daemon_pid)
        daemon.kill()
    eventually(lambda: not wolf.json("daemon", "status")["running"])
    wolf.hook("SessionStart", source="startup")
    assert counts(wolf) == (1, 0, 0) and "abrupt" in wolf.ctl("status", check=False).stdout


def test_a_restart_keeps_what_was_recorded(wolf):
    wolf.hook("PreCompact")
    before = wolf.daemon_pid()
    wolf.ctl("daemon", "restart")
    wolf.hook("Stop")
    assert wolf.daemon_pid() != before and counts(wolf) == (2, 0, 0)


def test_scans_go_on_while_an_unverified_program_stands_in_the_daemons_place(wolf):
    if isinstance(wolf, ArmWorld):
        pytest.skip("NOT CHECKED: under qemu a program starts only through the script that this test replaces")
    wolf.user_settings(updates={"mode": "off"})
    daemon = wolf.bin / wolf.file_of("wolfd")
    daemon.rename(wolf.bin / "moved")
    daemon.write_text("This is no program.")
    wolf.write("src/late.py", "def arrives_late():\n    pass\n")
    assert "src/late.py:1" in wolf.ctl("find", "arrives_late").stdout


def test_a_second_daemon_leaves_the_first_alone(wolf):
    first = wolf.daemon_pid()
    assert "already running" in wolf.run(*wolf.command("wolfd")).stderr
    assert wolf.daemon_pid() == first


def test_a_damaged_index_is_rebuilt_under_the_running_daemon(wolf):
    wolf.tool("PreToolUse", "Read", {"file_path": wolf.named(wolf.project / "src/Billing.py")})
    # Windows refuses a write to the `-shm` file, in which SQLite holds locks.
    for file in [*wolf.wolf_home.glob("indexes/*.db"), *wolf.wolf_home.glob("indexes/*.db-wal")]:
        with file.open("r+b") as content:
            content.write(b"damage" * 20_000)
    wolf.ctl("scan")
    assert "src/Billing.py:1" in wolf.ctl("find", "settle_up").stdout


def test_a_linked_worktree_is_the_same_project_with_its_own_index(wolf):
    wolf.commit()
    wolf.git("worktree", "add", "-q", second := wolf.base / "second")
    (second / ".git").unlink()
    wolf.write(
        ".git", f"gitdir: {wolf.named(wolf.project / '.git/worktrees/second')}\n".replace("\\", "/"), root=second
    )
    wolf.write("src/only_here.py", "def only_here():\n    pass\n", root=second)
    wolf.hook("PreCompact", cwd=wolf.named(second))
    assert "src/only_here.py:1" in wolf.ctl("find", "only_here", cwd=second).stdout
    assert "src/Billing.py:1" in wolf.ctl("find", "settle_up", cwd=second).stdout
    assert counts(wolf) == (1, 0, 0) and "only_here.py" not in wolf.ctl("find", "only_here", check=False).stdout


def test_the_switch_and_personal_settings_hold(wolf):
    wolf.ctl("rule", "add", "Never use `parseFloat`.")
    change = {"file_path": wolf.named(wolf.project / "a.js"), "content": "parseFloat(x)"}
    wolf.ctl("off", "--for", "1h")
    assert wolf.tool("PreToolUse", "Write", change) is None
    wolf.ctl("on")
    assert "parseFloat" in context_of(wolf.tool("PreToolUse", "Write", change))
    wolf.ctl("config", "set", "reads.duplicate_mode", "deny")
    assert "deny" in wolf.ctl("config", "get", "reads.duplicate_mode").stdout


def test_global_hooks_serve_a_repository_without_a_trace_and_leave_with_wolfd(wolf):
    guest = wolf.make_repository(wolf.base / "guest")
    wolf.write("a.py", "def only_in_guest():\n    pass\n", root=guest)
    wolf.ctl("init", "--global", "--agent", "claude")
    fields = {
        "tool_name": "Bash",
        "tool_input": {"command": "grep -rn needle src"},
        "tool_response": shell_result(flood()),
    }
    reply = wolf.send(wolf.payload("PostToolUse", cwd=wolf.named(guest), **fields))
    assert replacement_of(reply).startswith("[wolfd] 600 matches")
    assert "a.py:1" in wolf.ctl("find", "only_in_guest", cwd=guest).stdout
    assert wolf.git("status", "--porcelain", "--ignored", cwd=guest) == "?? a.py\n"
    wolf.ctl("uninstall", "--self")
    assert not (wolf.home / ".claude/settings.json").exists() and not (wolf.project / ".codex/hooks.json").exists()
    assert not wolf.json("daemon", "status")["running"] and (wolf.wolf_home / "wolf.db").exists()


def test_the_ledger_reads_a_log_of_this_project(wolf):
    logs.write_transcript(wolf, [logs.reply(wolf.named(wolf.project), "m1", tokens=(10, 200, 0, 0, 5))])
    totals = wolf.json("usage")["totals"]
    assert (totals["requests"], totals["input"], totals["cache_read"], totals["output"]) == (1, 10, 200, 5)


def test_the_dashboard_reads_and_writes(wolf):
    opened = wolf.json("dashboard")
    address = urlsplit(opened["url"])
    [project] = parse_qs(address.fragment)["project"]

    def call(route, body=None, token=opened["token"]):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        url = f"http://{address.netloc}/api/{route}project={project}"
        request = urllib.request.Request(url, body and json.dumps(body).encode(), headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
            return response.read().decode()

    assert "src/Billing.py" in call("code/find?query=settle_up&")
    call("rules/add?", {"section": "do-not-repeat", "text": "Never use `eval`."})
    assert "Never use `eval`." in wolf.read(".wolf/cerebrum.md") and "`eval`" in call("rules?")
    with pytest.raises(urllib.error.HTTPError, match="401"):
        call("rules?", token="wrong")


def test_a_client_whose_input_stays_open_still_sends_its_event(wolf):
    with wolf.start("wolf-hook", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        client.stdin.write(json.dumps(wolf.payload("PreCompact")).encode())
        client.stdin.flush()
        assert client.wait(timeout=60) == 0
    assert counts(wolf) == (1, 0, 0)


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="NOT CHECKED: Python cannot suspend a process on Windows")
def test_a_frozen_daemon_holds_nobody_and_loses_nothing(wolf):
    wolf.ctl("daemon", "stop")
    with wolf.start("wolfd", stdin=subprocess.DEVNULL) as daemon:
        eventually(wolf.daemon_pid)
        daemon.send_signal(signal.SIGSTOP)
        try:
            for event in ("Stop", "PreCompact", "Stop", "PreCompact"):
                assert wolf.hook(event, env=REAL_DEADLINES) is None
            assert "does not answer" in wolf.json("status")["problems"][0]
        finally:
            daemon.send_signal(signal.SIGCONT)
        eventually(lambda: counts(wolf) == (4, 0, 0))
        wolf.ctl("daemon", "stop")


def test_no_event_is_lost_in_a_thousand_with_restarts_among_them(wolf):
    def send(number):
        wolf.hook(("PreCompact", "Stop")[number % 2], session=f"s{number % 7}", env=REAL_DEADLINES)
        if number in (300, 600):
            # It waits only ten seconds for the new daemon to catch up, which under qemu can take longer.
            wolf.ctl("daemon", "restart", check=not isinstance(wolf, ArmWorld))

    with ThreadPoolExecutor(4) as clients:
        list(clients.map(send, range(1000)))
    eventually(lambda: counts(wolf)[1] == 0, patience=300)
    assert len(re.findall(r"\bstarted version=", wolf.daemon_log())) == 3
    assert counts(wolf) == (1000, 0, 0)
