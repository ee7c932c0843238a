"""Working out a student's final grade from the tests' marks and the staff's decisions.

An override comes first, then a mark given to this student, then one given to their group, and last
the tests' score. The late penalty comes off the sum, unless the total itself was overridden.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from grader.gradebook.lateness import LatePolicy, Terms, lateness
from grader.records.behaviour import behaviour
from grader.records.folders import content_hash
from grader.records.results import (
    Concern,
    Decision,
    FinalGrade,
    HistoryEntry,
    Item,
    Mark,
    Record,
    Result,
    Status,
)
from grader.records.suite import add_up

NOTHING_HANDED_IN = "Nothing was handed in."
UNKNOWN_OWNERS = "It may be the work of someone who is listed as missing."
_NO_ANSWERS = "No question is answered. Is this the untouched handout, or another assignment?"
_DUE_EARLY = "This counts as late by their own due time, which is before the class's."
_UNANSWERED = ("not attempted", "not found")

Subject = tuple[str, str, str]  # topic, key and question
Decisions = dict[Subject, HistoryEntry]  # the latest entry on each subject

# An entry's topic is its kind, except that kinds which replace one another share a topic.
_TOPICS = dict.fromkeys(("written", "group", "taken out", "put back"), "mark")
_TOPICS["restored"] = "dropped"


class Rules(NamedTuple):
    """What is the same for the whole class."""

    maxima: Mapping[str, float]  # the points of each question
    late_policy: LatePolicy | None
    zero_for_missing: bool


def is_missing(result: Result) -> bool:
    """Whether the row is for someone who handed in nothing, even if they have a total."""
    return result.unreadable == NOTHING_HANDED_IN


def subject(entry: HistoryEntry) -> Subject:
    return _TOPICS.get(entry.kind, entry.kind), entry.key, entry.question


def entry_for(mark: Mark, own: Decisions, shared: Decisions) -> HistoryEntry | None:
    """The student's own entry if they were taken out of their group, else the group's."""
    if not own and not shared:
        return None
    about = "mark", behaviour(mark), mark.question
    entry = own.get(about)
    return entry if entry and entry.kind != "put back" else shared.get(about)


def group_key(grade: FinalGrade, mark: Mark) -> str:
    """The key of the answer's group. It is empty for a correct or overridden answer."""
    decision = grade.decisions.get(mark.question)
    if mark.question not in grade.scores or (decision and decision.kind == "override"):
        return ""
    if mark.question in grade.apart:
        return content_hash(f"{behaviour(mark)} {grade.student.id}".encode())[:16]
    return behaviour(mark)


def final_grade(record: Record, own: Decisions, shared: Decisions, rules: Rules) -> FinalGrade:
    """`own` has the decisions on this student, and `shared` those on groups and rubric items."""
    student, work_hash, result = record
    maxima, policy = rules.maxima, rules.late_policy
    maximum = add_up(maxima.values())
    marks = [mark for mark in result.marks if mark.question in maxima]
    entries = {m.question: entry for m in marks if (entry := entry_for(m, own, shared))}
    apart = tuple(question for question, entry in entries.items() if entry.student)
    decisions = {
        question: decision
        for question, entry in entries.items()
        if (decision := decision_of(entry, maxima[question], shared))
    }
    doubts: list[Concern] = []
    for question, most in {**maxima, "": maximum}.items():  # "" stands for the total
        entry = own.get(("override", "", question))
        if entry and (decision := decision_of(entry, most, shared)):
            decisions[question] = decision
            doubts += _override_doubts(entry, work_hash, most)

    scores: dict[str, float | None] = dict.fromkeys(maxima)
    scores |= {mark.question: mark.score for mark in marks if mark.verdict != "written"}
    scores |= {question: decision.score for question, decision in decisions.items() if question}
    remarks = {question: _remark(decision) for question, decision in decisions.items()}
    known = [score for score in scores.values() if score is not None]
    total = add_up(known) if len(known) == len(scores) else None

    # A group's decision clears no flag, since whoever made it may not have seen this member.
    settled = {q for q, decision in decisions.items() if decision.kind == "override" or q in apart}
    flags = list(_flags(result, marks, settled))
    terms, penalty = _terms(own, work_hash), 0.0
    if terms.time:
        student = replace(student, time=terms.time)
    if "" in decisions:
        total = decisions[""].score
        if not doubts and not is_missing(result):  # there, a flag says that the total is unused
            flags = []
    elif is_missing(result):
        total = add_up(known) if rules.zero_for_missing else total
    elif policy:
        late = lateness(policy, student, terms)
        if late.days:
            student = replace(student, late=True)
        if total is not None and late.remark:
            penalty = add_up([total * late.share])
            total, remarks[""] = add_up((total, -penalty)), late.remark
        if late.days and terms.due and terms.due < policy.due:
            flags.append(Concern("flag", "", _DUE_EARLY))
        if late.attention:
            flags.append(Concern("lateness unknown", "", late.attention))

    status, problems = _problem(result) if total is None else ("graded", [])
    concerns = tuple(
        concern
        for concern in (*problems, *flags, *doubts)
        if not _is_about(own.get(("dismissed", concern.text, concern.question)), work_hash)
    )
    if concerns and total is not None:
        status = "flagged"
    attention = [concern.text for concern in concerns]
    if status == "incomplete":
        attention.append("A written answer awaits its mark.")
    return FinalGrade(
        student,
        result,
        status,
        scores,
        total,
        maximum,
        penalty,
        {question: remark for question, remark in remarks.items() if remark},
        tuple(attention),
        concerns=concerns,
        decisions=decisions,
        comments=tuple(entry.comment for entry in own.values() if entry.comment),
        due=policy.due_for(student, terms) if policy else None,
        apart=apart,
    )


def _scaled(entry: HistoryEntry | None, points: float) -> float | None:
    """The entry's score out of the question's present points: 2 of 2 becomes 10 of 10.

    A score out of 0 points cannot be scaled, so it stops counting once the question has points.
    """
    if entry is None or entry.after is None:
        return None
    if entry.points == points:
        return entry.after
    return add_up([entry.after * points / entry.points]) if entry.points else None


def rubric_item(entry: HistoryEntry | None, points: float) -> Item | None:
    worth = _scaled(entry, points)
    return Item(entry.key, entry.reason, worth) if entry and worth is not None else None


def decision_of(entry: HistoryEntry, points: float, shared: Decisions) -> Decision | None:
    if (start := _scaled(entry, points)) is None:
        return None
    ticked = (shared.get(("item", key, entry.question)) for key in entry.items)
    items = tuple(item for each in ticked if (item := rubric_item(each, points)))
    score = min(max(add_up([start, *(i.points for i in items)]), 0), points) if items else start
    return Decision(entry.kind, score, entry.reason, entry.author, entry.time, items, start)


def _remark(decision: Decision) -> str:
    items = (f"{item.text} ({item.points:+g})" for item in decision.items)
    return "\n".join(filter(None, (*items, decision.comment)))


def _flags(result: Result, marks: list[Mark], settled: set[str]) -> Iterator[Concern]:
    """`settled` has the questions for which a person has looked at this student's answer."""
    for flag in dict.fromkeys(result.flags + result.doubts):
        yield Concern("flag", "", flag)
    for mark in marks:
        if mark.flag and mark.question not in settled:
            yield Concern("flag", mark.question, f"{mark.question}: {mark.flag}.")
    if marks and not settled and all(mark.verdict in _UNANSWERED for mark in marks):
        yield Concern("flag", "", _NO_ANSWERS)


def _override_doubts(override: HistoryEntry, work_hash: str, most: float) -> Iterator[Concern]:
    question = override.question
    if override.basis != work_hash:
        text = "New work came in after an override, which still holds."
        yield Concern("stale override", question, f"{question}: {text}" if question else text)
    if not question and override.points != most and override.after not in (0, override.points):
        was = f"{override.after:g} of {override.points:g}"
        yield Concern("stale override", "", f"The total was set to {was}, and keeps that share.")


def _terms(own: Decisions, work_hash: str) -> Terms:
    extension, submitted, slip = (
        own.get((topic, "", "")) for topic in ("extension", "submitted", "slip days")
    )
    if not _is_about(submitted, work_hash):
        submitted = None
    return Terms(
        due=extension.when if extension else None,
        time=submitted.when if submitted else None,
        days=submitted.after if submitted else None,
        slip_days=slip.after if slip else None,
    )


def _is_about(entry: HistoryEntry | None, work_hash: str) -> bool:
    """Whether it was decided on this work, and not on work that has since been replaced."""
    return entry is not None and entry.basis == work_hash


def _problem(result: Result) -> tuple[Status, list[Concern]]:
    """Why a row has no total."""
    if is_missing(result):
        return "missing", [Concern("missing", "", NOTHING_HANDED_IN)]
    if result.unreadable:
        return "unreadable", [Concern("unreadable", "", result.unreadable)]
    if result.fault:
        return "grader fault", [Concern("fault", "", f"Fault of the grader: {result.fault}")]
    return "incomplete", []
