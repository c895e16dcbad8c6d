"""What each release stored opens whole today."""

from support import releases
from support.world import context_of


def as_far_as(today, then):
    """Today's answer without the fields that have been added since."""
    if isinstance(today, dict) and isinstance(then, dict):
        return {key: as_far_as(value, then[key]) for key, value in today.items() if key in then}
    if isinstance(today, list) and isinstance(then, list) and len(today) == len(then):
        return [as_far_as(*pair) for pair in zip(today, then)]
    return today


def test_what_each_release_stored_gives_the_answers_that_it_gave():
    # One test, since every release has to be unpacked at the same path.
    names = sorted(path.stem for path in releases.RELEASES.glob("*.json"))
    assert "format-1" in names
    for name in names:
        with releases.world_in_place() as world:
            world.run("tar", "--no-same-owner", "-xf", releases.RELEASES / f"{name}.tar.xz", cwd=world.base)
            world.ctl("daemon", "start")
            then = releases.recorded_answers(name)
            assert as_far_as(releases.answers(world), then) == then
            assert releases.SPILLED_PROMPT in str(world.rows("SELECT * FROM sessions"))
            assert "parseFloat" in context_of(world.edit("new.js", "parseFloat(cost)", session="today"))
