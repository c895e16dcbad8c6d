"""What comes back after a compaction, and the reminders that help memory fill itself."""

import json
import shutil
import time

import pytest

from support.agents import Claude, Codex, Copilot, Gemini, Grok, OpenCode
from support.claude import call, run_claude
from support.world import context_of, eventually

HEADING = "wolfd: this session's checkpoint"
TODOS = [("Parse the file", "completed"), ("Round the totals", "in_progress"), ("Write the docs", "pending")]
OPEN_TODOS = "To-do, in progress: Round the totals\nTo-do: Write the docs\n"
AS_ITEMS = [{"id": text, "content": text, "status": status, "priority": "low"} for text, status in TODOS]
CLAUDES_TOOLS = {
    "TodoWrite": [call("TodoWrite", todos=[{"content": t, "status": s, "activeForm": t} for t, s in TODOS])],
    "TaskCreate": [
        *(call("TaskCreate", subject=text, description=text) for text, _ in TODOS),
        *(call("TaskUpdate", taskId=str(n), status=status) for n, (_, status) in enumerate(TODOS[:2], 1)),
    ],
}


def restored(wolf, **fields):
    return context_of(wolf.hook("SessionStart", source="compact", **fields))


@pytest.mark.parametrize("tool", CLAUDES_TOOLS)
def test_claude_gets_back_the_correction_the_todos_shell_edits_and_only_the_open_failure(wolf, tool):
    wolf.write("pay.py", "print(total)\n")
    wolf.commit()
    commands = ["sed -i s/total/cents/ pay.py", "python3 pay.py", "ls srcc", "grep -r nothing pay.py"]
    steps = [*CLAUDES_TOOLS[tool], {}, *(call("Bash", command=command) for command in commands), {}, {}]
    prompts = ["Add refunds.", "No, keep the amounts in cents.", "yes, continue", "/compact", "Go on."]
    env = {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1", "CLAUDE_CODE_ENABLE_TASKS": str(int(tool == "TaskCreate"))}
    session = run_claude(wolf, steps, prompts, env=env)
    assert session.lane("compact") and session.text(-2).count("wolfctl rule add '<") == 1
    assert (
        "\nLatest request, a correction: No, keep the amounts in cents.\nObjective: Add refunds.\n"
        f"{OPEN_TODOS}Files modified: pay.py\n"
        "Last failing command: `python3 pay.py`: NameError: name 'cents' is not defined\nwolfd: "
    ) in session.text().partition(HEADING)[2]


def planning_step(agent):
    """A call of the agent's to-do tool, and the arguments with which the agent has that tool."""
    if isinstance(agent, Codex):
        plan = [{"step": text, "status": status} for text, status in TODOS]
        return agent.script("update_plan", {"plan": plan}), ["-c", "tools.update_plan.enabled=true"]
    if isinstance(agent, Copilot):
        rows = ", ".join(f"('{text}', '{text}', '{status.replace('completed', 'done')}')" for text, status in TODOS)
        return call("sql", description="Plan", query=f"INSERT INTO todos (id, title, status) VALUES {rows}"), []
    if isinstance(agent, Gemini):
        return call("write_todos", todos=[{"description": text, "status": status} for text, status in TODOS]), []
    return call("todowrite" if isinstance(agent, OpenCode) else "todo_write", todos=AS_ITEMS), []


@pytest.mark.parametrize("kind", [Codex, OpenCode, Grok, Gemini, Copilot], ids=lambda kind: kind.name)
def test_the_other_agents_todos_come_back_and_travel_in_a_packet(world, kind):
    world.ctl("init", "--agent", kind.name, Claude.name)
    agent = kind(world)
    plan, arguments = planning_step(agent)
    steps = [plan, agent.shell("true") | {"usage": agent.overflow}, agent.shell("echo after")]
    after = agent.run(steps, "Add refunds.", arguments).texts()[-1].partition(HEADING)[2]
    assert OPEN_TODOS in after and "Parse the file" not in after
    assert OPEN_TODOS in world.ctl("handoff", "export", "--to", "claude", "--preview").stdout


@pytest.mark.parametrize("kind", [Codex, OpenCode, Grok, Copilot], ids=lambda kind: kind.name)
def test_todos_from_the_very_step_that_fills_the_context_come_back(world, kind):
    world.ctl("init", "--agent", kind.name)
    agent = kind(world)
    plan, arguments = planning_step(agent)
    steps = [plan | {"usage": agent.overflow}, agent.shell("echo after")]
    assert OPEN_TODOS in agent.run(steps, "Add refunds.", arguments).texts()[-1].partition(HEADING)[2]


def test_a_grok_call_that_names_one_item_leaves_the_others_on_the_list(world):
    world.ctl("init", "--agent", Grok.name)
    agent = Grok(world)
    finish = call("todo_write", merge=True, todos=[{"id": "Round the totals", "status": "completed"}])
    steps = [call("todo_write", todos=AS_ITEMS), finish | {"usage": agent.overflow}, agent.shell("echo after")]
    after = agent.run(steps, "Add refunds.").texts()[-1].partition(HEADING)[2]
    assert "To-do: Write the docs\n" in after and "Round the totals" not in after


@pytest.mark.parametrize("is_hooked", [False, True], ids=["earlier hooks", "todays hooks"])
def test_groks_log_gives_the_todos_unless_a_hook_has_just_given_newer_ones(wolf, is_hooked):
    row = {"params": {"update": {"sessionUpdate": "plan", "entries": [{"content": "Logged", "status": "pending"}]}}}
    log = wolf.write("updates.jsonl", json.dumps(row) + "\n", root=wolf.home)
    from_grok = {"env": {"GROK_HOOK_EVENT": "1"}, "transcript_path": str(log)}
    if is_hooked:
        result = {"type": "Todo", "TodosUpdated": {"todos": [{"content": "Hooked", "status": "pending"}]}}
        wolf.tool("PostToolUse", "todo_write", {}, result, **from_grok)
    wolf.hook("PreCompact", **from_grok)
    after = context_of(wolf.tool("PreToolUse", "run_terminal_command", {"command": "true"}, **from_grok))
    todos = [line for line in after.splitlines() if line.startswith("To-do")]
    assert todos == ["To-do: Hooked" if is_hooked else "To-do: Logged"]


def test_a_plan_that_codex_logs_only_during_the_compaction_comes_back(wolf):
    def from_codex(event, **fields):
        return wolf.send(wolf.payload(event, transcript_path=str(log), **fields), "codex")

    log = wolf.write("rollout.jsonl", "", root=wolf.home)
    from_codex("PreCompact")
    wolf.json("daemon", "status")
    plan = json.dumps({"plan": [{"step": text, "status": status} for text, status in TODOS]})
    log.write_text(json.dumps({"payload": {"name": "update_plan", "arguments": plan}}) + "\n")
    assert OPEN_TODOS in context_of(from_codex("SessionStart", source="compact"))


def test_git_says_which_files_have_changed(wolf):
    for name in ("undone.py", "gone.py", "shell.py"):
        wolf.write(name, "one\n")
    wolf.write(".gitignore", "local.env\n")
    wolf.commit()
    wolf.hook("UserPromptSubmit", prompt="Add refunds")
    wolf.write("saved.py", "one\n")
    wolf.commit(env={"GIT_COMMITTER_DATE": f"{int(time.time()) + 60} +0000"})
    for name in ("undone.py", "local.env"):
        wolf.write(name, "one\n")
        wolf.edit(name, "one", event="PostToolUse")
    wolf.run("sh", "-c", "rm gone.py; echo two >> shell.py; mkdir new; echo one > 'new/é a.py'")
    index = (wolf.project / ".git/index").read_bytes()
    lines = dict(line.split(": ", 1) for line in restored(wolf).splitlines())
    assert set(lines["Files modified"].split(", ")) == {"local.env", "gone.py (deleted)", "shell.py", "new/é a.py"}
    assert lines["Committed since the session began"] == "saved.py"
    assert (wolf.project / ".git/index").read_bytes() == index


def test_a_slow_git_holds_up_no_restore_and_its_answer_follows(world):
    gate, real_git = world.base / "gate", shutil.which("git")
    script = f'#!/bin/sh\nwhile [ -e {gate} ]; do sleep 0.05; done\nexec {real_git} "$@"\n'
    world.write("slow/git", script, root=world.base).chmod(0o755)
    world.env["PATH"] = f"{world.base}/slow:{world.env['PATH']}"
    world.ctl("init")
    world.hook("UserPromptSubmit", prompt="Add refunds")
    world.write("by_shell.py", "x")
    gate.touch()
    text = restored(world)
    gate.unlink()
    assert "Add refunds" in text and "by_shell.py" not in text
    assert "by_shell.py" in eventually(lambda: context_of(world.hook("PostToolBatch")))
    assert world.hook("PostToolBatch") is None


def test_a_failure_that_passes_under_another_spelling_is_not_restored(wolf):
    wolf.fail("pytest -x tests/test_pay.py", "E  KeyError: 'payer'")
    assert "KeyError" in restored(wolf)
    wolf.bash("python3 -m pytest -q 2>&1 | tail -3", "12 passed in 0.1s")
    assert "pytest" not in restored(wolf)


def test_one_reminder_follows_a_fix_that_took_several_tries_and_no_bug_is_invented(wolf):
    prompts = []
    for tries in (1, 2, 2):
        for _ in range(tries):
            wolf.fail("pytest", "boom")
            wolf.edit("a.py", "# catch", event="PostToolUse")
        wolf.bash("pytest", "ok")
        assert wolf.hook("Stop") is None
        prompts.append(context_of(wolf.hook("UserPromptSubmit", prompt="Next")))
    assert prompts[0] == prompts[2] == "" and wolf.json("bug", "list")["bugs"] == []
    assert "wolfctl bug add --error '<" in prompts[1] and "pytest" not in prompts[1] and "boom" not in prompts[1]


def test_one_reminder_follows_a_correction_and_no_rule_is_invented(wolf):
    def note(prompt, session="s1"):
        return context_of(wolf.hook("UserPromptSubmit", prompt=prompt, session=session))

    rules = wolf.read(".wolf/cerebrum.md")
    assert note("Add refunds. Never touch the schema.") == ""
    assert note("\n<task-notification>That is wrong</task-notification>") == ""
    reminder = note("不对，金额要用 zebra")
    assert "wolfctl rule add '<" in reminder and "zebra" not in reminder
    assert "task-notification" not in restored(wolf)
    wolf.rows("SELECT 1")
    wolf.kill_daemon()
    wolf.ctl("daemon", "start")
    assert note("No, use integers.") == "" and wolf.read(".wolf/cerebrum.md") == rules
    wolf.bash("wolfctl rule add 'Never use floats'", "Added", session="s2")
    assert note("No, use integers.", "s2") == ""


def test_naming_wolfctl_costs_no_recall_and_its_own_output_draws_none(wolf):
    error = "ModuleNotFoundError: No module named 'yamll'"
    wolf.ctl("bug", "add", "--error", error, "--fix", "Spell it yaml")
    listed = wolf.ctl("bug", "search", "yamll").stdout
    assert wolf.bash("wolfctl bug search yamll | head", listed) is None
    assert wolf.fail("wolfctl bug search yamll && cargo test", f"{listed}\nerror: linking failed") is None
    for session, command in enumerate(["wolfctl find x && cargo test", "cat .wolf/STATUS.md; python3 a.py"]):
        assert "Spell it yaml" in context_of(wolf.fail(command, error, session=str(session)))
