"""Gradescope's export, whose folders are named by number and explained in one YAML file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from grader.records.work import Member, Student
from grader.submissions.entries import Entry
from grader.submissions.labels import Label
from grader.submissions.limits import Unreadable
from grader.submissions.source import text_of

_METADATA = "submission_metadata.yml"
_FOLDER = re.compile(r"submission_\d+")
# Earlier autograder output is nearly all of the file, and YAML is slow to parse.
_RESULTS = re.compile(r"^  :(?:results|history):.*\n(?:(?!  :\w|submission_).*\n)*", re.MULTILINE)


def label_download(entries: Sequence[Entry]) -> dict[str, Label]:
    """The labels of all the folders that the metadata lists, whether or not they are there.

    A folder whose owner it does not give keeps its own name, and is flagged.
    """
    metadata = next((e for e in entries if e.name == _METADATA), None)
    if metadata is None:
        return {}
    flag = f"{_METADATA} does not say whose work this is; export the submissions again."
    labels = {
        name: Label(Student(name, "gradescope", entry=name), upload=name, flag=flag)
        for name in (entry.name for entry in entries)
        if _FOLDER.fullmatch(name)
    }
    for name, record in _records(metadata).items():
        with suppress(AttributeError, TypeError, ValueError):  # the record has another shape
            if (student := _owner(name, record)).name or student.id != name:
                labels[name] = Label(student, upload=name)
    return labels


def _records(metadata: Entry) -> dict[str, Any]:
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all text, so an id keeps its zeros
    try:
        records = yaml.load(_RESULTS.sub("", text_of(metadata.read())), loader)
    except (Unreadable, yaml.YAMLError, RecursionError):
        return {}
    return records if isinstance(records, dict) else {}


def _owner(folder: str, record: Any) -> Student:
    from dateutil.parser import parse

    members = tuple(
        Member(*(person.get(key, "").strip() for key in (":sid", ":name", ":email")))
        for person in record.get(":submitters", ())
    )
    time = parse(record[":created_at"]) if record.get(":created_at") else None
    student = Student("", "gradescope", ", ".join(m.name for m in members), time=time, entry=folder)
    if len(members) > 1:
        number = folder.removeprefix("submission_")
        return replace(student, id=f"group-{number}", group=number, members=members)
    one = members[0] if members else Member()
    return replace(student, id=one.id or one.email or folder, email=one.email)
