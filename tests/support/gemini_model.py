"""A scripted stand-in for the Gemini API. It takes the same scripts as `openai_model`."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .openai_model import DEFAULT_USAGE, REASONING


def response(step, usage):
    calls = [{"functionCall": {"name": tool["name"], "args": tool["input"]}} for tool in step.get("tools", [])]
    content = {"role": "model", "parts": calls or [{"text": step.get("text", "done")}]}
    counts = {
        "promptTokenCount": usage["input"] + usage["read"],
        "cachedContentTokenCount": usage["read"],
        "candidatesTokenCount": usage["output"] - REASONING,
        "thoughtsTokenCount": REASONING,
        "totalTokenCount": sum(usage.values()),
    }
    return {"candidates": [{"index": 0, "content": content, "finishReason": "STOP"}], "usageMetadata": counts}


def lane_of(body, agents):
    if "<state_snapshot>" in json.dumps(body["contents"][-1]) and not body.get("tools"):
        return "compact"
    if not body.get("tools"):
        return "side"
    prompts = [part.get("text", "") for turn in body["contents"] if turn["role"] == "user" for part in turn["parts"]]
    return next((key for key in agents if key in "".join(prompts)), "main")


def serve(script, log_path):
    """Start on a free loopback port and return the server."""
    agents = script.get("agents", {})
    lanes = {key: list(steps) for key, steps in {**agents, "main": script["main"]}.items()}
    lock = threading.Lock()

    def default_step(lane):
        if lane in agents:
            # A subagent ends only by calling this tool.
            return {"tools": [{"name": "complete_task", "input": {"result": {"response": "done"}}}]}
        return {"text": "<state_snapshot>The work so far was routine.</state_snapshot>"} if lane == "compact" else {}

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if ":countTokens" in self.path:
                return self.answer("application/json", json.dumps({"totalTokens": 1000}))
            with lock, open(log_path, "a") as log:
                lane = lane_of(body, agents)
                step = lanes[lane].pop(0) if lanes.get(lane) else default_step(lane)
                usage = DEFAULT_USAGE | step.get("usage", {})
                print(json.dumps({"lane": lane, "usage": usage, "request": body}), file=log)
            text = json.dumps(response(step, usage))
            if ":streamGenerateContent" in self.path:
                return self.answer("text/event-stream", f"data: {text}\n\n")
            return self.answer("application/json", text)

        def answer(self, kind, text):
            self.send_response(200)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
