"""Gradescope's export, whose folders are named by number and explained in one YAML file."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from grader.records.work import Member, Student
from grader.submissions.entries import Entry
from grader.submissions.labels import Label
from grader.submissions.limits import Unreadable
from grader.submissions.source import text_of

# Earlier autograder output is nearly all of the file, and YAML is slow to parse.
_RESULTS = re.compile(r"^  :(?:results|history):.*\n(?:(?!  :\w|submission_).*\n)*", re.MULTILINE)


def label_download(entries: Sequence[Entry]) -> dict[str, Label]:
    """The labels of all the folders that the metadata lists, whether or not they are there."""
    metadata = next((e for e in entries if e.name == "submission_metadata.yml"), None)
    if metadata is None:
        return {}
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all text, so an id keeps its zeros
    try:
        records = yaml.load(_RESULTS.sub("", text_of(metadata.read())), loader)
        return {name: Label(_owner(name, each), upload=name) for name, each in records.items()}
    except (Unreadable, yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError):
        return {}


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
