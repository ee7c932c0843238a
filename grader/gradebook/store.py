"""The record of one assignment's grading, from which every output is derived.

It keeps each student's code and the cases, so a regrade needs no download. Several processes may
have it open at once. Every change raises its revision number, which is how we notice that the
outputs are out of date, or that a marker was looking at an old page.
"""

import contextlib
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from msgspec import DecodeError, json, msgpack
from msgspec.structs import replace

from grader.errors import GraderError, UsageError
from grader.gradebook import database, migrations
from grader.gradebook.final_grades import Decisions, Rules, final_grade, group_key, subject
from grader.gradebook.lateness import LatePolicy
from grader.records.behaviour import behaviour
from grader.records.folders import GRADEBOOK, content_hash
from grader.records.results import DAMAGED, FinalGrade, HistoryEntry, Record, Result
from grader.records.suite import Suite
from grader.records.work import Student, Work

T = TypeVar("T")
Setting = Literal[
    "revision",
    "suite",
    "outline",
    "points changed at",
    "unfinished",
    "unattributed",
    "late policy",
    "reads prose",
    "roster",
    "sections",
    "zero for missing",
    "markers",
    "canvas",
    "outputs written at",
]
_AFFECT_EVERY_GRADE: tuple[Setting, ...] = ("outline", "late policy", "zero for missing")
_AMONG = "IN (SELECT value FROM json_each(?))"
_JOIN_GROUP = """INSERT INTO groups VALUES (?, ?, 1, ?)
    ON CONFLICT (question, key) DO UPDATE SET size = size + 1"""  # a trigger does the opposite


class Damaged(GraderError):
    """A stored record cannot be read."""


@contextlib.contextmanager
def open_gradebook(
    folder: Path, *, create: bool = False, author: str = "", seen: int | None = None
) -> Iterator["Gradebook"]:
    """Open the gradebook in `folder`, and upgrade it if it has an older format.

    Decisions are recorded under the name `author`. If `seen` is the revision that the author was
    looking at, a decision on something that has changed since is refused.
    """
    path = folder / GRADEBOOK
    if not create and not path.is_file():
        raise UsageError(f"There is no gradebook in {folder}; name the --out of `grader grade`.")
    with database.connect(path) as connection:
        book = Gradebook(connection, folder, author, seen)
        if database.format_of(connection, path) != database.FORMAT_VERSION:
            connection.execute("PRAGMA journal_mode = DELETE")
            with book.transaction():
                version = database.format_of(connection, path)  # another process may have done it
                if version == 0:
                    database.create_tables(connection)
                elif version == 1:
                    migrations.upgrade(connection, book)
        yield book


class Gradebook:
    def __init__(
        self, connection: sqlite3.Connection, folder: Path, author: str, seen: int | None
    ) -> None:
        self._connection, self.folder, self.author, self.seen = connection, folder, author, seen

    def sql(self, statement: str, *values: object) -> list[Any]:
        return self._connection.execute(statement, values).fetchall()

    @contextlib.contextmanager
    def transaction(
        self, mode: Literal["write", "read", "housekeeping"] = "write"
    ) -> Iterator[None]:
        """Inside another transaction, this just joins it. Housekeeping keeps the revision."""
        if self._connection.in_transaction:
            yield
            return
        changes = self._connection.total_changes
        self.sql("BEGIN" if mode == "read" else "BEGIN IMMEDIATE")
        with self._connection:
            yield
            if mode == "write" and self._connection.total_changes > changes:
                self.configure("revision", self.revision() + 1)

    def revision(self) -> int:
        return self.setting("revision", int) or 0

    def setting(self, name: Setting, kind: type[T]) -> T | None:
        stored = self._stored(name)
        return None if stored == "null" else self.decode(stored, kind, f"the setting {name!r}")

    def configure(self, name: Setting, value: object) -> None:
        with self.transaction():
            if self._stored(name) != (encoded := to_json(value)):
                self.sql("REPLACE INTO settings VALUES (?, ?)", name, encoded)
                if name in _AFFECT_EVERY_GRADE:
                    self.reindex([id_ for (id_,) in self.sql("SELECT student FROM submissions")])

    def _stored(self, name: Setting) -> str:
        rows = self.sql("SELECT value FROM settings WHERE name = ?", name)
        return rows[0][0] if rows else "null"

    def late_policy(self) -> LatePolicy | None:
        return self.setting("late policy", LatePolicy)

    def outline(self) -> Suite:
        """The latest suite without its cases and data, which is quick to read."""
        return self.setting("outline", Suite) or Suite("")

    def finished_suite(self) -> Suite:
        """The suite that every result was graded on. Of its data, it has only the modules."""
        suite_hash = self.setting("suite", str)
        if suite_hash is None or self.setting("unfinished", bool):
            raise UsageError(
                f"Grading into {self.folder} is under way or was cut short; "
                "wait for it, or run `grader grade` again."
            )
        suite = self._load(suite_hash, Suite)
        return replace(suite, data=self._files(suite.data, ".py"))

    def use_suite(self, suite: Suite) -> None:
        with self.transaction():
            encoded = msgpack.encode(replace(suite, data=self._put_files(suite.data)))
            if (suite_hash := content_hash(encoded)) == self.setting("suite", str):
                return
            self.sql("REPLACE INTO blobs VALUES (?, ?)", suite_hash, encoded)
            self.configure("suite", suite_hash)
            self.configure("unfinished", True)
            if [q.points for q in suite.questions] != [q.points for q in self.outline().questions]:
                self.configure("points changed at", self.revision() + 1)
            questions = tuple(replace(q, cases=(), misconceptions=()) for q in suite.questions)
            outline = Suite(suite.name, suite.title, suite.seed, questions)
            self.configure("outline", outline)

    def work(self, work_hash: str, suffix: str = "") -> Work:
        """Give a `suffix` such as ".py" to leave out other files, which may be large."""
        work = self._load(work_hash, Work)
        return replace(work, files=self._files(work.files, suffix))

    def _files(self, hashes: Mapping[str, bytes], suffix: str) -> dict[str, bytes]:
        return {path: self._blob(h.decode()) for path, h in hashes.items() if path.endswith(suffix)}

    def put_work(self, work_hash: str, work: Work) -> None:
        stored = replace(work, files=self._put_files(work.files))
        self.sql("REPLACE INTO blobs VALUES (?, ?)", work_hash, msgpack.encode(stored))

    def _put_files(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Store each file once, however many hand it in. Returns their hashes, by path."""
        hashes = _hashes(files)
        for path, data in files.items():
            if not self.sql("SELECT 1 FROM blobs WHERE hash = ?", key := hashes[path].decode()):
                self.sql("INSERT INTO blobs VALUES (?, ?)", key, data)
        return hashes

    def _load(self, blob_hash: str, kind: type[T]) -> T:
        try:
            return msgpack.decode(self._blob(blob_hash), type=kind)
        except (DecodeError, TypeError, UnicodeError):
            raise self._damaged(f"the stored {kind.__name__.lower()} {blob_hash[:12]}") from None

    def _blob(self, blob_hash: str) -> bytes:
        for (data,) in self.sql("SELECT data FROM blobs WHERE hash = ?", blob_hash):
            return data  # type: ignore[no-any-return]
        raise self._damaged(f"the stored file {blob_hash[:12]}")

    def records(
        self, students: Iterable[str] | None = None, *, with_dropped: bool = False
    ) -> dict[str, Record]:
        """Everyone's latest work, or that of `students`, in order of id."""
        # The + stops SQLite from using the index on `dropped`, which would read the whole class.
        query = "SELECT student, details, hash, result FROM submissions WHERE +dropped <= ?"
        if students is None:
            rows = self.sql(query, with_dropped)
        else:
            rows = self.sql(f"{query} AND student {_AMONG}", with_dropped, to_json(list(students)))
        return {row[0]: _record(*row) for row in sorted(rows)}

    def dropped(self) -> set[str]:
        return {id_ for (id_,) in self.sql("SELECT student FROM submissions WHERE dropped = 1")}

    def record(self, student: str) -> Record:
        if found := self.records([student]):
            return found[student]
        raise _no_such_student(student)

    def save(self, record: Record, confinement: str) -> None:
        """Store a student's row. `put_work` stores their code, and `reindex` must follow."""
        student, work_hash, result = record
        last = self.latest(HistoryEntry("dropped", student.id))
        self.sql(
            """INSERT INTO submissions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
            ON CONFLICT (student) DO UPDATE SET name = ?2, hash = ?5, details = ?7, result = ?8,
                revision = CASE hash WHEN ?5 THEN revision ELSE ?4 END,
                confinement = CASE ?6 WHEN '' THEN confinement ELSE ?6 END""",
            student.id,
            student.name.casefold(),
            last is not None and last[1].kind == "dropped",
            self.revision() + 1,
            work_hash,
            confinement,
            to_json(student),
            to_json(result),
        )

    def history(self, student: str | None = None) -> list[HistoryEntry]:
        """Every entry, or only those about one student and the groups that they are in."""
        if student is None:
            return self._entries("")
        return [e for e in self._about(self.records([student]).values()) if e.kind != "item"]

    def add_to_history(self, entry: HistoryEntry) -> None:
        row = (self.revision() + 1, entry.student, *subject(entry), to_json(entry))
        self.sql("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)

    def move_history(self, old: str, new: str) -> None:
        """Give one row's decisions to another. `reindex` must follow."""
        change = "student = ?2, entry = json_set(entry, '$.student', ?2)"
        self.sql(f"UPDATE history SET {change} WHERE student = ?1", old, new)

    def latest(self, like: HistoryEntry) -> tuple[int, HistoryEntry] | None:
        """The last entry on the same subject as `like`, with the revision that added it."""
        query = """SELECT revision, entry FROM history
            WHERE (student, topic, key, question) = (?, ?, ?, ?) ORDER BY id DESC LIMIT 1"""
        for revision, entry in self.sql(query, like.student, *subject(like)):
            return revision, self.decode(entry, HistoryEntry, "a row of the history")
        return None

    def decisions(self, records: Collection[Record]) -> dict[str, Decisions]:
        """The latest entries by student id. Those on groups and rubric items have an empty id."""
        found: dict[str, Decisions] = defaultdict(dict)
        for entry in self._about(records):
            found[entry.student][subject(entry)] = entry
        return found

    def _about(self, records: Collection[Record]) -> list[HistoryEntry]:
        keys = {(behaviour(m), m.question) for record in records for m in record.result.marks}
        entries = self._entries(
            f"""WHERE student {_AMONG} OR student = '' AND topic = 'item'
            OR student = '' AND topic = 'mark' AND key {_AMONG}""",
            to_json([record.student.id for record in records]),
            to_json([key for key, _ in keys]),
        )
        return [e for e in entries if e.student or e.kind == "item" or (e.key, e.question) in keys]

    def _entries(self, where: str, *values: object) -> list[HistoryEntry]:
        rows = sorted(self.sql(f"SELECT id, entry FROM history {where}", *values))
        return [self.decode(entry, HistoryEntry, f"row {n} of the history") for n, entry in rows]

    def final_grades(
        self, suite: Suite | None = None, students: Iterable[str] | None = None
    ) -> list[FinalGrade]:
        with self.transaction("read"):
            records = self.records(students).values()
            decisions = self.decisions(records)
            maxima = {q.name: q.points for q in (suite or self.outline()).questions}
            rules = Rules(maxima, self.late_policy(), bool(self.setting("zero for missing", bool)))
        return [final_grade(r, decisions[r.student.id], decisions[""], rules) for r in records]

    def final_grade(self, student: str) -> FinalGrade:
        if found := self.final_grades(students=[student]):
            return found[0]
        raise _no_such_student(student)

    def reindex(self, students: Collection[str]) -> None:
        """Update the tables that let the marking app show a page without reading every row."""
        for table in ("members", "concerns"):
            self.sql(f"DELETE FROM {table} WHERE student {_AMONG}", to_json(list(students)))
        for grade in self.final_grades(students=students):
            student = grade.student.id
            for position, concern in enumerate(map(to_json, grade.concerns)):
                self.sql("INSERT INTO concerns VALUES (?, ?, ?)", student, position, concern)
            for mark in grade.result.marks:
                if key := group_key(grade, mark):
                    self.sql("INSERT INTO members VALUES (?, ?, ?)", student, mark.question, key)
                    self.sql(_JOIN_GROUP, mark.question, key, mark.question in grade.decisions)

    def outputs(self) -> dict[str, set[str]]:
        """The hash of every version of every file that the grader wrote."""
        hashes: dict[str, set[str]] = defaultdict(set)
        for path, output_hash in self.sql("SELECT path, hash FROM outputs"):
            hashes[path].add(output_hash)
        return hashes

    def add_outputs(self, hashes: Iterable[tuple[str, str]]) -> None:
        with self.transaction("housekeeping"):
            self._connection.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", hashes)

    def decode(self, text: str, kind: type[T], what: str) -> T:
        try:
            return json.decode(text, type=kind)
        except (DecodeError, TypeError, UnicodeError):
            raise self._damaged(what) from None

    def _damaged(self, what: str) -> Damaged:
        return Damaged(f"In {self.folder / GRADEBOOK}, {what} is damaged; restore a backup.")


def hash_of(work: Work) -> str:
    return content_hash(msgpack.encode(replace(work, files=_hashes(work.files))))


def to_json(value: object) -> str:
    return json.encode(value).decode()


def _no_such_student(student: str) -> UsageError:
    return UsageError(f"There is no student {student!r}; use an id or a name from grades.csv.")


def _hashes(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {path: content_hash(data).encode() for path, data in files.items()}


def _record(student: str, details: str, work_hash: str, result: str) -> Record:
    """A damaged row becomes a grader fault, so that the rest of the class can still be used."""
    who = Student(student)
    try:
        who = json.decode(details, type=Student)
        return Record(who, work_hash, json.decode(result, type=Result))
    except (DecodeError, TypeError, UnicodeError):
        return Record(who, work_hash, DAMAGED)
