"""Screenshots of the dashboard with generated data: the README's, or with --all every page in both themes."""

import argparse
from pathlib import Path

from measure import throwaway_world

from support.dashboard import PAGES, Site, chromium, furnish, show, write_usage
from support.world import REPOSITORY


def main(world, folder):
    world.project = world.make_repository(world.base / "tally")
    furnish(world)
    for seed, name in enumerate(("storefront", "billing-api"), 2):
        world.ctl("init", cwd=(root := world.make_repository(world.base / name)))
        world.hook("Stop", cwd=root)
        write_usage(world, root, 2 * seed, seed)
    world.ctl("handoff", "export", "--to", "codex", "--session", "refunds")
    world.ctl("usage")
    site = Site(world, as_person=True)
    with chromium(world.home) as browser:
        for theme, width in [("light", 1280), ("dark", 1280), ("light", 400)] if folder else [("light", 1280)]:
            page = browser.new_page(color_scheme=theme, viewport={"width": width, "height": 820})
            for name in PAGES if folder else ["usage"]:
                show(page, site, name)
                page.wait_for_timeout(300)
                page.screenshot(
                    path=folder / f"{name}-{theme}-{width}.png" if folder else REPOSITORY / "docs/dashboard.png"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    with throwaway_world() as world:
        main(world, parser.parse_args().all)
