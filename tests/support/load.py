"""Load on the daemon: a storm of sessions, and a year of them. Tests run these small, and benchmarks in full."""

import collections
import itertools
import json
import multiprocessing
import random
import re
import time
from pathlib import Path

from . import wire
from .logs import lines, reply
from .spawn import run_once
from .world import REPOSITORY, shell_result

SOURCE = REPOSITORY / "protocol/src"


def enrol_projects(world, count):
    roots = [world.project, *(world.make_repository(world.base / f"project{n}") for n in range(1, count))]
    for root in roots:
        for source in SOURCE.glob("*.rs"):
            world.write(f"src/{source.name}", source.read_text(), root=root)
        world.ctl("init", cwd=root)
        world.ctl("rule", "add", "Never use `unwrap()` in src.", cwd=root)
        world.ctl("bug", "add", "--error", "error: linker `cc` not found", "--fix", "Install a compiler", cwd=root)
    return roots


def working_session(world, root, session, chance):
    """Endless payloads, each with whether it is an ask, in the mix of a working turn."""

    def event(name, **fields):
        return world.payload(name, session, root, **fields)

    yield True, event("SessionStart", source="startup")
    for step in itertools.count():
        name = chance.choice(sorted(path.name for path in SOURCE.glob("*.rs")))
        call = {"tool_use_id": f"{session}-{step}", **({"agent_id": "helper"} if step % 7 == 6 else {})}
        file = {"file_path": str(root / "src" / name)}
        if step % 20 == 0:
            yield True, event("UserPromptSubmit", prompt=f"Tidy {name}, step {step}. Do not add a dependency.")
        if step % 3 == 0:
            call |= {"tool_name": "Read", "tool_input": file}
            response = {"type": "text", "file": {"content": (SOURCE / name).read_text()}}
        elif step % 3 == 1:
            call |= {
                "tool_name": "Edit",
                "tool_input": file | {"old_string": "a?", "new_string": chance.choice(["b?"] * 9 + ["a.unwrap()"])},
            }
            response = {}
        else:
            call |= {"tool_name": "Bash", "tool_input": {"command": f"grep -rn {session}_{step} src"}}
            response = shell_result(
                "".join(f"src/{name}:{n}:let {session}_{step} = {n};\n" for n in range(1, 400 if step % 30 == 2 else 9))
            )
        yield True, event("PreToolUse", **call)
        yield step % 3 == 2, event("PostToolUse", tool_response=response, **call)
        yield True, event("PostToolBatch", tool_calls=[], **{key: call[key] for key in call if key == "agent_id"})
        if step % 20 == 19:
            yield True, event("Stop")


def run_session(world, root, session, events, pause):
    sent, asks, chance = collections.Counter(), [], random.Random(session)
    for is_ask, payload in itertools.islice(working_session(world, root, session, chance), events):
        time.sleep(chance.uniform(0, 2 * pause))
        elapsed = run_once([str(world.bin / "wolf-hook")], world.env, json.dumps(payload).encode())
        sent[str(root), session, payload.get("agent_id", "")] += 1
        asks += [elapsed] * is_ask
    return sent, asks


def storm(world, sessions, projects, events, pause=0):
    """Holds each event to being recorded once, under its own context. Returns seconds, the asks' times and the misses."""
    roots = enrol_projects(world, projects)
    work = [
        (world, roots[n % projects], f"s{n}", events // sessions + (n < events % sessions), pause)
        for n in range(sessions)
    ]
    with multiprocessing.get_context("fork").Pool(sessions) as pool:
        started = time.perf_counter()
        outcomes = pool.starmap(run_session, work, chunksize=1)
        seconds = time.perf_counter() - started
    recorded = world.rows(
        "SELECT root, session, subagent, count(*) FROM events JOIN worktrees USING (project) GROUP BY 1, 2, 3"
    )
    assert {row[:3]: row[3] for row in recorded} == sum((sent for sent, _ in outcomes), collections.Counter())
    [(total, errors, missed)] = world.rows("SELECT sum(events), sum(errors), sum(missed) FROM hook_health")
    assert (total, errors) == (events, 0)
    return seconds, [ask for _, asks in outcomes for ask in asks], missed


def holds_flood(payload):
    return len(payload.get("tool_response", {}).get("stdout", "")) > 8000


def work_a_week(world, roots, week, sessions=40, events=250):
    chance = random.Random(week)
    for number in range(sessions):
        root, name = roots[number % len(roots)], f"w{week}s{number}"
        payloads = [payload for _, payload in itertools.islice(working_session(world, root, name, chance), events - 1)]
        # Only an ask is condensed, and so fills the cache.
        for flood in filter(holds_flood, payloads):
            world.send(flood)
        tells = [*itertools.filterfalse(holds_flood, payloads), world.payload("SessionEnd", name, root)]
        wire.send(world, map(wire.tell, tells))
        rows = [
            reply(root, f"{name}-{n}", week * 604_800 + number * 9000 + 20 * n, session=name)
            for n in range(events // 3)
        ]
        world.write(f".claude/projects/p/{name}.jsonl", lines(rows), root=world.home)
        world.json("daemon", "status")


def resident_megabytes(pid, field="VmRSS"):
    """`RssAnon` leaves out the pages of the program and its libraries."""
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def megabytes(paths):
    return sum(path.stat().st_size for path in paths if path.is_file()) / 2**20
