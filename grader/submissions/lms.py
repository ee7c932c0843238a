"""The names that learning management systems give to the files and folders of a download."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.records.work import Student
from grader.submissions.entries import Entry
from grader.submissions.limits import Unreadable
from grader.submissions.source import decode


class Label(Struct, frozen=True):
    """Whose file or folder it is."""

    student: Student
    owner: str  # equal for two labels of one origin only if they are the same person or group
    file: str = ""  # the student's own name for it; none for a folder that the LMS made
    serial: int = 0  # grows with each upload, where the download has no times


RECEIPT = "receipt"
_LONGEST_NAME = 600  # bounds the patterns' backtracking

_CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^ A-Z]*?)(?P<late>_LATE|_late)?"
    r"_(?!20\d\d_\d\d?_)(?P<id>[1-9]\d*))"  # a date, as in otter's exports, is no id
    r"_(?:(?P<serial>[1-9]\d*)_(?P<file>.+)|(?P<entry>text\.html|link\.html))"
)
_MOODLE = re.compile(
    r"(?P<name>[^_]*)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)
_BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<names>.+?) ?- "
    r"(?P<time>[^-]{0,20}\b20\d\d\b(?:-\d\d-\d\d)?[^-]{0,20}?)(?: - (?P<file>.+))?"
)
_BRIGHTSPACE_TIMES = [
    f"{day} {hour}"
    for day in ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")
    for hour in ("%I%M %p", "%H%M")
]
_RECEIPT_NAME = re.compile(r"[^:\n]+: *(?P<name>[^\n]*) \((?P<id>[^()\n]+)\)")
_GROUP_WORD = re.compile(r"\b(?:team|groupe?|gruppe|grupp?o|groep|[eé]quipe|equipo)(?:\b|\d)", re.I)


def labels(entries: Sequence[Entry]) -> list[Label | None]:
    """The label of each entry of one folder, where its name is one that an LMS gave."""
    readings = [parse(entry.name) for entry in entries]
    # A student chooses the end of a name, and so can make it fit a second system's pattern.
    votes = Counter(label.student.origin for reading in readings for label in reading)
    found = [
        max(reading, key=lambda label: votes[label.student.origin]) if reading else None
        for reading in readings
    ]
    if votes["canvas"]:
        found = _without_canvas_lookalikes(found)
    if votes["moodle"]:
        found = _with_moodle_groups(found)
    if votes["blackboard"]:
        found = _with_blackboard_usernames(found, entries)
    return found


def parse(name: str) -> list[Label]:
    """Every way to read the name as an LMS's."""
    if len(name) > _LONGEST_NAME:
        return []
    parsers = (_moodle, _blackboard, _brightspace, _canvas)
    return [label for parser in parsers if (label := parser(name))]


def _canvas(entry: str) -> Label | None:
    if not (found := _CANVAS.fullmatch(entry)):
        return None
    if found["id"] and found["serial"] and max(len(found["id"]), len(found["serial"])) < 3:
        return None  # "hw_1_2_alice.py"
    late = bool(found["late"] or found["late_anon"])
    name = found["name"] or ""
    student = Student(found["id"] or found["anon"], "canvas", name, late=late, entry=entry)
    file = found["file"] or found["entry"]
    return Label(student, f"{student.id} {name}", file, int(found["serial"] or 0))


def _moodle(entry: str) -> Label | None:
    if not (found := _MOODLE.fullmatch(entry)):
        return None
    student = Student(found["id"] or "0", "moodle", found["name"], entry=entry)
    if not found["id"] or _GROUP_WORD.search(student.name):  # only the default group has no id
        student = _as_group(student)
    return Label(student, f"{found['id']} {student.name}", found["file"] or "")


def _blackboard(entry: str) -> Label | None:
    if "_attempt_" not in entry or not (found := _BLACKBOARD.fullmatch(entry)):
        return None
    time = _time(found["time"], ["%Y-%m-%d-%H-%M-%S"])
    student = Student(found["head"], "blackboard", time=time, entry=entry)
    return Label(student, student.id, found["file"] or RECEIPT)


def _brightspace(entry: str) -> Label | None:
    if not (found := _BRIGHTSPACE.fullmatch(entry)):
        return None
    names = found["names"].split(" - ")
    group = next(filter(_GROUP_WORD.search, names), None)
    time = _time(re.sub("[,.:_]", "", found["time"]), _BRIGHTSPACE_TIMES)
    student = Student(found["id"], "brightspace", group or names[-1], time=time, entry=entry)
    if group:
        student = _as_group(student)
    return Label(student, f"{student.id} {student.name}", found["file"] or "")


def _time(text: str, formats: Sequence[str]) -> datetime | None:
    # Without a colon, strptime would read "105 PM" as five past ten.
    text = re.sub(r" (?=\d{3}\b)", " 0", text)
    for spelling in formats:
        with suppress(ValueError):
            return datetime.strptime(text, spelling)
    return None


def _as_group(student: Student) -> Student:
    if student.group:
        return student
    return replace(student, id=f"group-{student.id}", group=student.id)


def _without_canvas_lookalikes(found: list[Label | None]) -> list[Label | None]:
    """Canvas numbers each file, so "cs_109_1_alice.py" and "cs_109_1_bob.py" are not from it."""
    uploads = {(label.owner, label.serial, label.file) for label in found if label and label.serial}
    uses = Counter((owner, serial) for owner, serial, _ in uploads)
    return [None if label and uses[label.owner, label.serial] > 1 else label for label in found]


def _with_moodle_groups(found: list[Label | None]) -> list[Label | None]:
    """A Moodle download holds only people or only groups, so most names decide for the rest."""
    students = [label.student for label in found if label and label.student.origin == "moodle"]
    if 2 * sum(student.group is not None for student in students) <= len(students):
        return found
    return [
        replace(label, student=_as_group(label.student))
        if label and label.student.origin == "moodle"
        else label
        for label in found
    ]


def _with_blackboard_usernames(
    found: list[Label | None], entries: Sequence[Entry]
) -> list[Label | None]:
    """Cut the title from "<title>_<username>", where both may hold underscores.

    A receipt states the username. Without one, the title is what all the names start with.
    """
    ours = {
        index: label
        for index, label in enumerate(found)
        if label and label.student.origin == "blackboard"
    }
    heads = sorted(label.owner for label in ours.values())
    title = heads[0].rpartition("_")[0] if heads else ""
    while title and not heads[-1].startswith(f"{title}_"):
        title = title.rpartition("_")[0]
    people = {
        head: (head[len(title) + 1 :] if title else head.partition("_")[2], "") for head in heads
    }
    for index, label in ours.items():
        if label.file == RECEIPT and label.student.entry.endswith(".txt"):
            stated = _RECEIPT_NAME.match(_opening(entries[index]))
            if stated and label.owner.endswith(f"_{stated['id']}"):
                people[label.owner] = stated["id"], stated["name"]
    named = list(found)
    for index, label in ours.items():
        username, name = people[label.owner]
        student = replace(label.student, id=username or label.owner, name=name)
        named[index] = replace(label, student=student, owner=student.id)
    return named


def _opening(receipt: Entry) -> str:
    try:
        return decode(receipt.read())[:_LONGEST_NAME]
    except Unreadable:
        return ""
