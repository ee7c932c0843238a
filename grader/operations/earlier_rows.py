"""Recognising the work of earlier rows when it comes in again under another name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from grader.gradebook.migrations import UNRECORDED
from grader.gradebook.store import Damaged, Gradebook
from grader.records.folders import content_hash
from grader.records.results import Record
from grader.records.suite import Suite
from grader.records.work import Student, Work
from grader.submissions.entries import Entry
from grader.submissions.limits import Unreadable
from grader.submissions.reading import read_work
from grader.submissions.submission import Submission, as_project


class Twins:
    """Finds an old row that may be the same student as one of this run's new rows.

    That happens when a file is renamed, when its name in a zip used to be decoded wrongly, or when
    another --format divides a folder differently. Both rows stay, and the old one is flagged.
    """

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._by_name: dict[str, str] = {}  # new rows, by each file and folder in their work
        self._by_code: dict[tuple[str, str], str] = {}  # and by their source and code

    def add_new_row(self, student: Student, submission: Submission, work: Work) -> None:
        paths = [work.file, *work.files, Path(student.source).name]
        paths += (file.entry.name for file in submission.files)
        self._by_name |= {name: student.id for path in paths for name in path.split("/")}
        if work.cells:
            code = _code_hash(work)
            self._by_code[student.source, code] = self._by_code[UNRECORDED, code] = student.id

    def doubts(self, old: Record) -> Iterator[str]:
        """The flag, if any, for a row that is not in the download."""
        student = old.student
        is_named_after_entry = student.origin != "files" or Path(student.id).name in student.entry
        if is_named_after_entry and (row := self._by_name.get(student.entry)):
            yield f"The new row {row} holds {student.entry} too; drop whichever row is wrong."
        elif self._by_code and student.source:
            with suppress(Damaged):
                code = _code_hash(self._book.work(old.work_hash, ".py"))
                if row := self._by_code.get((student.source, code)):
                    yield f"The new row {row} has the same code; if it is this student, drop one."


class Format1Rows:
    """The rows of a gradebook of format 1, which did not record the folders that they came from."""

    def __init__(self, book: Gradebook | None, suite: Suite) -> None:
        records = book.records(with_dropped=True).values() if book else ()
        self._suite = suite
        self.sections = (book.setting("sections", list[str]) if book else None) or []
        self._code: dict[str, str] = {}  # the hash of each row's code
        self._by_entry: dict[str, list[str]] = defaultdict(list)
        for student, work_hash, _ in records:
            if book and student.source == UNRECORDED:
                self._by_entry[student.entry].append(student.id)
                with suppress(Damaged):
                    self._code[student.id] = _code_hash(book.work(work_hash, ".py"))

    def was_class(self, folder: Entry) -> bool:
        """Whether format 1 found several students in it, as it did in class/late/."""
        if folder.place in self.sections:
            return True
        if not self._code or folder.name in self._by_entry or folder.name in self._code:
            return False
        with ExitStack() as zips, suppress(Unreadable):
            for entry in folder.children(zips):
                found = Submission(Student(entry.name), as_project([entry]))
                if self._has_same_code(self._row(found), found):
                    self.sections.append(folder.place)
                    return True
        return False

    def owner(self, paths: Sequence[Path]) -> str | None:
        """The row that all of `paths` belong to, such as alice for a project folder alice/."""
        name = paths[0].resolve().name.removesuffix(".zip")
        return name if len(paths) == 1 and name in self._code else None

    def recognise(self, submissions: Sequence[Submission]) -> dict[int, str]:
        """The row of each submission that has one, by its position in `submissions`.

        A name is not enough, since two sections may each have an alice. So at least half of a
        folder's submissions must also have the same code as the rows of their names.
        """
        by_folder: dict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(submissions if self._code else ()):
            if each.student.origin == "files":
                by_folder[each.student.source or each.student.entry].append(index)
        found: dict[str, int] = {}
        for indices in sorted(by_folder.values(), key=len):  # a larger folder wins a tie
            rows = {row: index for index in indices if (row := self._row(submissions[index]))}
            same = sum(self._has_same_code(row, submissions[i]) for row, i in rows.items())
            if 2 * same >= min(len(indices), len(self._code)):
                found |= rows
        return {index: row for row, index in found.items()}

    def _row(self, submission: Submission) -> str:
        """Format 1 took ids from the path: alice, s1/alice, or ann for mail/ann/hw1.py."""
        entry, student = submission.files[0].entry, submission.student
        path = entry.place.replace(".zip/", "/")
        rows = [row for row in self._by_entry.get(entry.name, ()) if f"/{row}" in path]
        rows += {student.id, student.own_id} & self._code.keys()
        return max(rows, key=len, default="")

    def _has_same_code(self, row: str, submission: Submission) -> bool:
        if row not in self._code:
            return False
        work = read_work(submission, self._suite.name, self._suite.answer_names)
        return self._code[row] == _code_hash(work)


def _code_hash(work: Work) -> str:
    """Unlike the hash of the whole work, it does not depend on any file's name."""
    return content_hash(ascii([cell.source for cell in work.cells]).encode())
