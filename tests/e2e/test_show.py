"""`wolfctl show`: one definition, from the file as it is now."""

import json
import sys

import pytest

from support.results import Context, module
from support.world import REPOSITORY

JOBS = """\
import os


class Job:
    # Runs it once.
    @timed
    def run(self):
        return 1

    @property
    def size(self):
        return 2

    @size.setter
    def size(self, value):
        pass


def stop():
    pass
"""
RUN = "jobs.py:5-8 method Job.run\n5\t    # Runs it once.\n6\t    @timed\n7\t    def run(self):\n8\t        return 1\n"


@pytest.fixture
def jobs(wolf):
    wolf.write("jobs.py", JOBS)
    return wolf


def test_every_notation_gives_the_definition_with_its_comment(jobs):
    for target in ("run", "Job::run()", "jobs.py#Job.run", "jobs.py:run", "jobs.py:7", "jobs.py:8:9", "jobs.py:5-8"):
        assert jobs.ctl("show", target).stdout == RUN, target
    [shown] = jobs.json("show", "jobs.py:8")["definitions"]
    assert (shown["id"], shown["first_line"], shown["is_around_line"]) == ("jobs.py#Job.run", 5, True)
    assert shown["text"].splitlines() == JOBS.splitlines()[4:8]


def test_a_file_as_people_save_it_has_the_same_lines(wolf):
    (wolf.project / "a.ts").write_bytes(b"\xef\xbb\xbf/** Caf\xe9. */\r\nfunction brew() {\r\n\treturn 1;\r\n}")
    expected = "a.ts:1-4 function brew\n1\t/** Caf\ufffd. */\n2\tfunction brew() {\n3\t\treturn 1;\n4\t}\n"
    assert wolf.ctl("show", "brew").stdout == expected
    assert "\r" not in wolf.json("show", "brew")["definitions"][0]["text"]


def test_the_parts_of_one_thing_come_together_and_namesakes_are_listed(jobs):
    jobs.write("sum.h", "int sum(int a);\n")
    jobs.write("sum.c", "int sum(int a) {\n  return a;\n}\n")
    assert [one["id"] for one in jobs.json("show", "size")["definitions"]] == ["jobs.py#Job.size", "jobs.py#Job.size~2"]
    assert [one["path"] for one in jobs.json("show", "sum")["definitions"]] == ["sum.h", "sum.c"]
    for number in range(30):
        jobs.write(f"task{number}.py", f"class Task{number}:\n    def run(self): pass\n")
    done = jobs.ctl("show", "run", check=False)
    head, first, *_, last = done.stdout.splitlines()
    assert done.returncode == 1 and head.startswith("run has 31 definitions") and last.startswith("and 11 more")
    assert jobs.ctl("show", first.split()[0]).stdout == RUN


def test_an_unknown_name_loses_no_other_and_sets_the_exit_status(jobs):
    done = jobs.ctl("show", "absent", "run", "Job.run", check=False)
    assert (done.returncode, done.stdout) == (1, RUN) and "nothing is named absent" in done.stderr
    answer = json.loads(jobs.ctl("--json", "show", "absent", "stop", check=False).stdout)
    assert [one["target"] for one in answer["failed"]] == ["absent"] and len(answer["definitions"]) == 1


@pytest.mark.parametrize("place", ["running", "stopped", "sandbox"])
def test_it_is_right_straight_after_an_edit(jobs, place):
    jobs.ctl("scan")
    if place != "running":
        jobs.ctl("daemon", "stop")
    sandbox = ["unshare", "-rm", sys.executable, REPOSITORY / "tests/support/sandbox.py", jobs.wolf_home]

    def show(target):
        return jobs.run(*(sandbox if place == "sandbox" else []), jobs.bin / "wolfctl", "show", target, check=False)

    jobs.write("jobs.py", "def fresh(): pass\n" + JOBS.replace("return 1", "return 9").replace("stop", "halt"))
    jobs.write("new.py", "def newer(): pass\n")
    for target in ("Job.run", "jobs.py:9"):
        assert show(target).stdout.endswith("8\t    def run(self):\n9\t        return 9\n")
    assert show("fresh").stdout == "jobs.py:1-1 function fresh\n1\tdef fresh(): pass\n"
    assert show("newer").stdout == show("new.py:1").stdout == "new.py:1-1 function newer\n1\tdef newer(): pass\n"
    jobs.write("deploy", "#!/bin/sh\nship() { :; }\n")
    for target in ("ship", "deploy:ship", "deploy#ship", "deploy:2"):
        assert show(target).stdout.endswith("2\tship() { :; }\n"), target
    assert "nothing is named stop" in show("stop").stderr
    (jobs.project / "jobs.py").unlink()
    assert "nothing is named run" in show("run").stderr


def test_what_the_index_leaves_out_is_not_shown(jobs, tmp_path):
    jobs.write(".gitignore", "private.py\n")
    jobs.write("private.py", "def hidden(): return 'unlisted'\n")
    jobs.ctl("scan")
    jobs.ctl("daemon", "stop")
    outside = tmp_path / "outside.py"
    outside.write_text("def stop(): return 'unlisted'\n")
    (jobs.project / "jobs.py").unlink()
    (jobs.project / "jobs.py").symlink_to(outside)
    for target in ("hidden", "private.py:1", "stop", "jobs.py:1", f"{outside}:1"):
        done = jobs.ctl("show", target, check=False)
        assert done.returncode == 1 and "unlisted" not in done.stdout, target


def test_a_huge_definition_says_what_is_left_out_and_how_to_get_it(wolf):
    methods = "".join(f"    {line}\n" for line in module(375).splitlines())
    wolf.write("big.py", f"class Big:\n    '''Much.'''\n{methods}def long():\n" + "    step(1, 2, 3)\n" * 3000)
    outline = wolf.ctl("show", "Big").stdout
    assert "2\t    '''Much.'''\n[wolfd] Lines 3-3001 are left out" in outline and "def step_374(value)" in outline
    both = wolf.ctl("show", "Big", "long", "step_7").stdout
    assert len(both) < 24_000 and "-6003 are left out" in both and "step(value, 7, 5)" in both
    assert wolf.json("show", "Big")["definitions"][0]["text"].count("\n") == 3001


@pytest.mark.parametrize("command", ["wolfctl show long", "wolfctl show long && make -v >/dev/null"])
def test_the_governor_never_cuts_it_and_learns_of_it_only_from_the_result(wolf, command):
    wolf.configure(bash={"governor": {"families": {"unknown": "replace", "build": "replace"}}})
    wolf.write("a.py", "def long():\n" + "".join(f"    total = step(total, {n}, 'some words')\n" for n in range(400)))
    output = wolf.ctl("show", "long").stdout.strip("\n")
    assert Context(wolf, session_id="other").read("a.py").is_whole
    assert not Context(wolf, session_id="control").shell("./report", output).is_whole
    model = Context(wolf)
    assert model.shell(command, output).is_whole
    wolf.write("a.py", wolf.read("a.py").replace("total, 200,", "total, -200,"))
    assert "202\t    total = step(total, -200, 'some words')" in model.read("a.py").text
