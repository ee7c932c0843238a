"""Where a student stands: their marks, then marks given by people, overrides and lateness."""

from collections.abc import Iterator, Mapping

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
_UNANSWERED = ("not attempted", "not found")

Subject = tuple[str, str, str]  # topic, key and question
Decisions = dict[Subject, HistoryEntry]

# Kinds of entry that replace one another share a topic.
_TOPICS = dict.fromkeys(("written", "group", "taken out", "put back"), "mark")
_TOPICS["restored"] = "dropped"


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
    """The group that an answer is in. One that is correct or overridden is in none."""
    decision = grade.decisions.get(mark.question)
    if mark.question not in grade.scores or (decision and decision.kind == "override"):
        return ""
    if mark.question in grade.apart:
        return content_hash(f"{behaviour(mark)} {grade.student.id}".encode())[:16]
    return behaviour(mark)


def final_grade(
    maxima: Mapping[str, float],
    record: Record,
    own: Decisions,
    shared: Decisions,
    policy: LatePolicy | None,
    zero_for_missing: bool,
) -> FinalGrade:
    student, work_hash, result = record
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
    for question, most in {**maxima, "": maximum}.items():
        entry = own.get(("override", "", question))
        if entry and (decision := decision_of(entry, most, shared)):
            decisions[question] = decision
            doubts += _doubts(entry, work_hash, most)

    scores: dict[str, float | None] = dict.fromkeys(maxima)
    scores |= {mark.question: mark.score for mark in marks if mark.verdict != "written"}
    scores |= {question: decision.score for question, decision in decisions.items() if question}
    remarks = {question: _remark(decision) for question, decision in decisions.items()}
    known = [score for score in scores.values() if score is not None]
    total = add_up(known) if len(known) == len(scores) else None

    # A group's decision clears no flag, since whoever made it may not have seen this member.
    settled = {q for q, decision in decisions.items() if decision.kind == "override" or q in apart}
    flags = [Concern("flag", "", flag) for flag in dict.fromkeys(result.flags + result.doubts)] + [
        Concern("flag", mark.question, f"{mark.question}: {mark.flag}.")
        for mark in marks
        if mark.flag and mark.question not in settled
    ]
    if marks and not settled and all(mark.verdict in _UNANSWERED for mark in marks):
        flags.append(Concern("flag", "", _NO_ANSWERS))
    terms, penalty = _terms(own, work_hash), 0.0
    if terms.time:
        student = replace(student, time=terms.time)
    if "" in decisions:
        total = decisions[""].score
        if not doubts:
            flags = []
    elif result.unreadable == NOTHING_HANDED_IN:
        total = 0 if total is None and zero_for_missing else total
    elif policy:
        late = lateness(policy, student, terms)
        if total is not None and late.remark:
            penalty = add_up([total * late.share])
            total, remarks[""] = add_up((total, -penalty)), late.remark
        if late.attention:
            flags.append(Concern("lateness unknown", "", late.attention))

    problems = _problems(result) if total is None else []
    concerns = tuple(
        concern
        for concern in (*problems, *flags, *doubts)
        if not _holds(own.get(("dismissed", concern.text, concern.question)), work_hash)
    )
    status: Status = "flagged" if concerns else "graded"
    if total is None:
        status = _why_no_total(result)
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


def scaled(entry: HistoryEntry | None, points: float) -> float | None:
    """A score keeps its share when the points change: 2 of 2 becomes 10 of 10.

    A score out of no points has no share, so it lapses once there are some.
    """
    if entry is None or entry.after is None:
        return None
    if entry.points == points:
        return entry.after
    return add_up([entry.after * points / entry.points]) if entry.points else None


def item(entry: HistoryEntry | None, points: float) -> Item | None:
    worth = scaled(entry, points)
    return Item(entry.key, entry.reason, worth) if entry and worth is not None else None


def decision_of(entry: HistoryEntry, points: float, shared: Decisions) -> Decision | None:
    if (start := scaled(entry, points)) is None:
        return None
    applied = (item(shared.get(("item", key, entry.question)), points) for key in entry.items)
    items = tuple(filter(None, applied))
    score = min(max(add_up([start, *(i.points for i in items)]), 0), points) if items else start
    return Decision(entry.kind, score, entry.reason, entry.author, entry.time, items, start)


def _remark(decision: Decision) -> str:
    items = (f"{item.text} ({item.points:+g})" for item in decision.items)
    return "\n".join(filter(None, (*items, decision.comment)))


def _doubts(override: HistoryEntry, work_hash: str, most: float) -> Iterator[Concern]:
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
    if not _holds(submitted, work_hash):
        submitted = None
    return Terms(
        due=extension.when if extension else None,
        time=submitted.when if submitted else None,
        days=submitted.after if submitted else None,
        slip_days=slip.after if slip else None,
    )


def _holds(entry: HistoryEntry | None, work_hash: str) -> bool:
    return entry is not None and entry.basis == work_hash


def _problems(result: Result) -> list[Concern]:
    if result.unreadable == NOTHING_HANDED_IN:
        return [Concern("missing", "", NOTHING_HANDED_IN)]
    if result.unreadable:
        return [Concern("unreadable", "", result.unreadable)]
    return [Concern("fault", "", f"Fault of the grader: {result.fault}")] if result.fault else []


def _why_no_total(result: Result) -> Status:
    if result.unreadable:
        return "missing" if result.unreadable == NOTHING_HANDED_IN else "unreadable"
    return "grader fault" if result.fault else "incomplete"
