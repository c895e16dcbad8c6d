"""64 sessions in 10 projects, each sending its next event at once or after a short pause."""

import argparse
import statistics
import subprocess

from measure import table, throwaway_world

from support.load import storm


def row(events, busy_cores, pause):
    burners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(busy_cores)]
    try:
        with throwaway_world() as world:
            seconds, asks, missed = storm(world, 64, 10, events, pause)
    finally:
        for burner in burners:
            burner.kill()
    return [
        round(1000 * pause),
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
        [
            "mean pause ms",
            "busy loops",
            "events, each recorded once",
            "a second",
            "ask p50 ms",
            "ask p99 ms",
            "missed deadlines",
        ],
        [row(count, busy, pause) for count, pause in ((events, 0), (events // 10, 0.5)) for busy in (0, 2)],
    )
