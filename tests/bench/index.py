"""The scan beside OpenWolf and bare parsing, a second worktree beside the first, then growing sizes."""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from measure import ask_while, measured, median_ms, table, throwaway_world

from support.world import BIN, OPENWOLF

CORPUS = Path(os.environ["REPOS"])
SENTENCE = "report an error when the configuration file cannot be parsed"
SOURCE_KINDS = {".py", ".rs", ".go", ".ts", ".js", ".java", ".rb", ".php"}
RARE, MUCH_USED = "reconcile_ledger", "post_entry"
NEEDLE = f"def {RARE}(): pass\n\ndef {MUCH_USED}(): pass\n"


def forget_index(world):
    shutil.rmtree(world.wolf_home / "indexes", ignore_errors=True)
    for name in ("anatomy-index.json", "anatomy.md", "_scan-state.json"):
        (world.project / ".wolf" / name).unlink(missing_ok=True)


def corpus_projects():
    return sorted(git.parent for git in CORPUS.glob("*/.git"))


def medians(rows):
    return [statistics.median(column) for column in zip(*rows)]


def beside_openwolf(world, rounds):
    largest = max(corpus_projects(), key=lambda project: len(world.git("ls-files", cwd=project)))
    shutil.copytree(largest, world.project, dirs_exist_ok=True, symlinks=True)
    world.run(OPENWOLF, "init", "--agent", "claude")
    config = json.loads(world.read(".wolf/config.json"))
    config["openwolf"]["anatomy"]["max_files"] = 1_000_000
    world.write(".wolf/config.json", config)
    sources = world.write("sources", world.git("ls-files"), root=world.base)
    commands = {
        "OpenWolf": [OPENWOLF, "scan"],
        "bare parsing": [BIN / "examples/bare_parse", sources],
        "wolfd": [BIN / "wolfctl", "scan"],
    }
    runs = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            forget_index(world)
            runs[name].append(measured(world, command))
    scans = {name: medians(rows) for name, rows in runs.items()}
    seconds, megabytes = scans["wolfd"]
    print(f"{largest.name}: {world.json('scan')['index']['files']} files\n")
    rows = [[name, *scan, scan[0] / seconds, scan[1] / megabytes] for name, scan in scans.items()]
    # Its `find` needs the files in its own format, which the last round has replaced with a listing.
    world.run(OPENWOLF, "scan")
    table(["scan", "seconds", "peak MB", "time ÷ wolfd", "memory ÷ wolfd"], rows)

    world.ctl("find", "warm")
    name = world.json("find", SENTENCE)["hits"][0]["name"].split(".")[-1]
    theirs = median_ms(world, [OPENWOLF, "find", name], 20)
    ours = {
        kind: median_ms(world, [BIN / "wolfctl", "find", query])
        for kind, query in (("name", name), ("sentence", SENTENCE))
    }
    table(
        ["find", "wolfd ms", "OpenWolf ms", "× faster"], [[kind, ms, theirs, theirs / ms] for kind, ms in ours.items()]
    )


def once_ms(world, *argv, cwd=None):
    started = time.perf_counter()
    subprocess.run(argv, cwd=cwd or world.project, env=world.env, stdout=subprocess.DEVNULL, check=True)
    return 1000 * (time.perf_counter() - started)


def add_worktrees(world, sources):
    """One with the same files, and one on a branch where one source file in fifty differs."""
    same, branch = world.base / "same", world.base / "branch"
    for root in (same, branch):
        world.git("worktree", "add", "-q", root)
    for path in sources[::50]:
        (branch / path).write_bytes((branch / path).read_bytes() + b"\n")
    world.commit(cwd=branch)
    return same, branch


def beside_parsing(project, rounds):
    """The first scan against bare parsing, and that of a further worktree against the first."""
    with throwaway_world() as world:
        shutil.copytree(project, world.project, dirs_exist_ok=True, symlinks=True)
        world.configure(anatomy={"max_files": 1_000_000})
        world.commit()
        files = world.git("ls-files")
        listed = world.write("sources", files, root=world.base)
        others = add_worktrees(world, [path for path in files.splitlines() if Path(path).suffix in SOURCE_KINDS])
        indexes, runs = world.wolf_home / "indexes", []
        for _ in range(rounds):
            forget_index(world)
            run = [once_ms(world, BIN / "examples/bare_parse", listed), once_ms(world, BIN / "wolfctl", "scan")]
            of_first = set(indexes.iterdir())
            for root in others:
                (root / ".wolf/anatomy.md").unlink(missing_ok=True)
                run.append(once_ms(world, BIN / "wolfctl", "scan", cwd=root))
                for path in set(indexes.iterdir()) - of_first:
                    path.unlink()
            runs.append(run)
        bare, first, same, branch = medians(runs)
        return [project.name, bare, first, first / bare, same, first / same, branch, first / branch]


def grow(world, size):
    """Real source files, repeated in numbered folders, each copy with its own capitalised names."""
    everything = (path for project in corpus_projects() for path in project.rglob("*"))
    seeds = sorted(path for path in everything if path.suffix in SOURCE_KINDS and path.is_file())
    seeds = seeds[:: len(seeds) // 1000][:1000]
    templates = [re.sub(rb"\b[A-Z][a-z]+[A-Z]\w+", b"\\g<0>\0", path.read_bytes()) for path in seeds]
    for copy in range(size // 1000):
        for seed, template in zip(seeds, templates):
            path = world.project / f"part{copy}" / seed.relative_to(CORPUS)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(template.replace(b"\0", b"V%d" % copy))
    world.write("part0/needle.py", NEEDLE)
    world.write("part0/close_books.py", f"from .needle import {RARE}\n\n{RARE}()\n")
    for number in range(size // 50):
        calls = f"    {MUCH_USED}()\n" * 5
        source = f"from ..needle import {MUCH_USED}\n\ndef book_{number}():\n{calls}"
        world.write(f"part0/books/book{number}.py", source)


def after_changes(world, command, change, rounds=9):
    """The median and the slowest first query after a change. The pauses vary, so some meet the daemon at work."""
    times = []
    for number in range(rounds):
        change(number)
        times.append(once_ms(world, BIN / "wolfctl", command, RARE))
        time.sleep(0.25 * number)
    return statistics.median(times), max(times)


def queries_after_changes(world):
    edits = itertools.count(1)
    folder = world.project / "part0"
    changes = {
        "an edit": lambda _: world.write("part0/needle.py", "\n" * next(edits) + NEEDLE),
        "a new file": lambda n: world.write(f"part0/new{n}.py", f"def new_{n}(): pass\n"),
        "a rename": lambda n: (folder / f"new{n}.py").rename(folder / f"renamed{n}.py"),
        "a deletion": lambda n: (folder / f"renamed{n}.py").unlink(),
        "a new folder": lambda n: world.write(f"part0/fresh{n}/a.py", f"def fresh_{n}(): pass\n"),
    }
    rows = [[f"find after {name}", *after_changes(world, "find", change)] for name, change in changes.items()]
    for command in ("refs", "show"):
        rows.append([f"{command} after an edit", *after_changes(world, command, changes["an edit"])])
    return rows


def queries(world):
    asked = {"find a name": ["find", RARE], "find a sentence": ["find", SENTENCE]}
    for command in ("refs", "show"):
        asked |= {f"{command} a rare name": [command, RARE], f"{command} a much-used name": [command, MUCH_USED]}
    rows = []
    for name, arguments in asked.items():
        times = [once_ms(world, BIN / "wolfctl", *arguments) for _ in range(30)]
        rows.append([name, statistics.median(times), max(times)])
    return rows


def names_at_random(world, count=200):
    """`refs` and `show` of the corpus's own definitions, among which are names that hundreds of files mention."""
    chance = random.Random(1)
    paths = sorted(path for path in (world.project / "part0").glob("*/**/*") if path.suffix in SOURCE_KINDS)
    paths = [path for path in paths if path.parent.name != "books"]
    chance.shuffle(paths)
    outlines = (world.json("find", "--file", path)["symbols"] for path in paths[: 2 * count])
    targets = [chance.choice(symbols)["id"] for symbols in outlines if symbols][:count]
    rows = []
    for command in ("refs", "show"):
        times = sorted(once_ms(world, BIN / "wolfctl", command, target) for target in targets)
        share_in_time = sum(ms < 50 for ms in times) / len(times)
        rows.append([command, statistics.median(times), times[len(times) * 95 // 100], times[-1], share_in_time])
    return rows


def at_size(size):
    with throwaway_world() as world:
        world.ctl("init")
        world.ctl("daemon", "stop")
        grow(world, size)
        theirs = ""
        if size == 1000:
            world.configure(anatomy={"max_files": 1_000_000})
            world.run(OPENWOLF, "scan")
            theirs = median_ms(world, [OPENWOLF, "find", RARE], 20)
            world.configure()
            forget_index(world)
        seconds, megabytes = measured(world, [BIN / "wolfctl", "scan"])
        forget_index(world)
        world.ctl("daemon", "start")
        with subprocess.Popen(
            [BIN / "wolfctl", "scan"], cwd=world.project, env=world.env, stdout=subprocess.DEVNULL
        ) as scan:
            slowest, missed = ask_while(world, lambda: scan.poll() is None)
        while world.json("find", "warm")["stale"]:
            time.sleep(1)
        parsed = world.json("status")["index"]["parsed"]
        world.write("part0/needle.py", NEEDLE + "\n")
        world.ctl("find", RARE)
        reparsed = world.json("status")["index"]["parsed"] - parsed
        table([f"at random in {size} files", "median ms", "p95", "slowest", "under 50 ms"], names_at_random(world))
        table([f"at {size} files", "median ms", "slowest ms"], queries(world) + queries_after_changes(world))
        return [size, seconds, megabytes, theirs, reparsed, slowest, missed]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    options = parser.parse_args()
    if options.rounds:
        with throwaway_world() as world:
            beside_openwolf(world, options.rounds)
        header = ["project", "bare parsing ms", "scan ms", "÷ bare", "second worktree ms", "× faster"]
        rows = [beside_parsing(project, options.rounds) for project in corpus_projects()]
        table([*header, "on a branch ms", "× faster"], rows)
    header = ["files", "scan s", "peak MB", "OpenWolf find ms", "reparsed after an edit", "slowest ask ms", "missed"]
    table(header, [at_size(size) for size in options.sizes])
