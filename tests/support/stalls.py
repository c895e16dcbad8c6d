"""Ways to make one project slow. Tests hold a stall until they are done; the benchmark lets it take its time."""

import contextlib
import fcntl
import shutil
from collections.abc import Iterator
from pathlib import Path

from .world import World, context_of

REAL_DEADLINE = {"WOLF_DEADLINE_MS": None}
DIFF = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -0,0 +1,400 @@\n" + "".join(
    f"+value_{n} = compute({n})\n" for n in range(400)
)


def enrol_pair(world: World) -> Path:
    """Enrols the world's own project and a second one, which it returns. Each bans `eval`."""
    slow = world.make_repository(world.base / "slow")
    for root in (world.project, slow):
        world.write("a.py", "def one(): pass\n", root=root)
        world.write(".wolf/cerebrum.md", "## Do-Not-Repeat\n\n- Never use `eval`\n", root=root)
        world.ctl("init", cwd=root)
    return slow


def install_slow_git(world: World, wait: str) -> Path:
    """Before the daemon starts. The `git` that it finds runs `wait` in a folder that holds the returned flag."""
    flag = world.base / "slow/.git/be-slow"
    script = (
        f'#!/bin/sh\nif [ -e .git/be-slow ]; then touch .git/is-slow; {wait}; fi\nexec {shutil.which("git")} "$@"\n'
    )
    world.write("tools/git", script, root=world.base).chmod(0o755)
    world.env["PATH"] = f"{world.base}/tools:{world.env['PATH']}"
    return flag


def ask_git(world: World, root: Path) -> None:
    """Sends a result about which the daemon has to ask git, and leaves at the real deadline."""
    world.bash("git diff v1 v2", DIFF, cwd=root, env=REAL_DEADLINE)


def is_answered(world: World, root: Path, session: str, env: dict) -> bool:
    """A new session always has something to hear about this write."""
    write = {"file_path": f"{root}/a.js", "content": "eval(x)"}
    return "eval" in context_of(world.tool("PreToolUse", "Write", write, session=session, cwd=root, env=env))


@contextlib.contextmanager
def locked(*paths: Path) -> Iterator[None]:
    with contextlib.ExitStack() as held:
        for path in paths:
            fcntl.flock(held.enter_context(path.open("a")), fcntl.LOCK_EX)
        yield
