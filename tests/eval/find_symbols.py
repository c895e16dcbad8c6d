#!/usr/bin/env python3
"""Measures how well `find` picks symbols for a sentence, on any clone that has its history.

The tree is indexed as it was before the last commits. Each of their subjects is a query, and the truth is the
definitions in that tree which the commit changed. So no query sees the code that its own commit wrote.
"""

import argparse
import json
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from common import Project, output, table

SOURCE = re.compile(r"\.(py|ts|tsx|js|go|rs|java|rb|php)$")
NOT_PRODUCT = re.compile(r"test|spec|example|docs?/|bench")
MOST_CHANGED = 5  # a commit that changes more definitions has no one place


@dataclass(frozen=True)
class Place:
    path: str
    name: str


@dataclass
class Case:
    query: str
    truth: set[Place]


@dataclass
class Definition:
    name: str
    start: int
    end: int


def definitions(root: Path, commit: str, path: str) -> list[Definition]:
    """Without fields and local values, which count as part of what holds them."""
    text = subprocess.run(["git", "show", f"{commit}:{path}"], cwd=root, capture_output=True).stdout
    stored = subprocess.run(["wolfd", f"--outline={path}"], input=text, capture_output=True, check=True).stdout
    stored, _, _facts = stored.partition(b"\xff")
    found = []
    for line in stored.decode().split("\n")[:-1]:
        kind, name, owner, start, end, _, is_local, *_ = line.split("\t")
        if kind != "field" and not (kind == "const" and is_local == "1"):
            found.append(Definition(f"{owner}.{name}" if owner else name, int(start), int(end)))
    return found


def changed(root: Path, commit: str) -> Iterator[Place]:
    """The innermost definition around the start of each hunk."""
    for path in output("git", "diff", "--name-only", "--diff-filter=M", f"{commit}^", commit, cwd=root).splitlines():
        if not SOURCE.search(path) or NOT_PRODUCT.search(path):
            continue
        before = definitions(root, f"{commit}^", path)
        diff = output("git", "diff", "-U0", f"{commit}^", commit, "--", path, cwd=root)
        for line in re.findall(r"^@@ -(\d+)", diff, re.MULTILINE):
            holders = [one for one in before if one.start <= int(line) <= one.end]
            if holders:
                yield Place(path, holders[-1].name)


def cases(root: Path, first: str, last: str) -> Iterator[Case]:
    for line in output("git", "log", "--no-merges", "--format=%H %s", f"{first}..{last}", cwd=root).splitlines():
        commit, _, subject = line.partition(" ")
        query = re.sub(r"\s*\(#\d+\)", "", subject)
        truth = set(changed(root, commit))
        if len(query.split()) >= 3 and len(truth) <= MOST_CHANGED:
            existing = {one for one in truth if any(old.name == one.name for old in definitions(root, first, one.path))}
            if existing:
                yield Case(query, existing)


def report(project: Project, wolfctl: str, all_cases: list[Case]) -> list[object]:
    ranks, right_in_file, tokens = [], [], []
    for case in all_cases:
        hits = json.loads(project.tool(f"{wolfctl} --json find -- {shlex.quote(case.query)}", check=True))["hits"]
        places = [Place(hit["path"], hit["name"]) for hit in hits]
        ranks.append(next((rank for rank, place in enumerate(places, 1) if place in case.truth), float("inf")))
        in_right_file = [place for place in places if place.path in {one.path for one in case.truth}]
        if in_right_file:
            right_in_file.append(in_right_file[0] in case.truth)
        tokens.append(sum(hit["tokens"] for hit in hits[:5]))
    shares = [mean(rank <= depth for rank in ranks) for depth in (1, 5, 20)]
    shares += [mean(1 / rank for rank in ranks), mean(right_in_file)]
    return [len(ranks), *(f"{share:.2f}" for share in shares), round(median(tokens))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=300, help="how far back to start, along first parents")
    parser.add_argument("--wolfctl", nargs="+", default=["wolfctl"], help="the programs to compare")
    args = parser.parse_args()
    clone = args.clone.resolve()
    first, last = output("git", "rev-parse", f"HEAD~{args.commits}", "HEAD", cwd=clone).split()
    all_cases = list(cases(clone, first, last))
    rows = []
    for wolfctl in args.wolfctl:
        with tempfile.TemporaryDirectory() as tmp:
            project = Project({"name": clone.name, "commit": first}, Path(tmp).resolve(), clone.parent)
            project.tool(f"{wolfctl} init", check=True)
            try:
                rows.append([wolfctl, *report(project, wolfctl, all_cases)])
            finally:
                project.tool(f"{wolfctl} daemon stop")
    header = ["program", "n", "Hit@1", "Hit@5", "Hit@20", "MRR", "first is right, in a right file", "tokens in top 5"]
    table(header, rows)


if __name__ == "__main__":
    main()
