"""Running with loopback as the only network."""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS, UP_AND_RUNNING = 0x8914, 0x41


def isolate():
    """Runs this process again in its own network and mount namespaces. It never goes on with the host's network."""
    if "WOLF_TESTS_ISOLATED" not in os.environ:
        os.environ["WOLF_TESTS_ISOLATED"] = "1"
        os.execvp("unshare", ["unshare", "-mn" if os.geteuid() == 0 else "-rmn", sys.executable, *sys.orig_argv[1:]])
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))
    with open("/proc/net/route") as routes:
        assert len(routes.readlines()) <= 1, "the namespace has a route to the outside"
