"""One project, the database or the whole daemon stalls. Each stall lasts until the test ends it."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess
import time
import uuid
from pathlib import Path

import pytest

from support import stalls
from support.stalls import REAL_DEADLINE
from support.world import context_of, eventually

# Shorter than any of the stalls, and long enough for a busy machine.
SHORT_DEADLINE = {"WOLF_DEADLINE_MS": "4000"}
NO_DEADLINE = {"WOLF_DEADLINE_MS": "3600000"}


def assert_answered(world, root=None):
    for _ in range(10):
        assert stalls.is_answered(world, root or world.project, uuid.uuid4().hex, SHORT_DEADLINE)


def give_up_on(world):
    for _ in range(3):
        assert world.hook("Stop", session="other", env=REAL_DEADLINE) is None


@pytest.fixture
def slow(world):
    """The root of a second project, whose git hangs for as long as its flag exists."""
    stalls.install_slow_git(world, "while [ -e .git/be-slow ]; do sleep 0.05; done")
    root = stalls.enrol_pair(world)
    yield root
    (root / ".git/be-slow").unlink(missing_ok=True)


@pytest.fixture
def hanging_git(world, slow):
    """Enough events wait for git to keep the second project busy for a minute, even with git's time limit."""
    (slow / ".git/be-slow").touch()
    for _ in range(30):
        stalls.ask_git(world, slow)
    eventually((slow / ".git/is-slow").exists)
    return slow


def test_a_git_that_hangs_delays_only_its_own_project(world, hanging_git):
    assert_answered(world)
    status = world.json("status")
    assert (status["events"], status["problems"]) == (10, [])
    assert world.json("find", "one")["hits"][0]["path"] == "a.py"
    assert world.rows("SELECT count(*) FROM events WHERE name = 'PostToolUse'") < [(30,)]

    (hanging_git / ".git/be-slow").unlink()
    eventually(lambda: world.json("status", cwd=hanging_git)["spill"]["pending"] == 0)
    assert world.json("status", cwd=hanging_git)["events"] == 30
    assert_answered(world, hanging_git)


def test_a_stop_keeps_the_events_that_a_stuck_project_has_not_got_to(world, hanging_git):
    for _ in range(5):
        world.hook("PreCompact", cwd=hanging_git)
    world.ctl("daemon", "stop")
    (hanging_git / ".git/be-slow").unlink()
    world.ctl("daemon", "start")
    eventually(lambda: world.json("status", cwd=hanging_git)["spill"]["pending"] == 0)
    assert world.json("status", cwd=hanging_git)["events"] == 35


def test_a_scan_that_cannot_go_on_delays_no_hook_and_no_other_search(world, slow):
    def index_of(lock):
        with contextlib.closing(sqlite3.connect(f"file:{lock.with_suffix('.db')}?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(*) FROM files WHERE path = 'b.py'").fetchone()[0]

    world.write("b.py", "def two(): pass\n", root=slow)
    assert world.json("find", "two", cwd=slow)["hits"]
    [lock] = filter(index_of, world.wolf_home.glob("*/*.lock"))
    with stalls.locked(lock):
        world.write("c.py", "def three(): pass\n", root=slow)
        search = subprocess.Popen([world.bin / "wolfctl", "find", "three"], cwd=slow, env=world.env, stdout=-1)
        assert_answered(world)
        assert_answered(world, slow)
        world.write("d.py", "def four(): pass\n")
        assert world.json("find", "four")["hits"][0]["path"] == "d.py"
    search.communicate()
    assert world.json("find", "three", cwd=slow)["hits"][0]["path"] == "c.py"


def test_a_journal_that_is_locked_holds_up_no_other(world, slow):
    with stalls.locked(slow / ".wolf/cache/files.lock"):
        for root in (slow, world.project):
            world.tool("PostToolUse", "Write", {"file_path": f"{root}/new.py", "content": "x"}, {}, cwd=root)
            world.hook("Stop", cwd=root, env=SHORT_DEADLINE)
        eventually(lambda: "new.py" in world.read(".wolf/memory.md"))
        assert_answered(world, slow)
        assert "new.py" not in (slow / ".wolf/memory.md").read_text()


def test_a_locked_database_costs_no_answer_and_no_event(world, slow):
    with contextlib.closing(sqlite3.connect(world.wolf_home / "wolf.db", timeout=30)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert_answered(world)
        eventually(lambda: "database is locked" in world.daemon_log())
        assert_answered(world)
    status = world.json("status")
    assert (status["events"], status["spill"]["dropped"], status["problems"]) == (20, 0, [])


def test_an_event_that_is_written_after_the_deadline_is_answered(world, slow):
    payload = json.dumps(world.payload("SessionStart", source="startup")).encode()
    options = {"cwd": world.project, "env": world.environment(REAL_DEADLINE), "stdin": -1, "stdout": -1}
    with subprocess.Popen([world.bin / "wolf-hook"], **options) as hook:
        for part in (payload[:30], payload[30:]):
            time.sleep(0.25)
            hook.stdin.write(part)
            hook.stdin.flush()
        # Its stdin stays open, and the event is whole.
        assert hook.wait(timeout=30) == 0
    status = world.json("status")
    assert (status["events"], status["rejected"]) == (1, {})


def test_clients_stop_waiting_for_a_frozen_daemon_until_it_is_back(world, slow):
    with world.frozen_daemon():
        give_up_on(world)
        for event in ("SessionStart", "UserPromptSubmit", "PreCompact"):
            assert world.hook(event, env=NO_DEADLINE) is None
        found = world.ctl("find", "one")
        assert "a.py" in found.stdout and "does not answer" in found.stdout + found.stderr
    assert world.json("status")["events"] == 6
    assert_answered(world)


def test_events_outlive_a_frozen_daemon_that_is_killed(world, slow):
    with world.frozen_daemon() as pid:
        give_up_on(world)
        world.hook("PreCompact")
        world.run("kill", "-9", pid)
    eventually(lambda: not world.json("daemon", "status")["running"])
    assert world.json("status")["events"] == 4
    assert_answered(world)


@pytest.mark.parametrize("is_sent", [True, False], ids=["by socket", "by spill alone"])
def test_a_restore_that_missed_its_deadline_comes_with_the_next_answer(world, slow, is_sent):
    world.hook("UserPromptSubmit", prompt="Rename the billing module")
    world.hook("PreCompact")
    # The socket cannot take this much while nobody reads, so the frame is cut short.
    padding = "" if is_sent else "x" * (2 << 20)
    with world.frozen_daemon():
        assert world.hook("SessionStart", source="compact", padding=padding, env=REAL_DEADLINE) is None
    world.json("status")
    assert "Rename the billing module" in context_of(world.hook("PostToolBatch", tool_calls=[]))
    assert world.hook("PostToolBatch", tool_calls=[]) is None


def test_groks_first_digest_outlasts_a_missed_answer(world, slow):
    def hook(event, env=None, **fields):
        call = {"tool_name": "run_terminal_command", "tool_input": {"command": "ls"}, "tool_use_id": "t"}
        return world.hook(event, hookEventName=event, env=env, **call, **fields)

    assert hook("SessionStart", source="new") is None
    with world.frozen_daemon():
        assert hook("PreToolUse", env=REAL_DEADLINE) is None
    world.json("status")
    assert "Never use `eval`" in context_of(hook("PreToolUse"))
    assert hook("PreToolUse") is None


def test_a_budget_warning_outlasts_a_missed_answer(world, slow):
    world.write(".wolf/STATUS.md", "Many words about the status. " * 2000)
    world.edit(".wolf/STATUS.md", "words", event="PostToolUse")
    with world.frozen_daemon():
        assert world.hook("PostToolBatch", tool_calls=[], env=REAL_DEADLINE) is None
    world.json("status")
    assert "over its budget" in context_of(world.hook("PostToolBatch", tool_calls=[]))
    assert world.hook("PostToolBatch", tool_calls=[]) is None


def test_a_packet_for_the_next_session_outlasts_a_missed_start(world, slow):
    world.hook("UserPromptSubmit", prompt="Rename the billing module")
    packet = world.json("handoff", "export", "--to", "claude")["id"]
    world.ctl("handoff", "import", packet)
    with world.frozen_daemon():
        assert world.hook("SessionStart", session="s2", source="startup", env=REAL_DEADLINE) is None
    world.json("status")
    assert "Rename the billing module" in context_of(world.hook("UserPromptSubmit", session="s2", prompt="Go"))


def test_worktrees_that_were_used_once_give_back_their_descriptors_and_watches(wolf):
    pid = wolf.daemon_pid()

    def descriptors():
        targets = []
        for link in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                targets.append(str(link.readlink()))
        return targets

    wolf.rules("Never use `eval`")
    assert stalls.is_answered(wolf, wolf.project, "kept", {})
    for number in range(300):
        root = wolf.base / f"many/{number}"
        wolf.write(".wolf/config.json", "{}", root=root)
        wolf.hook("SessionStart", session=f"s{number}", cwd=root)
    eventually(lambda: len(descriptors()) < 200 and descriptors().count("anon_inode:inotify") <= 25)
    assert wolf.rows("SELECT count(*) FROM events") == [(301,)]

    # The first project was let go. It still knows what it has said, and notices what changed meanwhile.
    assert not stalls.is_answered(wolf, wolf.project, "kept", {})
    wolf.write("later.py", "def later(): pass\n")
    assert wolf.json("find", "later")["hits"][0]["path"] == "later.py"
    eventually(lambda: descriptors().count("anon_inode:inotify") <= 2, patience=120)


def test_a_restore_that_was_missed_outlasts_a_restart(wolf):
    wolf.hook("UserPromptSubmit", prompt="Add refunds.")
    with wolf.frozen_daemon():
        assert wolf.hook("SessionStart", source="compact", env=REAL_DEADLINE) is None
    eventually(lambda: wolf.json("status")["spill"]["pending"] == 0)
    wolf.ctl("daemon", "restart")
    assert "Add refunds." in context_of(wolf.hook("UserPromptSubmit", prompt="Go on."))
    wolf.ctl("daemon", "restart")
    assert context_of(wolf.hook("UserPromptSubmit", prompt="Go on.")) == ""


def test_a_restart_that_fails_leaves_hooks_free_to_start_the_daemon_and_a_kill_is_noted(wolf):
    assert "abrupt" not in str(wolf.json("status")["notes"])
    with wolf.frozen_daemon() as pid:
        assert "kill -9" in wolf.ctl("daemon", "restart", check=False).stderr
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: not wolf.json("daemon", "status")["running"])
    wolf.hook("SessionStart", source="startup")
    assert wolf.json("daemon", "status")["running"]
    assert "abrupt end" in str(wolf.json("status")["notes"])
