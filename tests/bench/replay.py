"""What wolfd keeps out of the tool results in a folder of Claude Code and Codex logs, and what that loses."""

import argparse
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import TextIO

from measure import table, throwaway_world
from replaying.calls import read_log
from replaying.loss import Knowledge
from replaying.player import Player

Totals = dict[str, Counter[str]]


def logs_by_project(folder: Path) -> list[list[Path]]:
    """Each folder directly inside stands for one project."""
    projects = defaultdict(list)
    for log in sorted(folder.rglob("*.jsonl")):
        projects[log.relative_to(folder).parent.parts[:1]].append(log)
    return list(projects.values())


def replay(logs: list[Path], player: Player, totals: Totals, changes: TextIO | None) -> None:
    played: set[str] = set()
    for log in logs:
        contexts: dict[str, Knowledge] = defaultdict(Knowledge)
        # A forked session repeats the calls of its parent.
        calls = [call for call in read_log(log) if call.id not in played]
        played.update(call.id for call in calls)
        for call in calls:
            outcome, knowledge = player.play(call), contexts[call.context]
            is_changed, is_blind = outcome.shown != outcome.original, knowledge.is_blind_edit(call)
            received = f"{outcome.shown}\n{outcome.notes}" if is_changed else outcome.shown
            dropped = knowledge.receive(call, outcome.original, received)
            totals[call.agent].update(
                calls=1,
                changed=is_changed,
                original=len(outcome.original),
                shown=len(outcome.shown),
                notes=len(outcome.notes),
                dropped=dropped,
                blind_edits=is_blind,
            )
            if changes and (is_changed or is_blind):
                record = {"tool": call.tool, "given": call.given, "dropped": dropped, "is_blind_edit": is_blind}
                print(json.dumps(record | vars(outcome)), file=changes)


def report(totals: Totals) -> None:
    rows = []
    for agent, total in sorted(totals.items()):
        net = total["original"] - total["shown"] - total["notes"]
        amounts = (net, total["notes"], total["dropped"], net - total["dropped"])
        shares = (100 * amount / max(total["original"], 1) for amount in amounts)
        rows.append([agent, total["calls"], total["changed"], *shares, total["blind_edits"]])
    table(["recorded by", "calls", "changed", "net %", "notes %", "dropped %", "lossless %", "blind edits"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds .jsonl logs at any depth")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="replay only each Nth log")
    parser.add_argument("--log", type=argparse.FileType("w"), help="gets every changed result, as JSON lines")
    arguments = parser.parse_args()
    totals: Totals = defaultdict(Counter)
    for logs in logs_by_project(arguments.folder):
        with throwaway_world() as world:
            replay(logs[:: arguments.every], Player(world), totals, arguments.log)
    if not totals:
        sys.exit(f"{arguments.folder} holds no Claude Code or Codex log with a tool call. Name the folder of the logs.")
    report(totals)


if __name__ == "__main__":
    main()
