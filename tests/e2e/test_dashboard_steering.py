"""Switching wolfd, its jobs and its next step on the page, and what the page then says of them."""

import re

from playwright.sync_api import expect

from support.browser import button, column, panel, press, switch, violations
from support.dashboard import Site, show
from support.world import context_of


def job(page, name):
    return page.get_by_role("listitem").filter(has_text=name)


def scopes_off(world):
    return [off["scope"] for off in world.json("status")["off"]]


def test_the_switch_shows_without_a_reload(wolf, page):
    site = Site(wolf)
    show(page, site, "overview")
    readiness = panel(page, "Readiness")
    wolf.ctl("off", "--for", "1h")
    wolf.ctl("off", "--all")
    expect(readiness).to_contain_text("wolfd is off for all projects, until it is switched on.")
    expect(readiness).to_contain_text(re.compile(r"off for this project, until .*\d:\d\d"))
    assert violations(page) == []
    show(page, site, "projects")
    health = panel(page, "All projects").locator(".state")
    expect(health).to_have_text("Off")
    wolf.ctl("on", "--all")
    expect(health).to_have_text("Waiting for the first event")
    wolf.hook("SessionStart", env={"WOLF_OFF": "1"})
    expect(health).to_have_text("Off for a run")
    show(page, site, "overview")
    expect(readiness).to_contain_text("off for the latest run of claude, by WOLF_OFF")


def test_wolfd_is_switched_off_and_on_from_the_page(wolf, page):
    wolf.rules("Never use `eval(`.")
    wolf.commit()
    site = Site(wolf)
    show(page, site, "overview")
    own = switch(page, "On for this project")
    own.dblclick()
    expect(own).not_to_be_checked()
    assert scopes_off(wolf) == ["project"] and wolf.edit("a.py", "eval(x)") is None
    own.click()
    expect(own).to_be_checked()
    assert "eval(" in context_of(wolf.edit("a.py", "eval(x)"))
    press(page, "Pause for an hour")
    expect(own).not_to_be_checked()
    assert wolf.json("status")["off"][0]["until"]

    show(page, site, "projects")
    everywhere = switch(page, "On for all projects")
    everywhere.click()
    expect(everywhere).not_to_be_checked()
    expect(page.get_by_text("also ends each project's own pause")).to_be_visible()
    show(page, Site(wolf, "--project"), "overview")
    expect(panel(page, "Readiness")).to_contain_text("cannot end a pause of all")
    expect(page.get_by_role("switch")).to_have_count(0)
    show(page, site, "overview")
    expect(panel(page, "Readiness")).to_contain_text("also ends each project's own pause")
    everywhere.click()
    expect(own).to_be_checked()
    assert scopes_off(wolf) == [] and wolf.git("status", "--porcelain") == ""
    assert Site(wolf, "--project").call("switch/off", "POST", {"scope": "all"}).status == 403


def test_a_silenced_project_is_not_healthy_and_has_no_job_due(wolf, page):
    site = Site(wolf)
    wolf.hook("SessionStart")
    show(page, site, "projects")
    expect(panel(page, "All projects").locator(".state")).to_have_text("Healthy")
    wolf.configure(enabled=False)
    expect(panel(page, "All projects").locator(".state")).to_have_text("Silenced")
    assert "silenced by the setting" in wolf.ctl("status", "--all").stdout
    show(page, site, "jobs")
    expect(page.get_by_text("none while this project is silenced")).to_have_count(3)
    assert wolf.ctl("cron", "list").stdout.count("not while silenced") == 3
    show(page, site, "overview")
    expect(panel(page, "Readiness").locator(".state")).to_have_text("Silenced")
    press(page, "End the silence for me")
    expect(panel(page, "Readiness").locator(".state")).to_have_text("Healthy")
    assert '"enabled": false' in wolf.read(".wolf/config.json")


def test_jobs_are_switched_and_follow_their_file(wolf, page):
    show(page, Site(wolf), "jobs")
    rescan = job(page, "Anatomy rescan").get_by_role("switch")
    rescan.click()
    expect(job(page, "Anatomy rescan")).to_contain_text("none while it is switched off")
    assert [one["enabled"] for one in wolf.json("cron", "list")["jobs"]] == [False, True, True]
    wolf.write(".wolf/cron-manifest.json", "<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n")
    expect(page.locator(".problem")).to_contain_text("Every job is on until .wolf/cron-manifest.json is mended")
    assert "merge conflict" in wolf.json("status")["problems"][0]
    wolf.write(".wolf/cron-manifest.json", {"tasks": []})
    expect(page.locator(".problem")).to_have_count(0)
    expect(rescan).to_be_checked()
    wolf.ctl("off")
    expect(page.get_by_text("none while wolfd is off")).to_have_count(3)
    wolf.ctl("on")
    wolf.configure(cron={"enabled": False})
    press(page, "Let jobs run for me")
    expect(page.get_by_text("none while")).to_have_count(0)


def test_activity_tells_events_from_receipts_and_sets_their_visibility(wolf, page):
    show(page, Site(wolf), "overview")
    activity = panel(page, "Activity")
    expect(activity).to_contain_text("No event has arrived yet.")
    for event in ("SessionStart", "Stop", "Stop"):
        wolf.hook(event)
    expect(activity).to_contain_text("3 events so far. None has called for a receipt")
    page.get_by_label("Receipts").select_option("off")
    expect(activity).to_contain_text("No receipts are being kept.")
    assert wolf.json("status")["visibility"] == "off"

    hooks = panel(page, "Hook health")
    press(hooks, "Count")
    expect(column(hooks, 2)).to_have_text(["Stop", "SessionStart"])
    press(hooks, "Count")
    expect(button(hooks, "Count")).to_be_focused()
    page.reload()
    expect(column(hooks, 2)).to_have_text(["SessionStart", "Stop"])


def test_the_next_step_is_edited_and_a_draft_outlasts_a_change_on_disk(wolf, page):
    wolf.write(".wolf/STATUS.md", "\ufeff## Next\r\n\r\n- Import refunds\r\n")
    show(page, Site(wolf), "overview")
    next_step, box = panel(page, "Next step"), page.get_by_label(".wolf/STATUS.md")
    press(next_step, "Edit")
    expect(box).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(next_step, "Edit")).to_be_focused()

    press(next_step, "Edit")
    box.fill("## Next\n\n- Round halves up\n")
    wolf.write(".wolf/STATUS.md", "\ufeff## Next\r\n\r\n- An agent's step\r\n")
    expect(next_step.locator("pre")).to_contain_text("An agent's step")
    expect(box).to_have_value("## Next\n\n- Round halves up\n")
    press(next_step, "Save")
    consent = page.get_by_label("Replace that version")
    expect(consent).to_be_focused()
    assert "An agent's step" in wolf.read(".wolf/STATUS.md")
    consent.check()
    press(next_step, "Save")
    expect(next_step.get_by_role("listitem")).to_have_text("Round halves up")
    expect(button(next_step, "Edit")).to_be_focused()
    assert wolf.read(".wolf/STATUS.md") == "\ufeff## Next\r\n\r\n- Round halves up\r\n"

    assert Site(wolf).call("next-step/edit", "POST", {"version": "earlier", "text": ""}).status == 422
    wolf.write(".wolf/STATUS.md", "## Next\n<<<<<<< ours\n- One\n=======\n- Two\n>>>>>>> theirs\n")
    expect(next_step).to_contain_text("has a merge conflict")


def test_a_guests_next_step_is_never_asked_for(world, page):
    world.ctl("init", "--global")
    world.ctl("scan")
    assert world.json("status")["standing"] == "guest"
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    show(page, Site(world), "overview")
    expect(panel(page, "Readiness").locator(".state")).to_be_visible()
    assert [url for url in requested if "next-step" in url] == []
