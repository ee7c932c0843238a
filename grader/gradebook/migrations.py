"""Upgrading a gradebook of format 1. It happens in one transaction, so it is whole or not at all.

`_suite`, `_question`, `_work` and `_student` each take a record of format 1 as plain data and
return the present record's fields. Extend them, or add another, when a stored record changes in any
way but by gaining a field with a default. Fields that no longer exist are ignored.
"""

import codecs
import contextlib
import sqlite3
from datetime import datetime
from typing import TYPE_CHECKING, Any

from msgspec import DecodeError, convert, json, msgpack
from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook import database
from grader.records.behaviour import behaviour
from grader.records.results import DAMAGED, HistoryEntry, Mark, Record, Result
from grader.records.suite import Suite, Written
from grader.records.work import Student, Work
from grader.runtime.probe import calling, exhibiting, reading
from grader.runtime.written import Place

if TYPE_CHECKING:
    from grader.gradebook.store import Gradebook

Fields = dict[str, Any]
UNRECORDED = "a folder that was not recorded"  # the source of a row that no LMS named
_TABLES = ("settings", "suites", "works", "submissions", "attempts", "history", "outputs")


def _suite(old: Fields) -> Fields:
    return old | {"questions": [_question(question, old["stub"]) for question in old["questions"]]}


def _question(old: Fields, stub: str) -> Fields:
    name = old["name"]
    if old["kind"] == "function":
        return old | {"probe": calling(name, old["repeat"], tuple(old["forbid"]))}
    if old["kind"] == "variable":
        return old | {"probe": reading(name)}
    return old | {"probe": exhibiting(name), "written": Written(old["title"], place=Place(stub))}


def _work(old: Fields) -> Fields:
    # `beside` was relative to the main file's folder, so that folder becomes the project's top.
    return old | {"file": old.get("file", "").rpartition("/")[2], "files": old.get("beside", {})}


def _student(old: Fields) -> Fields:
    return old | {"source": UNRECORDED} if old.get("origin", "files") == "files" else old


def is_same_work(old: Work, new: Work) -> bool:
    """Whether `old`, as format 1 stored it, was read from the same submission as `new`.

    That format kept only the main file's code and the files that this code seemed to need.
    """
    kept, read = (
        {tuple(data.removeprefix(codecs.BOM_UTF8).splitlines()) for data in work.files.values()}
        for work in (old, new)
    )
    return [c.source for c in old.cells] == [c.source for c in new.cells] and kept <= read


def upgrade(connection: sqlite3.Connection, book: "Gradebook") -> None:
    for table in _TABLES:
        book.sql(f"ALTER TABLE {table} RENAME TO old_{table}")
    database.create_tables(connection)
    try:
        _copy(connection, book)
    except (DecodeError, KeyError) as error:
        raise GraderError(
            f"The gradebook in {book.folder} is damaged ({error}), so it was left in its old "
            "format; restore a backup."
        ) from None
    for table in _TABLES:
        book.sql(f"DROP TABLE old_{table}")


def _copy(connection: sqlite3.Connection, book: "Gradebook") -> None:
    settings = {name: json.decode(value) for name, value in book.sql("SELECT * FROM old_settings")}
    query = "SELECT suite FROM old_suites ORDER BY hash = ?"  # the one in use comes last
    for (suite,) in connection.execute(query, [settings.get("suite")]):
        book.use_suite(convert(_suite(msgpack.decode(suite)), Suite))
    for work_hash, work in connection.execute("SELECT * FROM old_works"):
        book.put_work(work_hash, convert(_work(msgpack.decode(work)), Work))
    book.sql("INSERT INTO attempts SELECT student, hash, 1 FROM old_attempts")
    book.sql("INSERT INTO outputs SELECT * FROM old_outputs")

    suite = book.outline()
    maxima = {"": suite.points} | {question.name: question.points for question in suite.questions}
    for (entry,) in book.sql("SELECT entry FROM old_history ORDER BY id"):
        book.add_to_history(_entry(json.decode(entry, type=HistoryEntry), maxima))
    policy = settings.get("late policy")
    for student, due in (policy.pop("extensions", {}) if policy else {}).items():
        book.add_to_history(HistoryEntry("extension", student, when=convert(due, datetime)))

    for id_, details, work_hash, result, confinement in book.sql("SELECT * FROM old_submissions"):
        if book.latest(HistoryEntry("dropped", id_)):  # format 1 restored a row by grading it
            book.add_to_history(HistoryEntry("restored", id_))
        student, found = Student(id_), DAMAGED
        with contextlib.suppress(DecodeError):
            student = convert(_student(json.decode(details)), Student)
            found = json.decode(result, type=Result)
        book.save(Record(student, work_hash, found), confinement)
    book.configure("late policy", policy)
    book.configure("unattributed", settings.get("unattributed"))
    book.configure("unfinished", settings.get("unfinished"))
    book.reindex(book.records())


def _entry(old: HistoryEntry, maxima: dict[str, float]) -> HistoryEntry:
    """Format 1 did not record what a score was out of, so we take the present maximum."""
    points, score = maxima.get(old.question, 0), old.after or 0
    if old.kind == "override":  # a score above the maximum counted as full marks
        return replace(old, points=max(points, score))
    if old.kind == "written":  # a score above the maximum no longer counted
        key = behaviour(Mark(old.question, "", "written", 0, points, answer=old.basis))
        return replace(old, key=key, basis="", points=points if score <= points else 0)
    return old
