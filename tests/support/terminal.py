"""A real terminal, by way of a private tmux server."""

import contextlib
import time

from .world import eventually


class Terminal:
    def __init__(self, world, env):
        self.world, self.env = world, env

    def tmux(self, *arguments):
        server = ["tmux", "-u", "-f", "/dev/null", "-S", self.world.base / "tmux.sock"]
        return self.world.run(*server, *arguments, env=self.env, check=False).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, text):
        try:
            eventually(lambda: text in self.screen() or time.sleep(0.1), patience=90)
        except AssertionError:
            raise AssertionError(f"{text!r} never showed on:\n{self.screen()}") from None

    def enter(self, text):
        self.tmux("send-keys", "-l", text)
        self.wait_for(text)
        # An Enter that follows at once counts as part of a paste.
        time.sleep(0.7)
        self.tmux("send-keys", "Enter")


@contextlib.contextmanager
def terminal(world, argv, env):
    opened = Terminal(world, env)
    opened.tmux("new-session", "-d", "-x", "140", "-y", "45", "-c", world.project, "env", *argv)
    try:
        yield opened
    finally:
        pid = opened.tmux("display-message", "-p", "#{pane_pid}").strip()
        opened.tmux("kill-server")
        eventually(lambda: "Z" in (state := world.run("ps", "-o", "stat=", "-p", pid, check=False).stdout) or not state)
