"""Reaching the dashboard, and what its pages say when the daemon, the token or the project has gone."""

import contextlib
import socket
import socketserver
import threading

from playwright.sync_api import expect

from support.browser import button, column, panel, press
from support.dashboard import Site, show

# Makes a tab as slow to answer another as one that the browser has put to sleep.
HOLD_OFFERS = """
const { postMessage } = BroadcastChannel.prototype;
BroadcastChannel.prototype.postMessage = function (message) {
  window.sendOffer = () => postMessage.call(this, message);
};
"""


def liveness(page):
    return page.locator(".foot").get_by_role("status")


def forget_failed_calls(page):
    page.errors[:] = [text for text in page.errors if "Failed to load" not in text and "WebSocket" not in text]


def test_a_stopped_daemon_is_named_on_every_page_until_it_is_back(wolf, lone_site, page):
    show(page, lone_site, "jobs")
    expect(liveness(page)).to_have_text("Live")
    wolf.ctl("daemon", "stop")
    expect(page.locator(".problem")).to_contain_text("The daemon does not answer")
    button(page, "Run now").first.click()
    expect(page.get_by_text("it may not have been done")).to_be_visible()
    wolf.ctl("daemon", "start")
    expect(liveness(page)).to_have_text("Live")
    expect(page.locator(".problem")).to_have_count(0)

    wolf.ctl("daemon", "stop")
    for name in ("Overview", "Governor", "Code", "Memory", "Handover", "Usage"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.get_by_role("heading", level=1)).to_contain_text(name)
        expect(page.get_by_text("The daemon does not answer")).to_have_count(1)
    wolf.ctl("daemon", "start")
    expect(panel(page, "Sessions")).to_be_visible()
    expect(page.locator(".problem").or_(page.get_by_text("could not be read"))).to_have_count(0)
    forget_failed_calls(page)


def test_an_answer_that_is_cut_off_is_no_success(wolf, page):
    show(page, Site(wolf), "memory")
    expect(liveness(page)).to_have_text("Live")
    page.route("**/api/**", lambda route: route.fulfill(content_type="application/json", body='{"is_new": tr'))
    page.get_by_label("New rule").fill("Never use `eval(`.")
    press(page, "Add")
    expect(page.get_by_text("it may not have been done")).to_be_visible()
    expect(page.get_by_label("New rule")).to_have_value("Never use `eval(`.")


def test_a_page_whose_token_is_deleted_says_so_and_keeps_what_was_typed(wolf, page):
    show(page, Site(wolf), "memory")
    expect(liveness(page)).to_have_text("Live")
    page.get_by_label("New rule").fill("Half a thought")
    (wolf.wolf_home / "tokens/user").unlink()
    expect(liveness(page)).to_have_text("Link revoked")
    expect(page.locator(".problem")).to_contain_text("Run wolfctl dashboard for a new one")
    expect(page.get_by_label("New rule")).to_have_value("Half a thought")
    page.reload()
    expect(page.locator(".problem")).to_contain_text("This tab has no token that works")
    forget_failed_calls(page)


def test_a_link_opens_in_a_new_tab_and_no_token_is_stored_for_good(wolf, page):
    wolf.rules("Never use `eval(`.")
    site = Site(wolf, as_person=True)
    show(page, site, "overview")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Memory").click(modifiers=["Control"])
    press(opened.value, "Approve")
    expect(button(opened.value, "Revoke")).to_be_enabled()
    assert site.token not in opened.value.url + str(page.context.storage_state())


def test_a_new_tab_takes_a_late_token_and_prefers_one_that_may_review(wolf, page):
    wolf.rules("Never use `eval(`.")
    agents_tab, persons_tab = page.context.new_page(), page.context.new_page()
    for tab, site in ((agents_tab, Site(wolf)), (persons_tab, Site(wolf, as_person=True))):
        tab.add_init_script(HOLD_OFFERS)
        show(tab, site, "jobs")
        expect(liveness(tab)).to_have_text("Live")

    def let_answer(tab):
        tab.wait_for_function("() => 'sendOffer' in window", polling=50)
        tab.evaluate("sendOffer()")

    page.goto(site.link("memory").replace(f"token={site.token}&", ""))
    expect(page.locator(".problem")).to_contain_text("This tab has no token that works")
    let_answer(agents_tab)
    expect(page.get_by_text("This link cannot approve")).to_be_visible()
    page.get_by_label("New rule").fill("Half a thought")
    let_answer(persons_tab)
    press(page, "Approve")
    expect(button(page, "Revoke")).to_be_enabled()
    expect(page.get_by_label("New rule")).to_have_value("Half a thought")
    forget_failed_calls(page)


class Forwarding(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.target)) as daemon:
            threading.Thread(target=copy, args=(daemon, self.request), daemon=True).start()
            copy(self.request, daemon)


def copy(source, sink):
    with contextlib.suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)


def test_the_page_works_through_a_forwarded_port(wolf, page):
    site = Site(wolf)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forwarding) as tunnel:
        tunnel.target, tunnel.daemon_threads = site.port, True
        threading.Thread(target=tunnel.serve_forever, daemon=True).start()
        page.goto(site.link("overview").replace(f"127.0.0.1:{site.port}", f"localhost:{tunnel.server_address[1]}"))
        expect(liveness(page)).to_have_text("Live")
        press(page, "Pause for an hour")
        expect(panel(page, "Readiness").locator(".state")).to_have_text("Off")
        page.goto("about:blank")
        tunnel.shutdown()


def test_the_list_of_projects_outlasts_a_move_of_the_open_one(wolf, page):
    wolf.ctl("init", cwd=wolf.make_repository(wolf.base / "books"))
    show(page, Site(wolf), "projects")
    projects = panel(page, "All projects")
    press(projects, "Project")
    expect(column(projects, 1).get_by_role("link")).to_have_text(["app", "books"])
    wolf.project = wolf.project.rename(wolf.base / "shop")
    expect(column(projects, 1).get_by_role("link")).to_have_text(["books"])
    expect(page.locator(".problem")).to_contain_text("moved or removed")
    wolf.ctl("status")
    expect(column(projects, 1).get_by_role("link")).to_have_text(["books", "shop"])
    page.get_by_role("link", name="shop").click()
    expect(panel(page, "Readiness")).to_contain_text("which was moved here")
    expect(liveness(page)).to_have_text("Live")
    forget_failed_calls(page)


def test_the_days_outlast_a_change_of_project_and_the_focus_outlasts_a_deletion(wolf, page):
    wolf.rules("Never use `eval(`.")
    site = Site(wolf)
    show(page, site, "usage&since=2026-01-05&until=2026-01-09")
    page.get_by_label("Project", exact=True).select_option(label="All projects")
    expect(page.get_by_role("heading", level=1)).to_contain_text("All projects")
    expect(page.get_by_label("First day")).to_have_value("2026-01-05")
    show(page, site, "memory")
    button(page, "Delete").press("Enter")
    expect(panel(page, "Rules")).to_be_focused()
