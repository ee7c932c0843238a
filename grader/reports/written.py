"""The sheet in which written answers are marked, and the marks that come back in it.

A spreadsheet rewrites whatever looks like a number or a date, student ids included. So a row is
identified only by its key, such as k1f3…_9c0…_4b7…, which is made of three hashes:

- the slot: the student and the question;
- the answer, so that a mark is never applied to an answer that has changed since;
- the state: the score and comment when the sheet was made, which shows whether it was edited.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from grader.errors import UsageError
from grader.records.folders import content_hash
from grader.records.results import FinalGrade
from grader.records.suite import Question
from grader.reports import spreadsheet
from grader.reports.spreadsheet import as_text, from_text, number, parse_number

# The key is in the middle, so that sorting the columns from student to score moves it too.
_HEADER = ("student", "question", "key", "answer", "max", "score", "comment")
_NEEDED = {"key", "score", "comment"}
_LONGEST_ANSWER = 30_000  # Excel holds 32,767 characters in a cell
_FAILED_FORMULA = re.compile(r"#[^\s\d]+[?!]")  # such as #NAME?, in any language


class WrittenMark(Struct, frozen=True):
    student: str
    question: str
    score: float
    comment: str
    is_stale: bool = False  # the answer's mark has changed since the sheet was made


class _Answer(Struct, frozen=True):
    grade: FinalGrade
    question: Question
    text: str

    @property
    def state(self) -> str:
        name = self.question.name
        return _state(self.grade.scores.get(name), self.grade.remarks.get(name, ""))

    @property
    def slot(self) -> str:
        return "k" + _digest(f"{self.question.name} {self.grade.student.id}")

    @property
    def key(self) -> str:
        return f"{self.slot}_{_digest(self.text)}"


def marking_sheet(questions: Sequence[Question], final_grades: Sequence[FinalGrade]) -> bytes:
    """One row for each written answer, a question at a time, with the marks given so far."""
    return spreadsheet.for_excel([_HEADER, *map(_row, _answers(questions, final_grades))])


def read_marks(
    data: bytes, questions: Sequence[Question], final_grades: Sequence[FinalGrade]
) -> list[WrittenMark]:
    """The marks typed into the sheet that differ from the gradebook's. One bad row stops it all."""
    sheet = spreadsheet.read(
        data,
        "marking sheet",
        _NEEDED.issubset,
        "keep the columns key, score and comment under those titles",
    )
    key, most, score, comment = map(sheet.column, ("key", "max", "score", "comment"))
    answers = {answer.slot: answer for answer in _answers(questions, final_grades)}
    marks: dict[str, WrittenMark] = {}
    changed = set()
    for row in sheet.rows:
        if not row[score]:
            continue
        where = f"Row {row.number} of the marking sheet"
        parts = row[key].lower().split("_")
        exported = parts[2] if len(parts) > 2 else _state(None, "")
        typed = parse_number(row[score].removeprefix("'"))
        if typed is not None and _state(typed, from_text(row[comment])) == exported:
            continue  # nobody touched it, so it must not undo a mark that was given since
        answer = _answer_for("_".join(parts[:2]), answers, where)
        mark = WrittenMark(
            answer.grade.student.id,
            answer.question.name,
            _score(row[score], row[most], answer.question.points, where),
            _comment(row[comment], where),
            is_stale=exported != answer.state,
        )
        if _state(mark.score, mark.comment) != answer.state:
            changed.add(answer.slot)
        if marks.setdefault(answer.slot, mark) != mark:
            raise UsageError(
                f"{where} marks {mark.student}'s {mark.question} again, differently; keep one row."
            )
    return [marks[slot] for slot in answers if slot in changed]


def _answers(
    questions: Sequence[Question], final_grades: Sequence[FinalGrade]
) -> Iterator[_Answer]:
    for question in questions:
        for grade in final_grades:
            for mark in grade.result.marks:
                if mark.question == question.name and mark.verdict == "written":
                    yield _Answer(grade, question, mark.answer)


def _row(answer: _Answer) -> list[str]:
    grade, question, text = answer.grade, answer.question, answer.text
    if len(text) > _LONGEST_ANSWER:
        text = text[:_LONGEST_ANSWER] + "\n[Cut short here: the submission has the rest.]"
    return [
        as_text(grade.student.id),
        question.name,
        f"{answer.key}_{answer.state}",
        as_text(text.replace("\0", "")),
        _in_any_locale(question.points),
        _in_any_locale(grade.scores.get(question.name)),
        as_text(grade.remarks.get(question.name, "")),
    ]


def _in_any_locale(score: float | None) -> str:
    """A fraction goes in as text, since a German Excel reads 1.5 as the first of May."""
    text = number(score)
    return f"'{text}" if "." in text else text


def _answer_for(key: str, answers: dict[str, _Answer], where: str) -> _Answer:
    answer = answers.get(key.partition("_")[0])
    if answer is None:
        raise UsageError(
            f"{where} has the key {key!r}, which belongs to no written answer in these results; "
            "restore the key or delete the row."
        )
    if answer.key != key:
        raise UsageError(
            f"{where} marks an answer that has since changed ({answer.grade.student.id}, "
            f"{answer.question.name}); clear that score, and mark the answer in a new sheet."
        )
    return answer


def _score(cell: str, max_cell: str, points: float, where: str) -> float:
    """The score out of `points`, which may have changed since the sheet was made."""
    score, most = (parse_number(each.removeprefix("'")) for each in (cell, max_cell))
    most = most or points
    if score is not None and number(score) == number(most):
        return points  # the sheet shows it rounded, and full marks must stay full
    if score is None or not 0 <= score <= most:
        raise UsageError(
            f"{where} has the score {cell!r}; write a number from 0 to {number(most)}, "
            "after an apostrophe if the spreadsheet turns it into a date."
        )
    return score if number(most) == number(points) else score * points / most


def _comment(cell: str, where: str) -> str:
    if _FAILED_FORMULA.fullmatch(cell):
        raise UsageError(
            f"{where} has the comment {cell}, as the spreadsheet took it for a formula; "
            "type it again after an apostrophe."
        )
    return from_text(cell).replace("\r\n", "\n")


def _state(score: float | None, comment: str) -> str:
    return _digest(" ".join([number(score), *comment.split()]))[:8]


def _digest(text: str) -> str:
    return content_hash(text.encode(errors="replace"))[:12]
