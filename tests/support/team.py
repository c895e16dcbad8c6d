"""Clones of one project, in which agents work and people use git."""

import json
import re
import uuid
from pathlib import Path

from .world import World

# What a hosted merge does: it runs no driver.
WITHOUT_DRIVER = ("-c", "merge.wolfd.driver=git merge-file %A %O %B")


class Clone:
    def __init__(self, world: World, root: Path) -> None:
        self.world, self.root = world, root

    def copy(self, name: str) -> "Clone":
        """A teammate's clone, in which they have run `init`."""
        self.git("clone", "-q", self.root, self.world.base / name)
        other = Clone(self.world, self.world.base / name)
        other.ctl("init")
        return other

    def git(self, *arguments: str | Path) -> str:
        return self.world.git(*arguments, cwd=self.root, env={"GIT_EDITOR": "true"})

    def ctl(self, *arguments: str) -> str:
        return self.world.ctl(*arguments, cwd=self.root).stdout

    def read(self, name: str) -> str:
        return (self.root / name).read_bytes().decode()

    def write(self, name: str, content: str | dict) -> Path:
        return self.world.write(name, content, root=self.root)

    def replace(self, name: str, old: str, new: str) -> None:
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def commit(self) -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")

    def changes(self) -> list[str]:
        return self.git("status", "--porcelain", "--untracked-files=all").splitlines()

    def conflicts_of(self, *arguments: str) -> list[str]:
        """Runs a merge or the like, and returns the files that it leaves in conflict."""
        done = self.world.run("git", *arguments, cwd=self.root, env={"GIT_EDITOR": "true"}, check=False)
        conflicts = self.git("diff", "--name-only", "--diff-filter=U").splitlines()
        assert bool(done.returncode) == bool(conflicts), done.stdout + done.stderr
        return conflicts

    def report_writes(self, names: list[str], session: str) -> None:
        for name in names:
            written = {"file_path": str(self.root / name), "content": ""}
            self.world.tool("PostToolUse", "Write", written, {}, cwd=self.root, session=session)

    def agent_turn(self, files: dict[str, str | None], session: str | None = None) -> None:
        """An agent writes these files, or deletes those without content, and its turn ends."""
        session = session or uuid.uuid4().hex
        for name, content in files.items():
            if content is None:
                (self.root / name).unlink()
            else:
                self.write(name, content)
        self.report_writes(list(files), session)
        self.event("Stop", session)

    def event(self, name: str, session: str) -> None:
        """Returns once all that follows from it in the background is done."""
        self.world.hook(name, cwd=self.root, session=session)
        self.ctl("daemon", "status")
        self.ctl("find", "anything")

    def add_rule(self, text: str, section: str = "do-not-repeat") -> None:
        self.ctl("rule", "add", text, "--section", section)

    def add_fix(self, error: str) -> None:
        self.ctl("bug", "add", "--error", error, "--fix", f"Mend {error}")

    def describe(self, name: str, description: str) -> None:
        """As a person would, in the file's line."""
        line = rf"(?m)^(- `{re.escape(name)}` — ).*?( <!--\w+-->| \(~\d+ tok\))?$"
        text, count = re.subn(line, rf"\g<1>{description}\g<2>", self.read(".wolf/anatomy.md"))
        assert count == 1
        self.write(".wolf/anatomy.md", text)

    def rules(self) -> list[dict]:
        return json.loads(self.ctl("rule", "list", "--json"))["rules"]

    def fixes(self) -> list[dict]:
        return json.loads(self.read(".wolf/buglog.json"))["bugs"]

    def listed(self) -> list[tuple[str, str]]:
        """Each path with its description."""
        return re.findall(r"(?m)^- `(.+?)` — (.*?)(?: <!--\w+-->)?\r?$", self.read(".wolf/anatomy.md"))


def start_project(world: World, files: dict[str, str]) -> Clone:
    """The world's project, with these files and `.wolf/` committed."""
    project = Clone(world, world.project)
    for name, content in files.items():
        project.write(name, content)
    project.commit()
    project.ctl("init")
    project.commit()
    return project
