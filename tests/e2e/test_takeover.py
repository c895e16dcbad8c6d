"""Projects that OpenWolf 2.5.2 manages: its sample, and fresh ones from the real program."""

import json
import re

import pytest

from support.claude import call, run_claude
from support.logs import lines, reply
from support.world import context_of

SESSION = "7d41e0f3-62b8-4a19-b3c5-90ae14d6f702"
SETTINGS = ".claude/settings.json"


@pytest.fixture
def sample(world):
    world.copy_openwolf_sample()
    world.commit()
    return world


def files(world):
    paths = (path for path in world.project.rglob("*") if path.is_file())
    named = {str(path.relative_to(world.project)): path for path in paths}
    return {name: path.read_bytes() for name, path in named.items() if not name.startswith((".git/", ".wolf/cache/"))}


def test_the_sample_is_taken_in_whole(sample):
    sample.write(".wolf/memory.md.pending/a.json", {"line": "| 09:00 | Waited for the lock | | |"})
    before = files(sample)
    preview = sample.ctl("init", "--dry-run").stdout
    assert "Would take from OpenWolf: 11 cerebrum entries" in preview and files(sample) == before
    taken = sample.json("init")["takeover"]
    assert (taken["archives"], taken["packets"], taken["checkpoints"], taken["receipts"]) == (1, 1, 3, 9)
    assert {"daemon.port", "token_audit.enabled", "updates.mode"} <= set(taken["unused_config_keys"])
    assert not any(key.startswith(("reads", "bash", "context", "visibility")) for key in taken["unused_config_keys"])
    assert ".wolf/hooks" not in sample.read(SETTINGS) + sample.read(".codex/hooks.json")
    assert "npm run format" in sample.read(SETTINGS) and "wolf-hook statusline" in sample.read(
        ".claude/settings.local.json"
    ).replace("'", "")
    assert "wolf-hook" in sample.read(".codex/hooks.json") and "openwolf:begin" not in sample.read("AGENTS.md")
    after = files(sample)
    assert {name for name in before if after.get(name) != before[name]} == {
        SETTINGS,
        ".codex/hooks.json",
        "AGENTS.md",
        ".wolf/memory.md",
        ".wolf/anatomy.md",
        ".wolf/anatomy-index.json",
    }
    assert (
        after[".wolf/memory.md"].startswith(before[".wolf/memory.md"])
        and b"Waited for the lock" in after[".wolf/memory.md"]
    )
    assert "Run `npm test`" in sample.read("AGENTS.md") and "Scripts here run by hand" in sample.read(
        ".wolf/anatomy.md"
    )

    sample.write("src/main.ts", sample.read("src/main.ts") + "\n// Changed.\n")
    assert "Entry point; prints the rent report only" in sample.ctl("find", "--file", "src/main.ts").stdout
    assert "parseFloat" in context_of(sample.edit("src/a.ts", "parseFloat(x)"))
    assert "No new dependencies" in context_of(sample.hook("SessionStart", session=SESSION, source="compact"))
    assert sample.json("activity")["counts"]["checkpoint-saved"] == 4
    sample.ctl("memory", "restore", "4838e964")
    [packet] = sample.json("handoff", "list")["packets"]
    assert (packet["problem"], packet["objective"]) == (None, "Make even splits keep every cent")
    assert sample.json("status")["problems"] == []


def test_history_is_never_counted_twice(sample):
    sample.ctl("init")
    assert sample.json("usage")["totals"]["cache_write"] == 185_000
    sample.git("checkout", "--", SETTINGS)
    assert "still runs OpenWolf's hooks" in sample.ctl("status", check=False).stdout
    sample.ctl("init")
    assert sample.json("usage")["totals"]["requests"] == 3 and sum(sample.json("activity")["counts"].values()) == 9
    rows = [reply(sample.project, f"m{n}", session=SESSION) for n in range(4)]
    sample.write(f".claude/projects/app/{SESSION}.jsonl", lines(rows), root=sample.home)
    assert sample.json("usage")["totals"]["requests"] == 4
    assert "takeover" not in sample.json("init")


def test_restore_gives_back_every_byte(sample):
    before = files(sample)
    sample.ctl("init")
    sample.git("checkout", "--", SETTINGS)
    sample.ctl("init")
    sample.project = sample.project.rename(sample.base / "moved")
    taken_over = files(sample)
    preview = sample.json("restore", "--dry-run")
    assert preview["dry_run"] and files(sample) == taken_over
    assert sample.json("restore")["changes"] == preview["changes"] != []
    assert files(sample) == before and "wolfd" not in sample.read(".git/info/exclude")


def test_restore_keeps_what_is_newer(sample):
    sample.ctl("init")
    sample.ctl("rule", "add", "Never use `eval`")
    sample.write("AGENTS.md", sample.read("AGENTS.md") + "A newer line.\n")
    for name in (SETTINGS, ".claude/settings.local.json"):
        sample.write(name, json.loads(sample.read(name)) | {"model": "newer"})
    assert "AGENTS.md" in sample.ctl("restore", "--dry-run").stdout.split("Changed since")[1]
    assert "AGENTS.md" in sample.ctl("restore").stdout.split("Changed since")[1]
    assert sample.read(SETTINGS).count(".wolf/hooks/") == 13 and sample.read(SETTINGS).count("npm run format") == 1
    assert json.loads(sample.read(".claude/settings.local.json")) == {"model": "newer"} and "newer" in sample.read(
        SETTINGS
    )
    assert sample.read("AGENTS.md").count("openwolf:begin") == 1
    assert "A newer line." in sample.read("AGENTS.md") and "eval" in sample.read(".wolf/cerebrum.md")


def test_broken_settings_stop_a_takeover_before_it_starts(sample):
    sample.write(SETTINGS, sample.read(SETTINGS) + ",")
    before = files(sample)
    assert SETTINGS in sample.ctl("init", check=False).stderr and files(sample) == before


def test_a_fresh_project_of_the_real_openwolf(world):
    world.write("CLAUDE.md", "# Mine\n\nKeep this line.\n")
    world.write(
        "src/pay.ts",
        "/** Pays one bill. */\nexport function settleUp() {\n" + "  console.info('paying');\n" * 90 + "}\n",
    )
    world.openwolf("init", "--agent", "all")
    settings = json.loads(world.read(SETTINGS))
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "echo . >> stops"})
    settings["hooks"]["PreCompact"].append({"hooks": [{"type": "command", "command": "sh .wolf/hooks/my-guard.sh"}]})
    world.write(SETTINGS, settings)
    world.write(
        "GEMINI.md",
        world.read("GEMINI.md").replace(
            "<!-- openwolf:end", "Mine, in their block. Never commit .wolf/cache.\n<!-- openwolf:end"
        ),
    )
    world.write(".claude/rules/openwolf.md", world.read(".claude/rules/openwolf.md") + "- Mine too.\n")
    assert ".claude/rules/openwolf.md" in world.ctl("init", "--agent", "claude").stdout.split("Kept")[1]
    assert world.read("CLAUDE.md") == "# Mine\n\nKeep this line.\n" and "Mine, in their block." in world.read(
        "GEMINI.md"
    )
    assert "Mine too." in world.read(".claude/rules/openwolf.md") and "wolfctl" in world.read(".wolf/OPENWOLF.md")
    assert [path.name for path in world.project.glob(".opencode/plugin*/*")] == ["wolfd.ts"]
    assert "my-guard.sh" in world.read(SETTINGS) and "md-import" not in world.read(".wolf/anatomy-index.json")
    heartbeat = world.project / ".wolf/hooks/_heartbeat.json"
    heartbeat.unlink(missing_ok=True)
    run_claude(world, [call("Bash", command="true")])
    counts = {hook["event"]: hook["count"] for hook in world.json("status")["hooks"]}
    assert set(counts.values()) == {1} and "Stop" in counts and world.read("stops") == ".\n" and not heartbeat.exists()

    world.write("src/refund.ts", "export function refundBill() {\n" + "  console.info('refunding');\n" * 90 + "}\n")
    world.git("add", "src/refund.ts")
    world.ctl("scan")
    world.ctl("bug", "add", "--error", "KeyError: payer", "--fix", "Open it as utf-8-sig")
    assert "src/refund.ts" in world.openwolf("find", "refundBill") and "utf-8-sig" in world.openwolf(
        "bug", "search", "payer"
    )


def test_all_follows_the_registry_and_the_old_spellings_work(world):
    roots = [world.project, *(world.make_repository(world.base / name) for name in ("second", "gone"))]
    for root in roots:
        world.openwolf("init", "--agent", "claude", cwd=root)
    roots.pop().rename(world.base / "elsewhere")
    assert "gone, and was skipped" in world.ctl("init", "--all", cwd=world.home).stdout
    assert sorted(world.json("update", "--list")) == sorted(map(str, roots))
    world.write(".claude/settings.local.json", world.read(".claude/settings.local.json").replace('"Stop"', '"Old"'))
    assert "would update" in world.ctl("update", "--dry-run", "--project", "app").stdout
    world.ctl("update")
    for root in roots:
        world.hook("Stop", cwd=root)
    for command in (
        "operations doctor",
        "status --all",
        "maintenance --dry-run",
        "maintenance",
        "memory review",
        "self-update --status",
    ):
        world.ctl(*command.split())
    assert [world.json("cron", verb, "token-audit")["jobs"][0]["enabled"] for verb in ("disable", "enable")] == [
        False,
        True,
    ]
    rule = world.json("rule", "add", "Never use `eval`")["id"]
    for arguments, reviewed in ((["approve", rule], True), (["revoke"], False)):
        assert world.at_terminal("memory", *arguments, "--reviewer", "me", "--store", "x")[0] == 0
        assert any(one["reviewed"] for one in world.json("rule", "list")["rules"]) == reviewed


def test_a_packet_that_the_real_openwolf_exported_is_imported(world):
    world.write("a.txt", "a")
    world.commit()
    world.openwolf("init", "--agent", "claude")
    prompt = {
        "type": "user",
        "uuid": "u1",
        "sessionId": SESSION,
        "cwd": str(world.project),
        "timestamp": "2026-12-01T12:00:00Z",
    }
    folder = re.sub(r"[^A-Za-z0-9]", "-", str(world.project))
    rows = [prompt | {"message": {"role": "user", "content": "Keep every cent"}}]
    world.write(f".claude/projects/{folder}/{SESSION}.jsonl", lines(rows), root=world.home)
    world.openwolf("handoff", "export", "--from", "claude", "--session", SESSION, "--to", "codex")
    world.ctl("init")
    world.ctl("handoff", "import", world.json("handoff", "list")["packets"][0]["id"], "--allow-drift")
    assert "Keep every cent" in context_of(world.send(world.payload("SessionStart", source="startup"), "codex"))


def test_a_takeover_that_failed_halfway_is_finished_by_the_next(sample):
    (sample.wolf_home / "wolf.db").mkdir(parents=True)
    assert sample.ctl("init", check=False).returncode == 1
    (sample.wolf_home / "wolf.db").rmdir()
    sample.ctl("init")
    assert sample.json("usage")["totals"]["requests"] == 3
