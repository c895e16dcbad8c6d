"""A world whose programs were built for another platform, or for this one, whichever it is."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .world import BIN, REPOSITORY, World

BUILDS = REPOSITORY / "target/platforms"
PROFILE = os.environ.get("WOLF_TEST_PROFILE", "release")
PROGRAMS = ("wolfd", "wolfctl", "wolf-hook")


class NativeWorld(World):
    is_windows = sys.platform == "win32"
    build = BIN

    def __init__(self, base):
        super().__init__(base)
        self.bin = self.install_in(base / "my programs")

    @classmethod
    @contextlib.contextmanager
    def machine(cls):
        """Yields the folder in which worlds are made."""
        with tempfile.TemporaryDirectory(prefix="wolfd-", ignore_cleanup_errors=True) as folder:
            yield Path(folder).resolve()

    def environment(self, changes=None):
        system = {}
        if sys.platform == "win32":
            system = {name: os.environ[name] for name in ("PATH", "SystemRoot")}
            system |= {"USERPROFILE": str(self.home), "TEMP": str(self.base)}
        return super().environment(system | (changes or {}))

    def file_of(self, program):
        return f"{program}.exe" if self.is_windows else program

    def install_in(self, folder):
        folder.mkdir()
        for program in PROGRAMS:
            shutil.copy(self.build / self.file_of(program), folder)
        return folder

    def command(self, program):
        return [self.bin / self.file_of(program)]

    def named(self, path):
        """A path as the programs and their agents spell it."""
        return str(path)

    def file_named(self, name):
        return Path(name)

    def ctl(self, *arguments, **options):
        return self.run(*self.command("wolfctl"), *arguments, **options)

    def payload(self, event, session="s1", cwd=None, **fields):
        return super().payload(event, session, cwd or self.named(self.project), **fields)

    def client(self):
        return self.command("wolf-hook")

    def start(self, program, env=None, **streams):
        return subprocess.Popen(self.command(program), cwd=self.project, env=self.environment(env), **streams)

    def close(self):
        self.ctl("daemon", "stop", cwd=self.base)


class ArmWorld(NativeWorld):
    """Each program is a script that runs the real one under qemu, so that they can start each other."""

    build = BUILDS / "aarch64-unknown-linux-gnu" / PROFILE

    def install_in(self, folder):
        folder.mkdir()
        for program in PROGRAMS:
            real = shlex.quote(str(shutil.copy(self.build / program, folder / f"{program}.arm")))
            script = f'#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu {real} "$@"\n'
            self.write(program, script, root=folder).chmod(0o755)
        return folder


class WineWorld(NativeWorld):
    is_windows = True
    build = BUILDS / "x86_64-pc-windows-gnu" / PROFILE
    prefix = None

    def __init__(self, base):
        super().__init__(base)
        self.env |= self.settings() | {"WOLF_HOME": self.named(self.wolf_home)}
        self.env["CLAUDE_CONFIG_DIR"] = self.named(self.home / ".claude")

    @classmethod
    def settings(cls):
        return {"WINEPREFIX": str(cls.prefix), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe="}

    @classmethod
    @contextlib.contextmanager
    def machine(cls):
        with super().machine() as folder:
            cls.prefix = folder / "wine"
            cls.prefix.mkdir()
            env = {"HOME": str(folder), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", **cls.settings()}
            apart = {"env": env, "stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "check": True}
            # The server and Wine's own services stay, and would hold the pipes of whichever command started them.
            subprocess.run(["wineserver", "--persistent"], stderr=subprocess.DEVNULL, **apart)
            try:
                subprocess.run(["wine", "wineboot", "--init"], stderr=subprocess.DEVNULL, **apart)
                library = cls.prefix / "drive_c/windows/system32/bcryptprimitives.dll"
                source = REPOSITORY / "tests/platforms/random.c"
                subprocess.run(["x86_64-w64-mingw32-gcc", "-shared", "-o", library, source, "-ladvapi32"], **apart)
                yield cls.prefix / "drive_c"
            finally:
                subprocess.run(["wineserver", "--kill"], **apart)

    def command(self, program):
        return ["wine", self.named(self.bin / self.file_of(program))]

    def named(self, path):
        return "C:\\" + "\\".join(path.relative_to(self.prefix / "drive_c").parts)

    def file_named(self, name):
        return self.prefix / "drive_c" / name.removeprefix("C:").replace("\\", "/").lstrip("/")

    def run(self, *argv, check=True, **options):
        """Wine hands its own standard error to every descendant, whatever Windows would do. So that is a file."""
        with tempfile.TemporaryFile("w+") as errors:
            done = super().run(*argv, check=False, stderr=errors, **options)
            errors.seek(0)
            done.stderr = errors.read()
        assert not check or done.returncode == 0, f"{argv}: {done.stdout}{done.stderr}"
        return done


WORLDS = {"native": NativeWorld, "arm": ArmWorld, "windows": WineWorld}
