"""Scripted stand-ins for OpenAI's Responses API (Codex) and chat completions (OpenCode, Grok).

A step is {"text": str} or {"tools": [{"name", "input"}]}, with an optional "usage" in the keys of DEFAULT_USAGE.
A conversation whose prompt holds a key of `agents` takes that key's steps. Requests for a title or a summary
take none.
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DEFAULT_USAGE = {"input": 600, "read": 400, "output": 50}
REASONING = 10
SUMMARY = "<summary>\n" + "The work so far was routine, and nothing of it is repeated here. " * 12 + "\n</summary>"


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:12]}"


def responses_events(step, usage):
    def item(tool):
        if tool["name"] == "exec":
            return {"type": "custom_tool_call", "call_id": new_id("call"), **tool}
        call = {"type": "function_call", "call_id": new_id("call"), "name": tool["name"]}
        return call | {"arguments": json.dumps(tool["input"]), "namespace": "collaboration"}

    content = [{"type": "output_text", "text": step.get("text", "done")}]
    said = {"type": "message", "role": "assistant", "id": new_id("msg"), "content": content}
    counts = {
        "input_tokens": usage["input"] + usage["read"],
        "input_tokens_details": {"cached_tokens": usage["read"]},
        "output_tokens": usage["output"],
        "output_tokens_details": {"reasoning_tokens": REASONING},
        "total_tokens": sum(usage.values()),
    }
    response = {"id": new_id("resp")}
    yield {"type": "response.created", "response": response}
    for done in [item(tool) for tool in step.get("tools", [])] or [said]:
        yield {"type": "response.output_item.done", "item": done}
    yield {"type": "response.completed", "response": response | {"usage": counts}}


def chat_events(step, usage):
    calls = [
        {"index": index, "id": new_id("call"), "type": "function"}
        | {"function": {"name": tool["name"], "arguments": json.dumps(tool["input"])}}
        for index, tool in enumerate(step.get("tools", []))
    ]
    delta = {"tool_calls": calls} if calls else {"content": step.get("text", "done")}
    head = {"id": new_id("chat"), "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    counts = {
        "prompt_tokens": usage["input"] + usage["read"],
        "prompt_tokens_details": {"cached_tokens": usage["read"]},
        "completion_tokens": usage["output"],
        "completion_tokens_details": {"reasoning_tokens": REASONING},
        "total_tokens": sum(usage.values()),
    }
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    yield head | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield head | {"choices": [end], "usage": counts}


def lane_of(body, headers, agents):
    if "input" in body:
        turn = json.loads(headers.get("x-codex-turn-metadata", "{}"))
        if (kind := turn.get("request_kind", "turn")) != "turn":
            return "compact" if "compact" in kind else "side"
        return next(iter(agents)) if turn.get("parent_thread_id") else "main"
    last = json.dumps(body["messages"][-1]).lower()
    if "summar" in last and "conversation" in last and "dashboard line" not in last and "title" not in last[:300]:
        return "compact"
    if len(body.get("tools") or []) <= 1 or "dashboard line" in last:
        return "side"
    prompts = json.dumps([message for message in body["messages"] if message["role"] == "user"])
    return next((key for key in agents if key in prompts), "main")


def serve(script, log_path):
    """Start on a free loopback port and return the server."""
    agents = script.get("agents", {})
    lanes = {key: list(steps) for key, steps in {**agents, "main": script["main"]}.items()}
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            with lock, open(log_path, "a") as log:
                lane = lane_of(body, self.headers, agents)
                step = lanes[lane].pop(0) if lanes.get(lane) else {"text": SUMMARY} if lane == "compact" else {}
                usage = DEFAULT_USAGE | step.get("usage", {})
                print(json.dumps({"lane": lane, "usage": usage, "request": body}), file=log)
            events = responses_events(step, usage) if "input" in body else chat_events(step, usage)
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            ending = "" if "input" in body else "data: [DONE]\n\n"
            self.wfile.write(("".join(f"data: {json.dumps(event)}\n\n" for event in events) + ending).encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
