"""The Memory page in a real browser: its rules, its fixes and its session log."""

import json
import re

import pytest
from playwright.sync_api import expect

from support.browser import button, panel, press, violations
from support.claude import call, run_claude
from support.dashboard import Site, show
from support.world import denial_of, eventually

RULES = ".wolf/cerebrum.md"
FIXES = ".wolf/buglog.json"
JOURNAL = ".wolf/memory.md"
TRACEBACK = "Traceback (most recent call last):\n  File \"pay.py\", line 3\nKeyError: 'payer'"


def rows(page, text=None):
    return page.get_by_role("listitem").filter(has_text=text)


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def add_rule(page, text, says="Added"):
    field(page, "New rule").fill(text)
    press(page, "Add")
    expect(page.locator(".done")).to_contain_text(says)


def block(row):
    press(row, "Approve")
    press(row, "Block edits")
    expect(row).to_contain_text("blocks edits")


def edit_rule(page, row, text):
    press(row, "Edit")
    field(page, "Rule text").fill(text)
    press(page, "Save")
    expect(field(page, "Rule text")).to_have_count(0)


def fixes_in(wolf):
    return json.loads(wolf.read(FIXES))["bugs"]


def test_a_real_claude_is_stopped_by_a_rule_that_was_blocked_on_the_page(wolf, page):
    show(page, Site(wolf, as_person=True), "memory")
    add_rule(page, "Never use `parseFloat` on money.")
    block(rows(page))
    banned, allowed = wolf.project / "banned.ts", wolf.project / "allowed.ts"
    steps = [
        call("Write", file_path=str(banned), content="const price = parseFloat(text);\n"),
        call("Write", file_path=str(allowed), content="const price = toCents(text);\n"),
    ]
    # A hook that misses its deadline on a busy machine lets the call through.
    refusal, _ = run_claude(wolf, steps, env={"WOLF_DEADLINE_MS": "20000"}).results()
    assert "Never use `parseFloat` on money." in refusal
    assert (banned.exists(), allowed.exists()) == (False, True)
    expect(rows(page)).to_contain_text("1 hit")


@pytest.mark.parametrize("width", [1280, 400])
def test_a_double_click_does_one_thing_and_no_button_moves(wolf, page, width):
    wolf.rules("Never use `eval(`")
    page.set_viewport_size({"width": width, "height": 800})
    show(page, Site(wolf, as_person=True), "memory")
    row = rows(page)

    def places():
        return [one.bounding_box() for one in row.get_by_role("button").all()]

    at_first = places()
    for label, tags in [("Approve", ["reviewed"]), ("Block edits", ["reviewed, blocks edits"]), ("Revoke", [])]:
        button(row, label).dblclick(delay=150)
        expect(row.locator(".tag")).to_have_text(tags)
        assert places() == at_first
        assert bool(denial_of(wolf.edit("a.py", "eval(x)"))) == (label == "Block edits")


def test_a_rule_that_is_written_again_on_the_page_needs_a_new_approval(wolf, page):
    rule = "Never use `eval(`"
    wolf.rules(rule)
    site = Site(wolf, as_person=True)
    show(page, site, "memory")
    row = rows(page)
    block(row)
    press(row, "Delete")
    expect(row).to_have_count(0)
    add_rule(page, rule)
    expect(row.locator(".tag")).to_have_text("approval lapsed")
    assert not denial_of(wolf.edit("a.py", "eval(x)"))

    block(row)
    edit_rule(page, row, rule)
    assert denial_of(wolf.edit("a.py", "eval(x)"))
    edit_rule(page, row, "Never use `exec(`")
    edit_rule(page, row, rule)
    expect(row.locator(".tag")).to_have_text("approval lapsed")
    assert not denial_of(wolf.edit("a.py", "eval(x)"))

    assert wolf.at_terminal("rule", "approve", site.get("rules")["items"][0]["id"])[0] == 0
    expect(row.locator(".tag")).to_have_text("reviewed")


def test_an_edit_changes_its_own_occurrence_and_nothing_else(wolf, page):
    text = "\ufeff## Web\r\n* 2 Jan 2026: Never use `a`\r\n\r\n## Api\r\n* 2 Jan 2026: Never use `a`\r\n* Never use `c`"
    wolf.write(RULES, text)
    show(page, Site(wolf), "memory")
    add_rule(page, "Never use `new`")
    add_rule(page, "Never use `new`", says="already there")
    press(rows(page, "Do not repeat"), "Delete")
    expect(rows(page)).to_have_count(3)
    assert wolf.read(RULES) == text

    second = rows(page).nth(1)
    press(second, "Edit")
    expect(field(page, "Rule text")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(second, "Edit")).to_be_focused()
    edit_rule(page, second, "Never use `b`")
    expect(button(second, "Edit")).to_be_focused()
    assert wolf.read(RULES) == text.replace("`a`\r\n*", "`b`\r\n*")

    edit_rule(page, second, "Never use `a`")
    press(second, "Delete")
    expect(rows(page)).to_have_count(2)
    assert wolf.read(RULES) == text.replace("Api\r\n* 2 Jan 2026: Never use `a`", "Api")

    press(second, "Edit")
    field(page, "Move to").select_option("decisions")
    press(page, "Save")
    expect(button(page, "Save")).to_have_count(0)
    expect(rows(page, "Decision")).to_contain_text("Never use c")


def test_a_rules_draft_outlasts_a_change_and_a_removal_on_disk(wolf, page):
    wolf.rules("First", "Old words")
    show(page, Site(wolf), "memory")
    draft, notice = field(page, "Rule text"), page.locator(".problem")

    def type_while_the_file_changes(old, typed, *on_disk):
        press(rows(page, old), "Edit")
        draft.fill(typed)
        wolf.rules(*on_disk)
        expect(notice).to_contain_text("your draft is kept")
        expect(draft).to_have_value(typed)

    def saved():
        press(page, "Save")
        expect(draft).to_have_count(0)
        return [rule["text"] for rule in wolf.json("rule", "list")["rules"]]

    type_while_the_file_changes("Old words", "Mine", "First", "Theirs")
    expect(page.locator("form pre")).to_have_text("Theirs")
    assert violations(page) == []
    assert saved() == ["First", "Theirs", "Mine"]

    type_while_the_file_changes("Theirs", "Mine again", "First", "Second thoughts")
    replace = page.get_by_label("Replace that version")
    replace.check()
    wolf.rules("First", "Third thoughts")
    expect(page.locator("form pre")).to_have_text("Third thoughts")
    expect(replace).not_to_be_checked()
    replace.check()
    assert saved() == ["First", "Mine again"]

    type_while_the_file_changes("Mine again", "Mine at last")
    assert saved() == ["Mine at last"]


def test_a_saved_rule_and_a_draft_are_tested_as_wolfctl_tests_them(wolf, page):
    wolf.write("pay.ts", "const price = parseFloat(text);\n")
    wolf.rules("Never use `parseFloat`")
    wolf.ctl("scan")
    site = Site(wolf, as_person=True)
    rule = site.get("rules")["items"][0]["id"]
    edit = {"kind": "edit", "path": "b.ts", "before": "", "text": "parseFloat(x)"}
    tested = json.loads(site.call("rules/test", "POST", {"id": rule, "action": edit}).body)
    assert tested == wolf.json("rule", "test", rule, "--edit", "b.ts", "--text", edit["text"]) | {"problems": []}

    show(page, site, "memory")
    row = rows(page)
    press(row, "Test")
    expect(row).to_contain_text("pay.ts:1: const price = parseFloat(text);")
    field(row, "Path of the file").fill("b.ts")
    field(row, "Text that the edit puts in").fill("parseFloat(x)")
    press(row, "Try it")
    expect(row).to_contain_text("The agent gets a note, because it adds parseFloat")
    block(row)
    expect(row).to_contain_text("It is refused, because it adds parseFloat")
    assert violations(page) == []
    press(row, "Cancel")

    before = wolf.read(RULES)
    field(page, "New rule").fill("Never run `git push --force`")
    press(page, "Test the draft")
    field(page, "Action to try").select_option("command")
    field(page, "Command").fill("git push --force origin")
    press(page, "Try it")
    expect(page.locator("main")).to_contain_text("The action draws this rule.")
    expect(page.locator("main")).to_contain_text(re.compile("not saved · .*bans running git push --force"))
    assert wolf.read(RULES) == before


def test_deleting_the_last_entry_of_the_second_page_leads_to_the_first(wolf, page):
    wolf.rules(*(f"Never use `name{n}`" for n in range(51)))
    wolf.write(FIXES, {"bugs": [{"id": f"b{n}", "error": f"Fault {n}", "fix": "Mend it"} for n in range(51)]})
    site = Site(wolf)
    for tab in ("memory", "fixes"):
        show(page, site, tab)
        page.get_by_role("link", name="Next").click()
        expect(rows(page)).to_have_count(1)
        press(page, "Delete")
        expect(rows(page)).to_have_count(50)
        expect(page.locator("main")).not_to_contain_text(" yet.")


def test_a_fix_is_added_once_found_and_deleted_without_a_trace(wolf, page):
    before = wolf.read(FIXES)
    show(page, Site(wolf), "fixes")
    for says in ("Added", "already there"):
        press(page, "Add a fix")
        field(page, "Error").fill(TRACEBACK)
        field(page, "Fix").fill("Open it as utf-8-sig")
        field(page, "Files, one to a line").fill("../outside.py")
        press(page, "Add")
        expect(page.locator(".problem")).to_contain_text("outside the project")
        field(page, "Files, one to a line").fill("pay.py\nbank.py")
        press(page, "Add")
        expect(page.locator(".done")).to_contain_text(says)
    page.errors.clear()
    assert violations(page) == []
    press(page, "Cancel")
    [bug] = wolf.json("bug", "list")["bugs"]
    assert (bug["error_message"], bug["files"], bug["occurrences"]) == (TRACEBACK, ["pay.py", "bank.py"], 2)
    assert rows(page).locator(".mono").inner_text() == TRACEBACK

    search = field(page, "Search the fixes")
    for query, shown in (("payer", "Open it as utf-8-sig"), ("zebra", "Nothing matches")):
        search.fill(query)
        press(page, "Search")
        expect(page).to_have_url(re.compile(query))
        expect(page.locator("main")).to_contain_text(shown)
    page.go_back()
    expect(search).to_have_value("payer")
    page.get_by_role("link", name="Fixes").click()
    expect(search).to_have_value("")
    press(page, "Delete")
    expect(page.locator("main")).to_contain_text("No fix is recorded yet")
    assert wolf.read(FIXES) == before


def test_a_fix_keeps_its_own_keys_and_its_draft_outlasts_a_change_on_disk(wolf, page):
    entry = {"id": "a", "error": "Boom", "cause": "Heat", "solution": "Cool it", "file": "a.py"}
    wolf.write(FIXES, {"bugs": [entry]})
    show(page, Site(wolf), "fixes")
    press(page, "Edit")
    field(page, "Cause").fill("")
    field(page, "Files, one to a line").fill("b.py")
    press(page, "Save")
    expect(button(page, "Edit")).to_be_focused()
    assert fixes_in(wolf) == [entry | {"cause": "", "file": "b.py"}]

    press(page, "Edit")
    field(page, "Fix").fill("Mine")
    wolf.write(FIXES, {"bugs": [entry | {"solution": "Theirs"}]})
    expect(page.locator("form pre")).to_contain_text("Fix: Theirs")
    expect(field(page, "Fix")).to_have_value("Mine")
    page.get_by_label("Replace that version").check()
    press(page, "Save")
    expect(button(page, "Save")).to_have_count(0)
    assert fixes_in(wolf) == [entry | {"cause": "", "solution": "Mine", "file": "b.py"}]

    press(page, "Edit")
    wolf.write(FIXES, {"bugs": []})
    expect(page.locator(".problem")).to_contain_text("your draft is kept")
    press(page, "Save")
    expect(button(page, "Save")).to_have_count(0)
    assert [bug["fix"] for bug in fixes_in(wolf)] == ["Mine"]


def test_the_session_log_is_archived_restored_and_edited(wolf, page):
    text = "".join(f"## Session: 2020-01-0{n} 09:00\n\nPart {n}.\n\n" for n in (1, 2, 3))
    wolf.write(JOURNAL, text)
    show(page, Site(wolf), "journal")
    for says in ("Archived 2 sessions.", "nothing was moved"):
        press(page, "Archive")
        expect(page.locator(".done")).to_contain_text(says)
    first, second, third = (rows(page, f"2020-01-0{n}") for n in (1, 2, 3))
    first.get_by_text("What it holds").click()
    expect(first).to_contain_text("Part 1.")
    assert violations(page) == []

    [archive] = (file for file in wolf.project.glob(".wolf/archive/memory/*.md") if "Part 2" in file.read_text())
    archive.rename(aside := wolf.base / "aside.md")
    expect(second).to_contain_text("is not here")
    aside.rename(archive)
    for row in (first, second):
        press(row, "Restore")
        expect(button(row, "Edit")).to_be_visible()
    assert wolf.read(JOURNAL) == text

    press(third, "Edit")
    page.locator("[name=body]").fill("Part three.")
    wolf.write(JOURNAL, text + "Part 4.\n")
    expect(page.locator("form pre")).to_contain_text("Part 4.")
    page.get_by_label("Replace that version").check()
    press(page, "Save")
    expect(button(third, "Edit")).to_be_focused()
    press(second, "Delete")
    expect(second).to_have_count(0)
    assert (
        wolf.read(JOURNAL) == "## Session: 2020-01-01 09:00\n\nPart 1.\n\n## Session: 2020-01-03 09:00\n\nPart three.\n"
    )

    press(page, "Add a line")
    field(page, "What was done").fill("Split bills by weight")
    press(page, "Add")
    expect(rows(page).first).to_contain_text("Split bills by weight")


def test_a_draft_outlasts_turning_the_page_going_back_and_a_search(wolf, page):
    wolf.rules(*(f"Never use `name{n}`" for n in range(51)))
    wolf.write(FIXES, {"bugs": [{"id": f"b{n}", "error": f"Fault {n}", "fix": "Mend it"} for n in range(51)]})
    wolf.write(JOURNAL, "".join(f"## Session: 2020-01-01 09:{n:02}\n\nPart {n}.\n\n" for n in range(51)))
    site = Site(wolf)
    for tab, name, file in (("memory", "text", RULES), ("fixes", "fix", FIXES), ("journal", "body", JOURNAL)):
        show(page, site, tab)
        press(rows(page).first, "Edit")
        draft = rows(page).locator(f"[name={name}]")
        draft.fill("My draft")
        page.get_by_role("link", name="Next").click()
        expect(page.get_by_text("Page 2")).to_be_visible()
        page.go_back()
        expect(page.get_by_text("Page 1")).to_be_visible()
        if tab == "fixes":
            field(page, "Search the fixes").fill("zebra")
            press(page, "Search")
            expect(page.get_by_text("Nothing matches")).to_be_visible()
        else:
            page.go_forward()
            expect(page.get_by_text("Page 2")).to_be_visible()
        expect(draft).to_have_value("My draft")
        expect(page.locator(".problem")).to_have_count(0)
        press(page, "Save")
        expect(draft).to_have_count(0)
        assert "My draft" in wolf.read(file)


def test_a_draft_of_a_log_that_is_removed_or_archived_says_how_to_keep_it(wolf, page):
    first, second = (f"## Session: 2020-01-0{n} 09:00\n\nPart {n}.\n\n" for n in (1, 2))
    wolf.write(JOURNAL, first + second)
    show(page, Site(wolf), "journal")
    press(rows(page, "Part 1."), "Edit")
    page.locator("[name=body]").fill("Part one.")
    wolf.write(JOURNAL, second)
    expect(page.locator(".problem")).to_contain_text("copy it into .wolf/memory.md")
    expect(button(page, "Save")).to_have_count(0)

    wolf.write(JOURNAL, first + second)
    expect(button(page, "Save")).to_be_visible()
    press(page, "Archive")
    expect(page.locator(".problem")).to_contain_text("Restore the log, and then save.")
    expect(button(page, "Save")).to_have_count(0)
    press(page, "Restore")
    press(page, "Save")
    expect(page.locator("[name=body]")).to_have_count(0)
    assert "Part one." in wolf.read(JOURNAL) and "Part 1." not in wolf.read(JOURNAL)


def test_a_slow_answer_takes_away_nothing_that_was_typed_meanwhile(wolf, page):
    show(page, Site(wolf), "memory")
    held = []
    page.route(re.compile("/api/rules/(add|edit)"), lambda route: held.append(route))
    field(page, "New rule").fill("First")
    press(page, "Add")
    field(page, "New rule").fill("Half of the sec")
    # Playwright hands over a held call only while it is itself being called.
    eventually(lambda: page.title() and held).pop().continue_()
    expect(page.locator(".done")).to_contain_text("Added")
    expect(field(page, "New rule")).to_have_value("Half of the sec")

    press(rows(page), "Edit")
    field(page, "Rule text").fill("First of all")
    press(page, "Save")
    expect(field(page, "Rule text")).not_to_be_editable()
    eventually(lambda: page.title() and held).pop().continue_()
    expect(button(rows(page, "First of all"), "Edit")).to_be_focused()


def test_rules_are_searched_and_the_page_says_when_none_is_in_force(wolf, page):
    wolf.rules("**Money:** never use `parseFloat` in src/** or lib/**.", "Never use `eval(`.")
    show(page, Site(wolf), "memory")
    page.get_by_label("Search the rules").fill("PARSEFLOAT money")
    press(page, "Search")
    expect(page.get_by_role("listitem")).to_have_count(1)
    expect(page.get_by_role("listitem").locator("strong")).to_have_text(["Money:"])
    expect(page.get_by_role("listitem")).to_contain_text("in src/** or lib/**.")
    wolf.ctl("off")
    expect(page.locator(".problem")).to_contain_text("wolfd is off")


def test_the_page_asks_before_a_move_would_drop_typed_text(wolf, page):
    wolf.rules("Never use `eval(`.")
    show(page, Site(wolf), "memory")
    press(page, "Edit")
    page.get_by_label("Rule text").fill("Half a thought")
    page.says_yes = False
    for name in ("Fixes", "Jobs"):
        with page.expect_event("dialog"):
            page.get_by_role("link", name=name).click()
        expect(page).to_have_url(re.compile("page=memory$"))
        expect(page.get_by_label("Rule text")).to_have_value("Half a thought")
    page.says_yes = True
    page.get_by_role("link", name="Jobs").click()
    expect(panel(page, "Scheduled jobs")).to_be_visible()
