"""The real agents, judged by what reaches the model."""

import json

import pytest

from support.agents import Codex, OpenCode, strings
from support.results import module

SEARCH = "grep -rn needle src"
ERROR = "ImportError: cannot import name 'settle_up' from 'ledger.core'"


def prepare(world):
    for number in range(12):
        world.write(f"src/part{number}.py", "".join(f"value_{number}_{n} = needle(argument, {n})\n" for n in range(25)))
    body = "    total = first + second + first * second\n" * 8
    world.write("big.py", "".join(f"def step_{n}(first, second):\n{body}\n" for n in range(30)))
    world.write("check", f'#!/bin/sh\necho "{ERROR}"\nexit 1\n').chmod(0o755)
    world.ctl("rule", "add", "Never use `parseFloat` on money.")
    world.ctl("bug", "add", "--error", ERROR, "--fix", "Import it from ledger.settle")
    world.ctl("scan")


def test_a_blocked_command_does_not_run_and_a_lesson_reaches_the_model(agent):
    world = agent.world
    rule = world.json("rule", "add", "Never run `git init --bare`")["id"]
    world.ctl("rule", "add", "`git gc` hangs while the editor is open. Close the editor first.")
    assert world.at_terminal("rule", "approve", rule, "--block")[0] == 0
    *_, refusal, lesson = agent.run([agent.shell("git init --bare made"), agent.shell("git gc")]).texts()
    assert "this command is blocked by a reviewed rule" in refusal and not (world.project / "made").exists()
    assert "Close the editor first" in lesson[lesson.index("may bear on this command") :]


def test_one_working_session(agent):
    world = agent.world
    prepare(world)
    steps = [
        agent.shell(SEARCH),
        agent.read("big.py"),
        agent.create("pay.js", "parseFloat(cost)"),
        agent.shell("./check"),
    ]
    steps += [agent.shell("true") | {"usage": agent.overflow}, agent.shell("true")]
    exchanges = agent.run(steps, "Split the bill. Do not touch the schema.")
    _, flood, read, edit, failure, *_, last = exchanges.texts()
    assert " find NAME-OR-TASK" in flood
    if agent.replaces_output:
        assert "[wolfd] 300 matches in 12 files" in flood and flood.count("needle(") < 200
    else:
        assert flood.count("needle(") == 300 and "that search was long" in flood
    # Only Codex reads a part of the file here, and a map is no help beside the whole.
    assert ("wolfd: big.py" in read) == (agent.name == "codex") and "wolfd: big.py" not in flood
    assert "the edit of pay.js adds text that matches a project note" in edit
    assert "Import it from ledger.settle" in failure and "ledger.settle" not in edit
    assert exchanges.texts("compact") and "value_3_3" not in last
    restored = last[last.index("this session's checkpoint") :]
    assert all(fact in restored for fact in ("Do not touch the schema", "pay.js", "./check", "parseFloat"))
    search = next(row for row in world.json("report")["families"] if row["family"] == "grep_flood")
    assert (search["net"] > 0) == agent.replaces_output
    status = world.json("status")
    assert {hook["agent"] for hook in status["hooks"]} == {agent.name} and status["problems"] == []

    world.ctl("daemon", "stop")
    last = agent.run([agent.shell(SEARCH)], env={"WOLF_DEADLINE_MS": None}).texts()[-1]
    assert last.count("needle(") == 300 and "[wolfd]" not in last
    world.ctl("daemon", "start")
    assert world.json("status")["events"] > status["events"]


def test_a_repeated_read_is_folded_where_the_agent_allows_it(agent):
    agent.world.write("a.py", module())
    step = agent.read("a.py") if agent.replaces_output else agent.shell("cat a.py")
    *_, second, third = agent.run([step] * 3).texts()
    copies = [text.count("def step_20(") for text in (second, third)]
    assert copies == ([1, 2] if agent.replaces_output else [2, 3])
    assert ("a.py leaves out lines 2-" in second) == agent.replaces_output


def test_wolfctl_works_inside_the_real_sandbox_of_codex(world):
    world.write("pay.py", "def settle_up(group):\n    return group\n")
    world.ctl("init", "--agent", "codex")
    codex = Codex(world)
    commands = [
        "find settle_up",
        "bug add --error 'KeyError: payer' --fix 'Use get'",
        "handoff checkpoint --next Refunds",
    ]
    seen = codex.run([codex.shell(f"{world.bin}/wolfctl {command}") for command in commands]).texts()[-1]
    assert "pay.py:1-2" in seen and "A sandbox refuses the daemon's socket" in seen and ".wolf/inbox/" in seen
    assert "Use get" in world.read(".wolf/buglog.json")
    assert "Refunds" in world.ctl("handoff", "export", "--to", "claude", "--preview").stdout


def test_a_fork_in_codex_gets_its_context(world):
    world.ctl("init", "--agent", "codex")
    codex = Codex(world)
    codex.run([])
    [session] = world.json("handoff", "list")["sessions"]
    world.rules("Never use `eval(`")
    assert "Never use `eval(`" in codex.run([], arguments=["fork", session["id"]]).texts()[0]


def test_the_opencode_plugin_never_changes_the_prefix_of_a_prompt(world):
    world.ctl("init", "--agent", "opencode")
    prepare(world)
    opencode = OpenCode(world)
    runs = [opencode.run([opencode.shell(SEARCH), opencode.read("big.py")]), opencode.run([], arguments=["--continue"])]
    sent = [exchange["request"]["messages"] for run in runs for exchange in run.all if exchange["lane"] == "main"]
    assert len(sent) == 4 and all(after[: len(before)] == before for before, after in zip(sent, sent[1:]))
    assert "[wolfd]" in "".join(strings(sent[-1]))


@pytest.mark.parametrize("shared", [[], ["--shared"]])
def test_uninstall_reverses_init_for_every_agent(world, shared):
    world.write("AGENTS.md", "# Ours\r\n")
    world.write(".codex/hooks.json", {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}})

    def files():
        paths = (path for path in world.project.rglob("*") if path.is_file())
        # Like .wolf/, these keep the project's history its own.
        kept = {".wolf", "wolfd-id", "wolfd-places.json"}
        return {path: path.read_bytes() for path in paths if kept.isdisjoint(path.parts)}

    before = files()
    world.ctl("init", "--agent", "all", "--mcp", *shared)
    assert json.loads(world.read(".codex/hooks.json"))["hooks"]["Stop"][0]["hooks"][0]["command"] == "mine"
    assert all("wolfctl" in world.read(name) for name in ("AGENTS.md", "GEMINI.md", ".cursor/rules/wolfd.mdc"))
    with_skills = [path.parts[-4] for path in sorted(world.project.glob(".*/skills/wolfd/SKILL.md"))]
    assert with_skills == [".claude", ".codex", ".gemini", ".github"]
    assert world.json("init", "--agent", "all", "--mcp", *shared)["changes"] == []
    world.ctl("uninstall")
    assert files() == before


def test_init_detects_agents_and_explains_the_trust_step(world):
    (world.home / ".codex").mkdir()
    assert "Trust all and continue" in world.ctl("init").stdout and not (world.project / ".opencode").exists()
    assert any("Trust all and continue" in line for line in world.json("status")["waiting"])


def test_grok_adds_no_second_registration(wolf):
    assert wolf.json("init", "--agent", "grok")["changes"] == []


def test_a_teammates_clone_without_wolfd_shows_no_hook_errors(agent):
    world = agent.world
    world.ctl("uninstall")
    world.ctl("init", "--agent", agent.name, "--shared")
    world.commit()
    assert not world.git("grep", "-lF", "-e", str(world.bin), "-e", str(world.base), check=False)
    exchanges = agent.run([agent.shell("echo fine-$((6*7))")], env={"PATH": world.env["PATH"]})
    assert "fine-42" in exchanges.texts()[-1] and world.json("status")["events"] == 0
    logs = "".join(path.read_text() for path in world.home.glob(".claude/projects/*/*.jsonl"))
    shown = agent.output.stderr if hasattr(agent, "output") else ""
    assert "hook_non_blocking_error" not in logs and "Failed" not in shown and "wolf-hook" not in shown


def test_a_claude_hook_that_cursor_runs_says_nothing(wolf):
    wolf.rules("Never use `eval(`")
    assert wolf.edit("a.js", "eval(x)", cursor_version="2.1", conversation_id="c") is None
    assert [hook["agent"] for hook in wolf.json("status")["hooks"]] == ["other"]
