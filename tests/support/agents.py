"""The real agents behind one interface, each run against its scripted model."""

import contextlib
import json
import platform
import shutil
import uuid

from . import anthropic_model, gemini_model, openai_model
from .claude import ARCHITECTURE, CLAUDE, call, claude_settings, run_claude
from .world import PEERS, REPOSITORY


def strings(value):
    if isinstance(value, str):
        return [value]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [text for item in inner for text in strings(item)]


def conversation_in(request):
    return request.get("messages") or request.get("contents") or request["input"]


class Exchanges:
    """What the model was sent, and the usage that it served."""

    def __init__(self, log):
        self.log = log

    @property
    def all(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def texts(self, lane="main"):
        requests = [exchange["request"] for exchange in self.all if exchange["lane"] == lane]
        return ["\n".join(strings(conversation_in(request))) for request in requests]


class Agent:
    model = openai_model
    replaces_output = True
    # A step with this usage makes the agent compact before its next request.
    overflow = {"input": 199_000}

    def __init__(self, world):
        self.world = world

    @contextlib.contextmanager
    def serving(self, steps, **lanes):
        """Gives the exchanges, and the variables that point the agent at the model."""
        log = self.world.base / f"requests-{uuid.uuid4().hex}.jsonl"
        log.touch()
        server = self.model.serve({"main": steps, **lanes}, log)
        (self.world.home / "tmp").mkdir(exist_ok=True)
        common = {"PATH": f"{self.world.bin}:{self.world.env['PATH']}", "SHELL": "/bin/bash"}
        common |= {"TMPDIR": str(self.world.home / "tmp"), "PWD": str(self.world.project)}
        try:
            yield Exchanges(log), common | self.configure(f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()

    def run(self, steps, prompt="Go.", arguments=(), env=None, **lanes):
        with self.serving(steps, **lanes) as (exchanges, settings):
            self.output = self.world.run(*self.headless(prompt, arguments), env=settings | (env or {}))
        return exchanges

    def path(self, name):
        return str(self.world.project / name)


class Claude(Agent):
    name, model, resume = "claude", anthropic_model, ["--continue", "--fork-session"]
    interactive = [CLAUDE, "--permission-mode", "default", "--allowedTools", "Bash"]
    overflow = {"input": 990_000}

    def configure(self, url):
        return claude_settings(self.world, url)

    def run(self, steps, prompt="Go.", arguments=(), env=None, **lanes):
        return Exchanges(run_claude(self.world, steps, [prompt], arguments, env, **lanes).log)

    def shell(self, command):
        return call("Bash", command=command)

    def read(self, name):
        return call("Read", file_path=self.path(name))

    def create(self, name, text):
        return call("Write", file_path=self.path(name), content=text)

    def delegate(self, task):
        return [call("Agent", description="Help", prompt=task, run_in_background=False)]


class Codex(Agent):
    """In its default code mode, and in its real sandbox."""

    name, replaces_output, resume = "codex", False, ["resume", "--last"]
    binary = PEERS / f"@openai/codex-linux-{ARCHITECTURE}/vendor/{platform.machine()}-unknown-linux-musl/bin/codex"
    interactive = [binary, "--no-daemon", "--dangerously-bypass-hook-trust"]

    def configure(self, url):
        config = f"""
            model_provider = "mock"
            check_for_update_on_startup = false
            model_auto_compact_token_limit = 150000
            sandbox_workspace_write.exclude_slash_tmp = true
            analytics.enabled = false
            feedback.enabled = false
            projects.{json.dumps(str(self.world.project))}.trust_level = "trusted"
            model_providers.mock = {{ name = "mock", base_url = "{url}/v1", wire_api = "responses", env_key = "KEY" }}
        """
        self.world.write("codex-home/config.toml", config, root=self.world.home)
        return {"CODEX_HOME": str(self.world.home / "codex-home"), "KEY": "dummy"}

    def headless(self, prompt, arguments):
        return [self.binary, "exec", "--dangerously-bypass-hook-trust", *arguments, prompt]

    def script(self, function, argument, result=""):
        return {
            "tools": [{"name": "exec", "input": f"text((await tools.{function}({json.dumps(argument)})){result});"}]
        }

    def shell(self, command):
        return self.script("exec_command", {"cmd": command}, ".output")

    def read(self, name):
        return self.shell(f"sed -n 1,20p {name}")

    def create(self, name, text):
        return self.script("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch")

    def delegate(self, task):
        return [call("spawn_agent", task_name="helper", message=task), call("wait_agent", timeout_ms=60000)]


class OpenCode(Agent):
    name, resume = "opencode", ["--continue", "--fork"]
    binary = PEERS / f"opencode-linux-{ARCHITECTURE}/bin/opencode"
    interactive = [binary]

    def configure(self, url):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"}}
        provider["models"] = {"mock": {"limit": {"context": 200_000, "output": 8000}}}
        config = {"model": "mock/mock", "small_model": "mock/mock", "enabled_providers": ["mock"], "share": "disabled"}
        config |= dict.fromkeys(["autoupdate", "snapshot", "lsp", "formatter"], False) | {
            "provider": {"mock": provider}
        }
        off = {f"OPENCODE_DISABLE_{what}": "1" for what in ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")}
        return off | {"npm_config_offline": "true", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}

    def headless(self, prompt, arguments):
        return [self.binary, "run", *arguments, prompt]

    def shell(self, command):
        return call("bash", command=command)

    def read(self, name):
        return call("read", filePath=self.path(name))

    def create(self, name, text):
        return call("write", filePath=self.path(name), content=text)

    def delegate(self, task):
        return [call("task", description="Help", prompt=task, subagent_type="general")]


class Grok(Agent):
    name, resume = "grok", ["--continue"]
    binary = PEERS.parent / "grok"

    def configure(self, url):
        config = f"""
            cli.auto_update = false
            features = {{ telemetry = false, remote_fetch = false }}
            models.default = "mock"
            model.mock = {{ model = "mock", base_url = "{url}/v1", api_key = "dummy", context_window = 200000 }}
        """
        self.world.write(".grok/config.toml", config, root=self.world.home)
        return {}

    def headless(self, prompt, arguments):
        return [self.binary, "--trust", "--yolo", *arguments, "-p", prompt]

    def shell(self, command):
        return call("run_terminal_command", command=command, description="Run")

    def read(self, name):
        return call("read_file", target_file=self.path(name))

    def create(self, name, text):
        return call("write", file_path=self.path(name), content=text)

    def delegate(self, task):
        return [call("spawn_subagent", description="Help", prompt=task, background=False)]


class Gemini(Agent):
    name, model, resume = "gemini", gemini_model, ["--resume", "latest"]
    # With a model named, it makes no requests to choose one.
    interactive = [
        shutil.which("node"),
        PEERS / "@google/gemini-cli/bundle/gemini.js",
        "--yolo",
        "-m",
        "gemini-2.5-pro",
    ]
    overflow = {"input": 700_000}

    def configure(self, url):
        path = self.world.home / ".gemini/settings.json"
        settings = json.loads(path.read_text()) if path.exists() else {}
        settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
        settings["general"] = {"enableAutoUpdate": False, "enableAutoUpdateNotification": False}
        settings["privacy"] = {"usageStatisticsEnabled": False}
        self.world.write(path, settings)
        self.world.write(path.with_name("trustedFolders.json"), {str(self.world.project): "TRUST_FOLDER"})
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "true"}

    def headless(self, prompt, arguments):
        return [*self.interactive, *arguments, "-p", prompt]

    def run(self, steps, prompt="Go.", arguments=(), env=None, **lanes):
        """It compacts only what lies before a prompt, so a step that overflows gets a second prompt of its own."""
        split = next((at for at, step in enumerate(steps) if step.get("usage") == self.overflow), None)
        if split is None:
            return super().run(steps, prompt, arguments, env, **lanes)
        with self.serving([*steps[:split], {}, *steps[split:]], **lanes) as (exchanges, settings):
            for command in (self.headless(prompt, arguments), self.headless("Go on.", self.resume)):
                self.output = self.world.run(*command, env=settings | (env or {}))
        return exchanges

    def shell(self, command):
        return call("run_shell_command", command=command)

    def read(self, name):
        return call("read_file", file_path=name)

    def create(self, name, text):
        return call("write_file", file_path=name, content=text)

    def delegate(self, task):
        return [call("invoke_agent", agent_name="generalist", prompt=task)]


class Copilot(Agent):
    """Offline, with a provider of the user's own, so it needs no account."""

    name, resume = "copilot", ["--continue"]
    interactive = [PEERS / f"@github/copilot-linux-{ARCHITECTURE}/copilot", "--yolo", "--no-auto-update"]

    def configure(self, url):
        self.world.write(".copilot/config.json", {"trustedFolders": [str(self.world.project)]}, root=self.world.home)
        provider = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "200000"}
        # It unpacks 200 MB of itself there, which all tests share.
        unpacked = {"XDG_CACHE_HOME": str(PEERS.parent / "cache")}
        return provider | unpacked | {"COPILOT_OFFLINE": "true", "COPILOT_MODEL": "mock"}

    def headless(self, prompt, arguments):
        return [*self.interactive, "--silent", *arguments, "-p", prompt]

    def shell(self, command):
        return call("bash", command=command, description="Run")

    def read(self, name):
        return call("view", path=self.path(name))

    def create(self, name, text):
        return call("create", path=self.path(name), file_text=text)

    def delegate(self, task):
        return [call("task", agent_type="general-purpose", name="helper", description="Help", prompt=task, mode="sync")]


AGENTS = [Claude, Codex, OpenCode, Grok, Gemini, Copilot]


def drive_plugin(world, calls, tui="working"):
    """Plays hook calls into the installed plugin, under the Bun runtime that OpenCode is built on."""
    driver, plugin = REPOSITORY / "tests/support/plugin_driver.mjs", world.project / ".opencode/plugins/wolfd.ts"
    done = world.run(OpenCode.binary, driver, plugin, tui, env={"BUN_BE_BUN": "1"}, input=json.dumps(calls))
    assert done.stderr == ""
    return json.loads(done.stdout)
