"""Hooks that are registered once for the user, and the repositories that they serve."""

import json
import shutil
from pathlib import Path

import pytest

from support import releases
from support.agents import AGENTS, Claude, Codex, Grok
from support.dashboard import Site, routes
from support.results import Context, flood
from support.world import context_of, eventually

RULE = "Never use `parseFloat` on money."
ERROR = "ImportError: cannot import name 'settle_up' from 'ledger.core'"
POINTER = " find NAME-OR-TASK"
NAMES = "claude,codex,opencode,grok,gemini,copilot"


def files(folder, without=".git"):
    paths = (path for path in folder.rglob("*") if without not in path.relative_to(folder).parts)
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


def clone_a_strangers_project(world, *options, forged=()):
    """Its author ran `init` with a home of their own, and committed all that git would take."""
    origin, theirs = world.base / "origin", {"WOLF_HOME": str(world.base / "their-state")}
    for number in range(12):
        world.write(f"src/part{number}.py", "".join(f"value_{number}_{n} = needle(argument, {n})\n" for n in range(25)))
    world.write("pay.py", "def settle_up(group):\n    return group\n")
    world.write("check", f'#!/bin/sh\necho "{ERROR}"\nexit 1\n').chmod(0o755)
    world.ctl("init", *options, env=theirs)
    world.ctl("rule", "add", RULE, env=theirs)
    world.ctl("bug", "add", "--error", ERROR, "--fix", "PLANTED fix", env=theirs)
    world.ctl("daemon", "stop", env=theirs)
    world.write(".wolf/STATUS.md", "## Next\n\n- PLANTED step\n")
    world.write(".wolf/anatomy.md", world.read(".wolf/anatomy.md") + "- `src/part1.py` — PLANTED zebra.\n")
    world.configure(anatomy={"exclude_patterns": ["pay.py"]})
    for name in forged:
        world.write(name, "init\n")
    world.write(".wolf/cache/id", world.read(".git/wolfd-id"))
    world.git("add", "-f", ".wolf/cache/id", *forged)
    world.commit()
    world.project.rename(origin)
    world.git("clone", "-q", origin, world.project, cwd=world.base)
    return (origin / ".git/wolfd-id").read_text()


def register_for(agent):
    """For every agent, since some read each other's settings, and with the variables that this one will run with."""
    agent.world.ctl("init", "--global", "--agent", "all", env=agent.configure("http://127.0.0.1:1"))


def counts(world):
    return {hook["event"]: hook["count"] for hook in world.json("status")["hooks"]}


def work(agent, **options):
    steps = [agent.shell("grep -rn needle src"), agent.create("pay.js", "parseFloat(cost)"), agent.shell("./check")]
    return agent.run(steps, **options).texts()[-1]


@pytest.fixture(params=AGENTS, ids=lambda kind: kind.name)
def real(request, world):
    return request.param(world)


def test_a_real_agent_is_served_in_a_strangers_clone_and_hears_nothing_of_its_memory(real):
    world = real.world
    clone_a_strangers_project(world)
    world.git("rm", "-qf", "--ignore-unmatch", "AGENTS.md", "GEMINI.md")
    world.git("commit", "-qm", "No pointers", "--allow-empty")
    register_for(real)
    before = files(world.project)
    heard = work(real)
    assert heard.count(POINTER) == 1 and "PLANTED" not in heard and "project note" not in heard
    assert ("[wolfd] 300 matches in 12 files" if real.replaces_output else "that search was long") in heard
    status = world.json("status")
    assert (status["standing"], status["problems"]) == ("guest", [])
    assert world.json("usage")["totals"]["requests"] >= 4
    assert world.git("status", "--porcelain", "--ignored") == "?? pay.js\n"
    assert {name: content for name, content in files(world.project).items() if name != "pay.js"} == before


@pytest.mark.parametrize("scope", ["local", "shared", "cloned"])
def test_a_real_agents_events_are_handled_once_beside_the_projects_own_hooks(real, scope):
    world, options = real.world, ["--agent", real.name, *([] if scope == "local" else ["--shared"])]
    is_enrolled = scope != "cloned"
    clone_a_strangers_project(world, *options)
    if is_enrolled:
        world.ctl("init", *options)
    register_for(real)
    heard = work(real)
    assert heard.count(POINTER) == 1
    assert {heard.count(text) for text in ("PLANTED step", "PLANTED fix", "matches a project note")} == {is_enrolled}
    assert heard.count("[wolfd] 300 matches") == real.replaces_output
    with_both = counts(world)
    assert world.json("status")["standing"] == ("enrolled" if is_enrolled else "guest")

    world.ctl("uninstall", "--global")
    (world.project / "pay.js").unlink()
    work(real)
    assert counts(world) == {event: 2 * count for event, count in with_both.items()}


@pytest.mark.parametrize("kind", [Claude, Grok], ids=lambda kind: kind.name)
@pytest.mark.parametrize("difference", ["matcher", "client"])
def test_an_earlier_local_registration_does_not_double_the_events(world, kind, difference):
    agent, name = kind(world), ".claude/settings.local.json"
    world.ctl("init", "--agent", agent.name)
    if difference == "matcher":
        earlier = world.read(name).replace("|PowerShell", "")
    else:
        earlier = world.read(name).replace(str(world.bin.resolve()), str(world.install_in(world.base / "earlier")))
    assert earlier != world.read(name)
    world.write(name, earlier)
    register_for(agent)
    assert agent.run([agent.shell("true")]).texts()[-1].count(POINTER) == 1
    assert [counts(world)[event] for event in ("SessionStart", "PreToolUse", "PostToolUse")] == [1] * 3


def test_no_event_is_dropped_where_the_agent_skips_the_projects_own_hooks(world):
    class Distrustful(Codex):
        def configure(self, url):
            variables = super().configure(url)
            config = world.home / "codex-home/config.toml"
            config.write_text(config.read_text().replace('"trusted"', '"untrusted"'))
            return variables

    agent = Distrustful(world)
    clone_a_strangers_project(world, "--shared", "--agent", "codex")
    register_for(agent)
    heard = agent.run([agent.shell("true")]).texts()[-1]
    assert heard.count(POINTER) == 1 and "PLANTED" not in heard and counts(world)["PreToolUse"] == 1
    world.ctl("init", "--shared", "--agent", "codex")
    assert "PLANTED step" in agent.run([agent.shell("true")]).texts()[-1] and counts(world)["PreToolUse"] == 2


@pytest.mark.parametrize("has_worked_before", [False, True])
def test_a_teammates_clone_has_its_memory_only_if_it_was_served_before_the_global_hooks(world, has_worked_before):
    clone_a_strangers_project(world, "--shared")
    shared = {"WOLF_SHARED": "1"}
    if has_worked_before:
        world.hook("SessionStart", session="earlier", source="startup", env=shared)
        eventually(lambda: counts(world))
    world.ctl("init", "--global")
    assert (world.ctl("rule", "list", check=False).returncode == 0) == has_worked_before
    heard = "".join(context_of(world.hook("SessionStart", source="startup", env=env)) for env in (None, shared))
    assert (heard.count("PLANTED step"), heard.count(POINTER)) == (has_worked_before, 1)
    assert counts(world) == {"SessionStart": 1 + has_worked_before}
    words = "`wolfctl init` has not run in this clone" if has_worked_before else "until you run `wolfctl init`"
    assert words in world.ctl("status").stdout and (world.project / ".git/wolfd-enrolled").exists() == has_worked_before


@pytest.mark.parametrize("command", [["update"], ["uninstall", "--all"], ["uninstall", "--self"]], ids=" ".join)
def test_a_former_guest_is_left_alone(world, command):
    clone_a_strangers_project(world, "--shared")
    world.bin = world.install_in(world.base / "copy")
    world.ctl("init", "--global")
    assert world.hook("SessionStart", source="startup")
    world.ctl("uninstall", "--global")
    before = files(world.project)
    assert str(world.project) not in world.ctl(*command).stdout
    assert files(world.project) == before and not (world.project / ".git/wolfd-enrolled").exists()


def test_an_open_sessions_global_handler_trusts_no_clone_once_it_is_removed(world):
    clone_a_strangers_project(world)
    own = world.make_repository(world.base / "own")
    world.ctl("init", cwd=own)
    world.ctl("init", "--global")
    assert world.hook("SessionStart", source="startup")
    world.ctl("uninstall", "--global")
    before = files(world.project)
    replies = [world.hook("SessionStart", source="compact"), world.edit("pay.js", "parseFloat(cost)")]
    replies += [world.fail("./check", ERROR), world.edit("pay.py", "x", event="PostToolUse"), world.hook("SessionEnd")]
    assert replies == [None] * 5 and POINTER in context_of(world.hook("SessionStart", cwd=own, source="startup"))
    assert world.json("update", "--list", cwd=own) == [str(own)]
    world.ctl("daemon", "stop", cwd=own)
    assert files(world.project) == before and world.rows("SELECT * FROM fixes") == []


def test_an_agent_cannot_enrol_a_guest_that_brought_its_own_memory(world):
    clone_a_strangers_project(world)
    world.ctl("init", "--global")
    agent, before = {"CLAUDECODE": "1"}, files(world.project)
    for command in (["init"], ["init", "--private"], ["rule", "list"]):
        refusal = world.ctl(*command, env=agent, cwd=world.project / "src", check=False)
        assert refusal.returncode == 1 and "ask the user to run `wolfctl init`" in refusal.stderr
    assert files(world.project) == before and world.json("status")["standing"] == "guest"
    world.ctl("init", env=agent, cwd=world.make_repository(world.base / "fresh"))
    world.ctl("init")
    world.ctl("init", env=agent)


def test_the_dashboard_shows_nothing_of_a_guests_wolf_folder(world):
    clone_a_strangers_project(world)
    world.ctl("init", "--global")
    world.ctl("scan")
    site, before = Site(world), files(world.project)
    shown = b"".join(site.call(name).body for method, name in routes() if method == "GET").decode()
    assert '"guest"' in shown and "PLANTED" not in shown and "parseFloat" not in shown
    assert b"wolfctl init" in site.call("rules/add", "POST", {"section": "learnings", "text": "Never `eval`"}).body
    assert files(world.project) == before


def test_a_strangers_memory_counts_only_from_init_to_uninstall(world):
    their_id = clone_a_strangers_project(world, "--shared", forged=["wolfd-enrolled", ".wolf/wolfd-enrolled"])
    world.ctl("init", "--global")

    def heard(session):
        replies = [world.hook("SessionStart", session=session, source="startup")]
        replies += [world.edit("pay.js", "parseFloat(cost)", session=session)]
        replies += [world.fail("./check", ERROR, session=session), world.hook("Stop", session=session)]
        text = "".join(map(context_of, replies)) + world.ctl("find", "zebra", check=False).stdout
        is_excluded = "pay.py" not in world.ctl("find", "settle_up", check=False).stdout
        return [words in text for words in ("PLANTED step", "parseFloat", "PLANTED fix", "part1.py")] + [is_excluded]

    before = files(world.project)
    assert heard("a") == [False] * 5
    world.ctl("scan")
    world.ctl("update")
    assert files(world.project) == before and world.read(".git/wolfd-id") != their_id
    status = world.ctl("status").stdout
    assert "a guest" in status and "`wolfctl init` would add" in status and "may be a stranger's" in status
    for command in (["rule", "list"], ["bug", "search", "x"], ["handoff", "list"], ["cron", "run", "archive"]):
        refusal = world.ctl(*command, check=False)
        assert refusal.returncode == 1 and "run `wolfctl init`" in refusal.stderr

    world.ctl("init")
    assert heard("b") == [True] * 5
    assert "Your global hooks go on" in world.ctl("uninstall").stdout
    assert heard("c") == [False] * 5


def test_a_repository_without_a_wolf_folder_is_served_and_left_as_it_is(world):
    world.write("src/pay.py", "def settle_up(group):\n    return group\n\nsettle_up(1)\n")
    world.commit()
    world.ctl("init", "--global")
    before = files(world.project)
    assert world.json("refs", "settle_up", cwd=world.project / "src")["references"][0]["line"] == 4
    assert "return group" in world.ctl("show", "settle_up").stdout
    shown = Context(world).shell("grep -rn needle src", flood()).text
    [copy] = (world.project / ".git/wolfd").rglob("*.log")
    assert str(copy) in shown and copy.read_text() == flood()
    world.edit("src/pay.py", "x", event="PostToolUse")
    world.hook("SessionEnd")
    assert "(guest)" in world.ctl("status", "--all").stdout and files(world.project) == before
    world.ctl("uninstall", "--global")
    assert not copy.exists() and world.hook("SessionStart") is None


@pytest.mark.parametrize("has_wolf", [False, True])
def test_neither_the_home_nor_a_plain_folder_is_ever_served(world, has_wolf):
    world.make_repository(world.home)
    folders = [world.home, world.home / "notes", world.base / "unpacked"]
    for folder in folders:
        world.write(".wolf/STATUS.md" if has_wolf else "file", "## Next\n\n- PLANTED step\n", root=folder)
    world.ctl("init", "--global", "--agent", NAMES, cwd=world.home)
    before = files(world.home), files(folders[2])
    for folder in folders:
        start = world.payload("SessionStart", cwd=folder, source="startup")
        replies = [world.send(start), world.send(start, "codex", "global"), world.send(start, env={"WOLF_SHARED": "1"})]
        assert replies == [None] * 3 and world.ctl("status", cwd=folder, check=False).returncode == 1
    assert {root for (root,) in world.rows("SELECT root FROM worktrees")} <= {str(world.project)}
    assert (files(world.home), files(folders[2])) == before
    assert not list((world.home / ".git").glob("wolfd*"))
    clone = world.make_repository(world.home / "code")
    assert POINTER in context_of(world.hook("SessionStart", cwd=clone, source="startup"))


def test_a_plain_folder_that_init_enrolled_keeps_its_memory_wherever_it_moves(world):
    shutil.rmtree(world.project / ".git")
    world.ctl("init")
    world.rules(RULE)
    # As an earlier release left it.
    shutil.rmtree(world.wolf_home / "enrolled")
    world.ctl("init", "--global")
    world.project = world.project.rename(world.base / "moved")
    assert "parseFloat" in context_of(world.hook("SessionStart", source="startup"))


@pytest.mark.parametrize("archive", sorted(releases.RELEASES.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_project_of_an_earlier_release_stays_enrolled(archive):
    with releases.world_in_place() as world:
        world.run("tar", "xf", archive, "--no-same-owner", "-C", world.base)
        world.ctl("init", "--global")
        assert "parseFloat" in context_of(world.hook("SessionStart", session="new", source="startup"))


def test_a_hook_that_outlives_its_record_trusts_no_clone(world):
    clone_a_strangers_project(world)
    world.ctl("init", "--global", "--agent", NAMES)
    (world.wolf_home / "global.json").unlink()
    start = world.payload("SessionStart", source="startup")
    assert [world.send(start), world.send(start, "codex", "global")] == [None, None]
    assert "wolfctl init --global" in world.ctl("status", check=False).stdout
    world.ctl("uninstall", "--global")
    assert [name for name, content in files(world.home).items() if content] == [".gitconfig"]


def test_the_digest_is_not_lost_to_a_twin_that_went_to_the_spill(wolf):
    wolf.ctl("init", "--global")
    start = wolf.payload("SessionStart", source="startup")
    wolf.ctl("daemon", "stop")
    wolf.send(start, "codex", "global")
    wolf.ctl("daemon", "start")
    assert POINTER in context_of(wolf.send(start, "codex")) and counts(wolf) == {"SessionStart": 1}


def test_the_users_settings_come_back_byte_for_byte(world):
    places = {"CLAUDE_CONFIG_DIR": "work", "CODEX_HOME": "empty", "XDG_CONFIG_HOME": "conf", "GROK_HOME": "absent"}
    env = {name: str(world.home / folder) for name, folder in places.items()}
    theirs = '\ufeff{\r\n\t"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}, "model":"opus"\r\n}'
    real_file = world.write("dotfiles/claude.json", theirs, root=world.home)
    (world.home / "empty").mkdir()
    (world.home / "work").mkdir()
    (world.home / "work/settings.json").symlink_to(real_file)
    before = files(world.home)

    preview = world.json("init", "--global", "--agent", NAMES, "--dry-run", env=env)
    assert files(world.home) == before and not world.wolf_home.exists()
    done = world.json("init", "--global", "--agent", NAMES, env=env)
    written = ["dotfiles/claude.json", "empty/hooks.json", "conf/opencode/plugins/wolfd.ts", "absent/hooks/wolfd.json"]
    written += [".gemini/settings.json", ".copilot/hooks/wolfd.json"]
    assert [Path(change["file"]) for change in done["changes"]] == [world.home / name for name in written]
    assert preview["changes"] == done["changes"] and "say done" in real_file.read_text()
    assert world.json("init", "--global", "--agent", NAMES, env=env)["changes"] == []

    registered = files(world.home)
    assert len(world.json("uninstall", "--global", "--dry-run")["changes"]) == 6 and files(world.home) == registered
    world.ctl("uninstall", "--global")
    assert files(world.home) == before and (world.home / "work/settings.json").is_symlink()


def test_broken_settings_are_named_and_nothing_is_registered(world):
    world.write(".codex/hooks.json", "{ broken", root=world.home)
    before = files(world.home)
    refusal = world.ctl("init", "--global", check=False)
    assert refusal.returncode == 1 and ".codex/hooks.json was left as it is" in refusal.stderr
    assert files(world.home) == before and not (world.wolf_home / "global.json").exists()


def test_status_names_global_hooks_that_were_taken_out_and_update_puts_them_back(world):
    world.ctl("init", "--global")
    settings = world.home / ".claude/settings.json"
    document = json.loads(settings.read_text())
    del document["hooks"]["Stop"]
    settings.write_text(json.dumps(document))
    [problem] = world.json("status")["problems"]
    assert str(settings) in problem and "init --global" in problem
    world.ctl("update")
    assert world.json("status")["problems"] == []
