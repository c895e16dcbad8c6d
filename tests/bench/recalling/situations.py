"""Playing the model-written situations, each a short session to which one entry plainly applies."""

import json
import re
from collections import Counter
from typing import Any

from recalling.projects import EVAL, Project
from support.world import World, context_of

Step = dict[str, Any]
CITED_LINE = re.compile(r"cerebrum\.md:(\d+):|\" \(line (\d+)\)")


def lines_cited(reply: dict[str, Any] | None) -> set[int]:
    return {int(one or other) for one, other in CITED_LINE.findall(context_of(reply))}


def play_step(world: World, step: Step, session: str) -> set[int]:
    if "prompt" in step:
        return lines_cited(world.hook("UserPromptSubmit", session=session, prompt=step["prompt"]))
    if "edit" in step:
        return lines_cited(world.edit(step["edit"], step["after"], step["before"], session=session))
    if "read" in step:
        file = {"file_path": str(world.project / step["read"])}
        return lines_cited(world.tool("PreToolUse", "Read", file, session=session))
    cited = lines_cited(world.tool("PreToolUse", "Bash", {"command": step["command"]}, session=session))
    finish = world.fail if step.get("failed") else world.bash
    return cited | lines_cited(finish(step["command"], step.get("output", ""), session=session))


def kind_of(step: Step) -> str:
    return "failure" if step.get("failed") else next(kind for kind in ("prompt", "edit", "command") if kind in step)


def play(world: World, project: Project) -> Counter[str]:
    """No session starts, so that only recall counts. What a start would have quoted is counted apart."""
    starts = [rule["line"] for rule in world.json("rule", "list")["rules"]]
    at_start = lines_cited(world.hook("SessionStart", session="start", source="startup"))
    totals: Counter[str] = Counter()
    for number, line in enumerate((EVAL / f"situations/{project.name}.jsonl").read_text().splitlines()):
        situation = json.loads(line)
        # A nested bullet is part of the entry above it.
        wanted = {max(start for start in starts if start <= label) for label in situation["lines"]}
        cited = [play_step(world, step, f"situation-{number}") for step in situation["steps"]]
        # A note before a call reaches the model only with that call's result.
        in_time = set().union(*cited[: max(1, len(cited) - 1)])
        heard = set().union(*cited)
        kind = kind_of(situation["steps"][-1])
        totals.update(
            {
                "situations": 1,
                "heard": bool(wanted & heard),
                "in time": bool(wanted & in_time),
                "heard or at start": bool(wanted & (heard | at_start)),
                "other notes": len(heard - wanted),
                kind: 1,
                f"{kind} heard": bool(wanted & heard),
            }
        )
    return totals
