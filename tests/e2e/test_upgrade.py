"""Newer releases. They are the real programs, with another number in their release marker."""

import contextlib
import hashlib
import itertools
import json
import os
import sqlite3
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.spawn import run_once
from support.world import REPOSITORY, eventually

READY = "OpenWolf 0.9.0 · Ready for new sessions"


@pytest.fixture
def installed(world):
    world.bin = world.install_in(world.base / "bin")
    world.ctl("init")
    world.hook("Stop")
    return world


def running(world):
    return world.json("daemon", "status")["version"]


def archive(world, release, change=lambda folder: None, tamper=lambda folder: None):
    change(folder := world.install_in(world.base / "release/bin", release))
    sums = "".join(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  bin/{file.name}\n" for file in folder.iterdir())
    world.write("SHA256SUMS", sums, root=folder.parent)
    tamper(folder)
    with tarfile.open(path := world.base / "release.tar.gz", "w:gz", compresslevel=1) as packed:
        packed.add(folder.parent, "wolfd")
    return path


def replace_programs(world, folder):
    for file in folder.iterdir():
        os.replace(file, world.bin / file.name)


def break_migration(folder):
    """Its first migration of a new ledger fails."""
    (folder / "wolfd").write_bytes(
        (folder / "wolfd").read_bytes().replace(b"CREATE TABLE threads", b"CREATE TABLX threads")
    )


def test_an_upgrade_under_a_stream_of_hooks_loses_none(installed):
    settings, done = installed.read(".claude/settings.local.json"), threading.Event()
    release, env = archive(installed, "0.9.0"), installed.environment({"WOLF_DEADLINE_MS": None})

    def stream(session):
        turns = itertools.takewhile(lambda _: not done.wait(0.01), itertools.cycle(["PostToolBatch", "PreCompact"]))
        payloads = (json.dumps(installed.payload(event, session)).encode() for event in turns)
        return len([run_once([str(installed.bin / "wolf-hook")], env, payload) for payload in payloads])

    with ThreadPoolExecutor() as pool:
        streams = [pool.submit(stream, session) for session in "ab"]
        try:
            installed.ctl("upgrade", "--from", release)
            eventually(lambda: running(installed) == "0.9.0", 90)
        finally:
            done.set()
    assert installed.json("status")["events"] == 1 + sum(one.result() for one in streams)
    assert [installed.hook("Stop"), installed.hook("Stop")] == [{"systemMessage": READY}, None]
    assert (
        installed.read(".claude/settings.local.json") == settings
        and installed.json("self-update", "--status")["update"] is None
    )


def test_d4_old_and_new_clients_cause_one_handover(wolf):
    clients = [wolf.bin, wolf.install_in(wolf.base / "newer", "0.9.0")]
    for number in range(120):
        wolf.send(wolf.payload("Stop" if number % 3 else "PreCompact"), client=clients[number % 2] / "wolf-hook")
    eventually(lambda: running(wolf) == "0.9.0")
    with wolf.frozen_daemon():
        wolf.hook("Stop", env={"WOLF_DEADLINE_MS": "20"})
    assert (wolf.json("status")["events"], wolf.daemon_log().count(" started "), running(wolf)) == (121, 2, "0.9.0")


@pytest.mark.parametrize(("mode", "release"), [("notify", "0.9.0"), ("compatible", "9.0.0")])
def test_a_mode_that_leaves_the_switch_to_the_person(installed, mode, release):
    installed.user_settings(updates={"mode": mode})
    installed.configure(updates={"mode": "all"})
    replace_programs(installed, installed.install_in(installed.base / "newer", release))
    assert eventually(lambda: installed.hook("Stop")) == {"systemMessage": f"OpenWolf {release} · Update available"}
    assert running(installed) != release and "daemon restart" in installed.ctl("status").stdout
    installed.user_settings(updates={"mode": "all"})
    eventually(lambda: running(installed) == release)


def test_off_installs_what_is_asked_for_and_switches_only_on_a_restart(installed):
    installed.user_settings(updates={"mode": "off"})
    assert "daemon restart" in installed.ctl("upgrade", "--from", archive(installed, "0.9.0")).stdout
    assert installed.hook("Stop") is None and running(installed) != "0.9.0"
    assert installed.json("daemon", "restart")["version"] == "0.9.0"


def test_a_failed_candidate_in_place_leaves_the_daemon_and_the_data(installed):
    pid, newer = installed.daemon_pid(), installed.install_in(installed.base / "newer", "0.9.0")
    break_migration(newer)
    replace_programs(installed, newer)
    [problem] = eventually(lambda: installed.json("status")["problems"])
    assert "0.9.0 failed its self-test" in problem and "ledger.db" in problem
    assert installed.json("cron", "run", "usage-refresh")["jobs"][0]["failures"] == 0
    assert (installed.daemon_pid(), installed.hook("Stop"), installed.json("status")["events"]) == (pid, None, 2)


@pytest.mark.parametrize(
    ("release", "options", "reason"),
    [
        ("0.9.0", {"change": break_migration}, "failed its self-test"),
        ("0.9.0", {"change": lambda folder: (folder / "wolf-hook").write_text("#!/bin/sh\nexit 2")}, "wolf-hook ended"),
        ("0.9.0", {"tamper": lambda folder: (folder / "wolfctl").write_text("other")}, "does not match"),
        ("0.9.0", {"tamper": lambda folder: (folder / "wolfd").unlink()}, "no bin/wolfd"),
        ("0.0.1", {}, "older"),
    ],
)
def test_a_bad_archive_replaces_nothing(installed, release, options, reason):
    before = {file: file.stat().st_ino for file in installed.bin.iterdir()}
    refusal = installed.ctl("upgrade", "--from", archive(installed, release, **options), check=False)
    assert refusal.returncode == 1 and reason in refusal.stderr
    assert {file: file.stat().st_ino for file in installed.bin.iterdir()} == before
    assert ("self-test" in refusal.stderr) == ("self-test" in installed.ctl("status", check=False).stdout)


def test_an_old_database_is_backed_up_and_a_newer_one_is_refused_untouched(world):
    world.wolf_home.mkdir()
    with contextlib.closing(sqlite3.connect(path := world.wolf_home / "wolf.db")) as db:
        first = (REPOSITORY / "migrations/001_events.sql").read_text()
        db.executescript(f"{first} INSERT INTO rejected_input VALUES ('p', 'kept', 1, x'00'); PRAGMA user_version = 1")
    world.ctl("init")
    [backup] = world.wolf_home.glob("wolf.before-*.db")
    assert (
        world.rows("SELECT reason FROM rejected_input")
        == world.rows("SELECT reason FROM rejected_input", backup.stem)
        == [("kept",)]
    )
    world.ctl("daemon", "stop")
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    assert "a newer release of wolfd wrote it" in world.ctl("daemon", "start", check=False).stderr
    assert world.hook("Stop") is None and path.read_bytes() == before
