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


# For each case: the name that is asked about, and the files. A line that ends in `!` certainly uses it.
USES = {
    "Kotlin": (
        "Lamp.glow",
        {
            "a/Lamp.kt": "package a\nclass Lamp {\n  fun glow() {}\n}\nclass Fire {\n  fun glow() {}\n}",
            "b/Use.kt": 'package b\nimport a.Lamp as L\nimport a.Fire\nfun f(l: L?) {\n  "${l?.glow()}"!\n'
            '  Fire().glow() // glow\n  "glow"\n}',
            "b/Old.java": "package b;\nclass Old {\n  void f(a.Lamp l) { l.glow(); }!\n}",
        },
    ),
    "a Kotlin extension": (
        "dim",
        {
            "a/Lamp.kt": "package a\nclass Lamp",
            "a/Dim.kt": "package a\nfun Lamp.dim() {}",
            "a/Use.kt": "package a\nval x = Lamp().dim()!",
        },
    ),
    "Swift": (
        "Lamp.glow",
        {
            "Lamp.swift": "struct Lamp {\n  func on() { glow() }!\n}\nstruct Fire {\n  func glow() {}\n}",
            "Glow.swift": "extension Lamp {\n  func glow() {}\n}",
            "Use.swift": "func f(a: Lamp?) {\n  guard let l = a else { return }\n  l.glow()!\n  Fire().glow()\n}",
        },
    ),
    "Dart": (
        "Lamp.glow",
        {
            "pubspec.yaml": "name: shop",
            "lib/lamp.dart": "class Lamp {\n  void glow() {}\n}\nclass Fire {\n  void glow() {}\n}",
            "lib/shop.dart": "export 'lamp.dart';",
            "bin/use.dart": "import 'package:shop/shop.dart' as s;\nvoid f(s.Lamp l) {\n  l..glow();!\n"
            "  s.Fire().glow();\n}",
        },
    ),
    "Vue": (
        "LampShade",
        {
            "LampShade.vue": "<template><p/></template>",
            "Room.vue": "<script setup>\nimport TheShade from './LampShade.vue'!\n</script>\n"
            "<template>\n<the-shade/>!\nLampShade\n</template>",
        },
    ),
    "a Vue method": (
        "toggle",
        {
            "A.vue": '<template>\n<p @click="toggle"/>!\n</template>\n<script>\nexport default { methods: { toggle() {} } }\n</script>'
        },
    ),
    "Svelte": (
        "watts",
        {
            "store.js": "export const watts = 1;",
            "Room.svelte": "<script>\nimport { watts } from './store.js';!\n</script>\n{$watts}!\n<p>watts</p>",
        },
    ),
    "shell": (
        "bin/lib.sh:say",
        {
            "bin/lib.sh": "say() { :; }",
            "bin/run": '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\nx="$(say a)"!\necho say # say',
            "other.sh": "say() { :; }\nsay",
        },
    ),
    "SQL": (
        "lamps.watts",
        {
            "1.sql": "CREATE TABLE lamps (watts int);\nCREATE TABLE fires (watts int);",
            "2.sql": "SELECT l.WATTS FROM Lamps l;!\nSELECT watts, 'watts' FROM fires;",
        },
    ),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("case", USES)
def test_refs_finds_just_the_uses(wolf, case, saved):
    name, files = USES[case]
    expected = set()
    for path, text in files.items():
        lines = text.split("\n")
        expected |= {(path, number) for number, line in enumerate(lines, 1) if line.endswith("!")}
        wolf.write(path, SAVED[saved]("".join(line.removesuffix("!") + "\n" for line in lines)))
    references = wolf.json("refs", name)["references"]
    assert {(found["path"], found["line"], found["certain"]) for found in references} == {
        (path, line, True) for path, line in expected
    }
