"""Rules and lessons on public projects' own `.wolf/`: what is heard, what is noise, and how long the ask takes."""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

from measure import percentiles, static_noop, table, throwaway_world
from recalling import noise, projects, situations
from recalling.projects import CEREBRUM, MEMORY, Project
from replaying.calls import Call, read_log

from support.spawn import run_once

COMMANDS = 400
RUNS = 1000
NOISE = ("files", "pieces", "hunks", "prompts", "commands", "results")
MOMENTS = ("prompt", "command", "failure", "edit")


def shell_calls(folder: Path) -> list[Call]:
    calls = {call.id: call for log in sorted(folder.rglob("*.jsonl")) for call in read_log(log)}
    shell = [call for call in calls.values() if call.tool == "Bash" and "command" in call.given]
    if len(shell) < RUNS:
        raise SystemExit(f"{folder} holds {len(shell)} shell calls in Claude Code or Codex logs. {RUNS} are needed.")
    return shell


def judge(project: Project, calls: list[Call], tally: noise.Tally) -> Counter[str]:
    files = project.files(project.commit)
    with throwaway_world() as world:
        projects.enrol(world, files)
        heard = situations.play(world, project)
        noise.whole_files(world, files, tally)
        noise.commands(world, random.Random(project.name).sample(calls, COMMANDS), tally)
    noise.held_back_pieces(files, tally)
    noise.later_commits(project, tally)
    return heard + tally.totals


def percent(totals: Counter[str], part: str, whole: str) -> str:
    return f"{100 * totals[part] / totals[whole]:.1f} of {totals[whole]}" if totals[whole] else ""


def report(rows: dict[str, Counter[str]]) -> None:
    heard = ("heard", "in time", "heard or at start", "other notes")
    table(
        ["per 100 situations", *heard, *MOMENTS],
        [
            [name]
            + [percent(totals, part, "situations") for part in heard]
            + [percent(totals, f"{moment} heard", moment) for moment in MOMENTS]
            for name, totals in rows.items()
        ],
    )
    table(
        ["notes per 100", *NOISE],
        [[name, *(percent(totals, f"{kind} notes", kind) for kind in NOISE)] for name, totals in rows.items()],
    )


def time_asks(files: dict[str, str], calls: list[Call]) -> None:
    """The edits are the project's own lines, each changed so that it is new."""
    chance = random.Random(1)
    with throwaway_world() as world:
        projects.enrol(world, files)

        def edit(number: int) -> dict[str, object]:
            path = chance.choice(sorted(set(files) - set(MEMORY)))
            lines = files[path].split("\n")
            old = lines[(start := chance.randrange(max(1, len(lines) - 10))) : start + 10]
            new = "\n".join(f"{line} {number}" for line in old)
            change = {"file_path": str(world.project / path), "old_string": "\n".join(old), "new_string": new}
            return {"tool_name": "Edit", "tool_input": change}

        def command(_: int) -> dict[str, object]:
            return {"tool_name": "Bash", "tool_input": {"command": chance.choice(calls).given["command"][:8000]}}

        client = str(world.bin / "wolf-hook")
        cases = {
            "static no-op": (static_noop(world), edit),
            "before an edit": (client, edit),
            "before a command": (client, command),
        }
        samples = defaultdict(list)
        for number in range(RUNS):
            for name in chance.sample(list(cases), len(cases)):
                program, call = cases[name]
                payload = world.payload("PreToolUse", f"s{number // 50}", **call(number))
                samples[name].append(run_once([program], world.env, json.dumps(payload).encode()))
    times = {name: percentiles(samples[name]) for name in cases}
    table(
        [f"with {len(files[CEREBRUM].encode()) // 1000} KB of entries", "p50 ms", "p95 ms", "× no-op"],
        [[name, *pair, pair[0] / times["static no-op"][0]] for name, pair in times.items()],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="holds OWNER+NAME for each row of tests/eval/memory_projects.tsv")
    parser.add_argument("logs", type=Path, help="holds Claude Code or Codex logs at any depth")
    parser.add_argument("--only", choices=["tuned", "held-out", "time"], help="a part of it")
    parser.add_argument("--log", type=argparse.FileType("w"), help="gets the noise on the tuned projects, to read")
    arguments = parser.parse_args()
    listed, calls = projects.listed(arguments.clones), shell_calls(arguments.logs)

    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for project in listed:
        group = "held-out" if project.is_held_out else "tuned"
        if arguments.only in (None, group):
            totals = judge(project, calls, noise.Tally(None if project.is_held_out else arguments.log))
            rows[f"all {group}"] += totals
            rows[project.name] = totals
    if rows:
        report(rows)
    if arguments.only in (None, "time"):
        checkouts = (project.files(project.commit) for project in listed)
        time_asks(max(checkouts, key=lambda files: len(files[CEREBRUM])), calls)


if __name__ == "__main__":
    main()
