"""`wolfctl refs`. The rules of each language are tested beside the resolver."""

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


def test_certain_and_possible_uses_are_kept_apart_in_every_notation(shop):
    expected = (
        "shop/cart.py:2 method Cart.total: 1 certain, 1 possible.\n"
        "Certain:\nshop/till.py\n  11 in Till.charge: return self.cart.total()\n"
        "Possible:\nshop/till.py\n  10 in Till.charge: order.total()\n"
    )
    for target in ("Cart.total", "Cart::total", "shop/cart.py:2", "shop/cart.py#Cart.total"):
        assert shop.ctl("refs", target).stdout == expected, target
    assert shop.ctl("refs", "cart.py:2", cwd=shop.project / "shop").stdout == expected
    assert "Cart.total, which holds that line" in shop.ctl("refs", "shop/cart.py:3").stdout


def test_an_ambiguous_name_lists_its_definitions_and_an_unknown_one_is_an_error(shop):
    said = shop.ctl("refs", "total").stdout
    assert "shop/cart.py:2 method Cart.total\nshop/cart.py:10 method Bill.total\n" in said
    assert shop.json("refs", "total")["ambiguous"]
    unknown = shop.ctl("refs", "nowhere", check=False)
    assert unknown.returncode != 0 and "nothing is named nowhere" in unknown.stderr


def test_the_answer_is_right_straight_after_an_edit_and_an_id_outlasts_it(shop):
    [definition] = shop.json("refs", "Cart.clear")["definitions"]
    shop.write("shop/cart.py", "\n\n" + CART)
    shop.write("shop/new.py", "from shop.cart import Cart as Basket\nBasket().clear()\n")
    (shop.project / "shop/till.py").unlink()
    after = shop.json("refs", definition["id"])
    assert places(after) == [("shop/new.py", 2, True)]
    assert after["definitions"] == [{**definition, "line": definition["line"] + 2}]


def test_files_as_people_save_them_give_the_same_answer(shop):
    clean = shop.ctl("refs", "Cart").stdout
    for name, text in (("shop/cart.py", CART), ("shop/till.py", TILL)):
        (shop.project / name).write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert shop.ctl("refs", "Cart").stdout == clean


def test_the_text_stays_within_its_budget_and_counts_the_rest(shop):
    for number in range(300):
        shop.write(
            f"app/user{number}.py", "from shop.cart import Cart\ndef go(x):\n    Cart().clear()\n    x.clear()\n"
        )
    assert len(shop.json("refs", "Cart.clear")["references"]) == 601
    said = shop.ctl("refs", "Cart.clear").stdout
    assert len(said) <= 3500 and "301 certain, 300 possible" in said
    certain, possible = said.split("Possible:\n")
    for section, total in ((certain, 301), (possible, 300)):
        assert f"and {total - section.count(' in go')} more" in section


def test_the_api_answers_as_wolfctl_does(shop):
    shop.write("shop/cart.py", CART.replace("return 0", "return 5"))
    site = Site(shop)
    assert places(json.loads(site.call("code/refs", target="Cart.total").body)) == places(
        shop.json("refs", "Cart.total")
    )
    assert site.call("code/refs", target="../../etc/passwd:1").status == 422
