"""Input far past a limit is refused in little memory."""

import tarfile

import pytest

CAPPED = ("prlimit", f"--data={160 << 20}")
HUGE = 4 << 30


@pytest.fixture
def capped(world):
    """The daemon and its children inherit the cap."""
    world.run(*CAPPED, world.bin / "wolfctl", "init")
    return world


def refusal(world, *arguments):
    done = world.run(*CAPPED, world.bin / "wolfctl", *arguments, check=False)
    assert done.returncode == 1
    return done.stdout + done.stderr


def grow(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(HUGE)
    return path


@pytest.mark.parametrize("name", ["cerebrum.md", "buglog.json", "config.json", "STATUS.md", "memory.md", "anatomy.md"])
def test_a_huge_knowledge_file(capped, name):
    pid = capped.daemon_pid()
    grow(capped.project / ".wolf" / name)
    capped.hook("SessionStart")
    capped.edit("a.js", "eval(x)")
    assert "32 MiB" in refusal(capped, "status") and capped.daemon_pid() == pid


def test_huge_or_deep_hook_input(capped):
    with grow(capped.base / "input").open() as endless:
        assert capped.run(*CAPPED, capped.bin / "wolf-hook", stdin=endless).stdout == ""
    capped.send(f'{{"hook_event_name": "Stop", "x": {"[" * 100_000}{"]" * 100_000}}}')
    capped.tool("PreToolUse", "Bash", {"command": "$(" * 8000})
    capped.tool("PreToolUse", "Bash", {"command": "cat a | " * 500_000})
    status = capped.json("status")
    assert (status["rejected"], status["events"], status["problems"]) == ({"not JSON": 1, "over 16 MiB": 1}, 2, [])


def test_arguments_and_files_that_commands_take(capped):
    assert "4096 bytes" in refusal(capped, "find", "x" * 100_000)
    assert "budget" in refusal(capped, "map", "--budget", "1000000")
    assert "8000 bytes" in refusal(capped, "bug", "add", "--error", "x" * 100_000, "--fix", "y")
    assert "1000 bytes" in refusal(capped, "rule", "add", "x" * 2000)
    assert "64 KiB" in refusal(capped, "handoff", "checkpoint", "--file", grow(capped.base / "task.json"))
    grow(capped.project / f".wolf/handoff/packets/{'a' * 64}.json")
    assert "256 KiB" in refusal(capped, "handoff", "import", "aaaa")
    with tarfile.open(path := capped.base / "bomb.tar.gz", "w:gz") as archive:
        (member := tarfile.TarInfo("wolfd/bin/wolfd")).size = HUGE
        archive.fileobj.write(member.tobuf())
    assert "256 MiB" in refusal(capped, "upgrade", "--from", path)
