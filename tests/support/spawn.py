"""Starting a hook with as little of Python's own cost as possible."""

import os
import time


def run_once(argv, env, stdin=b""):
    """Milliseconds from spawn to exit, with stdin ready and stdout a pipe, as an agent runs a hook."""
    (in_read, in_write), (out_read, out_write) = os.pipe(), os.pipe()
    os.write(in_write, stdin)
    os.close(in_write)
    actions = [(os.POSIX_SPAWN_DUP2, in_read, 0), (os.POSIX_SPAWN_DUP2, out_write, 1)]
    started = time.perf_counter_ns()
    _, status = os.waitpid(os.posix_spawn(argv[0], argv, env, file_actions=actions), 0)
    elapsed = (time.perf_counter_ns() - started) / 1e6
    for descriptor in (in_read, out_read, out_write):
        os.close(descriptor)
    assert status == 0, argv
    return elapsed
