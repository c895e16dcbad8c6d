"""The sync uses the folder that the real Claude Code names to its model, and none where Claude has none."""

import json
import re
from pathlib import Path

import pytest

from support.claude import run_claude

USER, SHARED, LOCAL = "user", ".claude/settings.json", ".claude/settings.local.json"
FOLDER, ENABLED, OFF = "autoMemoryDirectory", "autoMemoryEnabled", "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


def configure(wolf, files):
    for name, settings in files.items():
        path = wolf.home / SHARED if name == USER else wolf.project / name
        wolf.write(path, (json.loads(path.read_text()) if path.exists() else {}) | settings)


def approve_and_withdraw_the_export(wolf):
    wolf.rules("Never use `eval(`")
    [rule] = wolf.json("rule", "list")["rules"]
    assert wolf.at_terminal("rule", "approve", rule["hash"])[0] == 0
    for folder in exported_to(wolf):
        (folder / "wolfd-do-not-repeat.md").unlink()


def exported_to(wolf):
    wolf.ctl("status", check=False)
    return [path.parent for path in wolf.base.rglob("wolfd-do-not-repeat.md")]


@pytest.mark.parametrize(
    ("files", "env", "is_on"),
    [
        ({USER: {FOLDER: "~/own"}, LOCAL: {FOLDER: "~/local"}}, {}, True),
        ({USER: {FOLDER: "~/own"}, LOCAL: {FOLDER: "relative"}}, {}, True),
        ({USER: {ENABLED: False}, LOCAL: {ENABLED: True}}, {}, True),
        ({USER: {ENABLED: False}}, {OFF: "0"}, True),
        ({SHARED: {ENABLED: False}}, {}, False),
        ({USER: {"env": {OFF: "1"}}}, {}, False),
        ({}, {OFF: "Yes"}, False),
    ],
)
def test_the_folder_and_the_off_switch_are_claudes(wolf, files, env, is_on):
    approve_and_withdraw_the_export(wolf)
    configure(wolf, files)
    told = json.dumps(run_claude(wolf, [{"text": "Done."}], env=env).requests[0])
    claudes = [Path(folder) for folder in re.findall(r"memory[^`]{0,40}`(/[^`]+)`", told)][:1]
    assert bool(claudes) == is_on and exported_to(wolf) == claudes
    assert wolf.json("memory", "sync", env=env)["exported"] == len(claudes) and exported_to(wolf) == claudes


@pytest.mark.parametrize("name", [SHARED, LOCAL])
@pytest.mark.parametrize("is_variable", [False, True])
def test_a_tracked_file_cannot_choose_the_folder(wolf, name, is_variable):
    approve_and_withdraw_the_export(wolf)
    env = {"CLAUDE_COWORK_MEMORY_PATH_OVERRIDE": str(wolf.home / "planted")} if is_variable else {}
    configure(wolf, {name: {"env": env} if is_variable else {FOLDER: "~/planted"}})
    wolf.git("add", "-f", name)
    wolf.hook("SessionStart", env=env)
    assert "a file that git tracks" in wolf.ctl("memory", "sync").stdout and exported_to(wolf) == []
