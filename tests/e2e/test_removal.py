"""`wolfctl uninstall --self`, after each way of installing."""

import hashlib
import shutil
import subprocess

import pytest

from support.results import Context, flood
from support.world import BIN, REPOSITORY, denial_of

PROGRAMS = ["wolf-hook", "wolfctl", "wolfd"]
THEIRS = [".local/bin/other", ".local/share/man/man1/wolfctl-notes.1", ".local/share/doc/wolfd/my-notes.txt"]


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def install(world, env=None):
    """With the real installer, from an archive that is laid out as a release's."""
    archive = world.install_in(world.base / "archive/bin").parent
    world.ctl("manual", "--man", archive / "share/man/man1")
    world.write("share/zsh/site-functions/_wolfctl", world.ctl("completions", "zsh").stdout, root=archive)
    world.write("share/doc/wolfd/config.schema.json", "{}", root=archive)
    sums = (f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files(archive).items())
    world.write("SHA256SUMS", "".join(sums), root=archive)
    shutil.copy(REPOSITORY / "packaging/install.sh", archive)
    for name in THEIRS:
        world.write(name, "mine", root=world.home)
    world.run(archive / "install.sh", env={"WOLF_NO_SERVICE": "1"} | (env or {}))


@pytest.fixture
def installed(world):
    install(world)
    world.bin = world.home / ".local/bin"
    return world


def test_one_command_removes_everything_but_the_users_data(installed):
    world = installed
    world.ctl("init", "--agent", "claude", "codex")
    world.ctl("init", "--global", "--agent", "all")
    world.ctl("rule", "add", "Never use `eval`.")
    world.ctl("service", "install", check=False)
    guest = world.make_repository(world.base / "guest")
    assert not Context(world, cwd=guest).shell("grep -rn needle src", flood()).is_whole

    before = names(world.home), files(world.project)
    preview = world.json("uninstall", "--self", "--dry-run")
    assert (names(world.home), files(world.project)) == before and world.json("daemon", "status")["running"]
    done = world.json("uninstall", "--self", cwd=world.base)
    assert (done["removed"], done["failures"]) == (preview["removed"], [])
    assert names(world.home) == sorted([".gitconfig", *THEIRS])
    assert not any(b"wolf-hook" in text or b"merge-driver" in text for text in files(world.project).values())
    assert "eval" in world.read(".wolf/cerebrum.md") and not (guest / ".git/wolfd").exists()
    assert done["kept_data"] == str(world.wolf_home) and (world.wolf_home / "wolf.db").exists()
    world.bin = BIN
    assert not world.json("daemon", "status")["running"] and not (world.wolf_home / "stopped").exists()


def test_programs_and_data_stay_until_a_broken_project_is_mended(installed):
    world, other = installed, installed.make_repository(installed.base / "other")
    world.ctl("init")
    world.ctl("init", cwd=other)
    sound = world.read(".claude/settings.local.json")
    world.write(".claude/settings.local.json", sound[:-9])
    shutil.rmtree(other / ".wolf")
    done = world.ctl("uninstall", "--self", "--delete-data", check=False)
    assert done.returncode == 1 and f"{world.project}: " in done.stderr and "settings.local.json" in done.stderr
    assert not (other / ".claude").exists() and "run this command again" in done.stdout
    assert names(world.bin) == ["other", *PROGRAMS] and (world.wolf_home / "wolf.db").exists()
    world.write(".claude/settings.local.json", sound)
    world.ctl("uninstall", "--self", "--delete-data")
    assert not (world.project / ".claude").exists() and names(world.bin) == ["other"] and not world.wolf_home.exists()


def test_a_teams_tracked_files_stay(installed):
    world = installed
    world.ctl("init", "--shared", "--agent", "all")
    world.commit()
    world.ctl("init")
    [line] = [line for line in world.ctl("uninstall", "--self").stdout.splitlines() if "git tracks" in line]
    assert ".claude/settings.json" in line and not (world.project / ".claude/settings.local.json").exists()
    assert world.git("status", "--porcelain") == "" and names(world.bin) == ["other"]


def test_a_copy_leaves_the_installation_and_names_it(installed):
    world, before = installed, names(installed.home)
    world.bin = world.install_in(world.base / "copy")
    assert f"The installation in {world.home / '.local/bin'} stays" in world.ctl("uninstall", "--self").stdout
    assert names(world.home) == before


@pytest.mark.parametrize("flags", [[], ["--all"], ["--self"]], ids=" ".join)
def test_an_agent_cannot_lift_an_approved_block_by_uninstalling(installed, flags):
    world, agent = installed, {"CLAUDECODE": "1"}
    world.ctl("init", "--global")
    world.ctl("init")
    world.rules("Never use `exec`")
    world.ctl("uninstall", env=agent)
    world.ctl("init")
    [rule] = world.json("rule", "list")["rules"]
    assert world.at_terminal("rule", "approve", rule["id"], "--block")[0] == 0
    world.ctl("uninstall", *flags, "--dry-run", env=agent)
    refusal = world.ctl("uninstall", *flags, env=agent, check=False)
    assert refusal.returncode == 1 and "agent's shell" in refusal.stderr
    assert denial_of(world.edit("a.py", "exec(x)"))
    world.ctl("uninstall", *flags)
    assert not (world.project / ".claude").exists()


@pytest.mark.parametrize("is_chosen", [False, True])
def test_data_goes_only_with_its_flag_and_never_what_else_a_chosen_folder_holds(installed, is_chosen):
    world, theirs = installed, ["backups/thesis.tar", "logs/nginx.log", "personal/diary.txt", "thesis.txt"]
    if is_chosen:
        for name in theirs:
            world.write(name, "mine", root=world.wolf_home)
    else:
        world.env["WOLF_HOME"], world.wolf_home = None, world.home / ".local/share/wolfd"
    world.ctl("init")
    world.ctl("init", "--global")
    Context(world).shell("grep -rn needle src", flood())
    for command in (["usage"], ["config", "set", "reads.fold", "false"], ["off"]):
        world.ctl(*command)
    assert world.ctl("uninstall", "--delete-data", check=False).returncode == 2
    assert "agent's shell" in world.ctl("uninstall", "--self", "--delete-data", env={"AGENT": "1"}, check=False).stderr
    preview = world.ctl("uninstall", "--self", "--delete-data", "--dry-run").stdout
    assert all(words in preview for words in ("wolf.db", "wolfd-id", "wolfd-places.json", "your approvals of rules"))
    assert (world.wolf_home / "wolf.db").exists()
    world.ctl("uninstall", "--self", "--delete-data")
    assert (names(world.wolf_home) if world.wolf_home.exists() else None) == (theirs if is_chosen else None)
    assert not (world.wolf_home / "spill").exists() and not list((world.project / ".git").glob("wolfd*"))


def test_programs_in_a_chosen_folder_go_too(world):
    install(world, {"WOLF_INSTALL_DIR": str(world.base / "my tools")})
    world.bin = world.base / "my tools"
    world.ctl("uninstall", "--self")
    assert names(world.bin) == []


def test_what_an_earlier_installer_placed_goes_without_a_list(installed):
    for name in ("installed-files.txt", "config.schema.json"):
        (installed.home / ".local/share/doc/wolfd" / name).unlink()
    installed.ctl("uninstall", "--self")
    assert names(installed.home) == sorted([".gitconfig", *THEIRS])


@pytest.mark.parametrize(
    ("sign", "words"),
    [("bin/.cargo-lock", "a build folder"), (".crates.toml", "Run `cargo uninstall"), ("README", "the way they came")],
)
def test_programs_that_the_installer_did_not_place_stay_and_it_says_why(world, sign, words):
    world.bin = world.install_in(world.base / "root/bin")
    world.write(sign, '[v1]\n"wolfd 0.1.0 (path+file:///src)" = ["wolfd", "wolfctl"]\n', root=world.bin.parent)
    assert words in world.ctl("uninstall", "--self", env={"PATH": str(world.base / "nothing")}).stdout
    assert all((world.bin / name).exists() for name in PROGRAMS)


def test_cargo_removes_what_cargo_installed(world):
    world.bin = world.install_in(world.base / "root/bin")
    packages = {"wolf-hook": '["wolf-hook"]', "wolfd": '["wolfctl", "wolfd"]'}
    lines = "".join(f'"{name} 0.1.0 (path+file:///src/{name})" = {bins}\n' for name, bins in packages.items())
    world.write(".crates.toml", f"[v1]\n{lines}", root=world.bin.parent)
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    assert "has removed them" in world.ctl("uninstall", "--self", env={"PATH": f"{sysroot}/bin"}).stdout
    assert names(world.bin) == []
