"""The Handover page in a real browser."""

import contextlib
import sqlite3

from playwright.sync_api import expect

from support.agents import Claude, Codex
from support.browser import button, column, panel, press, violations
from support.dashboard import Site, show
from support.logs import lines, reply

PROMISE = "The next codex session in this worktree gets"


def from_codex(wolf, event, session, **fields):
    return wolf.send(wolf.payload(event, session, **fields), "codex")


def test_a_real_codex_receives_a_packet_sent_from_the_page(world, page):
    world.ctl("init", "--agent", "claude", "codex")
    claude, codex = Claude(world), Codex(world)
    claude.run([claude.create("pay.js", "one")], "Add refunds. Never change the public API.")
    show(page, Site(world), "handover")
    panel(page, "Sessions").get_by_role("link", name="claude").click()
    expect(panel(page, "Preview").locator("pre")).to_contain_text("pay.js")
    press(page, "Export")
    press(page, "Import")
    packet = panel(page, "Packet")
    expect(packet).to_contain_text("Waiting.")
    shown = packet.locator("pre").text_content()
    assert "Never change the public API" in shown
    assert shown in codex.run([], "Go on.").texts()[0]
    expect(packet).to_contain_text("Delivered.")
    expect(column(panel(page, "Packets"), 6)).to_have_text(["delivered"])


def test_no_packet_is_promised_to_an_agent_that_cannot_get_it(wolf, page):
    wolf.hook("UserPromptSubmit", prompt="Add refunds")
    show(page, Site(wolf), "handover&agent=claude&session=s1")
    expect(panel(page, "Preview")).to_contain_text("There are no hooks for codex")
    press(page, "Export")
    press(page, "Import")
    packet = panel(page, "Packet")
    expect(packet).to_contain_text("Imported.")
    expect(panel(page, "Packets")).to_contain_text("cannot reach codex yet")
    [listed] = wolf.json("handoff", "list")["packets"]

    def both_say(words, is_promised=False):
        expect(packet).to_contain_text(words)
        said = wolf.ctl("handoff", "import", listed["id"], "--allow-drift").stdout
        assert words in said and (PROMISE in said) == is_promised == (PROMISE in packet.inner_text())

    both_say("wolfctl init --agent codex")
    wolf.ctl("init", "--agent", "codex")
    both_say("Codex skips hooks until you trust them")
    from_codex(wolf, "SessionEnd", "earlier")
    both_say(PROMISE, is_promised=True)
    wolf.ctl("off", "--all")
    both_say("wolfd is off for all projects")
    wolf.ctl("on", "--all")
    wolf.ctl("config", "set", "enabled", "false")
    both_say("This project is silenced")


def test_every_state_of_a_packet_is_shown_and_a_waiting_one_is_cancelled(wolf, page):
    def hand_over(task, *command):
        wolf.hook("UserPromptSubmit", session=task, prompt=f"Build {task}")
        return wolf.json("handoff", *(command or ("to", "codex")), "--session", task)["id"]

    hand_over("Delivered")
    from_codex(wolf, "SessionStart", "next", source="startup")
    hand_over("Expired")
    wolf.ctl("daemon", "stop")
    with contextlib.closing(sqlite3.connect(wolf.wolf_home / "wolf.db")) as db, db:
        db.execute("UPDATE handovers SET at = 1 WHERE status = 'waiting'")
    wolf.ctl("daemon", "start")
    hand_over("Twice")
    waiting = hand_over("Twice")
    exported = hand_over("Exported", "export", "--to", "codex")
    show(page, Site(wolf), f"handover&packet={waiting}")
    packet, packets = panel(page, "Packet"), panel(page, "Packets")
    expect(column(packets, 6)).to_contain_text(["exported", "waiting", "replaced", "expired", "delivered"])
    assert violations(page) == []
    button(packet, "Cancel packet").dblclick()
    expect(packet).to_contain_text("Cancelled.")
    statuses = [one["status"] for one in wolf.json("handoff", "list")["packets"]]
    assert statuses == ["exported", "cancelled", "replaced", "expired", "delivered"]
    press(packets, "Status")
    expect(column(packets, 6)).to_have_text(sorted(statuses))

    wolf.ctl("handoff", "import", exported, "--to", "gemini")
    (wolf.project / f".wolf/handoff/packets/{exported}.json").unlink()
    row = packets.get_by_role("row").filter(has_text="file is gone")
    expect(row).to_contain_text("cannot reach gemini yet")
    press(row, "Cancel")
    expect(row).to_have_count(0)
    assert wolf.json("handoff", "cancel") == {"cancelled": 0}


def test_every_listed_session_opens_in_view(wolf, page):
    def log(root, session, *said):
        rows = [{"type": kind, "cwd": str(root), "message": {"content": text}} for kind, text in said]
        folder = "".join(c if c.isalnum() else "-" for c in str(root))
        rows.append(reply(root, session, 0, session=session))
        return wolf.write(f".claude/projects/{folder}/{session}.jsonl", lines(rows), root=wolf.home)

    wolf.commit()
    wolf.git("worktree", "add", "-q", linked := wolf.base / "linked")
    log(wolf.project, "logged", ("user", "Only the log has this"))
    log(wolf.project, "answered", ("assistant", "Nobody asked"))
    log(wolf.project, "usage-only")
    log(linked, "elsewhere", ("user", "In another worktree"))
    deleted = log(wolf.project, "deleted", ("user", "Gone by now"))
    wolf.ctl("usage")
    deleted.unlink()
    wolf.hook("SessionStart", session="unspoken", source="startup")
    for number in range(30):
        wolf.hook("UserPromptSubmit", session=f"hooked{number:02}", prompt=f"Build part {number}")
    site = Site(wolf)
    listed = site.get("handover/sessions")["items"]
    assert {one["id"] for one in listed if "hooked" not in one["id"]} == {"logged", "answered"}
    for one in listed:
        assert one["objective"] in site.get("handover/preview", agent=one["agent"], session=one["id"], to="codex")

    show(page, site, "handover")
    sessions, preview = panel(page, "Sessions"), panel(page, "Preview")
    press(sessions, "Session")
    expect(column(sessions, 1).last).to_have_text("claude logged")
    # The second click leads to where the page already is.
    for _ in range(2):
        sessions.get_by_role("link", name="claude logged").click()
        expect(preview.locator("pre")).to_contain_text("Only the log has this")
        expect(preview).to_be_focused()
        expect(preview.locator("pre")).to_be_in_viewport()
