"""The Governor page in a real browser."""

import re

from playwright.sync_api import expect

from support.browser import button, column, figure, panel, press, switch, violations
from support.dashboard import Site, show
from support.results import Context, flood
from support.world import replacement_of

SEARCH = "grep -rn needle src"


def setting(page, key):
    return page.get_by_role("listitem").filter(has=page.locator(f"p > code:text-is('{key}')"))


def in_force(wolf, key):
    entry = wolf.json("config", "get", key)
    return entry["value"], entry["source"]


def test_switches_are_personal_checked_in_force_at_once_and_follow_the_files(wolf, page):
    shared = wolf.read(".wolf/config.json")
    show(page, Site(wolf), "governor")
    mode = setting(page, "bash.governor.mode")
    mode.get_by_role("combobox").select_option("off")
    expect(mode).to_contain_text("From your settings for this project.")
    assert replacement_of(wolf.bash(SEARCH, flood())) is None
    expect(panel(page, "Latest condensed results")).to_contain_text("The switches let nothing be condensed.")
    page.get_by_text("Each family of output").click()
    expect(setting(page, "bash.governor.families.grep_flood")).to_contain_text("It acts as off")
    assert violations(page) == []
    press(mode, "Reset")
    expect(mode.get_by_role("combobox")).to_have_value("replace")
    expect(mode.get_by_role("combobox")).to_be_focused()

    switch(page, "Fold reads").click()
    expect(switch(page, "Fold reads")).not_to_be_checked()
    assert in_force(wolf, "reads.fold") == (False, "personal")

    threshold = setting(page, "bash.governor.threshold_tokens")
    press(threshold, "Edit")
    threshold.get_by_role("textbox").fill("-5")
    press(threshold, "Save")
    expect(threshold).to_contain_text("It takes a whole number")
    threshold.get_by_role("textbox").fill("3,500")
    press(threshold, "Save")
    expect(button(threshold, "Edit")).to_be_focused()
    expect(panel(page, "Latest condensed results")).to_contain_text("Output over 3,500 tokens")
    assert in_force(wolf, "bash.governor.threshold_tokens") == (3500, "personal")
    assert wolf.read(".wolf/config.json") == shared

    wolf.ctl("config", "set", "--project", "bash.governor.fold", "false")
    expect(switch(page, "Fold shell output")).not_to_be_checked()
    expect(setting(page, "bash.governor.fold")).to_contain_text("From the team's .wolf/config.json.")
    wolf.ctl("config", "set", "governor.experiment", "true")
    expect(switch(page, "Experiment")).to_be_checked()
    page.errors.clear()


def test_a_link_changes_no_other_setting_and_one_for_a_project_none_for_all(wolf):
    site = Site(wolf, "--project")
    for key in ("enabled", "rules.accept_native", "governor.experiment"):
        assert site.call("governor/set", "POST", {"key": key, "value": "true"}).status == 422
        assert in_force(wolf, key)[1] in ("default", "project")


def test_only_what_reached_the_model_is_shown_as_sent(wolf, page):
    agent, site = Context(wolf), Site(wolf)
    received = agent.shell(SEARCH, flood())
    agent.shell("grep -rn dropped src", whole := flood().replace("needle", "dropped"), delivered=whole)
    late = {"tool_name": "Bash", "tool_input": {"command": "grep -rn late src"}, "tool_use_id": "late"}
    wolf.bash("grep -rn late src", whole := flood(40).replace("needle", "late"), call="late")
    show(page, site, "governor")
    results = panel(page, "Latest condensed results")
    expect(column(results, 1)).to_have_text(["grep -rn late src", SEARCH])
    expect(column(results, 4)).to_have_text(["Unverified, not counted", "Verified"])
    press(results, "Delivery")
    press(results, "Delivery")
    expect(column(results, 4)).to_have_text(["Verified", "Unverified, not counted"])

    report = wolf.json("report")
    [family] = [row for row in report["families"] if row["family"] == "grep_flood"]
    expect(figure(page, "Net kept out")).to_have_text(f"{report['net']:,}")
    figures = [f"{family[name]:,}" for name in "results condensed baseline entered injected refetched net".split()]
    row = panel(page, "Tokens kept out of context").get_by_role("row").filter(has_text="Grep flood")
    expect(row.get_by_role("cell")).to_have_text(["Grep flood", *figures])
    expect(page.get_by_text("Not counted: 2 replacements")).to_be_visible()
    decisions = wolf.json("explain", "--last", "50")["decisions"]
    expect(column(panel(page, "Decisions"), 4)).to_have_text([one["outcome"] for one in decisions])
    press(panel(page, "Decisions"), "Outcome")
    expect(column(panel(page, "Decisions"), 4)).to_have_text(sorted(one["outcome"] for one in decisions))

    results.get_by_role("link", name=SEARCH).click()
    result = panel(page, "Condensed result")
    listed = site.get("governor/results")["items"][-1]
    expect(result.locator(".command code")).to_have_text(SEARCH)
    expect(result.locator("time")).to_have_attribute("datetime", listed["at"])
    expect(figure(result, "Tokens before")).to_have_text(f"{listed['baseline']:,}")
    expect(figure(result, "Tokens after")).to_have_text(f"{listed['entered']:,}")
    expect(result).to_contain_text("What the model was sent")
    assert result.locator("pre").first.text_content() == received.text

    page.go_back()
    page.get_by_role("link", name="grep -rn late src").click()
    expect(result).to_contain_text("What the agent was given (unverified)")
    wolf.hook("PostToolBatch", tool_calls=[late | {"tool_response": whole}])
    expect(result).to_contain_text("The agent did not use the shorter form")
    expect(result.locator("pre")).to_have_count(0)


def test_an_empty_page_says_why_it_is_empty(wolf, page):
    show(page, Site(wolf), "governor")
    main = page.locator("main")
    expect(main).to_contain_text("No agent has sent an event")
    short = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "c", "tool_response": "a.py"}
    wolf.send(wolf.payload("PostToolUse", **short), "codex")
    expect(main).to_contain_text("Short results are not counted")
    expect(main).to_contain_text("The results of codex cannot be replaced")
    expect(main).not_to_contain_text(re.compile("No agent has|may be condensed"))
    wolf.bash("ls", "a.py")
    expect(main).to_contain_text("may be condensed")
    wolf.ctl("off")
    expect(main).to_contain_text("Nothing is shortened at present. wolfd is off for this project.")
    expect(main).not_to_contain_text("may be condensed")
    wolf.ctl("on")
    wolf.configure(enabled=False)
    expect(main).to_contain_text("Nothing is shortened at present. This project is silenced")


def test_a_person_ends_a_back_off(wolf, page):
    agent = Context(wolf)
    for number in range(3):
        for _ in range(2):
            agent.shell(f"{SEARCH}{number}", flood(name=f"src{number}/part{{0}}.py"))
    assert Site(wolf).call("governor/resume", "POST", {"family": "grep_flood", "stage": "condense"}).status == 403
    show(page, Site(wolf, as_person=True), "governor")
    expect(page.get_by_text("Grep flood has backed off: 3 of its last 3")).to_be_visible()
    press(page, "Try again now")
    expect(page.get_by_text("Grep flood is no longer backed off.")).to_be_visible()
    assert wolf.json("report")["backed_off"] == []
    assert "[wolfd] Full output" in agent.shell(SEARCH, flood()).text
