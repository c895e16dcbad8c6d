"""The client and the daemon: delivery, the spill, and there being exactly one."""

import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.spawn import run_once
from support.world import FIXTURES, eventually

REAL_DEADLINE = {"WOLF_DEADLINE_MS": None}


def at_once(count, action):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(action, range(count)))


def starts(world):
    return world.daemon_log().count(" started ")


def test_status_shows_each_event_with_its_latency(wolf):
    wolf.hook("Stop")
    wolf.hook("Stop")
    wolf.hook("NeverHeardOf", novel={"field": [1]})
    status = wolf.json("status")
    assert status["daemon"] == {"running": True, "pid": wolf.daemon_pid(), "version": "0.1.0"}
    assert (status["events"], status["spill"], status["problems"]) == (3, {"pending": 0, "dropped": 0}, [])
    rows = [(hook["agent"], hook["event"], hook["count"], hook["errors"]) for hook in status["hooks"]]
    assert rows == [("claude", "NeverHeardOf", 1, 0), ("claude", "Stop", 2, 0)]
    assert all(hook["max_latency_ms"] > 0 for hook in status["hooks"])


def test_i6_every_captured_payload_gets_silence_or_its_own_fields(wolf):
    payloads = [path for path in (FIXTURES / "payloads/claude").iterdir() if not path.name.startswith("statusLine")]
    for path in payloads:
        payload = json.loads(path.read_text().replace("/home/dev/project", str(wolf.project)))
        if specific := (wolf.send(payload | {"cwd": str(wolf.project)}) or {}).get("hookSpecificOutput"):
            assert payload["hook_event_name"] not in ("Stop", "SubagentStop", "PreCompact", "PostCompact", "SessionEnd")
            assert None not in specific.values() and specific["hookEventName"] == payload["hook_event_name"]


def test_fields_of_any_type_are_tolerated(wolf):
    for odd in (None, 7, "text", [], {}):
        for event in ("PreToolUse", "PostToolUse", "PostToolBatch", "SessionStart"):
            wolf.hook(
                event, session=odd, tool_name="Bash", tool_input=odd, tool_response=odd, tool_calls=odd, source=odd
            )
    wolf.hook("UserPromptSubmit", prompt="cut inside an emoji \ud83d")
    status = wolf.json("status")
    assert (status["events"], status["problems"]) == (21, [])


def test_input_that_is_no_event_is_silent_and_counted(wolf):
    for text in ("", "{", "[]", json.dumps(wolf.payload("Stop", padding="x" * (17 << 20)))):
        assert wolf.send(text) is None
    status = wolf.json("status")
    assert (status["rejected"], status["events"]) == ({"not JSON": 3, "over 16 MiB": 1}, 0)


def test_d1_a_frozen_daemon_never_holds_a_hook_and_loses_nothing(wolf):
    with wolf.frozen_daemon():
        for _ in range(10):
            assert at_once(20, lambda _: wolf.hook("UserPromptSubmit", env=REAL_DEADLINE)) == [None] * 20
        assert wolf.hook("PreCompact", padding="x" * (4 << 20), env=REAL_DEADLINE) is None
    status = wolf.json("status")
    assert (status["events"], status["spill"]["pending"]) == (201, 0)
    assert sum(hook["missed_deadlines"] for hook in status["hooks"]) == 201
    assert "missed its deadline" in status["problems"][0]


def test_d1_a_stdin_that_never_closes_does_not_hold_the_hook(wolf):
    options = {"cwd": wolf.project, "env": wolf.environment(REAL_DEADLINE), "stdin": subprocess.PIPE}
    with subprocess.Popen([wolf.bin / "wolf-hook"], **options) as hook:
        assert hook.wait(timeout=30) == 0
    assert wolf.json("status")["rejected"] == {"stdin stalled": 1}


def test_an_event_that_is_ready_is_kept_however_late_the_hook_runs(wolf):
    env = wolf.environment({"WOLF_DEADLINE_MS": "0"})
    run_once([str(wolf.bin / "wolf-hook")], env, json.dumps(wolf.payload("Stop")).encode())
    status = wolf.json("status")
    assert (status["events"], status["rejected"]) == (1, {})


def test_a_client_that_stalls_or_sends_rubbish_holds_nobody(wolf):
    with socket.socket(socket.AF_UNIX) as stalled, socket.socket(socket.AF_UNIX) as rubbish:
        for client, data in ((stalled, b"WLF\x01\xff\x00\x00\x00half"), (rubbish, b"GET / HTTP/1.1\r\n\r\n")):
            client.connect(str(wolf.wolf_home / "wolfd.sock"))
            client.sendall(data)
        wolf.hook("Stop")
        assert wolf.json("status")["events"] == 1


def test_after_a_stop_hooks_only_spill_and_replay_is_idempotent(wolf):
    wolf.ctl("daemon", "stop")
    assert [wolf.hook("SessionStart"), wolf.hook("Stop"), wolf.hook("SessionEnd")] == [None] * 3
    status = wolf.json("status")
    assert (
        not status["daemon"]["running"] and status["spill"]["pending"] == 3 and "daemon start" in status["problems"][0]
    )
    spill = wolf.wolf_home / "spill"
    assert {path.stat().st_mode & 0o777 for path in spill.iterdir()} == {0o600}
    assert wolf.wolf_home.stat().st_mode & 0o777 == 0o700
    shutil.copytree(spill, wolf.base / "copy")
    wolf.ctl("daemon", "start")
    wolf.ctl("daemon", "stop")
    shutil.copytree(wolf.base / "copy", spill, dirs_exist_ok=True)
    wolf.ctl("daemon", "start")
    status = wolf.json("status")
    assert (status["events"], status["spill"]) == (3, {"pending": 0, "dropped": 0})


def test_a_full_or_torn_spill_counts_its_drops(wolf):
    wolf.ctl("daemon", "stop")
    for number in range(4096):
        (wolf.wolf_home / f"spill/{number:032x}-4.event").write_bytes(b"WLF\x01")
    wolf.hook("Stop")
    assert wolf.json("status")["spill"] == {"pending": 4096, "dropped": 1}
    wolf.ctl("daemon", "start")
    status = wolf.json("status")
    assert status["spill"] == {"pending": 0, "dropped": 4097} and "4097 events dropped" in status["problems"][-1]


def test_d2_fifty_hooks_after_a_kill_start_one_daemon(wolf):
    wolf.kill_daemon()
    assert (wolf.wolf_home / "wolfd.sock").exists()
    at_once(50, lambda number: wolf.hook("Stop", session=f"s{number}"))
    eventually(lambda: wolf.json("daemon", "status")["running"])
    assert (wolf.json("status")["events"], starts(wolf)) == (50, 2)


def test_a_second_daemon_leaves_the_first_alone(wolf):
    pid = wolf.daemon_pid()
    assert "already running" in wolf.run(wolf.bin / "wolfd").stderr
    assert wolf.daemon_pid() == pid


def test_d3_shells_that_differ_reach_one_daemon(world):
    del world.env["WOLF_HOME"]
    world.ctl("init")
    for name in ("a", "b"):
        world.hook("Stop", env=dict.fromkeys(("TMPDIR", "XDG_RUNTIME_DIR", "XDG_DATA_HOME"), str(world.base / name)))
    assert (world.json("status")["events"], starts(world)) == (2, 1)


def test_d3_a_deleted_socket_is_restored(wolf):
    pid = wolf.daemon_pid()
    (wolf.wolf_home / "wolfd.sock").unlink()
    wolf.hook("Stop")
    assert (wolf.json("status")["events"], wolf.daemon_pid()) == (1, pid)


def test_a_home_too_long_for_a_socket_address_works(world):
    world.env["WOLF_HOME"] = str(world.base / ("long" * 40))
    world.ctl("init")
    world.hook("Stop")
    assert world.json("status")["hooks"][0]["max_latency_ms"] is not None


def test_d5_the_daemon_inherits_neither_pipes_nor_settings(wolf):
    wolf.kill_daemon()
    reader, writer = os.pipe()
    wolf.send(wolf.payload("SessionStart"), pass_fds=[writer], env={"OPENWOLF_VISIBILITY": "off", "API_KEY": "secret"})
    os.close(writer)
    os.set_blocking(reader, False)
    assert os.read(reader, 1) == b""
    names = {entry.split("=")[0] for entry in Path(f"/proc/{wolf.daemon_pid()}/environ").read_text().split("\0")}
    assert names == {"HOME", "PATH", "WOLF_HOME", ""}


def test_d6_a_stale_process_id_is_neither_trusted_nor_signalled(wolf):
    wolf.kill_daemon()
    with subprocess.Popen(["sleep", "300"]) as bystander:
        for name in ("wolfd.lock", "wolfd.pid"):
            (wolf.wolf_home / name).write_text(str(bystander.pid))
        assert wolf.ctl("daemon", "status", check=False).returncode == 1
        wolf.ctl("daemon", "stop")
        assert wolf.json("daemon", "start")["pid"] != bystander.pid
        assert bystander.poll() is None
        bystander.kill()


def test_d8_sixty_hooks_at_once_keep_their_sessions(wolf):
    at_once(
        60, lambda number: wolf.hook(("Stop", "PreCompact", "UserPromptSubmit")[number % 3], session=f"s{number % 2}")
    )
    assert wolf.rows("SELECT session, count(*) FROM events GROUP BY 1") == [("s0", 30), ("s1", 30)]


def test_sigterm_commits_what_has_arrived(wolf):
    pid = wolf.daemon_pid()
    wolf.hook("PreCompact")
    os.kill(pid, signal.SIGTERM)
    eventually(lambda: not wolf.json("daemon", "status")["running"])
    assert wolf.json("status")["events"] == 1


def test_no_import_outlasts_a_stop(wolf):
    search = ["pgrep", "--parent", wolf.daemon_pid(), "--full", "--", "--import"]
    with open(wolf.wolf_home / "ledger.lock") as lock:
        # An import waits for this, as it would for a long one before it.
        fcntl.flock(lock, fcntl.LOCK_EX)
        wolf.hook("Stop")
        importer = eventually(lambda: wolf.run(*search, check=False).stdout.strip())
        wolf.ctl("daemon", "stop")
        assert not Path("/proc", importer).exists()


def test_the_daemon_exits_when_its_home_is_removed(wolf):
    command_line = Path(f"/proc/{wolf.daemon_pid()}/exe")
    shutil.rmtree(wolf.wolf_home)
    eventually(lambda: not command_line.exists())
    assert not wolf.wolf_home.exists()


def test_a_daemon_that_cannot_start_says_why_and_hooks_go_on(wolf):
    wolf.ctl("daemon", "stop")
    wolf.run(
        "python3",
        "-c",
        f"import sqlite3; sqlite3.connect('{wolf.wolf_home}/wolf.db').execute('PRAGMA user_version=99')",
    )
    assert "newer release" in wolf.ctl("daemon", "start", check=False).stderr
    assert [wolf.hook("Stop") for _ in range(20)] == [None] * 20
    assert "newer release" in wolf.json("status")["problems"][0]


@pytest.mark.parametrize("text", ['{\n "openwolf": {\n  "enabled": false,}}', '{\n"openwolf":\n{"enabled": "no"}}'])
def test_a_broken_config_means_defaults_and_a_line_in_status(wolf, text):
    wolf.write(".wolf/config.json", text)
    assert wolf.hook("Stop") is None
    status = wolf.json("status")
    assert status["enabled"] and "config.json" in status["problems"][0] and "line 3 column" in status["problems"][0]
    assert wolf.read(".wolf/config.json") == text


def test_a_damaged_database_is_set_aside_and_named(wolf):
    wolf.ctl("daemon", "stop")
    for path in wolf.wolf_home.glob("wolf.db*"):
        path.write_bytes(b"damaged " * 1000)
    wolf.ctl("daemon", "start")
    wolf.hook("Stop")
    status = wolf.json("status")
    [copy] = wolf.wolf_home.glob("wolf.corrupt-*.db")
    assert status["events"] == 1 and str(copy) in status["problems"][0] and copy.read_bytes().startswith(b"damaged")
