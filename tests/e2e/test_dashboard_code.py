"""The Code page in a real browser."""

import pytest
from playwright.sync_api import expect

from support.browser import button, column, panel, press, violations
from support.dashboard import Site, show

LISTING = ".wolf/anatomy.md"
SOURCES = {
    "pay.py": '"""Pays bills."""\n\n\nclass Bill:\n    def settle(self):\n        return 1\n',
    "debt.py": "class Debt:\n    def settle(self):\n        return 2\n",
    "use.py": "from pay import Bill\n\n\ndef known():\n    Bill().settle()\n\n\ndef unknown(it):\n    it.settle()\n",
}


@pytest.fixture
def code(world):
    for name, text in SOURCES.items():
        world.write(name, text)
    world.commit()
    world.ctl("init")
    return world


def search(page, query):
    page.get_by_label("Search the code").fill(query)
    page.keyboard.press("Enter")


def describe(page, text):
    press(page, "Edit description")
    page.get_by_label("Description", exact=True).fill(text)
    press(page, "Save")


def test_a_description_is_kept_as_a_persons_until_it_is_cleared(code, page):
    before = code.read(LISTING)
    show(page, Site(code), "code&file=pay.py")
    file, field = panel(page, "File"), page.get_by_label("Description", exact=True)
    describe(page, "Splits <b>bills</b>")
    expect(file).to_contain_text("Splits <b>bills</b>Written by hand")
    expect(button(page, "Edit description")).to_be_focused()
    code.ctl("scan")
    assert "- `pay.py` — Splits <b>bills</b>\n" in code.read(LISTING)
    assert code.json("find", "--file", "pay.py")["description"] == "Splits <b>bills</b>"

    press(page, "Edit description")
    field.fill("My draft")
    code.write(LISTING, code.read(LISTING).replace("Splits <b>bills</b>", "A teammate's words"))
    expect(file.locator("form pre")).to_have_text("A teammate's words")
    press(page, "Save")
    consent = page.get_by_label("Replace that version")
    expect(consent).to_be_focused()
    expect(field).to_have_value("My draft")
    field.press("Escape")
    expect(file).to_contain_text("A teammate's wordsWritten by hand")

    press(page, "Edit description")
    field.fill("My second draft")
    code.write(LISTING, code.read(LISTING).replace("A teammate's words", "Their second thoughts"))
    consent.check()
    press(page, "Save")
    expect(file).to_contain_text("My second draftWritten by hand")

    describe(page, f"Uses sk-ant-api03-{'a1B2' * 10}")
    expect(file).to_contain_text("would be shared through git")
    field.fill("")
    press(page, "Save")
    expect(file).to_contain_text("Generated")
    assert code.read(LISTING) == before

    (code.project / "pay.py").unlink()
    expect(file).to_contain_text("pay.py is not in the index")
    expect(file).not_to_contain_text("settle")
    page.errors.clear()


def test_a_description_that_the_page_has_not_heard_of_is_not_replaced(code, page):
    page.add_init_script("window.WebSocket = class { close() {} }")
    site = Site(code)
    show(page, site, "code&file=pay.py")
    theirs = {"path": "pay.py", "description": "Theirs"}
    assert site.call("code/describe", "POST", theirs, project=site.project).status == 200
    describe(page, "Mine")
    expect(page.locator(".problem")).to_contain_text("has just changed on disk")
    assert code.json("find", "--file", "pay.py")["description"] == "Theirs"


def test_source_and_references_are_reached_from_a_name_a_hit_and_a_symbol(code, page):
    show(page, Site(code), "code")
    source, references = panel(page, "Source"), panel(page, "References")
    search(page, "settle")
    press(page, "References to this name")
    expect(source).to_contain_text("Several things have this name")
    expect(column(source, 1)).to_have_text(["Debt.settle", "Bill.settle"])
    source.get_by_role("link", name="Bill.settle").click()
    expect(source).to_be_focused()
    expect(source.locator("pre")).to_contain_text("return 1")
    assert source.locator("pre").text_content() == code.json("show", "Bill.settle")["definitions"][0]["text"]
    found = [(one["line"], one["certain"]) for one in code.json("refs", "Bill.settle")["references"]]
    assert found == [(5, True), (9, False)]
    expect(column(panel(references, "Certain"), 1)).to_have_text(["use.py:5"])
    expect(column(panel(references, "Possible"), 1)).to_have_text(["use.py:9"])
    assert violations(page) == []

    code.write("more.py", "from pay import Bill\n\nBill().settle()\n")
    expect(column(panel(references, "Certain"), 1)).to_have_text(["more.py:3", "use.py:5"])
    code.write("pay.py", SOURCES["pay.py"].replace("return 1", "return 7"))
    expect(source).to_contain_text("return 7")

    references.get_by_role("link", name="use.py:9").click()
    expect(source.locator(".marked")).to_have_text("it.settle()")
    panel(page, "File").get_by_role("link", name="def known()").click()
    expect(source.locator("pre")).to_contain_text("Bill().settle()")
    search(page, "Debt")
    panel(page, "Find").get_by_role("link", name="Debt", exact=True).click()
    expect(source.locator("pre")).to_contain_text("return 2")
    code.write("debt.py", "")
    expect(source).to_contain_text("debt.py does not define Debt")
    expect(references).to_have_count(0)


def test_the_search_box_follows_the_link_and_tables_sort(code, page):
    for number in range(55):
        code.write(f"many/n{number:02}.txt", "word " * (100 - number))
    show(page, Site(code), "code")
    box = page.get_by_label("Search the code")
    for query in ("Bill", "Debt"):
        search(page, query)
        expect(panel(page, "Find").get_by_role("link", name=query, exact=True)).to_be_visible()
    page.go_back()
    expect(box).to_have_value("Bill")
    page.get_by_role("link", name="Code", exact=True).click()
    expect(box).to_have_value("")

    folder = panel(page, "Size and importance")
    folder.get_by_role("link", name="many/").click()
    expect(column(folder, 1).first).to_have_text("n00.txt")
    press(folder, "Tokens")
    press(folder, "Tokens")
    expect(column(folder, 1).first).to_have_text("n54.txt")
