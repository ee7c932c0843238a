"""Noticing that a folder taken for one student's may hold the work of several."""

import re
from collections.abc import Mapping, Sequence

from grader.runtime.cells import Cell, functions
from grader.submissions.filenames import is_code, is_document, is_paperwork, personal_part, stem
from grader.submissions.submission import File

# Too weak to decide a layout by, but common enough in one student's folder not to cause alarm.
_NO_NAME = re.compile(
    r"solutions?|answers?|starter|stub|handout|report|writeup|notes|scratch|project|tests?|zip"
)


def signed_by_others(
    owner: str,
    files: Sequence[File],
    code: Mapping[str, Sequence[Cell]],
    assignment: str,
    names: Sequence[str],
) -> list[str]:
    """One path for each name on what could be a hand-in, if those suggest several people."""

    def words(text: str) -> frozenset[str]:
        found = personal_part(text, assignment).lower().split()
        return frozenset(word for word in found if not _NO_NAME.fullmatch(word))

    def is_hand_in(file: File) -> bool:
        if file.path in code:
            return not functions(code[file.path]).isdisjoint(names)
        if file.entry.name == "__init__.py":
            return False
        return is_code(file.path) or (is_document(file.path) and not is_paperwork(file.entry))

    own = words(owner)
    by_name: dict[frozenset[str], str] = {}
    for file in files:
        name = words(f"{file.path.rpartition('/')[0]} {stem(file.entry)}")
        if name and not (own and own <= name) and name not in by_name and is_hand_in(file):
            by_name[name] = file.path
    # One odd name in a student's folder is theirs; in a folder that is nobody's, it may not be.
    return list(by_name.values()) if len(by_name) > bool(own) else []
