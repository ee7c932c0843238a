"""Looking up students, groups and flags for the marking app and the commands."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from grader.errors import UsageError
from grader.gradebook.final_grades import rubric_item
from grader.gradebook.store import Gradebook, to_json
from grader.records.results import Concern, Decision, FinalGrade, Item, Mark
from grader.records.work import Student

_PAGE = "LIMIT ? OFFSET ?"
_MATCHING = "FROM submissions WHERE dropped = 0 AND (instr(lower(student), ?) OR instr(name, ?))"


class Progress(NamedTuple):
    groups: int = 0
    students: int = 0
    groups_left: int = 0
    students_left: int = 0


class Group(NamedTuple):
    """Students whose answers to one question are alike."""

    key: str
    size: int
    student: Student  # the first member
    mark: Mark  # and their answer
    decision: Decision | None
    is_apart: bool  # it is one student, who was taken out of a group


def progress(book: Gradebook) -> dict[str, Progress]:
    """How much there is to mark for each question, and how much of it is left."""
    rows = book.sql(
        """SELECT question, count(*), sum(size), sum(NOT decided), sum(size * NOT decided)
        FROM groups GROUP BY question"""
    )
    return dict.fromkeys(book.outline().names, Progress()) | {q: Progress(*n) for q, *n in rows}


def groups(book: Gradebook, question: str, offset: int, limit: int) -> list[Group]:
    """One page of a question's groups, the largest first."""
    return _groups(book, question, f"ORDER BY size DESC, key {_PAGE}", limit, offset)


def group(book: Gradebook, question: str, key: str) -> Group | None:
    return next(iter(_groups(book, question, "AND key = ?", key)), None)


def _groups(book: Gradebook, question: str, clause: str, *values: object) -> list[Group]:
    with book.transaction("read"):
        rows = book.sql(
            f"""SELECT key, size,
                (SELECT min(student) FROM members WHERE (question, key) = (g.question, g.key))
            FROM groups g WHERE question = ? {clause}""",
            question,
            *values,
        )
        grades = {g.student.id: g for g in book.final_grades(students=[row[2] for row in rows])}
    found: list[Group] = []
    for key, size, student in rows:
        grade = grades[student]
        decision, is_apart = grade.decisions.get(question), question in grade.apart
        marks = (mark for mark in grade.result.marks if mark.question == question)
        found += (Group(key, size, grade.student, mark, decision, is_apart) for mark in marks)
    return found


def rank(book: Gradebook, question: str, key: str) -> int:
    """How many groups come before this one in the order of `groups`."""
    query = """SELECT (SELECT count(*) FROM groups WHERE question = ?1 AND size > ?3)
        + (SELECT count(*) FROM groups WHERE question = ?1 AND size = ?3 AND key < ?2)"""
    return int(book.sql(query, question, key, size(book, question, key))[0][0])


def next_undecided(
    book: Gradebook, question: str, after_key: str = "", skip: Iterable[str] = ()
) -> str | None:
    """The next group with no decision, in the order of `groups`. After the last comes the first."""
    values = (question, after_key, size(book, question, after_key), to_json([after_key, *skip]))
    for clause in ("size = ?3 AND key > ?2", "size < ?3", "size >= ?3"):
        query = f"""SELECT key FROM groups WHERE question = ?1 AND NOT decided AND {clause}
            AND key NOT IN (SELECT value FROM json_each(?4)) ORDER BY size DESC, key LIMIT 1"""
        for (key,) in book.sql(query, *values):
            return str(key)
    return None


def size(book: Gradebook, question: str, key: str) -> int:
    rows = book.sql("SELECT size FROM groups WHERE (question, key) = (?, ?)", question, key)
    return rows[0][0] if rows else 0


def members(book: Gradebook, question: str, key: str, offset: int, limit: int) -> list[Student]:
    query = f"SELECT student FROM members WHERE (question, key) = (?, ?) ORDER BY student {_PAGE}"
    ids = [student for (student,) in book.sql(query, question, key, limit, offset)]
    return [record.student for record in book.records(ids).values()]


def items(book: Gradebook, question: str) -> list[Item]:
    """A question's rubric items, the oldest first."""
    points = sum(q.points for q in book.outline().questions if q.name == question)
    entries = (entry for entry in book.decisions([])[""].values() if entry.question == question)
    return [item for entry in entries if (item := rubric_item(entry, points))]


def students(book: Gradebook, search: str, offset: int, limit: int) -> list[FinalGrade]:
    """One page of the students whose id or name contains `search`."""
    query = f"SELECT student {_MATCHING} ORDER BY student {_PAGE}"
    rows = book.sql(query, search.casefold(), search.casefold(), limit, offset)
    return book.final_grades(students=[student for (student,) in rows])


def count_students(book: Gradebook, search: str) -> int:
    if not search:
        return int(book.sql("SELECT count(*) FROM submissions WHERE dropped = 0")[0][0])
    return int(book.sql(f"SELECT count(*) {_MATCHING}", search.casefold(), search.casefold())[0][0])


def queue(book: Gradebook, offset: int, limit: int) -> list[tuple[FinalGrade, Concern]]:
    """What needs a person, apart from answers that await their mark."""
    with book.transaction("read"):
        query = f"SELECT student, concern FROM concerns ORDER BY student, position {_PAGE}"
        rows = book.sql(query, limit, offset)
        grades = {g.student.id: g for g in book.final_grades(students=dict(rows))}
    return [(grades[id_], book.decode(text, Concern, "a flag")) for id_, text in rows]


def queue_length(book: Gradebook) -> int:
    return int(book.sql("SELECT count(*) FROM concerns")[0][0])


class StudentIds:
    """Finds a student from what a person typed: an id, a name or an email address."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book

    def find(self, text: str) -> str | None:
        if self._book.sql("SELECT 1 FROM submissions WHERE student = ?", text):
            return text
        rows = sorted(self._by_label.get(_words(text), ()))
        rows = list(self._book.records(rows)) or rows  # a dropped row gives way
        if len(rows) > 1:
            raise UsageError(f"{text!r} could be {' or '.join(rows)}; give the id.")
        return rows[0] if rows else None

    def resolve(self, text: str) -> str:
        """The row to decide on. One member does not stand for their whole group."""
        row = self.find(text) or text  # an unknown id is refused by whatever is done with it
        for student, _, _ in self._book.records([row], with_dropped=True).values():
            if len(student.members) > 1 and _words(text) not in map(_words, (row, student.name)):
                raise UsageError(
                    f"{text} shares the row {row} with a group; name that row to change it for all."
                )
        return row

    @cached_property
    def _by_label(self) -> dict[str, set[str]]:
        rows = defaultdict(set)
        for student, _, _ in self._book.records(with_dropped=True).values():
            labels = [student.id, student.name, student.email, *student.handles]
            labels += (label for m in student.members for label in (m.id, m.name, m.email))
            for label in filter(None, labels):
                rows[_words(label)].add(student.id)
        return rows


def _words(label: str) -> str:
    """The same for "Lee, Ann" and "ann lee"."""
    return " ".join(sorted(normalize("NFKC", label).casefold().replace(",", " ").split()))
