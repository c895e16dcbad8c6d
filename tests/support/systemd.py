"""A real `systemd --user` for a throwaway user, in a mount namespace and a control group of its own."""

import contextlib
import os
import subprocess
from pathlib import Path

from .world import IS_ROOT, eventually

HIERARCHY = next((path for path in map(Path, ["/sys/fs/cgroup/systemd", "/sys/fs/cgroup"]) if (path / "cgroup.procs").exists()), None)
CAN_START = IS_ROOT and HIERARCHY is not None and os.access(HIERARCHY, os.W_OK)
BOOT = """
mount -t tmpfs run /run && mkdir -p /run/systemd/system && echo $$ >"$1/cgroup.procs" &&
exec setpriv --reuid "$2" --regid "$2" --clear-groups /lib/systemd/systemd --user
"""


@contextlib.contextmanager
def user_manager(world):
    group, user = HIERARCHY / world.base.name, str(world.account["user"])
    group.mkdir()
    subprocess.run(["chown", "-R", user, group], check=True)
    world.env["XDG_RUNTIME_DIR"] = str(world.base / "run")
    world.run("mkdir", "-m700", world.base / "run")
    # An empty default target, so that none of the machine's own user units start.
    world.run("sh", "-c", 'mkdir -p "$0" && echo [Unit] >"$0/basic.target"', world.base / "units")
    world.run("cp", world.base / "units/basic.target", world.base / "units/default.target")
    env = world.env | {"SYSTEMD_UNIT_PATH": f"{world.home}/.config/systemd/user:{world.base}/units"}
    with subprocess.Popen(["unshare", "-m", "sh", "-c", BOOT, "boot", group, user], env=env, cwd=world.base) as manager:
        try:
            eventually(lambda: world.run("systemctl", "--user", "show-environment", check=False).returncode == 0)
            yield
        finally:
            world.close()
            manager.kill()
    for folder, _, _ in os.walk(group, topdown=False):
        eventually(lambda folder=folder: subprocess.run(["rmdir", folder], capture_output=True).returncode == 0)
