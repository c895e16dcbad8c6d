"""The scan and `find` beside OpenWolf and beside bare parsing, then at growing sizes."""

import argparse
import json
import os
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


def forget_index(world):
    shutil.rmtree(world.wolf_home / "indexes", ignore_errors=True)
    for name in ("anatomy-index.json", "anatomy.md", "_scan-state.json"):
        (world.project / ".wolf" / name).unlink(missing_ok=True)


def beside_openwolf(world, rounds):
    largest = max(CORPUS.glob("*/.git"), key=lambda git: len(world.git("ls-files", cwd=git.parent))).parent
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
    scans = {name: [statistics.median(column) for column in zip(*rows)] for name, rows in runs.items()}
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


def grow(world, size):
    """Real source files, repeated in numbered folders, each copy with its own capitalised names."""
    kinds = {".py", ".rs", ".go", ".ts", ".js", ".java", ".rb", ".php"}
    seeds = sorted(path for path in CORPUS.rglob("*") if path.suffix in kinds and path.is_file())
    seeds = seeds[:: len(seeds) // 1000][:1000]
    templates = [re.sub(rb"\b[A-Z][a-z]+[A-Z]\w+", b"\\g<0>\0", path.read_bytes()) for path in seeds]
    for copy in range(size // 1000):
        for seed, template in zip(seeds, templates):
            path = world.project / f"part{copy}" / seed.relative_to(CORPUS)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(template.replace(b"\0", b"V%d" % copy))
    world.write("part0/needle.py", "def reconcile_ledger(): pass\n")


def at_size(size):
    with throwaway_world() as world:
        world.ctl("init")
        world.ctl("daemon", "stop")
        grow(world, size)
        theirs = ""
        if size == 1000:
            world.configure(anatomy={"max_files": 1_000_000})
            world.run(OPENWOLF, "scan")
            theirs = median_ms(world, [OPENWOLF, "find", "reconcile_ledger"], 20)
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
        finds = [median_ms(world, [BIN / "wolfctl", "find", query], 50) for query in ("reconcile_ledger", SENTENCE)]
        parsed = world.json("status")["index"]["parsed"]
        world.write("part0/needle.py", "\ndef reconcile_ledger(): pass\n")
        after_edit = 1000 * measured(world, [BIN / "wolfctl", "find", "reconcile_ledger"])[0]
        reparsed = world.json("status")["index"]["parsed"] - parsed
        return [size, seconds, megabytes, *finds, theirs, after_edit, reparsed, slowest, missed]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    options = parser.parse_args()
    if options.rounds:
        with throwaway_world() as world:
            beside_openwolf(world, options.rounds)
    header = ["files", "scan s", "peak MB", "name ms", "sentence ms", "OpenWolf find ms", "find after an edit ms"]
    table([*header, "reparsed", "slowest ask ms", "missed"], [at_size(size) for size in options.sizes])
