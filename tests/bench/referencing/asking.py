"""Putting the queries to wolfctl and to ripgrep."""

import json
from pathlib import Path

from support.world import World

from .scoring import Result
from .truth import Place, Query, Truth


def ask_all(world: World, root: Path, truth: Truth, ripgrep: str) -> list[Result]:
    world.ctl("init", cwd=root)
    world.ctl("scan", cwd=root)
    files = set(truth.files)
    return [ask(world, root, query, files, ripgrep) for query in truth.queries]


def ask(world: World, root: Path, query: Query, files: set[str], ripgrep: str) -> Result:
    def judged(places: set[Place]) -> set[Place]:
        return {place for place in places if place.path in files} - set(query.unjudged)

    path, line = query.definitions[0]
    done = world.ctl("refs", f"{path}:{line}", "--json", cwd=root, check=False)
    error = f"exit {done.returncode}: {(done.stderr + done.stdout).strip()[:200]}" if done.returncode else None
    references = [] if error else json.loads(done.stdout)["references"]
    certain = {Place(found["path"], found["line"]) for found in references if found["certain"]}
    possible = {Place(found["path"], found["line"]) for found in references} - certain

    matches = world.run(ripgrep, "-wFno", "--null", "--", query.name, cwd=root, check=False).stdout
    pairs = (match.split("\0") for match in matches.splitlines())
    by_word = {Place(name, int(rest.partition(":")[0])) for name, rest in pairs}
    by_word -= set(query.definitions) - set(query.references)
    return Result(query, judged(certain), judged(possible), judged(by_word), error)
