"""The SQLite file behind a gradebook: its tables, and how several processes share it.

It uses a rollback journal. A write-ahead log needs shared memory, so it would be unsafe on the
network file systems that clusters have.
"""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from grader.errors import GraderError, UsageError

APPLICATION_ID = 0x67726164  # "grad"
FORMAT_VERSION = 2
WAIT_SECONDS = 60
CACHE_KILOBYTES = 32_000  # SQLite's default of 2,000 is too small for a large class's indexes

# docs/architecture.md says what each table holds.
SCHEMA = f"""PRAGMA application_id = {APPLICATION_ID};

PRAGMA user_version = {FORMAT_VERSION};

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE blobs (hash TEXT PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE submissions (
    student TEXT PRIMARY KEY, name TEXT, dropped INT, revision INT,
    hash TEXT, confinement TEXT, details TEXT, result TEXT
);

CREATE INDEX names ON submissions (dropped, student, name);

CREATE TABLE attempts (student, hash, format INT, PRIMARY KEY (student, hash)) WITHOUT ROWID;

CREATE TABLE deliveries (student, source, delivery, PRIMARY KEY (student, source)) WITHOUT ROWID;

CREATE TABLE history (id INTEGER PRIMARY KEY, revision INT, student, topic, key, question, entry);

CREATE INDEX subjects ON history (student, topic, key, question);

CREATE TABLE outputs (path TEXT, hash TEXT, PRIMARY KEY (path, hash)) WITHOUT ROWID;

CREATE TABLE concerns (student, position, concern, PRIMARY KEY (student, position)) WITHOUT ROWID;

CREATE TABLE members (student, question, key, PRIMARY KEY (student, question)) WITHOUT ROWID;

CREATE INDEX by_group ON members (question, key);

CREATE TABLE groups (question, key, size INT, decided INT, PRIMARY KEY (question, key));

CREATE INDEX by_size ON groups (question, size DESC, key, decided);

CREATE TRIGGER leaving AFTER DELETE ON members BEGIN
    UPDATE groups SET size = size - 1 WHERE question = old.question AND key = old.key;
    DELETE FROM groups WHERE question = old.question AND key = old.key AND size = 0;
END"""


@contextlib.contextmanager
def connect(path: Path, wait_seconds: float = WAIT_SECONDS) -> Iterator[sqlite3.Connection]:
    """A connection with no implicit transactions, whose errors reach the user as one line."""
    try:
        connection = sqlite3.connect(path, timeout=wait_seconds, isolation_level=None)
        with contextlib.closing(connection):
            connection.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
            yield connection
    except sqlite3.Error as error:
        if "locked" in str(error):
            raise GraderError(f"Another run is using {path}; wait for it to end.") from None
        if "not a database" in str(error):
            raise _foreign(path) from None
        raise GraderError(f"{path}: {error}. Check the disk, then run the command again.") from None


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """The format's number, or 0 for an empty file. Anything that we cannot read is refused."""
    query = "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version"
    [(application, version, has_tables)] = connection.execute(query)
    if has_tables and application != APPLICATION_ID:
        raise _foreign(path)
    if version > FORMAT_VERSION:
        raise GraderError(
            f"{path} has format {version}, and this grader reads up to {FORMAT_VERSION}; "
            "upgrade the grader."
        )
    return int(version)


def create_tables(connection: sqlite3.Connection) -> None:
    for statement in SCHEMA.split(";\n\n"):  # `executescript` would end the caller's transaction
        connection.execute(statement)


@contextlib.contextmanager
def lock(path: Path, *, wait: bool) -> Iterator[None]:
    """Keep other processes and threads out. The lock is released even if its holder is killed."""
    with connect(path, WAIT_SECONDS if wait else 1) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        yield


def _foreign(path: Path) -> UsageError:
    return UsageError(f"{path} is not a gradebook of the grader's; choose another folder.")
