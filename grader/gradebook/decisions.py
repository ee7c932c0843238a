"""Recording what the staff decide. Each decision is added to the history, and never removed.

Call these functions inside a transaction, so that what they check is still true when they write.
"""

import secrets
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from grader.errors import Conflict, UsageError
from grader.gradebook import queries
from grader.gradebook.final_grades import decision_of, entry_for
from grader.gradebook.lateness import parse_time
from grader.gradebook.store import Gradebook
from grader.records.behaviour import behaviour, describe
from grader.records.listing import code_files, source_lines
from grader.records.results import Change, Concern, HistoryEntry, LineComment, Mark, Record


def override(
    book: Gradebook, student: str, question: str, score: float | None, reason: str
) -> None:
    """Set a question's score, or the total if `question` is empty. A score of None undoes it."""
    grade, points = book.final_grade(student), _points(book, question, score)
    if not reason.strip():
        raise UsageError("An override needs a reason, which the student will see.")
    before = grade.scores[question] if question else grade.total
    record(book, HistoryEntry("override", student, question, before, score, reason, points=points))


def mark_group(
    book: Gradebook,
    question: str,
    key: str,
    score: float | None,
    comment: str = "",
    items: Sequence[str] = (),
) -> None:
    """Give `score` plus the points of `items` to the group, including those who join it later."""
    group = queries.group(book, question, key)
    if group is None:
        raise Conflict("That group has no members any more.")
    if not {item.id for item in queries.items(book, question)}.issuperset(items):
        raise Conflict("One of those rubric items was deleted.")
    student = group.student.id if group.is_apart else ""
    before = group.decision.score if group.decision else group.mark.score
    entry = _mark_entry(book, student, group.mark, score, comment)
    record(book, replace(entry, before=before, items=tuple(dict.fromkeys(items))))
    query = "UPDATE groups SET decided = ? WHERE (question, key) = (?, ?)"
    book.sql(query, score is not None, question, key)


def mark_alone(book: Gradebook, student: str, question: str, score: float, comment: str) -> None:
    """Mark one student's answer without marking the rest of their group."""
    entry = _mark_entry(book, student, _answer(book, student, question), score, comment)
    record(book, replace(entry, before=book.final_grade(student).scores[question]))


def take_out(book: Gradebook, student: str, question: str) -> None:
    """Move a student from their group into a group of their own, which has no mark yet."""
    key = behaviour(_answer(book, student, question))
    if question not in book.final_grade(student).apart:
        record(book, HistoryEntry("taken out", student, question, key=key))


def put_back(book: Gradebook, student: str, question: str) -> None:
    key = behaviour(_answer(book, student, question))
    record(book, HistoryEntry("put back", student, question, key=key))


def set_item(
    book: Gradebook, question: str, text: str, points: float | None, item: str = ""
) -> str:
    """Add a rubric item, or change one for all who have it. None as `points` deletes it."""
    most = _points(book, question, None)
    if points is not None and not (text.strip() and abs(points) <= most):
        raise UsageError(f"A rubric item needs a text, and points from -{most:g} to {most:g}.")
    key = item or secrets.token_hex(4)
    record(book, HistoryEntry("item", "", question, None, points, text, key=key, points=most))
    return key


def comment(
    book: Gradebook, student: str, file: str, cell: int | None, line: int, text: str
) -> None:
    """Comment on a line, counted from 1 within its cell. An empty `text` deletes the comment."""
    found = None
    if text.strip():
        cells = code_files(book.work(book.record(student).work_hash, ".py")).get(file, ())
        lines = next((source_lines(c.source) for c in cells if c.number == cell), [])
        if not 1 <= line <= len(lines):
            raise UsageError(f"{file} has no line {line} there.")
        found = LineComment(file, cell, line, lines[line - 1], text, book.author)
    key = f"{file}:{cell or ''}:{line}"
    record(book, HistoryEntry("comment", student, reason=text, key=key, comment=found))


def dismiss(book: Gradebook, student: str, concern: Concern) -> None:
    """Clear a flag until the student hands in new work."""
    text = concern.text
    record(book, HistoryEntry("dismissed", student, concern.question, reason=text, key=text))


def extend(book: Gradebook, student: str, time: str) -> None:
    """Give a student their own due time, in the policy's zone. An empty `time` removes it."""
    if (policy := book.late_policy()) is None:
        raise UsageError("There is no late policy to extend; set one with `grader late`.")
    due = parse_time(time, policy.zone) if time.strip() else None
    record(book, HistoryEntry("extension", student, when=due))


def drop(book: Gradebook, student: str) -> None:
    """Leave a row out of every output. Its work is still kept, and still graded."""
    record(book, HistoryEntry("dropped", student, before=book.final_grade(student).total))
    book.sql("UPDATE submissions SET dropped = 1 WHERE student = ?", student)
    book.reindex([student])


def restore(book: Gradebook, student: str) -> None:
    if book.records([student]):
        raise UsageError(f"{student} is not dropped; history.csv has the ids of those who are.")
    book.sql("UPDATE submissions SET dropped = 0 WHERE student = ?", student)
    record(book, HistoryEntry("restored", student))


def record(book: Gradebook, entry: HistoryEntry) -> None:
    """Add a decision to the history, unless its author had not seen what it would replace."""
    with book.transaction():
        basis = book.record(entry.student).work_hash if entry.student else ""
        if book.seen is not None:
            _refuse_if_stale(book, entry, book.seen)
        book.add_to_history(replace(entry, author=book.author, basis=basis))
        if entry.student:
            book.reindex([entry.student])


def carry_over(book: Gradebook, old: Record, marks: Iterable[Mark]) -> None:
    """Keep the staff's marks when a regrade puts the same work into another group.

    That happens when the cases change, for example. A mark is discarded only if the tests now
    give more than it does, and more than they gave before.
    """
    student, earlier = old.student.id, {mark.question: mark for mark in old.result.marks}
    for new in marks:
        was, key = earlier.get(new.question), behaviour(new)
        if was is None or key in ("", behaviour(was)):
            continue
        decisions = book.decisions([old])
        entry = entry_for(was, decisions[student], decisions[""])
        if entry is None:
            continue
        decision = decision_of(entry, new.points, decisions[""])
        decided = decision.score if decision else 0
        tested = was.score * new.points / was.points if was.points else 0
        if new.score > max(decided, tested) + 1e-9:
            continue
        moved = replace(entry, key=key)
        revision, last = book.latest(moved) or (0, None)
        if not entry.student and last == moved:
            continue  # already moved for another member of the group
        # An empty group may have an old mark, as when a change to the rubric is taken back.
        is_marked = last and (revision > book.revision() or queries.size(book, new.question, key))
        if not is_marked and (was.verdict, describe(was)) == (new.verdict, describe(new)):
            if last or decision or entry.student:
                book.add_to_history(moved)
        elif decision or entry.student:
            book.add_to_history(replace(moved, student=student))


def _refuse_if_stale(book: Gradebook, entry: HistoryEntry, seen: int) -> None:
    revision, last = book.latest(entry) or (0, entry)
    if revision > seen:
        # With rubric items, `after` is only the starting score, which would mislead.
        score = "" if last.after is None or last.items else f"{last.after:g}"
        details = (last.kind, score, last.reason)
        raise Conflict(
            f"{last.author or 'Someone'} decided this since you loaded it "
            f"({', '.join(filter(None, details))}). Look at it, and save again to replace it."
        )
    if book.sql(
        "SELECT 1 FROM submissions WHERE student = ? AND revision > ?", entry.student, seen
    ):
        raise Conflict("New work came in since you loaded this.")
    if (book.setting("points changed at", int) or 0) > seen:
        raise Conflict("The questions' points changed since you loaded this.")


def _points(book: Gradebook, question: str, score: float | None) -> float:
    """What the question is worth, or the total if it is empty. A score out of range is refused."""
    suite = book.outline()
    maxima = {"": suite.points} | {q.name: q.points for q in suite.questions}
    if question not in maxima:
        raise UsageError(
            f"There is no question {question!r}; choose from {', '.join(suite.names)}."
        )
    if score is not None and not 0 <= score <= maxima[question]:
        raise UsageError(f"{score:g} is out of range; give a score from 0 to {maxima[question]:g}.")
    return maxima[question]


def _answer(book: Gradebook, student: str, question: str) -> Mark:
    for mark in book.record(student).result.marks:
        if mark.question == question and behaviour(mark):
            return mark
    raise UsageError(f"{student} has no answer to {question!r} that is left to mark.")


def _mark_entry(
    book: Gradebook, student: str, mark: Mark, score: float | None, comment: str
) -> HistoryEntry:
    kind: Change = "written" if mark.verdict == "written" else "group"
    points = _points(book, mark.question, score)
    key = behaviour(mark)
    return HistoryEntry(kind, student, mark.question, None, score, comment, key=key, points=points)
