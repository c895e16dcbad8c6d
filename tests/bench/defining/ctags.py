"""The definitions that Universal Ctags finds."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .languages import Language

CALLABLES = {"function", "func", "method", "singletonMethod", "member", "generator", "getter", "setter"}


@dataclass(frozen=True)
class Tag:
    path: str
    line: int
    kind: str
    name: str


def is_kotlin_closure(tag: dict[str, Any], root: Path) -> bool:
    """Ctags lists each closure, and each of its variables, as a method. A true one follows `fun`."""
    if tag["kind"] != "method":
        return False
    line = (root / tag["path"]).read_text(errors="replace").split("\n")[tag["line"] - 1]
    return not re.search(rf"\bfun\b[^={{]*?{re.escape(tag['name'])}`?\s*\(", line)


def definitions(language: Language, root: Path, paths: list[str]) -> list[Tag]:
    command = ["ctags", "--options=NONE", "--output-format=json", "--fields=+nKZE", "--sort=no"]
    command += [*language.ctags_options, "-L", "-", "-f", "-"]
    listed = subprocess.run(command, cwd=root, input="\n".join(paths).encode(), capture_output=True, check=True)
    tags = []
    for line in listed.stdout.decode(errors="replace").splitlines():
        tag = json.loads(line)
        is_value = tag["kind"] in language.values and tag.get("scopeKind") not in CALLABLES
        is_anonymous = "anonymous" in tag.get("extras", "") or tag["name"].startswith(("__anon", "Anonymous"))
        if language.name == "Kotlin" and is_kotlin_closure(tag, root):
            continue
        if (tag["kind"] in language.kinds or is_value) and not is_anonymous:
            # Ruby's `attr_accessor :size` is listed as `size` and as `size=`, and is one definition.
            name = tag["name"].removesuffix("=") if tag["kind"] == "accessor" else tag["name"]
            tags.append(Tag(tag["path"], tag["line"], tag["kind"], name))
    return list(dict.fromkeys(tags))
