"""`wolfctl config`, and the layers of settings."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.results import Context, module
from support.world import REPOSITORY, assert_snapshot, denial_of, eventually


def setting(wolf, key, **options):
    entry = wolf.json("config", "get", key, **options)
    return entry["value"], entry["source"]


def refusal(wolf, *arguments, **options):
    done = wolf.ctl("config", *arguments, check=False, **options)
    assert done.returncode != 0 and done.stdout == ""
    return done.stderr


def folds(wolf, session):
    wolf.write("a.py", module())
    model = Context(wolf, session=session)
    return model.read("a.py").is_whole and not model.read("a.py").is_whole


def test_each_layer_overrides_the_one_before_and_only_the_projects_touches_git(wolf):
    wolf.configure()
    wolf.commit()
    key = "bash.governor.threshold_tokens"
    assert setting(wolf, key) == (2000, "default")
    wolf.ctl("config", "set", key, "1", "--project")
    assert setting(wolf, key) == (1, "project") and wolf.git("status", "--porcelain") == " M .wolf/config.json\n"
    wolf.commit()
    wolf.ctl("config", "set", "--user", key, "2", cwd=wolf.base)
    assert setting(wolf, key) == setting(wolf, key, cwd=wolf.base) == (2, "user")
    wolf.ctl("config", "set", key, "3", cwd=wolf.project / ".wolf")
    assert wolf.ctl("config", "get", key).stdout == "3 (personal)\n"
    assert wolf.ctl("config", "get", "--bare", key).stdout == "3\n"
    assert [key, "3", "personal"] in [line.split() for line in wolf.ctl("config", "list").stdout.splitlines()]
    assert "is still 3 (personal)" in wolf.ctl("config", "set", "--user", key, "4").stdout

    assert wolf.json("config", "unset", key)["value"] == 4
    assert "Add --user to remove that" in wolf.ctl("config", "unset", key).stdout
    assert wolf.json("config", "unset", "--user", key)["source"] == "project"
    assert wolf.git("status", "--porcelain", "-uall") == ""
    assert "--user" in refusal(wolf, "set", key, "5", cwd=wolf.base)


def test_a_personal_setting_holds_at_once_in_hooks_scans_and_reports(wolf):
    wolf.write("gen/made.py", "def generated(): pass\n")
    assert folds(wolf, "before") and "gen/made.py" in wolf.ctl("find", "generated").stdout
    pid = wolf.daemon_pid()
    wolf.ctl("config", "set", "reads.fold", "false")
    assert not folds(wolf, "after")
    wolf.ctl("config", "set", "anatomy.exclude_patterns", "gen/", "*.snap")
    assert "gen/made.py" not in wolf.ctl("find", "generated", check=False).stdout
    wolf.ctl("config", "set", "--user", "visibility.mode", "verbose")
    wolf.ctl("config", "set", "cron.enabled", "false")
    assert wolf.json("status")["visibility"] == wolf.json("activity")["mode"] == "verbose"
    assert not any(job["enabled"] for job in wolf.json("cron", "list")["jobs"])
    assert wolf.daemon_pid() == pid


def test_a_personal_file_may_be_edited_by_hand_and_its_folder_removed(wolf):
    def speaks():
        return wolf.hook("SessionStart", source="startup") is not None

    file = Path(wolf.json("config", "set", "reads.fold", "false")["written_to"])
    assert speaks()
    file.write_text('{"openwolf": {"enabled": false}}')
    eventually(lambda: not speaks())
    shutil.rmtree(file.parent)
    eventually(speaks)
    wolf.ctl("config", "set", "enabled", "false")
    assert not speaks()
    file.write_text("{")
    eventually(speaks)
    assert f"{file} is not used" in wolf.json("status")["problems"][0]
    assert "not valid JSON" in refusal(wolf, "set", "reads.fold", "true") and file.read_text() == "{"


def test_a_wrong_key_or_value_changes_nothing(wolf):
    before = wolf.json("config", "list")
    for arguments, advice in [
        (["get", "reads.duplicat_mode"], "nearest is reads.duplicate_mode"),
        (["set", "visibilty.mode", "off"], "nearest is visibility.mode"),
        (["unset", "dashboard.prot"], "nearest is dashboard.port"),
        (["set", "visibility.mode", "loud"], "quiet, verbose, off"),
        (["set", "context.reinjection_interval", "-1"], "a whole number"),
        (["set", "dashboard.port", "70000"], "1 to 65,535"),
        (["set", "--project", "rules.trust", "reviewed"], "no project can set it"),
        (["set", "--project", "--user", "reads.fold", "true"], "cannot be used with"),
    ]:
        assert advice in refusal(wolf, *arguments)
    assert wolf.json("config", "list") == before


def test_a_write_keeps_what_it_does_not_understand_and_spares_a_broken_file(wolf):
    text = '\ufeff{\r\n\t"//": "Ours",\r\n\t"openwolf": { "reads": {"fold":   true}, "theirs": [1.50] }\r\n}'
    wolf.write(".wolf/config.json", text)
    wolf.ctl("config", "set", "--project", "reads.fold", "false")
    assert wolf.read(".wolf/config.json") == text.replace("true", "false")
    for broken in ('{"openwolf": {},}', "<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n"):
        wolf.write(".wolf/config.json", broken)
        assert "was left as it is" in refusal(wolf, "set", "--project", "reads.fold", "true")
        assert wolf.read(".wolf/config.json") == broken
    wolf.configure(visibility={"mode": "loud"})
    assert wolf.json("config", "set", "--project", "visibility.mode", "quiet")["problems"] == []


def test_the_users_file_may_be_a_link_and_writers_may_race(wolf):
    real = wolf.write("dotfiles/wolfd.json", {"//": "mine"}, root=wolf.home)
    (wolf.wolf_home / "settings.json").symlink_to(real)
    values = {"budget.daily_usd": 20, "budget.weekly_usd": 99.5, "dashboard.port": 2000, "governor.experiment": True}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda key: wolf.ctl("config", "set", key, json.dumps(values[key])), values))
    assert {key: setting(wolf, key) for key in values} == {key: (value, "user") for key, value in values.items()}
    assert (wolf.wolf_home / "settings.json").is_symlink() and json.loads(real.read_text())["//"] == "mine"


def test_weakening_trust_takes_a_person(wolf):
    wolf.rules("Never use `eval`")
    wolf.ctl("config", "set", "rules.trust", "reviewed")
    assert wolf.edit("a.py", "eval(x)") is None
    for change in (["set", "rules.trust", "notes"], ["unset", "rules.trust"], ["set", "rules.accept_native", "true"]):
        assert "needs a person" in refusal(wolf, *change, input="y\n")
        assert "agent's shell" in wolf.at_terminal("config", *change, env={"CLAUDECODE": "1"})[1]
        assert wolf.at_terminal("config", *change, typed="n\n")[0] == 1
    wolf.configure(rules={"trust": "notes"}, dashboard={"port": 1})
    assert (setting(wolf, "rules.trust"), setting(wolf, "dashboard.port")) == (("reviewed", "user"), (18791, "default"))
    assert wolf.at_terminal("config", "unset", "rules.trust")[0] == 0 and wolf.edit("a.py", "eval(x)")


def test_lifting_an_approved_block_takes_a_person(wolf):
    rule = wolf.json("rule", "add", "Never use `eval`")["id"]
    wolf.at_terminal("rule", "approve", rule, "--block")
    for layer in ("--personal", "--project", "--user"):
        assert "approved as blocks" in refusal(wolf, "set", layer, "enabled", "false")
    assert "approved as blocks" in refusal(wolf, "set", "--user", "enabled", "false", cwd=wolf.base)
    wolf.configure(enabled=False)
    wolf.ctl("config", "set", "enabled", "true")
    assert "approved as blocks" in refusal(wolf, "unset", "enabled")
    assert denial_of(wolf.edit("a.py", "eval(x)"))
    assert wolf.at_terminal("config", "unset", "enabled")[0] == 0 and wolf.edit("a.py", "eval(x)") is None


def test_status_names_a_misspelt_key_in_each_file_and_unset_removes_it(wolf):
    wolf.configure(reads={"duplicat_mode": "deny"}, nudges={"enabled": True})
    personal = Path(wolf.json("config", "set", "reads.fold", "true")["written_to"])
    personal.write_text('{"openwolf": {"visibilty": {"mode": "off"}}}')
    wolf.user_settings(budget={"dayly_usd": 5})
    status = wolf.json("status")
    pairs = [("duplicat_mode", "reads.duplicate_mode"), ("visibilty", "visibility.mode"), ("dayly", "budget.daily_usd")]
    for (written, meant), problem in zip(pairs, status["problems"], strict=True):
        assert written in problem and meant in problem
    assert any('"nudges"' in note for note in status["notes"])
    assert wolf.json("config", "list")["problems"] == status["problems"]
    assert "duplicat_mode" in wolf.ctl("config", "get", "enabled").stderr
    assert setting(wolf, "rules.trust") == ("reviewed", "fallback")

    assert "Add --project" in refusal(wolf, "unset", "reads.duplicat_mode")
    wolf.ctl("config", "unset", "--project", "reads.duplicat_mode")
    wolf.ctl("config", "unset", "visibilty.mode")
    assert "needs a person" in refusal(wolf, "unset", "budget.dayly_usd")
    wolf.at_terminal("config", "unset", "budget.dayly_usd")
    assert wolf.json("status")["problems"] == []


@pytest.mark.parametrize(("name", "flags"), [("config", []), ("settings", ["--user"])])
def test_the_shipped_schemas_are_those_of_the_table(world, name, flags):
    assert_snapshot(REPOSITORY / f"packaging/{name}.schema.json", world.ctl("config", "schema", *flags).stdout)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{}".encode("utf-16"), "save it as UTF-8"), (b"{\r\n// mine\r\n}", "comments are not allowed")],
)
def test_a_file_that_is_no_plain_json_is_named_with_the_cause(wolf, content, cause):
    (wolf.project / ".wolf/config.json").write_bytes(content)
    assert cause in wolf.json("status")["problems"][0]
    assert cause in wolf.ctl("config", "set", "--project", "reads.fold", "false", check=False).stderr
