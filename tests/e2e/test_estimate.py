"""`wolfctl estimate`, beside what the real hook does with the same calls."""

import pytest

from support.agents import Claude, Codex
from support.logs import boundary, codex_exchange, exchange, rollout_start, write_rollout, write_transcript
from support.results import Context, flood, module

SOURCE = module()
FOUND = flood(20)
PASSING = "\n".join(f"tests/test_pay.py::test_case_{n} PASSED" for n in range(400)) + "\n=== 400 passed in 1.0s ==="


def numbered(text):
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(text.split("\n"), 1))


def read(world, name, at, path="pay.py", text=SOURCE, session="s1"):
    given = {"file_path": str(world.project / path)}
    return exchange(world.project, name, "Read", given, numbered(text), at, session)


def shell(world, name, command, output, at=0, **more):
    return exchange(world.project, name, "Bash", {"command": command}, output, at, **more)


def kinds(world):
    return {kind["kind"]: kind["results"] for kind in world.json("estimate")["kinds"]}


def test_before_init_it_changes_nothing_and_runs_nothing(world):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in world.base.rglob("*")}

    (world.base / "tmp").mkdir()
    rows = shell(world, "a", "grep -rn needle src", FOUND) + shell(world, "b", f"touch {world.base}/ran", "", 5)
    write_transcript(world, rows)
    before = everything()
    estimate = world.json("estimate", cwd=world.home, env={"TMPDIR": str(world.base / "tmp")})
    assert estimate["results"] == 2 and 0 < estimate["kept_out"] < estimate["tokens"]
    assert everything() == before


def test_it_keeps_out_what_the_real_hook_does(wolf):
    wolf.write("pay.py", SOURCE)
    context = Context(wolf)
    received = [context.read("pay.py"), context.read("pay.py"), context.shell("grep -rn needle src", FOUND)]
    whole = 2 * len(numbered(SOURCE)) + len(FOUND)
    kept_out = whole - sum(len(one.text + one.note) for one in received)
    write_transcript(wolf, read(wolf, "a", 0) + read(wolf, "b", 5) + shell(wolf, "c", "grep -rn needle src", FOUND, 9))
    estimate = wolf.json("estimate")
    assert (estimate["tokens"], estimate["kept_out"]) == pytest.approx((whole / 3.5, kept_out / 3.5), rel=0.01)
    assert kinds(wolf) == {"read": 1, "grep_flood": 1}


def test_a_context_holds_nothing_of_another_or_from_before_a_compaction_or_a_long_pause(world):
    rows = [*read(world, "a", 0), boundary(world.project, 3), *read(world, "b", 5), *read(world, "c", 4000)]
    rows += [row | {"agentId": "helper"} for row in read(world, "d", 4010)]
    write_transcript(world, rows)
    write_transcript(world, read(world, "a", 0) + read(world, "e", 20, session="fork"), "fork.jsonl")
    estimate = world.json("estimate")
    assert (estimate["results"], estimate["kept_out"]) == (5, 0)


def test_each_setting_says_what_it_adds(world):
    short, large = module(6), module(60, "other")
    rows = shell(world, "a", "pytest -v", PASSING) + read(world, "b", 5, text=short) + read(world, "c", 9, text=short)
    rows += read(world, "d", 12, "large.py", large)
    write_transcript(world, rows)
    adds = {(one["key"].split(".")[-1], one["value"]): one["adds"] for one in world.json("estimate")["settings"]}
    assert {setting for setting, tokens in adds.items() if tokens > 0} == {
        ("test", "fold"),
        ("test", "replace"),
        ("duplicate_mode", "deny"),
        ("outline_first", "true"),
    }
    edit = {"file_path": str(world.project / "large.py"), "old_string": "a", "new_string": "b"}
    write_transcript(world, rows + exchange(world.project, "e", "Edit", edit, "Done.", 20))
    assert world.json("estimate")["settings"][-1]["adds"] == 0


def test_codex_is_promised_nothing_and_told_what_another_agent_would_get(world):
    write_rollout(world, rollout_start(world.project, "t") + codex_exchange("c", "grep -rn needle src", FOUND))
    estimate = world.json("estimate")
    assert (estimate["results"], estimate["kept_out"]) == (1, 0) and estimate["kept_out_if_replaceable"] > 2000
    assert "kept out none: codex lets no hook replace a result" in world.ctl("estimate").stdout


@pytest.mark.parametrize(("kind", "folder"), [(Claude, "CLAUDE_CONFIG_DIR"), (Codex, "CODEX_HOME")])
def test_a_real_agents_log_is_understood(world, kind, folder):
    world.write("pay.py", SOURCE)
    agent = kind(world)
    agent.run([agent.shell("cat pay.py"), agent.shell("cat ./pay.py")])
    estimate = world.json("estimate", env={folder: str(world.home / "codex-home")} if kind is Codex else {})
    assert estimate["results"] == 2 and estimate["kept_out_if_replaceable"] > 0.4 * estimate["tokens"]


def test_damaged_logs_cost_only_their_own_lines_and_no_log_gets_a_hint(world):
    assert "CLAUDE_CONFIG_DIR" in world.ctl("estimate").stdout and world.json("estimate")["results"] == 0
    log = write_transcript(world, shell(world, "a", "grep -rn needle src", FOUND))
    log.write_bytes(b'\xef\xbb\xbf{"type":"tool_use" oops\r\n\xff\n' + log.read_bytes().replace(b"\n", b"\r\n") + b"{")
    world.write(".codex/sessions/rollout-x.jsonl.zst", "not compressed", root=world.home)
    text = world.ctl("estimate").stdout
    assert kinds(world) == {"grep_flood": 1} and "rollout-x.jsonl.zst cannot be read" in text
    assert "Skipped 2 lines" in text


def test_a_terminal_sees_its_progress(world):
    write_transcript(world, shell(world, "a", "ls", "a.txt"))
    code, shown = world.at_terminal("estimate", typed="", env={"TERM": "xterm"})
    assert code == 0 and "Replaying logs" in shown
