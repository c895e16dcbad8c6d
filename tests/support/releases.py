"""What a release stored, kept as an archive with that release's own answers about it.

To add one, build the release and run, in `tests`: python3 -m support.releases FOLDER-OF-ITS-PROGRAMS NAME
"""

import contextlib
import fcntl
import json
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import logs, namespace
from .results import Context, flood
from .world import FIXTURES, World

# What is stored names its folders, so it is made and opened at one path, inside the tests' own mount namespace.
PLACE = Path("/mnt")
RELEASES = FIXTURES / "releases"
SPILLED_PROMPT = "Round each share to whole cents."


@contextlib.contextmanager
def world_in_place() -> Iterator[World]:
    with open(__file__) as turn, tempfile.TemporaryDirectory() as folder:
        # Tests that run side by side share the namespace, and so the place.
        fcntl.flock(turn, fcntl.LOCK_EX)
        subprocess.run(["mount", "--bind", folder, PLACE], check=True)
        try:
            world = World(PLACE)
            with contextlib.closing(world):
                yield world
        finally:
            subprocess.run(["umount", "--lazy", PLACE], check=True)


def answers(world: World) -> dict[str, object]:
    """What a person would ask, where the answer does not change with the date."""
    return {
        "rules": world.json("rule", "list"),
        "fixes": world.json("bug", "list"),
        "packets": world.json("handoff", "list")["packets"],
        "usage": world.json("usage", "--by", "session"),
        "families": world.json("report")["families"],
        "found": world.json("find", "settle_up"),
    }


def use(world: World) -> None:
    world.write("pay.py", "def settle_up(group):\n    return group\n")
    world.commit()
    task = {"type": "user", "cwd": str(world.project), "message": {"content": "Add refunds."}}
    rows = [task, logs.reply(world.project, "m1", content=[{"type": "text", "text": "Refunds are half done."}])]
    world.write(".claude/projects/-mnt-app/s1.jsonl", logs.lines(rows), root=world.home)
    world.ctl("init")
    world.ctl("rule", "add", "Never use `parseFloat` on money.")
    world.at_terminal("rule", "approve", world.json("rule", "list")["rules"][0]["id"])
    world.ctl("bug", "add", "--error", "ImportError: cannot import name 'settle_up'", "--fix", "Import it from pay")
    Context(world).shell("grep -rn needle src", flood())
    world.edit("pay.js", "parseFloat(cost)")
    world.ctl("handoff", "export", "--to", "codex")


def store(programs: Path, name: str) -> None:
    with world_in_place() as world:
        world.bin = programs
        use(world)
        world.write(f"{name}.json", answers(world), root=RELEASES)
        world.ctl("daemon", "stop")
        world.hook("UserPromptSubmit", session="spilled", prompt=SPILLED_PROMPT)
        with tarfile.open(RELEASES / f"{name}.tar.xz", "w:xz") as archive:
            archive.add(PLACE, ".", filter=lambda entry: None if entry.name.endswith(".sample") else entry)


def recorded_answers(name: str) -> dict[str, object]:
    return json.loads((RELEASES / f"{name}.json").read_text())


if __name__ == "__main__":
    namespace.isolate()
    store(Path(sys.argv[1]).resolve(), sys.argv[2])
