"""Finding things on the dashboard's pages as a person does: by their role and their words."""

from playwright.sync_api import expect

from .world import REPOSITORY

expect.set_options(timeout=30_000)


def panel(page, title):
    return page.get_by_role("region", name=title, exact=True)


def button(scope, label):
    return scope.get_by_role("button", name=label, exact=True)


def press(scope, label):
    button(scope, label).click()


def switch(scope, label):
    return scope.get_by_role("switch", name=label, exact=True)


def figure(scope, label):
    return scope.locator(f"dt:text-is('{label}') + dd")


def column(scope, number):
    """The cells of a table's column, counted from 1."""
    return scope.locator(f"tbody td:nth-child({number})")


def violations(page):
    page.evaluate((REPOSITORY / "web/node_modules/axe-core/axe.min.js").read_text())
    found = page.evaluate("axe.run({preload: false})")["violations"]
    return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]
