"""The tool calls in a Claude Code or Codex log, in order, each with its result."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]
REMINDER = re.compile(r"\s*<system-reminder>.*?</system-reminder>\s*", re.S)
SCRIPTED_COMMAND = re.compile(r'\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*")')


@dataclass
class Call:
    agent: str
    id: str
    # It changes with the log, a subagent and each compaction.
    context: str
    cwd: str
    tool: str
    given: Row
    output: str = ""
    # Claude Code showed the model only the start of `output`.
    is_previewed: bool = False
    has_failed: bool = False


def read_log(path: Path) -> list[Call]:
    rows = [parse_object(line) for line in path.read_bytes().splitlines()]
    is_codex = any(row.get("type") == "session_meta" for row in rows)
    return list(codex_calls(str(path), rows) if is_codex else claude_calls(str(path), rows))


def parse_object(text: bytes | str) -> Row:
    """Empty for anything else: a log may end in half a line."""
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def text_of(content: str | list[Row] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(block.get("text", "") for block in content or [])


def claude_calls(log: str, rows: list[Row]) -> Iterator[Call]:
    unanswered: dict[str, Call] = {}
    compactions = 0
    for row in rows:
        cwd, progress = row.get("cwd", ""), row.get("data") or {}
        # Older versions wrap a subagent's rows in its parent's log.
        if progress.get("type") == "agent_progress":
            row = progress["message"]
        if row.get("subtype") == "compact_boundary":
            compactions += 1
        context = f"{log}:{progress.get('agentId') or row.get('agentId') or compactions}"
        blocks = (row.get("message") or {}).get("content")
        for block in blocks if isinstance(blocks, list) else []:
            if block.get("type") == "tool_use":
                unanswered[block["id"]] = Call("claude", block["id"], context, cwd, block["name"], block["input"])
            elif call := unanswered.pop(block.get("tool_use_id", ""), None):
                yield answered_by_claude(call, block, row.get("toolUseResult"))


def answered_by_claude(call: Call, block: Row, details: object) -> Call:
    call.output = REMINDER.sub("", text_of(block.get("content")))
    call.has_failed = bool(block.get("is_error"))
    if call.output.startswith("<persisted-output>") and isinstance(details, dict):
        call.output, call.is_previewed = details.get("stdout") or call.output, True
    return call


def codex_calls(log: str, rows: list[Row]) -> Iterator[Call]:
    unanswered: dict[str, Call] = {}
    cwd, compactions = "", 0
    for row in rows:
        item = row.get("payload") or {}
        if row.get("type") in ("session_meta", "turn_context"):
            cwd = item.get("cwd", cwd)
        elif row.get("type") == "compacted":
            compactions += 1
        elif item.get("type") in ("function_call", "custom_tool_call"):
            tool, given = as_claude_tool(item["name"], item.get("arguments") or item.get("input") or "")
            unanswered[item["call_id"]] = Call("codex", item["call_id"], f"{log}:{compactions}", cwd, tool, given)
        elif "output" in item and (call := unanswered.pop(item.get("call_id", ""), None)):
            yield answered_by_codex(call, text_of(item["output"]))


def as_claude_tool(name: str, arguments: str) -> tuple[str, Row]:
    """A shell call becomes Bash, and so does a script that only runs one command."""
    given = parse_object(arguments) or {"text": arguments}
    scripted = SCRIPTED_COMMAND.findall(arguments)
    if name == "exec" and arguments.count("tools.") == 1 and len(scripted) == 1:
        given = parse_object(f'{{"cmd": {scripted[0]}}}') or given
    command = given.get("cmd") or given.get("command")
    return ("Bash", {"command": command}) if isinstance(command, str) else (name, given)


def answered_by_codex(call: Call, answer: str) -> Call:
    header, separator, output = answer.partition("\nOutput:\n")
    call.output = (output if separator else answer).strip("\n")
    call.has_failed = bool(separator and re.search(r"code:? [1-9]", header))
    return call
