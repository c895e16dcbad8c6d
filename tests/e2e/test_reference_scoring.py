"""The arithmetic of the references benchmark, on which its published figures rest."""

from collections import Counter

from bench.referencing.scoring import Result, rows
from bench.referencing.truth import Index, Place, Query, Symbol, draw


def places(*lines):
    return {Place("a.py", line) for line in lines}


def test_a_query_without_an_answer_lowers_recall_and_leaves_precision_alone():
    query = Query("f", "function", False, [Place("a.py", 1)], sorted(places(2, 3, 4, 5)))
    answered = Result(query, certain=places(2, 9), possible=places(3, 4), by_word=places(2, 3, 4, 5, 9), error=None)
    failed = Result(query, certain=set(), possible=set(), by_word=places(2, 3, 4, 5), error="exit 2")
    assert rows("app", [answered, failed]) == [
        ["app", "certain", 2, "0.500", "0.125", 1],
        ["app", "certain and possible", 2, "0.750", "0.375", 1],
        ["app", "rg -w", 2, "0.900", "1.000", 0],
    ]


def test_queries_are_half_on_shared_names_and_do_not_depend_on_the_order_of_the_index():
    symbols = [
        Symbol("run" if line % 2 else f"f{line}", "method" if line % 3 else "field", [Place("a.py", line)], places(999))
        for line in range(1, 400)
    ]
    truth = draw(Index({"a.py"}, symbols), "app")
    assert Counter((query.name == "run", query.shared, query.kind) for query in truth.queries) == {
        (True, True, "method"): 40,
        (True, True, "field"): 10,
        (False, False, "method"): 40,
        (False, False, "field"): 10,
    }
    assert draw(Index({"a.py"}, symbols[::-1]), "app") == truth
