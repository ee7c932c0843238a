"""Gradescope's export, whose folders are named by number and explained in one YAML file."""

import re
from datetime import datetime
from typing import Any

from grader.records.work import Member, Student
from grader.submissions.entries import Entry
from grader.submissions.limits import Unreadable
from grader.submissions.lms import Label
from grader.submissions.source import decode

METADATA = "submission_metadata.yml"

# Earlier autograder output is nearly all of the file, and YAML is slow to parse.
_RESULTS = re.compile(r"^  :(?:results|history):.*\n(?:(?!  :\w|submission_).*\n)*", re.MULTILINE)


def labels(metadata: Entry) -> dict[str, Label]:
    """The label of each submission's folder, by the folder's name."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all text, so an id keeps its zeros
    try:
        records = yaml.load(_RESULTS.sub("", decode(metadata.read())), loader)
        return {folder: _label(folder, record) for folder, record in records.items()}
    except (yaml.YAMLError, AttributeError, TypeError, RecursionError) as error:
        raise Unreadable("is not Gradescope's list of submissions") from error


def _label(folder: str, record: Any) -> Label:
    members = tuple(
        Member(*(person.get(key, "").strip() for key in (":sid", ":name", ":email")))
        for person in record.get(":submitters", ())
    )
    time = _time(record.get(":created_at", ""))
    owner = repr(sorted((member.id, member.email or member.name) for member in members))
    if len(members) > 1:
        number = folder.removeprefix("submission_")
        names = ", ".join(member.name for member in members)
        group = Student(
            f"group-{number}", "gradescope", names, "", time, None, number, members, entry=folder
        )
        return Label(group, owner)
    person = members[0] if members else Member()
    known = person.id or person.email
    student = Student(known or folder, "gradescope", person.name, person.email, time, entry=folder)
    return Label(student, owner if known else folder)


def _time(text: str) -> datetime | None:
    """Ruby writes "2030-01-31 23:59:00.000000000 Z", or an offset in place of the Z."""
    try:
        return datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text).replace("Z", "+00:00"))
    except ValueError:
        return None
