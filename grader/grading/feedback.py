"""From an assessment to a mark: its verdict, the one call to show, and the one hint to give."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from grader.grading import patterns
from grader.grading.answer_key import AnswerKey
from grader.grading.credit import Assessment, Slip
from grader.records.results import Failure, Mark, Shown, Verdict
from grader.records.suite import Question, rounded
from grader.runtime.calling import FORBIDDEN, MAX_PRINTED, Observation
from grader.runtime.diagnosis import BY_HAND, NOT_ATTEMPTED, Diagnosis, diagnose
from grader.runtime.loaded import Answer
from grader.runtime.steps import Step, as_code, first_wrong_step
from grader.runtime.values.grids import View, view
from grader.runtime.values.plain import Raised
from grader.sandbox.process import Stopped

MAX_OBSTACLES_SHOWN = 3
MAX_FULL_CALL = 30_000

_STOP_HINTS = {
    "timed out": "Look for a loop that never ends, or work that is done many times.",
    "out of memory": "Look for a list or an array that keeps growing.",
    "crashed": "Run this call in your own file, and see how far it gets.",
}
_KEEPS_STATE = Diagnosis(
    "keeps state",
    "This call is right on its own, but wrong after other calls.",
    "Look for something that lasts between calls, such as a global variable or a default like "
    "`=[]`, or that depends on chance.",
)


def _mark(question: Question, verdict: Verdict, share: float, **details: Any) -> Mark:
    score = question.points if share == 1 else rounded(question.points * share)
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

    `values` came from a process that saw every hidden case, so a student could hide those cases in
    them. They are never quoted. `seen` came from a process that saw only this case, and is.
    """
    question = key.question
    step, flag = None, ""
    if isinstance(seen, Stopped):
        verdict: Verdict = seen.cause
        diagnosis = _diagnose_stop(question, seen, index)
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
        diagnosis = _diagnose(key, values, answer, index, step)
        verdict = _verdict(seen.value, diagnosis)
        if difference.stage == "unjudged":
            flag = f"the check could not judge the answer ({difference.expected})"
    else:
        verdict, diagnosis = "wrong", _KEEPS_STATE

    hint, edge, error = diagnosis.hint, "", ""
    if question.probe.in_place and answer.set_at and not answer.callable:
        hint = f"`{question.probe.needs[0]}` was last set in {answer.set_at}. {hint}".strip()
    if assessment.only_edges:
        verdict, edge = "wrong on an edge case", question.cases[index].edge or ""
        hint = f"Only edge cases are left, such as this one: {edge}. {hint}".strip()
    if assessment.slip:
        slip = describe_slip(question, assessment.slip)
        verdict, diagnosis = "nearly right", diagnosis._replace(name=slip.name)
        hint = f"{slip.hint} {hint.removesuffix(BY_HAND)}".strip()
    if verdict == "raised an error" and isinstance(seen, Observation):
        error = seen.value.kinds[0]
    if (misconception := assessment.misconception) and diagnosis.name != "other parameters":
        hint = misconception.hint
    failure = None
    if isinstance(seen, Stopped) and seen.is_shared:  # the calls were too slow only together
        hint = f"{diagnosis.problem} {hint}"
    else:
        failure = _failed_call(key, index, step, diagnosis.problem[:MAX_PRINTED])
    can_group = verdict in ("wrong", "nearly right", "raised an error") and not misconception
    public = (i for i, case in enumerate(question.cases) if case.public)
    return _mark(
        question,
        verdict,
        assessment.share,
        public_passed=not any(key.difference(i, values[i]) for i in public),
        hint=hint[:MAX_PRINTED],
        misconception=misconception and misconception.name,
        diagnosis=None if misconception else diagnosis.name or None,
        failure=failure,
        fingerprint=patterns.fingerprint(key, values) if can_group else "",
        flag=flag,
        edge=edge,
        error=error,
    )


def describe_slip(question: Question, slip: Slip) -> Diagnosis:
    name, hint = "slightly off", "It is off by no more than about a thousandth."
    are_small_right = all(question.cases[index].large for index in slip.slightly_off)
    if slip.large or are_small_right:
        small = "right" if are_small_right else "within about a thousandth"
        name = "wrong on large inputs"
        hint = f"It is {small} on small cases, but fails on large ones."
    if slip.edges:
        name += ", and on an edge case"
        hint += f" Apart from that, it fails an edge case: {question.cases[slip.edges[0]].edge}."
    return Diagnosis(name, hint=hint)


def with_obstacles(mark: Mark, obstacles: Sequence[str]) -> Mark:
    """Say that something like a missing package or the sandbox may have cost these marks."""
    # One obstacle may quote another in full. Then only the longer one is shown.
    distinct = [a for a in obstacles if not any(a in b and a != b for b in obstacles)]
    causes = [obstacle[:MAX_PRINTED] for obstacle in distinct[:MAX_OBSTACLES_SHOWN]]
    untold = "".join(f"{cause} " for cause in causes if cause not in mark.hint)
    hint = f"{mark.hint}\n\n{untold}It may work at home, so the course staff will look."
    flag = f"it may have failed only because of where it ran. {' '.join(causes)}"
    return replace(mark, hint=hint.strip(), flag=flag.rstrip("."))


def right_only_at_the_end(mark: Mark, answer: Answer) -> Mark:
    where = f", as set in {answer.set_at}" if answer.set_at else ""
    return replace(
        mark,
        hint=f"It is read at its check, where it is not yet right. It is right at the end{where}.",
        flag=f"it is wrong at its check, but right at the end{where}",
    )


def _diagnose(key: AnswerKey, values: list[Any], answer: Answer, at: int, step: Step) -> Diagnosis:
    question, case, seen = key.question, key.question.cases[at], step.seen
    own = diagnose(question.probe, question.parameters, answer, step.difference, seen)
    is_vague = own.name in ("", "missing items", "extra items") and type(seen.value) is not Raised
    pattern = is_vague and not (case.edge or case.large) and patterns.pattern(key, values, at)
    return pattern._replace(problem=own.problem) if pattern else own


def _diagnose_stop(question: Question, stop: Stopped, index: int) -> Diagnosis:
    problem, hint, repeat = stop.reason, _STOP_HINTS[stop.cause], question.probe.repeat
    if stop.cause == "timed out":
        if question.cases[index].large or stop.is_shared:  # other calls did end
            hint = "Look for a method that takes fewer steps."
        if repeat:
            problem += f" That is the time for {repeat} such calls together."
    return Diagnosis("", problem, hint)


def _verdict(value: Any, diagnosis: Diagnosis) -> Verdict:
    if type(value) is not Raised:
        return "wrong"
    if value.kinds[0] == FORBIDDEN:
        return "not allowed"
    return "not attempted" if diagnosis.name == NOT_ATTEMPTED else "raised an error"


def _failed_call(key: AnswerKey, index: int, step: Step | None, problem: str) -> Failure:
    probe, case, arguments = key.question.probe, key.question.cases[index], key.arguments(index)
    call = as_code(probe, arguments, step, whole=False)
    whole = as_code(probe, arguments, step, whole=True) if case.size <= MAX_FULL_CALL else ""
    full_call = whole if whole != call and len(whole) <= MAX_FULL_CALL else ""
    failure = Failure(call, case.public, full_call, problem=problem)
    if step is None:  # it never finished, or fails only after other calls
        is_known = key.check is None and not probe.has_steps
        return replace(failure, expected=_shown(view(key.expected[index]))) if is_known else failure
    expected, returned = step.views()
    return replace(
        failure,
        expected=_shown(expected),
        returned=_shown(returned),
        traceback=step.seen.traceback[-2 * MAX_PRINTED :],
        printed=step.seen.printed[: MAX_PRINTED + 1],
    )


def _shown(value: View | None) -> Shown | None:
    return value and Shown(value.text, *value.grid)
