"""A real `systemd --user` for a throwaway user, in a mount namespace and a control group of its own."""

import contextlib
import os
import subprocess
import warnings
from pathlib import Path

import pytest

from .world import IS_ROOT, eventually

PLACES = map(Path, ["/sys/fs/cgroup", "/sys/fs/cgroup/systemd", "/sys/fs/cgroup/unified"])
HIERARCHIES = [place for place in PLACES if (place / "cgroup.procs").exists()]
CAN_START = IS_ROOT and HIERARCHIES and all(os.access(place, os.W_OK) for place in HIERARCHIES)
BOOT = """
mount -t tmpfs run /run && mkdir -p /run/systemd/system && for group; do echo $$ >"$group/cgroup.procs"; done &&
exec setpriv --reuid "$0" --regid "$0" --clear-groups /lib/systemd/systemd --user
"""


def skip_unless_it_can_start():
    """With a warning too, because a run's summary lists those, and only counts what was skipped."""
    if not CAN_START:
        reason = "NOT CHECKED: a real systemd --user needs root and a writable control group"
        warnings.warn(reason, stacklevel=2)
        pytest.skip(reason)


@contextlib.contextmanager
def user_manager(world):
    groups, user = [place / world.base.name for place in HIERARCHIES], str(world.account["user"])
    subprocess.run(["mkdir", *groups], check=True)
    subprocess.run(["chown", "-R", user, *groups], check=True)
    world.env["XDG_RUNTIME_DIR"] = str(world.base / "run")
    world.run("mkdir", "-m700", world.base / "run")
    # An empty default target, so that none of the machine's own user units start.
    world.run("sh", "-c", 'mkdir -p "$0" && echo [Unit] >"$0/basic.target"', world.base / "units")
    world.run("cp", world.base / "units/basic.target", world.base / "units/default.target")
    env = world.env | {"SYSTEMD_UNIT_PATH": f"{world.home}/.config/systemd/user:{world.base}/units"}
    manager = subprocess.Popen(["unshare", "-m", "sh", "-c", BOOT, user, *groups], env=env, cwd=world.base)
    try:
        eventually(lambda: world.run("systemctl", "--user", "show-environment", check=False).returncode == 0)
        yield
    finally:
        world.close()
        manager.kill()
        manager.wait()
        for folder in [folder for group in groups for folder, _, _ in os.walk(group, topdown=False)]:
            eventually(lambda folder=folder: subprocess.run(["rmdir", folder], capture_output=True).returncode == 0)
