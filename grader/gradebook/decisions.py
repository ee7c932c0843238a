"""What people decide about a score. Each decision joins the history, and none is ever removed."""

from collections.abc import Collection, Iterable

from grader.errors import UsageError
from grader.gradebook.store import Gradebook
from grader.records.results import HistoryEntry


def require_student(student: str, known: Collection[str]) -> None:
    if student not in known:
        raise UsageError(f"There is no student {student!r}; use an id from grades.csv.")


def override(
    book: Gradebook, student: str, question: str, score: float | None, reason: str
) -> None:
    """Set a question's score, or with no `question` the final total. None lifts an override."""
    suite, records = book.finished_suite(), book.records()
    require_student(student, records)
    maxima = {"": suite.points} | {q.name: q.points for q in suite.questions}
    if question not in maxima:
        raise UsageError(
            f"There is no question {question!r}; choose from {', '.join(suite.names)}."
        )
    if score is not None and not 0 <= score <= maxima[question]:
        raise UsageError(f"{score:g} is out of range; give a score from 0 to {maxima[question]:g}.")
    if not reason.strip():
        raise UsageError("An override needs a --reason, which the student will see.")
    grade = next(s for s in book.final_grades(suite) if s.student.id == student)
    before = grade.scores[question] if question else grade.total
    basis = records[student].work_hash
    book.add_to_history(HistoryEntry("override", student, question, before, score, reason, basis))


def drop(book: Gradebook, students: Collection[str]) -> None:
    """Remove rows. Their code and history stay in the gradebook."""
    totals = {s.student.id: s.total for s in book.final_grades(book.finished_suite())}
    for student in students:
        require_student(student, totals)
        book.remove(student)
        book.add_to_history(HistoryEntry("dropped", student, "", totals[student], None, ""))


def mark_written(book: Gradebook, marks: Iterable[tuple[str, str, float, str]]) -> int:
    """Record each (student, question, score, comment) that is news, and count those."""
    final_grades = {s.student.id: s for s in book.final_grades(book.finished_suite())}
    count = 0
    for student, question, score, comment in marks:
        grade = final_grades[student]
        before = grade.scores[question]
        if (score, comment) != (before, grade.remarks.get(question, "")):
            answer = next(m.answer for m in grade.result.marks if m.question == question)
            book.add_to_history(
                HistoryEntry("written", student, question, before, score, comment, answer)
            )
            count += 1
    return count
