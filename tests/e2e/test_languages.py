"""Kotlin, Swift, Dart, Vue, Svelte, shell, SQL and Markdown, from the scan to each command."""

import pytest

# For each file: its text, one of its definitions, and that definition's kind and lines.
DEFINITIONS = {
    "Lamp.kt": ("package shop\n\nclass Lamp {\n  fun glow() {\n  }\n}\n", "glow", "method", 4, 5),
    "Lamp.swift": ("extension Lamp {\n  func flicker() {\n  }\n}\n", "flicker", "method", 2, 3),
    "lamp.dart": ("class Lamp {\n  int get watts =>\n      40;\n}\n", "watts", "method", 2, 3),
    "lamp-shade.vue": ("<template>\n  <p/>\n</template>\n", "LampShade", "component", 1, 3),
    "Bulb.svelte": ('<script lang="ts">\n  function dim(): void {\n  }\n</script>\n', "dim", "function", 2, 3),
    "lamp.sh": ("set -e\nswitch_on() {\n  echo on\n}\n", "switch_on", "function", 2, 4),
    "bin/lamp": ("#!/usr/bin/env bash\n\nswitch_off() {\n  echo off\n}\n", "switch_off", "function", 3, 5),
    "lamps.sql": ("CREATE TABLE sockets (\n  id int\n);\n", "sockets", "table", 1, 3),
    "LAMPS.md": ("# Lamps\n\n## Wiring\n\nRed first.\n\n## Care\n", "Wiring", "heading", 3, 5),
}
SAVED = {"plain": lambda text: text, "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n")}


@pytest.mark.parametrize("saved", SAVED)
def test_each_language_is_found_outlined_and_shown(wolf, saved):
    for path, (text, *_) in DEFINITIONS.items():
        wolf.write(path, SAVED[saved](text))
    for path, (text, name, kind, start, end) in DEFINITIONS.items():
        assert wolf.ctl("find", name).stdout.startswith(f"{path}:{start}-{end} {kind} ")
        symbols = wolf.json("find", "--file", path)["symbols"]
        assert (name, kind, start, end) in [(s["name"], s["kind"], s["start"], s["end"]) for s in symbols]
        [shown] = wolf.json("show", name)["definitions"]
        assert shown["text"].splitlines() == text.splitlines()[start - 1 : end]


def test_a_key_in_a_script_or_a_document_keeps_the_file_out(wolf):
    key = "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----\n"
    paths = ["deploy.sh", "notes.md", "seed.sql"]
    for path in paths:
        wolf.write(path, key)
    [secret] = [group for group in wolf.json("scan")["left_out"] if group["reason"] == "secret"]
    assert sorted(secret["paths"]) == paths


def test_a_heading_gives_way_to_the_definition_that_it_describes(wolf):
    wolf.write("API.md", "# Lamp\n")
    wolf.write("Lamp.kt", "class Lamp\n")
    assert [shown["path"] for shown in wolf.json("show", "Lamp")["definitions"]] == ["Lamp.kt"]
    assert [shown["path"] for shown in wolf.json("show", "API.md:Lamp")["definitions"]] == ["API.md"]
