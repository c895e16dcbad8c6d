"""What the governor makes of shell output."""

import json
import re
from pathlib import Path

import pytest

from support.results import figures, flood
from support.world import context_of, replacement_of, shell_result

SEARCH = "grep -rn needle src"


def module(functions=80):
    return "".join(
        f"def step_{n}(value):\n" + f"    value = transform(value, {n}, 'some filler')\n" * 6 + "\n"
        for n in range(functions)
    )


def saved_copy(shown):
    return Path(re.fullmatch(r"\[wolfd\] Full output: (.+)", shown.splitlines()[-1])[1])


def condensed(wolf, command, stdout=None, **fields):
    """The replacement, checked for what holds in every family."""
    shown = replacement_of(wolf.bash(command, stdout, **fields))
    assert shown and len(shown) <= 0.7 * len(wolf.last_output)
    assert saved_copy(shown).read_bytes() == wolf.last_output.encode()
    return shown


def deliver(wolf, call, text):
    wolf.hook("PostToolBatch", tool_calls=[{"tool_name": "Bash", "tool_use_id": call, "tool_response": text}])


def test_a_search_keeps_every_file_count_and_line_number(wolf):
    shown = condensed(wolf, f"cd . && LC_ALL=C {SEARCH} 2>&1 | head -900", flood())
    assert shown.startswith("[wolfd] 600 matches in 30 files;") and "\nsrc/\n" in shown
    sections = re.split(r"^part\d+\.py \(20 matches", shown, flags=re.M)[1:]
    assert len(sections) == 30
    for number, section in enumerate(sections):
        listed, *lines = section.splitlines()
        assert lines[0] == f"3:value_{number}_1 = needle(argument, 1)"
        assert {*re.findall(r"\d+", listed), *(line.split(":")[0] for line in lines)} >= {
            str(n * 3) for n in range(1, 21)
        }


@pytest.mark.parametrize("option", ["-A1", "-B1", "-C1", "--context=1"])
def test_context_lines_that_were_asked_for_all_arrive(wolf, option):
    for number in range(12):
        wolf.write(
            f"src/a-{number}-b.txt", "at 10:30:15 some text before the match\nneedle\nand a-1-line after it\n\n\n" * 16
        )
    shown = replacement_of(wolf.bash(f"grep -rn {option} needle src"))
    assert all(shown.count(text) == wolf.last_output.count(text) for text in ("needle", "before the", "after it"))


def test_a_search_that_the_agent_held_to_a_sample_keeps_every_match(wolf):
    sample = "\n".join(f"{line}  # and a comment" for line in flood(files=10).splitlines())
    assert replacement_of(wolf.bash(f"{SEARCH} | head -n 200", sample)).count("needle(") == 200


def test_a_search_of_instructions_keeps_every_line(wolf):
    for name in ("AGENTS.md", "CLAUDE.md"):
        wolf.write(name, "".join(f"Rule {n} of {name} tells the agent what to do.\n" for n in range(150)))
    assert replacement_of(wolf.bash("grep -n '' AGENTS.md CLAUDE.md")).count("what to do") == 300


def test_a_search_of_a_revision_counts_its_files(wolf):
    for number in range(12):
        wolf.write(f"src/part{number}.py", module(8))
    wolf.commit()
    for revision in ("HEAD", "main -- src"):
        assert condensed(wolf, f"git grep -n transform {revision}").startswith("[wolfd] 576 matches in 12 files")


@pytest.mark.parametrize(
    "command",
    [
        "grep ERROR app.log | tail -200",
        "grep -n ERROR app.log",
        "grep -rn ERROR app.log",
        "grep -h ERROR app.log other.log",
        "cat app.log | grep ERROR",
        "ls app.* | xargs grep -n ERROR",
    ],
)
def test_the_findings_in_a_log_all_arrive_with_no_heading(wolf, command):
    for name in ("app.log", "other.log"):
        wolf.write(name, "".join(f"a:{n}:c ERROR in {name}, with some more text on the line\n" for n in range(250)))
    assert wolf.bash(command) is None and len(wolf.last_output) > 7000


@pytest.fixture
def history(wolf):
    for number in range(5):
        wolf.write("yarn.lock", "".join(f"package-{n}@{number} resolved somewhere\n" for n in range(60)))
        for name in ("a.py", "b c.py"):
            wolf.write(name, "".join(f"line_{n} = {number * (n % 9 == 0)}  # some filler text\n" for n in range(90)))
        wolf.commit(f"Subject {number}")
    return wolf


def test_a_log_keeps_subjects_and_stats_and_puts_lockfiles_last(history):
    shown = condensed(history, "git --no-pager log -p -3")
    assert all(f"    Subject {number}\n" in shown for number in (2, 3, 4))
    assert shown.count("=== b c.py (+10 -10)") == 3 and shown.count("=== yarn.lock (+60 -60)") == 3
    assert "@@ -9,3 +9,3 @@" in shown and "+line_9 = 4" in shown and "[… 1 hunk elided" in shown


@pytest.mark.parametrize(
    "command", ["git diff", "git diff HEAD", "git diff HEAD~2", "git log -p -- yarn.lock", "git log -p a.py"]
)
def test_g6_uncommitted_work_and_one_named_file_pass_whole(history, command):
    history.write("a.py", module())
    history.write("b c.py", module())
    assert history.bash(command) is None and len(history.last_output) > 7000


@pytest.mark.parametrize(
    "command",
    [
        "git diff HEAD~2...HEAD",
        "git diff main~3 main",
        "git diff -U20 v1 v2",
        "git log -p -3 -U20",
        "git show HEAD",
        "git show HEAD .",
        "git log -1 -p",
    ],
)
def test_a_diff_under_review_or_with_chosen_context_passes_whole(history, command):
    history.git("tag", "v1", "HEAD~3")
    history.git("tag", "v2")
    assert history.bash(command) is None and len(history.last_output) > 7000


def test_a_condensed_commit_keeps_its_whole_message(history):
    body = [f"Reason {n} for the change." for n in range(30)]
    history.git("commit", "--amend", "-qm", "Subject\n\n" + "\n".join(body))
    history.git("tag", "v1", "HEAD~1")
    history.git("tag", "v2")
    shown = condensed(history, "git show v1 v2")
    assert all(line in shown for line in body)


@pytest.mark.parametrize(
    "name", ["AGENTS.md", "a/CLAUDE.md", "skills/x/SKILL.md", ".cursor/rules/a.mdc", ".planning/STATE.md", "PLAN.md"]
)
@pytest.mark.parametrize("command", ["cat {}", "cd . && cat -n {}", "git show HEAD:{}"])
def test_instructions_and_plans_arrive_whole(wolf, name, command):
    wolf.write(
        name, "".join(f"## Step {n}\n\n" + "Some prose that tells the agent what to do.\n" * 8 for n in range(40))
    )
    wolf.commit()
    assert wolf.bash(command.format(name)) is None and len(wolf.last_output) > 10_000


@pytest.mark.parametrize("joint", ["; ", " && ", "; echo ---; ", " && echo '== next ==' && "])
def test_each_part_of_a_compound_is_judged_by_itself(wolf, joint):
    rules = "".join(f"Rule {n} tells the agent what to do.\n" for n in range(150))
    wolf.write("AGENTS.md", rules)
    for name in ("a", "b", "c"):
        wolf.write(f"src/{name}.py", module(40))
    shown = condensed(wolf, joint.join(["cat AGENTS.md", "cat src/a.py", "grep -rn transform src"]))
    assert shown.startswith(rules) and "161: def step_20(value)" in shown and "720 matches in 3 files" in shown


def test_the_tail_of_a_huge_log_is_not_looked_up_in_the_file(wolf):
    def bytes_read():
        return int(re.search(r"rchar: (\d+)", Path(f"/proc/{wolf.daemon_pid()}/io").read_text())[1])

    log = wolf.write("app.log", f"{'a long line of the log ' * 100}\n" * 13_000, root=wolf.home)
    before = bytes_read()
    for command in (f"tail -5 {log}", f"echo ---; head -5 {log}; tail -5 {log}"):
        assert wolf.bash(command) is None
    assert bytes_read() - before < 3_000_000


@pytest.mark.parametrize(
    "command", ["cat big.py", "cat -n big.py", "git show HEAD:big.py", "nl -ba big.py | head -600"]
)
def test_a_print_names_every_definition_in_the_gap_with_its_line(wolf, command):
    wolf.write("big.py", module())
    wolf.commit()
    shown = condensed(wolf, command)
    assert all(f"\n{n * 8 + 1}: def step_{n}(value)\n" in shown for n in range(6, 70))
    assert shown.startswith("\n".join(wolf.last_output.splitlines()[:30]))


def test_several_printed_files_keep_their_own_line_numbers(wolf):
    wolf.write("a.py", module(30))
    wolf.write("b.md", "".join(f"## Topic {n}\n\n" + "Some prose that fills the section.\n" * 8 for n in range(30)))
    wolf.write("c.json", {f"key{n}": ["a value of some length"] * 8 for n in range(30)})
    shown = condensed(wolf, "cat a.py gone.py; echo ----; cat b.md c.json")
    for expected in (
        "81: def step_10(value)",
        "101: ## Topic 10",
        '102: "key10"',
        "----",
        "cat: gone.py: No such file or directory",
    ):
        assert f"\n{expected}\n" in shown


@pytest.mark.parametrize(
    "command",
    [
        "sed -n '200,420p' big.py",
        "nl -ba big.py | sed -n 1,600p",
        "tail -500 big.py",
        "head -400 big.py",
        "cat big.py | tail -n 400",
        "head -599 big.py | tail -n +200",
    ],
)
def test_g6_a_range_or_a_head_of_up_to_400_lines_passes_whole(wolf, command):
    wolf.write("big.py", module())
    assert wolf.bash(command) is None and len(wolf.last_output) > 7000


def test_g6_asking_again_or_reading_the_copy_gets_everything_and_is_a_cost(wolf):
    log = saved_copy(condensed(wolf, SEARCH, flood()))
    assert wolf.bash(SEARCH, flood()) is None
    assert wolf.bash(f"cat {log}") is None
    wolf.tool("PostToolUse", "Read", {"file_path": str(log)}, {"type": "text", "file": {"content": flood()}})
    assert figures(wolf, "grep_flood")["refetched"] == 3 * -(-len(flood()) * 2 // 7)
    condensed(wolf, SEARCH, flood(), session="another")
    condensed(wolf, SEARCH, flood(), agent_id="subagent")


def test_g5_a_listing_names_every_file_under_its_directory(wolf):
    paths = [f"src/a/long/folder/name{d}/file{n}.rs" for d in range(20) for n in range(20)]
    folder, named = "", []
    for line in condensed(wolf, "find src -type f", "\n".join(paths)).splitlines()[1:-1]:
        if line.startswith(" "):
            named += [folder + name for name in line.split()]
        else:
            folder = line
    assert named == paths


def test_g5_a_listing_past_the_cap_states_what_it_left_out(wolf):
    shown = condensed(wolf, "git ls-files", "\n".join(f"dir{d}/f{n}" for d in range(10) for n in range(250)))
    assert "at most 2000 are named" in shown and shown.count("[… 50 more]") == 10


def test_g5_a_long_log_keeps_its_lines_in_order_and_sizes_each_gap(wolf):
    lines = [f"{n} {'ERROR the disk is full' if n == 300 else 'all is well with the service'}" for n in range(600)]
    wolf.write("app.log", "\n".join(lines))
    position = 0
    shown = condensed(wolf, "cat app.log")
    for line in shown.splitlines()[:-1]:
        gap = re.fullmatch(r"\[… (\d+) lines elided\]", line)
        assert gap or line == lines[position]
        position += int(gap[1]) if gap else 1
    assert position == 600 and lines[300] in shown


@pytest.mark.parametrize(
    "command", ["git diff a b > out.patch", "git diff a b | patch -p1", "rm -rf x", "npm test", SEARCH]
)
def test_g1_no_command_is_approved_or_altered(wolf, command):
    reply = wolf.tool("PreToolUse", "Bash", {"command": command}) or {}
    assert set(reply.get("hookSpecificOutput", {})) <= {"hookEventName", "additionalContext"}


@pytest.mark.parametrize(
    "command", ["npm test", "make", "./mystery", f"{SEARCH} && pytest", "while true; do cat a; done"]
)
def test_g2_runs_are_never_replaced_and_get_one_suggestion(wolf, command):
    replies = [
        wolf.tool("PreToolUse", "Bash", {"command": command}),
        wolf.bash(command, module()),
        wolf.bash(command, module()),
    ]
    assert not any(map(replacement_of, replies))
    assert sum(bool(context_of(reply)) for reply in replies) == 1


@pytest.mark.parametrize("command", ["wolfctl usage --by day", "pytest -q", "cargo build --quiet", "make | tail -900"])
def test_a_run_that_is_already_short_is_not_scolded(wolf, command):
    assert wolf.tool("PreToolUse", "Bash", {"command": command}) is None and wolf.bash(command, module()) is None


def test_g2_error_lines_survive_in_every_family(wolf):
    wolf.configure(bash={"governor": {"families": {"test": "Replace"}}})
    lines = flood().splitlines()
    for command, error in [
        (SEARCH, "grep: src/private: Permission denied"),
        ("rg -n needle", "zsh:1: command not found: workers"),
        ("find src", "find: 'src/private': Permission denied"),
        ("npm test", "FAIL suite.test.js: Cannot find module 'x'"),
        ("pytest", "sh: 1: cc: not found"),
    ]:
        body = (
            [f"src/some/long/folder/{line[4:].split(':')[0]}{n}" for n, line in enumerate(lines)]
            if "find" in command
            else lines
        )
        shown = condensed(wolf, command, "\n".join([*body[:300], error, *body[300:]]))
        assert f"\n{error}\n" in shown and "pass" not in shown.lower()


def test_g3_output_passes_whole_if_its_copy_cannot_be_saved(wolf):
    wolf.write(".wolf/cache/bash", "a file in the way")
    assert wolf.bash(SEARCH, flood()) is None
    (wolf.project / ".wolf/cache/bash").unlink()
    (wolf.project / ".wolf/cache/bash").symlink_to(wolf.home)
    assert wolf.bash(SEARCH, flood()) is None and not list(wolf.home.glob("*.log"))


def test_g3_copies_are_private_bounded_and_out_of_git(wolf):
    for number in range(210):
        wolf.write(f".wolf/cache/bash/old{number}.log", "x")
    log = saved_copy(condensed(wolf, SEARCH, flood()))
    assert log.stat().st_mode & 0o777 == 0o600 and len(list(log.parent.iterdir())) == 200
    assert "cache" not in wolf.git("status", "--porcelain", "-uall")


def test_g4_drive_letters_stay_in_the_path_and_other_shapes_pass(wolf):
    shown = condensed(wolf, "rg -n needle", flood(name="C:\\src\\part{0}.py"))
    assert "in 30 files" in shown and "\nC:\\src\\\npart0.py (20 matches" in shown
    assert wolf.bash(SEARCH, "\n".join(f"nothing like a match {n}" for n in range(900))) is None


def test_g7_a_cut_inside_thai_or_an_emoji_gives_valid_text(wolf):
    output = "\n".join(f"src/ไฟล์{n}.txt:{n}:{'x' * (n % 4)}{'🐺ไทย' * 150}" for n in range(1, 40))
    shown = condensed(wolf, SEARCH, output)
    assert "ไฟล์39.txt (1 match" in shown and "…" in shown and "\ufffd" not in shown


def test_g8_a_persisted_result_gets_a_summary_no_larger_than_the_preview(wolf):
    full = flood(files=2000, each=45)
    response = shell_result(
        full[:30000],
        persistedOutputPath=str(wolf.write("full.txt", full, root=wolf.home)),
        persistedOutputSize=len(full),
    )
    reply = wolf.tool("PostToolUse", "Bash", {"command": SEARCH}, response, call="big")
    shown = replacement_of(reply)
    assert (
        len(shown.encode()) <= 2000
        and "90000 matches in 2000 files" in shown
        and "persistedOutputPath" not in json.dumps(reply)
    )
    assert saved_copy(shown).read_text() == full
    deliver(wolf, "big", shown)
    assert (figures(wolf, "grep_flood")["condensed"], figures(wolf, "grep_flood")["net"]) == (1, 0)


def test_g9_a_saving_is_booked_only_once_the_batch_shows_it(wolf):
    reply = wolf.bash(SEARCH, flood(), call="kept")
    assert reply["hookSpecificOutput"]["updatedToolOutput"] == shell_result(replacement_of(reply))
    assert (figures(wolf, "grep_flood")["unconfirmed"], figures(wolf, "grep_flood")["net"]) == (1, 0)
    deliver(wolf, "kept", replacement_of(reply))
    saved = figures(wolf, "grep_flood")["net"]
    assert saved == pytest.approx((len(flood()) - len(replacement_of(reply))) / 3.5, abs=1)
    wolf.bash(f"{SEARCH} lib", flood(), call="discarded")
    deliver(wolf, "discarded", flood())
    assert figures(wolf, "grep_flood")["net"] == saved
    assert "estimated" in wolf.ctl("report").stdout


def test_g9_we_stand_aside_for_another_rewriting_hook(wolf):
    wolf.write("redact.sh", "jq '{hookSpecificOutput: {updatedToolOutput: .tool_response}}'")
    hook = {"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR"/redact.sh'}
    wolf.write(
        ".claude/settings.json", {"hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}, root=wolf.home
    )
    assert wolf.bash(SEARCH, flood()) is None
    wolf.write("redact.sh", "logger done")
    condensed(wolf, SEARCH, flood(), call="raced")
    deliver(wolf, "raced", "[redacted by a hook that we could not see]")
    assert wolf.bash(f"{SEARCH} lib", flood()) is None


def test_a_reply_that_was_never_printed_books_and_remembers_nothing(wolf):
    payload = wolf.payload(
        "PostToolUse", tool_name="Bash", tool_input={"command": SEARCH}, tool_response=shell_result(flood())
    )
    hint = wolf.payload("PreToolUse", tool_name="Bash", tool_input={"command": "make"})
    for unheard in (payload, hint):
        wolf.run("sh", "-c", f"exec '{wolf.bin}/wolf-hook' >/dev/full", input=json.dumps(unheard))
    assert wolf.json("report")["families"] == []
    assert replacement_of(wolf.send(payload)) and context_of(wolf.send(hint))


def test_switches_apply_without_a_restart(wolf):
    assert replacement_of(wolf.bash(f"{SEARCH} lib", flood(files=3))).count("needle(") == 60
    for settings in (
        {"enabled": False},
        {"bash": {"governor": {"mode": "OFF"}}},
        {"bash": {"governor": {"threshold_tokens": 50000, "fold": False}}},
    ):
        wolf.configure(**settings)
        assert wolf.bash(SEARCH, flood()) is None
    wolf.configure(bash={"governor": {"families": {"grep_flood": "suggest"}}})
    reply = wolf.bash(SEARCH, flood())
    assert context_of(reply) and not replacement_of(reply)
    wolf.write(".wolf/config.json", '\ufeff{\r\n"openwolf": {"bash": {"governor": {"threshold_tokens": 100}}}}\r\n')
    condensed(wolf, SEARCH, flood(files=3))


def test_a_command_is_judged_from_the_folder_that_it_started_in(wolf):
    for name in ("a", "b"):
        wolf.write(f"src/{name}.py", module())
    command = "cd src && grep transform *.py"
    wolf.tool("PreToolUse", "Bash", {"command": command}, call="c")
    assert "in 2 files" in condensed(wolf, command, call="c", cwd=wolf.project / "src")


@pytest.mark.parametrize("rest", ["':!*.md'", "{a,b}.py", "$PWD", "--diff-filter M", "HEAD~1 .", "$(echo HEAD)"])
def test_g6_uncommitted_work_passes_whole_however_the_diff_is_spelt(wolf, rest):
    for version in ("one", "two", "three"):
        if version != "one":
            wolf.commit()
        for name in ("a", "b"):
            wolf.write(f"{name}.py", module().replace("filler", version))
    assert wolf.bash(f"git diff {rest}") is None and len(wolf.last_output) > 10_000


def test_a_slice_of_a_revision_is_outlined_from_the_whole_file(wolf):
    wolf.write("a.py", '"""\n' + "words\n" * 20 + '"""\n' + module())
    wolf.commit()
    assert "343: def step_40(value)" in condensed(wolf, "git show HEAD:a.py | head -600")


def test_minified_and_coloured_output_is_not_cut(wolf):
    wolf.write("data.json", json.dumps({f"key{n}": "value " * 5 for n in range(500)}))
    assert wolf.bash("cat data.json") is None
    coloured = wolf.bash("grep -rn --color=always needle src", flood().replace("src", "\x1b[35msrc"))
    assert replacement_of(coloured).count("needle(") == 600


def test_g2_a_printed_log_keeps_crashes_and_their_frames(wolf):
    trouble = ['  File "app.py", line 3, in main', "KeyboardInterrupt", "Segmentation fault", "CRITICAL disk"]
    wolf.write("run.log", "\n".join(["all is well so far"] * 400 + trouble + ["all is well so far"] * 400))
    assert "\n".join(trouble) in condensed(wolf, "cat run.log")
