"""A linked worktree with no cerebrum.md of its own goes by another checkout's."""

import re

import pytest

from support.world import denial_of

FILE = ".wolf/cerebrum.md"
BLOCK, LESSON = "Never use `eval(`", "Amounts are in cents"


def rule_ids(world, root):
    return {rule["text"]: rule["id"] for rule in world.json("rule", "list", cwd=root)["rules"]}


def is_blocked(world, root):
    return bool(denial_of(world.edit(str(root / "a.py"), "eval(x)", cwd=root)))


@pytest.fixture
def tree(world):
    """A linked worktree with no `.wolf/`. The main checkout has a rule that blocks, and a lesson."""
    world.write("a.py", "")
    world.commit()
    world.ctl("init")
    world.rules(BLOCK, LESSON)
    assert world.at_terminal("rule", "approve", rule_ids(world, world.project)[BLOCK], "--block")[0] == 0
    world.git("worktree", "add", "-q", tree := world.base / "tree")
    assert is_blocked(world, tree)
    return tree


@pytest.mark.parametrize("verb", ["add", "remove"])
def test_a_change_goes_into_a_copy_that_keeps_the_other_rules(world, tree, verb):
    before = world.read(FILE)
    subject, expected = {
        "add": ("Dates are in UTC", {BLOCK, LESSON, "Dates are in UTC"}),
        "remove": (rule_ids(world, tree)[LESSON], {BLOCK}),
    }[verb]
    assert f"copy of {world.project / FILE}" in world.ctl("rule", verb, subject, cwd=tree).stdout
    assert set(rule_ids(world, tree)) == expected and is_blocked(world, tree)
    assert world.read(FILE) == before
    assert "copy of" not in world.ctl("rule", "add", "Names are in English", cwd=tree).stdout

    (tree / FILE).unlink()
    assert set(rule_ids(world, tree)) == {BLOCK, LESSON} and is_blocked(world, tree)


@pytest.mark.parametrize("command", [["rule", "add", BLOCK], ["init"], ["init", "--private"]], ids=" ".join)
def test_a_command_that_changes_no_rule_makes_no_file(world, tree, command):
    assert "copy of" not in world.ctl(*command, cwd=tree).stdout
    world.ctl("update")
    assert not (tree / FILE).exists() and is_blocked(world, tree)
    assert f"follows {world.project / FILE}" in world.ctl("rule", "list", cwd=tree).stdout


@pytest.mark.parametrize("command", [["status"], ["rule", "list"], ["rule", "add", "Dates are in UTC"]], ids=" ".join)
def test_a_conflict_in_the_borrowed_file_is_named_by_its_path(world, tree, command):
    world.write(FILE, world.read(FILE) + "<<<<<<< ours\n=======\n>>>>>>> theirs\n")
    done = world.ctl(*command, cwd=tree, check=False)
    assert done.returncode != 0 and not (tree / FILE).exists()
    assert re.search(rf"{re.escape(str(world.project / FILE))}.* has a merge conflict", done.stdout + done.stderr)


def test_auto_memory_keeps_the_approved_rules_and_makes_no_copy(world, tree):
    [exported] = world.home.rglob("wolfd-do-not-repeat.md")
    world.user_settings(rules={"accept_native": True})
    world.write("new.md", "The API is versioned.\n", root=exported.parent)
    assert world.json("memory", "sync", cwd=tree) == {"exported": 1, "accepted": 0, "candidates": 1}
    assert BLOCK in exported.read_text() and not (tree / FILE).exists()


def test_one_worktrees_copy_changes_nothing_for_the_others_of_a_bare_clone(world):
    world.write("a.py", "")
    world.commit()
    world.git("clone", "-q", "--bare", world.project, bare := world.base / "repo.git")
    # The one with the copy comes first by name.
    copying, enrolled, untouched = trees = [world.base / name for name in ("a", "b", "c")]
    for tree in trees:
        world.git("worktree", "add", "-q", tree, cwd=bare)
    world.ctl("init", cwd=enrolled)
    world.ctl("rule", "add", LESSON, cwd=enrolled)
    world.ctl("rule", "remove", rule_ids(world, copying)[LESSON], cwd=copying)
    assert [list(rule_ids(world, tree)) for tree in (copying, enrolled, untouched)] == [[], [LESSON], [LESSON]]
