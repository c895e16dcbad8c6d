"""`wolfctl impact`, from git to the text. Its finer rules are tested beside the code."""

import json

import pytest

from support.dashboard import Site

CART = """\
class Cart:
    def total(self):
        return 0

    def clear(self):
        pass


class Bill:
    def total(self):
        return 1
"""
TILL = """\
from .cart import Cart


class Till:
    def __init__(self):
        self.cart = Cart()

    def charge(self, order):
        # self.cart.total()
        order.total()
        return self.cart.total()

    def close(self):
        self.cart.clear()
"""


@pytest.fixture
def shop(wolf):
    wolf.write("shop/__init__.py", "")
    wolf.write("shop/cart.py", CART)
    wolf.write("shop/till.py", TILL)
    wolf.write("tests/test_till.py", "from shop.till import Till\n\ndef test_charge():\n    Till().charge(None)\n")
    wolf.write("tests/test_other.py", "def test_nothing():\n    pass\n")
    wolf.commit()
    return wolf


def places(answer):
    return [(use["path"], use["line"], use["certain"]) for use in answer["references"]]


def changes(impact):
    return [(symbol["change"], symbol["name"]) for symbol in impact["symbols"]]


def test_impact_gives_the_touched_symbols_their_users_and_the_tests_that_reach_them(shop):
    assert shop.ctl("impact").stdout.startswith("Nothing has changed since")
    shop.write("shop/cart.py", CART.replace("return 0", "return 5").replace("def clear", "def empty"))
    shop.write("notes.txt", "Untracked.\n")
    assert shop.ctl("impact").stdout.splitlines()[1:] == [
        "removed shop/cart.py:5 method Cart.clear: 1 possible use",
        "  possibly shop/till.py: 14 in Till.close",
        "changed shop/cart.py:2 method Cart.total: 1 use, 1 more possible",
        "  shop/till.py: 11 in Till.charge",
        "  possibly shop/till.py: 10 in Till.charge",
        "added shop/cart.py:5 method Cart.empty: no uses",
        "Tests that reach the change:",
        "tests/test_till.py uses Till.charge",
        "Changed, but in no known definition:",
        "notes.txt",
    ]


def test_impact_since_a_branch_leaves_out_what_that_branch_did_meanwhile(shop):
    shop.git("branch", "trunk")
    shop.git("checkout", "-q", "trunk")
    shop.write("shop/cart.py", CART.replace("return 1", "return 2"))
    shop.commit()
    shop.git("checkout", "-q", "-")
    shop.write("shop/till.py", TILL.replace("order.total()", "pass"))
    shop.commit()
    assert changes(shop.json("impact")) == []
    assert changes(shop.json("impact", "trunk")) == [("changed", "Till.charge")]


def test_a_deleted_file_leaves_its_importers_as_users(shop):
    shop.git("rm", "-q", "shop/cart.py")
    cart, bill = shop.json("impact")["symbols"]
    assert (cart["change"], places(cart)) == ("removed", [("shop/till.py", 1, False), ("shop/till.py", 6, False)])
    assert (bill["name"], places(bill)) == ("Bill", [])


def test_a_revision_stays_a_revision(shop):
    for revision in ("nowhere", "--output=written", "HEAD..HEAD"):
        refused = shop.ctl("impact", "--", revision, check=False)
        assert refused.returncode != 0 and f"git knows no commit {revision}" in refused.stderr
    assert not (shop.project / "written").exists()


def test_files_as_people_save_them_have_not_changed(shop):
    for name, text in (("shop/cart.py", CART), ("shop/till.py", TILL)):
        (shop.project / name).write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert shop.json("impact")["symbols"] == []


def test_the_text_stays_within_its_budget(shop):
    for number in range(300):
        shop.write(
            f"app/user{number}.py", "from shop.cart import Cart\ndef go(x):\n    Cart().clear()\n    x.clear()\n"
        )
    shop.commit()
    shop.write("shop/cart.py", CART.replace("pass", "return"))
    assert len(shop.ctl("impact").stdout) <= 3500


def test_the_api_answers_as_wolfctl_does(shop):
    shop.write("shop/cart.py", CART.replace("return 0", "return 5"))
    site = Site(shop)
    for query in ({}, {"rev": "HEAD"}):
        assert changes(json.loads(site.call("code/impact", **query).body)) == [("changed", "Cart.total")]


def test_a_renamed_file_shows_what_it_leaves_behind_and_sums_up_the_rest(wolf):
    wolf.write("mv.py", "def moved():\n    pass\n\ndef one():\n    pass\n\ndef two():\n    pass\n")
    wolf.write("test_mv.py", "from mv import moved\n")
    wolf.commit()
    wolf.git("mv", "mv.py", "mv2.py")
    assert wolf.ctl("impact").stdout.splitlines()[1:] == [
        "moved mv2.py:1 function moved from mv.py: 1 possible use of the old place",
        "  possibly test_mv.py: 1",
        "moved 2 symbols unchanged from mv.py to mv2.py",
        "Tests that may reach it:",
        "test_mv.py uses moved",
    ]


def test_a_folder_that_is_left_out_counts_as_one_entry_and_not_against_the_limit(shop):
    for number in range(501):
        shop.write(f"node_modules/left/file{number}.js", "function a() {}\n")
    assert shop.json("impact")["other_files"] == ["node_modules/"]
    (shop.project / "node_modules").rename(shop.project / "mine")
    refused = shop.ctl("impact", check=False)
    assert refused.returncode != 0 and "501 source files have changed" in refused.stderr


def test_a_script_without_an_extension_has_symbols_too(wolf):
    script = "#!/bin/sh\nstart() {\n  echo 1\n}\nstart\n"
    wolf.write("bin/run", script)
    wolf.write("LICENSE", "Free.\n")
    wolf.commit()
    wolf.write("bin/run", script.replace("1", "2"))
    (wolf.project / "LICENSE").unlink()
    impact = wolf.json("impact")
    assert (changes(impact), impact["other_files"]) == ([("changed", "start")], ["LICENSE"])
    (wolf.project / "bin/run").unlink()
    assert changes(wolf.json("impact")) == [("removed", "start")]
