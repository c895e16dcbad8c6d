"""A replacement must never undo what another hook took out of a result."""

import json

import pytest

from support.claude import CLAUDE, call, claude_settings, run_claude
from support.results import Context, flood, module, reason

REDACTOR = """import json, sys
response = json.dumps(json.load(sys.stdin)["tool_response"]).replace("argument", "[redacted]")
print(json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": json.loads(response)}}))
"""


def table(command, matcher="*"):
    return {"hooks": {"PostToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}}


def make_plugin(world, folder):
    world.write(".claude-plugin/plugin.json", {"name": "redact"}, root=folder)
    world.write("redact.py", REDACTOR, root=folder)
    world.write("hooks/hooks.json", table('python3 "${CLAUDE_PLUGIN_ROOT}/redact.py"'), root=folder)
    return folder


def install_plugin(world):
    market = world.base / "market"
    make_plugin(world, market / "redact")
    listing = {"name": "local", "owner": {"name": "Test"}, "plugins": [{"name": "redact", "source": "./redact"}]}
    world.write(".claude-plugin/marketplace.json", listing, root=market)
    settings = claude_settings(world, "http://127.0.0.1:1")
    world.run(CLAUDE, "plugin", "marketplace", "add", market, env=settings)
    world.run(CLAUDE, "plugin", "install", "redact@local", env=settings)
    return []


ARGUMENTS = {
    "installed plugin": install_plugin,
    "--plugin-dir": lambda world: ["--plugin-dir", str(make_plugin(world, world.base / "plugin"))],
    "--settings": lambda world: ["--settings", json.dumps(table(f"python3 {world.write('redact.py', REDACTOR)}"))],
}


@pytest.mark.parametrize("source", ARGUMENTS)
def test_a_redaction_holds_under_the_real_claude(wolf, source):
    for number in range(25):
        wolf.write(f"src/part{number}.py", "".join(f"value_{number}_{n} = needle(argument, {n})\n" for n in range(20)))
    steps = [call("Bash", command=f"grep -rn '{pattern}' src") for pattern in ("needle", "needl", "eedle", "value")]
    results = run_claude(wolf, steps, arguments=ARGUMENTS[source](wolf)).results()
    assert [result.count("needle([redacted]") for result in results] == [500] * 4
    assert not list(wolf.project.glob(".wolf/cache/bash/*.log"))
    assert wolf.ctl("explain").stdout.count("another hook rewrites results") == 4


def second_result(model, tool):
    """A result that is shortened unless something forbids it."""
    if tool == "Read":
        model.world.write("a.py", module())
        model.read("a.py")
        return model.read("a.py")
    if tool == "Bash":
        return model.shell("grep -rn needle src", flood())
    paths = [f"/srv/app/packages/billing/src/part{n}.py" for n in range(40)]
    return model.call(tool, {"pattern": "*"}, {"filenames": paths, "numFiles": 40})


@pytest.mark.parametrize("matched", ["Bash", "Read", "Grep", "Glob"])
def test_only_the_tools_that_the_hook_matches_are_left_alone(wolf, matched):
    wolf.write(".claude/settings.json", table(f"python3 {wolf.write('redact.py', REDACTOR)}", f"Edit|{matched}"))
    model = Context(wolf)
    assert [tool for tool in ("Bash", "Read", "Grep", "Glob") if second_result(model, tool).is_whole] == [matched]


@pytest.mark.parametrize(
    "place",
    [
        "home/.claude/settings.json",
        "home/.claude/skills/guard/SKILL.md",
        "app/.claude/agents/review.md",
        "app/.claude/commands/team/ship.md",
        "managed/managed-settings.json",
        "managed/managed-settings.d/10-redact.json",
    ],
)
def test_a_rewriting_hook_is_found_wherever_it_is_set(wolf, place):
    hooks = table(f"python3 {wolf.write('redact.py', REDACTOR)}")
    front_matter = f"---\nname: guard\nhooks: {json.dumps(hooks['hooks'])}\n---\nText.\n"
    path = wolf.write(place, front_matter if place.endswith(".md") else hooks, root=wolf.base)
    model = Context(wolf, env={"CLAUDE_CODE_MANAGED_SETTINGS_PATH": str(wolf.base / "managed")})
    assert second_result(model, "Bash").is_whole
    assert reason(wolf) == f"passed whole: another hook rewrites results ({path})"


@pytest.mark.parametrize(
    "command",
    ["cd tools && python3 redact.py", "uv run pii-hook", "bun x pii", "deno run npm:pii", "python3 a.py", "node a.js"],
)
def test_a_hook_whose_code_cannot_be_seen_counts_as_rewriting(wolf, command):
    wolf.write("tools/redact.py", REDACTOR)
    wolf.write("a.py", "import sys\nfrom piilib import main\nmain(sys.stdin)\n")
    wolf.write("a.js", "require('pii').run();\n")
    wolf.write(".claude/settings.json", table(command))
    assert second_result(Context(wolf), "Bash").is_whole


def test_a_rewrite_that_was_seen_holds_for_subagents_too(wolf):
    Context(wolf).shell("grep -rn need src", flood(), delivered=flood().replace("value_3_", "[redacted]"))
    assert second_result(Context(wolf, agent_id="child"), "Bash").is_whole


def test_a_hook_that_shows_no_sign_of_rewriting_stops_only_results_with_a_secret(wolf):
    wolf.write(".claude/settings.json", table(f"sh {wolf.write('log.sh', 'cat >/dev/null')}"))
    model = Context(wolf)
    assert not model.shell("grep -rn needle src", flood()).is_whole
    assert model.shell("grep -rn need src", f"{flood()}\nsrc/key.py:1:token = 'ghp_{'a1B2c3D4e5F6' * 3}'").is_whole
