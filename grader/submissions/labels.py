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
    student: Student
    file: str = ""  # the student's own name for it, within the name that an LMS gave
    upload: str = ""  # tells apart the attempts within one download, such as by their dates
    doubt: str = ""  # why it may not be this student's alone


Labelled = tuple[Label, Entry]
Naming = Callable[[Sequence[Entry]], dict[str, Label]]  # labels the names that one LMS gave


def submissions(found: Iterable[Labelled]) -> Iterator[Submission]:
    """Namesakes are told apart by their folders, as in s1/alice, and failing that by a number."""
    attempts: dict[object, dict[object, list[Labelled]]] = defaultdict(lambda: defaultdict(list))
    for label, entry in found:
        who = label.student
        # Only an LMS's ids hold across folders, and Moodle numbers groups as it does people.
        within = {"files": entry.parent, "moodle": who.name}.get(who.origin)
        owner = who.origin, within, frozenset(who.members) or who.id
        attempts[owner][entry.parent, label.upload].append((label, entry))
    latest = [_latest(sorted(own.values(), key=_recency)) for own in attempts.values()]
    uses, taken = Counter(each.student.id for each in latest), Counter[str]()
    for each in latest:
        name = own = each.student.id
        if uses[own] > 1 and each.student.origin == "files":
            name = f"{PurePath(each.files[0].entry.parent).name.removesuffix('.zip')}/{own}"
        taken[name] += 1
        name += f"~{taken[name]}" if taken[name] > 1 else ""
        student = each.student if name == own else replace(each.student, id=name, own_id=own)
        yield replace(each, student=student)


def _latest(attempts: Sequence[Sequence[Labelled]]) -> Submission:
    *earlier, latest = attempts
    label, first = latest[0]
    files, flags = tuple(File(label.file, entry) for label, entry in latest), []
    if label.student.origin == "files":
        files = as_project([entry for _, entry in latest])
        flags = [label.doubt] if label.doubt else []
    if earlier and _recency(earlier[0]) == (0, 0):
        place = f"{PurePath(first.parent).name}/{first.name}"
        flags.append(f"Their attempts cannot be put in order by date; {place} was graded.")
    superseded = {entry.name for attempt in earlier for _, entry in attempt}
    superseded -= {entry.name for _, entry in latest}  # two downloads may hold the same upload
    student = replace(label.student, attempt=_recency(latest)[1])
    return Submission(student, files, tuple(sorted(superseded)), tuple(flags))


def _recency(attempt: Sequence[Labelled]) -> tuple[float, int]:
    time = attempt[0][0].student.time
    return time.timestamp() if time else 0, max(label.student.attempt for label, _ in attempt)
