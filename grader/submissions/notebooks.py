"""Finding a student's copy of each notebook of an nbgrader assignment."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from grader.records.imported import ImportedNotebook
from grader.records.work import Part
from grader.runtime.cells import Cell
from grader.runtime.project import choose, is_named
from grader.submissions.entries import Entry
from grader.submissions.limits import Unreadable
from grader.submissions.source import text_of
from grader.submissions.submission import File


def of_assignment(files: Sequence[File], assignment: str) -> Sequence[File]:
    """In nbgrader's submitted/, a student's folder holds one folder for each assignment."""
    return [file for file in files if assignment in file.path.split("/")[:-1]] or files


def collected_time(student: Entry, assignment: str, zips: ExitStack) -> datetime | None:
    """From the `timestamp.txt` that nbgrader writes, such as "2030-01-31 23:58:10.5 UTC"."""
    with suppress(Unreadable, ValueError, KeyError, OSError):  # work without a time is flagged
        [folder] = (each for each in student.children(zips) if each.name == assignment)
        [file] = (each for each in folder.children(zips) if each.name == "timestamp.txt")
        day, time, zone = text_of(file.read()).split()
        when = datetime.fromisoformat(f"{day} {time.partition('.')[0]}")
        return when.replace(tzinfo=ZoneInfo(zone))
    return None


def match(
    code: Mapping[str, tuple[Cell, ...]],
    notebooks: Sequence[ImportedNotebook],
    names: Sequence[str],
) -> tuple[list[Part], list[str]]:
    """A part for each notebook, with the missing ones last, and flags for the instructor.

    A file is a copy of the notebook whose name it has, or else whose test cells it has most of.
    """

    def likeness(path: str, notebook: ImportedNotebook) -> tuple[bool, int]:
        tests = set(filter(None, map(notebook.question_at, code[path])))
        return is_named(path, _stem(notebook)), len(tests)

    parts, flags = [], list[str]()
    for notebook in notebooks:
        copies = {
            path: cells
            for path, cells in code.items()
            if (False, 0) < likeness(path, notebook) == max(likeness(path, n) for n in notebooks)
        }
        if copies:
            choice = choose(copies, _stem(notebook), names)
            path = next(iter(choice.files))
            parts.append(Part(path, copies[path], notebook.questions))
            flags += choice.doubts[:1]
        else:
            parts.append(Part(notebook.file, (), notebook.questions))
            flags.append(f"No copy of {notebook.file} was found.")
    return sorted(parts, key=lambda part: not part.cells), flags


def _stem(notebook: ImportedNotebook) -> str:
    return PurePosixPath(notebook.file).stem
