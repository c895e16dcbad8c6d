"""The service definitions, and the daemon under a real `systemd --user`."""

import os
import plistlib
import shlex
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from support import systemd
from support.world import eventually


@pytest.fixture
def odd(world):
    """Folders whose names mean something to each service manager."""
    world.bin = world.install_in(world.base / "my 100% <bin> & $co")
    world.wolf_home = world.base / "state 100% $HOME"
    world.env["WOLF_HOME"] = str(world.wolf_home)
    return world


def test_each_definition_parses_and_names_the_daemon(odd):
    unit, plist, task = (
        odd.ctl("service", "install", "--print", name).stdout for name in ("systemd", "launchd", "windows")
    )
    verdict = odd.run("systemd-analyze", "verify", odd.write("wolfd.service", unit, root=odd.base))
    assert verdict.stderr == ""
    command = [str(odd.bin / "wolfd"), "--service", "--home", str(odd.wolf_home)]
    assert plistlib.loads(plist.encode())["ProgramArguments"] == command
    assert ElementTree.fromstring(task).findtext(".//{*}Arguments") == '--headless "{}" {} {} "{}"'.format(*command)


def test_without_a_manager_it_says_so_and_the_daemon_starts_on_demand(world):
    refusal = world.ctl("service", "install", check=False)
    assert refusal.returncode == 1 and "still starts on demand" in refusal.stderr
    world.ctl("init")
    assert world.json("service", "uninstall")["removed"] and not list(world.home.rglob("wolfd.service"))


def test_the_units_command_line_runs_the_daemon(odd):
    unit = odd.ctl("service", "install", "--print", "systemd").stdout
    line = unit.split("ExecStart=")[1].splitlines()[0].replace("%%", "%").replace("$$", "$")
    with subprocess.Popen(shlex.split(line), env=odd.environment({"WOLF_HOME": None})) as daemon:
        assert eventually(odd.daemon_pid) == daemon.pid
        daemon.terminate()
    assert daemon.returncode == 0


def test_the_daemon_runs_under_systemd(odd):
    systemd.skip_unless_it_can_start()

    def is_managed():
        main = odd.run("systemctl", "--user", "show", "-P", "MainPID", "wolfd").stdout
        return int(main) if int(main) == odd.daemon_pid() else None

    newer = odd.install_in(odd.base / "newer", "0.9.0")
    odd.drop_root()
    with systemd.user_manager(odd):
        odd.ctl("init")
        odd.ctl("service", "install")
        os.kill(first := is_managed(), signal.SIGKILL)
        assert eventually(lambda: (pid := is_managed()) != first and pid)
        odd.hook("PreCompact")
        odd.run("systemctl", "--user", "stop", "wolfd")
        assert odd.json("status")["events"] == 1
        odd.hook("SessionStart", env={"XDG_RUNTIME_DIR": None})
        before_upgrade = eventually(is_managed)
        odd.send(odd.payload("Stop"), client=newer / "wolf-hook")
        eventually(lambda: odd.json("daemon", "status")["version"] == "0.9.0")
        assert is_managed() == before_upgrade
        odd.ctl("service", "uninstall")
        assert odd.json("daemon", "start")["running"] and not is_managed()


def test_a_manager_that_starts_nothing_does_not_keep_the_daemon_away(world):
    world.write("fake/systemctl", "#!/bin/sh\n", root=world.base).chmod(0o755)
    assert world.json("service", "install", env={"PATH": f"{world.base}/fake"})["daemon"]["running"]
