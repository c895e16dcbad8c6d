"""Logs and dumps that are huge, or that never stop changing."""

import os
import re
import time
from pathlib import Path

import pytest

from support.world import eventually

HUGE = 540 << 20
# Longer than the quiet that the daemon waits for before a scan.
PAUSE = 1.0


def append(path, line="one more line\n"):
    with path.open("a") as file:
        file.write(line)


@pytest.fixture
def log(wolf):
    path = wolf.write("trace.txt", "a line of the trace\n" * 60_000)
    os.truncate(path, HUGE)
    wolf.ctl("scan")
    return path


def with_bytes_read(world, *arguments):
    """A shell's count takes in that of each child that it has waited for, and theirs."""
    shown = world.run("sh", "-c", '"$@" 2>&1; cat /proc/$$/io', "sh", world.bin / "wolfctl", *arguments).stdout
    return shown, int(re.search(r"rchar: (\d+)", shown)[1])


def test_a_line_added_to_a_huge_file_is_not_read_and_leaves_the_index_fresh(wolf, log):
    wolf.ctl("daemon", "stop")
    for command, words in (("scan --check", "fresh"), ("find --file trace.txt", "over 1 MiB"), ("scan", "0 updated")):
        append(log)
        shown, read = with_bytes_read(wolf, *command.split())
        assert words in shown and "Changed since" not in shown and 0 < read < HUGE / 100
    log.touch()
    assert with_bytes_read(wolf, "find", "--file", "trace.txt")[1] < HUGE / 100


def test_a_huge_file_that_doubles_or_starts_anew_is_indexed_again(wolf, log):
    tokens = wolf.json("find", "--file", "trace.txt")["tokens"]
    os.truncate(log, 2 * HUGE)
    assert wolf.json("find", "--file", "trace.txt")["tokens"] == pytest.approx(2 * tokens)
    wolf.ctl("daemon", "stop")
    with log.open("r+") as file:
        file.write("another start")
    assert wolf.json("scan", "--check")["files"] == ["trace.txt"]


def faults_of_children(pid):
    """It rises with each child that ends."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[8]


def test_files_that_keep_growing_stop_starting_scans_and_a_query_still_sees_them(wolf, log):
    wolf.write(".gitignore", "*.log\n")
    growing = [log, wolf.write("ignored.log", ""), source := wolf.write("generated.py", "")]
    wolf.ctl("find", "anything")
    daemon = wolf.daemon_pid()

    def no_scan_follows_three_more_lines():
        before = faults_of_children(daemon)
        for _ in range(3):
            for path in growing:
                append(path, "# One more line\n")
            time.sleep(PAUSE)
        return faults_of_children(daemon) == before

    before = faults_of_children(daemon)
    append(source, "# The first line starts a scan\n")
    eventually(lambda: faults_of_children(daemon) != before)
    eventually(no_scan_follows_three_more_lines)
    append(source, "def at_last(): pass\n")
    assert wolf.json("find", "at_last")["hits"][0]["path"] == "generated.py"
    before = faults_of_children(daemon)
    wolf.write("other.py", "def other(): pass\n")
    eventually(lambda: faults_of_children(daemon) != before)
