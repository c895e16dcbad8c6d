"""Charging a cut for the lines that are fetched again, and saying what was done."""

import pytest

from support.results import Context, figures, flood, module, reason


@pytest.fixture
def model(wolf):
    for number in range(5):
        wolf.write(f"src/part{number}.py", module(60, f"step{number}"))
    return Context(wolf)


WAYS = {
    "read": lambda model: model.read("src/part0.py", offset=200, limit=40),
    "range": lambda model: model.shell("sed -n 200,240p src/part0.py"),
    "search": lambda model: model.shell("grep -n 'value, 3[0-5],' src/part0.py"),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("command", "family"), [("cat src/part0.py", "file_print"), ("grep -rn value, src/part[01].py", "grep_flood")]
)
def test_cut_lines_that_come_back_by_any_means_are_a_cost(model, command, family, way):
    assert "Full output" in model.shell(command).text
    model.read("src/part4.py")
    assert figures(model.world, family)["refetched"] == 0
    assert WAYS[way](model).is_whole
    charged = figures(model.world, family)["refetched"]
    assert 100 < charged < 500
    WAYS[way](model)
    assert figures(model.world, family)["refetched"] == charged


def test_a_family_that_keeps_being_fetched_again_backs_off_in_that_project(model):
    for number in range(3):
        assert "Full output" in model.shell(f"cat src/part{number}.py").text
        model.read(f"src/part{number}.py", offset=200, limit=40)
    model.world.ctl("daemon", "restart")
    assert Context(model.world, session="later").shell("cat src/part3.py").is_whole
    assert "backed off" in reason(model.world)
    assert "file_print has backed off: 3 of its last 3 condensed results" in model.world.ctl("report").stdout
    assert "Full output" in model.shell("grep -rn needle src", flood()).text

    other = model.world.make_repository(model.world.base / "other")
    model.world.ctl("init", cwd=other)
    model.world.write("big.py", module(60), root=other)
    assert "Full output" in Context(model.world, session="there", cwd=other).shell("cat big.py", module(60)).text


def test_explain_says_what_was_done_and_why_without_secrets(model):
    assert "nothing to explain" in model.world.ctl("explain").stdout
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    for _ in range(2):
        model.shell(f"TOKEN={key} grep -rn needle src " + "x" * 5000, flood())
    shown = model.world.ctl("explain").stdout
    assert shown.index("passed whole: asked again") < shown.index("condensed: a flood of the grep_flood family")
    assert key not in shown and key not in str(model.world.rows("SELECT * FROM decisions")) and len(shown) < 600
