"""The Usage page in a real browser, against what `wolfctl` says of the same logs."""

import datetime
import fcntl
import itertools
import shutil
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from support.browser import column, figure, panel, press, violations
from support.claude import call, run_claude
from support.dashboard import Site, show
from support.logs import START, ago, codex_request, reply, rollout_start, write_rollout, write_transcript
from support.world import eventually

DAY = 86_400
FIRST_WEEK = "usage&since=2026-12-01&until=2026-12-07"
# For a test that counts from today: where it is about noon, no day ends while it runs.
at_noon = pytest.mark.parametrize("zone", [f"Etc/GMT{datetime.datetime.now(datetime.UTC).hour - 12:+}"], ids=["noon"])
# The places of the texts that were last drawn on a canvas.
RECORD_TEXTS = """
const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.clearRect = function (...given) {
  window.texts = [];
  clearRect.apply(this, given);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  window.texts.push({ text, y, left: x, right: x + this.measureText(text).width });
  fillText.call(this, text, x, y);
};
"""


def spend(cwd, name, dollars, at=0, session="s1", **fields):
    """A reply that costs so much at the usual model's $25 for a million tokens of output."""
    return reply(cwd, name, at, session=session, tokens=(0, 0, 0, 0, round(dollars * 40_000)), **fields)


def usage(world, *arguments, zone="UTC", **options):
    return world.json("usage", *arguments, env={"TZ": zone}, **options)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def expect_range(page, first, last, cost):
    expect(page.get_by_label("First day")).to_have_value(first)
    expect(page.get_by_label("Last day")).to_have_value(last)
    expect(figure(page, "Cost")).to_have_text(cost)


def legend(page):
    return page.locator(".u-legend .u-series")


def test_a_session_counts_in_each_range_for_what_it_spent_there(wolf, page):
    write_transcript(wolf, [spend(wolf.project, "a", 29.73), spend(wolf.project, "b", 0.14, 8 * DAY)])
    site = Site(wolf)
    weeks = [("2026-12-01", "2026-12-07", 29.73, "2026-12-01"), ("2026-12-08", "2026-12-14", 0.14, "2026-12-09")]
    for since, until, cost, day in weeks:
        dates = ("--since", since, "--until", until)
        [row], [costliest] = usage(wolf, "--by", "session", *dates)["rows"], wolf.json("report", *dates)["sessions"]
        assert round(row["cost_usd"], 2) == round(costliest["totals"]["cost_usd"], 2) == cost
        show(page, site, f"usage&since={since}&until={until}")
        expect(column(panel(page, "Sessions"), 2)).to_have_text([f"${cost}"])
        expect(column(panel(page, "Sessions"), 5)).to_have_text([f"{day} 12:00"])
    link(page, "claude s1").click()
    expect(figure(page, "Cost")).to_have_text("$29.87")
    expect(figure(page, "First request")).to_have_text("2026-12-01 12:00")
    expect(figure(page, "Last request")).to_have_text("2026-12-09 12:00")
    expect(column(panel(page, "Session"), 1)).to_have_text(["claude-opus-4-8", "2026-12-01", "2026-12-09"])
    link(page, "All sessions").click()
    expect_range(page, "2026-12-08", "2026-12-14", "$0.14")


@at_noon
def test_ready_ranges_end_where_the_browsers_days_months_and_years_do(wolf, page, zone):
    one_day = datetime.timedelta(days=1)
    today = datetime.datetime.now(ZoneInfo(zone)).date()
    month = today.replace(day=1)
    last_month = (month - one_day).replace(day=1)
    new_year = datetime.date(2025, 1, 1)
    # One request on each side of each midnight. No two sums of these costs are alike.
    spent = []
    for day in (today, month, last_month, new_year):
        midnight = (datetime.datetime.combine(day, datetime.time(), ZoneInfo(zone)) - START).total_seconds()
        spent += [(day, midnight, 2 ** len(spent)), (day - one_day, midnight - 1, 2 ** (len(spent) + 1))]
    write_transcript(wolf, [spend(wolf.project, str(cost), cost, at) for _, at, cost in spent])

    def expect_days(first, last):
        total = sum(cost for day, _, cost in spent if first <= day <= last)
        expect_range(page, str(first), str(last), f"${total}.00")
        assert round(usage(wolf, "--since", first, "--until", last, zone=zone)["totals"]["cost_usd"], 2) == total

    site = Site(wolf)
    show(page, site, "usage")
    ready = {"Today": (today, today), "This month": (month, today), "Last month": (last_month, month - one_day)}
    for name, days in ready.items():
        link(page, name).click()
        expect(link(page, name)).to_have_attribute("aria-current", "true")
        expect_days(*days)
    for first, last in itertools.combinations_with_replacement((new_year - one_day, new_year), 2):
        show(page, site, f"usage&since={first}&until={last}")
        expect_days(first, last)


@at_noon
def test_the_date_boxes_always_show_the_range_of_the_figures(wolf, page, zone):
    spent = {0: 1, 6: 2, 7: 4, 29: 8, 30: 16}
    write_transcript(wolf, [spend(wolf.project, str(days), cost, ago(days * DAY)) for days, cost in spent.items()])
    day = dict(zip(reversed(spent), (row["name"] for row in usage(wolf, zone=zone)["rows"]), strict=True))
    site = Site(wolf)
    show(page, site, "usage")
    first = page.get_by_label("First day")
    expect_range(page, day[29], day[0], "$15.00")
    link(page, "7 days").click()
    expect_range(page, day[6], day[0], f"${usage(wolf, '--since', '7d', zone=zone)['totals']['cost_usd']:.2f}")
    first.fill(day[7])
    expect_range(page, day[7], day[0], "$7.00")
    page.go_back()
    expect_range(page, day[6], day[0], "$3.00")
    page.go_forward()
    expect_range(page, day[7], day[0], "$7.00")
    link(page, "Usage").click()
    expect_range(page, day[29], day[0], "$15.00")

    first.press("Backspace")
    expect(page.get_by_text("Finish the date")).to_be_visible()
    expect(figure(page, "Cost")).to_be_hidden()
    first.blur()
    expect_range(page, day[29], day[0], "$15.00")
    page.get_by_label("Last day").fill(day[30])
    expect(page.get_by_text("The first day is after the last")).to_be_visible()
    expect(figure(page, "Cost")).to_be_hidden()
    year, month, date = day[30].split("-")
    first.click(position={"x": 14, "y": 14})
    page.keyboard.type(month + date + year)
    expect_range(page, day[30], day[30], "$16.00")

    link(page, "All time").click()
    expect_range(page, "", "", "$31.00")
    show(page, site, "usage&since=30d&until=7d")
    expect_range(page, day[29], day[7], "$12.00")


def test_sessions_sort_over_all_their_pages_and_round_as_the_command_line_does(wolf, page):
    rows = [spend(wolf.project, str(n), 60 - n, n * 60, f"s{n:02}") for n in range(55)]
    write_transcript(wolf, [*rows, spend(wolf.project, "tie", 0.125, 9000, "tie")])
    assert "$0.12\n" in wolf.ctl("usage", "--by", "session").stdout
    show(page, Site(wolf), FIRST_WEEK)
    sessions = panel(page, "Sessions")
    expect(column(sessions, 2).first).to_have_text("$60.00")
    link(sessions, "Next").click()
    expect(column(sessions, 2)).to_have_text(["$10.00", "$9.00", "$8.00", "$7.00", "$6.00", "$0.12"])
    press(sessions, "Last request")
    expect(column(sessions, 1).first).to_have_text("claude tie")
    expect(column(sessions, 1)).to_have_count(50)


def legend_when_pointed_at(page, share_of_width):
    box = page.evaluate("""() => {
        const plot = document.querySelector('.u-over');
        plot?.scrollIntoView({block: 'center'});
        return plot?.getBoundingClientRect().toJSON();
    }""")
    if box:
        for below_top in (40, 50):
            page.mouse.move(box["x"] + box["width"] * share_of_width, box["y"] + below_top)
    return legend(page).all_text_contents()


def test_no_model_looks_free_or_shares_a_colour(wolf, page):
    prices = {f"m{n:02}": {"input": 1, "output": 25} for n in range(1, 21)}
    wolf.write("prices.json", {"models": prices}, root=wolf.wolf_home)
    rows = [spend(wolf.project, model, number, model=model) for number, model in enumerate(prices, 1)]
    write_transcript(wolf, [*rows, spend(wolf.project, "new", 100, DAY, "s2", model="unheard-of")])
    assert usage(wolf)["totals"]["unpriced"] == ["unheard-of"]
    show(page, Site(wolf), FIRST_WEEK)
    expect(figure(page, "Cost")).to_have_text("$210.00+")
    expect(legend(page)).to_have_text(["Dayall", "11 others$66.00", *(f"m{n}${n}.00" for n in range(12, 21))])
    colours = page.locator(".u-marker").evaluate_all("all => all.slice(1).map(one => one.style.background)")
    assert len(set(colours)) == 10
    expect(page.get_by_text("The chart leaves out what is unpriced: unheard-of.")).to_be_visible()
    expect(column(panel(page, "Over time"), 2).last).to_have_text("unpriced")
    expect(column(panel(page, "Sessions"), 2)).to_have_text(["$210.00", "unpriced"])

    page.get_by_label("Group", exact=True).select_option("agent")
    expect(legend(page).last).to_have_text("claude$210.00+")
    # A chart that is drawn anew forgets the pointer.
    eventually(lambda: legend_when_pointed_at(page, 0.75) == ["Day2026-12-02", "claudeunpriced"])
    page.get_by_label("First day").fill("2026-12-02")
    expect(page.get_by_text("None of this has a price, so the chart shows tokens.")).to_be_visible()
    expect(page.get_by_role("main")).not_to_contain_text("$0.00")


def test_each_worktree_has_its_own_cost_and_all_projects_add_up(wolf, page):
    wolf.commit()
    feature, removed, other = wolf.base / "app-feature", wolf.base / "app-removed", wolf.base / "other"
    for root in (feature, removed):
        wolf.git("worktree", "add", "-q", root)
    wolf.hook("SessionStart", cwd=feature)
    wolf.ctl("init", cwd=wolf.make_repository(other))
    spent = {wolf.project: 1, feature: 2, removed: 4, other: 8, wolf.base / "unenrolled": 16}
    for root, cost in spent.items():
        write_transcript(wolf, [spend(root, root.name, cost, ago(0), root.name)], f"{root.name}.jsonl")
    by_worktree = {row["name"]: round(row["cost_usd"]) for row in usage(wolf, "--all", "--by", "worktree")["rows"]}
    assert by_worktree == {str(root): cost for root, cost in spent.items()}
    shutil.rmtree(removed)

    site = Site(wolf)
    show(page, site, "projects")
    costs = panel(page, "All projects").locator("td.number")
    expect(costs).to_have_text(["$8.00", "$2.00", "$1.00and $4.00 in unlisted worktrees"])
    show(page, site, "usage")
    expect(figure(page, "Cost")).to_have_text(f"${usage(wolf)['totals']['cost_usd']:.2f}")
    expect(page.get_by_text("This worktree's own cost is $1.00.")).to_be_visible()
    link(page, "claude app-feature").click()
    expect(figure(page, "Folder")).to_have_text(str(feature))

    page.goto(f"http://127.0.0.1:{site.port}/")
    link(page, "Usage").click()
    expect(figure(page, "Cost")).to_have_text("$31.00")
    page.get_by_label("Group", exact=True).select_option("project")
    by_project = [row["name"] for row in usage(wolf, "--all", "--by", "project")["rows"]]
    assert by_project[2] == str(wolf.project)
    expect(column(panel(page, "Over time"), 1)).to_have_text(by_project)
    assert violations(page) == []
    link(page, "claude unenrolled").click()
    expect(figure(page, "Cost")).to_have_text("$16.00")

    limited = Site(wolf, "--project", cwd=other)
    show(page, limited, "usage")
    link(page, "Usage of all projects").click()
    expect(page.get_by_text("This link opens one project")).to_be_visible()
    expect(figure(page, "Cost")).to_have_text("$8.00")
    expect(column(panel(page, "Sessions"), 1)).to_have_text(["claude other"])
    foreign = {"all": "true", "agent": "claude", "session": "app"}
    assert limited.get("usage/session", **foreign) is None and limited.get("usage/timeline", **foreign)["steps"] == []
    assert limited.get("usage/advice", all="true")["totals"]["requests"] == 1


def test_every_listed_session_opens(wolf, page):
    names = ["a&b=c #d+e%20/é", "x" * 300, "<b id=planted>"]
    write_transcript(wolf, [spend(wolf.project, str(n), 9 - n, session=name) for n, name in enumerate(names)])
    delegated = spend(wolf.project, "d", 6, session="parent", isSidechain=True, agentId="helper")
    write_transcript(wolf, [delegated], "parent/subagents/agent-helper.jsonl")
    write_rollout(wolf, [*rollout_start(wolf.project, "thread"), codex_request("r", 0, 1000)])
    rows = usage(wolf, "--by", "session")["rows"]
    assert len(rows) == 5
    show(page, Site(wolf), FIRST_WEEK)
    for number, row in enumerate(rows):
        panel(page, "Sessions").get_by_role("link").nth(number).click()
        expect(panel(page, "Session")).to_contain_text(row["name"])
        expect(figure(page, "Cost")).to_contain_text(f"${row['cost_usd']:.{2 if number < 4 else 4}f}")
        if row["name"] == "claude parent":
            expect(page.get_by_role("cell", name="Subagent helper")).to_be_visible()
        else:
            expect(page.get_by_role("img", name="Context size over 1 request,")).to_be_visible()
        page.go_back()


def test_advice_is_that_of_the_report_and_many_rebuilds_stay_legible(wolf, page):
    pauses = [reply(wolf.project, str(n), n * 1800, tokens=(3, 0, 40_000 + 100 * n, 0, 50)) for n in range(201)]
    write_transcript(wolf, pauses)
    text = wolf.ctl("report", "--since", "2026-12-02", "--until", "2026-12-03", env={"TZ": "UTC"}).stdout
    ranked = [paragraph.splitlines() for paragraph in text.split("\n\n") if "Do this: " in paragraph]
    assert len(ranked) == 2
    page.add_init_script(RECORD_TEXTS)
    show(page, Site(wolf), "usage&since=2026-12-02&until=2026-12-03")
    advice = page.get_by_role("region").first.locator("li p")
    expected = []
    for title, evidence, action in ranked:
        expected += [title[3:].replace("(", "").replace(")", ""), evidence, action.replace("Do this: ", "")]
    expect(advice).to_have_text(expected)

    link(page, "claude s1").click()
    rebuilds = panel(page, "Context size by request").locator(".scroll")
    expect(column(rebuilds, 2)).to_have_count(200)
    expect(column(rebuilds, 2).first).to_have_text("2026-12-05 16:00")
    drawn = page.wait_for_function("window.texts.some(one => one.text.startsWith('Cache')) && window.texts")
    labels = sorted((one for one in drawn.json_value() if "$" in one["text"]), key=lambda one: one["left"])
    assert len(labels) > 2 and all(one["right"] < after["left"] for one, after in itertools.pairwise(labels))
    assert column(rebuilds, 5).first.inner_text() in labels[-1]["text"]


def test_the_page_follows_the_end_of_an_empty_import_and_a_log_that_no_hook_announces(wolf, page):
    site = Site(wolf)
    page.clock.install()
    with (wolf.wolf_home / "ledger.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        show(page, site, FIRST_WEEK)
        expect(panel(page, "Over time")).to_contain_text("still being read")
    expect(panel(page, "Over time")).to_contain_text("hold no usage")
    expect(panel(page, "Sessions")).to_contain_text("No session")

    def shows_after_a_poll():
        page.clock.fast_forward(15_000)
        return figure(page, "Cost").inner_text() == "$3.00"

    write_transcript(wolf, [spend(wolf.project, "a", 3)])
    eventually(shows_after_a_poll)
    expect(column(panel(page, "Sessions"), 2)).to_have_text(["$3.00"])


def test_a_real_claudes_session_appears_with_its_exact_cost(wolf, page):
    show(page, Site(wolf), "usage")
    expect(panel(page, "Sessions")).to_contain_text("No session")
    steps = [
        call("Bash", command="echo hello") | {"usage": {"input": 2000, "write_5m": 8000, "output": 400}},
        {"usage": {"input": 1000, "read": 10_000, "write_1h": 3000, "output": 30_000}},
    ]
    run_claude(wolf, steps, arguments=("--model", "claude-opus-4-8"))
    # 3,000 at $5, 8,000 at $6.25, 3,000 at $10, 10,000 at $0.50 and 30,400 at $25 a million.
    expect(column(panel(page, "Sessions"), 2)).to_have_text(["$0.86"])
    [row] = usage(wolf, "--by", "session")["rows"]
    assert round(row["cost_usd"], 9) == 0.86
    panel(page, "Sessions").get_by_role("link").click()
    expect(panel(page, "Session")).to_contain_text(row["name"])
    cells = ["claude-opus-4-8", "$0.86", "2", "3,000", "10,000", "11,000", "30,400"]
    expect(panel(page, "Session").get_by_role("table").first.get_by_role("cell")).to_have_text(cells)
