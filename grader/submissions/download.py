"""Finding the students in whatever the instructor names: downloads, folders, zips or files."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UsageError
from grader.records.work import Student
from grader.submissions import attempts, gradescope, limits, lms
from grader.submissions.attempts import LabelledEntry
from grader.submissions.entries import Entry, OnDisk, as_text
from grader.submissions.filenames import is_hidden, is_litter, is_paperwork, personal_part, stem
from grader.submissions.layout import is_download, survey, unwrap
from grader.submissions.limits import Unreadable
from grader.submissions.lms import Label
from grader.submissions.own_folders import is_the_graders
from grader.submissions.submission import Submission

_MOST_LEVELS = 3  # of classes within classes, as in a folder of downloads
_MOST_PROBED = 50  # among more folders than this, a download is flagged instead of looked for


@dataclass(frozen=True)
class Download:
    """Use it in a `with` block: submissions can be read until that ends."""

    submissions: tuple[Submission, ...]  # sorted by student id
    unattributed: tuple[str, ...]  # what belongs to no student, each with the reason
    _zips: ExitStack

    def __enter__(self) -> "Download":
        return self

    def __exit__(self, *_: object) -> None:
        self._zips.close()


def find_submissions(
    paths: Sequence[Path], assignment: str, *, ignore: Collection[Path] = ()
) -> Download:
    """One submission for each student in `paths`, leaving out the folders in `ignore`."""
    entries = _entries(paths, frozenset(os.path.realpath(folder) for folder in ignore))
    with ExitStack() as zips:
        search = _Search(assignment, zips)
        if len(entries) == 1:
            search.alone(entries[0], _typed_folders(paths[0]) if len(set(paths)) == 1 else [])
        else:
            search.arguments(entries)
        if not search.claims:
            cause = f" ({search.unattributed[0]})" if search.unattributed else ""
            raise UsageError(
                f"Found no submissions in {', '.join(map(str, paths[:3]))}{cause}. "
                "Name a download, a folder of students' work, or a .py or .ipynb file."
            )
        submissions = attempts.submissions(search.claims, assignment)
        return Download(submissions, tuple(sorted(search.unattributed)), zips.pop_all())


def _entries(paths: Sequence[Path], ignored: frozenset[str]) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for path in paths:
        # A link named alone is the instructor's own. Among many, as in class/*, it may not be.
        if len(paths) == 1 or path.name in ("", ".."):
            real = os.path.realpath(path)
        else:
            real = str(Path(os.path.realpath(path.parent), path.name))
        try:
            if len(paths) == 1 or real not in ignored:
                entries[real] = OnDisk.at(real, ignored)
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    return list(entries.values())


def _typed_folders(path: Path) -> list[str]:
    """The names of the folders above it, as far up as the path was typed."""
    typed = len(Path(os.path.normpath(path)).parent.parts)
    above = Path(os.path.normpath(path.absolute())).parent.parts[1:]
    return [as_text(name) for name in above[-typed:]] if typed else []


class _Search:
    """Collects a claim for each file or folder that has an owner."""

    def __init__(self, assignment: str, zips: ExitStack) -> None:
        self.claims: list[LabelledEntry] = []
        self.unattributed: list[str] = []
        self._assignment = assignment
        self._zips = zips
        self._seen: set[str] = set()

    def arguments(self, entries: Sequence[Entry]) -> None:
        entries = self._not_ours(entries)
        by_folder = defaultdict(list)
        for entry in entries:
            by_folder[entry.parent].append(entry)
        plain = [entry for listing in by_folder.values() for entry in self._unlabelled(listing)]

        # Several paths are students, as in class/*, unless half of them are plainly classes.
        containers = [entry for entry in plain if entry.is_container]
        classes = {entry.place for entry in containers if self._is_class(entry)}
        expect_class = 2 * len(classes) >= len(entries)
        for entry in containers:
            if entry.place in classes or (expect_class and self._is_class(entry, expected=True)):
                self._class(entry, level=1)
            elif not self._is_signed(stem(entry)):
                self._nobodys(entry, level=1)
            else:
                self._claim(entry, stem(entry))
        self._loose([entry for entry in plain if not entry.is_container], containers)

    def alone(self, entry: Entry, folders: Sequence[str]) -> None:
        """The only path given. Work under nobody's name is called after the `folders` above it."""
        if not self._unlabelled([entry]):
            return
        owner = stem(entry)
        if entry.is_container:
            layout, owner = survey(entry, self._assignment, expect_class=True)
            if layout != "student":
                self._class(entry, level=1)
                return
        elif is_paperwork(entry):
            self._loose([entry], [])
            return
        if folders and not self._is_signed(owner):
            signed = [index for index, name in enumerate(folders) if self._is_signed(name)]
            owner = "/".join(folders[max(signed, default=-1) :])
        self._claim(entry, owner)

    def _class(self, container: Entry, level: int) -> None:
        _, entries, beside = unwrap(container, self._zips, limits.DOWNLOAD_INDEX_BYTES)
        self._loose(self._visible(beside), [])
        self._students(entries, level)

    def _students(self, entries: Sequence[Entry], level: int) -> None:
        visible = self._not_ours(self._visible(entries))
        plain = self._unlabelled(visible)
        in_download = len(plain) < len(visible)
        containers = [entry for entry in plain if entry.is_container]
        # One student's odd folder must not become a class. A class within a class has no student
        # beside it, or is a download, or has a name that is nobody's, such as "late".
        signed = (e for e in plain if self._is_signed(stem(e)) and not is_paperwork(e))
        all_classes = not in_download and all(e.is_container and self._is_class(e) for e in signed)
        may_hold_downloads = not in_download and len(containers) <= _MOST_PROBED
        for entry in containers:
            if level >= _MOST_LEVELS:
                self._claim(entry, stem(entry))
            elif not self._is_signed(stem(entry)):
                self._nobodys(entry, level + 1)
            elif all_classes:
                self._class(entry, level + 1)
            elif may_hold_downloads and is_download(entry):
                first = len(self.claims)
                self._class(entry, level + 1)
                guessed = [claim._replace(guessed_in=entry.name) for claim in self.claims[first:]]
                self.claims[first:] = guessed
            else:
                self._claim(entry, stem(entry))
        self._loose([entry for entry in plain if not entry.is_container], containers)

    def _nobodys(self, container: Entry, level: int) -> None:
        """A folder such as "late" is a student only if no name inside it says whose it is."""
        layout, owner = survey(container, self._assignment, expect_class=True)
        if self._is_signed(owner):  # it wraps a folder that has a name
            self._students(container.children(self._zips, limits.DOWNLOAD_INDEX_BYTES), level)
        elif layout == "class":
            self._class(container, level)
        else:
            self._claim(container, stem(container))

    def _is_signed(self, name: str) -> bool:
        return bool(personal_part(name, self._assignment))

    def _not_ours(self, entries: Sequence[Entry]) -> list[Entry]:
        others = []
        for entry in entries:
            if is_the_graders(entry, self._assignment):
                self._leave(entry, "holds only the grader's own results or handouts")
            else:
                others.append(entry)
        return others

    def _is_class(self, container: Entry, *, expected: bool = False) -> bool:
        return survey(container, self._assignment, expect_class=expected)[0] == "class"

    def _visible(self, entries: Sequence[Entry]) -> list[Entry]:
        visible = []
        for entry in entries:
            if not is_hidden(entry.name):
                visible.append(entry)
            elif not is_litter(entry.name):
                self._leave(entry, "is hidden, or lies outside the download")
        return visible

    def _unlabelled(self, listing: Sequence[Entry]) -> list[Entry]:
        """LabelledEntry the entries of one folder that an LMS labelled, and return the others."""
        entries = [entry for entry in listing if not is_litter(entry.name)]
        listed: dict[str, Label] = {}
        for metadata in [entry for entry in entries if entry.name == gradescope.METADATA]:
            entries.remove(metadata)
            try:
                listed = gradescope.labels(metadata)
            except Unreadable as reason:
                self._leave(metadata, str(reason))
            for folder in listed.keys() - {entry.name for entry in entries}:
                who = listed[folder].student.id
                self._leave(metadata, f"lists {folder} for {who}, but that folder is missing")
        others = []
        for entry, parsed in zip(entries, lms.labels(entries), strict=True):
            if label := listed.get(entry.name, parsed):
                self._add(label, entry)
            else:
                others.append(entry)
        return others

    def _loose(self, files: Sequence[Entry], containers: Sequence[Entry]) -> None:
        """Each file is a student's, except paperwork that bears no student's name."""
        work = [*containers, *(file for file in files if not is_paperwork(file))]
        students = {(entry.parent, stem(entry)) for entry in work}
        for file in files:
            if (file.parent, stem(file)) in students:
                self._claim(file, stem(file))
            else:
                self._leave(file, "does not look like a student's work")

    def _claim(self, entry: Entry, name: str) -> None:
        student = Student(name, entry=entry.name)
        self._add(Label(student, f"{entry.parent}/{name}", entry.name), entry)

    def _add(self, label: Label, entry: Entry) -> None:
        if isinstance(entry, OnDisk):  # it may be named twice: by itself, and through its folder
            if entry.path in self._seen:
                return
            self._seen.add(entry.path)
        self.claims.append(LabelledEntry(label, entry))

    def _leave(self, entry: Entry, reason: str) -> None:
        self.unattributed.append(f"{entry.name} {reason}")
