"""Precision and recall of the answers, and the lines behind them."""

import statistics
from dataclasses import dataclass
from pathlib import Path

from .tools import source_lines
from .truth import Place, Query

SHOWN_LINES = 8
SHOWN_WRONG_POSSIBLE = 3


@dataclass
class Result:
    """The answers to one query, within the files that the compiler indexed."""

    query: Query
    certain: set[Place]
    possible: set[Place]
    by_word: set[Place]
    error: str | None


ANSWERS = {
    "certain": lambda result: result.certain,
    "certain and possible": lambda result: result.certain | result.possible,
    "rg -w": lambda result: result.by_word,
}
COLUMNS = ["answers", "queries", "precision", "recall", "unanswered"]


def rows(label: str, results: list[Result]) -> list[list[object]]:
    """Means over queries. A query without an answer has no precision, and a recall of 0."""
    table = []
    for name, answer_of in ANSWERS.items():
        precisions, recalls = [], []
        for result in results:
            answer, truth = answer_of(result), set(result.query.references)
            recalls.append(len(answer & truth) / len(truth))
            if answer:
                precisions.append(len(answer & truth) / len(answer))
        precision = f"{statistics.mean(precisions):.3f}" if precisions else "none"
        recall = f"{statistics.mean(recalls):.3f}"
        table.append([label, name, len(results), precision, recall, len(results) - len(precisions)])
    return table


def print_misses(result: Result, root: Path) -> None:
    query, truth = result.query, set(result.query.references)
    groups = [
        ("wrong certain", result.certain - truth, SHOWN_LINES),
        ("wrong possible", result.possible - truth, SHOWN_WRONG_POSSIBLE),
        ("missed", truth - result.certain - result.possible, SHOWN_LINES),
        ("only possible", truth & result.possible, SHOWN_LINES),
    ]
    if not any(places for _, places, _ in groups):
        return
    path, line = query.definitions[0]
    print(f"{root.name} {path}:{line} {query.kind} {query.name}, {len(truth)} true")
    if result.error:
        print(f"  failed: {result.error}")
    for label, places, limit in groups:
        for place in sorted(places)[:limit]:
            text = "".join(source_lines(root / place.path)[place.line - 1 : place.line]).strip()
            print(f"  {label}: {place.path}:{place.line}: {text[:140]}")
        if len(places) > limit:
            print(f"  {label}: {len(places) - limit} more")
    print()
