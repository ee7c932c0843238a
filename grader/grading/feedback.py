"""From an assessment to a mark: its verdict, the one call to show, and the one hint to give."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from grader.grading import patterns
from grader.grading.answer_key import AnswerKey
from grader.grading.credit import Assessment
from grader.records.results import Failure, Mark, Shown, Verdict
from grader.records.suite import Question
from grader.runtime.calling import FORBIDDEN, MAX_PRINTED, Observation
from grader.runtime.diagnosis import (
    NOT_ATTEMPTED,
    Diagnosis,
    diagnose_call,
    diagnose_parameters,
)
from grader.runtime.loaded import Answer
from grader.runtime.steps import Step, as_code, first_wrong_step
from grader.runtime.values.compare import Difference
from grader.runtime.values.grids import View, view
from grader.runtime.values.plain import Raised
from grader.sandbox.process import Stopped

MAX_OBSTACLES_SHOWN = 3
MAX_FULL_CALL = 30_000

_STOP_HINTS = {
    "timed out": "Look for a loop that never ends on this input, or work that is done many times.",
    "out of memory": "Look for a list or an array that keeps growing.",
    "crashed": "A function should end by returning or raising, and leave the interpreter alone.",
}
_KEEPS_STATE = Diagnosis(
    "keeps state",
    "This call is right on its own, but wrong after other calls.",
    "Your function keeps something between calls: a global variable, or a default like `=[]`.",
)


def _mark(question: Question, verdict: Verdict, share: float, **details: Any) -> Mark:
    score = question.points if share == 1 else round(question.points * share, 9)
    return Mark(question.name, question.digest, verdict, score, question.points, **details)


def correct(question: Question) -> Mark:
    return _mark(question, "correct", 1, public_passed=True)


def absent(question: Question, why: Diagnosis) -> Mark:
    verdict: Verdict = "not attempted" if why.name == NOT_ATTEMPTED else "not found"
    return _mark(question, verdict, 0, hint=why.hint[:MAX_PRINTED], diagnosis=why.name)


def incorrect(
    key: AnswerKey,
    values: list[Any],
    assessment: Assessment,
    answer: Answer,
    index: int,
    seen: Observation | Stopped,
) -> Mark:
    """The mark for a failed question, showing case `index`.

    `values` came from a child that saw every hidden case, and could carry them. So they decide
    between fixed sentences only, and whatever is quoted comes from `seen`.
    """
    question = key.question
    step, flag = None, ""
    if isinstance(seen, Stopped):
        verdict: Verdict = seen.cause
        diagnosis = Diagnosis("", seen.reason, _STOP_HINTS[seen.cause])
    elif difference := key.difference(index, seen.value):
        step = first_wrong_step(
            question.probe,
            key.expected[index],
            seen,
            difference,
            question.tolerance,
            has_check=key.check is not None,
        )
        seen = step.seen
        diagnosis = _diagnose(key, values, assessment, answer, step.difference, seen)
        verdict = _verdict(seen.value, diagnosis)
        if difference.stage == "unjudged":
            flag = f"the check could not judge the answer ({difference.expected})"
    else:
        verdict, diagnosis = "wrong", _KEEPS_STATE

    hint, edge, error = diagnosis.hint, "", ""
    if question.probe.in_place and answer.set_at and not answer.callable:
        advice = diagnosis.hint if diagnosis.name else "Check the lines that lead up to it."
        hint = f"`{question.probe.needs[0]}` was last set in {answer.set_at}. {advice}"
    if assessment.only_edges:
        verdict, edge = "wrong on an edge case", question.cases[index].edge or ""
        hint = f"Only this edge case is left: {edge}. See the docstring."
    if verdict == "raised an error" and isinstance(seen, Observation):
        error = seen.value.kinds[0]
    if (misconception := assessment.misconception) and diagnosis.name != "other parameters":
        hint = misconception.hint
    public = (i for i, case in enumerate(question.cases) if case.public)
    return _mark(
        question,
        verdict,
        assessment.share,
        public_passed=not any(key.difference(i, values[i]) for i in public),
        hint=hint[:MAX_PRINTED],
        misconception=misconception and misconception.name,
        diagnosis=None if misconception else diagnosis.name or None,
        failure=replace(_failed_call(key, index, step), problem=diagnosis.problem[:MAX_PRINTED]),
        fingerprint=patterns.fingerprint(key, values)
        if verdict in ("wrong", "raised an error") and not misconception
        else "",
        flag=flag,
        edge=edge,
        error=error,
    )


def with_obstacles(mark: Mark, obstacles: Sequence[str]) -> Mark:
    """Tell the student and the instructor that our own conditions may have cost these marks."""
    causes = [obstacle[:MAX_PRINTED] for obstacle in obstacles[:MAX_OBSTACLES_SHOWN]]
    untold = " ".join(cause for cause in causes if cause not in mark.hint)
    hint = f"{mark.hint}\n\nIt may work at home, so the course staff will look. {untold}"
    flag = f"it may have failed only because of where it ran. {' '.join(causes)}"
    return replace(mark, hint=hint.strip(), flag=flag.rstrip("."))


def right_only_at_the_end(mark: Mark, answer: Answer) -> Mark:
    where = f", as set in {answer.set_at}" if answer.set_at else ""
    return replace(
        mark,
        hint=f"It is read at its check, where it is not yet right. It is right at the end{where}.",
        flag=f"it is wrong at its check, but right at the end{where}",
    )


def _diagnose(
    key: AnswerKey,
    values: list[Any],
    assessment: Assessment,
    answer: Answer,
    difference: Difference,
    seen: Observation,
) -> Diagnosis:
    question = key.question
    if blame := diagnose_parameters(question.probe, question.parameters, answer, seen.value):
        return blame
    own = diagnose_call(difference, seen)
    if assessment.misconception or assessment.only_edges or own.name == "forbidden function":
        return own
    pattern = patterns.fails_only_when_large(key, assessment.failing)
    if not own.name:
        pattern = (
            pattern
            or patterns.is_constant(key, values)
            or patterns.rounds(key, values, assessment.failing)
        )
    return pattern._replace(problem=own.problem) if pattern else own


def _verdict(value: Any, diagnosis: Diagnosis) -> Verdict:
    if type(value) is not Raised:
        return "wrong"
    if value.kinds[0] == FORBIDDEN:
        return "not allowed"
    return "not attempted" if diagnosis.name == NOT_ATTEMPTED else "raised an error"


def _failed_call(key: AnswerKey, index: int, step: Step | None) -> Failure:
    probe, case, arguments = key.question.probe, key.question.cases[index], key.arguments(index)
    call = as_code(probe, arguments, step, whole=False)
    whole = as_code(probe, arguments, step, whole=True) if case.size <= MAX_FULL_CALL else ""
    full_call = whole if whole != call and len(whole) <= MAX_FULL_CALL else ""
    if step is None:  # it never finished, or fails only after other calls
        is_known = key.check is None and not probe.has_steps
        return Failure(
            call, case.public, full_call, _shown(view(key.expected[index])) if is_known else None
        )
    seen, (expected, returned) = step.seen, step.views()
    return Failure(
        call,
        case.public,
        full_call,
        _shown(expected),
        _shown(returned),
        traceback=seen.traceback[-2 * MAX_PRINTED :],
        printed=seen.printed[: MAX_PRINTED + 1],
    )


def _shown(value: View | None) -> Shown | None:
    return value and Shown(value.text, *value.grid)
