"""What goes into the index, and how it stays fresh."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest

from support.world import context_of, eventually


def hits(wolf, query, **options):
    return [f"{hit['path']}:{hit['start']}" for hit in wolf.json("find", query, **options)["hits"]]


def indexed(wolf):
    wolf.ctl("find", "anything")
    return {row[0] for row in index_rows(wolf, "SELECT path FROM files WHERE NOT hidden")}


def index_rows(wolf, sql):
    [path] = (wolf.wolf_home / "indexes").glob("*-v?.db")
    with contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchall()


def parses(wolf):
    wolf.ctl("find", "anything")
    return wolf.json("status")["index"]["parsed"]


def stamps(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: path.stat().st_mtime_ns for path in files if not path.name.endswith("-shm")}


def test_x1_ignored_generated_secret_and_foreign_files_stay_out(world):
    kept = {".gitignore", "pkg/.gitignore", "pkg/kept.py", "build/rules.py", "src/credentials.py"}
    for name in kept | {"pkg/local.py", "top.log", "odd-env/lib.py", "deploy.pem", ".env.local", "yarn.lock"}:
        world.write(name, "def name(): pass\n")
    for name in (".claude/agent.py", "a.min.js", "node_modules/x/index.js", "secrets.json"):
        world.write(name, "x = 1\n")
    world.write(".gitignore", "*.log\n")
    world.write("pkg/.gitignore", "local.py\n")
    world.write("odd-env/pyvenv.cfg", "home = /usr\n")
    world.write("deploy_key", "-----BEGIN OPENSSH PRIVATE KEY-----\n")
    world.write("blob.dat", "\0\1\2")
    world.write("bundle.js", "f();" * 2000)
    world.commit()
    world.write("dist/out.js", "function built() {}\n")
    world.git("worktree", "add", "-q", "inner")
    (world.project / "link.py").symlink_to(world.write("outside.py", "x = 1\n", root=world.base))
    world.ctl("init")
    assert indexed(world) == kept


def test_an_entry_has_a_description_an_estimate_nested_symbols_and_resolved_imports(world):
    world.write("tsconfig.json", '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}, /* lenient */}')
    world.write("packages/ui/package.json", {"name": "@app/ui", "main": "dist/index.js"})
    world.write("packages/ui/src/index.ts", "export const button = 1;\n")
    world.write("src/money.ts", "export const cents = 100;\n")
    source = (
        "// Copyright 2020 Someone. All rights reserved.\n\n/** Totals a basket. More words. */\n"
        "import {cents} from '@/money';\nimport {button} from '@app/ui';\n"
        "export class Basket {\n  total(tax: number): number {\n    function round() {}\n    return 1;\n  }\n}\n"
    )
    world.write("src/basket.ts", source)
    world.write("notes.md", "# Release notes\n\n" + "word " * 80)
    world.ctl("init")
    entry = world.json("find", "--file", "basket.ts", cwd=world.project / "src")
    assert (entry["description"], entry["tokens"]) == ("Totals a basket.", -(-len(source) // 3.5))
    assert entry["imports"] == ["packages/ui/src/index.ts", "src/money.ts"]
    assert [(s["kind"], s["name"], s["start"], s["end"]) for s in entry["symbols"]] == [
        ("class", "Basket", 6, 11),
        ("method", "total", 7, 10),
        ("function", "round", 8, 8),
    ]
    assert "7-10 method total(tax: number): number" in world.ctl("find", "--file", "src/basket.ts").stdout
    notes = world.json("find", "--file", "notes.md")
    assert (notes["description"], notes["tokens"]) == ("Release notes", 105)


@pytest.mark.parametrize(
    ("importer", "statement", "target", "manifest"),
    [
        ("src/app/a.py", "from . import b", "src/app/b.py", {}),
        ("tests/t.py", "from app.b import x", "src/app/b.py", {}),
        ("main.go", 'package m\nimport "x.org/m/lib"', "lib/l.go", {"go.mod": "module x.org/m"}),
        ("a/src/lib.rs", "use my_b::{c::D};", "b/src/c.rs", {"b/Cargo.toml": '[package]\nname = "my-b"'}),
        ("src/a/A.java", "import org.b.B;", "src/org/b/B.java", {}),
        ("a.rb", "require 'gem/b'", "lib/gem/b.rb", {}),
        ("a.php", "<?php use App\\B;", "src/B.php", {"composer.json": {"autoload": {"psr-4": {"App\\": "src/"}}}}),
        ("src/a.c", '#include "b.h"', "include/b.h", {}),
        ("A.cs", "using Shop.Models;", "Models/B.cs", {}),
    ],
)
def test_imports_resolve_in_every_language(world, importer, statement, target, manifest):
    for name, text in {importer: statement + "\n", target: "\n", **manifest}.items():
        world.write(name, text)
    world.ctl("init")
    assert world.json("find", "--file", importer)["imports"] == [target]


def test_every_change_is_seen_by_the_next_query_and_one_edit_parses_one_file(world):
    for number in range(5):
        world.write(f"src/m{number}.py", f"def old_{number}(): pass\n")
    world.commit()
    world.ctl("init")
    assert parses(world) == 5
    for round in range(10):
        world.write("src/m0.py", "\n" * round + "def moving(): pass\n")
        assert hits(world, "moving") == [f"src/m0.py:{round + 1}"]
    assert parses(world) == 15
    world.write("new/deep/file.py", "def arrived(): pass\n")
    assert hits(world, "arrived") == ["new/deep/file.py:1"]
    (world.project / "new").rename(world.project / "moved")
    assert hits(world, "arrived") == ["moved/deep/file.py:1"]
    world.write("moved/deep/file.py", "\ndef arrived(): pass\n")
    assert hits(world, "arrived") == ["moved/deep/file.py:2"]
    world.write(".gitignore", "moved/\n")
    world.git("checkout", "src")
    assert hits(world, "arrived") == [] and hits(world, "old_0") == ["src/m0.py:1"]


def test_x5_an_idle_dirty_tree_parses_and_writes_nothing(wolf):
    wolf.write("a.py", "def one(): pass\n")
    wolf.ctl("scan")
    before = parses(wolf), stamps(wolf.wolf_home / "indexes", wolf.project)
    wolf.write(".wolf/cache/scratch", "ours").unlink()
    for command in (["scan"], ["scan", "--check"], ["map"], ["daemon", "restart"]):
        wolf.ctl(*command)
    assert (parses(wolf), stamps(wolf.wolf_home / "indexes", wolf.project)) == before


def test_check_writes_nothing_and_fails_when_stale(wolf):
    wolf.ctl("daemon", "stop")
    wolf.write("a.py", "def one(): pass\n")
    before = stamps(wolf.wolf_home, wolf.project)
    check = wolf.ctl("scan", "--check", check=False)
    assert check.returncode == 1 and "a.py" in check.stdout and stamps(wolf.wolf_home, wolf.project) == before
    wolf.ctl("scan")
    (wolf.project / "a.py").touch()
    assert "fresh" in wolf.ctl("scan", "--check").stdout


def test_x2_an_unreadable_folder_keeps_its_entries_and_makes_the_index_partial(wolf):
    wolf.write("locked/a.py", "def hidden_away(): pass\n")
    wolf.commit()
    wolf.ctl("scan")
    wolf.ctl("daemon", "stop")
    (wolf.project / "locked").chmod(0)
    scan = wolf.run("setpriv", "--bounding-set=-dac_override,-dac_read_search", wolf.bin / "wolfctl", "scan")
    (wolf.project / "locked").chmod(0o755)
    assert "partial: locked could not be read" in scan.stdout
    found = wolf.ctl("find", "hidden_away")
    assert "locked/a.py" in found.stdout and "partial" in found.stderr
    assert "locked/a.py" in wolf.read(".wolf/anatomy.md")
    assert "partial" not in wolf.ctl("scan").stdout


def test_x2_a_killed_scan_leaves_a_partial_index_that_the_next_completes(wolf):
    wolf.write("kept.py", "def kept(): pass\n")
    wolf.ctl("scan")
    wolf.ctl("daemon", "stop")
    for number in range(300):
        wolf.write(f"many/m{number}.py", f"def f{number}(a): return a + 1\n" * 1500)
    with subprocess.Popen([wolf.bin / "wolfctl", "scan"], cwd=wolf.project, env=wolf.env) as scan:
        eventually(lambda: "not finished" in index_rows(wolf, "SELECT value FROM meta")[0][0])
        os.kill(worker := int(Path(f"/proc/{scan.pid}/task/{scan.pid}/children").read_text()), signal.SIGSTOP)
        during = wolf.json("status")
        os.kill(worker, signal.SIGKILL)
    assert "A scan is running" in str(during["notes"]) and "partial" not in str(during["problems"])
    assert "The index is partial" in str(wolf.json("status")["problems"])
    found = wolf.ctl("find", "kept")
    assert scan.returncode == 1 and "kept.py" in found.stdout and "partial" in found.stderr
    assert wolf.json("scan")["index"] | {"root_hash": "", "parsed": 0} == {
        "files": 301,
        "root_hash": "",
        "partial": None,
        "parsed": 0,
    }


def test_x3_a_file_that_stalls_the_parser_is_named_and_not_tried_again(world):
    world.write("stall.ts", "a < b, (\n" * 110_000)
    world.write("huge.py", "def in_huge(): pass\n" * 60_000)
    world.write("fine.ts", "function fine() {}\n")
    world.ctl("init")
    status = world.json("status")["index"]
    assert status["unparsed"] == {"stall.ts": "it took too long to parse", "huge.py": "it is over 1 MiB"}
    assert hits(world, "fine") == ["fine.ts:1"] and hits(world, "huge.py") == ["huge.py:1"]
    assert world.json("scan")["updated"] == 0


def test_x4_without_file_watches_queries_check_metadata_and_status_says_so(world):
    for number in range(12):
        world.write(f"folder{number}/a.py", "x = 1\n")
    small = world.make_repository(world.base / "small")
    limited = f"echo 6 > /proc/sys/user/max_inotify_watches && {world.bin}/wolfctl daemon start"
    world.run("unshare", "-Ur", "sh", "-c", limited)
    for root in (world.project, small):
        world.ctl("init", cwd=root)
        world.ctl("find", "x", cwd=root)
        world.write("late.py", "def late(): pass\n", root=root)
        assert hits(world, "late", cwd=root) == ["late.py:1"]
    assert "cannot be watched" in world.ctl("status", check=False).stdout
    assert "cannot be watched" not in world.ctl("status", check=False, cwd=small).stdout


def test_x6_each_worktree_has_its_own_line_ranges(wolf):
    wolf.write("a.py", "def shared(): pass\n")
    wolf.commit()
    other = wolf.base / "other"
    wolf.git("worktree", "add", "-q", other)
    wolf.write("a.py", "\n\ndef shared(): pass\n", root=other)
    assert (hits(wolf, "shared"), hits(wolf, "shared", cwd=other)) == (["a.py:1"], ["a.py:3"])


def test_a_damaged_index_is_rebuilt(wolf):
    wolf.write("a.py", "def one(): pass\n")
    wolf.ctl("daemon", "stop")
    for path in (wolf.wolf_home / "indexes").glob("*.db*"):
        path.write_bytes(b"damaged " * 1000)
    wolf.ctl("daemon", "start")
    assert hits(wolf, "one") == ["a.py:1"]


def test_the_full_format_changes_only_after_an_agents_turn_and_only_where_needed(world):
    for name in "abc":
        world.write(f"src/{name}.py", f"def {name}(): pass\n")
    world.configure(anatomy={"max_files": 2, "openwolf_format": True})
    world.git("add", "src")
    world.ctl("init")
    world.commit()
    before = json.loads(world.read(".wolf/anatomy-index.json"))
    assert list(before["files"]) == ["src/a.py", "src/b.py"] and hits(world, "c") == ["src/c.py:1"]
    assert "- `a.py` — Defines a (~4 tok)" in world.read(".wolf/anatomy.md")
    path = world.write("src/a.py", "def renamed(): pass\n")
    world.hook("Stop")
    assert hits(world, "renamed") and world.git("status", "--porcelain") == " M src/a.py\n"

    edit = ("PostToolUse", "Write", {"file_path": str(path), "content": ""}, {})
    merging = world.write(".git/MERGE_HEAD", world.git("rev-parse", "HEAD"))
    world.tool(*edit)
    world.hook("Stop")
    assert hits(world, "renamed") and "renamed" not in world.read(".wolf/anatomy.md")
    merging.unlink()
    world.tool(*edit)
    assert context_of(world.hook("Stop")) == ""
    eventually(lambda: "Defines renamed" in world.read(".wolf/anatomy.md"))
    assert json.loads(world.read(".wolf/anatomy-index.json"))["files"]["src/b.py"] == before["files"]["src/b.py"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("is_full", [False, True])
def test_descriptions_and_notes_written_by_hand_survive(world, newline, is_full):
    world.write("src/a.py", "def a(): pass\n")
    world.commit()
    world.configure(anatomy={"openwolf_format": is_full})
    world.ctl("init")
    edited = world.read(".wolf/anatomy.md").replace("Defines a", "The billing core")
    world.write(".wolf/anatomy.md", f"Read me first.\n\n{edited}Fragile.\n".replace("\n", newline))
    for source in ("def b(): pass\n", "def c(): pass\n"):
        world.write("src/a.py", source)
        world.ctl("scan")
    assert hits(world, "billing") == ["src/a.py:1"]
    (world.project / "src/a.py").unlink()
    world.ctl("scan")
    assert all(text in world.read(".wolf/anatomy.md") for text in ("The billing core", "Read me first.", "Fragile."))


def test_an_anatomy_file_in_conflict_is_left_alone_and_named(wolf):
    conflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"
    wolf.write(".wolf/anatomy.md", conflict)
    wolf.write("a.py", "def one(): pass\n")
    assert wolf.ctl("scan", check=False).returncode == 1 and wolf.read(".wolf/anatomy.md") == conflict
    assert hits(wolf, "one") and "merge conflict" in wolf.ctl("status", check=False).stdout
