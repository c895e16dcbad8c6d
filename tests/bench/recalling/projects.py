"""Public projects with a lived-in `.wolf/`, read from clones that the caller supplies."""

import csv
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.world import REPOSITORY, World

EVAL = REPOSITORY / "tests/eval"
CEREBRUM = ".wolf/cerebrum.md"
MEMORY = (CEREBRUM, ".wolf/buglog.json")
SOURCE = re.compile(
    r"\.([cm]?[jt]sx?|py|rs|go|swift|vue|astro|java|kt|cs|cpp|[ch]|inc|jl|css|html|sql|sh|ps1|ya?ml|toml|prisma)$"
)
# Agents' settings would take part in the run, and the rest is not the authors' own.
LEFT_OUT = re.compile(r"(^|/)(\.wolf|\.claude|\.codex|\.opencode|node_modules|vendor|dist|\.venv)/|\.min\.|[-.]lock")
LARGEST_FILE = 400_000
# Smaller than this, `cerebrum.md` is little more than its template.
SMALLEST_MEMORY = 3000
MOST_HUNKS = 40


@dataclass
class Edit:
    path: str
    before: str
    after: str


@dataclass
class Project:
    name: str
    git_folder: Path
    commit: str
    is_held_out: bool

    def git(self, *arguments: str, given: bytes = b"") -> bytes:
        command = ["git", "--git-dir", str(self.git_folder), "-c", "core.quotePath=false", *arguments]
        return subprocess.run(command, input=given, capture_output=True).stdout

    def files(self, commit: str) -> dict[str, str]:
        """Its source and its memory. A clone may lack some large files."""
        wanted = {}
        for line in self.git("ls-tree", "-r", commit).decode().splitlines():
            facts, path = line.split("\t")
            if path in MEMORY or (SOURCE.search(path) and not LEFT_OUT.search(path)):
                wanted[path] = facts.split()[2]
        stream, at, files = self.git("cat-file", "--batch", given="\n".join(wanted.values()).encode()), 0, {}
        for path in wanted:
            end = stream.index(b"\n", at)
            header, at = stream[at:end].split(), end + 1
            if header[1] == b"blob":
                size = int(header[2])
                if size < LARGEST_FILE:
                    files[path] = stream[at : at + size].decode(errors="replace")
                at += size + 1
        return files

    def commits_after_memory(self, most: int) -> list[str]:
        """A sample of those whose parent already had entries."""
        commits = self.git("rev-list", "--no-merges", self.commit).decode().split()
        asked = "".join(f"{commit}^:{CEREBRUM}\n" for commit in commits).encode()
        sizes = self.git("cat-file", "--batch-check=%(objectsize)", given=asked).decode().splitlines()
        pairs = zip(commits, sizes, strict=True)
        later = [commit for commit, size in pairs if size.isdigit() and int(size) > SMALLEST_MEMORY]
        return random.Random(1).sample(later, min(most, len(later)))

    def hunks(self, commit: str) -> list[Edit]:
        hunks: list[Edit] = []
        path = ""
        for line in self.git("diff", "-U0", f"{commit}^", commit).decode(errors="replace").split("\n"):
            if line.startswith(("+++ ", "--- ")):
                path = line[len("+++ b/") :]
            elif line.startswith("@@"):
                hunks.append(Edit(path, "", ""))
            elif line.startswith("+"):
                hunks[-1].after += f"{line[1:]}\n"
            elif line.startswith("-"):
                hunks[-1].before += f"{line[1:]}\n"
        code = [hunk for hunk in hunks if SOURCE.search(hunk.path) and not LEFT_OUT.search(hunk.path)]
        return [hunk for hunk in code if hunk.after.strip()][:MOST_HUNKS]


def listed(clones: Path) -> list[Project]:
    projects = []
    for row in csv.DictReader((EVAL / "memory_projects.tsv").read_text().splitlines(), delimiter="\t"):
        folder = clones / row["repository"].replace("/", "+")
        git_folder = next((path.parent for path in sorted(folder.glob("*/HEAD"))), folder)
        project = Project(row["repository"].split("/")[1], git_folder, row["commit"], row["use"] == "held-out")
        if not project.git("cat-file", "-t", project.commit):
            raise SystemExit(f"{folder} needs to be a clone of {row['repository']} with commit {project.commit}.")
        projects.append(project)
    return projects


def enrol(world: World, files: dict[str, str]) -> None:
    for path, text in files.items():
        world.write(path, text)
    world.env["WOLF_DEADLINE_MS"] = "20000"
    world.ctl("init")
    world.hook("SessionStart", session="warm-up")
    # It returns once the daemon has counted the project's words.
    world.ctl("rule", "list")
