"""Packets, and work that moves between the real agents."""

import hashlib
import json
import re

import pytest

from support.agents import Claude, Codex, Copilot, Gemini, OpenCode
from support.claude import call, run_claude
from support.world import context_of

CONSTRAINT = "Never change the public API"


@pytest.mark.parametrize("other", [Codex, OpenCode, Gemini, Copilot])
def test_a_constraint_survives_a_round_trip(world, other):
    world.ctl("init", "--agent", "claude", other.name)
    claude, other = Claude(world), other(world)
    claude.run([claude.create("pay.js", "one")], f"Add refunds. {CONSTRAINT}. The key is sk-ant-api03-{'a1B2' * 10}")
    world.ctl("handoff", "to", other.name)
    arrived = other.run([other.create("refund.js", "two"), {"text": "Refunds are half done."}], "Go on.").texts()[0]
    assert CONSTRAINT in arrived and "pay.js" in arrived and "a1B2" not in arrived
    world.ctl("handoff", "to", "claude")
    back = claude.run([], "Go on.").texts()[0]
    assert all(fact in back for fact in (CONSTRAINT, "Add refunds", "refund.js", "half done", "quoted evidence"))
    assert CONSTRAINT not in claude.run([], "Something else.").texts()[0] + world.read(".wolf/cerebrum.md")


@pytest.fixture
def transcript(wolf):
    """A Claude session with a long log."""
    wolf.commit()
    said = [("user", f"Add refunds. {CONSTRAINT}.")]
    for n in range(200):
        thinking = {"type": "thinking", "thinking": "PRIVATE"}
        said.append(("assistant", [thinking, {"type": "text", "text": f"Step {n} " + "word " * 40}]))
    rows = [{"type": kind, "cwd": str(wolf.project), "message": {"content": content}} for kind, content in said]
    folder = "".join(c if c.isalnum() else "-" for c in str(wolf.project))
    return wolf.write(f".claude/projects/{folder}/long.jsonl", "".join(json.dumps(r) + "\n" for r in rows), wolf.home)


def arrival(wolf, session="next"):
    return context_of(wolf.send(wolf.payload("SessionStart", session=session, source="startup"), "codex"))


def test_a_packet_is_named_by_its_content_fits_its_budget_and_keeps_the_order(wolf, transcript):
    exported = wolf.json("handoff", "export", "--to", "codex", "--budget", "1000")
    stored = wolf.read(f".wolf/handoff/packets/{exported['id']}.json")
    assert hashlib.sha256(stored.encode()).hexdigest() == exported["id"] and len(stored) <= 4000
    steps = [int(event["text"].split()[1]) for event in exported["packet"]["events"]]
    assert len(steps) > 3 and steps == list(range(200 - len(steps), 200))
    assert CONSTRAINT in stored and "PRIVATE" not in stored and "handoff" not in wolf.git("status", "--porcelain")
    assert "Step 77 " in wolf.ctl("handoff", "search", "step", "77").stdout
    assert wolf.json("handoff", "read", "--limit", "5", "--cursor", "10")["next_cursor"] == 15
    assert CONSTRAINT in wolf.ctl("handoff", "recover").stdout + wolf.ctl("handoff", "inspect", exported["id"]).stdout


def test_a_grown_transcript_is_no_drift_but_a_changed_tree_is(wolf, transcript):
    packet = wolf.json("handoff", "export", "--to", "codex")["id"]
    transcript.write_text(transcript.read_text() + "{}\n")
    assert wolf.json("handoff", "inspect", packet)["drift"] == []
    wolf.write("new.js", "one")
    assert "uncommitted changes differ" in wolf.ctl("handoff", "import", packet, check=False).stderr
    wolf.commit()
    assert "HEAD moved" in wolf.ctl("handoff", "import", packet, check=False).stderr
    assert CONSTRAINT not in arrival(wolf, "early")
    wolf.ctl("handoff", "import", packet, "--allow-drift")
    wolf.kill_daemon()
    assert CONSTRAINT in (text := arrival(wolf)) and "HEAD moved" in text
    assert CONSTRAINT not in arrival(wolf, "later")


@pytest.mark.parametrize(
    ("change", "renamed", "cause"),
    [
        (lambda text: text.replace("refunds", "REFUNDS"), False, "damaged"),
        (lambda text: text[:100], True, "damaged"),
        (lambda text: text + " " * 300_000, True, "over 256 KiB"),
        (lambda text: text.replace('"project":"', '"project":"0'), True, "another repository"),
    ],
)
def test_a_bad_packet_is_refused_and_changes_nothing(wolf, transcript, change, renamed, cause):
    packet = wolf.json("handoff", "export", "--to", "codex")["id"]
    text = change(wolf.read(f".wolf/handoff/packets/{packet}.json"))
    packet = hashlib.sha256(text.encode()).hexdigest() if renamed else packet
    wolf.write(f".wolf/handoff/packets/{packet}.json", text)
    refused = wolf.ctl("handoff", "import", packet, "--allow-drift", check=False)
    assert refused.returncode == 1 and cause in refused.stderr
    assert wolf.rows("SELECT * FROM handovers") == []


def test_files_and_the_objective_travel_on_and_a_waiting_packet_can_be_withdrawn(wolf):
    wolf.hook("UserPromptSubmit", prompt="Add key rotation")
    wolf.edit("a.py", "x", event="PostToolUse")
    assert "init --agent codex" in wolf.ctl("handoff", "to", "codex").stdout
    for event, fields in (("SessionStart", {"source": "startup"}), ("UserPromptSubmit", {"prompt": "Go on."})):
        wolf.send(wolf.payload(event, "next", **fields), "codex")
    onward = wolf.json("handoff", "export", "--to", "claude", "--preview")["packet"]["active"]
    assert (onward["objective"], onward["files_modified"]) == ("Add key rotation", ["a.py"])
    wolf.ctl("handoff", "to", "claude")
    assert "waits for a claude session" in wolf.ctl("status").stdout and wolf.json("handoff", "cancel") == {
        "cancelled": 1
    }
    assert "handed over" not in str(wolf.hook("SessionStart", session="fresh", source="startup"))


def test_a_packet_leads_with_the_state_ends_with_tool_output_and_arrives_as_previewed(wolf):
    wolf.write("pay.py", "one\n")
    wolf.commit()
    wolf.git("switch", "-qc", "refunds")
    steps = [call("TaskCreate", subject="Round the totals", description="x"), {"text": "Planned."}]
    steps += [call("Bash", command="echo two >> pay.py; seq 900 999")]
    run_claude(wolf, steps, ["Add refunds.", "No, keep cents."], env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"})
    preview = wolf.ctl("handoff", "export", "--to", "codex", "--preview").stdout
    marks = ["No, keep cents.", "To-do: Round the totals", "Files modified: pay.py", "Branch: refunds"]
    marks += ["pay.py | +1 -0", "assistant: Planned.", "tool-result: 900"]
    places = [preview.index(mark) for mark in marks]
    assert places == sorted(places)
    wolf.ctl("handoff", "to", "codex")
    assert arrival(wolf).startswith(preview + "wolfd: ")
    restored = context_of(wolf.send(wolf.payload("SessionStart", "next", source="compact"), "codex"))
    assert marks[0] in restored and marks[1] in restored


def test_a_preview_of_a_session_that_is_too_long_to_send_is_cut_as_the_packet_is(wolf, transcript):
    preview = wolf.json("handoff", "export", "--to", "codex", "--preview", "--budget", "16000")["text"]
    packet = wolf.json("handoff", "to", "codex", "--budget", "16000")["id"]
    assert wolf.json("handoff", "inspect", packet)["text"] == preview
    assert arrival(wolf).startswith(preview + "\nwolfd: ")


def test_packets_queue_are_cancelled_one_by_one_and_are_listed_with_their_fate(wolf):
    ids = {}
    for task in ("Alpha", "Beta", "Gamma"):
        wolf.hook("UserPromptSubmit", session=task, prompt=f"Build {task}")
        said = wolf.ctl("handoff", "to", "codex", "--session", task).stdout
        assert all(f"{earlier} (Build {name}) still waits" in said for name, earlier in ids.items())
        ids[task] = re.search(r"Packet (\w+)\.", said)[1]
    assert f"It replaces {ids['Gamma']}" in wolf.ctl("handoff", "to", "codex", "--session", "Gamma").stdout
    assert wolf.json("handoff", "cancel", ids["Beta"][:6]) == {"cancelled": 1}
    for wrong, cause in ((ids["Beta"], "its status is cancelled"), ("zzzz", "nothing has the id")):
        assert cause in wolf.ctl("handoff", "cancel", wrong, check=False).stderr

    assert "Build Gamma" in arrival(wolf, "first")
    wolf.hook("SessionEnd", session="Beta")
    listing = wolf.ctl("handoff", "list").stdout
    assert re.search(r"Build Beta +claude +\S.* ended +Beta", listing)
    assert re.search(rf"Build Alpha +claude +codex +\S.* waiting +{ids['Alpha']}", listing)
    statuses = [packet["status"] for packet in wolf.json("handoff", "list")["packets"]]
    assert statuses == ["delivered", "replaced", "cancelled", "waiting"]
    assert "Build Alpha" in arrival(wolf, "second") and "handed over" not in arrival(wolf, "third")


def test_a_session_that_only_its_log_knows_is_listed_with_a_title(wolf, transcript):
    [session] = wolf.json("handoff", "list")["sessions"]
    assert (session["id"], session["title"], session["status"]) == ("long", f"Add refunds. {CONSTRAINT}.", "unknown")
