"""Claude Code's PowerShell tool, and Codex's hook for Windows. PowerShell runs on Linux too."""

import json

import pytest

from support.claude import call, run_claude
from support.world import POWERSHELL, context_of, denial_of


def powershell_session(world, *commands):
    env = {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "PATH": f"{POWERSHELL.parent}:{world.env['PATH']}"}
    steps = [call("PowerShell", command=command) for command in commands]
    return run_claude(world, steps, arguments=["--allowedTools", "PowerShell"], env=env)


def before(world, command):
    return world.tool("PreToolUse", "PowerShell", {"command": command}, session=command)


def block(world, rule):
    world.rules(rule)
    [listed] = world.json("rule", "list")["rules"]
    assert world.at_terminal("rule", "approve", listed["id"], "--block")[0] == 0


def test_a_real_session_is_condensed_blocked_and_reminded(wolf):
    for number in range(25):
        wolf.write(f"src/part{number}.py", "".join(f"value_{number}_{n} = needle(argument, {n})\n" for n in range(20)))
    block(wolf, "Never delete whole folders. (ban command: `rm -rf`)")
    error = "sqlite3.OperationalError: database is locked in settle_up"
    wolf.ctl("bug", "add", "--error", error, "--fix", "Close the cursor first.")
    session = powershell_session(
        wolf,
        r"Select-String -Path src\*.py -Pattern needle",
        "if (Test-Path src) { Remove-Item src -Recurse -Force }",
        f"Write-Output '{error}'; exit 1",
    )
    searched, removed, _ = session.results()
    assert searched.startswith("[wolfd] 500 matches in 25 files")
    assert "blocked by a reviewed rule" in removed and (wolf.project / "src/part0.py").exists()
    assert "Close the cursor first." in session.text()


@pytest.mark.parametrize(
    "banned, breaks, keeps",
    [
        ("npm install", r"& 'C:\Program Files\nodejs\NPM.cmd' i left-pad", "Write-Output 'npm install'"),
        ("git push --force", "$env:CI = '1'; git.exe push `\r\n  -f", "git commit -m @'\ngit push --force\n'@"),
        ("Remove-Item -Recurse", "Remove-Item -Path dist -Recurse", "Remove-Item dist"),
        ("pip install", 'cmd /c "pip install requests"', "# pip install requests"),
    ],
)
def test_a_ban_on_a_command_holds_in_powershell(wolf, banned, breaks, keeps):
    block(wolf, f"It breaks the build. (ban command: `{banned}`)")
    assert denial_of(before(wolf, breaks)) and not denial_of(before(wolf, keeps))


def test_text_that_a_cmdlet_writes_meets_the_rules(wolf):
    wolf.rules("Never use `eval(`.")
    assert "src/a.js" in context_of(before(wolf, "@'\neval(x)\n'@ | Set-Content -Path .\\src\\a.js"))
    assert "`eval(`" in wolf.ctl("rule", "test", "--powershell", "--command", "ac a.js 'eval(x)'").stdout
    assert before(wolf, r"Select-String -Path src\a.js -Pattern 'eval('") is None


def test_what_is_shown_of_a_command_is_what_the_agent_wrote(wolf):
    command = "pytest.exe tests\\test_a.py 2>&1 | Select-Object -Last 5"
    wolf.tool("PostToolUseFailure", "PowerShell", {"command": command}, error="Exit code 1\n1 failed in 0.1s")
    assert wolf.json("explain")["decisions"][0]["subject"] == command
    wolf.hook("PreCompact")
    assert command in context_of(wolf.hook("SessionStart", source="compact"))


def test_codexs_command_for_windows_reaches_the_daemon_and_is_silent_without_wolfd(world):
    world.ctl("init", "--shared", "--agent", "codex")
    world.rules("Never use `eval(`. Its café menu is user input.")
    handler = json.loads(world.read(".codex/hooks.json"))["hooks"]["SessionStart"][0]["hooks"][0]
    shell = [POWERSHELL, "-NoProfile", "-Command", handler["commandWindows"]]
    start = json.dumps(world.payload("SessionStart", source="startup"))
    answered = world.run(*shell, input=start, env={"PATH": f"{world.bin}:{world.env['PATH']}"})
    assert "café menu" in context_of(json.loads(answered.stdout))
    absent = world.run(*shell, input=start)
    assert (absent.stdout, absent.stderr) == ("", "")
