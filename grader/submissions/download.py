"""Finding the students in what the instructor names, by the rules in docs/submissions.md."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from grader.errors import UsageError
from grader.records.work import Student
from grader.runtime.project import is_named
from grader.submissions import attempts, limits
from grader.submissions.attempts import Label, Labelled, Naming
from grader.submissions.entries import Entry, OnDisk
from grader.submissions.filenames import is_code, is_hidden, is_litter, is_paperwork, stem
from grader.submissions.limits import Unreadable
from grader.submissions.shapes import sign_of_class, sign_of_project
from grader.submissions.submission import Submission

_LONGEST_NAME = 600  # bounds the backtracking of an LMS's pattern
_MAY_BE_A_CLASS = "Several files answer the same questions; check that they are one student's."
_WHICH = "Name the folder with --format student if it is one project, or with --format class."


@dataclass(frozen=True)
class Download:
    """Use it in a `with` block: submissions can be read until that ends."""

    submissions: tuple[Submission, ...]  # sorted by student id
    unattributed: tuple[str, ...] = ()  # what belongs to no student, each with the reason
    reading: str = ""  # how the input was read, in one line
    roster: tuple[Student, ...] = ()
    absent: tuple[Student, ...] = ()  # those on the roster who have no work here
    zips: ExitStack = field(default_factory=ExitStack)

    def __enter__(self) -> "Download":
        return self

    def __exit__(self, *_: object) -> None:
        self.zips.close()


@dataclass
class Search:
    """One search for students. `format` is "class", "student", a key of `namings`, or None."""

    assignment: str
    names: Sequence[str]  # of the answers
    namings: Mapping[str, Naming]
    format: str | None = None
    student: str | None = None  # the id of the one student whose work all the paths are

    def run(self, paths: Sequence[Path], out: Path) -> Download:
        self._found: list[Labelled] = []
        self._left: list[str] = []
        self._out = os.path.realpath(out)
        entries = OnDisk.named(paths, frozenset([self._out]))
        with ExitStack() as self._zips:
            for parent in dict.fromkeys(entry.parent for entry in entries):
                siblings = [entry for entry in entries if entry.parent == parent]
                if len(siblings) > 1 and self.format not in ("class", "student"):
                    self._class(siblings, are_paths=True)  # so class/* is read as class/ is
                else:
                    for entry in siblings:
                        self._path(entry)
            found = attempts.submissions(self._found)
            return Download(found, tuple(sorted(self._left)), zips=self._zips.pop_all())

    def _path(self, entry: Entry) -> None:
        if self.format == "student":
            return self._one_student(entry)
        if self._download([entry]) or self._download(self._downloaded(entry, self._zips)):
            return None
        entries = _children(entry, self._zips)
        if len(work := _work(entries)) == 1 and (entry.is_zip or self._could_be_class(work[0])):
            entries = _children(work[0], self._zips) or entries  # it only wraps another folder
        if not entry.is_container or (entry.is_zip and not entries):
            return self._one_student(entry)
        if self.format or not self._is_project(entries):
            return self._class(entries)
        if sign := sign_of_class(_work(entries), self.names):
            raise UsageError(f"{entry.name} holds the assignment's file, but {sign}. {_WHICH}")
        return self._one_student(entry)

    def _one_student(self, entry: Entry) -> None:
        """For mail/ann/coin.py, which bears only the assignment's name, the student is ann."""
        is_unsigned = is_named(f"{stem(entry)}.py", self.assignment)
        name = self.student or (PurePath(entry.parent).name if is_unsigned else stem(entry))
        self._found.append((Label(Student(name, entry=entry.place), entry.name), entry))

    def _class(self, listing: Sequence[Entry], *, are_paths: bool = False) -> None:
        if self._download(listing):
            return
        results = [entry for entry in listing if f"{self._out}/".startswith(f"{entry.place}/")]
        work = [entry for entry in _work(listing) if entry not in results]
        downloads = [entry for entry in work if self._is_download(entry)]
        plain = [] if self.format in self.namings else [e for e in work if e not in downloads]
        classes = [entry.name for entry in plain if not self.format and self._could_be_class(entry)]
        if plain and not self.format:
            self._refuse_if_ambiguous(plain, [] if are_paths else downloads, classes)
        owners = set(map(stem, plain))
        for entry in listing:
            if entry in downloads:
                self._download(self._downloaded(entry, self._zips))
            elif stem(entry) in owners:
                student = Student(stem(entry), entry=entry.name, source=entry.parent)
                flag = _MAY_BE_A_CLASS if entry.name in classes else ""
                self._found.append((Label(student, entry.name, flag=flag), entry))
            else:
                self._leave(entry)

    def _refuse_if_ambiguous(
        self, entries: Sequence[Entry], downloads: Sequence[Entry], classes: Sequence[str]
    ) -> None:
        folder = PurePath(entries[0].parent).name
        if downloads:
            raise UsageError(
                f"{downloads[0].name} looks like an LMS's download. Name it as a path of its own, "
                f"or add --format class if everything in {folder} is a student."
            )
        if sign := sign_of_project(entries, self.names):
            raise UsageError(f"In {folder}, {sign}. {_WHICH}")
        if 2 * len(classes) >= len(entries):
            raise UsageError(
                f"Several files in {' and in '.join(classes[:2])} answer the same questions. Name "
                "the folders with --format class if each is a class, or --format student if each "
                "is one student's."
            )

    def _download(self, listing: Sequence[Entry]) -> bool:
        """Take in the entries of one folder, if an LMS named them."""
        lms, labels = self._labels(listing)
        if not labels:
            return False
        doubts = [label.doubt for label in labels.values() if label.doubt] + [
            f"Most names are those of a download, but {entry.name} is not. Add --format {lms} to "
            "leave it out, or --format class if every file and folder is a student."
            for entry in _work(listing)
            if entry.name not in labels
        ]
        if doubts and self.format is None:
            raise UsageError(doubts[0])
        for entry in listing:
            if entry.name in labels:
                self._found.append((labels[entry.name], entry))
            elif not entry.name.endswith(".yml"):  # Gradescope's list, which gave the labels
                self._leave(entry)
        missing = labels.keys() - {entry.name for entry in listing}
        self._left += [
            f"{name}, the work of {labels[name].student.id}, is missing" for name in missing
        ]
        return True

    def _labels(self, listing: Sequence[Entry]) -> tuple[str, dict[str, Label]]:
        """The LMS whose names most of the entries bear, if any, and their labels."""
        listing = [e for e in listing if not is_hidden(e.name) and len(e.name) <= _LONGEST_NAME]
        systems = [lms for lms in self.namings if self.format in (None, lms)]
        readings = [(lms, self.namings[lms](listing)) for lms in systems]
        lms, labels = max(readings, key=lambda reading: len(reading[1]), default=("", {}))
        return (lms, labels) if self.format or 2 * len(labels) > len(_work(listing)) else ("", {})

    def _downloaded(self, entry: Entry, zips: ExitStack, depth: int = 0) -> list[Entry]:
        """The entries of the download that this is, or only wraps; none if it is no download."""
        entries = _children(entry, zips)
        if not entries or self._labels(entries)[1]:
            return entries
        is_wrapper = len(work := _work(entries)) == 1 and depth < limits.ZIP_DEPTH
        return self._downloaded(work[0], zips, depth + 1) if is_wrapper else []

    def _is_download(self, entry: Entry) -> bool:
        with ExitStack() as zips:
            return bool(self._downloaded(entry, zips))

    def _could_be_class(self, entry: Entry) -> bool:
        with ExitStack() as zips:
            entries = _children(entry, zips)
            return not self._is_project(entries) and bool(sign_of_class(_work(entries), self.names))

    def _is_project(self, entries: Sequence[Entry]) -> bool:
        """Whether the assignment's file or folder is among them, or the mark of otter's export."""
        marks = (self.assignment, "__zip_filename__")
        return any(
            each.name in marks or (is_code(each.name) and is_named(each.name, self.assignment))
            for each in entries
        )

    def _leave(self, entry: Entry) -> None:
        if not is_litter(entry.name):
            self._left.append(f"{entry.name} does not look like a student's work")


def _children(entry: Entry, zips: ExitStack) -> list[Entry]:
    try:
        return entry.children(zips, limits.DOWNLOAD_INDEX_BYTES) if entry.is_container else []
    except Unreadable:  # reading the work will say why
        return []


def _work(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not is_hidden(entry.name) and not is_paperwork(entry)]
