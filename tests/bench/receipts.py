"""Pre-write hooks that each recall a fix, and so make a receipt, alternating between the visibility modes."""

import json

from measure import percentiles, table, throwaway_world

from support.spawn import run_once

RUNS, MODES = 1000, ["off", "quiet", "verbose"]


def main(world):
    roots = {mode: world.make_repository(world.base / mode) for mode in MODES}
    for mode, root in roots.items():
        world.project = root
        world.write("pay.js", "let total = 0;\n")
        world.ctl("init")
        world.configure(visibility={"mode": mode})
        world.ctl(
            "bug",
            "add",
            "--error",
            "parseAmount drops the last cent",
            "--fix",
            "Round in parseAmount",
            "--file",
            "pay.js",
        )
    samples = {mode: [] for mode in MODES}
    for number in range(RUNS):
        for mode in MODES[number % 3 :] + MODES[: number % 3]:
            edit = {"file_path": str(roots[mode] / "pay.js"), "old_string": "0", "new_string": "parseAmount(cent)"}
            payload = world.payload("PreToolUse", f"s{number}", roots[mode], tool_name="Edit", tool_input=edit)
            samples[mode].append(run_once([str(world.bin / "wolf-hook")], world.env, json.dumps(payload).encode()))
    made = {mode: sum(world.json("activity", cwd=root)["counts"].values()) for mode, root in roots.items()}
    assert made == {"off": 0, "quiet": RUNS, "verbose": RUNS}, made
    times = {mode: percentiles(values) for mode, values in samples.items()}
    added = {mode: times[mode][0] - times["off"][0] for mode in MODES}
    rows = [
        [mode, made[mode], *(f"{ms:.3f}" for ms in (*times[mode], added[mode])), 100 * added[mode] / times["off"][0]]
        for mode in MODES
    ]
    table(["mode", "receipts", "p50 ms", "p95 ms", "added ms", "added %"], rows)


if __name__ == "__main__":
    with throwaway_world() as world:
        main(world)
