"""Just enough of a language client to ask Pyright where names are declared."""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

from .truth import Place

# Few enough that neither pipe fills while the other waits.
BATCH = 50


class Span(NamedTuple):
    place: Place
    start: int
    end: int


class Pyright:
    def __init__(self, server: Path, root: Path) -> None:
        self.root = root
        self.process = subprocess.Popen([server, "--stdio"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.ask("initialize", [{"processId": None, "workspaceFolders": folders, "capabilities": {}}])
        self.send(method="initialized", params={})
        self.send(method="workspace/didChangeConfiguration", params={"settings": {}})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def declarations(self, words: list[tuple[Place, int]]) -> list[list[Span]]:
        """For each place and column, the declarations inside the project."""
        questions = [
            {
                "textDocument": {"uri": (self.root / place.path).as_uri()},
                "position": {"line": place.line - 1, "character": column},
            }
            for place, column in words
        ]
        answers = []
        for start in range(0, len(questions), BATCH):
            answers += self.ask("textDocument/definition", questions[start : start + BATCH])
        return [[self.span(location) for location in answer or []] for answer in answers]

    def span(self, location: dict[str, Any]) -> Span:
        path = unquote(location["uri"]).removeprefix(f"file://{self.root}/")
        start, end = location["range"]["start"], location["range"]["end"]
        return Span(Place(path, start["line"] + 1), start["character"], end["character"])

    def ask(self, method: str, questions: list[dict[str, Any]]) -> list[Any]:
        for number, params in enumerate(questions):
            self.send(id=number, method=method, params=params)
        answers = {}
        while len(answers) < len(questions):
            message = self.receive()
            if "method" not in message:
                answers[message["id"]] = message["result"]
        return [answers[number] for number in range(len(questions))]

    def send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        length = int(self.process.stdout.readline().removeprefix(b"Content-Length:"))
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))
