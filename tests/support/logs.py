"""Rows of the agents' logs, in their real shapes."""

import datetime
import json

START = datetime.datetime(2026, 12, 1, 12, tzinfo=datetime.UTC)


def stamp(seconds):
    return (START + datetime.timedelta(seconds=seconds)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def lines(rows):
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def reply(cwd, name, at=0, model="claude-opus-4-8", session="s1", tokens=(10, 0, 0, 0, 5), usage=None, **fields):
    fresh, read, short, long, output = tokens
    counts = {"input_tokens": fresh, "cache_read_input_tokens": read, "cache_creation_input_tokens": short + long}
    counts |= {"cache_creation": {"ephemeral_5m_input_tokens": short, "ephemeral_1h_input_tokens": long}}
    counts |= {"output_tokens": output, "service_tier": "standard", **(usage or {})}
    message = {"id": name, "role": "assistant", "model": model, "content": fields.pop("content", []), "usage": counts}
    row = {"message": message, "type": "assistant", "timestamp": stamp(at), "cwd": str(cwd), "sessionId": session}
    return row | {"version": "2.1.358", **fields}


def boundary(cwd, at, session="s1"):
    row = {"type": "system", "subtype": "compact_boundary", "uuid": f"{session}-{at}", "timestamp": stamp(at)}
    return row | {"cwd": str(cwd), "sessionId": session}


def rollout_row(kind, at, **payload):
    return {"timestamp": stamp(at), "type": kind, "payload": payload}


def rollout_start(cwd, thread, at=0, model="gpt-5.5", **meta):
    return [
        rollout_row("session_meta", at, id=thread, cwd=str(cwd), **meta),
        rollout_row("turn_context", at, model=model),
    ]


def codex_usage(whole, cached, output):
    counts = {"input_tokens": whole, "cached_input_tokens": cached, "output_tokens": output}
    return counts | {"reasoning_output_tokens": output // 2, "total_tokens": whole + output}


def ago(seconds):
    """A time for these rows that is so long before now."""
    return (datetime.datetime.now(datetime.UTC) - START).total_seconds() - seconds


def exchange(cwd, name, tool, given, result, at=0, session="s1", tokens=(10, 0, 0, 0, 5), is_error=False):
    """A reply that calls one tool, and the tool's result a second later."""
    use = {"type": "tool_use", "id": f"toolu_{name}", "name": tool, "input": given}
    answer = {"type": "tool_result", "tool_use_id": use["id"], "content": result, "is_error": is_error}
    row = {"type": "user", "message": {"role": "user", "content": [answer]}, "timestamp": stamp(at + 1)}
    call = reply(cwd, name, at, session=session, tokens=tokens, content=[use])
    return [call, row | {"cwd": str(cwd), "sessionId": session}]


def codex_exchange(name, command, output, at=0):
    call = {"name": "exec_command", "arguments": json.dumps({"cmd": command}), "call_id": name}
    answer = f"Process exited with code 0\nOutput:\n{output}"
    return [
        rollout_row("response_item", at, type="function_call", **call),
        rollout_row("response_item", at + 1, type="function_call_output", call_id=name, output=answer),
    ]


def codex_request(name, at, whole, cached=0, output=0):
    return rollout_row("token_usage_record", at, response_id=name, usage=codex_usage(whole, cached, output))


def write_transcript(world, rows, name="s1.jsonl"):
    return world.write(f".claude/projects/p/{name}", lines(rows), root=world.home)


def write_rollout(world, rows, name="a"):
    return world.write(f".codex/sessions/rollout-{name}.jsonl", lines(rows), root=world.home)
