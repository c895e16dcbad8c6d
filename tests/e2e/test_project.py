"""What docs/architecture.md says of the code, and the generated page of the manual."""

import graphlib
import re
import subprocess

from support.world import REPOSITORY, assert_snapshot

SOURCE = REPOSITORY / "daemon/src"


def test_dependencies_point_one_way():
    paragraphs = (re.findall(r"mod (\w+);", text) for text in (SOURCE / "lib.rs").read_text().split("\n\n"))
    layer = {name: depth for depth, names in enumerate(paragraphs) for name in names}
    uses = {name: set() for name in layer}
    for path in SOURCE.rglob("*.rs"):
        if (name := path.relative_to(SOURCE).parts[0].removesuffix(".rs")) in layer:
            named = " ".join(
                re.findall(r"\bcrate::(\w+|\{[^;]*\});?", path.read_text().split("#[cfg(test)]\nmod tests")[0])
            )
            uses[name] |= set(re.findall(r"(?<!:)\b\w+", named)) & set(layer) - {name}
    assert "app" in uses["server"] and len(set(layer.values())) > 4
    assert [(name, used) for name in uses for used in uses[name] if layer[used] < layer[name]] == []
    graphlib.TopologicalSorter(uses).prepare()


def test_the_client_depends_on_little():
    command = "cargo tree --frozen -p wolf-hook -e normal,no-proc-macro --prefix none"
    tree = subprocess.run(command.split(), cwd=REPOSITORY, capture_output=True, text=True, check=True).stdout
    assert {line.split()[0] for line in tree.splitlines()} == set(
        "wolf-hook wolf-protocol libc interprocess bincode unty serde serde_core serde_json itoa memchr zmij".split()
    )


def test_the_commands_page_is_current(world):
    assert_snapshot(REPOSITORY / "docs/commands.md", world.ctl("manual").stdout)
