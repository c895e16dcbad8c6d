"""The opt-in experiment that leaves half of the sessions unshortened."""

import hashlib
import itertools

import pytest

from support.agents import Claude
from support.logs import ago, reply, write_transcript
from support.results import Context, flood, module, reason


def sessions(is_shortened, count=1):
    names = (f"s{n}" for n in itertools.count())
    of_half = (name for name in names if (hashlib.sha256(name.encode()).digest()[0] % 2 == 0) == is_shortened)
    return list(itertools.islice(of_half, count))


def begin(world, session, **fields):
    context = Context(world, session=session, **fields)
    context.hook("SessionStart", source="startup")
    context.hook("UserPromptSubmit", prompt="Add refunds")
    return context


def is_whole(context, pattern="needle"):
    return context.shell(f"grep -rn {pattern} src", flood(name=f"src/{pattern}{{0}}.py")).is_whole


def counts(world):
    return world.rows("SELECT prompts, refetches, failed_edits FROM experiment_sessions")


@pytest.fixture
def trying(wolf):
    wolf.user_settings(governor={"experiment": True})
    return wolf


def test_without_the_setting_every_session_is_shortened_and_the_report_has_no_word_of_it(wolf):
    assert not is_whole(begin(wolf, sessions(False)[0]))
    assert wolf.json("report")["experiment"] is None and "experiment" not in wolf.ctl("report").stdout


def test_a_session_keeps_its_half_with_its_subagents_and_across_a_restart(trying):
    trying.configure(reads={"duplicate_mode": "deny"})
    trying.write("pay.py", module())
    [shortened], [unshortened] = sessions(True), sessions(False)
    assert not is_whole(begin(trying, shortened))
    context = begin(trying, unshortened)
    assert is_whole(context) and "governor.experiment" in reason(trying)
    assert all(context.read("pay.py").is_whole for _ in range(2))
    assert context.hook("PreToolUse", tool_name="Read", tool_input={"file_path": f"{trying.project}/pay.py"}) is None
    trying.ctl("daemon", "restart")
    assert is_whole(context, "second") and is_whole(Context(trying, session=unshortened, agent_id="helper"))
    assert "too few to tell" in trying.ctl("report").stdout


def test_only_a_session_that_is_in_it_from_start_to_end_counts(wolf):
    earlier, interrupted, resumed = sessions(False, 3)
    running = begin(wolf, earlier)
    wolf.user_settings(governor={"experiment": True})
    wolf.hook("SessionStart", session=resumed, source="resume")
    wolf.send(wolf.payload("UserPromptSubmit", session="codex", prompt="Go"), "codex")
    context = begin(wolf, interrupted)
    assert not is_whole(running) and is_whole(context) and len(counts(wolf)) == 1
    wolf.user_settings()
    assert not is_whole(context, "second") and counts(wolf) == []


def test_a_second_look_is_a_refetch_unless_an_edit_came_between(trying):
    trying.write("pay.py", module())
    context = begin(trying, sessions(False)[0])
    for _ in range(2):
        context.read("pay.py")
        context.shell("ls", "pay.py")
    context.edit("pay.py", "step_1", "first")
    context.read("pay.py", offset=5, limit=3)
    context.shell("ls", "pay.py")
    assert counts(trying) == [(1, 2, 0)]


def test_a_real_claudes_prompt_and_failed_edit_are_counted(trying):
    trying.write("pay.py", "pay()\n")
    agent = Claude(trying)
    edit = {"file_path": agent.path("pay.py"), "old_string": "absent", "new_string": "b"}
    agent.run([agent.read("pay.py"), {"tools": [{"name": "Edit", "input": edit}]}, agent.read("pay.py")])
    assert counts(trying) == [(1, 1, 1)]


def test_the_report_tells_only_once_it_can(trying):
    def work(session, requests):
        begin(trying, session)
        dollar = {"session": session, "tokens": (200_000, 0, 0, 0, 0)}
        rows = [reply(trying.project, f"{session}-{n}", ago(0), **dollar) for n in range(requests)]
        write_transcript(trying, rows, f"{session}.jsonl")

    def measures():
        return {one["name"]: one for one in trying.json("report")["experiment"]["measures"]}

    *others, last = sessions(True, 20)
    for n, session in enumerate(sessions(False, 20)):
        work(session, 5 + n % 2)
    for n, session in enumerate(others):
        work(session, 2 + n % 2)
    assert {(one["verdict"], one["figures"]) for one in measures().values()} == {("too few to tell", None)}
    work(last, 3)
    verdicts = [one["verdict"] for one in measures().values()]
    assert verdicts == ["lower when shortened"] * 2 + ["too few to tell"] * 2
    assert measures()["cost_usd"]["figures"]["difference"] == pytest.approx(
        {"value": -3, "low": -3.34, "high": -2.66}, abs=0.01
    )
    assert "-$3.00 (-$3.34 to -$2.66)" in trying.ctl("report").stdout
