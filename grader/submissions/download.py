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

_LONGEST_NAME = 600  # an LMS's pattern could take very long on a longer one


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
    results: Path  # the output folder, which may lie among the students' folders
    zips: ExitStack  # what is found can be read until this closes
    was_class: Callable[[Entry], bool]  # whether an earlier run found students in this folder
    format: str | None = None  # "students", "sections" or a key of `namings`
    left_out: list[str] = field(default_factory=list)

    def run(self, paths: Sequence[Path], student: str | None = None) -> Download:
        entries = OnDisk.named(paths, frozenset([str(self.results)]))
        if student:
            return Download((Submission(Student(student), as_project(entries)),))
        found: list[Labelled] = []
        for _, group in groupby(entries, lambda entry: entry.parent):
            siblings = list(group)
            if len(siblings) > 1 or self._lms_labels(siblings):  # class/* is read as class/ is
                found += self._read_class(siblings)
            else:
                found += self._read_alone(siblings[0])
        if not found:
            cause = min(self.left_out, default="name a download, a folder of work, or a file")
            raise UsageError(f"Found no submissions in {paths[0]}: {cause}.")
        ordered = sorted(submissions(found), key=lambda each: each.student.id)
        return Download(tuple(ordered), tuple(sorted(self.left_out)))

    def _read_alone(self, entry: Entry) -> Iterator[Labelled]:
        """A path that is named without its neighbours is either a class or one student."""
        inside = self._inside(entry, self.zips)
        if inside and (self.format or self._lms_labels(inside) or not self._is_project(inside)):
            yield from self._read_class(inside)
        elif overlap := self._overlapping_answers(inside):
            raise UsageError(
                f"{entry.name} holds the assignment's file, but {overlap}. Add --student ID if it "
                "is all one student's, or --format students if it is a class."
            )
        elif entry.kind != "folder" or inside:
            name = stem(entry)
            if is_named(f"{name}.py", self.suite.name) and entry.parent != str(Path.cwd()):
                name = Path(entry.parent).name  # for mail/ann/coin.py, the student is ann
            yield Label(Student(name, entry=entry.place)), entry

    def _read_class(self, entries: Sequence[Entry], in_section: bool = False) -> Iterator[Labelled]:
        labels = self._lms_labels(entries)
        if labels or self.format in self.namings:
            yield from self._read_download(entries, labels)
            return
        work = [each for each in work_among(entries) if not self.results.is_relative_to(each.place)]
        is_settled = in_section or self.format == "students"
        sections, doubtful = (set(), set()) if is_settled else self._sections(work)
        owners = {stem(entry) for entry in work if entry.name not in sections}
        for entry in entries:
            if entry.name in sections:
                yield from self._read_class(self._inside(entry, self.zips), in_section=True)
            elif stem(entry) in owners:  # so ann.csv goes with ann.py
                is_collected = self.suite.notebooks and entry.kind == "folder"
                time = collected_time(entry, self.suite.name, self.zips) if is_collected else None
                student = Student(stem(entry), time=time, entry=entry.name, source=entry.parent)
                flag = f"{entry.name} holds several answers; check that it is one student's."
                yield Label(student, flag=flag if entry.name in doubtful else ""), entry
            else:
                self._leave_out(entry)

    def _read_download(
        self, entries: Sequence[Entry], labels: Mapping[str, Label]
    ) -> Iterator[Labelled]:
        if self.format not in self.namings:  # else the instructor has settled every doubt
            _refuse_doubts(work_among(entries), labels)
        for entry in entries:
            if entry.name in labels:
                yield labels[entry.name], entry
            elif not entry.name.endswith(".yml"):  # Gradescope's list of submitters
                self._leave_out(entry)
        for name in labels.keys() - {entry.name for entry in entries}:
            self.left_out.append(f"{name}, the work of {labels[name].student.id}, is missing")

    def _leave_out(self, entry: Entry) -> None:
        if not is_litter(entry.name):
            self.left_out.append(f"{entry.name} does not look like a student's work")

    def _sections(self, work: Sequence[Entry]) -> tuple[set[str], set[str]]:
        """The names of the folders and zips that hold several students, and of those that may."""
        sections, downloads, doubtful = set(), set(), set()
        for entry in (each for each in work if each.is_container):
            if self.format == "sections" or self.was_class(entry):
                sections.add(entry.name)
                continue
            with ExitStack() as zips:  # a class may have more zips than can be open at once
                inside = self._inside(entry, zips)
                if self._lms_labels(inside):
                    downloads.add(entry.name)
                elif self._may_be_several_students(inside):
                    doubtful.add(entry.name)
        if len(downloads) == len(work):
            return downloads, set()
        if downloads or 2 * len(doubtful) >= len(work):
            what = "a download" if downloads else "several answers to one question"
            raise UsageError(
                f"{min(downloads or doubtful)} holds {what}. Add --format sections if each folder "
                "or zip holds several students, or --format students if each is one student's."
            )
        return sections, doubtful

    def _lms_labels(self, entries: Sequence[Entry]) -> dict[str, Label]:
        """The labels by entry name, if one LMS gave most of the names or --format names the LMS."""
        entries = [e for e in entries if not is_hidden(e.name) and len(e.name) <= _LONGEST_NAME]
        if naming := self.namings.get(self.format or ""):
            return naming(entries)
        if self.format == "students":
            return {}
        labels = max((naming(entries) for naming in self.namings.values()), key=len)
        return labels if 2 * len(labels) > len(work_among(entries)) else {}

    def _inside(self, entry: Entry, zips: ExitStack) -> Sequence[Entry]:
        """What a folder or zip holds. A zip of one folder stands for that folder."""
        entries = []
        with suppress(Unreadable):  # reading the work will say why
            entries = entry.children(zips, DOWNLOAD_INDEX_BYTES) if entry.is_container else []
        work = work_among(entries)
        is_wrapper = entry.is_zip and [each.kind for each in work] == ["folder"]
        return work[0].children(zips) if is_wrapper and not self._lms_labels(entries) else entries

    def _is_project(self, entries: Sequence[Entry]) -> bool:
        """Whether they include the assignment's file or folder, or the file that otter exports."""
        name, names = self.suite.name, {entry.name for entry in entries}
        has_file = any(is_code(each) and is_named(each, name) for each in names)
        return has_file or name in names or "__zip_filename__" in names

    def _may_be_several_students(self, entries: Sequence[Entry]) -> bool:
        if self._is_project(entries) or (len(entries) == 1 and not entries[0].is_container):
            return False
        return bool(self._overlapping_answers(entries))

    def _overlapping_answers(self, entries: Sequence[Entry]) -> str:
        """Which two files answer the same question, if any. "Copy of hw.py" and "hw.py" are one."""
        answered_in: dict[str, str] = {}
        for entry in work_among(entries):
            with ExitStack() as zips, suppress(TooMuch):
                reader = Reader(zips)
                for file in (f for f in reader.walk(File(entry.name, entry)) if is_code(f.path)):
                    for name in sorted(answered(reader.code(file), self.suite.answer_names)):
                        other, answered_in[name] = answered_in.get(name, file.path), file.path
                        shorter, longer = sorted(map(original, (other, file.path)), key=len)
                        if shorter.rpartition(".")[0] not in longer:
                            return f"{other} and {file.path} both answer {name}"
        return ""


def _refuse_doubts(work: Sequence[Entry], labels: Mapping[str, Label]) -> None:
    lms = next(iter(labels.values())).student.origin
    for entry in work:
        if entry.name not in labels:
            raise UsageError(
                f"Most names are those of a download, but {entry.name} is not. Add --format {lms} "
                "to leave it out, or --format students if each file or folder is one student's."
            )
        if doubt := labels[entry.name].doubt:
            raise UsageError(doubt)
