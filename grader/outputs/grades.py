"""grades.csv and history.csv, for scripts and spreadsheets alike."""

from collections.abc import Sequence

from grader.outputs.spreadsheet import as_text, for_scripts, number
from grader.records.results import Entry, Standing
from grader.records.suite import Question

_LEADING = ("student", "total", "max", "status")
_TRAILING = ("name", "submitted", "late", "penalty", "attention")


def grades_csv(questions: Sequence[Question], standings: Sequence[Standing]) -> bytes:
    names = [question.name for question in questions]
    # A question may well be called `total` or `penalty`, and no two columns may share a title.
    header = [
        *_LEADING,
        *(f"{name} (question)" if name in _LEADING else name for name in names),
        *(f"{title} (submission)" if title in names else title for title in _TRAILING),
    ]
    by_id = sorted(standings, key=lambda standing: standing.student.id)
    return for_scripts([header, *(_row(standing, names) for standing in by_id)])


def _row(standing: Standing, questions: Sequence[str]) -> list[str]:
    student = standing.student
    return [
        _text(student.id),
        number(standing.total),
        number(standing.maximum),
        standing.status,
        *(number(standing.scores.get(question)) for question in questions),
        _text(student.name),
        student.time.isoformat(timespec="seconds") if student.time else "",
        {True: "yes", False: "no", None: ""}[standing.penalty > 0 or student.late],
        number(standing.penalty),
        _text(" | ".join(standing.attention)),
    ]


def history_csv(history: Sequence[Entry]) -> bytes:
    header = ("time", "kind", "student", "score", "before", "after", "reason")
    rows = (
        (
            entry.time.isoformat(timespec="seconds"),
            entry.kind,
            _text(entry.student),
            entry.question or "total",
            number(entry.before),
            number(entry.after),
            _text(entry.reason),
        )
        for entry in history
    )
    return for_scripts([header, *rows])


def _text(text: str) -> str:
    """In many locales Excel starts a new cell at each semicolon or line break, quoted or not."""
    one_line = " ".join(text.splitlines())
    return ";".join(map(as_text, one_line.split(";")))
