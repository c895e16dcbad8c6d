"""How often work that needs no note draws one. A note about a past fix counts too."""

import random
from collections import Counter
from typing import Any, TextIO

from measure import throwaway_world
from replaying.calls import Call

from recalling.projects import MEMORY, Edit, Project, enrol
from support.world import World, context_of

FILES = 100
PIECES = 150
COMMITS = 12


class Tally:
    def __init__(self, log: TextIO | None) -> None:
        self.totals: Counter[str] = Counter()
        self.log = log

    def count(self, kind: str, action: str, reply: dict[str, Any] | None) -> None:
        notes = [note for note in context_of(reply).splitlines() if ".wolf/" in note]
        self.totals.update({kind: 1, f"{kind} notes": len(notes)})
        if self.log and notes:
            print(f"## {kind}", action[:600], *notes, sep="\n", end="\n\n", file=self.log)


def whole_files(world: World, files: dict[str, str], tally: Tally) -> None:
    """Each is written as if it were new, in a context of its own."""
    paths = sorted(set(files) - set(MEMORY))
    for path in random.Random(1).sample(paths, min(FILES, len(paths))):
        tally.count("files", path, world.edit(path, files[path], session=path))


def held_back_pieces(files: dict[str, str], tally: Tally) -> None:
    """They are cut out before the project is enrolled, so that they are new to it. Each has a context of its own."""
    chance, pieces = random.Random(1), []
    remaining = {path: text.split("\n") for path, text in files.items()}
    for path in chance.choices(sorted(set(files) - set(MEMORY)), k=PIECES):
        lines, length = remaining[path], chance.randint(3, 25)
        start = chance.randrange(max(1, len(lines) - length))
        pieces.append(Edit(path, "", "\n".join(lines[start : start + length])))
        del lines[start : start + length]
    with throwaway_world() as world:
        enrol(world, {path: "\n".join(lines) for path, lines in remaining.items()})
        for number, piece in enumerate(piece for piece in pieces if piece.after.strip()):
            reply = world.edit(piece.path, piece.after, session=f"piece-{number}")
            tally.count("pieces", f"{piece.path}\n{piece.after}", reply)


def later_commits(project: Project, tally: Tally) -> None:
    """Each commit is one session, on its parent's code and entries, with its subject as the prompt."""
    for commit in project.commits_after_memory(COMMITS):
        if hunks := project.hunks(commit):
            with throwaway_world() as world:
                enrol(world, project.files(f"{commit}^"))
                subject = project.git("log", "-1", "--format=%s", commit).decode()
                tally.count("prompts", subject, world.hook("UserPromptSubmit", prompt=subject))
                for hunk in hunks:
                    tally.count("hunks", f"{hunk.path}\n{hunk.after}", world.edit(hunk.path, hunk.after, hunk.before))


def commands(world: World, calls: list[Call], tally: Tally) -> None:
    """From other projects' logs, each in a context of its own. None is run."""
    for number, call in enumerate(calls):
        command, session = call.given["command"], f"command-{number}"
        tally.count("commands", command, world.tool("PreToolUse", "Bash", {"command": command}, session=session))
        finish = world.fail if call.has_failed else world.bash
        reply = finish(command, call.output[-8000:], session=session)
        tally.count("results", f"{command}\n{call.output}", reply)
