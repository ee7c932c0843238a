"""From labelled files to one submission for each student, under an id of their own."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import timezone
from typing import NamedTuple

from msgspec.structs import replace

from grader.submissions.entries import Entry
from grader.submissions.filenames import personal_part
from grader.submissions.lms import Label
from grader.submissions.submission import File, Submission


class LabelledEntry(NamedTuple):
    label: Label
    entry: Entry
    guessed_in: str = ""  # the folder or zip taken for a download, though it could be a student's


def submissions(claims: Iterable[LabelledEntry], assignment: str) -> tuple[Submission, ...]:
    by_owner = defaultdict(list)
    for claim in claims:
        by_owner[claim.label.student.origin, claim.label.owner].append(claim)
    found = _with_unique_ids([_latest(own) for own in by_owner.values()], assignment)
    return tuple(sorted(found, key=lambda submission: submission.student.id))


def _latest(claims: Sequence[LabelledEntry]) -> Submission:
    """The files of the latest attempt. Where nothing dates them, the download named last wins."""
    by_attempt = defaultdict(list)
    for claim in claims:
        student = claim.label.student
        by_attempt[claim.entry.parent, student.time, student.late].append(claim)
    *earlier, latest = sorted(by_attempt.values(), key=_recency)

    files = tuple(File(claim.label.file, claim.entry) for claim in latest)
    student = replace(latest[0].label.student, attempt=_recency(latest)[1])
    if student.origin == "files" and len(files) == 1 and files[0].entry.is_container:
        files = (File("", files[0].entry),)
    # The same name twice is one upload, which two downloads both hold.
    superseded = {claim.entry.name for attempt in earlier for claim in attempt}
    superseded -= {claim.entry.name for claim in latest}
    flags: tuple[str, ...] = ()
    if earlier and _recency(earlier[-1]) == _recency(latest) == (0, 0):
        download = latest[0].entry.parent.rpartition("/")[2]
        flags = (f"Several downloads hold undated work; the last one, {download}, was graded.",)
        superseded = {
            f"{entry.parent.rpartition('/')[2]}/{entry.name}"
            for attempt in earlier
            for _, entry, _ in attempt
        }
    source = latest[0].guessed_in
    if source and superseded and any(attempt[0].guessed_in != source for attempt in earlier):
        flags += (f"Work in {source} replaced an earlier attempt; check that it is a download.",)
    return Submission(student, files, tuple(sorted(superseded)), flags)


def _recency(attempt: Sequence[LabelledEntry]) -> tuple[float, int]:
    time = attempt[0].label.student.time
    seconds = time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp() if time else 0
    return seconds, max(claim.label.serial for claim in attempt)


def _with_unique_ids(found: Sequence[Submission], assignment: str) -> list[Submission]:
    """Namesakes are told apart by their folders, and failing that by a number."""
    uses = Counter(submission.student.id for submission in found)
    taken = {name for name, count in uses.items() if count == 1}
    numbers: Counter[str] = Counter()
    renamed = []
    for submission in found:
        student = submission.student
        if uses[student.id] > 1:
            name = wanted = student.id
            if student.origin == "files":
                folder = submission.files[0].entry.parent.rpartition("/")[2].removesuffix(".zip")
                signed = personal_part(name, assignment) or not folder
                name = wanted = f"{folder}/{name}" if signed else folder
            while name in taken:
                numbers[wanted] += 1
                name = f"{wanted}~{numbers[wanted] + 1}"
            taken.add(name)
            flag = f"Another submission also has the id {student.id}; they were graded apart."
            flags = submission.flags if student.origin == "files" else (*submission.flags, flag)
            submission = replace(submission, student=replace(student, id=name), flags=flags)
        renamed.append(submission)
    return renamed
