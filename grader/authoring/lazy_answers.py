"""Trying answers that take no thought, such as `return 0`. None of them should earn marks."""

import copy
import inspect
import math
from collections.abc import Iterator, Sequence
from typing import Any

from grader.authoring.questions import passes
from grader.records.suite import Case, Question
from grader.rubric import Function, QuestionSpec
from grader.runtime.values import show
from grader.runtime.values.plain import plain

GUESSES: tuple[object, ...] = (0, 1, -1, True, False, "", [], {}, 1e9, -1e9, math.nan)
MAX_ARGUMENTS = 6
RECORDED_CASES = 5


def lazy_answer(spec: QuestionSpec, question: Question) -> str:
    """A sentence about the first one that earns marks, if any does."""
    # An answer that fails only edge cases still earns some marks.
    cases = [case for case in question.cases if case.edge is None] or question.cases
    hidden = [case for case in cases if not case.public]

    def earns(stand_in: Function, among: Sequence[Case]) -> bool:
        return passes(spec, question, spec.with_subject(stand_in), among)

    nothing = _idle_class(spec.subject) if inspect.isclass(spec.subject) else _constant(None)
    if earns(nothing, cases):
        return (
            "an answer that does nothing earns marks. To look at what it changes or prints, "
            "write a probe."
        )
    if not question.parameters:  # the right answer is itself a constant
        return ""
    guesses = dict(_guesses(spec))
    for name, stand_in in (guesses | dict(_repeats(spec, question, cases))).items():
        if earns(stand_in, cases):
            return f"an answer that always gives {name} earns marks. Widen the cases or the check."
    for name, stand_in in ({"nothing": nothing} | guesses).items():
        if earns(stand_in, hidden):
            rest = f", with {name} for any other case," if hidden else ""
            return f"a table of the public examples{rest} earns marks. Add hidden or random cases."
    return ""


def _guesses(spec: QuestionSpec) -> Iterator[tuple[str, Function]]:
    if spec.subject is None or inspect.isroutine(inspect.unwrap(spec.subject)):
        yield from ((show.short(value), _constant(value)) for value in GUESSES)
        yield from ((f"its argument number {i + 1}", _argument(i)) for i in range(MAX_ARGUMENTS))


def _repeats(
    spec: QuestionSpec, question: Question, cases: Sequence[Case]
) -> list[tuple[str, Function]]:
    """Functions that give what the right one gave on some case, whatever they are asked."""
    right, results = spec.subject or spec.reference, []

    def recording(*arguments: Any, **keywords: Any) -> Any:
        results.append(right(*arguments, **keywords))
        return results[-1]

    if len(cases) < 2 or not inspect.isroutine(inspect.unwrap(right)):
        return []
    found = []
    for case in cases[:: -math.ceil(len(cases) / RECORDED_CASES)]:
        passes(spec, question, spec.with_subject(recording), [case])
        found += [(show.short(plain(value)), _constant(value)) for value in results[-1:]]
    return found


def _constant(value: object) -> Function:
    return lambda *_, **__: copy.deepcopy(value)


def _argument(index: int) -> Function:
    return lambda *arguments, **keywords: [*arguments, *keywords.values()][index]


def _idle_class(right: type) -> type:
    """A class with the right one's constructor, whose public methods do nothing."""
    methods = (name for name, member in vars(right).items() if inspect.isfunction(member))
    idle = {name: _constant(None) for name in methods if not name.startswith("_")}
    return type(right.__name__, (right,), idle) if idle else object
