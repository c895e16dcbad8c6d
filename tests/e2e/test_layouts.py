"""Submodules, nested clones, bare repositories, worktrees, moves and reftable."""

import shutil

import pytest

from support.claude import call, run_claude
from support.logs import lines, reply
from support.results import flood
from support.world import context_of, eventually, replacement_of

RULE = "Never use `eval(`"


def repository(world, root, function):
    world.make_repository(root)
    world.write(f"src/{function}.py", f"def {function}(): pass\n", root)
    world.commit(cwd=root)
    return root


def found(world, name, **options):
    return sorted({hit["path"] for hit in world.json("find", name, **options)["hits"]})


def edit(world, file, cwd, text="eval(x)", event="PreToolUse", **fields):
    return world.edit(file, text, cwd=cwd, event=event, **fields)


def is_enrolled(world, folder, **options):
    return "not in an enrolled project" not in world.ctl("rule", "list", cwd=folder, check=False, **options).stderr


def sessions(world, **options):
    return sorted(session["id"] for session in world.json("handoff", "list", **options)["sessions"])


def work_in(world, cwd, session):
    world.hook("SessionStart", session=session, cwd=cwd, source="startup")
    world.hook("UserPromptSubmit", session=session, cwd=cwd, prompt=f"The task of {session}")


def arrival(world, cwd, session="next"):
    return context_of(world.send(world.payload("SessionStart", session=session, cwd=cwd, source="startup"), "codex"))


def nest(world, kind):
    library = repository(world, world.base / "library", "inner_helper")
    if kind == "submodule":
        world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "libs/inner")
    else:
        world.git("clone", "-q", library, "libs/inner")
    return world.project / "libs/inner"


@pytest.mark.parametrize("kind", ["submodule", "clone"])
def test_a_nested_repository_belongs_to_the_project_around_it(wolf, kind):
    cwd = nest(wolf, kind) / "src"
    wolf.rules(f"{RULE} (paths: libs/inner/**)")
    assert "libs/inner/src/a.py" in context_of(edit(wolf, cwd / "a.py", cwd))
    assert "600 matches" in replacement_of(wolf.bash("grep -rn needle src", flood(), cwd=cwd))
    assert found(wolf, "inner_helper", cwd=cwd) == ["libs/inner/src/inner_helper.py"]
    assert wolf.json("status", cwd=cwd)["project"] == str(wolf.project)
    assert wolf.git("status", "--porcelain", "--ignored", cwd=cwd) == ""


def test_init_in_a_nested_clone_makes_it_a_project_and_uninstall_there_leaves_the_outer_one(wolf):
    inner = nest(wolf, "clone")
    assert f"registered in {wolf.project} still run here" in wolf.ctl("uninstall", cwd=inner).stdout
    assert wolf.json("status")["problems"] == []
    assert wolf.json("init", cwd=inner / "src")["project"] == str(inner)
    assert found(wolf, "inner_helper", cwd=inner) == ["src/inner_helper.py"]
    wolf.ctl("scan")
    assert found(wolf, "inner_helper") == []


@pytest.mark.parametrize("parent", ["home", "above the home", "shared"])
def test_a_stray_wolf_folder_adopts_no_repository(world, parent):
    folder = {"home": world.home, "above the home": world.base, "shared": world.base / "tmp"}[parent]
    (folder / ".wolf").mkdir(parents=True)
    if parent == "shared":
        folder.chmod(0o1777)
    clone = repository(world, folder / "code/clone", "one")
    assert world.hook("SessionStart", cwd=clone) is None and not world.wolf_home.exists()
    assert not is_enrolled(world, clone)


def bare_clone(world, layout):
    """Two worktrees of a bare repository."""
    source, box = repository(world, world.project, "shared_helper"), world.base / "box"
    bare = {".bare": box / ".bare", ".git": box / ".git"}.get(layout, world.base / "store/repo.git")
    world.git("clone", "-q", "--bare", source, bare)
    if layout == ".bare":
        world.write(".git", "gitdir: ./.bare\n", box)
    box = bare if layout == "inside" else box
    for name in ("main", "feature"):
        world.git("worktree", "add", "-q", box / name, cwd=bare)
    return box / "main", box / "feature"


@pytest.mark.parametrize("layout", [".bare", ".git", "elsewhere", "inside"])
def test_the_worktrees_of_a_bare_clone_are_enrolled_together(world, layout):
    main, feature = bare_clone(world, layout)
    assert not is_enrolled(world, feature)
    world.ctl("init", cwd=main)
    world.ctl("rule", "add", RULE, cwd=main)
    world.write("src/new.py", "def only_here(): pass\n", feature)
    assert RULE in context_of(edit(world, feature / "a.py", feature / "src"))
    assert world.json("status", cwd=main)["events"] == 1
    assert (found(world, "only_here", cwd=feature), found(world, "only_here", cwd=main)) == (["src/new.py"], [])


def test_init_beside_the_bare_clone_enrols_its_worktrees_and_indexes_none_of_git(world):
    main, feature = bare_clone(world, ".bare")
    world.write("notes.md", "# Notes\n", main.parent)
    report = world.ctl("init", cwd=main.parent).stdout
    assert all(left_out in report for left_out in (".bare", "feature"))
    world.ctl("rule", "add", f"{RULE} (paths: src/**)", cwd=main.parent)
    assert world.json("status", cwd=main.parent)["index"]["files"] == 1
    assert found(world, "shared_helper", cwd=feature) == ["src/shared_helper.py"]
    for session, cwd in enumerate([main.parent, feature]):
        assert RULE in context_of(edit(world, feature / "src/a.py", cwd, session=str(session)))


def test_status_says_that_claude_needs_its_hooks_in_each_worktree_of_a_bare_clone(world):
    main, feature = bare_clone(world, ".bare")
    world.ctl("init", cwd=main)
    run_claude(world, [], cwd=feature)
    status = world.json("status", cwd=feature)
    assert status["events"] == 0 and "Run `wolfctl init`" in status["problems"][0]
    world.ctl("init", cwd=feature)
    run_claude(world, [], cwd=feature)
    assert world.json("status", cwd=feature)["events"] > 0


def test_a_git_directory_is_never_source_whatever_its_name(world):
    repository(world, world.project, "one")
    for name in ("mirror.git", "deep/backup"):
        world.git("clone", "-q", "--bare", ".", name)
    world.write("docs/HEAD", "A file like any other\n")
    world.ctl("init")
    assert world.json("status")["index"]["files"] == 2
    world.git("clone", "-q", "--bare", ".", world.base / "repo.git")
    assert "one of its worktrees" in world.ctl("init", cwd=world.base / "repo.git/hooks", check=False).stderr


def test_a_plain_folder_of_clones_is_indexed_by_each_clones_ignore_files(world):
    folder = world.base / "work"
    api, web = (repository(world, folder / name, f"{name}_entry") for name in ("api", "web"))
    world.git("worktree", "add", "-q", folder / "api-copy", cwd=api)
    world.git("worktree", "add", "-q", folder / "tool", cwd=repository(world, world.base / "tool", "tool_entry"))
    world.write(".gitignore", "first.py\n", api)
    world.write(".git/info/exclude", "second.py\n", web)
    (web / ".wolf").mkdir()
    for clone in (api, web):
        for name in ("first", "second"):
            world.write(f"{name}.py", "def probe(): pass\n", clone)
    world.ctl("init", cwd=folder)
    assert found(world, "probe", cwd=api) == ["api/second.py", "web/first.py"]
    entries = ["api/src/api_entry.py", "tool/src/tool_entry.py", "web/src/web_entry.py"]
    assert found(world, "entry", cwd=folder) == entries


def project_of(world, kind):
    """An enrolled folder, and how to move it."""
    repository(world, world.project, "one")
    if kind == "linked":
        world.git("worktree", "add", "-q", root := world.base / "linked")
    else:
        root = {"repository": world.project, "plain": world.base / "plain", "subfolder": world.project / "pkg"}[kind]
    world.write("pay.py", "def refund(): pass\n", root)
    (root / ".wolf").mkdir()
    world.ctl("init", cwd=root)
    return root, (lambda old, new: world.git("worktree", "move", old, new)) if kind == "linked" else shutil.move


@pytest.mark.parametrize("kind", ["repository", "plain", "subfolder", "linked"])
def test_sessions_a_packet_and_the_index_follow_a_move_there_and_back(world, kind):
    old, move = project_of(world, kind)
    work_in(world, old, "s1")
    world.ctl("handoff", "to", "codex", cwd=old)
    parsed = world.json("status", cwd=old)["index"]["parsed"]
    move(old, new := old.with_name("renamed"))
    status = world.json("status", cwd=new)
    assert status["problems"] == [] and status["index"]["parsed"] == parsed
    assert [f"{old}, which was moved here" in status["notes"][0], "A packet waits" in status["notes"][1]] == [True] * 2
    assert sessions(world, cwd=new) == ["s1"] and found(world, "refund", cwd=new) == ["pay.py"]
    assert world.json("status", "--all", cwd=new)["gone"] == []
    move(new, old)
    assert "The task of s1" in arrival(world, old) and "The task of s1" not in arrival(world, old, "later")
    assert not new.exists()


def test_a_packet_stays_with_its_project_when_another_takes_the_old_path(wolf):
    work_in(wolf, wolf.project, "s1")
    wolf.ctl("handoff", "to", "codex")
    moved = wolf.project.rename(wolf.base / "app-old")
    wolf.make_repository(wolf.project)
    wolf.ctl("init")
    assert "The task of s1" not in arrival(wolf, wolf.project) and sessions(wolf) == []
    assert "The task of s1" in arrival(wolf, moved, "another")


def test_a_copy_or_a_new_worktree_takes_nothing_away(wolf):
    wolf.commit()
    wolf.git("worktree", "add", "-q", gone := wolf.base / "gone")
    work_in(wolf, wolf.project, "s1")
    work_in(wolf, gone, "s2")
    wolf.git("worktree", "remove", "--force", gone)
    wolf.git("worktree", "add", "-q", new := wolf.base / "new")
    copy = shutil.copytree(wolf.project, wolf.base / "copy")
    assert [sessions(wolf, cwd=cwd) for cwd in (copy, new, wolf.project)] == [[], [], ["s1"]]


def test_a_move_is_followed_without_the_record_that_earlier_releases_lack(wolf):
    work_in(wolf, wolf.project, "s1")
    wolf.ctl("handoff", "to", "codex")
    wolf.kill_daemon()
    (wolf.project / ".git/wolfd-places.json").unlink()
    wolf.project = wolf.project.rename(wolf.base / "moved")
    assert sessions(wolf) == ["s1"] and "The task of s1" in arrival(wolf, wolf.project)


def test_logs_usage_and_original_files_follow_a_move(world):
    settings = "{ }"
    world.write(".claude/settings.local.json", settings)
    world.ctl("init")
    old = world.project

    def log(session):
        edited = {"type": "tool_use", "id": "t", "name": "Edit", "input": {"file_path": str(old / "pay.py")}}
        rows = [
            {"type": "user", "cwd": str(old), "message": {"content": f"The task of {session}"}},
            {"type": "assistant", "cwd": str(old), "message": {"content": [edited]}},
            reply(old, session) | {"sessionId": session},
        ]
        folder = "".join(c if c.isalnum() else "-" for c in str(old))
        world.write(f".claude/projects/{folder}/{session}.jsonl", lines(rows), world.home)

    log("imported")
    assert world.json("usage")["totals"]["requests"] == 1
    log("unread")
    world.project = old.rename(world.base / "moved")
    rows = world.json("usage", "--by", "worktree")["rows"]
    assert [(row["name"].rsplit("/")[-1], row["requests"]) for row in rows] == [("moved", 2)]
    assert sessions(world) == ["imported", "unread"]
    assert "Edit pay.py" in world.ctl("handoff", "read", "--session", "unread").stdout
    world.ctl("uninstall")
    assert world.read(".claude/settings.local.json") == settings


def record_of(wolf, cwd):
    """What the journal and the checkpoint say once a turn has ended there."""
    wolf.hook("Stop", cwd=cwd)
    wolf.ctl("status", cwd=cwd, check=False)
    journal = cwd / ".wolf/memory.md"
    restored = context_of(wolf.hook("SessionStart", cwd=cwd, source="compact"))
    return (journal.read_text() if journal.exists() else ""), restored


@pytest.mark.parametrize("place", [".claude/worktrees/x", "trees/x", "../x"])
@pytest.mark.parametrize("starts_there", [False, True])
@pytest.mark.parametrize("who", [{"agent_id": "a1"}, {}], ids=["subagent", "main"])
def test_an_edit_in_another_worktree_is_held_to_the_rules_and_is_not_the_parents(wolf, place, starts_there, who):
    repository(wolf, wolf.project, "one")
    wolf.git("worktree", "add", "-q", place)
    wolf.ctl("rule", "add", f"{RULE} (paths: src/**)")
    tree = (wolf.project / place).resolve()
    shutil.copy(wolf.project / ".wolf/cerebrum.md", tree / ".wolf")
    cwd = tree if starts_there else wolf.project
    work_in(wolf, wolf.project, "s1")
    assert "the edit of src/theirs.py adds" in context_of(edit(wolf, tree / "src/theirs.py", cwd, **who))
    edit(wolf, "src/ours.py", wolf.project, event="PostToolUse")
    edit(wolf, tree / "src/theirs.py", cwd, event="PostToolUse", **who)
    wolf.ctl("status", cwd=tree, check=False)
    assert sessions(wolf) == ["s1"]
    assert all("ours.py" in text and "theirs.py" not in text for text in record_of(wolf, wolf.project))
    assert wolf.rows("SELECT path FROM touches") == [("src/ours.py",)]


def test_a_session_that_moves_to_a_worktree_keeps_its_edits_there(wolf):
    wolf.commit()
    wolf.git("worktree", "add", "-q", tree := wolf.project / ".claude/worktrees/x")
    work_in(wolf, wolf.project, "s1")
    edit(wolf, tree / "moved.py", tree, event="PostToolUse")
    assert all("moved.py" in text for text in record_of(wolf, tree))
    assert (sessions(wolf, cwd=tree), sessions(wolf)) == (["s1"], [])


def test_a_real_subagent_in_its_own_worktree(world):
    repository(world, world.project, "one")
    world.ctl("init")
    world.ctl("rule", "add", f"{RULE} (paths: src/**)")
    steps = [
        call("Write", file_path=str(world.project / "ours.py"), content="x = 1\n"),
        call("Agent", description="Work", prompt="ELSEWHERE", isolation="worktree", run_in_background=False),
    ]
    theirs = [call("Write", file_path="src/theirs.py", content="eval(x)")]
    session = run_claude(world, steps, agents={"ELSEWHERE": theirs})
    assert list(world.project.glob(".claude/worktrees/*/src/theirs.py"))
    assert "the edit of src/theirs.py adds" in session.text(lane="ELSEWHERE")
    world.ctl("status")
    assert "ours.py" in (journal := world.read(".wolf/memory.md")) and "theirs.py" not in journal


@pytest.fixture(params=["files", "reftable"])
def diverged(request, world):
    """An enrolled repository whose branch `side` conflicts with `main`."""
    shutil.rmtree(world.project / ".git")
    world.git("init", "-qb", "main", f"--ref-format={request.param}")
    world.write("a.txt", "base")
    world.ctl("init")
    world.commit()
    for step, text in [(["-b", "side"], "side"), (["main"], "main"), (["main"], "later")]:
        world.git("checkout", "-q", *step)
        world.write("a.txt", text)
        world.commit()
    return world


@pytest.mark.parametrize("operation", ["cherry-pick side", "revert HEAD~", "merge side", "rebase side", "bisect start"])
def test_the_journal_waits_while_git_is_in_the_middle_of_something(diverged, operation):
    verb = operation.split()[0]
    diverged.git(*operation.split(), check=False)
    diverged.edit("during.py", "x = 1", event="PostToolUse")
    assert "during.py" not in record_of(diverged, diverged.project)[0]
    diverged.git(verb, "reset" if verb == "bisect" else "--abort")
    assert "during.py" in record_of(diverged, diverged.project)[0]


def test_a_fix_that_leaves_with_a_checkout_is_kept_and_one_that_is_deleted_is_not(diverged):
    def add(error):
        return diverged.json("bug", "add", "--error", error, "--fix", "Mend it")["id"]

    diverged.git("checkout", "-q", "side")
    add("Widget exploded")
    diverged.ctl("bug", "remove", add("Gadget imploded"))
    diverged.commit()
    diverged.git("checkout", "-q", "main")
    diverged.ctl("status")
    diverged.ctl("daemon", "restart")
    assert "Mend it" in context_of(diverged.fail("make", "Widget exploded"))
    assert diverged.fail("make", "Gadget imploded") is None


def test_a_packet_knows_the_branch_and_notices_a_commit(diverged):
    work_in(diverged, diverged.project, "s1")
    exported = diverged.json("handoff", "export", "--to", "codex")
    assert exported["packet"]["repo"]["branch"] == "main"
    diverged.git("commit", "-qm", "Empty", "--allow-empty")
    assert "HEAD moved" in diverged.json("handoff", "inspect", exported["id"])["drift"][0]


def test_no_answer_waits_for_git_under_reftable(world):
    shutil.rmtree(world.project / ".git")
    world.git("init", "-qb", "main", "--ref-format=reftable")
    world.ctl("init")
    world.ctl("bug", "add", "--error", "Widget exploded", "--fix", "Mend it")
    world.ctl("daemon", "stop")
    gate, asked = world.base / "gate", world.base / "asked"
    script = f'#!/bin/sh\ntouch {asked}\nuntil [ -e {gate} ]; do sleep 0.05; done\nexec {shutil.which("git")} "$@"\n'
    world.write("tools/git", script, world.base).chmod(0o755)
    world.ctl("daemon", "start", cwd=world.base, env={"PATH": f"{world.base}/tools:{world.env['PATH']}"})
    assert "Mend it" in context_of(world.fail("make", "Widget exploded"))
    eventually(asked.exists)
    gate.touch()
    world.ctl("status")
    assert "gave no answer" not in world.daemon_log()
