"""From labelled files to one submission for each student, under an id of their own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timezone
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from grader.records.work import Student
from grader.submissions.entries import Entry
from grader.submissions.submission import File, Submission, as_project


class Label(Struct, frozen=True):
    """Whose file or folder it is."""

    student: Student
    file: str = ""  # the student's own name for it; none for a folder that holds their project
    upload: str = ""  # tells apart the attempts within one download, such as by their dates
    doubt: str = ""  # if its name has a second reading: which, and the option that settles it
    flag: str = ""


# Labels those of a folder's entries that bear one LMS's names, by name.
Naming = Callable[[Sequence[Entry]], dict[str, Label]]
Labelled = tuple[Label, Entry]


def submissions(found: Iterable[Labelled]) -> tuple[Submission, ...]:
    attempts: dict[object, dict[object, list[Labelled]]] = defaultdict(lambda: defaultdict(list))
    for label, entry in found:
        attempts[_owner(label.student, entry)][entry.parent, label.upload].append((label, entry))
    latest = [_latest(sorted(own.values(), key=_recency)) for own in attempts.values()]
    return tuple(sorted(_with_unique_ids(latest), key=lambda submission: submission.student.id))


def _owner(student: Student, entry: Entry) -> object:
    if student.origin == "files":  # only an LMS's ids mean the same person in two folders
        return entry.parent, student.id
    name = student.name if student.origin == "moodle" else ""  # it numbers groups as it does people
    return student.origin, frozenset(student.members) or student.id, name


def _latest(attempts: Sequence[Sequence[Labelled]]) -> Submission:
    *earlier, latest = attempts
    label, first = latest[0]
    student = replace(label.student, attempt=_recency(latest)[1])
    files = tuple(File(label.file, entry) for label, entry in latest)
    if student.origin == "files":
        files = as_project([entry for _, entry in latest])
    # The same name twice is one upload, which two downloads both hold.
    superseded = {entry.name for attempt in earlier for _, entry in attempt}
    superseded -= {entry.name for _, entry in latest}
    flags = [label.flag] if label.flag else []
    if earlier and _recency(earlier[0]) == (0, 0):
        place = f"{PurePath(first.parent).name}/{first.name}"
        flags.append(f"Their attempts cannot be put in order by date; {place} was graded.")
    return Submission(student, files, tuple(sorted(superseded)), tuple(flags))


def _recency(attempt: Sequence[Labelled]) -> tuple[float, int]:
    time = attempt[0][0].student.time
    seconds = time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp() if time else 0
    return seconds, max(label.student.attempt for label, _ in attempt)


def _with_unique_ids(found: Sequence[Submission]) -> Iterator[Submission]:
    """Namesakes are told apart by their folders, as in s1/alice, and failing that by a number."""
    uses = Counter(submission.student.id for submission in found)
    taken: Counter[str] = Counter()
    for submission in found:
        student = submission.student
        name = student.id
        if uses[name] > 1 and student.origin == "files":
            folder = PurePath(submission.files[0].entry.parent).name.removesuffix(".zip")
            name = f"{folder}/{name}"
        taken[name] += 1
        name += f"~{taken[name]}" if taken[name] > 1 else ""
        if name != student.id:
            student = replace(student, id=name, own_id=student.id)
        yield replace(submission, student=student)
