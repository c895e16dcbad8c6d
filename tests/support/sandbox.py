"""sandbox.py FOLDER COMMAND...: in a mount namespace, runs COMMAND with FOLDER read-only and connect() refused."""

import ctypes
import errno
import os
import platform
import struct
import subprocess
import sys

CONNECT = {"x86_64": 42, "aarch64": 203}[platform.machine()]
LOAD, JUMP_IF_EQUAL, RETURN, FAIL, ALLOW = 0x20, 0x15, 0x06, 0x50000, 0x7FFF0000
NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER = 38, 22, 2

folder, *command = sys.argv[1:]
subprocess.run(["mount", "--bind", "-o", "ro", folder, folder], check=True)
steps = [(LOAD, 0, 0, 0), (JUMP_IF_EQUAL, 0, 1, CONNECT), (RETURN, 0, 0, FAIL | errno.EPERM), (RETURN, 0, 0, ALLOW)]
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
assert libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0
assert libc.prctl(SET_SECCOMP, FILTER, struct.pack("HP", len(steps), ctypes.addressof(program))) == 0
os.execv(command[0], command)
