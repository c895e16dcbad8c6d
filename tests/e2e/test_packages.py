"""The two kinds of install that tests/packages.sh makes, tried from outside the checkout, and what they weigh."""

import re
import shutil
import tarfile

import pytest

from support.claude import call, run_claude
from support.dashboard import Site, chromium, show
from support.world import BIN, POWERSHELL, REPOSITORY

PACKAGES = REPOSITORY / ".tools/packages"
# A name that each grammar's tables hold, and that no query does.
GRAMMARS = {
    "Bash": b"heredoc_redirect",
    "TypeScript and JavaScript": b"_automatic_semicolon",
    "Python": b"_simple_statements",
    "Go": b"expression_switch_statement",
    "Rust": b"_raw_string_literal_start",
    "Java": b"try_with_resources_statement",
    "Ruby": b"_heredoc_body_start",
    "PHP": b"nowdoc_string",
    "C and C++": b"gnu_asm_clobber_list",
    "C#": b"_optional_semi",
}
DASHBOARD = {"the pages": b"No hook has fired yet", "the server": b"sec-websocket-accept"}


def unpacked(world):
    [archive] = PACKAGES.glob("*.tar.gz")
    world.run("sha256sum", "-c", f"{archive.name}.sha256", cwd=PACKAGES)
    with tarfile.open(archive) as packed:
        packed.extractall(world.base / "download")
    return next((world.base / "download").iterdir())


def from_archive(world):
    for tool in ("cargo", "rustc", "node", "npm"):
        world.write(f"absent/{tool}", "#!/bin/sh\nexit 127\n", root=world.base).chmod(0o755)
    world.run(unpacked(world) / "install.sh", world.project, env={"PATH": f"{world.base}/absent:/usr/bin:/bin"})
    shutil.rmtree(world.base / "download")
    share = world.home / ".local/share"
    assert (share / "doc/wolfd/config.schema.json").exists()
    assert "dashboard" in (share / "bash-completion/completions/wolfctl").read_text()
    assert {"wolfd.1", "wolfctl.1", "wolfctl-find.1"} <= {page.name for page in (share / "man/man1").iterdir()}
    return world.home / ".local/bin"


def powershell_installer(world):
    """It comes in the Windows archive, and PowerShell runs it on Linux too."""
    folder = unpacked(world)
    return folder, [POWERSHELL, "-NoProfile", "-File", shutil.copy(REPOSITORY / "packaging/install.ps1", folder)]


def from_powershell(world):
    _, installer = powershell_installer(world)
    for _ in range(2):
        world.run(*installer, world.project, "--agent", "claude", cwd=world.base)
    shutil.rmtree(world.base / "download")
    folder = world.home / ".local/bin"
    assert {file.name for file in folder.iterdir()} == {"wolfd", "wolfctl", "wolf-hook"}
    assert str(folder / "wolfd") in (world.home / ".local/share/doc/wolfd/installed-files.txt").read_text().split("\n")
    return folder


def from_cargo(world):
    folder = shutil.copytree(PACKAGES / "cargo/bin", world.home / ".cargo/bin")
    world.run(folder / "wolfctl", "init")
    return folder


@pytest.mark.parametrize("install", [from_archive, from_powershell, from_cargo])
def test_an_install_condenses_for_claude_and_serves_the_dashboard(world, install):
    for number in range(25):
        world.write(f"src/part{number}.py", "".join(f"value_{number}_{n} = needle(argument, {n})\n" for n in range(20)))
    world.bin = install(world)
    assert not re.search("=>", world.run("ldd", world.bin / "wolf-hook", check=False).stdout)
    [shown] = run_claude(world, [call("Bash", command="grep -rn needle src")]).results()
    assert shown.startswith("[wolfd] 500 matches in 25 files")
    with chromium(world.home) as browser:
        show(page := browser.new_page(), Site(world), "governor")
        assert "grep -rn needle src" in page.inner_text("main")


def test_each_installer_refuses_a_damaged_archive(world):
    folder, with_powershell = powershell_installer(world)
    (folder / "bin/wolfctl").write_text("other")
    for installer in ([folder / "install.sh"], with_powershell):
        assert "damaged" in world.run(*installer, check=False).stderr and not (world.home / ".local/bin").exists()


@pytest.mark.parametrize("program", ["wolfd", "wolfctl", "wolf-hook"])
def test_the_archives_programs_need_no_library_of_the_system(world, program):
    headers = world.run("readelf", "--dynamic", "--program-headers", unpacked(world) / "bin" / program).stdout
    assert "LOAD" in headers and "NEEDED" not in headers and "INTERP" not in headers


def test_only_wolfd_holds_the_grammars_and_the_dashboard():
    daemon, command_line = (BIN / "wolfd").read_bytes(), (BIN / "wolfctl").read_bytes()
    parts = GRAMMARS | DASHBOARD
    assert [name for name, mark in parts.items() if mark not in daemon] == []
    assert [name for name, mark in parts.items() if mark in command_line] == []


@pytest.mark.parametrize("program", ["wolfd", "wolfctl", "wolf-hook"])
def test_a_program_holds_no_symbol_table(world, program):
    sections = world.run("readelf", "--section-headers", "--wide", BIN / program).stdout.split()
    assert ".text" in sections and ".symtab" not in sections
