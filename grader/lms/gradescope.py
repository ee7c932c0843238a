"""Gradescope's export, whose folders are named by number and explained in one YAML file."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from grader.records.work import Member, Student
from grader.submissions.attempts import Label
from grader.submissions.entries import Entry
from grader.submissions.limits import Unreadable
from grader.submissions.source import decode

_METADATA = "submission_metadata.yml"

# Earlier autograder output is nearly all of the file, and YAML is slow to parse.
_RESULTS = re.compile(r"^  :(?:results|history):.*\n(?:(?!  :\w|submission_).*\n)*", re.MULTILINE)


def label_download(entries: Sequence[Entry]) -> dict[str, Label]:
    """The labels of all the folders that the metadata lists, whether or not they are there."""
    metadata = next((entry for entry in entries if entry.name == _METADATA), None)
    if metadata is None:
        return {}
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all text, so an id keeps its zeros
    try:
        records = yaml.load(_RESULTS.sub("", decode(metadata.read())), loader)
        return {
            folder: Label(_owner(folder, each), upload=folder) for folder, each in records.items()
        }
    except (Unreadable, yaml.YAMLError, AttributeError, TypeError, RecursionError):
        return {}


def _owner(folder: str, record: Any) -> Student:
    members = tuple(
        Member(*(person.get(key, "").strip() for key in (":sid", ":name", ":email")))
        for person in record.get(":submitters", ())
    )
    student = Student("", "gradescope", time=_time(record.get(":created_at", "")), entry=folder)
    if len(members) > 1:
        number = folder.removeprefix("submission_")
        names = ", ".join(member.name for member in members)
        return replace(student, id=f"group-{number}", name=names, group=number, members=members)
    one = members[0] if members else Member()
    return replace(student, id=one.id or one.email or folder, name=one.name, email=one.email)


def _time(text: str) -> datetime | None:
    """Ruby writes "2030-01-31 23:59:00.000000000 Z", or an offset in place of the Z."""
    try:
        return datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text).replace("Z", "+00:00"))
    except ValueError:
        return None
