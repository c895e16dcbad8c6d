"""`kill -9` at a random point of each kind of work. Tests run a few, and the benchmark 200."""

import contextlib
import itertools
import json
import os
import random
import signal
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from .load import SOURCE
from .logs import lines, reply
from .spawn import run_once
from .world import REPOSITORY, eventually


class Crashes:
    def __init__(self, world, seed):
        self.world, self.chance = world, random.Random(seed)
        self.lost, self.hooks_ms, self.saved, self.requests, self.cut_short = [], [], [], 0, 0
        self.usual_seconds = {}
        world.ctl("init")

    def run(self, kills):
        kinds = [self.events, self.scan, self.usage_import, self.rewrite, self.archival, self.migration]
        # The first of each kind runs to its end, which shows how long there is to kill it in.
        for number, kind in zip(range(kills + len(kinds)), itertools.cycle(kinds)):
            kind(number)
            self.check()

    def interrupt(self, kind, *argv, victim=None, is_done=None, env=None):
        """Kills the command with its children, or else `victim`. Returns whether it had reported success."""
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
        started = time.perf_counter()
        with subprocess.Popen(argv, cwd=self.world.project, env=self.world.environment(env), **streams) as process:
            if kind not in self.usual_seconds:
                eventually(is_done) if is_done else process.wait()
                self.usual_seconds[kind] = time.perf_counter() - started
                process.kill()
            else:
                time.sleep(self.chance.random() * self.usual_seconds[kind])
                os.kill(victim or -process.pid, signal.SIGKILL)
                self.cut_short += not is_done() if is_done else process.wait() != 0
        return process.returncode == 0

    def ctl(self, kind, *arguments, **options):
        return self.interrupt(kind, self.world.bin / "wolfctl", *arguments, **options)

    def events(self, number):
        world, done, session = self.world, threading.Event(), f"s{number}"
        env, payload = (
            world.environment({"WOLF_DEADLINE_MS": None}),
            json.dumps(world.payload("PreCompact", session)).encode(),
        )

        def stream():
            return [run_once([str(world.bin / "wolf-hook")], env, payload) for _ in iter(done.is_set, True)]

        def checkpoints():
            for step in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
                name = f"{session}-{step}"
                if (
                    world.ctl(
                        "handoff", "checkpoint", "--agent", "claude", "--session", name, "--next", name, check=False
                    ).returncode
                    == 0
                ):
                    yield name

        pid = world.json("daemon", "start")["pid"]
        with ThreadPoolExecutor() as pool:
            # Checkpoints force commits, so the tells' own losses are worst without them.
            sent, saved = pool.submit(stream), pool.submit(list, checkpoints() if number % 12 else [])
            time.sleep(0.05 + self.chance.random() * 0.2)
            os.kill(pid, signal.SIGKILL)
            time.sleep(0.05)
            done.set()
        world.ctl("daemon", "start")
        lost = set(saved.result()) - {row[0] for row in world.rows("SELECT session FROM sessions")}
        assert not lost, lost
        [(recorded,)] = world.rows(f"SELECT count(*) FROM events WHERE session = '{session}'")
        assert recorded <= len(sent.result())
        self.lost.append(len(sent.result()) - recorded)
        self.hooks_ms += sent.result()
        self.cut_short += number > 0

    def scan(self, number):
        self.world.ctl("daemon", "stop")
        for copy, source in itertools.product(range(8), SOURCE.glob("*.rs")):
            self.world.write(f"part{copy}/{source.name}", f"{source.read_text()}\nfn round_{number}_end() {{}}\n")
        self.ctl("scan", "scan")
        self.world.ctl("daemon", "start")
        assert self.world.json("find", f"round_{number}_end")["hits"][0]["name"] == f"round_{number}_end"
        self.world.ctl("scan", "--check")

    def usage_import(self, number):
        for part in range(4):
            rows = [
                reply(self.world.project, f"{number}-{part}-{n}", n, session=f"{number}-{part}") for n in range(800)
            ]
            self.world.write(f".claude/projects/p/{number}-{part}.jsonl", lines(rows), root=self.world.home)
            self.requests += len(rows)
        self.ctl("import", "usage")
        assert self.world.json("usage")["totals"]["requests"] == self.requests

    def rewrite(self, number):
        text = f"Never use `banned_{number}`"
        if self.ctl(
            "rewrite", *(["rule", "add", text] if number % 12 < 6 else ["bug", "add", "--error", text, "--fix", "None"])
        ):
            self.saved.append(text)

    def archival(self, number):
        notes = [f"Note {number}.{n}." for n in range(12)]
        blocks = "".join(f"## Session: 2020-01-01 10:00\n\n{note}\n\n" for note in notes)
        self.world.write(".wolf/memory.md", self.world.read(".wolf/memory.md") + f"\n{blocks}")
        self.saved += notes
        self.ctl("archival", "cron", "run", "memory-consolidation", victim=self.world.daemon_pid())
        self.world.ctl("daemon", "start")

    def migration(self, number):
        (home := self.world.base / f"old{number}").mkdir()
        with contextlib.closing(sqlite3.connect(home / "wolf.db")) as db:
            db.executescript(
                (REPOSITORY / "migrations/001_events.sql").read_text()
                + "PRAGMA user_version = 1; PRAGMA journal_mode = WAL"
            )
            db.executemany(
                "INSERT INTO rejected_input VALUES ('p', ?, 1, x'00')", ([f"{n:040}"] for n in range(20_000))
            )
            db.commit()
        env = {"WOLF_HOME": str(home)}
        self.interrupt("migration", self.world.bin / "wolfd", env=env, is_done=(home / "wolfd.sock").exists)
        for verb in ("start", "stop"):
            self.world.ctl("daemon", verb, env=env, cwd=home)
        [backup] = home.glob("wolf.before-*.db")
        for path in (home / "wolf.db", backup):
            assert (
                query(path, "SELECT count(*) FROM rejected_input") == 20_000
                and query(path, "PRAGMA integrity_check") == "ok"
            )

    def check(self):
        for path in self.world.wolf_home.rglob("*.db"):
            assert "corrupt" not in path.name and query(path, "PRAGMA integrity_check") == "ok", path
        json.loads(self.world.read(".wolf/buglog.json"))
        assert self.world.read(".wolf/anatomy.md").endswith("\n")
        journal = self.world.read(".wolf/memory.md")
        archived = [
            path.read_text() for path in self.world.project.glob(".wolf/archive/memory/*.md") if path.stem in journal
        ]
        kept = "".join([journal, *archived, self.world.read(".wolf/cerebrum.md"), self.world.read(".wolf/buglog.json")])
        assert [text for text in self.saved if text not in kept] == []
        assert ".tmp" not in self.world.git("status", "--porcelain", "-uall")


def query(path, sql):
    with contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchone()[0]
