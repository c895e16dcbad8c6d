"""The real Claude Code, run headless against the scripted model."""

import json
import platform
import subprocess
import threading
import uuid

from . import anthropic_model
from .world import PEERS

ARCHITECTURE = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
CLAUDE = PEERS / f"@anthropic-ai/claude-code-linux-{ARCHITECTURE}/claude"
API_KEY = "dummy-key-for-the-local-mock"


def call(name, /, **tool_input):
    """A step in which the model calls one tool."""
    return {"tools": [{"name": name, "input": tool_input}]}


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(text_of(block.get("text") or block.get("content") or "") for block in content)


class Session:
    """What the model was sent."""

    def __init__(self, log):
        self.log = log
        self.exchanges = [json.loads(line) for line in log.read_text().splitlines()]
        self.requests = self.lane("main")

    def lane(self, name):
        return [exchange["request"] for exchange in self.exchanges if exchange["lane"] == name]

    def text(self, index=-1, lane="main"):
        return "\n".join(text_of(message["content"]) for message in self.lane(lane)[index]["messages"])

    def results(self):
        blocks = (block for message in self.requests[-1]["messages"] for block in message["content"])
        return [
            text_of(block["content"]) for block in blocks if isinstance(block, dict) and block["type"] == "tool_result"
        ]


def claude_settings(world, url):
    config = world.home / ".claude"
    config.mkdir(exist_ok=True)
    answered = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": [API_KEY[-20:]], "rejected": []},
        "projects": {str(world.project): {"hasTrustDialogAccepted": True}},
    }
    if not (config / ".claude.json").exists():
        (config / ".claude.json").write_text(json.dumps(answered))
    return {
        "PATH": f"{world.bin}:{world.env['PATH']}",
        "CLAUDE_CONFIG_DIR": str(config),
        "CLAUDE_CODE_TMPDIR": str(world.home),
        "SHELL": "/bin/bash",
        "ANTHROPIC_API_KEY": API_KEY,
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def run_claude(world, steps, prompts=("Go.",), arguments=(), env=None, cwd=None, **lanes):
    log = world.base / f"requests-{uuid.uuid4().hex}.jsonl"
    log.touch()
    server = anthropic_model.serve({"main": steps, **lanes}, log)
    settings = claude_settings(world, f"http://127.0.0.1:{server.server_port}")
    command = [CLAUDE, "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
    command += ["--permission-mode", "default", "--allowedTools", "Bash,Read,Edit,Write,Agent,mcp__wolfd", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, cwd=cwd or world.project, env=world.environment(settings | (env or {})), **pipes
    ) as cli:
        watchdog = threading.Timer(240, cli.kill)
        watchdog.start()
        try:
            for prompt in prompts:
                print(
                    json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}),
                    file=cli.stdin,
                    flush=True,
                )
                result = next(row for row in map(json.loads, cli.stdout) if row["type"] == "result")
                assert not result["is_error"], result
            cli.communicate()
        finally:
            watchdog.cancel()
            server.shutdown()
    assert cli.returncode == 0
    return Session(log)
