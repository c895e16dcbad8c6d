"""Precision and recall of `wolfctl refs`, against what compilers know of public projects."""

import argparse
import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import table
from referencing import scoring
from referencing.asking import ask_all
from referencing.indexing import make_truth
from referencing.projects import PROJECTS, Project
from referencing.scoring import Result
from referencing.truth import Truth

from support import namespace
from support.world import BIN, World

REPOS = Path(os.environ.get("REPOS") or sys.exit("Set REPOS to the corpus folder.")).resolve()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [project.name for project in PROJECTS]
    parser.add_argument("--only", nargs="+", choices=names, metavar="NAME", help="run these projects only")
    parser.add_argument("--bin", type=Path, default=BIN, metavar="DIR", help="the folder with the three programs")
    parser.add_argument("--truth", type=Path, default=REPOS / ".truth", metavar="DIR", help="where the truth is kept")
    parser.add_argument("--prepare", action="store_true", help="make the truth that is missing, and stop")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--misses", action="store_true", help="print the wrong and the missing lines")
    which.add_argument("--held-out", action="store_true", help="run the projects that nobody tunes on")
    return parser.parse_args()


def repository(project: Project) -> Path:
    """This benchmark's own projects are kept apart, because others measure whatever the corpus holds."""
    in_corpus = REPOS / project.name
    return in_corpus if in_corpus.is_dir() else REPOS / ".references" / project.name


def prepare(projects: list[Project], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for project in projects:
        if not (kept := folder / f"{project.name}.json").exists():
            print(f"Indexing {project.name}.", file=sys.stderr)
            make_truth(project, repository(project), folder / ".indexers").save(kept)


@contextlib.contextmanager
def world_with(programs: Path) -> Iterator[World]:
    namespace.isolate()
    with tempfile.TemporaryDirectory(prefix="wolfd-bench-") as base:
        world = World(Path(base))
        world.bin = programs
        try:
            yield world
        finally:
            world.ctl("daemon", "stop")


def run(projects: list[Project], options: argparse.Namespace) -> dict[str, list[Result]]:
    ripgrep = shutil.which("rg") or sys.exit("Install ripgrep, which is the baseline.")
    results = {}
    with world_with(options.bin.resolve()) as world:
        for project in projects:
            root = world.base / project.name
            world.git("clone", "-qs", repository(project), root)
            results[project.name] = ask_all(world, root, Truth.load(options.truth / f"{project.name}.json"), ripgrep)
            if options.misses:
                for result in results[project.name]:
                    scoring.print_misses(result, root)
    return results


def report(results: dict[str, list[Result]]) -> None:
    everything = [result for project in results.values() for result in project]
    by_sort: dict[str, list[Result]] = {}
    for result in sorted(everything, key=lambda result: result.query.kind):
        by_sort.setdefault(result.query.kind, []).append(result)
    for result in everything:
        by_sort.setdefault("shared name" if result.query.shared else "unique name", []).append(result)
    for heading, groups in (("definition", by_sort), ("project", {**results, "all": everything})):
        rows = [row for label, group in groups.items() for row in scoring.rows(label, group)]
        table([heading, *scoring.COLUMNS], rows)
    print(f"{sum(result.error is not None for result in everything)} of {len(everything)} commands failed.")


def main() -> None:
    options = arguments()
    projects = [project for project in PROJECTS if project.held_out == options.held_out]
    if options.only:
        if others := set(options.only) - {project.name for project in projects}:
            sys.exit(f"Held-out projects run only with --held-out, and tuned ones only without: {', '.join(others)}")
        projects = [project for project in projects if project.name in options.only]
    prepare(projects, options.truth.resolve())
    if not options.prepare:
        report(run(projects, options))


if __name__ == "__main__":
    main()
