"""The files that `init` manages, where they are links into a person's dotfiles or are not UTF-8."""

import os
import shutil

import pytest

from support.agents import Claude, Codex

LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"
LATIN = b"# Caf\xe9 \xa0\xff\r\n"


@pytest.fixture
def dotfiles(world):
    return world.make_repository(world.home / "dotfiles")


def link(world, name, target):
    path = world.project / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return path


def move_to(dotfiles, world, name):
    target = (world.project / name).rename(dotfiles / name.replace("/", "-"))
    return link(world, name, target)


def contents(folder, skipped=(".git", "cache")):
    """Each file's bytes and mode, each link's target, and each folder."""
    found = {}
    for path in folder.rglob("*"):
        if set(skipped).isdisjoint(path.relative_to(folder).parts):
            what = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            found[path] = (what, path.lstat().st_mode)
    return found


@pytest.mark.parametrize(
    ("name", "text"),
    [(LOCAL, '{"model": "x"}'), ("AGENTS.md", "Mine\n"), (".codex/hooks.json", "{}"), (".git/info/exclude", "x\n")],
)
def test_a_users_link_to_a_file_keeps_the_link_and_the_mode(world, dotfiles, name, text):
    world.write(name, text).chmod(0o600)
    path = move_to(dotfiles, world, name)
    before = contents(dotfiles)
    world.ctl("init", "--agent", "claude", "codex")
    assert path.is_symlink() and "wolf" in path.read_text() and path.stat().st_mode & 0o777 == 0o600
    assert world.json("init", "--agent", "claude", "codex")["changes"] == []
    world.hook("Stop")
    assert world.json("status")["problems"] == [] and "refuses" not in world.ctl("status").stdout
    world.ctl("uninstall")
    assert path.is_symlink() and contents(dotfiles) == before


@pytest.mark.parametrize("name", [".claude", ".claude/skills", ".opencode"])
def test_a_users_link_to_an_empty_folder_still_leads_there_after_uninstalling(world, dotfiles, name):
    (dotfiles / "real").mkdir()
    # As a manager of dotfiles would: relative, and through a link that the dotfiles' own repository tracks.
    (dotfiles / "agent").symlink_to("real")
    world.commit(cwd=dotfiles)
    link(world, name, os.path.relpath(dotfiles / "agent", (world.project / name).parent))
    before = contents(dotfiles)
    world.ctl("init", "--agent", "claude", "opencode")
    assert list((dotfiles / "real").iterdir()) and world.json("status")["problems"] == []
    assert [one["changes"] for project in world.json("update")["projects"] for one in project] in ([], [[]])
    world.ctl("uninstall")
    assert contents(dotfiles) == before and (world.project / name).is_dir()


def test_a_users_link_to_a_file_that_is_not_there_yet_is_followed(world, dotfiles):
    link(world, LOCAL, dotfiles / "new.json")
    world.ctl("init")
    assert "wolf-hook" in (dotfiles / "new.json").read_text()
    world.ctl("uninstall")
    assert contents(dotfiles) == {} and (world.project / LOCAL).is_symlink()


def tracked(world, target):
    link(world, "AGENTS.md", target)
    world.commit()
    return "AGENTS.md"


def users_link_to_a_tracked_one(world, target):
    link(world, "theirs", target)
    world.commit()
    link(world, "AGENTS.md", "theirs")
    return "theirs"


def tracked_link_through_the_users(world, target):
    link(world, "AGENTS.md", f"mine/{target.name}")
    world.commit()
    link(world, "mine", target.parent)
    return "AGENTS.md"


def tracked_in_a_nested_repository(world, target):
    link(world, ".codex/hooks.json", target)
    world.commit(cwd=world.make_repository(world.project / ".codex"))
    return ".codex/hooks.json"


def in_a_plain_folder(world, target):
    shutil.rmtree(world.project / ".git")
    link(world, "AGENTS.md", target)
    return "AGENTS.md"


def where_git_fails(world, target):
    link(world, "AGENTS.md", target)
    world.write(".git/index", "damaged " * 10)
    return "AGENTS.md"


def through_wolf(world, target):
    link(world, ".wolf/out", target)
    link(world, "AGENTS.md", ".wolf/out")
    return ".wolf/out"


@pytest.mark.parametrize(
    "arrange",
    [
        tracked,
        users_link_to_a_tracked_one,
        tracked_link_through_the_users,
        tracked_in_a_nested_repository,
        in_a_plain_folder,
        where_git_fails,
        through_wolf,
    ],
)
def test_a_link_that_may_have_come_with_the_clone_is_refused_and_named(world, dotfiles, arrange):
    named = f"the link {arrange(world, world.write('notes', '{}', root=dotfiles))} leads outside the project"
    before = contents(dotfiles)
    refused = world.ctl("init", "--agent", "codex", check=False)
    assert refused.returncode == 1 and named in refused.stderr
    world.ctl("init", "--agent", "claude")
    assert world.ctl("status").stdout.count(named) == 1 and world.ctl("uninstall").stdout.count(named) == 1
    assert contents(dotfiles) == before


def test_links_in_a_circle_are_named(world):
    link(world, "AGENTS.md", "AGENTS.md")
    assert "AGENTS.md leads in a circle" in world.ctl("init", "--agent", "codex", check=False).stderr


@pytest.mark.parametrize("names", [[".claude"], [SHARED, ".codex/hooks.json", "AGENTS.md"]])
def test_a_takeover_goes_through_the_users_links_and_restore_gives_back_every_byte(world, dotfiles, names):
    world.copy_openwolf_sample()
    for name in names:
        move_to(dotfiles, world, name)
    link(world, "GEMINI.md", (world.project / "AGENTS.md").resolve())
    before = contents(dotfiles), contents(world.project)
    world.ctl("init")
    assert ".wolf/hooks" not in world.read(SHARED) and "openwolf:begin" not in world.read("AGENTS.md")
    assert all((world.project / name).is_symlink() for name in names) and world.json("status")["problems"] == []
    assert "Changed since" not in world.ctl("restore").stdout
    assert (contents(dotfiles), contents(world.project)) == before


def test_a_takeover_names_a_tracked_link_and_no_cloned_setting_aims_it_through_the_users(world, dotfiles):
    world.copy_openwolf_sample()
    (world.project / "CLAUDE.md").unlink()
    link(world, "CLAUDE.md", world.write("notes.md", world.read("AGENTS.md"), root=dotfiles))
    world.configure(claude={"instructions_file": "mine/notes.md"})
    world.commit()
    link(world, "mine", dotfiles)
    before = contents(dotfiles)
    assert "the link CLAUDE.md leads outside the project" in world.ctl("init").stdout
    assert contents(dotfiles) == before


@pytest.mark.parametrize("name", ["AGENTS.md", "GEMINI.md", ".codex/config.toml", ".git/info/exclude"])
@pytest.mark.parametrize("newer", [b"", b"# Ann\xe9e\r\n"])
def test_bytes_that_are_not_utf8_outlive_init_and_uninstall(world, name, newer):
    (path := world.write(name, "")).write_bytes(LATIN)
    world.ctl("init", "--agent", "all", "--mcp")
    assert path.read_bytes().startswith(LATIN) and b"wolfd" in path.read_bytes()
    assert world.json("init", "--agent", "all", "--mcp")["changes"] == []
    path.write_bytes(path.read_bytes() + newer)
    world.ctl("uninstall")
    assert path.read_bytes() == LATIN + newer


def test_bytes_that_are_not_utf8_outlive_a_takeover_and_restore(world):
    world.copy_openwolf_sample()
    block = (world.project / "AGENTS.md").read_bytes()
    names = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]
    for name in names:
        (world.project / name).write_bytes(LATIN + block + LATIN)
    settings = world.project / SHARED
    settings.write_bytes(settings.read_bytes().replace(b"npm run format", b"echo caf\xe9"))
    before = contents(world.project)
    world.ctl("init")
    for name in names:
        taken_over = (world.project / name).read_bytes()
        assert taken_over.count(LATIN) == 2 and b"openwolf:begin" not in taken_over
    assert b"echo caf\xe9" in settings.read_bytes() and b".wolf/hooks" not in settings.read_bytes()
    world.ctl("restore")
    assert contents(world.project) == before

    world.ctl("init")
    (newer := world.project / "CLAUDE.md").write_bytes(b"Ann\xe9e\n")
    world.ctl("restore")
    assert newer.read_bytes().startswith(b"Ann\xe9e\n<!-- openwolf:begin")


def test_a_stray_byte_in_claudes_own_memory_does_not_stop_an_uninstall(wolf):
    folder = "".join(c if c.isalnum() else "-" for c in str(wolf.project))
    index = wolf.write(f".claude/projects/{folder}/memory/MEMORY.md", "", root=wolf.home)
    index.write_bytes(LATIN + b"<!-- wolfd:begin -->\r\nOurs\r\n<!-- wolfd:end -->\r\n")
    wolf.ctl("uninstall")
    assert index.read_bytes() == LATIN


def test_utf16_is_not_added_to_and_stops_nothing_else(world):
    world.copy_openwolf_sample()
    (path := world.project / "GEMINI.md").write_bytes(text := "Mine\n".encode("utf-16"))
    assert "Save it as UTF-8" in world.ctl("init", "--agent", "gemini", check=False).stderr
    world.ctl("init", "--agent", "claude")
    world.ctl("uninstall")
    assert path.read_bytes() == text


@pytest.mark.parametrize(("kind", "name"), [(Claude, LOCAL), (Codex, ".codex/hooks.json")])
@pytest.mark.parametrize("word", [b"cafe", b"caf\xe9"])
def test_status_agrees_with_the_real_agent_about_a_linked_file(world, dotfiles, kind, name, word):
    theirs = b'{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true %s"}]}]}}' % word
    world.write(name, "").write_bytes(theirs)
    move_to(dotfiles, world, name)
    world.ctl("init", "--agent", kind.name)
    is_read = "cannot be read" not in str(world.json("status")["problems"])
    agent = kind(world)
    agent.run([agent.shell("true")])
    assert (world.json("status")["events"] > 0) == is_read == (kind is Claude or word.isascii())
