"""What is particular to Gemini CLI, with the real program."""

import json

import pytest

from support.agents import Gemini
from support.results import module
from support.terminal import terminal

SEARCH = "grep -rn needle src"


@pytest.fixture
def gemini(world):
    for number in range(12):
        world.write(f"src/part{number}.py", "".join(f"value_{number}_{n} = needle(argument, {n})\n" for n in range(25)))
    world.write("a.py", module())
    world.ctl("init", "--agent", "gemini")
    return Gemini(world)


def results(exchanges, lane="main"):
    """Each tool's result, as the last request holds it."""
    request = [exchange["request"] for exchange in exchanges.all if exchange["lane"] == lane][-1]
    parts = [part for turn in request["contents"] for part in turn["parts"]]
    return [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]


def test_a_shortened_result_is_no_error_and_stays_untrusted_and_leaves_no_file(gemini):
    [result] = results(gemini.run([gemini.shell(SEARCH)]))
    assert list(result) == ["output"] and "[wolfd] 300 matches" in result["output"]
    assert result["output"].startswith("<untrusted_context>\n") and result["output"].endswith("</untrusted_context>")
    gemini.world.json("status")
    assert list(gemini.world.home.rglob("wolfd-*.txt")) == []


@pytest.mark.parametrize(("files", "opening"), [(30, "[wolfd] 1050 matches"), (200, "Output too large")])
def test_a_flood_that_it_would_cut_is_condensed_only_if_that_is_shorter_and_books_no_saving(gemini, files, opening):
    for number in range(files):
        gemini.world.write(f"src/more{number}.py", "".join(f"more_{n} = needle(argument, {n})\n" for n in range(25)))
    [result] = results(gemini.run([gemini.shell(SEARCH)]))
    assert opening in result["output"][:100]
    assert all(row["net"] <= 0 for row in gemini.world.json("report")["families"])


def test_where_a_policy_refuses_reads_it_costs_one_result_and_no_more(gemini):
    policy = '[[rule]]\ntoolName = "read_file"\ndecision = "deny"\npriority = 999\n'
    gemini.world.write(".gemini/policies/no-reads.toml", policy, root=gemini.world.home)
    steps = [gemini.shell(command) for command in (SEARCH, "sleep 3.1", "grep -rn argument src")]
    refused, _, later = results(gemini.run(steps))
    assert "error" in refused and later["output"].count("needle(") == 300


def test_another_hook_on_results_keeps_its_say(gemini):
    reply = json.dumps({"hookSpecificOutput": {"additionalContext": "Theirs"}})
    hooks = {"AfterTool": [{"hooks": [{"type": "command", "command": f"echo '{reply}'"}]}]}
    gemini.world.write(".gemini/settings.json", {"hooks": hooks}, root=gemini.world.home)
    [result] = results(gemini.run([gemini.shell(SEARCH)]))
    assert result["output"].count("needle(") == 300 and "Theirs" in result["output"]


def test_a_subagent_gets_the_rules_and_what_it_read_is_not_held_by_its_parent(gemini):
    gemini.world.rules("Never use `eval(`")
    task = "Look at the module"
    exchanges = gemini.run([*gemini.delegate(task), gemini.read("a.py")], agents={task: [gemini.read("a.py")]})
    assert "Never use `eval(`" in exchanges.texts(task)[-1]
    assert "def step_20(" in results(exchanges)[-1]["output"]


def test_a_resumed_session_still_has_its_first_prompt_and_the_digest(gemini):
    gemini.world.rules("Never use `eval(`")
    gemini.run([], "Split the bill.")
    [resumed] = gemini.run([], arguments=gemini.resume).texts()
    assert "Split the bill." in resumed and resumed.count("Never use `eval(`") == 1


def test_a_result_that_it_has_masked_is_not_folded_against(gemini):
    # It masks what lies behind its latest 50,000 tokens of results, once that comes to 30,000.
    filler = [gemini.shell(f"seq {n}00000 {n}05000; false") for n in range(1, 12)]
    first, *_, again = results(gemini.run([gemini.read("a.py"), *filler, gemini.read("a.py")]))
    assert "def step_20(" not in first["output"] and "def step_20(" in again["output"]


def test_the_terminal_names_a_shortened_call_and_a_compression_by_hand_is_followed_by_the_checkpoint(gemini):
    steps = [gemini.shell(SEARCH), gemini.read("a.py"), {"text": "First."}, gemini.read("a.py")]
    steps += [{"text": "Second.", "usage": {"input": 100_000}}, {"text": "Third."}]
    with gemini.serving(steps) as (exchanges, settings), terminal(gemini.world, gemini.interactive, settings) as screen:
        screen.wait_for("Type your message")
        screen.enter("Split the bill. Do not touch the schema.")
        screen.wait_for("First.")
        screen.wait_for(f"wolfd shortened the result of: {SEARCH}")
        screen.enter("Look again")
        screen.wait_for("Second.")
        assert "a.py leaves out lines 2-" in exchanges.texts()[-1]
        screen.enter("/compress")
        screen.wait_for("compressed from")
        screen.enter("Go on")
        screen.wait_for("Third.")
    assert "Do not touch the schema" in exchanges.texts()[-1].partition("this session's checkpoint")[2]


@pytest.mark.parametrize("command", ["update", "init"])
def test_a_project_with_only_the_block_of_an_earlier_release_gets_hooks(gemini, command):
    world = gemini.world
    world.run("rm", "-r", ".gemini")
    world.commit()
    world.ctl(command)
    gemini.run([gemini.shell("true")])
    assert [hook["agent"] for hook in world.json("status")["hooks"]][:1] == ["gemini"]
    assert world.git("status", "--porcelain", "--", ".gemini", "GEMINI.md") == ""


def test_status_names_what_switches_its_hooks_off(gemini):
    world = gemini.world
    for switches, named in [({"enabled": False}, "hooksConfig.enabled"), ({"disabled": ["wolfd"]}, "/hooks enable")]:
        world.write(".gemini/settings.json", {"hooksConfig": switches}, root=world.home)
        [problem] = world.json("status")["problems"]
        assert named in problem


def test_it_finds_the_skills_and_the_mcp_server(gemini):
    gemini.world.ctl("init", "--agent", "gemini", "--mcp")
    request = gemini.run([]).all[0]["request"]
    assert "mcp_wolfd_find" in json.dumps(request["tools"])
    assert "skills/wolfd/SKILL.md" in json.dumps(request["systemInstruction"])


def test_settings_with_comments_get_hooks_that_run_and_come_back_whole(world):
    mine = '// My theme\r\n{\r\n  "ui": { "theme": "Default" } /* for now */\r\n}\r\n'
    world.write(".gemini/settings.json", mine)
    world.ctl("init", "--agent", "gemini", "--mcp")
    assert "// My theme" in world.read(".gemini/settings.json") and world.json("status")["problems"] == []
    Gemini(world).run([{"text": "Done."}])
    assert world.json("status")["events"] > 0
    world.ctl("uninstall")
    assert world.read(".gemini/settings.json") == mine
