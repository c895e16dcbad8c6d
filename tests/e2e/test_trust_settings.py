"""A setting of trust that is nearly right."""

import pytest


@pytest.mark.parametrize("settings", [{"rules": {"Trust": "reviewed"}}, {"trust": "reviewed"}])
def test_a_near_miss_fails_closed_until_it_is_mended(wolf, settings):
    wolf.rules("Never use `eval`")
    wolf.user_settings(**settings)
    assert wolf.edit("a.js", "eval(x)") is None
    assert 'write it as {"rules": {"trust"' in wolf.ctl("status", check=False).stdout
    wolf.user_settings(rules={"trust": "notes"})
    assert wolf.edit("a.js", "eval(x)")


def test_trust_in_the_projects_file_is_not_ignored_in_silence(wolf):
    wolf.configure(rules={"trust": "reviewed"})
    assert "The trust in .wolf/config.json has no effect" in wolf.ctl("status", check=False).stdout
