"""Hooks with 500 rules and 10,000 past fixes, interleaved with a static no-op."""

import json
import random
import re

from measure import percentiles, static_noop, table, throwaway_world

from support.spawn import run_once
from support.world import REPOSITORY, context_of, eventually

RUNS = 1000
SOURCE = (REPOSITORY / "daemon/src/governor/command.rs").read_text()
WORDS = sorted(
    set(re.findall(r"[a-z]{4,}", "".join(path.read_text() for path in REPOSITORY.glob("daemon/src/**/*.rs"))))
)
ERRORS = [
    "TypeError: cannot read {} of {} in {}",
    "error[E0599]: no method named `{}` found for {} in {}",
    "KeyError: '{}_{}_{}'",
]


def main(world):
    chance = random.Random(1)
    world.write("src/command.rs", SOURCE)
    world.ctl("init")
    world.rules(
        *("Never use `{}_{}(`; call `{}` instead.".format(*chance.sample(WORDS, 3)) for _ in range(499)),
        "Never use `eval(`",
    )
    errors = [chance.choice(ERRORS).format(*chance.sample(WORDS, 3)) for _ in range(10_000)]
    bugs = [
        {
            "id": f"bug-{n}",
            "error_message": error,
            "fix": " ".join(chance.sample(WORDS, 8)),
            "file": f"src/{chance.choice(WORDS)}.rs",
        }
        for n, error in enumerate(errors)
    ]
    world.write(".wolf/buglog.json", {"bugs": bugs})
    eventually(lambda: "past fix" in context_of(world.fail("make", errors[0])))
    assert "eval(" in context_of(world.edit("src/command.rs", "eval(x)"))

    def edit(number, extra=""):
        old = SOURCE[(start := chance.randrange(len(SOURCE) - 300)) : start + 300]
        change = {
            "file_path": str(world.project / "src/command.rs"),
            "old_string": old,
            "new_string": f"{old}\nlet n = {number};{extra}",
        }
        return world.payload("PreToolUse", f"s{number // 50}", tool_name="Edit", tool_input=change)

    def failure(number):
        fields = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": f"Exit code 1\n{errors[number]}"}
        return world.payload("PostToolUseFailure", f"s{number // 50}", **fields)

    client = str(world.bin / "wolf-hook")
    cases = {
        "static no-op": (static_noop(world), edit),
        "before a write": (client, edit),
        "before a write that breaks a rule": (client, lambda number: edit(number, " eval(x);")),
        "a failure with a known fix": (client, failure),
    }
    samples = {name: [] for name in cases}
    for number in range(RUNS):
        for name in chance.sample(list(cases), len(cases)):
            samples[name].append(run_once([cases[name][0]], world.env, json.dumps(cases[name][1](number)).encode()))
    times = {name: percentiles(values) for name, values in samples.items()}
    table(
        ["hook", "p50 ms", "p95 ms", "× no-op"],
        [[name, *pair, pair[0] / times["static no-op"][0]] for name, pair in times.items()],
    )


if __name__ == "__main__":
    with throwaway_world() as world:
        main(world)
