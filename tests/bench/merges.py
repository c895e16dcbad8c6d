"""A public repository's real merges, as if agents had done both sides' work and each had added rules and fixes."""

import argparse
import contextlib
import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measure import table, throwaway_world

from support.team import WITHOUT_DRIVER, Clone
from support.world import World

FILES = [".wolf/anatomy.md", ".wolf/anatomy-index.json", ".wolf/cerebrum.md", ".wolf/buglog.json", ".wolf/memory.md"]


def merges_of(project: Clone) -> Iterator[tuple[str, list[str]]]:
    """The base and the parents of each merge in which both sides changed something and git found no conflict."""
    for line in project.git("rev-list", "--min-parents=2", "--max-parents=2", "--parents", "origin/HEAD").splitlines():
        parents = line.split()[1:]
        with contextlib.suppress(AssertionError):
            base = project.git("merge-base", *parents).strip()
            project.git("merge-tree", "--write-tree", *parents)
            if base not in parents:
                yield base, parents


def enrol_at(project: Clone, base: str, entries: int) -> None:
    project.git("checkout", "-qf", "--detach", base)
    project.git("clean", "-qfdx")
    project.ctl("init", "--agent", "claude")
    for number in range(entries):
        project.add_rule(f"Never use `old_{number}`.")
        project.add_fix(f"old error {number}")
    project.commit()
    project.git("branch", "-f", "enrolled")


def do_work(project: Clone, base: str, parent: str, additions: int) -> None:
    project.git("checkout", "-qB", f"work-{parent}", "enrolled")
    changed = project.git("diff", "--name-only", "--no-renames", "-z", base, parent).split("\0")[:-1]
    patch = subprocess.run(
        ["git", "diff", "--binary", base, parent], cwd=project.root, env=project.world.env, stdout=-1
    )
    subprocess.run(
        ["git", "apply", "--allow-empty", "--whitespace=nowarn"],
        input=patch.stdout,
        cwd=project.root,
        env=project.world.env,
        check=True,
    )
    project.report_writes(changed, parent)
    project.event("Stop", parent)
    for number in range(additions):
        project.add_rule(f"Never use `new_{parent[:8]}_{number}`.")
        project.add_fix(f"new error {parent[:8]} {number}")
    project.commit()
    project.event("SessionEnd", parent)


def main(world: World, repository: Path, merges: int, entries: int) -> None:
    world.git("clone", "-q", "--shared", repository, world.base / "clone")
    project, chance = Clone(world, world.base / "clone"), random.Random(1)
    counts = {"With the driver": Counter(), "As on a host, without it": Counter()}
    done = 0
    for done, (base, parents) in enumerate(merges_of(project), 1):
        enrol_at(project, base, entries)
        additions = [chance.randint(1, 3) for _ in parents]
        was_dirty = False
        for parent, added in zip(parents, additions):
            do_work(project, base, parent, added)
            was_dirty |= bool(project.changes())
            project.commit()
        for count, options in zip(counts.values(), ((), WITHOUT_DRIVER)):
            conflicts = [
                name
                for name in project.conflicts_of(*options, "merge", "--no-commit", f"work-{parents[0]}")
                if name in FILES
            ]
            count.update([*conflicts, *["any"] * bool(conflicts), *["dirty"] * was_dirty])
            if not conflicts:
                due = entries + sum(additions)
                count["wrong"] += (len(project.rules()), len({bug["id"] for bug in project.fixes()})) != (due, due)
            project.git("merge", "--abort")
        if done == merges:
            break
    header = ["merged", "merges", "with a conflict", *FILES, "an entry lost or doubled", "dirty after a commit"]
    rows = [[name, done, *(count[key] for key in ("any", *FILES, "wrong", "dirty"))] for name, count in counts.items()]
    table(header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone with its history")
    parser.add_argument("--merges", type=int, default=50)
    parser.add_argument("--entries", type=int, default=20, help="rules, and fixes, before the branches part")
    options = parser.parse_args()
    with throwaway_world() as world:
        main(world, options.repository.resolve(), options.merges, options.entries)
