"""Where each student stands: their marks, then written marks, lateness and overrides."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from grader.gradebook.lateness import LatePolicy, lateness
from grader.records.results import FinalGrade, HistoryEntry, Mark, Record, Status
from grader.records.suite import Suite, add_up

Decisions = Mapping[tuple[str, str], HistoryEntry]  # by kind and question


def final_grades(
    suite: Suite,
    records: Iterable[Record],
    history: Iterable[HistoryEntry],
    policy: LatePolicy | None,
) -> list[FinalGrade]:
    decisions: dict[str, dict[tuple[str, str], HistoryEntry]] = defaultdict(dict)
    for entry in history:
        decisions[entry.student][entry.kind, entry.question] = entry
    maxima = {question.name: question.points for question in suite.questions}
    return [
        _final_grade(maxima, record, decisions.get(record.student.id, {}), policy)
        for record in records
    ]


def _final_grade(
    maxima: Mapping[str, float],
    record: Record,
    decisions: Decisions,
    policy: LatePolicy | None,
) -> FinalGrade:
    student, work_hash, result = record
    maximum = add_up(maxima.values())
    scores: dict[str, float | None] = dict.fromkeys(maxima)
    remarks: dict[str, str] = {}
    problem = result.unreadable or (result.fault and f"Fault of the grader: {result.fault}")
    attention = [problem, *result.flags] if problem else list(result.flags)
    for mark in result.marks:
        scores[mark.question] = mark.score
        if mark.verdict == "written":
            entry = decisions.get(("written", mark.question))
            scores[mark.question], remarks[mark.question] = _written(mark, entry)
        if mark.flag:
            attention.append(f"{mark.question}: {mark.flag}.")

    final, is_settled = None, False
    for (kind, question), entry in decisions.items():
        if kind != "override" or entry.after is None:
            continue
        most = maxima.get(question, 0) if question else maximum
        doubts = list(_doubts(entry, work_hash, most))
        attention += doubts
        if not question:
            final, is_settled, remarks[""] = min(entry.after, most), not doubts, entry.reason
        elif question in scores:
            scores[question], remarks[question] = min(entry.after, most), entry.reason

    known = [score for score in scores.values() if score is not None]
    total = add_up(known) if len(known) == len(scores) else None
    penalty = 0.0
    if final is not None:
        total = final
    elif policy:
        late = lateness(policy, student)
        if total is not None and late.share:
            penalty = round(total * late.share, 9)
            total, remarks[""] = add_up((total, -penalty)), late.remark
        attention += filter(None, [late.attention])

    status = _status(record, total, is_flagged=len(attention) > bool(problem) and not is_settled)
    if status == "incomplete":
        attention.append("A written answer awaits its mark.")
    remarks = {question: remark for question, remark in remarks.items() if remark}
    shown = () if status == "graded" else tuple(attention)
    return FinalGrade(student, result, status, scores, total, maximum, penalty, remarks, shown)


def _doubts(override: HistoryEntry, work_hash: str, most: float) -> Iterator[str]:
    if override.basis != work_hash:
        yield "New work came in after an override, which still holds."
    if (override.after or 0) > most:
        yield f"An override of {override.after:g} is above the new maximum, and was capped."


def _written(mark: Mark, entry: HistoryEntry | None) -> tuple[float | None, str]:
    """A mark holds for the answer that was read, and while the question is worth as much."""
    if entry and entry.basis == mark.answer and (entry.after or 0) <= mark.points:
        return entry.after, entry.reason
    return None, ""


def _status(record: Record, total: float | None, *, is_flagged: bool) -> Status:
    if total is not None:
        return "flagged" if is_flagged else "graded"
    if record.result.unreadable:
        return "unreadable"
    return "grader fault" if record.result.fault else "incomplete"
