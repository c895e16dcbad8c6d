"""Hints before a read, and reads of what a context already holds."""

import os

import pytest

from support.claude import call, run_claude
from support.world import context_of, denial_of, replacement_of

BIG = '"""Prices an order."""\n' + "".join(
    f"def step_{n}(value):\n" + f"    value = transform(value, {n}, 'some filler')\n" * 6 + "\n" for n in range(40)
)


@pytest.fixture
def reader(world):
    world.write("big.py", BIG)
    world.write("small.py", "one = 1\ntwo = 2\nthree = 3\n")
    world.configure(reads={"duplicate_mode": "deny"})
    world.ctl("init")
    return world


def before(wolf, name, limit=None, offset=None, **fields):
    given = {"file_path": str(wolf.project / name), "limit": limit, "offset": offset}
    return wolf.tool("PreToolUse", "Read", given, **fields)


def read(wolf, name, content=None, **fields):
    response = {"type": "text", "file": {"content": content or wolf.read(name)}}
    wolf.tool("PostToolUse", "Read", {"file_path": str(wolf.project / name)}, response, **fields)


def test_a_look_at_the_top_of_a_large_file_gets_one_short_hint_per_context(reader):
    hint = context_of(before(reader, "big.py", limit=20))
    assert "Prices an order." in hint and "step_10 82-88" in hint and len(hint) <= 150 * 3.5
    assert before(reader, "big.py", limit=20) is None and before(reader, "small.py", limit=2) is None
    assert context_of(before(reader, "big.py", limit=20, agent_id="child")) == hint


def test_no_hint_comes_with_the_whole_file_or_with_the_first_jumps_into_it(reader):
    assert [before(reader, "big.py", offset=offset) for offset in (None, 50, 100)] == [None] * 3
    assert "step_10 82-88" in context_of(before(reader, "big.py", offset=200, limit=20))


def test_the_outline_is_served_once_and_the_retry_passes(reader):
    reader.configure(reads={"outline_first": True})
    assert "314-320 def step_39(value)" in denial_of(before(reader, "big.py"))
    assert before(reader, "big.py") is None
    read(reader, "big.py")
    assert reader.json("report")["net"] < 0


def test_duplicates_are_denied_once_or_left_alone(reader):
    read(reader, "small.py")
    assert "unchanged" in denial_of(before(reader, "small.py"))
    assert before(reader, "small.py") is None
    reader.hook("SessionStart", source="compact")
    read(reader, "small.py")
    assert not denial_of(before(reader, "small.py"))
    for mode in ("warn", "off"):
        reader.configure(reads={"duplicate_mode": mode})
        read(reader, "small.py", session=mode)
        assert before(reader, "small.py", session=mode) is None
    assert reader.rows("SELECT reads, read_tokens FROM touches WHERE session = 'warn'") == [(1, 8)]


def test_r1_a_change_of_the_same_size_and_time_is_no_duplicate_and_gets_no_old_lines(reader):
    path = reader.project / "big.py"
    read(reader, "big.py")
    times = path.stat()
    path.write_text(BIG.replace("step_", "pass_"))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    reply = before(reader, "big.py")
    assert not denial_of(reply) and "step_" not in context_of(reply) and "unchanged" not in context_of(reply)


def test_r2_a_range_a_shortened_print_or_another_session_is_not_a_whole_read(reader):
    read(reader, "big.py", content=BIG[:500])
    reader.bash("head -n 20 big.py")
    reader.bash("cat big.py | grep step")
    assert replacement_of(reader.bash("cat big.py"))
    read(reader, "big.py", session="earlier")
    reply = before(reader, "big.py")
    assert not denial_of(reply) and "updatedInput" not in str(reply)
    read(reader, "big.py")
    assert before(reader, "big.py", limit=10) is None


@pytest.mark.parametrize("command", ["cat small.py", "head -n 50 small.py", "tail small.py", "sed -n 1,9p small.py"])
def test_a_whole_print_counts_as_a_read(reader, command):
    assert reader.bash(command) is None
    assert denial_of(before(reader, "small.py"))


def test_a_batch_withdraws_a_read_that_did_not_arrive_whole(reader):
    for session, delivered, is_held in (
        ("a", "1\tone = 1\n2\ttwo = 2\n3\tthree = 3", True),
        ("b", "[redacted]", False),
    ):
        read(reader, "small.py", call="c", session=session)
        reader.hook("PostToolBatch", session=session, tool_calls=[{"tool_use_id": "c", "tool_response": delivered}])
        assert bool(denial_of(before(reader, "small.py", session=session))) == is_held


def test_r3_a_subagent_and_a_compacted_or_restarted_context_get_the_content(reader):
    read(reader, "small.py")
    assert before(reader, "small.py", agent_id="child") is None
    reader.hook("PreCompact")
    assert before(reader, "small.py") is None
    read(reader, "small.py")
    reader.ctl("daemon", "restart")
    assert before(reader, "small.py") is None


def test_r4_a_file_beside_the_project_is_not_tracked(reader):
    reader.write("app-private/key.ts", BIG, root=reader.base)
    (reader.project / "link.ts").symlink_to(reader.base / "app-private/key.ts")
    for name in ("../app-private/key.ts", "link.ts"):
        read(reader, name)
        reader.bash(f"head -n 5 {name}")
        assert before(reader, name) is None
    assert reader.rows("SELECT * FROM touches") == []


def test_claude_sends_the_hint_and_the_denial_to_the_model(reader):
    path = str(reader.project / "big.py")
    session = run_claude(reader, [call("Read", file_path=path, limit=5), *[call("Read", file_path=path)] * 3])
    _, first, second, third = session.results()
    assert "step_39" in first and "Prices an order.\nLines: " in session.text(1)
    assert "is unchanged since it was read" in second and "step_39" not in second and "step_39" in third
