"""64 sessions in 10 projects, each sending its next event as soon as the last is done."""

import argparse
import statistics
import subprocess

from measure import table, throwaway_world

from support.load import storm


def row(events, busy_cores):
    burners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(busy_cores)]
    try:
        with throwaway_world() as world:
            seconds, asks, missed = storm(world, 64, 10, events)
    finally:
        for burner in burners:
            burner.kill()
    return [
        busy_cores,
        events,
        round(events / seconds),
        statistics.median(asks),
        statistics.quantiles(asks, n=100)[98],
        missed,
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    events = parser.parse_args().events
    table(
        ["busy loops", "events, each recorded once", "a second", "ask p50 ms", "ask p99 ms", "missed deadlines"],
        [row(events, busy) for busy in (0, 2)],
    )
