"""Enrolling a project, and leaving it again."""

import json
import os
import shutil

import pytest

from support.world import REPOSITORY

LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"
EVENTS = "SessionStart SubagentStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PostToolBatch PreCompact Stop SessionEnd".split()
THEIRS = {
    "statusLine": {"type": "command", "command": "my-line"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify"}]}], "Notification": []},
}


def handlers(world, name=LOCAL, event="Stop"):
    return [hook for group in json.loads(world.read(name).lstrip("\ufeff"))["hooks"][event] for hook in group["hooks"]]


def tree(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_init_registers_every_event_in_exec_form_outside_git(wolf):
    for event in EVENTS:
        assert handlers(wolf, event=event) == [
            {"type": "command", "command": str(wolf.bin / "wolf-hook"), "args": [], "timeout": 5}
        ]
    wolf.commit()
    assert LOCAL not in wolf.git("ls-files")
    assert ".wolf/config.json" in wolf.git("ls-files")
    assert wolf.run("git", "grep", "-l", wolf.bin, check=False).stdout == ""


def test_a_dry_run_names_its_changes_and_makes_none(world):
    before = tree(world.base)
    assert f"would create {LOCAL}" in world.ctl("init", "--dry-run").stdout
    assert tree(world.base) == before


@pytest.mark.parametrize("text", ['{\n  "model": "x",\n}\n', '{\n  "hooks": []\n}', "[]"])
def test_i1_unusable_settings_stay_byte_identical(world, text):
    world.write(LOCAL, text)
    done = world.ctl("init", check=False)
    assert done.returncode == 1 and LOCAL in done.stderr and "no hooks were installed" in done.stderr
    assert "line 3" in done.stderr or "object" in done.stderr
    assert world.read(LOCAL) == text and done.stdout == "" and not (world.project / ".wolf").exists()


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS),
        "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n"),
        json.dumps(THEIRS, indent=4),
    ],
)
def test_i2_others_settings_survive_two_inits_and_an_uninstall(world, text):
    world.write(LOCAL, text)
    exclude = world.read(".git/info/exclude")
    world.ctl("init")
    assert world.json("init")["changes"] == []
    assert [hook["command"] for hook in handlers(world)] == ["notify", str(world.bin / "wolf-hook")]
    world.ctl("uninstall")
    assert (world.read(LOCAL), world.read(".git/info/exclude")) == (text, exclude)
    assert (world.project / ".wolf/config.json").exists()


def test_uninstall_keeps_what_was_added_after_init(wolf):
    settings = json.loads(wolf.read(LOCAL)) | {"model": "x"}
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "notify"})
    wolf.write(LOCAL, settings)
    wolf.ctl("uninstall")
    assert json.loads(wolf.read(LOCAL)) == {"hooks": {"Stop": THEIRS["hooks"]["Stop"]}, "model": "x"}


def test_uninstall_removes_the_files_that_init_created(wolf):
    wolf.ctl("init", "--shared")
    wolf.ctl("uninstall")
    assert sorted(path.name for path in wolf.project.iterdir()) == [".git", ".wolf"]


def test_i3_a_path_with_a_space_runs_with_a_bare_environment(world):
    world.bin = world.install_in(world.base / "my tool's")
    world.ctl("init")
    [hook] = handlers(world)
    assert "args" not in hook
    world.run("/bin/sh", "-c", hook["command"], input=json.dumps(world.payload("Stop")), env={"PATH": "/nowhere"})
    assert world.json("status")["events"] == 1


def test_i4_status_is_not_healthy_until_an_event_arrives(wolf):
    done = wolf.ctl("status", check=False)
    assert done.returncode == 0 and "no event has arrived" in done.stdout and "trust the folder" in done.stdout
    wolf.hook("Stop")
    assert "No problems" in wolf.ctl("status").stdout
    wolf.write(SHARED, {"disableAllHooks": True})
    assert "disableAllHooks" in wolf.json("status")["problems"][0]


def test_i4_a_moved_client_is_named_and_init_mends_it(world):
    moved = world.install_in(world.base / "old")
    world.run(moved / "wolfctl", "init")
    world.hook("Stop")
    shutil.rmtree(moved)
    assert "old/wolf-hook, which is gone" in world.ctl("status", check=False).stdout
    world.ctl("init")
    assert len(handlers(world)) == 1 and world.json("status")["problems"] == []


def test_i5_a_home_that_is_a_repository_is_not_adopted(world):
    world.make_repository(world.home)
    (notes := world.home / "notes").mkdir()
    world.ctl("init", cwd=notes)
    assert (notes / ".wolf").is_dir() and not (world.home / ".wolf").exists()
    assert "home folder" in world.ctl("init", cwd=world.home, check=False).stderr


def test_i5_a_hook_in_an_unenrolled_project_writes_nothing(world):
    before = tree(world.base)
    assert world.hook("SessionStart") is None and world.send("not json") is None
    assert tree(world.base) == before and not world.wolf_home.exists()
    assert "wolfctl init" in world.ctl("status", check=False).stderr


def test_init_works_from_a_subfolder_and_a_linked_worktree_is_enrolled(world):
    world.write("src/a.txt", "a")
    world.commit()
    world.ctl("init", cwd=world.project / "src")
    world.git("worktree", "add", "-q", "../linked")
    world.hook("Stop", cwd=world.base / "linked/src")
    assert world.json("status")["events"] == 1


@pytest.mark.parametrize("name", [SHARED, LOCAL])
def test_a_file_that_travels_gets_a_guarded_command(world, name):
    world.write(name, "{}")
    world.commit()
    world.ctl("init", *["--shared"] * (name == SHARED))
    [hook] = handlers(world, name)
    assert str(world.bin) not in world.read(name)

    def fire(**env):
        done = world.run("/bin/sh", "-c", hook["command"], input=json.dumps(world.payload("Stop")), env=env)
        assert done.stdout + done.stderr == ""
        return world.json("status")["events"]

    assert fire() == 0
    assert fire(PATH=f"{world.bin}:/bin") == 1
    world.install_in(world.home / ".local/bin")
    assert fire() == 2


def test_shared_calls_are_ignored_beside_a_local_registration(wolf):
    wolf.ctl("init", "--shared")
    wolf.run(
        "/bin/sh",
        "-c",
        handlers(wolf, SHARED)[0]["command"],
        input=json.dumps(wolf.payload("Stop")),
        env={"PATH": str(wolf.bin)},
    )
    wolf.hook("Stop")
    assert wolf.json("status")["events"] == 1


def test_a_cloned_link_cannot_aim_a_write_outside_the_project(world):
    (outside := world.base / "outside").mkdir()
    (world.project / ".claude").symlink_to(outside)
    world.commit()
    assert "outside the project" in world.ctl("init", check=False).stderr
    assert list(outside.iterdir()) == []


def test_the_installer_names_what_is_missing(world):
    (bare := world.base / "bare").mkdir()
    for program in ("dirname", "mkdir", "mktemp", "rm"):
        (bare / program).symlink_to(shutil.which(program))
    done = world.run(REPOSITORY / "packaging/install.sh", world.project, env={"PATH": str(bare)}, check=False)
    assert done.returncode == 1 and "cargo: Rust" in done.stderr and "cc: a C compiler" in done.stderr


def test_the_installer_installs_and_enrols(world):
    # The test command has already built the binaries, so the build step is stood in for.
    world.write("cargo", "#!/bin/sh\n", root=world.base / "tools").chmod(0o755)
    world.run(
        REPOSITORY / "packaging/install.sh", world.project, env={"PATH": f"{world.base}/tools:{world.env['PATH']}"}
    )
    client = world.home / ".local/bin/wolf-hook"
    assert handlers(world)[0]["command"] == str(client)
    assert "not a dynamic executable" in world.run("ldd", client, check=False).stderr
    world.send(world.payload("Stop"), client=client)
    assert world.json("status")["events"] == 1


def test_i4_a_registration_that_lacks_an_event_is_a_problem(wolf):
    settings = json.loads(wolf.read(".claude/settings.local.json"))
    del settings["hooks"]["PostToolUse"]
    wolf.write(".claude/settings.local.json", settings)
    wolf.hook("Stop")
    assert "lacks wolfd's hook for PostToolUse" in wolf.json("status")["problems"][0]


def test_uninstalling_in_a_linked_worktree_keeps_the_main_checkouts_settings_out_of_git(wolf):
    wolf.commit()
    wolf.git("worktree", "add", "-q", wolf.base / "linked")
    assert "still run here" in wolf.ctl("uninstall", cwd=wolf.base / "linked").stdout
    assert wolf.git("status", "--porcelain") == ""


def test_a_broken_file_that_holds_nothing_of_ours_does_not_block_uninstalling(wolf):
    wolf.write(".claude/settings.json", "{,}")
    wolf.ctl("uninstall")
    assert os.listdir(wolf.project / ".claude") == ["settings.json"]


def test_update_keeps_each_form_and_uninstall_reaches_every_project(world):
    world.ctl("init", "--agent", "claude", "codex", "--shared")
    world.ctl("init", "--agent", "opencode")
    world.ctl("init", world.make_repository(world.base / "second"))
    world.hook("Stop")
    assert [one["changes"] for project in world.json("update")["projects"] for one in project] == [[], [], []]
    assert len(world.json("uninstall", "--all")["projects"]) == 2 and not list(world.base.glob("*/.claude/settings*"))
    assert "No hooks are registered" in world.ctl("status", check=False).stdout
    assert "wolfctl" in world.run(world.bin / "wolf-hook", "--help").stdout
