"""Taking out of a result only what the context already holds."""

import json
import re

import pytest

from support.results import Context, figures, flood, module, reason

REPORT = "\n".join(f"worker {n} finished its batch of {n * 7} records" for n in range(100))


@pytest.fixture
def model(wolf):
    wolf.write("a.py", module())
    return Context(wolf)


def numbers(received):
    return [int(line.split("\t")[0]) for line in received.text.split("\n")]


def test_a_second_read_is_folded_and_a_third_is_whole(model):
    assert model.read("a.py").is_whole
    second = model.read("a.py")
    assert second.text == "1\tdef step_0(value):"
    assert second.note == (
        "wolfd: the read of app/a.py leaves out lines 2-241, the same as in your read of lines 1-241. "
        "Repeat it to get them."
    )
    assert figures(model.world, "read")["net"] > 1500
    assert model.read("a.py").is_whole and reason(model.world) == "passed whole: asked again"
    assert figures(model.world, "read")["net"] < 0


def test_a_read_after_an_edit_shows_the_change_under_its_true_numbers(model):
    model.read("a.py")
    model.edit("a.py", "def step_10(value):", "# Ten\n# is special\ndef step_10(value):")
    again = model.read("a.py")
    assert numbers(again) == list(range(79, 85)) and "81\t# Ten" in again.text
    assert "lines 1-78, the same as in " in again.note
    assert "lines 85-243, the same as lines 83-241 of " in again.note and "before your edit" in again.note


def test_a_long_edit_is_held_but_what_else_changed_shows(model):
    model.read("a.py")
    model.edit("a.py", "def step_10(value):", module(2, "added") + "def step_10(value):")
    model.world.write("a.py", model.world.read("a.py").replace("def step_20(value)", "def step_20( value )"))
    again = model.read("a.py")
    assert numbers(again) == list(range(175, 180)) and "177\tdef step_20( value )" in again.text
    assert "lines 1-174, which stand in your read of lines 1-241 and your edits since" in again.note


@pytest.mark.parametrize("look", ["read", "print"])
def test_an_edit_that_was_undone_is_not_hidden(model, look):
    model.read("a.py")
    model.edit("a.py", "step_10(value)", "step_10(amount)")
    model.world.write("a.py", module())
    assert (model.read("a.py") if look == "read" else model.shell("sed -n 1,200p a.py")).is_whole


def test_a_version_that_a_later_read_replaced_is_no_source(model):
    model.read("a.py")
    model.world.write("a.py", module().replace("step_10(value)", "step_10(amount)"))
    assert numbers(model.read("a.py")) == list(range(79, 84))
    assert "def step_10(value):" in model.shell("git show HEAD:a.py", module()).text


def test_a_marker_names_only_lines_that_its_source_showed(model):
    model.write("b.py", module(name="walk"))
    assert numbers(model.read("b.py")) == [1]
    for _ in range(2):
        model.shell("true", "")
    assert "b.py as you wrote it" in model.shell("cat b.py").text
    paths = "\n".join(f"packages/billing/src/part{n}.py" for n in range(30))
    received = model.shell("./list", f"{paths}\n{REPORT}").text.split("\n")
    first, last = re.search(r"lines (\d+)-(\d+) of", model.shell("./status", REPORT).text).groups()
    assert received[int(first) - 1 : int(last)] == REPORT.split("\n")[1:-1]


def test_asking_for_the_lines_that_a_marker_names_gives_them(model):
    for _ in range(2):
        model.read("a.py")
    assert model.read("a.py", offset=2, limit=240).is_whole and figures(model.world, "read")["refetched"] > 1500


def test_a_file_that_lost_its_end_says_so(model):
    model.read("a.py")
    model.world.write("a.py", module(20).removesuffix("\n"))
    assert "lines 2-160, the same as in your read of lines 1-241. The file now ends there." in model.read("a.py").note


def test_the_repeat_of_a_folded_read_is_never_denied(model):
    model.world.configure(reads={"duplicate_mode": "deny"})
    model.read("a.py")
    model.edit("a.py", "step_10(value)", "step_10(amount)")
    assert not model.read("a.py").is_whole
    assert (
        model.hook("PreToolUse", tool_name="Read", tool_input={"file_path": str(model.world.project / "a.py")}) is None
    )


def test_a_call_counts_as_repeated_without_its_cd_and_in_a_fork(model):
    assert not model.shell("cd src && grep -rn needle .", flood()).is_whole
    assert model.shell("grep -rn needle .", flood()).is_whole
    assert not model.shell("rg -n needle", flood(files=31)).is_whole
    fork = Context(model.world, session="fork")
    fork.hook("SessionStart", source="fork")
    assert fork.shell("rg -n needle", flood(files=31)).is_whole


@pytest.mark.parametrize("command", ["cat notes.txt && ls", "grep -h red notes.txt", "git diff", "cat < AGENTS.md"])
def test_prefixes_and_codes_in_a_file_are_its_text(model, command):
    lines = [f"{'packages/billing/src/' * command.startswith('cat')}{n} \x1b[31mred\x1b[0m" for n in range(40)]
    for name in ("notes.txt", "AGENTS.md"):
        model.world.write(name, "\n".join(lines))
    model.world.git("add", "-N", "notes.txt")
    assert model.shell(command).is_whole and "\x1b[31m" in model.last_output


def test_a_range_loses_only_what_was_read_or_written(model):
    model.read("a.py", offset=1, limit=100)
    assert numbers(model.read("a.py", offset=51, limit=100)) == list(range(99, 151))
    model.write("b.py", module(name="walk"))
    assert "the file as you wrote it" in model.read("b.py").note


def test_a_read_folds_only_against_the_same_file(model):
    model.world.write("copy.py", module())
    model.shell("cat a.py")
    assert model.read("a.py").is_whole and model.read("copy.py").is_whole


@pytest.mark.parametrize("name", ["AGENTS.md", "docs/CLAUDE.md", ".claude/skills/x/SKILL.md", "fix.patch"])
def test_instructions_and_diffs_keep_their_repeats(model, name):
    model.world.write(name, "@@ -1,9 +1,9 @@\n" * name.endswith("patch") + REPORT)
    assert all(received.is_whole for _ in range(2) for received in (model.read(name), model.shell(f"cat {name}")))


@pytest.mark.parametrize(("lines", "is_whole"), [(60, True), (61, False)])
def test_a_result_of_sixty_lines_is_read_to_be_quoted(model, lines, is_whole):
    model.read("a.py")
    assert model.read("a.py", offset=9, limit=lines).is_whole == is_whole
    assert model.shell(f"head -n {lines} a.py").is_whole == is_whole


def test_a_read_after_a_failed_edit_is_whole(model):
    model.read("a.py")
    change = {"file_path": str(model.world.project / "a.py"), "old_string": "gone", "new_string": "new"}
    model.hook("PostToolUseFailure", tool_name="Edit", tool_input=change, tool_use_id="e", error="Not found")
    model.shell("wc -l a.py")
    assert model.read("a.py").is_whole and reason(model.world) == "passed whole: an edit of the file failed"


@pytest.mark.parametrize(("version", "is_whole"), [("2-1-263", True), ("2-1-358", False)])
def test_reads_are_left_to_a_version_that_answers_repeats_itself(model, version, is_whole):
    model.fields["env"] = {"AI_AGENT": f"claude-code_{version}_harness"}
    model.read("a.py")
    assert model.read("a.py").is_whole == is_whole


@pytest.mark.parametrize("command", ["./status --all", "for n in 1 2; do gh run view $n; done", "(cd a; ./x) | sort"])
def test_output_of_any_shape_is_folded_against_its_source(model, command):
    assert model.shell("./status", REPORT).is_whole
    lines = model.shell(command, f"started\n{REPORT}\nall done").text.split("\n")
    held = REPORT.split("\n")
    marker = "[wolfd] 98 lines left out, the same as lines 2-99 of the last output of `./status`."
    assert lines == ["started", held[0], f"{marker} Repeat this call to get them.", held[-1], "all done"]
    assert model.shell(command, REPORT).is_whole


def test_a_numbered_print_of_known_text_keeps_every_tenth_line(model):
    model.shell("sed -n 1,200p a.py")
    _, marker, *rest = model.shell("nl -ba a.py | sed -n 1,100p").text.split("\n")
    assert "98 lines thinned to every tenth, the same text as lines 2-99 of the last output of `sed" in marker
    assert rest == model.last_output.split("\n")[9::10]


def test_a_search_keeps_its_matches_and_loses_context_that_was_read(model):
    model.read("a.py")
    shown = model.shell("grep -n -A40 -E 'def step_(3|20)\\(' a.py").text
    assert "25:def step_3(value):" in shown and "161:def step_20(value):" in shown
    assert re.search(r"the same text as lines 27-\d+ of /\S+/a.py as you read it", shown)


def test_the_agents_own_searches_get_headings_and_are_never_cut(model):
    matches = flood(name="packages/billing/src/part{0}.py")
    found = model.call("Grep", {"pattern": "needle"}, {"mode": "content", "content": matches, "filenames": []})
    assert found.text.count("needle(") == 600 and found.text.count("packages/billing/src/part7.py") == 1
    paths = [f"/srv/app/packages/billing/src/part{n}.py" for n in range(40)]
    listed = model.call("Glob", {"pattern": "**/*.py"}, {"filenames": paths, "numFiles": 40, "truncated": False})
    assert listed.text.split("\n")[1:] == ["/srv/app/packages/billing/src/", *(f" part{n}.py" for n in range(40))]


def test_colours_and_redraws_go(model):
    progress = "".join(f"\rFetching {n}%" for n in range(101))
    assert model.shell("./fetch", f"{progress}\n\x1b[32mdone\x1b[0m").text == "Fetching 100%\ndone"


def test_only_what_the_model_received_is_held(model):
    model.read("a.py", delivered="The user rejected this.")
    assert model.read("a.py").is_whole
    model.world.bash("./status", REPORT)
    assert model.shell("./other", REPORT).is_whole
    model.world.write("big.py", module(80, "walk"))
    assert "Full output" in model.shell("cat big.py").text
    assert model.shell("sed -n 200,400p big.py").is_whole


def test_a_context_never_folds_against_another(model):
    model.read("a.py")
    assert Context(model.world, agent_id="child").read("a.py").is_whole
    assert Context(model.world, session="another").read("a.py").is_whole
    assert not model.read("a.py").is_whole


def lose_an_event(model):
    model.world.write(f"spill/{1:032x}-4.event", "torn", root=model.world.wolf_home)


def clear_old_results(model):
    with open(model.fields["transcript_path"], "a") as transcript:
        print(json.dumps({"type": "system", "subtype": "microcompact_boundary"}), file=transcript)


LOSSES = {
    "compaction": lambda model: model.hook("PreCompact"),
    "clear": lambda model: model.hook("SessionStart", source="clear"),
    "restart": lambda model: model.world.ctl("daemon", "restart"),
    "lost event": lose_an_event,
    "cleared results": clear_old_results,
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_context_forgets_when_it_may_have_lost_results(model, loss):
    model.fields["transcript_path"] = str(model.world.write("log.jsonl", "", root=model.world.home))
    model.read("a.py")
    model.shell("./status", REPORT)
    LOSSES[loss](model)
    assert model.read("a.py").is_whole and model.shell("./other", REPORT).is_whole


def test_a_marker_keeps_its_promise_across_a_restart(model):
    assert not model.shell("grep -rn needle src", flood()).is_whole
    model.world.ctl("daemon", "restart")
    assert model.shell("grep -rn needle src", flood()).is_whole


@pytest.mark.parametrize(
    ("settings", "folded"),
    [
        ({}, {"read", "print", "unknown"}),
        ({"reads": {"fold": False}}, {"print", "unknown"}),
        ({"bash": {"governor": {"fold": False}}}, {"read"}),
        ({"bash": {"governor": {"mode": "off"}}}, {"read"}),
        ({"bash": {"governor": {"families": {"file_print": "suggest"}}}}, {"read", "unknown"}),
        ({"bash": {"governor": {"families": {"unknown": "off"}}}}, {"read", "print"}),
        ({"enabled": False}, set()),
    ],
)
def test_switches_say_what_is_folded(model, settings, folded):
    model.world.configure(**settings)
    calls = {
        "read": lambda: model.read("a.py"),
        "print": lambda: model.shell("sed -n 1,99p a.py"),
        "unknown": lambda: model.shell("./status", REPORT),
        "test": lambda: model.shell("pytest", REPORT),
        "build": lambda: model.shell("make", REPORT),
    }
    assert {name for name, call in calls.items() if not (call().is_whole & call().is_whole)} == folded


def test_the_fold_mode_counts_passing_tests_and_keeps_every_other_line(model):
    others = ["collected 202 items", "tests/test_a.py::test_slow SKIPPED", "DeprecationWarning: soon", "200 passed"]
    output = "\n".join([others[0], *(f"tests/test_a.py::test_{n} PASSED" for n in range(200)), *others[1:]])
    assert model.shell("pytest -v", output).is_whole and model.shell("./check", output).is_whole
    model.world.configure(bash={"governor": {"families": {"test": "fold"}}})
    first, marker, *rest, pointer = model.shell("pytest -v", output).text.split("\n")
    assert [first, *rest] == others and "200 passing results left out" in marker and "Full output" in pointer
