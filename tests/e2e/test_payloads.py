"""Every captured payload, and a snapshot of the reply to each. UPDATE_SNAPSHOTS=1 rewrites the snapshots."""

import json
import re

import pytest

from support.agents import drive_plugin
from support.world import FIXTURES, assert_snapshot


def plugin_calls(payload):
    if "hook" in payload:
        return [[payload["hook"], payload.get("input"), payload.get("output")]]
    hooks = {name: call for name, call in payload.items() if name.startswith("tool.")}
    event = payload.get("event", {})
    calls = [[name, call["input"], call["output"]] for name, call in hooks.items()]
    return calls + ([["event", event if "event" in event else payload, None]] if event else [])


def plugin_reply(world, payload):
    """What the plugin changed in each call's output."""
    start = [
        ["event", {"event": {"type": "session.created", "properties": {"sessionID": session}}}, None]
        for session in re.findall(r'"sessionID": "(\w+)"', json.dumps(payload))[:1]
    ]
    calls = plugin_calls(payload)
    outputs = drive_plugin(world, start + calls)["outputs"][len(start) :]
    changed = [after for (_, _, before), after in zip(calls, outputs) if after != before]
    return [after.get("output") or after.get("parts", [after])[-1] for after in changed] or None


@pytest.mark.parametrize("name", ["claude", "codex", "copilot", "gemini", "grok", "opencode"])
def test_replies(world, name):
    world.env["PATH"] += f":{world.bin}"
    world.ctl("init", "--agent", name)
    world.rules("Never use `println!`", "Never use `hello`", "Never use `new`")
    world.ctl("bug", "add", "--error", "boom", "--fix", "Defuse it")
    replies = {}
    # Gemini's notes from before a tool wait for an event after one.
    for path in sorted((FIXTURES / "payloads" / name).glob("*.json"), reverse=name == "gemini"):
        # Rules are ranked by their committed hits, and a query commits.
        world.json("daemon", "status")
        payload = json.loads(path.read_text().replace("/home/dev/project", str(world.project)))
        if name == "opencode":
            replies[path.stem] = plugin_reply(world, payload)
            continue
        if "prompt_cache" in payload:
            # The status line would otherwise depend on today's date.
            payload["prompt_cache"]["expires_at"] = 1
        payload, env = payload.get("stdin", payload), payload.get("env")
        argument = (
            ["statusline"] if path.stem.startswith("statusLine") else [] if name in ("claude", "grok") else [name]
        )
        reply = world.run(
            world.bin / "wolf-hook", *argument, env=env, input=json.dumps(payload | {"cwd": str(world.project)})
        )
        replies[path.stem] = json.loads(reply.stdout) if reply.stdout.startswith("{") else reply.stdout or None
    status = world.json("status")
    assert {hook["agent"] for hook in status["hooks"]} == {name} and not any(hook["errors"] for hook in status["hooks"])
    assert name == "opencode" or status["events"] == len(replies)
    text = json.dumps(replies, indent=1, ensure_ascii=False).replace(str(world.project), "/home/dev/project")
    text = re.sub(r"bug-x\w+", "bug-ID", re.sub(r"(\\n[\dx ]+){20,}", "…", text))
    assert_snapshot(FIXTURES / f"replies/{name}.json", text + "\n")
