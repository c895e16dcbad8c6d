"""Precision and recall on the model-labelled pairs in fixtures/labelled. Run with -s to see the figures."""

import json

import pytest

from support.world import FIXTURES, context_of


def fires(wolf, case, session):
    wolf.rules(case["rule"])
    return "cerebrum.md" in context_of(wolf.edit(case["path"], case["after"], case["before"], session=session))


def recalls(wolf, case, session):
    wolf.write(".wolf/buglog.json", {"bugs": [{"id": session, "error_message": case["error"], "fix": case["fix"]}]})
    return "past fix" in context_of(wolf.fail(case["command"], case["output"], session=session))


@pytest.mark.parametrize("part", "abc")
@pytest.mark.parametrize(("name", "judge"), [("rules", fires), ("fixes", recalls)])
def test_precision_and_recall(wolf, name, judge, part):
    cases = [json.loads(line) for line in (FIXTURES / f"labelled/{name}_{part}.jsonl").read_text().splitlines()]
    outcomes = [(case[judge.__name__], judge(wolf, case, f"s{n}"), case) for n, case in enumerate(cases)]
    right = sum(wanted and got for wanted, got, _ in outcomes)
    precision, recall = right / sum(got for _, got, _ in outcomes), right / sum(wanted for wanted, _, _ in outcomes)
    print(f"\n{name}_{part}: {len(cases)} pairs, precision {precision:.3f}, recall {recall:.3f}")
    print(*(f"  wrong: {json.dumps(case)}" for wanted, got, case in outcomes if wanted != got), sep="\n")
    assert precision >= 0.95 and recall >= 0.90
