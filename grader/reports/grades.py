"""grades.csv and history.csv, for scripts and spreadsheets alike."""

from collections.abc import Iterator, Sequence

from grader.gradebook.final_grades import Decisions, decision_of, subject
from grader.records.results import FinalGrade, HistoryEntry
from grader.records.suite import Question
from grader.reports.spreadsheet import as_text, for_scripts, number

_LEADING = ("student", "total", "max", "status")
_TRAILING = ("name", "submitted", "late", "penalty", "attention")


def grades_csv(questions: Sequence[Question], final_grades: Sequence[FinalGrade]) -> bytes:
    names = [question.name for question in questions]
    # A question may well be called `total` or `penalty`, and no two columns may share a title.
    header = [
        *_LEADING,
        *(f"{name} (question)" if name in _LEADING else name for name in names),
        *(f"{title} (submission)" if title in names else title for title in _TRAILING),
    ]
    by_id = sorted(final_grades, key=lambda grade: grade.student.id)
    return for_scripts([header, *(_row(grade, names) for grade in by_id)])


def _row(grade: FinalGrade, questions: Sequence[str]) -> list[str]:
    student = grade.student
    return [
        _text(student.id),
        number(grade.total),
        number(grade.maximum),
        grade.status,
        *(number(grade.scores.get(question)) for question in questions),
        _text(student.name),
        student.time.isoformat(timespec="seconds") if student.time else "",
        {True: "yes", False: "no", None: ""}[student.late],
        number(grade.penalty),
        _text(" | ".join(grade.attention)),
    ]


def history_csv(history: Sequence[HistoryEntry]) -> bytes:
    header = ("time", "kind", "student", "score", "before", "after", "reason", "by", "about")
    rows = (
        (
            entry.time.isoformat(timespec="seconds"),
            entry.kind,
            _text(entry.student),
            entry.question or ("total" if entry.kind in ("regrade", "override", "dropped") else ""),
            number(entry.before),
            number(after),
            _text(entry.reason),
            _text(entry.author),
            entry.when.isoformat() if entry.when else _text(entry.key),
        )
        for entry, after in zip(history, _scores(history), strict=True)
    )
    return for_scripts([header, *rows])


def _scores(history: Sequence[HistoryEntry]) -> Iterator[float | None]:
    """What each entry gave, with its rubric items at the points that they had then."""
    items: Decisions = {}
    for entry in history:
        if entry.kind == "item":
            items[subject(entry)] = entry
        decision = decision_of(entry, entry.points, items)
        yield decision.score if decision else None


def _text(text: str) -> str:
    """In many locales Excel starts a new cell at each semicolon or line break, quoted or not."""
    one_line = " ".join(text.splitlines())
    return ";".join(map(as_text, one_line.split(";")))
