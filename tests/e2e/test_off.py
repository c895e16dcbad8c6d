"""`wolfctl off` and `on`, and WOLF_OFF."""

import sys
import uuid

import pytest

from support.results import Context, module
from support.world import REPOSITORY, context_of, denial_of, eventually, replacement_of

FLOOD = "\n".join(f"src/part{n % 12}.py:{n}:value_{n} = needle(argument, {n})" for n in range(400))
SEARCH = "grep -rn needle src"


@pytest.fixture
def ruled(wolf):
    wolf.rules("Never use `eval`", "Never use `exec`", "Never run `git push --force`")
    for rule in wolf.json("rule", "list")["rules"][1:]:
        assert wolf.at_terminal("rule", "approve", rule["id"], "--block")[0] == 0
    wolf.commit()
    return wolf


def speaks(wolf, **fields):
    return bool(context_of(wolf.hook("SessionStart", source="startup", **fields)))


def scopes(wolf, **options):
    return [off["scope"] for off in wolf.json("status", **options)["off"]]


def files_in_wolf(wolf):
    wolf.json("daemon", "status")
    return {path: path.is_file() and path.read_bytes() for path in (wolf.project / ".wolf").rglob("*")}


def a_working_turn(wolf, **fields):
    wolf.write("new.py", "def new(): pass\n")
    return [
        wolf.hook("SessionStart", source="startup", **fields),
        wolf.hook("UserPromptSubmit", prompt="No, never use tabs here", **fields),
        wolf.edit("new.py", "eval(x)", **fields),
        wolf.edit("new.py", "def new(): pass", event="PostToolUse", **fields),
        wolf.bash(SEARCH, FLOOD, **fields),
        wolf.hook("PreCompact", **fields),
        wolf.hook("SessionStart", source="compact", **fields),
        wolf.hook("Stop", **fields),
        wolf.hook("SessionEnd", **fields),
    ]


@pytest.mark.parametrize("way", ["project", "all", "run"])
def test_off_says_and_writes_nothing_but_refuses_what_was_approved_as_a_block(ruled, way):
    env = {"WOLF_OFF": "1"} if way == "run" else None
    before = files_in_wolf(ruled)
    if way != "run":
        assert "wolfd is off" in ruled.ctl("off", *["--all"] * (way == "all"), env={"CLAUDECODE": "1"}).stdout
    assert ruled.git("status", "--porcelain", "-uall") == ""

    assert not any(a_working_turn(ruled, env=env))
    assert "blocked by a reviewed rule" in denial_of(ruled.edit("a.py", "exec(x)", env=env))
    assert denial_of(ruled.tool("PreToolUse", "Bash", {"command": "git push --force"}, env=env))
    assert files_in_wolf(ruled) == before and ruled.json("activity")["counts"] == {}

    status = ruled.json("status")
    assert (scopes(ruled), status["problems"], status["events"]) == ([way], [], 11)
    assert "\nOff      for " in ruled.ctl("status").stdout and "  off for " in ruled.ctl("status", "--all").stdout
    reasons = {one["reason"] for one in ruled.json("explain")["decisions"] if one["outcome"] == "left alone"}
    cause = {"project": "`wolfctl off`", "all": "`wolfctl off --all`", "run": "WOLF_OFF"}[way]
    assert len(reasons) == 1 and cause in reasons.pop()

    ruled.ctl("on", "--all")
    start, _, note, _, shortened, *_ = a_working_turn(ruled, session="s2")
    assert context_of(start) and context_of(note) and replacement_of(shortened)
    assert scopes(ruled) == [] and files_in_wolf(ruled) != before


def test_a_run_with_the_variable_leaves_the_others_alone(wolf):
    assert not speaks(wolf, env={"WOLF_OFF": "true"})
    assert speaks(wolf, session="s2") and speaks(wolf, session="s3", env={"WOLF_OFF": "0"})
    assert scopes(wolf, env={"WOLF_OFF": "1"}) == ["shell"]
    assert "where WOLF_OFF is set" in wolf.ctl("on", env={"WOLF_OFF": "1"}).stdout


def test_each_real_agent_passes_the_variable_on(agent):
    world = agent.world
    rule = world.json("rule", "add", "Never run `git init --bare`")["id"]
    world.ctl("rule", "add", "`git gc` hangs while the editor is open. Close the editor first.")
    assert world.at_terminal("rule", "approve", rule, "--block")[0] == 0
    last = agent.run([agent.shell("git gc"), agent.shell("git init --bare made")], env={"WOLF_OFF": "1"}).texts()[-1]
    assert "blocked by a reviewed rule" in last and not (world.project / "made").exists()
    assert "Close the editor" not in last and "find NAME-OR-TASK" not in last
    assert [(off["scope"], off["agent"]) for off in world.json("status")["off"]] == [("run", agent.name)]


def test_it_is_one_projects_with_its_worktrees_from_any_subfolder_and_outlasts_a_restart(ruled):
    other = ruled.make_repository(ruled.base / "other")
    ruled.ctl("init", cwd=other)
    ruled.git("worktree", "add", "-q", ruled.base / "linked")
    ruled.ctl("off", cwd=ruled.write("src/deep/a.txt", "").parent)
    ruled.ctl("daemon", "restart")
    assert [speaks(ruled, cwd=root) for root in (ruled.project, ruled.base / "linked", other)] == [False, False, True]


def test_it_ends_by_itself(wolf):
    wolf.ctl("off", "--for", "1h")
    assert not speaks(wolf) and wolf.json("status")["off"][0]["until"]
    wolf.ctl("off", "--for", "1s")
    eventually(lambda: speaks(wolf))
    assert scopes(wolf) == [] and "already on" in wolf.ctl("on").stdout


@pytest.mark.parametrize("length", ["soon", "10", "0m", "-1h", ""])
def test_a_bad_length_switches_nothing(wolf, length):
    done = wolf.ctl("off", "--for", length, check=False)
    assert done.returncode == 1 and "such as 30m" in done.stderr and speaks(wolf)


def test_on_in_a_project_says_that_all_are_still_off(wolf):
    wolf.ctl("off")
    wolf.ctl("off", "--all", cwd=wolf.base)
    assert "still off for all projects, until `wolfctl on --all`" in wolf.ctl("on").stdout
    assert scopes(wolf) == ["all"] and not speaks(wolf)
    assert "wolfctl on --all" in wolf.ctl("on", cwd=wolf.base, check=False).stderr
    assert wolf.json("on", "--all", cwd=wolf.base) == {"off": [], "lifted": 1, "enabled": True}
    assert speaks(wolf)


@pytest.mark.parametrize("reads_meanwhile", [True, False])
def test_after_a_pause_nothing_is_folded_against_what_came_before_its_end(wolf, reads_meanwhile):
    wolf.write("a.py", module())
    model = Context(wolf)
    model.read("a.py")
    wolf.ctl("off")
    assert not reads_meanwhile or model.read("a.py").is_whole
    wolf.ctl("on")
    assert model.read("a.py").is_whole and not model.read("a.py").is_whole


@pytest.mark.parametrize("pauses", [False, True])
def test_a_note_that_waited_from_before_a_pause_never_arrives(wolf, pauses):
    wolf.write(".wolf/STATUS.md", "word " * 3000)
    wolf.edit(".wolf/STATUS.md", "word", event="PostToolUse")
    if pauses:
        wolf.ctl("off")
        wolf.ctl("on")
    assert ("over its budget" in context_of(wolf.hook("UserPromptSubmit", prompt="Go on"))) != pauses


def test_with_the_daemon_stopped_a_spilled_event_keeps_the_state_of_its_time(ruled):
    ruled.ctl("daemon", "stop")
    ruled.ctl("off")
    assert scopes(ruled) == ["project"] and not ruled.json("daemon", "status")["running"]
    before = files_in_wolf(ruled)
    a_working_turn(ruled)
    ruled.ctl("on")
    ruled.ctl("daemon", "start")
    assert ruled.json("status")["events"] == 9 and files_in_wolf(ruled) == before
    assert ruled.rows("SELECT * FROM sessions") == []
    assert all("wolfctl off" in one["reason"] for one in ruled.json("explain")["decisions"])

    ruled.ctl("daemon", "stop")
    a_working_turn(ruled, session="s2")
    ruled.ctl("off")
    ruled.ctl("daemon", "start")
    assert len(ruled.rows("SELECT * FROM sessions")) == 1 and files_in_wolf(ruled) == before


@pytest.mark.parametrize("has_strangers_settings", [False, True])
def test_a_repository_that_only_global_hooks_serve_has_the_switch_and_personal_settings(world, has_strangers_settings):
    def is_shortened(**fields):
        # A call that was shortened before would get its whole result.
        unique = uuid.uuid4().hex
        return bool(replacement_of(world.bash(f"{SEARCH} {unique}", FLOOD, session=unique, **fields)))

    world.write("src/a.py", "def a(): pass\n")
    if has_strangers_settings:
        world.configure(enabled=False, raeds={"fold": False})
    world.commit()
    world.ctl("init", "--global", cwd=world.home)
    assert is_shortened() and not is_shortened(env={"WOLF_OFF": "1"})
    for flags in ([], ["--all"]):
        world.ctl("off", *flags, cwd=world.project / "src")
        assert not is_shortened() and scopes(world) == ["all" if flags else "project"]
        world.ctl("on", *flags)
        assert is_shortened()

    listing = world.json("config", "list")
    assert ({entry["source"] for entry in listing["settings"]}, listing["problems"]) == ({"default"}, [])
    world.ctl("config", "set", "bash.governor.mode", "off")
    assert not is_shortened()
    assert "wolfctl init" in world.ctl("config", "set", "--project", "reads.fold", "false", check=False).stderr
    assert world.git("status", "--porcelain", "-uall", "--ignored") == ""

    world.ctl("off")
    world.ctl("init")
    assert scopes(world) == ["project"] and world.json("config", "get", "bash.governor.mode")["source"] == "personal"


@pytest.mark.parametrize("flags", [[], ["--global"]], ids=["project", "global"])
def test_init_says_that_wolfd_is_off(wolf, flags):
    assert "is off" not in wolf.ctl("init", *flags).stdout
    wolf.ctl("off", "--all")
    assert "wolfd is off for all projects, until `wolfctl on --all`." in wolf.ctl("init", *flags).stdout
    wolf.ctl("on", "--all")
    wolf.configure(enabled=False)
    assert "wolfd is off here, by the setting `enabled`" in wolf.ctl("init", *flags).stdout


def test_a_sandbox_says_what_it_could_not_do_and_still_shows_the_state(wolf):
    sandbox = ["unshare", "-rm", sys.executable, REPOSITORY / "tests/support/sandbox.py"]
    wolfctl = [*sandbox, wolf.wolf_home, wolf.bin / "wolfctl"]
    done = wolf.run(*wolfctl, "off", check=False)
    assert (done.returncode, done.stdout) == (1, "") and "not switched off" in done.stderr and "sandbox" in done.stderr
    assert speaks(wolf)
    # This one refuses only the socket.
    wolf.run(*sandbox, wolf.home, wolf.bin / "wolfctl", "off")
    eventually(lambda: not speaks(wolf))
    assert "Off      for this project" in wolf.run(*wolfctl, "status", check=False).stdout
    assert "not switched on" in wolf.run(*wolfctl, "on", check=False).stderr
