"""What of the index is committed, when it changes, and how a project of an earlier format moves to it."""

import json

import pytest

from support.team import Clone, start_project

ANATOMY, FULL, JOURNAL = ".wolf/anatomy.md", ".wolf/anatomy-index.json", ".wolf/memory.md"
FILES = {"src/bills.py": "def split(): pass\ndef merge():\n    return 1\n", "README.md": "# Bill splitter\n"}
KEY = "9f86d081884c7d659a2feaa0c55ad015"


@pytest.fixture
def project(world):
    return start_project(world, FILES)


@pytest.fixture(params=["listing", "full"])
def in_either_format(project, request):
    if request.param == "full":
        project.ctl("migrate", "--openwolf")
    project.git("add", "-f", JOURNAL)
    project.commit()
    return project


def committed_text(project):
    project.git("add", ".wolf")
    names = project.git("ls-files", ".wolf").split()
    return "".join(project.read(name) for name in names)


def test_a_new_project_commits_a_line_for_each_file_and_no_journal(project):
    assert project.listed() == [("README.md", "Bill splitter"), ("src/bills.py", "Defines merge, split")]
    assert {FULL, JOURNAL}.isdisjoint(project.git("ls-files").split()) and not (project.root / FULL).exists()
    assert project.copy("teammate").changes() == []


def test_editing_a_function_changes_nothing_in_wolf(project):
    project.agent_turn({"src/bills.py": "def split():\n    return [1, 2, 3, 4]\ndef merge(): pass\ndef add(): pass\n"})
    project.ctl("scan")
    assert project.changes() == [" M src/bills.py"]
    assert "Defines split" in project.ctl("find", "--file", "src/bills.py")


def test_a_line_that_earlier_releases_write_stays_until_the_file_describes_itself(project):
    project.write("Cart.kt", "package shop\n")
    project.commit()
    project.ctl("scan")
    for text, description in [
        ("package shop\n\nclass Cart\n", "KT file"),
        ("// Holds what is bought.\npackage shop\n\nclass Cart\n", "Holds what is bought."),
    ]:
        project.write("Cart.kt", text)
        project.ctl("scan")
        assert ("Cart.kt", description) in project.listed()


def test_an_agents_new_and_deleted_files_are_followed_and_the_rest_waits_for_a_scan(project):
    project.write("by_hand.py", "# Written by a person\n")
    project.write("README.md", "# Shared bills\n")
    project.commit()
    project.agent_turn({"src/new.py": "# Rounds cents\n", "src/bills.py": None})
    assert project.listed() == [("README.md", "Bill splitter"), ("src/new.py", "Rounds cents")]
    project.ctl("scan")
    assert [description for _, description in project.listed()] == [
        "Shared bills",
        "Written by a person",
        "Rounds cents",
    ]


def test_a_description_is_a_persons_in_every_clone(project):
    project.describe("src/bills.py", "The billing core")
    project.commit()
    teammate = project.copy("teammate")
    teammate.write("src/bills.py", "# Something else\n")
    teammate.ctl("scan")
    assert teammate.changes() == [" M src/bills.py"] and "src/bills.py" in teammate.ctl("find", "billing core")


def test_a_scratch_files_line_goes_with_the_next_turn_and_a_stranded_description_is_named(project):
    project.agent_turn({"scratch.py": "x = 1\n"})
    project.git("clean", "-qf")
    project.agent_turn({"README.md": "# Bills\n"})
    assert project.changes() == [" M README.md"]
    project.describe("README.md", "Start here")
    project.git("mv", "README.md", "INTRO.md")
    assert "what is not here: README.md" in str(project.world.json("status")["notes"])


def test_a_sparse_checkout_keeps_the_lines_of_what_it_leaves_out(project):
    project.git("sparse-checkout", "set", ".wolf")
    project.ctl("scan")
    assert not (project.root / "src").exists() and project.changes() == []


@pytest.mark.parametrize("step", [["commit", "-qm", "Work"], ["stash"]])
def test_work_that_git_has_taken_before_the_turn_ends_leaves_the_tree_clean(in_either_format, step):
    project = in_either_format
    project.write("src/new.py", "x = 1\n")
    project.write("src/bills.py", "y = 2\n")
    project.report_writes(["src/new.py", "src/bills.py"], "s")
    project.git("add", "-A")
    project.git(*step)
    for event in ("Stop", "SessionEnd", "SessionStart"):
        project.event(event, "s")
    assert project.changes() == []
    project.agent_turn({"README.md": "# Later\n"}, "s")
    assert "src/new.py" in project.read(JOURNAL)


def test_a_commit_that_overtakes_the_write_has_it_taken_back(world):
    # This git commits the work just after it has told the daemon that the work is unstaged.
    script = '#!/bin/sh\n/usr/bin/git "$@" || exit\ncase "$*" in *--modified*) [ -e .git/race ] && rm .git/race && '
    script += "/usr/bin/git add -A && /usr/bin/git commit -qm Raced;; esac\nexit 0\n"
    world.write("tools/git", script, root=world.base).chmod(0o755)
    world.env["PATH"] = f"{world.base}/tools:{world.env['PATH']}"
    project = start_project(world, FILES)
    project.write(".git/race", "")
    project.agent_turn({"src/new.py": "x = 1\n"})
    assert "Raced" in project.git("log", "-1") and project.changes() == []


def test_nothing_secret_is_listed_and_find_still_covers_untracked_files(in_either_format):
    project = in_either_format
    project.write("token.txt", "plain words of a secret\n")
    project.write("scratch.py", "def only_here(): pass\n")
    padding = "".join(f"def step_{number}(value):\n    return value + {number}\n" for number in range(250))
    project.agent_turn(
        {
            "src/client.py": f'# Signs with {KEY}\ndef connect(key: str = "correct-horse"): pass\n{padding}',
            "pass.txt": "hunter2pass\n",
        }
    )
    project.ctl("scan")
    text = committed_text(project)
    assert "client.py" in text and "scratch.py" in project.ctl("find", "only_here")
    assert [word for word in (KEY, "correct-horse", "hunter2", "token.txt", "scratch.py") if word in text] == []


@pytest.mark.parametrize("command", ["scan", "migrate"])
def test_what_an_earlier_release_leaked_goes_with_the_next_scan_or_the_migration(project, command):
    project.write("token.txt", "plain words of a secret\n")
    project.git("add", "token.txt")
    project.ctl("migrate", "--openwolf")
    project.git("rm", "-q", "--cached", "token.txt")
    document = json.loads(project.read(FULL))
    del document["files"]["README.md"]["generated"]
    document["files"]["README.md"]["description"] = f"Signs with {KEY}"
    project.write(FULL, document)
    project.ctl(command)
    assert [word for word in (KEY, "token.txt") if word in committed_text(project)] == []


def test_a_file_that_is_taken_out_of_git_leaves_the_listing(project):
    project.git("rm", "-q", "--cached", "README.md")
    project.ctl("scan")
    assert [path for path, _ in project.listed()] == ["src/bills.py"]


def test_a_private_project_leaves_git_status_empty(world):
    project = Clone(world, world.project)
    for name, text in {**FILES, "GEMINI.md": "Theirs.\n", ".codex/hooks.json": "{}\n"}.items():
        project.write(name, text)
    project.commit()
    said = project.ctl("init", "--private", "--agent", "all", "--mcp")
    assert "GEMINI.md is tracked" in said and ".codex/hooks.json is tracked" in said and project.changes() == []
    project.add_rule("Never use `eval`.")
    project.agent_turn({"src/new.py": "x = 1\n"})
    for command in (["scan"], ["update"], ["init", "--agent", "all"]):
        project.ctl(*command)
    assert project.changes() == ["?? src/new.py"]
    project.ctl("uninstall")
    assert project.changes() == ["?? src/new.py"] and "AGENTS.md" not in project.read(".git/info/exclude")


def test_a_private_project_names_what_a_gitignore_lets_in_again(world):
    world.write(".gitignore", "*\n!*/\n!*.md\n")
    assert ".wolf/cerebrum.md" in world.ctl("init", "--private").stdout.split("shows these all the same")[1]


def test_a_private_clone_leaves_the_teams_own_files_alone(project):
    project.git("clone", "-q", project.root, project.world.base / "guest")
    guest = Clone(project.world, project.world.base / "guest")
    guest.ctl("init", "--private")
    guest.agent_turn({"src/new.py": "x = 1\n"})
    guest.ctl("scan")
    assert guest.changes() == ["?? src/new.py"]


def test_openwolfs_project_keeps_its_format_until_a_person_migrates_it(world):
    world.copy_openwolf_sample()
    world.commit()
    project = Clone(world, world.project)
    project.ctl("init")
    project.ctl("scan")
    project.commit()
    before = json.loads(project.read(FULL))
    by_hand = {path: entry["description"] for path, entry in before["files"].items() if entry["source"] == "md-import"}
    notes = [*before.get("preamble", []), *(line for lines in before.get("rawLines", {}).values() for line in lines)]
    assert by_hand and notes and "wolfctl migrate" in str(world.json("status")["notes"])
    assert "would remove" in project.ctl("migrate", "--dry-run") and project.changes() == []

    project.ctl("migrate")
    project.commit()
    assert FULL not in project.git("ls-files") and "migrate" not in str(world.json("status")["notes"])
    assert by_hand.items() <= set(project.listed()) and all(note in project.read(ANATOMY) for note in notes)
    assert "already" in project.ctl("migrate") and project.changes() == []

    project.ctl("migrate", "--openwolf")
    project.commit()
    assert FULL in project.git("ls-files") and "migrate" not in str(world.json("status")["notes"])
    assert all(words in project.read(FULL) and words in project.read(ANATOMY) for words in by_hand.values())
    assert all(note in project.read(ANATOMY) for note in notes)


def test_what_an_earlier_release_writes_beside_a_listing_does_no_harm(project):
    # With `max_files` at 0 it keeps every line as a note, and adds only its header and its own ignored file.
    assert json.loads(project.read(".wolf/config.json"))["openwolf"]["anatomy"]["max_files"] == 0
    header = "> Auto-maintained by OpenWolf. Last scanned: 2026-01-01T00:00:00.000Z\n> Files: 0 tracked | Anatomy hits: 0 | Misses: 0\n\n"
    project.replace(ANATOMY, "# anatomy.md\n\n", f"# anatomy.md\n\n{header}")
    project.write(FULL, {"version": 1, "meta": {}, "files": {}, "preamble": ["Stale"]})
    assert project.changes() == [f" M {ANATOMY}"]
    project.commit()
    project.ctl("scan")
    assert project.changes() == [] and len(project.listed()) == 2
