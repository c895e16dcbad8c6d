"""What a context lost through shortened results, judged with no knowledge of how wolfd words them."""

import re

from support.agents import strings

from .calls import Call

COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
LINE_LABEL = re.compile(r"^(?:\s*\d+[→\t:-]|[\w@./+\[\]()-]*\.\w+(?:[:-]\d+)?[:-])")
PATH = re.compile(r"[\w@.+\[\]()-]*(?:/[\w@.+\[\]()-]+)+/?")
PASSING_TEST = re.compile(
    r"\s*(=== (RUN|PAUSE|CONT|NAME)\s|--- PASS:|ok\s+\S+\s+(\(cached\)|[\d.]+s)|\?\s+\S+\s+\[no test files\]"
    r"|test \S+ \.\.\. ok$|\(pass\) |[✓✔√] |PASS\s+\S|\S+::\S+ PASSED)"
)
SHORTEST_LOST_LINE = 10
SHORTEST_QUOTED_LINE = 16


def without_layout(text: str) -> str:
    """Takes out colours, folders and white space."""
    text = PATH.sub(lambda path: path[0].rstrip("/").split("/")[-1], COLOUR.sub("", text))
    return "".join(text.split())


def content_of(line: str) -> str:
    return without_layout(LINE_LABEL.sub("", COLOUR.sub("", line)).lstrip("+-"))


def quoted_by(call: Call) -> list[str]:
    """The lines of a file that an edit has to repeat."""
    if call.tool == "Edit":
        return str(call.given.get("old_string", "")).split("\n")
    patch = "\n".join(strings(call.given))
    if "*** Begin Patch" not in patch:
        return []
    return [line[1:] for line in patch.split("\n") if line.startswith((" ", "-"))]


class Knowledge:
    """The lines that one context has seen, and those that were kept from it."""

    def __init__(self) -> None:
        self.seen: set[str] = set()
        self.withheld: set[str] = set()

    def is_blind_edit(self, call: Call) -> bool:
        quoted = (line for line in map(content_of, quoted_by(call)) if len(line) >= SHORTEST_QUOTED_LINE)
        return any(line in self.withheld and line not in self.seen for line in quoted)

    def receive(self, call: Call, original: str, shown: str) -> int:
        """Returns how many characters were dropped although the context never held them."""
        for text in strings(call.given):
            self.seen.update(map(content_of, text.split("\n")))
        if shown == original:
            self.seen.update(map(content_of, original.split("\n")))
            return 0
        visible, dropped = without_layout(shown), 0
        for line in original.split("\n"):
            content = content_of(line)
            if content in self.seen or content in visible:
                self.seen.add(content)
            elif len(content) >= SHORTEST_LOST_LINE and not PASSING_TEST.match(COLOUR.sub("", line)):
                self.withheld.add(content)
                dropped += len(line) + 1
        return dropped
