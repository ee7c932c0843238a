"""Finding the students in what the instructor names, by the rules in docs/submissions.md."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import UsageError
from grader.records.work import Student
from grader.runtime.project import is_named
from grader.submissions import attempts
from grader.submissions.attempts import Label, Labelled, Naming
from grader.submissions.entries import Entry
from grader.submissions.filenames import is_code, is_hidden, is_litter, is_paperwork, stem
from grader.submissions.limits import DOWNLOAD_INDEX_BYTES, Unreadable
from grader.submissions.shapes import sign_of_class, sign_of_project
from grader.submissions.submission import Submission

_LONGEST_NAME = 600  # bounds the backtracking of an LMS's pattern
_WHICH = "Add --student ID if it is all one student's, or --format students if it is a class."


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
    """One search for students. `format` is "students", "sections", a key of `namings`, or None."""

    assignment: str
    names: Sequence[str]  # of the answers
    namings: Mapping[str, Naming]
    format: str | None = None

    def run(self, paths: Sequence[Entry], out: str) -> Download:
        self._found: list[Labelled] = []
        self._left: list[str] = []
        self._out = out
        by_folder = defaultdict(list)
        for entry in paths:
            by_folder[entry.parent].append(entry)
        with ExitStack() as self._zips:
            for siblings in by_folder.values():
                if len(siblings) > 1:
                    self._class(siblings, self.format)  # so class/* is read as class/ is
                elif not self._download(siblings):
                    self._alone(siblings[0])
            found = attempts.submissions(self._found)
            return Download(found, tuple(sorted(self._left)), zips=self._zips.pop_all())

    def _alone(self, entry: Entry) -> None:
        entries = self._inside(entry, self._zips)
        if entries and (self.format or self._labels(entries)[1] or not self._is_project(entries)):
            self._class(entries, self.format)
        elif sign := sign_of_class(_work(entries), self.names):
            raise UsageError(f"{entry.name} holds the assignment's file, but {sign}. {_WHICH}")
        elif entry.kind != "folder" or entries:
            name = stem(entry)
            if is_named(f"{name}.py", self.assignment) and entry.parent != str(Path.cwd()):
                name = Path(entry.parent).name  # for mail/ann/coin.py, the student is ann
            self._found.append((Label(Student(name, entry=entry.place), entry.name), entry))

    def _class(self, listing: Sequence[Entry], format: str | None) -> None:
        if self._download(listing):
            return
        work = [e for e in _work(listing) if not f"{self._out}/".startswith(f"{e.place}/")]
        signs = {e.name: self._holds(e) for e in work if e.is_container and format != "students"}
        if format is None and work:
            self._refuse_if_ambiguous(work, signs)
        owners = set() if format in self.namings else set(map(stem, work))
        for entry in listing:
            holds = signs.get(entry.name)
            if holds == "a download" or (format == "sections" and entry.name in signs):
                self._class(self._inside(entry, self._zips), "students")
            elif stem(entry) in owners:
                student = Student(stem(entry), entry=entry.name, source=entry.parent)
                flag = (
                    f"{entry.name} holds {holds}; check that it is one student's." if holds else ""
                )
                self._found.append((Label(student, entry.name, flag=flag), entry))
            else:
                self._leave(entry)

    def _holds(self, entry: Entry) -> str:
        """What suggests that this folder or zip is more than one student's work, if anything."""
        with ExitStack() as zips:
            entries = self._inside(entry, zips)
            if self._labels(entries)[1]:
                return "a download"
            is_class = not self._is_project(entries) and sign_of_class(_work(entries), self.names)
            return "several answers to one question" if is_class else ""

    def _refuse_if_ambiguous(self, work: Sequence[Entry], signs: Mapping[str, str]) -> None:
        doubted = [name for name, holds in signs.items() if holds]
        downloads = [name for name in doubted if signs[name] == "a download"]
        if len(downloads) == len(work):
            return
        if downloads or 2 * len(doubted) >= len(work):
            name = (downloads or doubted)[0]
            raise UsageError(
                f"{name} holds {signs[name]}. Add --format sections if each folder or zip holds "
                "several students, or --format students if each is one student's."
            )
        if sign := sign_of_project(work, self.names):
            raise UsageError(f"In {Path(work[0].parent).name}, {sign}. {_WHICH}")

    def _download(self, listing: Sequence[Entry]) -> bool:
        """Take in the entries of one folder, if an LMS named them."""
        lms, labels = self._labels(listing)
        if not labels:
            return False
        doubts = [label.doubt for label in labels.values() if label.doubt] + [
            f"Most names are those of a download, but {entry.name} is not. Add --format {lms} to "
            "leave it out, or --format students if each file or folder is one student's."
            for entry in _work(listing)
            if entry.name not in labels
        ]
        if doubts and self.format not in self.namings:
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
        systems = [lms for lms in self.namings if self.format in (None, "sections", lms)]
        readings = [(lms, self.namings[lms](listing)) for lms in systems]
        lms, labels = max(readings, key=lambda reading: len(reading[1]), default=("", {}))
        is_enough = self.format == lms or 2 * len(labels) > len(_work(listing))
        return (lms, labels) if is_enough else ("", {})

    def _inside(self, entry: Entry, zips: ExitStack) -> list[Entry]:
        """What a folder or zip holds. A zip of one folder stands for that folder."""
        try:
            entries = entry.children(zips, DOWNLOAD_INDEX_BYTES) if entry.is_container else []
        except Unreadable:  # reading the work will say why
            return []
        work = _work(entries)
        wraps = entry.is_zip and [each.kind for each in work] == ["folder"]
        return work[0].children(zips) if wraps and not self._labels(entries)[1] else entries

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


def _work(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not is_hidden(entry.name) and not is_paperwork(entry)]
