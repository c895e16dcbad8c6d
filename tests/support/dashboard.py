"""The dashboard's API and its pages, and a project with something on each of them."""

import contextlib
import http.client
import json
import random
import re
import shutil
import time
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import sync_playwright

from .logs import START, boundary, codex_usage, lines, reply, rollout_row, rollout_start
from .world import REPOSITORY

ERROR = "ImportError: cannot import name 'settle_up' from 'ledger.core'"
PAGES = {
    "projects": "",
    "overview": "",
    "usage": "",
    "session": "usage&agent=claude&session=refunds",
    "governor": "",
    "result": "governor&result=1",
    "code": "",
    "memory": "",
    "fixes": "memory&tab=fixes",
    "journal": "memory&tab=journal",
    "handover": "",
    "preview": "handover&agent=claude&session=refunds",
    "jobs": "",
}


def routes():
    """Every route's method and name, from the file that the server's own table generates."""
    _, reads, acts = (REPOSITORY / "web/src/api.gen.ts").read_text().split("export interface")
    return [
        (method, name) for method, text in (("GET", reads), ("POST", acts)) for name in re.findall(r'"(.+)": \[', text)
    ]


class Site:
    def __init__(self, world, *arguments, as_person=False, **options):
        if as_person:
            self.url = world.at_terminal("dashboard", "--no-open", *arguments, typed="")[1].split()[0]
        else:
            self.url = world.json("dashboard", *arguments, **options)["url"]
        parts = urlsplit(self.url)
        self.port, place = parts.port, parse_qs(parts.fragment)
        self.token, self.project = place["token"][0], place["project"][0]

    def call(self, name, method="GET", body=None, headers=None, **query):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json", **(headers or {})}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            path = name if name.startswith("/") else f"/api/{name}?{urlencode(query)}"
            text = json.dumps(body or {}) if method == "POST" else None
            connection.request(method, path, text, {key: value for key, value in headers.items() if value})
            response = connection.getresponse()
            response.body = response.read()
            return response

    def get(self, name, **query):
        response = self.call(name, **{"project": self.project, **query})
        assert response.status == 200, response.body
        return json.loads(response.body)

    def link(self, name):
        return f"http://127.0.0.1:{self.port}/#token={self.token}&project={self.project}&page={PAGES.get(name) or name}"


@contextlib.contextmanager
def chromium(home):
    with sync_playwright() as playwright:
        env = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
        yield (browser := playwright.chromium.launch(executable_path=shutil.which("chromium"), env=env))
        browser.close()


def show(page, site, name):
    page.goto("about:blank")
    page.goto(site.link(name))
    page.wait_for_selector("section")
    page.locator(".loading").first.wait_for(state="detached")


def write_usage(world, root, days, seed):
    chance, now = random.Random(seed), time.time() - START.timestamp()
    for number in range(days * 2):
        name, start = f"{chance.getrandbits(32):08x}-{number:04}", now - number * 43200 - 9000
        steps = range(chance.randrange(10, 30 if number % 14 > 9 else 120))
        if number % 3:
            model = chance.choice(["claude-opus-4-8", "claude-sonnet-4-6"])
            rows = [
                reply(root, f"{name}-{n}", start + 30 * n, model, name, (4, 18_000 + 900 * n, 900, 0, 420))
                for n in steps
            ]
            world.write(f".claude/projects/app/{name}.jsonl", lines(rows), root=world.home)
        else:
            counts = [codex_usage(16_000 + 800 * n, 15_000 + 800 * n, 380) for n in steps]
            rows = [
                rollout_row("token_usage_record", start + 30 * n, response_id=f"{name}-{n}", usage=counts[n])
                for n in steps
            ]
            world.write(
                f".codex/sessions/2026/rollout-{name}.jsonl",
                lines(rollout_start(root, name, start) + rows),
                root=world.home,
            )


def write_rebuilding_session(world):
    rows, at, size = [], time.time() - START.timestamp() - 6000, 20_000
    for n in range(90):
        at, size = at + (900 if n == 30 else 25), 24_000 if n == 62 else size + 1700
        rows += [boundary(world.project, at - 5, "refunds")] if n == 62 else []
        read = 0 if n in (0, 30, 62) else size - 1700
        rows.append(reply(world.project, f"m{n}", at, session="refunds", tokens=(3, read, size - read, 0, 350)))
    world.write(".claude/projects/app/refunds.jsonl", lines(rows), root=world.home)


def furnish(world):
    """A working day, fed through the real client, in a project that holds part of wolfd's own source."""
    for folder in ("daemon/src/governor", "daemon/src/ledger", "daemon/src/receipts", "protocol/src", "web/src"):
        shutil.copytree(REPOSITORY / folder, world.project / folder)
    world.commit()
    world.ctl("init")
    world.rules(
        "[2026-12-13] Never use `parseFloat` on money; split the text at the point.",
        "Avoid moment; the built-in Date is enough.",
    )
    world.ctl(
        "rule", "add", "Money is whole cents, because floats lost a cent in three-way splits.", "--section", "decisions"
    )
    world.ctl(
        "bug", "add", "--error", ERROR, "--fix", "Import it from `ledger.settle`", "--cause", "The module was split"
    )
    world.write(
        ".wolf/STATUS.md", "## Next\n\n- Treat a refund as a negative bill\n- Import bank exports with `utf-8-sig`\n"
    )
    world.write(
        ".wolf/memory.md",
        "".join(f"## Session: 2026-01-0{n} 09:00\n\nSplit bills evenly, part {n}.\n\n" for n in (1, 2)),
    )
    own = {"session": "refunds"}
    world.hook("SessionStart", source="startup", **own)
    world.hook("UserPromptSubmit", prompt="Add refunds to the bill splitter. Do not touch the schema.", **own)
    for number, command in enumerate(
        ["grep -rn 'fn ' daemon", "grep -rn const web/src", "cat daemon/src/governor/command.rs"]
    ):
        shown = world.bash(command, call=f"c{number}", **own)["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
        result = {
            "tool_name": "Bash",
            "tool_input": {"command": command},
            "tool_use_id": f"c{number}",
            "tool_response": shown,
        }
        world.hook("PostToolBatch", tool_calls=[result], **own)
    world.edit("web/src/format.ts", "parseFloat(amount)", **own)
    world.edit("web/src/format.ts", "toCents(amount)", event="PostToolUse", **own)
    world.fail("pytest", ERROR, **own)
    write_usage(world, world.project, 28, 1)
    write_rebuilding_session(world)
    world.hook("Stop", **own)
    world.ctl("memory", "archive")
    world.ctl("usage")
