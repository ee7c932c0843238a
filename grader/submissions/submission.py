"""One student's files: found, but not yet read."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from msgspec import Struct

from grader.records.work import Student
from grader.runtime.cells import Cell
from grader.submissions import limits
from grader.submissions.entries import Entry, OnDisk
from grader.submissions.filenames import is_code, is_hidden, is_litter
from grader.submissions.limits import TooMuch, Unreadable
from grader.submissions.source import code_cells


class File(NamedTuple):
    path: str  # as the student would write it; empty for the folder or zip that holds all the rest
    entry: Entry


def as_project(entries: Sequence[Entry]) -> tuple[File, ...]:
    """A lone folder or zip is the project's top; anything else lies in it under its own name."""
    if len(entries) == 1 and entries[0].is_container:
        return (File("", entries[0]),)
    return tuple(File(entry.name, entry) for entry in entries)


class Submission(Struct, frozen=True):
    student: Student
    files: tuple[File, ...]  # the latest attempt, where a folder or zip stands for all it holds
    superseded: tuple[str, ...] = ()  # the names of earlier attempts
    flags: tuple[str, ...] = ()


class Reader:
    """Opens the files of one submission, and holds it to the limits."""

    def __init__(self, zips: ExitStack) -> None:
        self.skipped: list[str] = []  # litter, and hidden folders as a whole
        self.problems: dict[str, str] = {}  # for each file that could not be read, the reason
        self._zips = zips
        self._files = self._bytes = self._code = self._values = 0

    def walk(self, file: File, depth: int = 0, zip_depth: int = 0) -> list[File]:
        """Every file at or below this one. A zip is opened, unless it is data inside a project."""
        zip_depth += file.entry.is_zip
        if depth > limits.FOLDER_DEPTH:
            raise TooMuch(f"its folders are nested more than {limits.FOLDER_DEPTH} deep")
        if zip_depth > limits.ZIP_DEPTH:
            raise TooMuch(f"its zips are nested more than {limits.ZIP_DEPTH} deep")
        if not file.entry.is_container:
            return [file]
        children = self._children(file)
        self._files += len(children)
        if self._files > limits.FILES:
            raise TooMuch(f"it holds more than {limits.FILES:,} files")
        found: list[File] = []
        for child in children:
            path = f"{file.path}/{child.name}" if file.path else child.name
            if child.kind == "folder" and is_hidden(child.name):
                self.skipped.append(f"{path}/")
            elif is_litter(child.name):
                self.skipped.append(path)
            else:
                found += self.walk(File(path, child), depth + 1, zip_depth)
        is_data = depth > 0 and file.entry.is_zip and not any(is_code(each.path) for each in found)
        return [file] if is_data and found else found

    def read(self, file: File) -> bytes:
        self._count_bytes(file.entry)
        return file.entry.read()

    def code(self, file: File) -> tuple[Cell, ...]:
        """The file's code, or nothing if it has none that can be read."""
        try:
            data = self.read(file)
            if len(data) > limits.JSON_VALUES // 20:  # counting is slow, and a small file is safe
                self._values += sum(map(data.count, b"[{,"))
            if self._values > limits.JSON_VALUES:
                raise TooMuch(f"its notebooks hold more than {limits.JSON_VALUES:,} values")
            cells = code_cells(file.path, data)
        except Unreadable as reason:
            self.problems[file.path] = str(reason)
            return ()
        self._code += sum(len(cell.source) for cell in cells)
        if self._code > limits.CODE_CHARACTERS:
            raise TooMuch(f"it holds more than {limits.CODE_CHARACTERS // limits.MB} MB of code")
        return cells

    def _children(self, file: File) -> list[Entry]:
        entry = file.entry
        if entry.is_zip and not isinstance(entry, OnDisk):
            self._count_bytes(entry)
        try:
            return entry.children(self._zips)
        except Unreadable as reason:
            self.problems[file.path or entry.name] = str(reason)
            return []

    def _count_bytes(self, entry: Entry) -> None:
        if entry.size <= limits.FILE_BYTES:  # a larger one is refused unread
            self._bytes += entry.size
        if self._bytes > limits.SUBMISSION_BYTES:
            raise TooMuch(f"it unpacks to more than {limits.SUBMISSION_BYTES // limits.MB} MB")
