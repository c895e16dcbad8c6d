"""Playing a recorded call to the hook as Claude Code would. Nothing from a log is run."""

import contextlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from support.world import World, context_of, shell_result

from .calls import Call, Row

# Claude Code's own cuts, in characters.
LONGEST_OUTPUT = 30_000
PREVIEW = 2_000
LONGEST_FAILURE = 10_000
LINE_NUMBER = re.compile(r"^ *(\d+)[→\t]", re.M)


@dataclass
class Outcome:
    original: str
    shown: str
    notes: str


class Player:
    """An enrolled project, which comes to hold the files that were read whole or written."""

    def __init__(self, world: World) -> None:
        self.world = world
        world.env["WOLF_DEADLINE_MS"] = "5000"
        world.ctl("init", "--agent", "claude")
        self.hooks = json.loads(world.read(".claude/settings.local.json"))["hooks"]

    def play(self, call: Call) -> Outcome:
        root = str(self.world.project)
        recorded_root = call.cwd if len(call.cwd) > 5 else root
        given = {
            key: value.replace(recorded_root, root) if isinstance(value, str) else value
            for key, value in call.given.items()
        }
        outcome = self.exchange(call, given, call.output.replace(recorded_root, root))
        return Outcome(*(text.replace(root, recorded_root) for text in vars(outcome).values()))

    def exchange(self, call: Call, given: Row, output: str) -> Outcome:
        use = {"tool_name": call.tool, "tool_input": given, "tool_use_id": call.id}
        response = {} if call.has_failed else self.response(call, given, output)
        if call.tool == "Read":
            self.put_on_disk(given, response)
        before = self.send(call, "PreToolUse", use)
        if call.has_failed:
            original = shown = output[:LONGEST_FAILURE]
            after = self.send(call, "PostToolUseFailure", use | {"error": original})
        else:
            if call.tool in ("Edit", "Write"):
                self.put_on_disk(given, response)
            after = self.send(call, "PostToolUse", use | {"tool_response": response})
            original = as_shown(response) or output
            shown = as_shown(after.get("hookSpecificOutput", {}).get("updatedToolOutput", {})) or original
        batch = self.send(call, "PostToolBatch", {"tool_calls": [use | {"tool_response": shown}]})
        return Outcome(original, shown, "\n".join(filter(None, map(context_of, (before, after, batch)))))

    def send(self, call: Call, event: str, fields: Row) -> Row:
        """Only what `init` registered for reaches the hook."""
        if not any(re.fullmatch(group.get("matcher") or ".*", call.tool) for group in self.hooks[event]):
            return {}
        return self.world.hook(event, session=call.context, **fields) or {}

    def response(self, call: Call, given: Row, output: str) -> Row:
        lines = output.split("\n")
        if call.tool == "Bash" and (call.is_previewed or len(output) > LONGEST_OUTPUT):
            saved = self.world.home / "output.txt"
            saved.write_text(output, errors="replace")
            size = max(len(output), LONGEST_OUTPUT + 1)
            return shell_result(output[:LONGEST_OUTPUT], persistedOutputPath=str(saved), persistedOutputSize=size)
        if call.tool == "Bash":
            return shell_result(output)
        if call.tool == "Read" and (first := LINE_NUMBER.match(output)):
            start, has_more = int(first[1]), "offset" in given or "limit" in given
            file = {"filePath": given.get("file_path"), "content": LINE_NUMBER.sub("", output), "startLine": start}
            file |= {"numLines": len(lines), "totalLines": start - 1 + len(lines) + has_more}
            return {"type": "text", "file": file}
        if call.tool == "Grep" and given.get("output_mode") == "content":
            return {"mode": "content", "numFiles": 0, "filenames": [], "content": output, "numLines": len(lines)}
        if call.tool == "Grep":
            return {"mode": "files_with_matches", "numFiles": len(lines), "filenames": lines}
        if call.tool == "Glob":
            return {"numFiles": len(lines), "filenames": lines, "truncated": False}
        return {"filePath": given.get("file_path")}

    def put_on_disk(self, given: Row, response: Row) -> None:
        """Hidden files are left out, so that no log can set up hooks or git."""
        path = Path(os.path.normpath(str(given.get("file_path", ""))))
        if not path.is_relative_to(self.world.project) or "/." in f"/{path.relative_to(self.world.project)}":
            return
        with contextlib.suppress(OSError):
            if file := response.get("file"):
                text = file["content"] if file["numLines"] == file["totalLines"] else None
            elif "old_string" in given:
                text = path.read_text().replace(given["old_string"], given.get("new_string", ""), 1)
            else:
                text = given.get("content")
            if text is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, errors="replace")


def as_shown(response: Row) -> str | None:
    if "stdout" in response:
        return response["stdout"][:PREVIEW] if "persistedOutputPath" in response else response["stdout"]
    if file := response.get("file"):
        lines = enumerate(file["content"].split("\n"), file["startLine"])
        return "\n".join(f"{number}\t{line}" for number, line in lines)
    if "filenames" in response:
        return response.get("content") or "\n".join(response["filenames"])
    return None
