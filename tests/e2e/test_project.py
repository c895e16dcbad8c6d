"""What docs/architecture.md says of the code, and the generated page of the manual."""

import graphlib
import re
import subprocess

from support import modules
from support.modules import SOURCE
from support.world import REPOSITORY, assert_snapshot


def test_dependencies_point_one_way():
    paragraphs = (re.findall(r"mod (\w+);", text) for text in (SOURCE / "lib.rs").read_text().split("\n\n"))
    layer = {name: depth for depth, names in enumerate(paragraphs) for name in names}
    uses = {(user[0], used[0]) for user, all_used in modules.imports().items() for used in all_used}
    assert ("server", "app") in uses and len(set(layer.values())) > 4
    assert [(user, used) for user, used in uses if layer[used] < layer[user]] == []
    between_folders = {name: {used for user, used in uses if user == name != used} for name in layer}
    graphlib.TopologicalSorter(between_folders).prepare()


def test_no_modules_import_each_other():
    imports = modules.imports()
    assert ("app", "intake") in imports["app", "actor"]
    graphlib.TopologicalSorter(imports).prepare()


def test_only_the_platform_folder_knows_operating_systems():
    outside = (path for path in SOURCE.rglob("*.rs") if modules.module_of(path)[0] != "platform")
    differs = re.compile(r"cfg!?\((\w+\()*(unix|windows|target_)|\bos::(unix|windows|fd)|\b(libc|rustix)::")
    assert [path for path in outside if differs.search(modules.code_of(path))] == []


def test_the_client_depends_on_little():
    command = "cargo tree --frozen -p wolf-hook -e normal,no-proc-macro --prefix none"
    tree = subprocess.run(command.split(), cwd=REPOSITORY, capture_output=True, text=True, check=True).stdout
    assert {line.split()[0] for line in tree.splitlines()} == set(
        "wolf-hook wolf-protocol libc interprocess bincode unty serde serde_core serde_json itoa memchr zmij".split()
    )


def test_the_commands_page_is_current(world):
    assert_snapshot(REPOSITORY / "docs/commands.md", world.ctl("manual").stdout)
