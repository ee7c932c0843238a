"""Gradescope's results.json. Students see each public test at once, and the scores later."""

import sys
from collections.abc import Mapping
from typing import Any, Literal

from grader.records.results import Mark, Result
from grader.records.suite import Question, Suite, add_up, rounded
from grader.reports.text import explanation

# Not "hidden": Gradescope then shows the total, which gives the hidden results away.
Visibility = Literal["after_published", "after_due_date", "visible"]

# The format cannot report a fault. It does allow a file without a score, if there are no tests.
FAULT = {
    "output": "The grader had a problem. This is not your fault, and it is not a zero. "
    "Ask the course staff to grade your work again.",
    "output_format": "text",
    "tests": [],
    "extra_data": {"status": "grader fault"},
}


def results(
    suite: Suite, result: Result, objections: Mapping[str, str], hidden: Visibility
) -> dict[str, Any]:
    """`objections` says why each failed public test failed. It and the notes are shown at once."""
    if result.unreadable:
        return _results(0, f"Your submission could not be read. {result.unreadable}", [])
    tests = [_public(question, objections.get(question.name)) for question in suite.questions]
    for question, mark in zip(suite.questions, result.marks, strict=True):
        tests.append(_written(mark) if question.written else _scored(mark))
        tests[-1]["visibility"] = hidden
    heading = f"Graded file: {result.file}, on Python {sys.version.split()[0]}."
    score = _scaled(add_up(mark.score for mark in result.marks), suite)
    return _results(score, "\n".join((heading, *result.notes)), tests)


def autograder_points(suite: Suite) -> float:
    scaled = suite.notebooks[0].scaled_total if suite.notebooks else None
    return scaled or add_up(question.points for question in suite.questions if not question.written)


def _scaled(score: float, suite: Suite) -> float:
    """otter's `points_possible` and `score_threshold`, which it applies on Gradescope only."""
    points = add_up(question.points for question in suite.questions if not question.written)
    if not suite.notebooks or not points:
        return score
    share, pass_mark = score / points, suite.notebooks[0].pass_mark
    return rounded(autograder_points(suite) * (share if pass_mark is None else share >= pass_mark))


def _results(score: float, output: str, tests: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "score": score,
        "output": output,
        "output_format": "text",  # the default would render a student's text as HTML
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _public(question: Question, objection: str | None) -> dict[str, Any]:
    is_tested = any(case.public for case in question.cases)
    success = "It passes the handout's examples." if is_tested else "Filled in."
    if question.tests:
        has_public = any(test.public for test in question.tests)
        success = "It passes the public tests." if has_public else "It has only hidden tests."
    test = _test(f"{question.name} (public test)", objection is None, objection or success)
    return test | {"visibility": "visible"}


def _scored(mark: Mark) -> dict[str, Any]:
    output = f"{mark.verdict.capitalize()}.\n\n{explanation(mark, whole_call=True)}".strip()
    test = _test(mark.question, mark.verdict == "correct", output)
    return test | {"score": mark.score, "max_score": mark.points}


def _written(mark: Mark) -> dict[str, Any]:
    """It gets no points here: the course staff mark it in Gradescope."""
    answer = f"{mark.answer}\n\n{mark.output}".strip()
    output = f"For the course staff to mark:\n\n{answer}" if mark.answer else mark.hint
    return _test(mark.question, mark.verdict == "written", output)


def _test(name: str, passed: bool, output: str) -> dict[str, Any]:
    status = "passed" if passed else "failed"
    return {"name": name, "status": status, "score": 0, "max_score": 0, "output": output}
