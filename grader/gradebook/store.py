"""The record of one assignment's grading, from which every output is derived.

It keeps each student's code and the cases, so a regrade needs no download. One process holds it at
a time, and a result is on disk as soon as `commit` returns.
"""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, TypeVar

from msgspec import json, msgpack

from grader.errors import GraderError, UsageError
from grader.gradebook.final_grades import final_grades
from grader.gradebook.lateness import LatePolicy
from grader.records.folders import GRADEBOOK, content_hash
from grader.records.results import FinalGrade, HistoryEntry, Record, Result
from grader.records.suite import Suite
from grader.records.work import Student, Work

APPLICATION_ID = 0x67726164  # "grad"
FORMAT_VERSION = 1

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE suites (hash TEXT PRIMARY KEY, suite BLOB NOT NULL);
CREATE TABLE works (hash TEXT PRIMARY KEY, work BLOB NOT NULL);
CREATE TABLE submissions (
    student TEXT PRIMARY KEY,
    details TEXT NOT NULL,
    hash TEXT NOT NULL REFERENCES works,
    result TEXT NOT NULL,
    confinement TEXT NOT NULL
);
CREATE TABLE attempts (student TEXT, hash TEXT, PRIMARY KEY (student, hash)) WITHOUT ROWID;
CREATE TABLE history (id INTEGER PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE outputs (path TEXT, hash TEXT, PRIMARY KEY (path, hash)) WITHOUT ROWID;
COMMIT;
"""

T = TypeVar("T")
Setting = Literal["suite", "unfinished", "unattributed", "late policy", "outputs are current"]


@contextlib.contextmanager
def open_gradebook(folder: Path, *, create: bool = False) -> Iterator["Gradebook"]:
    path = folder / GRADEBOOK
    if not create and not path.is_file():
        raise UsageError(f"There is no gradebook in {folder}; name the --out of `grader grade`.")
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=1)) as connection:
            _prepare(connection, path)
            yield Gradebook(connection, folder)
            connection.commit()
    except sqlite3.Error as error:
        if "locked" in str(error):
            raise GraderError(f"Another run is using {path}; wait for it to end.") from None
        if "not a database" in str(error):
            raise _foreign(path) from None
        raise GraderError(f"{path}: {error}. Check the disk, then run the command again.") from None


def _foreign(path: Path) -> UsageError:
    return UsageError(f"{path} is not a gradebook of the grader's; choose another folder.")


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    # The lock is held until the connection closes, and needs no shared memory, so NFS will do.
    connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
    application, version, tables = (
        connection.execute(query).fetchone()[0]
        for query in (
            "PRAGMA application_id",
            "PRAGMA user_version",
            "SELECT count(*) FROM sqlite_master",
        )
    )
    if tables and application != APPLICATION_ID:
        raise _foreign(path)
    if version > FORMAT_VERSION:
        raise GraderError(
            f"{path} has format {version}, and this grader reads up to {FORMAT_VERSION}; "
            "upgrade the grader."
        )
    connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL;")
    if not tables:
        connection.executescript(_SCHEMA)


class Gradebook:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._connection, self.folder = connection, folder
        self._execute = connection.execute

    def commit(self) -> None:
        self._connection.commit()

    def setting(self, name: Setting, kind: type[T]) -> T | None:
        row = self._execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return json.decode(row[0], type=kind) if row and row[0] != "null" else None

    def configure(self, name: Setting, value: object) -> None:
        stored = self._execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        if (stored[0] if stored else "null") != _json(value):
            self._change("REPLACE INTO settings VALUES (?, ?)", name, _json(value))

    def last_suite(self) -> Suite | None:
        query = "SELECT suite FROM suites WHERE hash = ?"
        row = self._execute(query, [self.setting("suite", str)]).fetchone()
        return msgpack.decode(row[0], type=Suite) if row else None

    def finished_suite(self) -> Suite:
        """The suite that every result was graded on."""
        suite = self.last_suite()
        if suite is None or self.setting("unfinished", bool):
            raise UsageError(f"Grading into {self.folder} was cut short; run `grader grade` again.")
        return suite

    def use_suite(self, suite: Suite) -> None:
        encoded = msgpack.encode(suite)
        if (suite_hash := content_hash(encoded)) != self.setting("suite", str):
            self._change("INSERT OR IGNORE INTO suites VALUES (?, ?)", suite_hash, encoded)
            self.configure("suite", suite_hash)
            self.configure("unfinished", True)

    def records(self) -> dict[str, Record]:
        rows = self._execute("SELECT student, details, hash, result FROM submissions")
        return {
            student: Record(_decode_student(details), work_hash, _decode_result(result))
            for student, details, work_hash, result in sorted(rows)
        }

    def work(self, work_hash: str) -> Work:
        [(work,)] = self._execute("SELECT work FROM works WHERE hash = ?", [work_hash])
        return msgpack.decode(work, type=Work)

    def save(self, record: Record, work: Work, confinement: str) -> None:
        student, work_hash, result = record
        self._change("INSERT OR IGNORE INTO works VALUES (?, ?)", work_hash, msgpack.encode(work))
        self._execute("INSERT OR IGNORE INTO attempts VALUES (?, ?)", [student.id, work_hash])
        row = (student.id, _json(student), work_hash, _json(result), confinement)
        self._execute("REPLACE INTO submissions VALUES (?, ?, ?, ?, ?)", row)

    def has_attempt(self, student: str, work_hash: str) -> bool:
        query = "SELECT 1 FROM attempts WHERE student = ? AND hash = ?"
        return self._execute(query, [student, work_hash]).fetchone() is not None

    def remove(self, student: str) -> None:
        for table in ("submissions", "attempts"):
            self._change(f"DELETE FROM {table} WHERE student = ?", student)

    def update_details(self, student: Student) -> None:
        self._change(
            "UPDATE submissions SET details = ? WHERE student = ?", _json(student), student.id
        )

    def history(self) -> list[HistoryEntry]:
        rows = self._execute("SELECT entry FROM history ORDER BY id")
        return [json.decode(entry, type=HistoryEntry) for (entry,) in rows]

    def add_to_history(self, entry: HistoryEntry) -> None:
        self._change("INSERT INTO history (entry) VALUES (?)", _json(entry))

    def final_grades(self, suite: Suite) -> list[FinalGrade]:
        return final_grades(suite, self.records().values(), self.history(), self.late_policy())

    def late_policy(self) -> LatePolicy | None:
        return self.setting("late policy", LatePolicy)

    def outputs(self) -> dict[str, set[str]]:
        """The hash of every version of every file that the grader wrote."""
        hashes: dict[str, set[str]] = {}
        for path, output_hash in self._execute("SELECT path, hash FROM outputs"):
            hashes.setdefault(path, set()).add(output_hash)
        return hashes

    def add_outputs(self, hashes: Iterable[tuple[str, str]]) -> None:
        self._connection.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", hashes)

    def _change(self, statement: str, *values: object) -> None:
        self._execute("DELETE FROM settings WHERE name = 'outputs are current'")
        self._execute(statement, values)


_decode_student = json.Decoder(Student).decode
_decode_result = json.Decoder(Result).decode


def _json(value: object) -> str:
    return json.encode(value).decode()
