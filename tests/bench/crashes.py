"""kill -9 during events, scans, imports, rewrites, archival and migration, with every check after each."""

import argparse
import statistics

from measure import table, throwaway_world

from support.crashes import Crashes

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    with throwaway_world() as world:
        (crashes := Crashes(world, seed=2)).run(kills)
    header = ["kills", "that cut work short", "hooks meanwhile", "slowest ms", "tells lost a kill, median", "most"]
    table(
        header,
        [
            [
                kills,
                crashes.cut_short,
                len(crashes.hooks_ms),
                max(crashes.hooks_ms),
                statistics.median(crashes.lost),
                max(crashes.lost),
            ]
        ],
    )
