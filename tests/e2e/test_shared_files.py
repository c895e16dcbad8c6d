"""Files in .wolf/ that other programs use at the same time, and files and programs that never answer."""

import collections
import contextlib
import fcntl
import json
import os
import re
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.world import eventually

RULES, JOURNAL, BUGS = ".wolf/cerebrum.md", ".wolf/memory.md", ".wolf/buglog.json"
# Each file, and the command that adds a text to it.
WRITERS = {
    RULES: lambda text: ("rule", "add", f"Never use `{text}`."),
    JOURNAL: lambda text: ("memory", "log", "--summary", text),
    BUGS: lambda text: ("bug", "add", "--error", text, "--fix", "Try again"),
}


def counts(pattern, text):
    return collections.Counter(re.findall(pattern, text))


def each_once(names):
    return collections.Counter(names)


@contextlib.contextmanager
def appending(wolf, name, label):
    """A shell that appends numbered lines with >>. The list that this yields gets them once the shell has ended."""
    script = """
        n=0
        until [ -e "$2" ]; do
            echo "- $1-$n" >> "$0"; n=$((n + 1))
            read -t 0.001 -u 3 || :
        done 3<> <(:)
        echo $n
    """
    stop, written = wolf.base / f"stop-{label}", []
    command = ["bash", "-c", script, wolf.project / name, label, stop]
    shell = subprocess.Popen(command, env=wolf.environment(), stdout=subprocess.PIPE)
    try:
        yield written
    finally:
        stop.touch()
        written += [f"{label}-{number}" for number in range(int(shell.communicate()[0]))]


@pytest.mark.parametrize("name", [RULES, JOURNAL])
def test_lines_appended_during_our_edits_are_neither_lost_nor_doubled(wolf, name):
    # Under a heading of their own, so that the test does not spend its time on parsing them as rules.
    wolf.write(name, wolf.read(name) + "\n## Scratch\n\n```\n```\n")
    ours = [f"ours-{number}" for number in range(30)]
    with appending(wolf, name, "left") as left, appending(wolf, name, "right") as right:
        for text in ours:
            wolf.ctl(*WRITERS[name](text))
    assert left and right
    assert counts(r"(?:left|right|ours)-\d+", wolf.read(name)) == each_once(left + right + ours)
    assert not list((wolf.project / ".wolf").glob("*.tmp"))


@pytest.mark.parametrize("name", [RULES, JOURNAL])
def test_an_append_that_opened_the_file_before_our_edit_is_kept(wolf, name):
    with ThreadPoolExecutor() as pool:
        with open(wolf.project / name, "a") as appender:
            edit = pool.submit(wolf.ctl, *WRITERS[name]("ours"))
            time.sleep(0.5)
            appender.write("- theirs\n")
        edit.result()
    assert counts(r"\b(?:ours|theirs)\b", wolf.read(name)) == each_once(["ours", "theirs"])


def test_an_overwrite_that_is_half_done_is_waited_for(wolf):
    theirs = json.dumps({"bugs": [{"id": "bug-1", "error_message": "theirs", "fix": "By hand"}]}, indent=2)
    with ThreadPoolExecutor() as pool:
        with open(wolf.project / BUGS, "w") as overwriter:
            edit = pool.submit(wolf.ctl, *WRITERS[BUGS]("ours"))
            time.sleep(0.5)
            overwriter.write(theirs)
        edit.result()
    assert [bug["error_message"] for bug in json.loads(wolf.read(BUGS))["bugs"]] == ["theirs", "ours"]


def test_a_file_that_stays_open_for_writing_is_left_to_its_writer(wolf):
    before = wolf.read(RULES)
    with open(wolf.project / RULES, "a") as appender:
        refused = wolf.ctl(*WRITERS[RULES]("ours"), check=False)
        appender.write("- theirs\n")
    assert refused.returncode == 1 and "another program has it open for writing" in refused.stderr
    assert wolf.read(RULES) == before + "- theirs\n"


@pytest.mark.parametrize("saving", ["in place", "by rename"])
def test_no_save_of_an_editor_is_undone_by_our_edits(wolf, saving):
    path, is_done = wolf.project / RULES, threading.Event()

    def save_again_and_again():
        """Returns the saves that were gone again a moment later."""
        undone, number = [], 0
        while not is_done.is_set():
            number += 1
            text = f"## Do-Not-Repeat\n\n- Save number {number}.\n"
            if saving == "in place":
                path.write_text(text)
            else:
                os.replace(wolf.write(".wolf/editor.swap", text), path)
            time.sleep(0.03)
            with wolfs_lock(wolf):
                if f"Save number {number}." not in path.read_text():
                    undone.append(number)
        return undone

    with ThreadPoolExecutor() as pool:
        editor = pool.submit(save_again_and_again)
        try:
            edits = [wolf.ctl(*WRITERS[RULES](f"ours{number}"), check=False) for number in range(30)]
        finally:
            is_done.set()
    assert editor.result() == []
    assert any(edit.returncode == 0 for edit in edits)


@contextlib.contextmanager
def wolfs_lock(wolf):
    with open(wolf.project / ".wolf/cache/files.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def test_a_lock_that_is_never_given_back_ends_in_an_error(wolf):
    with wolfs_lock(wolf):
        refused = wolf.ctl(*WRITERS[RULES]("ours"), check=False)
    assert refused.returncode == 1 and "has held .wolf/cache/files.lock for 10 s" in refused.stderr
    assert "ours`" not in wolf.read(RULES)


def make_huge(path):
    with open(path, "wb") as file:
        file.truncate(8 << 30)


@pytest.mark.parametrize("make, reason", [(os.mkfifo, "not a regular file"), (make_huge, "over the limit")])
def test_a_fifo_or_a_huge_file_in_a_files_place_hangs_nothing(wolf, make, reason):
    for name in [*WRITERS, ".wolf/STATUS.md", ".wolf/config.json"]:
        (wolf.project / name).unlink(missing_ok=True)
        make(wolf.project / name)
    wolf.hook("SessionStart", source="startup")
    for command in WRITERS.values():
        refused = wolf.ctl(*command("ours"), check=False)
        assert refused.returncode == 1 and reason in refused.stderr
    assert any(RULES in problem and reason in problem for problem in wolf.json("status")["problems"])


def test_a_fifo_in_the_locks_place_hangs_nothing(wolf):
    lock = wolf.project / ".wolf/cache/files.lock"
    lock.unlink(missing_ok=True)
    os.mkfifo(lock)
    assert "was left as it is" in wolf.ctl(*WRITERS[RULES]("ours"), check=False).stderr


def with_slow_git(wolf, seconds):
    """An environment in which `git diff` sleeps first, and notes the id of the process that sleeps."""
    script = f"""#!/bin/sh
        case "$*" in *diff*) sleep {seconds} & echo $! > {wolf.base}/sleeper; wait;; esac
        exec {shutil.which("git")} "$@"
    """
    wolf.write("slow/git", script, root=wolf.base).chmod(0o755)
    return {"PATH": f"{wolf.base}/slow:{wolf.env['PATH']}"}


def is_running(process):
    try:
        with open(f"/proc/{process}/stat") as stat:
            return stat.read().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_slow_git_is_waited_for_and_one_that_hangs_is_ended_and_not_taken_for_a_no(wolf):
    wolf.hook("UserPromptSubmit", prompt="Mend the importer")
    export = ("handoff", "export", "--from", "claude", "--session", "s1", "--to", "codex")
    packets = wolf.project / ".wolf/handoff/packets"

    refused = wolf.ctl(*export, env=with_slow_git(wolf, 600), check=False)
    assert refused.returncode == 1 and "`git diff-index` gave no answer" in refused.stderr
    assert not list(packets.glob("*.json"))
    eventually(lambda: not is_running((wolf.base / "sleeper").read_text().strip()))

    wolf.ctl(*export, env=with_slow_git(wolf, 4))
    assert len(list(packets.glob("*.json"))) == 1
