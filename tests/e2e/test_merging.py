"""What two branches add to .wolf/ comes together, and what people disagree about shows."""

import random
from collections import Counter

import pytest

from support.team import WITHOUT_DRIVER, Clone, start_project

FILES = {f"src/{name}.py": f"def {name}(): pass\n" for name in ("bills", "money", "users")}
CEREBRUM, BUGLOG, ANATOMY, JOURNAL = (
    f".wolf/{name}" for name in ("cerebrum.md", "buglog.json", "anatomy.md", "memory.md")
)


@pytest.fixture
def project(world):
    project = start_project(world, FILES)
    project.add_rule("Never use `eval` on input.")
    project.add_fix("shared error")
    project.commit()
    return project


def on_two_branches(project, work):
    """Leaves `left` checked out, with `right` beside it."""
    for side in ("right", "left"):
        project.git("checkout", "-qb", side, "main")
        work(side)
        project.commit()


def add_one_of_each(project, side):
    project.add_rule(f"Never use `{side}`.")
    project.add_rule(f"The {side} side decided this.", "decisions")
    project.add_fix(f"{side} error")
    project.agent_turn({f"src/new_{side}.py": f"# The {side} module\n"})
    project.describe("src/bills.py" if side == "left" else "src/money.py", f"Words of {side}")


@pytest.mark.parametrize("way", ["merge", "rebase", "cherry-pick"])
def test_additions_of_two_branches_come_together(project, way):
    on_two_branches(project, lambda side: add_one_of_each(project, side))
    ids = {bug["error_message"]: bug["id"] for bug in project.fixes()}
    assert project.conflicts_of(way, "right") == [] and project.changes() == []
    assert Counter(rule["section"] for rule in project.rules()) == {"do-not-repeat": 3, "decisions": 2}
    merged = {bug["error_message"]: bug["id"] for bug in project.fixes()}
    assert ids.items() < merged.items() and len(set(merged.values())) == len(project.fixes()) == 3
    assert project.listed() == [
        ("src/bills.py", "Words of left"),
        ("src/money.py", "Words of right"),
        ("src/new_left.py", "The left module"),
        ("src/new_right.py", "The right module"),
        ("src/users.py", "Defines users"),
    ]


def test_a_removal_holds_and_two_edits_of_one_entry_show(project):
    def remove_or_add(side):
        if side == "left":
            project.ctl("rule", "remove", project.rules()[0]["id"])
            project.ctl("bug", "remove", project.fixes()[0]["id"])
        else:
            project.add_rule("Never use `exec`.")
            project.add_fix("shared error")
            project.add_fix("another error")

    on_two_branches(project, remove_or_add)
    assert project.conflicts_of("merge", "right") == []
    assert [rule["text"] for rule in project.rules()] == ["Never use `exec`."]
    assert [bug["error_message"] for bug in project.fixes()] == ["another error"]

    def edit(side):
        project.replace(CEREBRUM, "on input", f"on the {side}")
        project.replace(BUGLOG, "Mend shared", f"Mend on the {side}")
        project.describe("src/bills.py", f"Bills on the {side}")

    project.git("checkout", "-q", "main")
    project.git("branch", "-D", "left", "right")
    on_two_branches(project, edit)
    assert project.conflicts_of("merge", "right") == [ANATOMY, BUGLOG, CEREBRUM]
    for name in (ANATOMY, BUGLOG, CEREBRUM):
        ours, theirs = project.read(name).split("\n=======\n")
        assert "on the left" in ours.split("<<<<<<< ours")[1] and "on the right" in theirs.split(">>>>>>> theirs")[0]


@pytest.mark.parametrize("program", [None, "#!/bin/sh\nexit 1\n", "#!/bin/sh\nkill -9 $$\n"])
def test_git_merges_by_itself_where_wolfctl_is_gone_or_fails(world, program):
    project = start_project(world, FILES)
    project.write(CEREBRUM, "## Decisions\n\n- One\n- Two\n- Three\n- Four\n")
    project.git("add", "-f", JOURNAL)
    project.commit()

    def work(side):
        project.replace(CEREBRUM, "One" if side == "left" else "Four", side)
        project.add_fix(side)
        project.write(JOURNAL, f"{project.read(JOURNAL)}{side}\n")

    on_two_branches(project, work)
    wolfctl = world.install_in(world.base / "it's 100% mine") / "wolfctl"
    world.run(wolfctl, "init")
    assert project.conflicts_of("merge", "--no-commit", "right") == []
    project.git("merge", "--abort")
    wolfctl.unlink()
    if program:
        wolfctl.write_text(program)
        wolfctl.chmod(0o755)
    assert project.conflicts_of("merge", "right") == [BUGLOG] and project.read(JOURNAL).endswith("left\nright\n")
    assert "- left\n- Two\n- Three\n- right\n" in project.read(CEREBRUM) and "<<<<<<< ours" in project.read(BUGLOG)


def test_two_fixes_with_one_number_are_both_kept_and_the_merge_says_so(project):
    def work(side):
        project.write(BUGLOG, {"bugs": [*project.fixes(), {"id": "bug-002", "error_message": side, "fix": side}]})

    on_two_branches(project, work)
    assert "Both sides added a bug-002" in project.git("merge", "right")
    assert len({bug["id"] for bug in project.fixes()}) == 3


def test_a_log_that_does_not_parse_is_left_to_git(project):
    on_two_branches(project, lambda side: project.write(BUGLOG, f"not JSON on the {side}\n"))
    assert project.conflicts_of("merge", "right") == [BUGLOG]
    assert "left\n=======\nnot JSON on the right" in project.read(BUGLOG)


def test_init_announces_the_driver_and_uninstall_removes_it(world):
    settings = world.read(".git/config")
    assert "merge driver" not in world.ctl("init", "--dry-run").stdout and world.read(".git/config") == settings
    assert "merge driver" in world.ctl("init").stdout and "merge driver" not in world.ctl("init").stdout
    assert "wolfd" in world.git("check-attr", "merge", CEREBRUM)
    world.ctl("uninstall")
    assert world.read(".git/config") == settings and not (world.project / ".git/info/attributes").exists()
    assert "no merge driver" in str(world.json("status")["notes"])


def test_the_driver_stays_for_as_long_as_any_project_of_the_repository_uses_it(world):
    folders = [world.write(f"{name}/.wolf/STATUS.md", "").parents[1] for name in ("web", "api")]
    for folder in folders:
        world.ctl("init", cwd=folder)
    for folder in folders:
        assert "merge-driver" in world.read(".git/config")
        world.ctl("uninstall", cwd=folder)
    assert "wolfd" not in world.read(".git/config")


def test_a_merge_without_the_driver_usually_succeeds_too(project):
    for number in range(30):
        project.add_rule(f"Never use `old_{number}`.")
        project.add_fix(f"old error {number}")
    project.commit()
    # A clone's places follow from its id.
    project.write(".git/wolfd-id", "0" * 32)
    conflicts = []
    for number in range(10):
        for side in ("right", "left"):
            project.git("checkout", "-qb", f"{side}{number}", "main")
            for name in ("one", "two"):
                project.add_rule(f"Never use `{side}_{name}`.")
                project.add_fix(f"{side} {name}")
            project.commit()
        conflicts += project.conflicts_of(*WITHOUT_DRIVER, "merge", "--no-commit", f"right{number}")
        project.git("merge", "--abort")
    # At the end of the lists, all twenty would conflict.
    assert len(conflicts) <= 7


def test_a_tracked_journal_keeps_each_sessions_block_whole(project):
    project.git("add", "-f", JOURNAL)
    project.commit()
    on_two_branches(project, lambda side: project.agent_turn({f"{side}.py": "x = 1\n"}))
    assert project.conflicts_of("merge", "right") == []
    blocks = project.read(JOURNAL).split("## Session")[1:]
    assert [("left.py" in block, "right.py" in block, block.count("| Time")) for block in blocks] == [
        (True, False, 1),
        (False, True, 1),
    ]


def test_the_full_format_merges_too(project):
    project.ctl("migrate", "--openwolf")
    project.commit()

    def work(side):
        project.describe("bills.py" if side == "left" else "money.py", f"Words of {side}")
        project.agent_turn({f"src/new_{side}.py": "x = 1\n"})

    on_two_branches(project, work)
    assert project.conflicts_of("merge", "right") == []
    merged = project.read(ANATOMY)
    project.ctl("scan")
    for text in ("Words of left", "Words of right", "new_left.py", "new_right.py"):
        assert [
            file.count(text) for file in (merged, project.read(ANATOMY), project.read(".wolf/anatomy-index.json"))
        ] == [1] * 3


class Team:
    """Two clones that work at random, and what has to be in .wolf/ once all their branches have met."""

    def __init__(self, first: Clone, seed: int):
        self.chance, self.clones = random.Random(seed), [first, first.copy("second")]
        self.rules, self.fixes, self.files, self.described = set(), {}, set(FILES), {}
        # Only its author removes or describes an entry, and once, since anything else may be a real conflict.
        self.own = {clone: {"rules": [], "fixes": [], "files": []} for clone in self.clones}
        self.number = 0
        for clone in self.clones:
            clone.git("branch", "side")

    def take_own(self, clone, kind, present):
        name = next((name for name in self.own[clone][kind] if name in present), None)
        if name:
            self.own[clone][kind].remove(name)
        return name

    def work(self, clone):
        self.number += 1
        name, own = f"{self.chance.choice('abc')}{self.number}", self.own[clone]
        match self.chance.choice(["rule", "fix", "file"] * 2 + ["no rule", "no fix", "describe", "edit"]):
            case "rule":
                clone.add_rule(text := f"Never use `{name}`.", self.chance.choice(["do-not-repeat", "learnings"]))
                self.rules.add(text)
                own["rules"].append(text)
            case "fix":
                clone.add_fix(name)
                [self.fixes[name]] = [bug["id"] for bug in clone.fixes() if bug["error_message"] == name]
                own["fixes"].append(name)
            case "file":
                clone.agent_turn({(path := f"src/{name}.py"): f"def {name}(): pass\n"}, "session")
                self.files.add(path)
                own["files"].append(path)
            case "no rule" if text := self.take_own(
                clone, "rules", rules := {r["text"]: r["id"] for r in clone.rules()}
            ):
                clone.ctl("rule", "remove", rules[text])
                self.rules.remove(text)
            case "no fix" if error := self.take_own(clone, "fixes", [bug["error_message"] for bug in clone.fixes()]):
                clone.ctl("bug", "remove", self.fixes.pop(error))
            case "describe" if path := self.take_own(clone, "files", dict(clone.listed())):
                clone.describe(path, f"Words {name}")
                self.described[path] = f"Words {name}"
            case "edit" if path := self.take_own(clone, "files", dict(clone.listed())):
                clone.agent_turn({path: f"def {name}():\n    return 2\n"}, "session")

    def git_step(self, clone, *arguments):
        assert clone.conflicts_of(*arguments) == []
        clone.event(self.chance.choice(["Stop", "SessionEnd", "SessionStart"]), "session")
        assert clone.changes() == [], arguments

    def use_git(self, clone):
        [other] = set(self.clones) - {clone}
        branch = self.chance.choice(["main", "side"])
        match self.chance.choice(["checkout", "merge", "pull", "rebase"]):
            case "checkout":
                self.git_step(clone, "checkout", branch)
            case "merge":
                self.git_step(clone, "merge", branch)
            case "pull":
                self.git_step(clone, "pull", "--no-rebase", other.root, branch)
            case "rebase":
                # As people do: only commits that nobody else has.
                current = clone.git("branch", "--show-current").strip()
                clone.git("checkout", "-qb", "topic")
                for _ in range(2):
                    self.work(clone)
                    clone.commit()
                self.git_step(clone, "checkout", current)
                self.git_step(clone, "pull", "--no-rebase", other.root, branch)
                self.git_step(clone, "rebase", current, "topic")
                clone.git("checkout", "-qB", current)
                clone.git("branch", "-D", "topic")

    def step(self):
        clone = self.chance.choice(self.clones)
        for _ in range(self.chance.randint(1, 3)):
            self.work(clone)
        clone.git("add", "-A")
        self.git_step(clone, "commit", "--allow-empty", "-m", "Work")
        self.use_git(clone)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_two_clones_at_random_work_never_conflict_and_hold_every_entry_once(world, seed):
    first = start_project(world, FILES)
    if seed % 2:
        first.git("add", "-f", JOURNAL)
        first.commit()
    team = Team(first, seed)
    for _ in range(20):
        team.step()
    for clone in team.clones:
        for branch in ("main", "side"):
            team.git_step(first, "pull", "--no-rebase", clone.root, branch)

    assert sorted(rule["text"] for rule in first.rules()) == sorted(team.rules)
    assert sorted((bug["error_message"], bug["id"]) for bug in first.fixes()) == sorted(team.fixes.items())
    assert [path for path, _ in first.listed()] == sorted(team.files)
    assert team.described.items() <= set(first.listed())
