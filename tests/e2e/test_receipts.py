"""Receipts: when one exists, and where it shows. The exact limits of time are unit tests, with their own clock."""

import contextlib
import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.agents import Claude, Codex, OpenCode, drive_plugin
from support.terminal import terminal
from support.world import context_of, denial_of

ERROR = "ImportError: cannot import name 'secret_name' from 'ledger.core'"
FOUND, RESTORED = "OpenWolf · Found a previous fix for this error", "OpenWolf · Restored saved context"
FOUND_IN_STATUS_LINE = "wolfd · Found a previous fix for this error"
OLD_SESSIONS = "".join(f"## Session: 2020-01-0{day} 10:00\n\nWork {day}\n\n" for day in range(1, 6))


@pytest.fixture
def known(world):
    world.ctl("init", "--agent", "all")
    world.ctl("bug", "add", "--error", ERROR, "--fix", "Import it from secret_module")
    world.write("check", f'#!/bin/sh\necho "{ERROR}"\nexit 1\n').chmod(0o755)
    return world


def counts(world):
    return world.json("activity")["counts"]


def status_line(world, session="s1", env=None):
    payload = json.dumps({"session_id": session, "cwd": str(world.project)})
    return world.run(world.bin / "wolf-hook", "statusline", input=payload, env=env).stdout


def message(reply):
    return (reply or {}).get("systemMessage")


def test_fifty_processes_claim_one_receipt_once(known):
    known.configure(visibility={"mode": "verbose"})
    known.fail("./check", ERROR)
    with ThreadPoolExecutor(50) as pool:
        assert [text for text in pool.map(lambda _: message(known.hook("Stop")), range(50)) if text] == [FOUND]


def test_retries_subagents_resumes_and_restarts_count_once_and_keep_no_private_text(known):
    for fields in ({}, {}, {"agent_id": "helper"}):
        known.fail("./check", ERROR, **fields)
    known.ctl("daemon", "restart")
    known.hook("SessionStart", source="resume")
    assert "past fix" in context_of(known.fail("./check", ERROR))
    activity = known.json("activity")
    assert activity["counts"] == {"fix-retrieved": 1} and [row["text"] for row in activity["history"]] == [FOUND]
    assert not re.search("secret|check|s1", json.dumps([activity, known.rows("SELECT state FROM receipts")]))


@pytest.mark.parametrize(
    ("mode", "variable", "segment", "at_stop", "recorded"),
    [
        ("quiet", None, FOUND_IN_STATUS_LINE, None, 1),
        ("Verbose", None, "", FOUND, 1),
        ("off", None, "", None, 0),
        ("verbose", "off", "", None, 0),
        ("loud", None, "", None, 0),
    ],
)
def test_modes_change_what_is_shown_and_never_what_the_model_gets(known, mode, variable, segment, at_stop, recorded):
    known.configure(visibility={"mode": mode})
    env = {"OPENWOLF_VISIBILITY": variable}
    assert "past fix" in context_of(known.fail("./check", ERROR, env=env))
    assert (message(known.hook("Stop", env=env)), status_line(known, env=env)) == (at_stop, segment)
    assert sum(counts(known).values()) == recorded
    assert known.json("status")["visibility"] == ("off" if mode == "loud" else mode.lower())


def test_the_segment_belongs_to_its_session_and_stays(known):
    known.fail("./check", ERROR)
    shown = [status_line(known, session) for session in ("other", "s1", "s1", "other")]
    assert shown == ["", FOUND_IN_STATUS_LINE, FOUND_IN_STATUS_LINE, ""]


@pytest.mark.parametrize("place", ["app/.claude/settings.json", ".claude/settings.json", "home/.claude/settings.json"])
def test_a_status_line_of_ones_own_is_never_hidden_or_wrapped(world, place):
    world.write(place, {"statusLine": {"type": "command", "command": "mine"}}, root=world.base)
    assert "wolf-hook statusline" in world.ctl("init").stdout
    assert "statusLine" not in world.read(".claude/settings.local.json")


@pytest.mark.parametrize(
    ("argument", "fields", "shown"), [([], {}, RESTORED), (["codex"], {}, RESTORED), ([], {"hookEventName": "x"}, None)]
)
def test_a_session_gets_one_recovery_message_and_grok_none(known, argument, fields, shown):
    def send(event, **more):
        return message(known.send(known.payload(event, **fields, **more), *argument))

    messages = []
    for request in ("Add refunds", "Add coupons"):
        messages += [send("UserPromptSubmit", prompt=request), send("PreCompact")]
        messages += [send("SessionStart", source="compact")] if shown else []
        messages += [send("PreToolUse", tool_name="Bash"), send("Stop")]
    assert [text for text in messages if text] == ([shown] if shown else [])
    assert counts(known) == {"context-restored": 2, "checkpoint-saved": 2}


def test_a_preview_is_no_receipt_and_an_archival_has_its_count(known):
    known.write(".wolf/memory.md", OLD_SESSIONS)
    known.ctl("memory", "archive", "--dry-run")
    assert counts(known) == {}
    known.ctl("memory", "archive")
    assert status_line(known) == "wolfd · Archived 4 old sessions · restorable"


def test_a_denial_is_recorded_and_not_repeated_in_the_terminal(known):
    known.configure(visibility={"mode": "verbose"}, reads={"duplicate_mode": "deny"})
    read = {"file_path": str(known.write("a.txt", "some text\n"))}
    known.tool("PostToolUse", "Read", read, {"type": "text", "file": {"content": "some text\n"}})
    assert "unchanged" in denial_of(known.tool("PreToolUse", "Read", read))
    assert (counts(known), known.hook("Stop"), status_line(known)) == ({"read-denied": 1}, None, "")


def test_a_write_that_fails_or_waits_for_a_lock_is_no_receipt(known):
    known.hook("UserPromptSubmit", prompt="Add refunds")
    counts(known)
    with contextlib.closing(sqlite3.connect(known.wolf_home / "wolf.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert known.ctl("handoff", "checkpoint", "--next", "Tests", check=False).returncode == 1
        assert "past fix" in context_of(known.fail("./check", ERROR, env={"WOLF_DEADLINE_MS": "2000"}))
        db.execute("ROLLBACK")
    known.write(".wolf/memory.md", OLD_SESSIONS)
    known.write(".wolf/archive", "in the way")
    assert known.ctl("memory", "archive", check=False).returncode == 1
    assert set(counts(known)) <= {"fix-retrieved"}
    known.ctl("handoff", "checkpoint", "--next", "Tests")
    assert counts(known)["checkpoint-saved"] == 1


def test_a_reply_that_is_never_printed_gives_its_receipt_back(known):
    known.configure(visibility={"mode": "verbose"})
    known.fail("./check", ERROR)
    known.run("sh", "-c", f"{known.bin}/wolf-hook >/dev/full", input=json.dumps(known.payload("Stop")))
    assert message(known.hook("Stop")) == FOUND


@pytest.mark.parametrize("tui", ["working", "missing", "throwing", "rejecting", "hanging"])
def test_one_toast_and_silence_where_the_tui_fails(known, tui):
    call = {"tool": "bash", "sessionID": "s1", "callID": "c", "args": {"command": "./check"}}
    events = [
        ["event", {"event": {"type": f"session.{n}", "properties": {"sessionID": "s1"}}}, None]
        for n in ("error", "idle")
    ]
    done = drive_plugin(known, [["tool.execute.after", call, {"output": ERROR, "metadata": {"exit": 1}}], *events], tui)
    assert done["toasts"] == ([FOUND] if tui == "working" else []) and counts(known) == {"fix-retrieved": 1}


def test_the_model_gets_the_same_requests_in_every_mode(agent):
    world, sent = agent.world, {}
    world.ctl("bug", "add", "--error", ERROR, "--fix", "Import it from elsewhere")
    world.write("check", f'#!/bin/sh\necho "{ERROR}"\nexit 1\n').chmod(0o755)
    for mode in ("off", "verbose", "quiet"):
        world.configure(visibility={"mode": mode})
        exchanges = agent.run([agent.shell("./check") | {"usage": agent.overflow}, agent.shell("./check")])
        texts = exchanges.texts() + exchanges.texts("compact")
        sent[mode] = [re.sub(r"\b[\w-]*\d[\w.-]*", "N", text) for text in texts]
    assert sent["off"] == sent["quiet"] == sent["verbose"] and "past fix" in "".join(sent["off"])
    assert "OpenWolf ·" not in "".join(sent["verbose"]) and counts(world)["fix-retrieved"] == 2


@pytest.mark.parametrize(
    ("kind", "ready", "shown"),
    [(Claude, "❯", FOUND_IN_STATUS_LINE), (Codex, "›", RESTORED), (OpenCode, "Ask anything", FOUND)],
)
def test_a_receipt_renders_in_the_real_terminal(known, kind, ready, shown):
    agent = kind(known)
    steps = [agent.shell("./check") | ({"usage": agent.overflow} if kind is Codex else {}), {"text": "Finished."}]
    with agent.serving(steps) as (_, settings), terminal(known, agent.interactive, settings) as screen:
        screen.wait_for(ready)
        screen.enter("Run the check")
        screen.wait_for(shown)
