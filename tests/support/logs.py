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
