"""From labelled files to one submission for each student, under an id of their own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from grader.records.work import Student
from grader.submissions.entries import Entry
from grader.submissions.submission import File, Submission, as_project


class Label(Struct, frozen=True):
    """What the name of a file or folder in a download says about it."""

    student: Student
    file: str = ""  # the student's own name for it, within the name that an LMS gave
    upload: str = ""  # tells apart the attempts within one download, such as by their dates
    doubt: str = ""  # why the whole download may be misread, which only --format settles
    flag: str = ""  # why this row may not be this student's, or not theirs alone


Labelled = tuple[Label, Entry]
Naming = Callable[[Sequence[Entry]], dict[str, Label]]  # labels the names that one LMS gave


def submissions(found: Iterable[Labelled]) -> Iterator[Submission]:
    """Students who share an id are told apart by their folder, as s1/alice, or else as 101~2."""
    attempts: dict[object, dict[object, list[Labelled]]] = defaultdict(lambda: defaultdict(list))
    for label, entry in found:
        attempts[_owner(label.student, entry)][entry.parent, label.upload].append((label, entry))
    latest = [_latest(sorted(own.values(), key=_recency)) for own in attempts.values()]
    uses, taken = Counter(each.student.id for each in latest), Counter[str]()
    for each in latest:
        new_id = own_id = each.student.id
        if uses[own_id] > 1 and each.student.origin == "files":
            new_id = f"{PurePath(each.files[0].entry.parent).name.removesuffix('.zip')}/{own_id}"
        taken[new_id] += 1
        if taken[new_id] > 1:
            new_id += f"~{taken[new_id]}"
        if new_id != own_id:
            each = replace(each, student=replace(each.student, id=new_id, own_id=own_id))
        yield each


def _owner(student: Student, entry: Entry) -> object:
    """A key that is the same for all the files and attempts of one student or group."""
    if student.origin == "files":  # another folder's alice may be somebody else
        return entry.parent, student.id
    if student.origin == "moodle":  # which has both a group 7 and a participant 7
        return "moodle", student.id, student.name
    return student.origin, frozenset(student.members) or student.id


def _latest(attempts: Sequence[Sequence[Labelled]]) -> Submission:
    *earlier, latest = attempts
    label, first = latest[0]
    files = tuple(File(label.file, entry) for label, entry in latest)
    if label.student.origin == "files":
        files = as_project([entry for _, entry in latest])
    flags = [label.flag] if label.flag else []
    if earlier and _recency(earlier[0]) == (0, 0):
        place = f"{PurePath(first.parent).name}/{first.name}"
        flags.append(f"Their attempts cannot be put in order by date; {place} was graded.")
    superseded = {entry.name for attempt in earlier for _, entry in attempt}
    superseded -= {entry.name for _, entry in latest}  # two downloads may hold the same upload
    student = replace(label.student, attempt=_recency(latest)[1])
    return Submission(student, files, tuple(sorted(superseded)), tuple(flags))


def _recency(attempt: Sequence[Labelled]) -> tuple[float, int]:
    """Its time and its highest serial number, each 0 if the download does not give it."""
    time = attempt[0][0].student.time
    return time.timestamp() if time else 0, max(label.student.attempt for label, _ in attempt)
