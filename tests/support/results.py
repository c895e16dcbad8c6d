"""Tool calls as Claude Code reports them, each followed by the batch event that shows what the model received."""

import uuid
from dataclasses import dataclass

from .world import World, context_of, shell_result


def module(functions: int = 30, name: str = "step") -> str:
    """Eight lines to a function, no two of them alike."""
    return "".join(
        f"def {name}_{n}(value):\n" + "".join(f"    value = {name}(value, {n}, {k})\n" for k in range(6)) + "\n"
        for n in range(functions)
    )


def flood(files: int = 30, each: int = 20, name: str = "src/part{0}.py") -> str:
    lines = (
        f"{name.format(f)}:{n * 3}:    value_{f}_{n} = needle(argument, {n})"
        for f in range(files)
        for n in range(1, each + 1)
    )
    return "\n".join(lines)


@dataclass
class Received:
    text: str
    note: str
    is_whole: bool


class Context:
    """One model context. `fields` go into every payload."""

    def __init__(self, world: World, **fields: object) -> None:
        self.world, self.fields = world, fields

    def hook(self, event: str, **fields: object) -> dict | None:
        return self.world.hook(event, **self.fields, **fields)

    def call(self, tool: str, given: dict, response: dict, delivered: str | None = None) -> Received:
        """With `delivered`, the model receives that text whatever the reply was."""
        use = {"tool_name": tool, "tool_input": given, "tool_use_id": uuid.uuid4().hex}
        self.hook("PreToolUse", **use)
        reply = self.hook("PostToolUse", **use, tool_response=response)
        replacement = (reply or {}).get("hookSpecificOutput", {}).get("updatedToolOutput")
        text = rendered(replacement or response)
        self.hook("PostToolBatch", tool_calls=[use | {"tool_response": delivered or text}])
        return Received(text, context_of(reply), replacement is None)

    def shell(self, command: str, stdout: str | None = None, delivered: str | None = None) -> Received:
        """Without `stdout` the command really runs."""
        if stdout is None:
            stdout = self.world.run("bash", "-c", f"exec 2>&1; {command}", check=False).stdout.strip("\n")
        self.last_output = stdout
        return self.call("Bash", {"command": command}, shell_result(stdout), delivered)

    def read(self, name: str, delivered: str | None = None, **part: int) -> Received:
        path, lines = str(self.world.project / name), self.world.read(name).split("\n")
        first = part.get("offset", 1)
        shown = lines[first - 1 :][: part.get("limit")]
        file = {"filePath": path, "content": "\n".join(shown), "numLines": len(shown), "startLine": first}
        response = {"type": "text", "file": file | {"totalLines": len(lines)}}
        return self.call("Read", {"file_path": path, **part}, response, delivered)

    def write(self, name: str, content: str) -> None:
        path = str(self.world.write(name, content))
        self.call("Write", {"file_path": path, "content": content}, {"type": "create", "filePath": path})

    def edit(self, name: str, before: str, after: str) -> None:
        path = str(self.world.write(name, self.world.read(name).replace(before, after, 1)))
        self.call("Edit", {"file_path": path, "old_string": before, "new_string": after}, {"filePath": path})


def rendered(response: dict) -> str:
    if file := response.get("file"):
        lines = enumerate(file["content"].split("\n"), file["startLine"])
        return "\n".join(f"{number}\t{line}" for number, line in lines)
    return response.get("stdout") or response.get("content") or "\n".join(response.get("filenames", ["Done."]))


def figures(world: World, family: str) -> dict:
    return next(row for row in world.json("report")["families"] if row["family"] == family)


def reason(world: World) -> str:
    """What `explain` says of the latest event that it lists."""
    [decision] = world.json("explain", "--last", "1")["decisions"]
    return f"{decision['outcome']}: {decision['reason']}"
