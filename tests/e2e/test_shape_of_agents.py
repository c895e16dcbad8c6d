"""What docs/agents.md says of the code: an agent is one folder, and nothing outside it knows its name or its keys."""

import graphlib
import re

from support.world import REPOSITORY

SOURCE = REPOSITORY / "daemon/src"
HARNESS = SOURCE / "harness"


def code_of(path):
    """Without its comments and its unit tests."""
    return re.sub(r"(?m)^\s*//.*$", "", path.read_text().split("#[cfg(test)]\nmod tests")[0])


CODE = {path: code_of(path) for path in SOURCE.rglob("*.rs") if path.stem not in ("testing", "tests")}
# Each agent's folder, and the type in it that implements the trait.
AGENTS = {
    path.parent.name: found[1] for path, code in CODE.items() if (found := re.search(r"impl Harness for (\w+)", code))
}


def test_the_list_names_every_folder_once():
    listed = re.findall(r"&super::(\w+)::(\w+),", CODE[HARNESS / "agents.rs"])
    assert len(AGENTS) >= 7 and sorted(listed) == sorted(AGENTS.items())


def test_each_folder_has_the_same_parts():
    for name in AGENTS:
        expected = {"mod", "profile", "registration"}
        if "Hooks::None" not in CODE[HARNESS / name / "profile.rs"]:
            expected |= {"payload", "reply", "usage"}
        assert expected <= {path.stem for path in (HARNESS / name).iterdir()}, name


def test_receipts_know_every_agent_with_hooks():
    hooked = {name for name in AGENTS if "Hooks::None" not in CODE[HARNESS / name / "profile.rs"]}
    listed = (REPOSITORY / "web/src/api.gen.ts").read_text().partition("type Actor =")[2].partition(";")[0]
    assert set(re.findall(r'"(\w+)"', listed)) - {"wolfd"} == hooked


def test_no_agent_is_named_outside_its_folder():
    found = set()
    for path, code in CODE.items():
        for name, kind in AGENTS.items():
            if path.is_relative_to(HARNESS / name) or path == HARNESS / "agents.rs":
                continue
            # The ledger has a `Cursor` of its own, so a type counts only where it is named as a variant or an agent.
            if re.search(rf'"{name}"|(?i:\b(?:Agent|Self|{name})::{kind}\b)', code):
                found.add((str(path.relative_to(SOURCE)), name))
    assert found == set()


def test_only_an_agent_reaches_into_another_agents_folder():
    own_folders = [HARNESS / name for name in AGENTS]
    for path in CODE:
        if path != HARNESS / "agents.rs" and path.parent not in own_folders:
            assert [used for used in modules_used_by(path) if used.parent in own_folders] == [], path


def test_outside_data_is_read_into_structs():
    by_key = re.compile(r'[\w\])]\["\w+"\]|\.pointer\(')
    assert [str(path) for path in own_files() if by_key.search(CODE[path])] == []


def test_no_two_modules_import_each_other():
    uses = {path: modules_used_by(path) & set(own_files()) for path in own_files()}
    assert HARNESS / "agents.rs" in uses[HARNESS / "logs.rs"]
    assert HARNESS / "claude/reply.rs" in uses[HARNESS / "claude/mod.rs"]
    graphlib.TopologicalSorter(uses).prepare()


def own_files():
    return [path for path in CODE if path.is_relative_to(HARNESS) or path.is_relative_to(SOURCE / "install")]


def paths_in(code):
    """Every `a::b`, with the braces of a `use` multiplied out."""

    def multiply(group):
        return ", ".join(group[1] + item.strip() for item in group[2].split(",") if item.strip())

    while (flatter := re.sub(r"((?:\w+::)+)\{([^{}]*)\}", multiply, code)) != code:
        code = flatter
    return [path.split("::") for path in re.findall(r"\w+(?:::(?:\w+|\*))+", code)]


def file_of(module):
    return next((file for file in (module.with_suffix(".rs"), module / "mod.rs") if file in CODE), None)


def modules_used_by(path):
    own = path.parent if path.stem == "mod" else path.with_suffix("")
    used = set()
    for first, *rest in paths_in(CODE[path]):
        module = {"crate": SOURCE, "super": own.parent}.get(first, own / first)
        while rest and file_of(module / rest[0]):
            module /= rest.pop(0)
        used.add(file_of(module))
    return used - {None, path}
