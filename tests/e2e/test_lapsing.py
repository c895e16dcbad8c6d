"""An approval lapses when its rule is deleted and written again, and outlasts what git does to the file."""

import pytest

from support.world import denial_of

FILE = ".wolf/cerebrum.md"
RULE = "Never use `eval(`"
OTHER = "Never use `exec(`"


def rule_of(wolf, **options):
    return next(rule for rule in wolf.json("rule", "list", **options)["rules"] if rule["text"] == RULE)


def block(wolf):
    code, shown = wolf.at_terminal("rule", "approve", rule_of(wolf)["id"], "--block")
    assert code == 0, shown


def is_blocked(wolf, root=None):
    root = root or wolf.project
    return bool(denial_of(wolf.edit(str(root / "a.py"), "eval(x)", cwd=root)))


@pytest.fixture
def blocking(wolf):
    """The rule is not committed, and the commit holds another."""
    wolf.rules(OTHER)
    wolf.commit()
    wolf.rules(OTHER, RULE)
    block(wolf)
    assert is_blocked(wolf)
    return wolf


def test_a_rule_that_is_deleted_and_written_again_needs_a_new_approval(blocking):
    wolf = blocking
    wolf.ctl("rule", "remove", rule_of(wolf)["id"])
    wolf.ctl("rule", "add", RULE)
    assert not is_blocked(wolf)
    assert "its approval lapsed" in wolf.ctl("rule", "list").stdout

    block(wolf)
    assert "already there" in wolf.ctl("rule", "add", RULE).stdout
    assert is_blocked(wolf)

    wolf.commit()
    committed = wolf.read(FILE)
    wolf.rules(OTHER)
    assert not is_blocked(wolf)
    wolf.ctl("daemon", "restart")
    wolf.write(FILE, committed)
    assert not is_blocked(wolf)
    assert (rule_of(wolf)["reviewed"], rule_of(wolf)["approval_lapsed"]) == (False, True)


def test_a_commit_does_not_hide_a_deletion_by_hand_and_status_names_the_lapsed_block(blocking):
    wolf = blocking
    wolf.rules(OTHER)
    wolf.write("a.py", "")
    wolf.commit()
    assert not is_blocked(wolf)
    wolf.rules(OTHER, RULE)
    assert not is_blocked(wolf)
    advice = f"wolfctl rule approve {rule_of(wolf)['id']} --block"
    assert advice in wolf.ctl("status").stdout
    block(wolf)
    assert advice not in wolf.ctl("status").stdout


def test_what_git_takes_away_or_brings_back_keeps_its_approval(blocking):
    wolf = blocking

    def outlasts(away, back):
        away()
        assert not is_blocked(wolf)
        back()
        return is_blocked(wolf)

    def git(*arguments):
        return lambda: wolf.git(*arguments)

    def remove():
        wolf.ctl("rule", "remove", rule_of(wolf)["id"])

    def remove_on_a_branch():
        wolf.git("checkout", "-qb", "scratch")
        remove()
        wolf.commit()

    assert outlasts(git("stash"), git("stash", "apply"))
    wolf.commit()
    assert outlasts(git("checkout", "-q", "HEAD~"), git("checkout", "-q", "-"))
    assert outlasts(remove, git("checkout", "--", FILE))
    assert outlasts(remove_on_a_branch, git("checkout", "-q", "-"))
    # An editor empties a file as it saves it.
    assert outlasts(lambda: wolf.write(FILE, ""), lambda: wolf.rules(RULE))


def test_a_lapse_in_one_worktree_lifts_no_block_in_another(blocking):
    wolf = blocking
    wolf.commit()
    other = wolf.base / "other"
    wolf.git("worktree", "add", "-q", str(other))
    wolf.ctl("rule", "remove", rule_of(wolf)["id"], cwd=other)
    wolf.ctl("rule", "add", RULE, cwd=other)
    assert (is_blocked(wolf), is_blocked(wolf, other)) == (True, False)
    in_agent = {"cwd": other, "env": {"CLAUDECODE": "1"}, "check": False}
    assert wolf.ctl("config", "set", "enabled", "false", **in_agent).returncode != 0
    assert is_blocked(wolf)
