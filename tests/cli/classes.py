"""Submissions for the toy assignment."""

import contextlib
import sqlite3

from tests.support import RIGHT, TOY

MISTAKEN = RIGHT.replace("len(numbers)", "(len(numbers) - 1)")  # half of mean's 4 points
COURSE = ("--course", TOY)


def write_class(folder, **sources):
    folder.mkdir(exist_ok=True)
    for student, source in sources.items():
        (folder / f"{student}.py").write_text(source)
    return folder


def mixed_class(folder, size):
    """Distinct work, a third of it mistaken."""
    sources = {f"s{n:04}": f"{RIGHT if n % 3 else MISTAKEN}# {n}" for n in range(size)}
    return write_class(folder, **sources)


def has_saved_a_row(out):
    """Whether a run that is still going on has stored any student yet."""
    with contextlib.suppress(sqlite3.OperationalError):  # there is no file or no table yet
        address = f"{(out / 'gradebook.sqlite').as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as connection:
            return bool(connection.execute("SELECT 1 FROM submissions").fetchall())
    return False
