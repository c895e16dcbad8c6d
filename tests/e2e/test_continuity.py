"""Starts, compactions, the journal and the jobs."""

import contextlib
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor

from support.claude import call, run_claude
from support.world import context_of, eventually


def journal(wolf):
    wolf.ctl("daemon", "status")
    return wolf.read(".wolf/memory.md")


def test_empty_templates_inject_one_pointer_and_all_standing_text_is_small(wolf):
    start = context_of(wolf.hook("SessionStart", source="startup"))
    assert "\n" not in start and " find " in start
    assert wolf.hook("SessionStart", source="resume") is None and wolf.hook("SubagentStart", agent_id="a") is None
    skills = [path.read_text().split("---")[1] for path in wolf.project.glob(".claude/skills/*/SKILL.md")]
    assert len(skills) == 2 and len(start + "".join(skills)) / 3.5 < 150
    wolf.rules("Never use `eval(`")
    assert "eval(" in context_of(wolf.hook("SubagentStart", agent_id="b"))


def test_a_skill_that_a_person_changed_survives_init_and_uninstall(wolf):
    mine = wolf.write(".claude/skills/handoff/SKILL.md", wolf.read(".claude/skills/handoff/SKILL.md") + "Mine.\n")
    wolf.ctl("init")
    wolf.ctl("uninstall")
    assert mine.read_text().endswith("Mine.\n") and not (wolf.project / ".claude/skills/wolfd").exists()


def test_the_self_test_reports_to_status_and_not_to_the_model(wolf):
    wolf.write(".wolf/cache/bash", "in the way")
    assert "Self-test" not in context_of(wolf.hook("SessionStart"))
    assert "Self-test: .wolf/cache" in wolf.json("status")["problems"][0]


def test_a_checkpoint_is_masked_survives_a_crash_and_returns_after_compaction(wolf):
    wolf.hook("UserPromptSubmit", prompt="Add refunds with token=abcd1234efgh.")
    wolf.hook("UserPromptSubmit", prompt="Go on. Never touch the schema.")
    wolf.hook("UserPromptSubmit", prompt="Continue")
    wolf.write("src/a.py", "x")
    wolf.edit("src/a.py", "x", event="PostToolUse")
    wolf.fail("pytest -x", "E  KeyError: 'payer'")
    wolf.ctl("handoff", "checkpoint", "--done", "Parser", "--unresolved", "Rounding", "--next", "Write the test")
    wolf.hook("PreCompact")
    assert "abcd1234" not in str(wolf.rows("SELECT * FROM sessions"))
    wolf.kill_daemon()
    restored = context_of(wolf.hook("SessionStart", source="compact"))
    for fact in (
        "Objective: Add refunds with token=[masked]",
        "Latest request: Go on. Never touch the schema.",
        "Next action: Write the test",
        "Files modified: src/a.py",
        "Last failing command: `pytest -x`: E KeyError: 'payer'",
        "Unresolved: Rounding",
        "Done: Parser",
    ):
        assert fact in restored
    assert "Objective" not in context_of(wolf.hook("SessionStart", source="compact", agent_id="child"))


def test_writing_past_a_state_budget_warns_once_a_session(wolf):
    wolf.write(".wolf/STATUS.md", "word " * 1000)
    notes = []
    for _ in range(2):
        wolf.edit(".wolf/STATUS.md", "x", event="PostToolUse")
        notes.append(context_of(wolf.hook("PostToolBatch")))
        wolf.hook("SessionStart", source="compact")
    assert notes == ["wolfd: .wolf/STATUS.md is now ~1250 tokens (estimated), over its budget of 1000.", ""]


def test_concurrent_sessions_each_get_one_block_with_a_summary(wolf):
    intro = wolf.write(".wolf/memory.md", "My own notes.\r\n").read_bytes().decode()

    def work(name):
        for turn in range(3):
            wolf.edit(f"{name}/f{turn}.py", "x", event="PostToolUse", session=name)
            wolf.hook("Stop", session=name)
            wolf.ctl("memory", "log", "--session", name, "--summary", f"{name}/said | {turn}")
        wolf.hook("SessionEnd", session=name)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "abcd"))
    wolf.hook("SessionEnd", session="idle")
    head, *blocks = journal(wolf).split("\r\n## Session: ")
    assert head == intro and len(blocks) == 4 and "\n" not in journal(wolf).replace("\r\n", "")
    for block in blocks:
        owners = re.findall(r"\| (\w)/", block)
        assert len(owners) == 6 and len(set(owners)) == 1 and "3 edits in 3 files" in block.splitlines()[-1]


def test_the_journal_waits_while_git_is_mid_operation(wolf):
    merging = wolf.write(".git/MERGE_HEAD", "")
    wolf.edit("a.py", "x", event="PostToolUse")
    wolf.hook("SessionEnd")
    assert "a.py" not in journal(wolf)
    assert wolf.ctl("cron", "run", "archive", check=False).returncode == 1
    assert "Failed: git is in the middle" in wolf.ctl("cron", "list").stdout and wolf.json("status")["problems"]
    merging.unlink()
    wolf.ctl("cron", "run", "memory-consolidation")
    assert "a.py" in journal(wolf) and not wolf.json("status")["problems"]


def test_archival_spares_the_latest_active_and_pinned_and_restores_by_hash(wolf):
    wolf.edit("active.py", "x", event="PostToolUse")
    wolf.hook("Stop")
    active = re.sub(r"Session: \S+", "Session: 2020-01-01", journal(wolf))
    blocks = {"old": "", "pinned": "<!-- pin -->\n", "latest": ""}
    text = active + "".join(f"\n## Session: 2020-01-02 10:00\n{mark}\n{name} notes\n" for name, mark in blocks.items())
    wolf.write(".wolf/memory.md", text)
    [planned] = wolf.json("memory", "archive", "--dry-run")["archived"]
    assert journal(wolf) == text and not (wolf.project / ".wolf/archive").exists()
    assert wolf.json("memory", "archive")["archived"] == [planned]
    assert [word in journal(wolf) for word in ("old n", "pinned n", "latest n", "active.py")] == [
        False,
        True,
        True,
        True,
    ]
    archived = wolf.project / f".wolf/archive/memory/{planned['id']}.md"
    block = archived.read_text()
    archived.write_text(block + "changed")
    assert "no longer matches its hash" in wolf.ctl("memory", "restore", planned["id"], check=False).stderr
    archived.write_text(block)
    wolf.ctl("memory", "restore", planned["id"][:8])
    assert journal(wolf) == text


def test_a_job_that_was_missed_runs_once_the_daemon_is_back(wolf):
    wolf.ctl("cron", "run", "anatomy-rescan")
    wolf.ctl("daemon", "stop")
    with contextlib.closing(sqlite3.connect(wolf.wolf_home / "wolf.db")) as db, db:
        db.execute("UPDATE jobs SET next_at = 1, last_at = NULL")
    wolf.ctl("daemon", "start")
    assert eventually(lambda: wolf.json("cron", "list")["jobs"][0]["last_at"])


def test_claude_gets_a_rule_a_past_fix_and_the_cadence_note_on_the_25th_batch(wolf):
    wolf.rules("Never use `eval(`")
    wolf.ctl("bug", "add", "--error", "ModuleNotFoundError: No module named 'yamll'", "--fix", "Spell it yaml")
    steps = [
        call("Write", file_path=str(wolf.project / "a.py"), content="import yamll\neval(x)\n"),
        call("Bash", command="python3 a.py"),
        *[call("Bash", command=f"echo {n}") for n in range(24)],
    ]
    session = run_claude(wolf, steps)
    assert 'cerebrum.md:3: "Never use `eval(`"' in session.text(1) and "Spell it yaml" in session.text(2)
    assert [session.text(n).count("wolfd: project notes") for n in (0, 24, 25, 26)] == [1, 1, 2, 2]
    assert len(session.requests) == 27 and "a.py" in journal(wolf)


def test_claude_gets_the_checkpoint_and_dropped_instructions_back_after_compaction(wolf):
    for name in ("api", "web"):
        wolf.write(f".claude/rules/{name}.md", f"---\npaths:\n  - {name}/**\n---\nSCOPED-{name}\n")
    wolf.write("api/CLAUDE.md", "NESTED-api\n")
    wolf.write("CLAUDE.md", "ROOT-RULE\n")
    names = ["api/a.py", *(f"lib/m{n}.py" for n in range(6)), "web/w.py"]
    steps = [call("Read", file_path=str(wolf.write(name, f"# {name}\n"))) for name in names]
    steps = [call("Write", file_path=str(wolf.project / "new.py"), content="x = 1\n"), *steps, {}]
    text = run_claude(wolf, steps, prompts=["Build the refund flow.", "/compact", "Go on."]).text()
    assert "Objective: Build the refund flow." in text and "Files modified: new.py" in text
    assert [text.count(mark) for mark in ("SCOPED-api", "NESTED-api", "ROOT-RULE")] == [1, 1, 1]
    # Claude often brings the latest rule back by itself, but not always.
    assert text.count("SCOPED-web") in (1, 2)


def test_two_claude_sessions_at_once_do_not_mix(wolf):
    def session(name):
        steps = [call("Write", file_path=str(wolf.project / f"{name}.py"), content="x\n"), {}]
        return run_claude(wolf, steps, prompts=[f"Work on {name}.", "/compact", "Go on."]).text()

    run_claude(wolf, [])
    with ThreadPoolExecutor() as pool:
        for name, text in zip(("alpha", "beta"), pool.map(session, ("alpha", "beta"))):
            assert re.findall(r"(?:Objective: Work on|Files modified:) (\w+)", text) == [name, name]
    assert journal(wolf).count("## Session") == 2
