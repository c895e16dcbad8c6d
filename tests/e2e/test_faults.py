"""Load, crashes and bad surroundings. tests/bench runs the first two at full size."""

import contextlib
import shutil
import sqlite3
import subprocess
import time

import pytest

from support import load, wire
from support.crashes import Crashes
from support.world import context_of, eventually, replacement_of

FLOOD = "".join(f"src/a.py:{n}:value = needle(argument, {n})\n" for n in range(1, 400))


def problems(world, **options):
    return "\n".join(world.json("status", **options)["problems"])


def assert_agent_works(world, **fields):
    session = f"s{time.monotonic_ns()}"
    world.hook("SessionStart", session=session, **fields)
    assert "eval" in context_of(
        world.tool(
            "PreToolUse",
            "Write",
            {"file_path": f"{fields.get('cwd', world.project)}/a.js", "content": "eval(x)"},
            session=session,
            **fields,
        )
    )


@pytest.fixture
def ruled(world):
    world.write("a.py", "def one(): pass\n")
    world.rules("Never use `eval`")
    return world


@contextlib.contextmanager
def mounted(folder, *arguments):
    folder.mkdir(exist_ok=True)
    subprocess.run(["mount", *arguments, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "-l", folder], check=True)


def test_a_storm_records_each_event_once_under_its_context(world):
    assert load.storm(world, sessions=16, projects=3, events=1500)[2] == 0


def test_kills_lose_nothing_that_was_reported_saved(world):
    (crashes := Crashes(world, seed=1)).run(12)
    assert crashes.saved and len(crashes.lost) == 3


def test_weeks_of_work_are_all_counted_and_keep_the_cache_bounded(world):
    roots = load.enrol_projects(world, 1)
    for week in range(2):
        load.work_a_week(world, roots, week, sessions=36)
    assert world.json("status")["events"] == 2 * 36 * 250
    assert world.json("usage")["totals"]["requests"] == 2 * 36 * (250 // 3)
    assert len(list(world.project.glob(".wolf/cache/bash/*.log"))) == 200


def test_d9_a_reader_left_open_and_a_failing_job_leave_everything_bounded(wolf):
    wolf.write(".git/MERGE_HEAD", "")
    log, sent = wolf.wolf_home / "wolf.db-wal", 0
    with contextlib.closing(sqlite3.connect(f"file:{wolf.wolf_home}/wolf.db?mode=ro", uri=True)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM worktrees").fetchall()
        while log.stat().st_size <= 64 << 20:
            wire.send(
                wolf,
                (
                    wire.tell(wolf.payload("UserPromptSubmit", f"s{n}", prompt=f"Keep {sent} {'long ' * 110}. " * 3))
                    for n in range(200)
                ),
            )
            sent += 200
            wolf.ctl("cron", "run", "memory-consolidation", check=False)
            if wolf.daemon_log().count(" started ") > 1:
                break
        eventually(lambda: wolf.daemon_log().count(" started ") == 2 and load.megabytes([log]) < 64)
    status = wolf.json("status")
    assert status["events"] == sent and "memory-consolidation failed" in status["problems"][0]
    assert (
        wolf.rows("SELECT count(*) FROM jobs WHERE failures") == [(1,)]
        and load.resident_megabytes(wolf.daemon_pid()) < 64
    )


def test_old_records_go_and_their_totals_stay(wolf):
    wire.send(wolf, [wire.tell(wolf.payload("PreCompact"), time.time() - days * 86400) for days in (400, 31, 29)])
    wire.send(wolf, [wire.tell(wolf.payload("UserPromptSubmit", f"s{n}", prompt="Go")) for n in range(5100)])
    eventually(lambda: wolf.json("status")["events"] == 5103)
    wolf.ctl("maintenance")
    assert wolf.rows("SELECT count(*) FROM events") == [(5101,)] and wolf.rows("SELECT count(*) FROM sessions") == [
        (5000,)
    ]
    assert wolf.json("status")["events"] == 5103


def test_a_full_disk(ruled):
    with mounted(ruled.wolf_home, "-t", "tmpfs", "-o", "size=4m", "tmpfs"):
        ruled.ctl("init")
        ruled.run("dd", "if=/dev/zero", f"of={ruled.wolf_home}/filler", check=False)
        assert_agent_works(ruled)
        assert "disk is full" in problems(ruled)
        assert ruled.ctl("handoff", "checkpoint", "--next", "Tests", check=False).returncode == 1
        (ruled.wolf_home / "filler").unlink()
        assert_agent_works(ruled)
        assert "disk is full" not in problems(ruled)
        ruled.close()


@pytest.mark.parametrize("is_stopped_meanwhile", [False, True])
def test_each_event_on_a_full_disk_is_stored_later_or_counted(ruled, is_stopped_meanwhile):
    with mounted(ruled.wolf_home, "-t", "tmpfs", "-o", "size=4m", "tmpfs"):
        ruled.ctl("init")
        ruled.run("dd", "if=/dev/zero", f"of={ruled.wolf_home}/filler", check=False)
        for number in range(50):
            ruled.hook("UserPromptSubmit", session=f"s{number}", prompt="Go")
        assert "holds 50 events" in problems(ruled)
        if is_stopped_meanwhile:
            ruled.ctl("daemon", "stop")
        ruled.hook("Stop")
        ruled.hook("PreCompact")
        (ruled.wolf_home / "filler").unlink()
        ruled.ctl("daemon", "start")
        status = ruled.json("status")
        assert (status["events"], status["spill"]["dropped"]) == ((0, 52) if is_stopped_meanwhile else (52, 0))
        ruled.close()


def change_database(world, sql):
    with contextlib.closing(sqlite3.connect(world.wolf_home / "wolf.db", timeout=30)) as db:
        db.executescript(sql)


def test_a_spill_record_stays_until_its_event_is_stored(wolf):
    wolf.ctl("daemon", "stop")
    wolf.hook("Stop")
    wolf.hook("PreCompact")
    refusal = "BEFORE INSERT ON events WHEN new.name = 'Stop' BEGIN SELECT RAISE(ABORT, 'refused'); END"
    change_database(wolf, f"CREATE TRIGGER refusal {refusal}")
    wolf.ctl("daemon", "start")
    for _ in range(3):
        status = wolf.json("status")
        assert (status["events"], status["spill"]) == (1, {"pending": 1, "dropped": 0})
    change_database(wolf, "DROP TRIGGER refusal")
    status = wolf.json("status")
    assert (status["events"], status["spill"]) == (2, {"pending": 0, "dropped": 0})


def test_a_session_that_cannot_be_read_keeps_its_checkpoint(wolf):
    wolf.hook("UserPromptSubmit", prompt="Rename the billing module")
    wolf.ctl("daemon", "stop")
    change_database(wolf, "UPDATE sessions SET state = '!' || state")
    wolf.ctl("daemon", "start")
    wolf.hook("Stop")
    refused = wolf.ctl("handoff", "checkpoint", "--agent", "claude", "--session", "s1", "--next", "Tests", check=False)
    assert refused.returncode == 1 and "left as it is" in refused.stderr
    assert "a stored session cannot be read" in wolf.daemon_log()
    change_database(wolf, "UPDATE sessions SET state = ltrim(state, '!')")
    assert "Rename the billing module" in context_of(wolf.hook("SessionStart", source="compact"))


def test_a_read_only_project(ruled):
    ruled.ctl("init")
    with mounted(ruled.project, "--bind", "-o", "ro", ruled.project):
        assert_agent_works(ruled)
        assert replacement_of(ruled.bash("grep -rn needle src", FLOOD)) is None
        assert "cannot be written" in eventually(lambda: problems(ruled))
        assert "was left as it is" in ruled.ctl("rule", "add", "Never use `x`", check=False).stderr


def test_a_moved_and_then_deleted_project(ruled):
    ruled.ctl("init")
    ruled.hook("Stop")
    moved = ruled.project.rename(ruled.base / "moved")
    ruled.project = moved
    assert_agent_works(ruled)
    assert ruled.json("status")["events"] == 3 and "/app, which was moved" in ruled.ctl("status").stdout
    assert ruled.json("find", "one")["hits"][0]["path"] == "a.py"
    shutil.rmtree(moved)
    assert ruled.send(ruled.payload("Stop"), cwd=ruled.base) is None
    assert f"{moved}: moved or deleted" in ruled.ctl("status", "--all", cwd=ruled.base).stdout


def test_damage_deep_inside_each_database(ruled):
    ruled.ctl("init")
    ruled.ctl("usage")
    ruled.ctl("daemon", "stop")
    for path in ruled.wolf_home.rglob("*.db"):
        with contextlib.closing(sqlite3.connect(path)) as db:
            # A page that is still in the log would hide the damage.
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            [[page]] = db.execute("SELECT rootpage FROM sqlite_schema WHERE name IN ('events', 'outlines', 'logs')")
        with path.open("r+b") as file:
            file.seek((page - 1) * 4096)
            file.write(b"damaged " * 512)
    ruled.ctl("daemon", "start", check=False)
    eventually(lambda: "was damaged" in problems(ruled) and ruled.daemon_log().count(" started ") == 3)
    assert_agent_works(ruled)
    assert ruled.json("find", "one")["hits"][0]["name"] == "one" and ruled.json("usage")["totals"]["requests"] == 0
    assert len(list(ruled.wolf_home.rglob("*corrupt*.db"))) == 3 and ruled.json("status")["events"] == 2


def test_a_clock_that_was_a_year_ahead(ruled):
    ruled.ctl("init")
    wire.send(
        ruled,
        [
            wire.tell(ruled.payload(event, prompt="Go"), time.time() + 365 * 86400)
            for event in ("UserPromptSubmit", "Stop")
        ],
    )
    assert_agent_works(ruled)
    assert "clock was set back" in ruled.ctl("status").stdout
    for event in ("UserPromptSubmit", "Stop"):
        ruled.hook(event, prompt="Go on")
    assert "clock" not in ruled.ctl("status").stdout


def test_a_client_that_stalls(ruled):
    ruled.ctl("init")
    with wire.connect(ruled) as client:
        client.sendall(wire.tell(ruled.payload("Stop"))[:20])
        assert_agent_works(ruled)
        eventually(lambda: "1 client connected and stalled" in problems(ruled))


def test_a_user_who_is_not_root(ruled):
    ruled.write("b.py", "def two(): pass\n")
    ruled.drop_root()
    ruled.ctl("init")
    assert_agent_works(ruled)
    assert replacement_of(ruled.bash("grep -rn needle src", FLOOD)) and problems(ruled) == ""
    assert ruled.wolf_home.stat().st_mode & 0o777 == 0o700 and ruled.json("find", "two")["hits"]


def test_a_spill_of_the_first_release_is_replayed(wolf):
    wolf.ctl("daemon", "stop")
    frame = wire.tell(wolf.payload("PreCompact"))
    (wolf.wolf_home / f"spill/{1:032}-{len(frame)}.event").write_bytes(frame)
    wolf.ctl("daemon", "start")
    assert wolf.json("status")["events"] == 1
