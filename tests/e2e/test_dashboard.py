"""The dashboard in a real browser."""

import fcntl
import json

import pytest
from playwright.sync_api import expect

from support.browser import button, column, figure, panel, press, violations
from support.dashboard import ERROR, PAGES, Site, show
from support.world import context_of, denial_of, eventually

MARKUP = "<img src=x onerror=alert(1)><b id=planted>"


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 400)])
def test_every_page_is_accessible_fits_and_stays_local(page, site, theme, width):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 800})
    requested = set()
    page.on("request", lambda request: requested.add(request.url))
    for name in PAGES:
        show(page, site, name)
        assert (name, violations(page), page.locator(".problem").all_inner_texts()) == (name, [], [])
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
    assert all(url.startswith(f"http://127.0.0.1:{site.port}/") and site.token not in url for url in requested)


def test_activity_is_live_expands_and_outlasts_a_restart(world, page, site):
    show(page, site, "overview")
    activity = panel(page, "Activity")
    assert site.token not in page.url
    expect(panel(page, "Next step")).to_contain_text("Treat a refund as a negative bill")
    expect(panel(page, "Readiness")).to_contain_text("Healthy")
    expect(activity.get_by_role("table")).to_be_hidden()
    activity.locator("summary").press("Enter")
    expect(activity.get_by_role("table")).to_contain_text("Found a previous fix for this error")
    world.fail("pytest", ERROR, session="second")
    expect(figure(activity, "Fixes recalled")).to_have_text("2")
    world.ctl("daemon", "stop")
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    world.ctl("daemon", "start")
    world.fail("pytest", ERROR, session="third")
    expect(figure(activity, "Fixes recalled")).to_have_text("3")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    page.errors[:] = [text for text in page.errors if "ERR_" not in text and "WebSocket" not in text]


def test_without_the_websocket_the_activity_card_reads_every_15_seconds(world, page, site):
    page.clock.install()
    page.add_init_script("window.WebSocket = class { close() {} }")
    show(page, site, "overview")
    world.fail("pytest", ERROR, session="second")
    world.json("activity")
    page.clock.run_for(15_000)
    expect(figure(page, "Fixes recalled")).to_have_text("2")


def test_usage_equals_the_command_line_and_links_survive_a_reload(world, page, site):
    show(page, site, "usage")
    for since in (page.get_by_label("First day").input_value(), world.json("usage")["rows"][-3]["name"]):
        page.get_by_label("First day").fill(since)
        totals = world.json("usage", "--since", since, env={"TZ": "UTC"})["totals"]
        for label in ("Requests", "Input", "Cache read", "Cache write", "Output"):
            expect(figure(page, label)).to_have_text(f"{totals[label.lower().replace(' ', '_')]:,}")
        expect(figure(page, "Cost")).to_have_text(f"${totals['cost_usd']:,.2f}")
    page.get_by_label("Group", exact=True).select_option("agent")
    page.reload()
    expect(panel(page, "Over time").get_by_role("cell", name="codex", exact=True)).to_be_visible()
    page.get_by_role("link", name="claude refunds").click()
    page.reload()
    expect(page.get_by_role("img", name="Context size over 90 requests, with 2 marked.")).to_be_visible()
    expect(column(panel(page, "Session").get_by_role("table").first, 1)).to_have_text(["claude-opus-4-8"])
    expect(column(panel(page, "Context size by request").locator(".scroll"), 1)).to_have_text(
        ["Cache expired", "Compaction"]
    )
    press(page, "Use dark theme")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_governor_and_code(world, page, site):
    show(page, site, "governor")
    expect(figure(page, "Net kept out")).to_have_text(f"{world.json('report')['net']:,}")
    page.get_by_role("link", name="grep -rn 'fn ' daemon").click()
    expect(page.locator("pre").first).to_contain_text("[wolfd] Full output")
    expect(page.locator("pre").last).to_contain_text("daemon/src/ledger/query.rs:")
    page.get_by_role("link", name="Code", exact=True).click()
    page.locator(".tile", has_text="web/").click()
    expect(page.get_by_role("table")).to_contain_text("src/")
    page.get_by_label("Search the code").fill("useLive")
    page.keyboard.press("Enter")
    expect(panel(page, "Find").get_by_role("link")).to_have_text(
        [hit["name"] for hit in world.json("find", "useLive")["hits"]]
    )
    page.get_by_label("Search the code").fill("useLiv")
    page.keyboard.press("Enter")
    expect(panel(page, "Find")).to_contain_text("Nothing is named useLiv. These are near matches.")
    page.get_by_role("link", name="useLive").first.click()
    expect(panel(page, "File")).to_contain_text("function useLive")
    expect(panel(page, "File")).to_contain_text("web/src/place.ts")
    world.write("web/src/api.ts", "export function brandNew() {}\n")
    expect(panel(page, "File")).to_contain_text("brandNew")


def test_rules_fixes_and_archives_are_edited_in_their_files(world, page, site):
    show(page, site, "memory")
    row = page.get_by_role("listitem").filter(has_text="on money")
    expect(row).to_contain_text("1 hit")
    press(row, "Edit")
    page.get_by_label("Rule text").fill("Never use `toFixed` on money.")
    press(page, "Save")
    eventually(lambda: "- [2026-12-13] Never use `toFixed` on money.\n- Avoid" in world.read(".wolf/cerebrum.md"))
    expect(button(page, "Save")).to_have_count(0)
    press(row, "Approve")
    press(row, "Block edits")
    expect(row).to_contain_text("reviewed, blocks edits")
    assert "toFixed" in denial_of(world.edit("a.ts", "x.toFixed(2)"))
    press(row, "Revoke")
    expect(row).not_to_contain_text("reviewed")
    press(row, "Delete")
    expect(row).to_have_count(0)
    page.get_by_label("New rule").fill("Never use `eval(`.")
    press(page, "Add")
    expect(page.get_by_label("New rule")).to_have_value("")
    assert "toFixed" not in world.read(".wolf/cerebrum.md") and "eval(" in context_of(world.edit("a.ts", "eval(x)"))

    page.get_by_role("link", name="Fixes").click()
    for query, shown in (("zebra", "Nothing matches"), ("settle_up", ERROR)):
        page.get_by_label("Search the fixes").fill(query)
        press(page, "Search")
        expect(panel(page, "Past fixes")).to_contain_text(shown)
    press(page, "Edit")
    page.locator("[name=fix]").fill("Rename the import")
    press(page, "Save")
    expect(page.locator(".body")).to_have_count(1)
    assert "Rename the import" in context_of(world.fail("pytest", ERROR, session="later"))
    press(page, "Delete")
    expect(panel(page, "Past fixes")).to_contain_text("Nothing matches")
    assert json.loads(world.read(".wolf/buglog.json"))["bugs"] == []

    page.get_by_role("link", name="Session log").click()
    page.get_by_role("button", name="Restore").last.click()
    expect(page.get_by_text("Split bills evenly, part 1.")).to_be_visible()
    assert "part 1" in world.read(".wolf/memory.md")


def test_handover_and_jobs(world, page, site):
    show(page, site, "handover")
    page.get_by_role("link", name="claude refunds").click()
    expect(panel(page, "Preview")).to_contain_text("Do not touch the schema")
    preview = panel(page, "Preview").locator("pre").text_content()
    press(page, "Export")
    expect(panel(page, "Packets")).to_contain_text("Add refunds")
    press(page, "Import")
    expect(page.get_by_text("Imported.")).to_be_visible()
    press(panel(page, "Packets"), "Cancel")
    expect(panel(page, "Packets")).to_contain_text("cancelled")
    press(page, "Import")
    expect(panel(page, "Packets")).to_contain_text("waiting")
    arrived = context_of(world.send(world.payload("SessionStart", "new", source="startup"), "codex"))
    assert arrived.startswith(preview)
    page.get_by_role("link", name="Jobs").click()
    job = page.get_by_role("listitem").filter(has_text="Memory consolidation")
    press(job, "Run now")
    expect(job).to_contain_text("Archived")
    world.write(".git/MERGE_HEAD", "")
    press(job, "Run now")
    expect(job).to_contain_text("1 failure")


def test_markup_stays_text(wolf, page):
    wolf.rules(f"Never use {MARKUP}")
    wolf.ctl("bug", "add", "--error", MARKUP, "--fix", MARKUP)
    wolf.write(".wolf/STATUS.md", f"## Next\n\n- Do {MARKUP}\n")
    wolf.write(f"{MARKUP}.py", "".join(f"needle_{n} = '{MARKUP}'\n" for n in range(300)))
    wolf.hook("UserPromptSubmit", prompt=MARKUP)
    wolf.bash(f"grep -rn '{MARKUP}' --include=*.py .")
    wolf.ctl("memory", "log", MARKUP)
    site = Site(wolf)
    for name in ("overview", "memory", "fixes", "journal", "code", "governor", "result", "handover"):
        show(page, site, name)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, #planted").count() == 0


def test_b2_an_empty_or_broken_source_stays_in_its_panel(wolf, page):
    site = Site(wolf)
    empty = {
        "usage": "hold no usage",
        "session": "no request yet",
        "governor": "Nothing has been condensed",
        "fixes": "wolfctl bug add",
    }
    for name, text in (
        empty | {"memory": "cannot approve", "handover": "Start an agent", "overview": "no event has arrived"}
    ).items():
        show(page, site, name)
        expect(page.locator("main")).to_contain_text(text)
    assert page.errors == []
    wolf.write(".wolf/buglog.json", "null")
    show(page, site, "fixes")
    expect(page.locator(".problem")).to_contain_text("buglog.json")
    # An import would set the damaged ledger aside before the page had read it.
    with (wolf.wolf_home / "ledger.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (wolf.wolf_home / "ledger.db").write_bytes(b"damaged " * 1000)
        show(page, site, "projects")
        expect(page.get_by_role("row").last).to_contain_text("unknown")
    page.errors.clear()


def test_b3_three_projects_one_dashboard_and_no_tab_unasked(wolf, page):
    wolf.write(
        "bin/xdg-open",
        f"#!/bin/sh\necho $1 >{wolf.base}/link; mv {wolf.base}/link {wolf.base}/opened\n",
        root=wolf.base,
    ).chmod(0o755)
    wolf.env["PATH"] = f"{wolf.base}/bin:{wolf.env['PATH']}"
    roots = [wolf.project, *(wolf.make_repository(wolf.base / name) for name in ("home/app", "shop"))]
    for number in range(20):
        wolf.ctl("init", cwd=roots[number % 3])
        wolf.hook("SessionStart", session=f"s{number}", cwd=roots[number % 3])
    show(page, Site(wolf), "projects")
    assert sorted(page.locator("td small").all_inner_texts()) == sorted(map(str, roots))
    assert not (wolf.base / "opened").exists()
    page.get_by_label("Project", exact=True).select_option(label="shop")
    expect(page.get_by_role("heading", level=1)).to_have_text("Overviewshop")
    wolf.at_terminal("dashboard")
    eventually((wolf.base / "opened").exists)
    page.goto("about:blank")
    page.goto(link := (wolf.base / "opened").read_text().strip())
    expect(panel(page, "Readiness")).to_be_visible()
    assert Site(wolf).call("access", headers={"Authorization": f"Bearer {link.split('token=')[1][:64]}"}).status == 401
