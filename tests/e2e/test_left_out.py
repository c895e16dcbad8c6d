"""What stays out of the index, and how a person learns of it."""

import json
import os

import pytest

from support.world import FIXTURES

SOURCE = "def name(): pass\n"


def by_reason(groups):
    return {group["reason"]: group["paths"] for group in groups}


def left_out(world):
    """As the daemon keeps it. A query takes in the changes so far."""
    world.ctl("find", "anything")
    return by_reason(world.json("status")["index"]["left_out"])


def is_indexed(world, name):
    return world.ctl("find", "--file", name, check=False).returncode == 0


def index_files(world):
    paths = (world.wolf_home / "indexes").iterdir()
    return {path: path.stat().st_mtime_ns for path in paths if not path.name.endswith("-shm")}


def test_init_scan_and_status_name_each_reason(world):
    names = "a.py top.log logs/a.py docs/a.py node_modules/x/a.js odd/pyvenv.cfg dist/a.js yarn.lock .env logo.png"
    for name in [*names.split(), "a.min.js", "two\nlines.py", os.fsdecode(b"caf\xe9.py")]:
        world.write(name, SOURCE)
    world.write(".gitignore", "*.log\nlogs/\n")
    world.write("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\n")
    world.write("blob.dat", "\0\1\2")
    world.write("bundle.js", "f();" * 2000)
    world.git("init", "-q", "--bare", "theirs")
    (world.project / "link.py").symlink_to("a.py")
    os.mkfifo(world.project / "pipe")
    world.configure(anatomy={"exclude_patterns": ["docs"]})
    expected = {
        "ignored": ["logs/", "top.log"],
        "exclude_patterns": ["docs/"],
        "tooling": [".claude/", "node_modules/"],
        "environment": ["odd/"],
        "build_output": ["dist/"],
        "another_repository": ["theirs/"],
        "generated": ["yarn.lock"],
        "secret": [".env", "deploy"],
        "binary": ["blob.dat", "logo.png"],
        "minified": ["a.min.js", "bundle.js"],
        "link": ["link.py"],
        "special_file": ["pipe"],
        "name_not_text": ["caf\\xe9.py", "two\nlines.py"],
    }
    for command in (["init", "--agent", "claude"], ["scan"], ["status"]):
        shown = world.ctl(*command).stdout
        for paths in expected.values():
            assert f"({len(paths)}): " + ", ".join(paths).replace("\n", "\\n") + "\n" in shown
    assert by_reason(world.json("scan")["left_out"]) == left_out(world) == expected
    before = index_files(world)
    assert world.json("scan")["index"]["files"] == 2 and index_files(world) == before


def test_a_long_list_is_cut_and_says_by_how_much(wolf):
    for number in range(1003):
        wolf.write(f"art/{number:04}.png", "")
    assert "binary (1003): art/0000.png, art/0001.png, art/0002.png and 1000 more\n" in wolf.ctl("scan").stdout
    [group] = [group for group in wolf.json("scan")["left_out"] if group["reason"] == "binary"]
    assert (group["count"], len(group["paths"]), group["unlisted"]) == (1003, 1000, 3)


def test_the_daemons_partial_scans_agree_with_a_whole_one(wolf):
    wolf.write("src/a.py", SOURCE)
    wolf.write("other/logo.png", "")
    odd_name = os.fsdecode(b"src/\xff.py")
    steps = [
        (lambda: wolf.write("src/b.dat", "\0"), "binary", ["other/logo.png", "src/b.dat"]),
        (lambda: wolf.write("src/b.dat", "text"), "binary", ["other/logo.png"]),
        (lambda: wolf.write("src/.gitignore", "a.py\n"), "ignored", ["src/a.py"]),
        (lambda: wolf.write("src/node_modules/x.js", ""), "tooling", [".claude/", "src/node_modules/"]),
        (lambda: wolf.write(odd_name, ""), "name_not_text", ["src/\\xff.py"]),
        (lambda: (wolf.project / odd_name).unlink(), "name_not_text", None),
        (lambda: wolf.write("src/a.tmp", ""), "generated", ["src/a.tmp"]),
        (lambda: (wolf.project / "src/a.tmp").unlink(), "generated", None),
        (lambda: (wolf.project / "src").rename(wolf.project / "lib"), "ignored", ["lib/a.py"]),
        (lambda: (wolf.project / "lib/.gitignore").unlink(), "ignored", None),
        (lambda: wolf.write("other/pyvenv.cfg", ""), "binary", None),
        (lambda: wolf.write("dist/a.py", SOURCE), "build_output", ["dist/"]),
        (wolf.commit, "build_output", None),
    ]
    left_out(wolf)
    for change, reason, paths in steps:
        change()
        kept = left_out(wolf)
        assert kept.get(reason) == paths and kept == by_reason(wolf.json("scan")["left_out"])


def test_what_cannot_be_read_is_named_in_full(wolf):
    wolf.ctl("daemon", "stop")
    for name in ("a.py", "b.py"):
        wolf.write(name, SOURCE).chmod(0)
    scan = wolf.run("setpriv", "--bounding-set=-dac_override,-dac_read_search", wolf.bin / "wolfctl", "scan")
    assert "could not be read (2): a.py, b.py" in scan.stdout


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [
        ("dist", ["dist/", "web/dist/"]),
        ("dist/", ["dist/", "web/dist/"]),
        ("./dist", ["dist/"]),
        ("src/gen", ["src/gen/"]),
        ("**/gen", ["gen/", "src/gen/"]),
        ("src/**/*.py", ["src/gen/a.py"]),
        ("*.snap", ["src/a.snap"]),
    ],
)
def test_a_pattern_holds_for_what_git_tracks(wolf, pattern, excluded):
    names = ["dist/a.py", "web/dist/a.py", "gen/a.py", "src/gen/a.py"]
    for name in [*names, "src/a.snap"]:
        wolf.write(name, SOURCE)
    wolf.commit()
    assert is_indexed(wolf, "dist/a.py")
    wolf.configure(anatomy={"exclude_patterns": [pattern]})
    assert left_out(wolf)["exclude_patterns"] == excluded
    for name in names:
        assert is_indexed(wolf, name) != name.startswith(tuple(excluded))


def test_a_pattern_that_is_not_understood_is_named_and_the_others_hold(wolf):
    wolf.write("docs/a.py", SOURCE)
    wolf.configure(anatomy={"exclude_patterns": ["^gen$", "docs", "../up"]})
    for shown in (wolf.ctl("scan").stdout, "\n".join(wolf.json("status")["problems"])):
        assert all(f'"{bad}" in anatomy.exclude_patterns is not understood' in shown for bad in ("^gen$", "../up"))
    assert not is_indexed(wolf, "docs/a.py")


def test_openwolfs_own_list_hides_no_tracked_source_and_says_how_to(wolf):
    stock = json.loads((FIXTURES / "openwolf/dot-wolf/config.json").read_text())["openwolf"]["anatomy"]
    wolf.write("build/rules.py", SOURCE)
    wolf.commit()
    wolf.write("dist/a.py", SOURCE)
    wolf.configure(anatomy=stock)
    assert 'add "build/" to' in wolf.ctl("scan").stdout and 'add "build/" to' in wolf.ctl("status").stdout
    assert is_indexed(wolf, "build/rules.py") and not is_indexed(wolf, "dist/a.py")
    wolf.configure(anatomy={"exclude_patterns": [*stock["exclude_patterns"], "build/"]})
    assert "To leave it out" not in wolf.ctl("scan").stdout and not is_indexed(wolf, "build/rules.py")
    assert left_out(wolf)["exclude_patterns"] == ["build/"]
