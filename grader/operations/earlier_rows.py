"""Finding the rows of a format 1 gradebook again, which did not record their folders."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from grader.gradebook.migrations import UNRECORDED
from grader.gradebook.store import Damaged, Gradebook
from grader.records.suite import Suite
from grader.records.work import Student, Work
from grader.submissions.entries import Entry
from grader.submissions.limits import Unreadable
from grader.submissions.reading import read_work
from grader.submissions.submission import Submission, as_project


class EarlierRows:
    def __init__(self, book: Gradebook | None, suite: Suite) -> None:
        records = book.records(with_dropped=True).values() if book else ()
        self._suite = suite
        self.sections = (book.setting("sections", list[str]) if book else None) or []
        self._code: dict[str, list[str]] = {}  # of the rows whose folder is not recorded
        self._by_entry: dict[str, list[str]] = defaultdict(list)
        for student, work_hash, _ in records:
            if book and student.source == UNRECORDED:
                self._by_entry[student.entry].append(student.id)
                with suppress(Damaged):
                    self._code[student.id] = _code(book.work(work_hash, ".py"))

    def was_class(self, folder: Entry) -> bool:
        """Whether it holds the work of earlier rows, as late/ does in a class's folder."""
        if folder.place in self.sections:
            return True
        if not self._code or folder.name in self._by_entry or folder.name in self._code:
            return False
        with ExitStack() as zips, suppress(Unreadable):
            for entry in folder.children(zips):
                found = Submission(Student(entry.name), as_project([entry]))
                if self._holds(self._row(found), found):
                    self.sections.append(folder.place)
                    return True
        return False

    def owner(self, paths: Sequence[Path]) -> str | None:
        """The row of a project that is named alone, as alice/ is with its src/ and tests/."""
        name = paths[0].resolve().name.removesuffix(".zip")
        return name if len(paths) == 1 and name in self._code else None

    def recognise(self, submissions: Sequence[Submission]) -> dict[int, str]:
        """The unrecorded row of each submission that has one, by its position.

        A name is not enough, as two sections may each have an alice. Half of the folder must also
        have the code that its rows have.
        """
        by_folder: dict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(submissions if self._code else ()):
            if each.student.origin == "files":
                by_folder[each.student.source or each.student.entry].append(index)
        found: dict[str, int] = {}
        for indices in sorted(by_folder.values(), key=len):  # the larger has the last word
            rows = {row: index for index in indices if (row := self._row(submissions[index]))}
            same = sum(self._holds(row, submissions[index]) for row, index in rows.items())
            if 2 * same >= min(len(indices), len(self._code)):
                found |= rows
        return {index: row for row, index in found.items()}

    def _row(self, submission: Submission) -> str:
        """Format 1 took an id from the path, as alice, s1/alice, or ann for mail/ann/hw1.py."""
        entry, student = submission.files[0].entry, submission.student
        path = entry.place.replace(".zip/", "/")
        rows = [row for row in self._by_entry.get(entry.name, ()) if f"/{row}" in path]
        rows += {student.id, student.own_id} & self._code.keys()
        return max(rows, key=len, default="")

    def _holds(self, row: str, submission: Submission) -> bool:
        name, answers = self._suite.name, self._suite.answer_names
        return row in self._code and self._code[row] == _code(read_work(submission, name, answers))


def _code(work: Work) -> list[str]:
    return [cell.source for cell in work.cells]
