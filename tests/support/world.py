"""A throwaway home and project, and the real binaries run inside them."""

import contextlib
import difflib
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
BIN = REPOSITORY / "target/release"
PEERS = REPOSITORY / ".tools/peers/node_modules"
OPENWOLF = PEERS / ".bin/openwolf"
POWERSHELL = Path(shutil.which("pwsh") or REPOSITORY / ".tools/conda/bin/pwsh")
# Not merely the root of a user namespace.
IS_ROOT = sys.platform == "linux" and os.geteuid() == 0 and Path("/proc/self/uid_map").read_text().split()[2] != "1"
FIXTURES = REPOSITORY / "tests/fixtures"


def eventually(check, patience=30):
    """Waits for something that happens in the background. The limit only ends a hang."""
    deadline = time.monotonic() + patience
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def assert_snapshot(path, text):
    if "UPDATE_SNAPSHOTS" in os.environ:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    changes = "".join(difflib.unified_diff(path.read_text().splitlines(True), text.splitlines(True)))
    assert not changes, f"{path} differs. If that is meant, run the tests with UPDATE_SNAPSHOTS=1.\n{changes}"


def shell_result(stdout, **more):
    return {"stdout": stdout, "stderr": "", "interrupted": False, "isImage": False, **more}


def context_of(reply):
    return (reply or {}).get("hookSpecificOutput", {}).get("additionalContext", "")


def denial_of(reply):
    return (reply or {}).get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def replacement_of(reply):
    return (reply or {}).get("hookSpecificOutput", {}).get("updatedToolOutput", {}).get("stdout")


class World:
    def __init__(self, base):
        self.base, self.bin, self.account = base, BIN, {}
        self.home, self.wolf_home, self.project = base / "home", base / "state", base / "app"
        self.home.mkdir()
        self.env = {
            "HOME": str(self.home),
            "WOLF_HOME": str(self.wolf_home),
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            # Tests must not depend on how busy the machine is; those about the deadline unset this.
            "WOLF_DEADLINE_MS": "20000",
        }
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        self.make_repository(self.project)

    def make_repository(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-qb", "main", cwd=root)
        return root

    def copy_openwolf_sample(self):
        """A project as OpenWolf 2.5.2 left it. The fixture's names keep git and the agents from acting on it."""
        for source in (FIXTURES / "openwolf").rglob("*"):
            name = str(source.relative_to(FIXTURES / "openwolf")).replace("dot-", ".").removesuffix(".sample")
            if source.is_file():
                self.write(name, source.read_bytes().decode())

    def environment(self, changes=None):
        return {name: value for name, value in {**self.env, **(changes or {})}.items() if value is not None}

    def run(self, *argv, cwd=None, env=None, check=True, timeout=300, **options):
        options = {"stdin": subprocess.DEVNULL, **options} if "input" not in options else options
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.project,
            env=self.environment(env),
            stdout=subprocess.PIPE,
            stderr=options.pop("stderr", subprocess.PIPE),
            encoding="utf-8",
            timeout=timeout,
            **self.account,
            **options,
        )
        assert not check or done.returncode == 0, f"{argv}: {done.stdout}{done.stderr}"
        return done

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout

    def commit(self, message="Change", **options):
        self.git("add", "-A", **options)
        self.git("commit", "-qm", message, **options)

    def write(self, name, content, root=None):
        path = (root or self.project) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=2)).encode())
        return path

    def read(self, name):
        return (self.project / name).read_bytes().decode()

    def configure(self, **settings):
        self.write(".wolf/config.json", {"version": 1, "openwolf": settings})

    def ctl(self, *arguments, **options):
        return self.run(self.bin / "wolfctl", *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.ctl(*arguments, "--json", check=False, **options).stdout)

    def install_in(self, folder, release=None):
        """With `release`, the programs take themselves for that one."""
        folder.mkdir(parents=True)
        for name in ("wolfd", "wolfctl", "wolf-hook"):
            copy = Path(shutil.copy(BIN / name, folder))
            if release:
                copy.write_bytes(re.sub(rb"(?<=wolfd-release/)\d\.\d\.\d", release.encode(), copy.read_bytes()))
        return folder

    def drop_root(self):
        """From here on commands run as a throwaway user. Tests that were not started by root already do."""
        self.bin = self.install_in(self.base / "bin") if self.bin == BIN else self.bin
        if IS_ROOT:
            self.run("chown", "-R", "61234:61234", self.base)
            self.account = {"user": 61234, "group": 61234, "extra_groups": []}

    def payload(self, event, session="s1", cwd=None, **fields):
        return {"session_id": session, "cwd": str(cwd or self.project), "hook_event_name": event, **fields}

    def client(self):
        return [self.bin / "wolf-hook"]

    def send(self, payload, *arguments, client=None, **options):
        """Runs the client, holds it to its contract, and returns its reply or None."""
        text = payload if isinstance(payload, str) else json.dumps(payload)
        done = self.run(*([client] if client else self.client()), *arguments, input=text, **options)
        assert done.stderr == ""
        return json.loads(done.stdout) if done.stdout else None

    def hook(self, event, env=None, **fields):
        return self.send(self.payload(event, **fields), env=env)

    def tool(self, event, name, tool_input, response=None, call=None, **fields):
        fields |= {} if response is None else {"tool_response": response}
        return self.hook(event, tool_name=name, tool_input=tool_input, tool_use_id=call or uuid.uuid4().hex, **fields)

    def bash(self, command, stdout=None, **fields):
        """The reply to a finished command. Without `stdout` the command really runs."""
        if stdout is None:
            stdout = self.run("bash", "-c", f"exec 2>&1; {command}", check=False).stdout.strip("\n")
        self.last_output = stdout
        return self.tool("PostToolUse", "Bash", {"command": command}, shell_result(stdout), **fields)

    def edit(self, name, after, before="", event="PreToolUse", **fields):
        change = {"file_path": str(self.project / name), "old_string": before, "new_string": after}
        return self.tool(event, "Edit", change, {} if event == "PostToolUse" else None, **fields)

    def fail(self, command, output, **fields):
        return self.tool("PostToolUseFailure", "Bash", {"command": command}, error=f"Exit code 1\n{output}", **fields)

    def rules(self, *rules):
        self.write(".wolf/cerebrum.md", "## Do-Not-Repeat\n\n" + "".join(f"- {rule}\n" for rule in rules))

    def user_settings(self, **settings):
        self.write("settings.json", settings, root=self.wolf_home)

    def openwolf(self, *arguments, **options):
        env = {"PATH": f"{self.env['PATH']}:{Path(shutil.which('node')).parent}", "OPENWOLF_NO_UPDATE": "1"}
        return self.run(OPENWOLF, *arguments, env=env, **options).stdout

    def at_terminal(self, *arguments, typed="y\n", env=None):
        """Runs wolfctl as a person would, and returns its exit code and all that it showed."""
        keyboard, terminal = os.openpty()
        os.write(keyboard, typed.encode())
        streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
        done = subprocess.run(
            [self.bin / "wolfctl", *arguments], cwd=self.project, env=self.environment(env), **streams
        )
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError), open(keyboard, "rb", buffering=0) as screen:
            while chunk := screen.read(65536):
                shown += chunk
        return done.returncode, shown.decode()

    def rows(self, sql, database="wolf"):
        self.json("daemon", "status")
        with contextlib.closing(sqlite3.connect(f"file:{self.wolf_home}/{database}.db?mode=ro", uri=True)) as db:
            return db.execute(sql).fetchall()

    def await_first_import(self):
        """`init` has the daemon read the agents' logs in the background."""
        eventually((self.wolf_home / "ledger.db").exists)
        self.run("flock", self.wolf_home / "ledger.lock", "true")

    def daemon_pid(self):
        return self.json("daemon", "status")["pid"]

    def kill_daemon(self):
        os.kill(self.daemon_pid(), signal.SIGKILL)
        eventually(lambda: not self.json("daemon", "status")["running"])

    @contextlib.contextmanager
    def frozen_daemon(self):
        pid = self.daemon_pid()
        os.kill(pid, signal.SIGSTOP)
        try:
            yield pid
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)

    def daemon_log(self):
        return self.ctl("daemon", "logs", "-n", "100000").stdout

    def close(self):
        self.run((self.bin if self.account else BIN) / "wolfctl", "daemon", "stop", cwd=self.base)
