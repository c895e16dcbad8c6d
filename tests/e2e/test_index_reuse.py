"""What an index takes from the project's others, and what it puts off in a large project."""

import contextlib
import shutil
import sqlite3

import pytest

from support.dashboard import Site
from support.world import eventually

MODULES = 6


@pytest.fixture
def branched(wolf):
    """`main` is checked out and indexed. `feature` changes one file, adds one and deletes one."""
    for number in range(MODULES):
        wolf.write(f"app/m{number}.py", f"from . import m0\ndef on_main_{number}(): pass\n")
    wolf.ctl("daemon", "stop")
    wolf.commit()
    wolf.git("checkout", "-qb", "feature")
    wolf.write("app/m1.py", "from . import added\ndef on_feature(): pass\n")
    wolf.write("app/added.py", "def added(): pass\n")
    wolf.git("rm", "-q", "app/m2.py")
    wolf.commit()
    wolf.git("checkout", "-q", "main")
    wolf.ctl("daemon", "start")
    assert parses(wolf) == MODULES
    return wolf


def parses(wolf, cwd=None):
    wolf.ctl("find", "anything", cwd=cwd)
    return wolf.json("status", cwd=cwd)["index"]["parsed"]


def answers(wolf, cwd=None):
    questions = (["find", "on main"], ["find", "on_feature"], ["find", "--file", "app/m1.py"], ["map"])
    answered = [wolf.json(*question, cwd=cwd) for question in questions]
    return answered, wolf.json("status", cwd=cwd)["index"] | {"parsed": None}


def answers_from_nothing(wolf, cwd=None):
    wolf.ctl("daemon", "stop")
    shutil.rmtree(wolf.wolf_home / "indexes")
    wolf.ctl("daemon", "start")
    return answers(wolf, cwd)


def add_worktree(wolf, branch):
    wolf.git("worktree", "add", "-q", "--detach", wolf.base / "second", branch)
    return wolf.base / "second"


def index_file(wolf):
    [path] = (wolf.wolf_home / "indexes").glob("*-v?.db")
    return path


@pytest.mark.parametrize(("branch", "differing"), [("main", 0), ("feature", 2)])
def test_a_new_worktree_parses_only_what_differs(branched, branch, differing):
    branched.write("untracked.py", "def on_main_only(): pass\n")
    branched.write("server.pem", "")
    parses(branched)
    second = add_worktree(branched, branch)
    assert parses(branched, second) == differing
    assert answers(branched, second) == answers_from_nothing(branched, second)


def test_switching_branches_parses_each_version_once_in_the_whole_project(branched):
    second = add_worktree(branched, "main")
    assert parses(branched, second) == 0
    for branch in ("feature", "main", "feature", "main"):
        branched.git("checkout", "-q", branch)
        assert parses(branched) == MODULES + 2
    branched.git("checkout", "-q", "feature", cwd=second)
    assert parses(branched, second) == 0
    assert answers(branched, second) == answers_from_nothing(branched, second)


@pytest.mark.parametrize("fault", ["overwritten", "cut short", "of another version"])
def test_an_index_that_cannot_be_trusted_lends_nothing(branched, fault):
    branched.ctl("daemon", "stop")
    path = index_file(branched)
    if fault == "of another version":
        path.rename(path.with_name(path.name.split("-v")[0] + "-v0.db"))
    else:
        path.write_bytes(b"damaged " * 1000 if fault == "overwritten" else path.read_bytes()[:8192])
    second = add_worktree(branched, "feature")
    branched.ctl("daemon", "start")
    assert parses(branched, second) == MODULES
    assert answers(branched, second) == answers_from_nothing(branched, second)


def test_a_folder_that_a_new_worktree_cannot_read_gets_no_entries_from_another(branched):
    second = add_worktree(branched, "main")
    (second / "app").chmod(0)
    unprivileged = ("setpriv", "--bounding-set=-dac_override,-dac_read_search")
    scan = branched.run(*unprivileged, branched.bin / "wolfctl", "scan", cwd=second)
    (second / "app").chmod(0o755)
    branched.ctl("daemon", "stop")
    assert "partial: app could not be read" in scan.stdout
    assert branched.json("find", "on_main_1", cwd=second)["hits"] == []


@pytest.fixture
def large(branched):
    for number in range(1000):
        branched.write(f"data/{number}.txt", "")
    branched.ctl("scan")
    parses(branched)
    return branched


def unlinked(wolf):
    with contextlib.closing(sqlite3.connect(f"file:{index_file(wolf)}?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM unlinked").fetchone()[0]


def test_in_a_large_project_imports_the_tree_and_the_map_follow_every_change(large):
    site = Site(large)
    large.write("app/m1.py", "from .deep import late\n")
    large.write("app/deep/late.py", "def arrived(): pass\n")
    assert large.json("find", "arrived")["hits"][0]["path"] == "app/deep/late.py"
    assert large.json("find", "--file", "app/m1.py")["imports"] == ["app/deep/late.py"]

    (large.project / "app/m3.py").unlink()
    assert {one["path"]: one["files"] for one in site.get("code/folder")["items"]}["app/"] == MODULES

    large.write("app/deep/late.py", "def arrived(): pass\ndef mapped(): pass\n")
    large.write("app/m0.py", "from .deep import late\n")
    assert large.json("map")["files"][0]["path"] == "app/deep/late.py"

    (large.project / "app/m4.py").rename(large.project / "app/m9.py")
    assert large.json("find", "on_main_4")["hits"][0]["path"] == "app/m9.py"
    status = large.json("status")["index"] | {"parsed": None}
    eventually(lambda: not unlinked(large))
    assert status == answers_from_nothing(large)[1]


def test_linking_that_a_stop_has_cut_off_is_named_and_then_made_up_for(large):
    large.ctl("daemon", "stop")
    with contextlib.closing(sqlite3.connect(index_file(large))) as db:
        db.executescript("DELETE FROM graph; INSERT INTO unlinked VALUES (0)")
    assert "from before the latest changes" in large.ctl("find", "--file", "app/m1.py").stderr
    large.ctl("daemon", "start")
    file = large.json("find", "--file", "app/m1.py")
    assert (file["imports"], file["stale"]) == (["app/m0.py"], [])


def test_a_folder_that_is_made_again_or_that_another_scan_let_in_is_watched(branched):
    shutil.rmtree(branched.project / "app")
    branched.write("app/m0.py", "def again(): pass\n")
    branched.write("build/rules.py", "def rule(): pass\n")
    parses(branched)
    branched.git("add", "build")
    branched.ctl("scan")
    for path in ("app/m0.py", "build/rules.py"):
        branched.write(path, "def changed(): pass\n")
        assert path in [hit["path"] for hit in branched.json("find", "changed")["hits"]]
