"""Finding the students in what the instructor names, by the rules in docs/submissions.md."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from grader.errors import UsageError
from grader.records.suite import Suite
from grader.records.work import Student
from grader.runtime.cells import answered
from grader.runtime.project import is_named, original
from grader.submissions.entries import Entry, OnDisk
from grader.submissions.filenames import is_code, is_hidden, is_litter, stem, work_among
from grader.submissions.labels import Label, Labelled, Naming, submissions
from grader.submissions.limits import DOWNLOAD_INDEX_BYTES, TooMuch, Unreadable
from grader.submissions.notebooks import collected_time
from grader.submissions.submission import File, Reader, Submission, as_project

_LONGEST_NAME = 600  # bounds the backtracking of an LMS's pattern
_DOWNLOAD = "a download"


@dataclass(frozen=True)
class Download:
    submissions: tuple[Submission, ...]  # sorted by student id
    unattributed: tuple[str, ...] = ()  # what belongs to no student, each with the reason
    roster: tuple[Student, ...] = ()
    absent: tuple[Student, ...] = ()  # those on the roster who have no work here


@dataclass
class Search:
    suite: Suite
    namings: Mapping[str, Naming]
    results: Path  # which may lie among the students
    zips: ExitStack  # what is found can be read until this closes
    was_class: Callable[[Entry], bool]  # whether an earlier run found students in this folder
    format: str | None = None  # "students", "sections" or a key of `namings`
    left_out: list[str] = field(default_factory=list)

    def run(self, paths: Sequence[Path], student: str | None = None) -> Download:
        entries = OnDisk.named(paths, frozenset([str(self.results)]))
        if student:
            return Download((Submission(Student(student), as_project(entries)),))
        folders = groupby(entries, lambda entry: entry.parent)  # class/* is read as class/ is
        found = submissions(each for _, named in folders for each in self._among(list(named)))
        if not (ordered := sorted(found, key=lambda each: each.student.id)):
            cause = min(self.left_out, default="name a download, a folder of work, or a file")
            raise UsageError(f"Found no submissions in {paths[0]}: {cause}.")
        return Download(tuple(ordered), tuple(sorted(self.left_out)))

    def _among(self, paths: Sequence[Entry]) -> Iterator[Labelled]:
        entry, *others = paths
        entries = [] if others else self._inside(entry, self.zips)
        if others or self._labels(paths)[1]:
            yield from self._class(paths, self.format)
        elif entries and (self.format or self._labels(entries)[1] or not self._is_project(entries)):
            yield from self._class(entries, self.format)
        elif rivals := self._rivals(entries):
            raise UsageError(
                f"{entry.name} holds the assignment's file, but {rivals}. Add --student ID if it "
                "is all one student's, or --format students if it is a class."
            )
        elif entry.kind != "folder" or entries:
            name = stem(entry)
            if is_named(f"{name}.py", self.suite.name) and entry.parent != str(Path.cwd()):
                name = Path(entry.parent).name  # for mail/ann/coin.py, the student is ann
            yield Label(Student(name, entry=entry.place)), entry

    def _class(self, listing: Sequence[Entry], format: str | None) -> Iterator[Labelled]:
        lms, labels = self._labels(listing)
        work = [e for e in work_among(listing) if not (lms or self.results.is_relative_to(e.place))]
        folders = [entry for entry in work if entry.is_container and format != "students"]
        sections = {e.name for e in folders if format == "sections" or self.was_class(e)}
        signs = {e.name: s for e in folders if e.name not in sections and (s := self._sign(e))}
        if [*signs.values()] == [_DOWNLOAD] * len(work):
            sections = set(signs)
        elif signs and (_DOWNLOAD in signs.values() or 2 * len(signs) >= len(work)):
            name = min(signs, key=lambda name: signs[name] != _DOWNLOAD)
            raise UsageError(
                f"{name} holds {signs[name]}. Add --format sections if each folder or zip holds "
                "several students, or --format students if each is one student's."
            )
        if lms and format != lms:
            _refuse_doubts(lms, labels, work_among(listing))
        owners = {stem(entry) for entry in work if entry.name not in sections}
        for entry in listing:
            if entry.name in sections:
                yield from self._class(self._inside(entry, self.zips), "students")
            elif entry.name in labels:
                yield labels[entry.name], entry
            elif stem(entry) in owners:
                is_collected = self.suite.notebooks and entry.kind == "folder"
                time = collected_time(entry, self.suite.name, self.zips) if is_collected else None
                student = Student(stem(entry), time=time, entry=entry.name, source=entry.parent)
                doubt = f"{entry.name} holds several answers; check that it is one student's."
                yield Label(student, doubt=doubt if entry.name in signs else ""), entry
            elif not is_litter(entry.name) and not (lms and entry.name.endswith(".yml")):
                self.left_out.append(f"{entry.name} does not look like a student's work")
        for name in labels.keys() - {entry.name for entry in listing}:
            self.left_out.append(f"{name}, the work of {labels[name].student.id}, is missing")

    def _labels(self, listing: Sequence[Entry]) -> tuple[str, dict[str, Label]]:
        """The LMS whose names most of the entries bear, if any, and their labels."""
        listing = [e for e in listing if not is_hidden(e.name) and len(e.name) <= _LONGEST_NAME]
        allowed = (lms for lms in self.namings if self.format in (None, "sections", lms))
        readings = [(lms, self.namings[lms](listing)) for lms in allowed]
        lms, labels = max(readings, key=lambda reading: len(reading[1]), default=("", {}))
        is_enough = self.format == lms or 2 * len(labels) > len(work_among(listing))
        return (lms, labels) if is_enough else ("", {})

    def _inside(self, entry: Entry, zips: ExitStack) -> Sequence[Entry]:
        """What a folder or zip holds. A zip of one folder stands for that folder."""
        entries = []
        with suppress(Unreadable):  # reading the work will say why
            entries = entry.children(zips, DOWNLOAD_INDEX_BYTES) if entry.is_container else []
        work = work_among(entries)
        wraps = entry.is_zip and [each.kind for each in work] == ["folder"]
        return work[0].children(zips) if wraps and not self._labels(entries)[1] else entries

    def _is_project(self, entries: Sequence[Entry]) -> bool:
        """Whether the assignment's file or folder is among them, or the mark of otter's export."""
        name, names = self.suite.name, {entry.name for entry in entries}
        has_file = any(is_code(each) and is_named(each, name) for each in names)
        return has_file or name in names or "__zip_filename__" in names

    def _sign(self, entry: Entry) -> str:
        """What suggests that this folder or zip is more than one student's work, if anything."""
        with ExitStack() as zips:
            entries = self._inside(entry, zips)
            if self._labels(entries)[1]:
                return _DOWNLOAD
            if self._is_project(entries) or [each.is_container for each in entries] == [False]:
                return ""
            return "several answers to one question" if self._rivals(entries) else ""

    def _rivals(self, entries: Sequence[Entry]) -> str:
        """Which two files answer one question. "Copy of hw.py" is no rival of "hw.py"."""
        last: dict[str, str] = {}
        for entry in work_among(entries):
            with ExitStack() as zips, suppress(TooMuch):
                files = (reader := Reader(zips)).walk(File(entry.name, entry))
                for file in (file for file in files if is_code(file.path)):
                    for name in sorted(answered(reader.code(file), self.suite.answer_names)):
                        other, last[name] = last.get(name, file.path), file.path
                        shorter, longer = sorted(map(original, (other, file.path)), key=len)
                        if shorter.rpartition(".")[0] not in longer:
                            return f"{other} and {file.path} both answer {name}"
        return ""


def _refuse_doubts(lms: str, labels: Mapping[str, Label], work: Sequence[Entry]) -> None:
    for entry in work:
        if entry.name not in labels:
            raise UsageError(
                f"Most names are those of a download, but {entry.name} is not. Add --format {lms} "
                "to leave it out, or --format students if each file or folder is one student's."
            )
        if doubt := labels[entry.name].doubt:
            raise UsageError(doubt)
