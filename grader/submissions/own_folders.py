"""The folders that the grader wrote itself, which often lie beside the submissions."""

import os
import re

import msgspec

from grader.records.folders import GRADEBOOK, MANIFEST, Manifest, content_hash
from grader.submissions.entries import Entry, OnDisk
from grader.submissions.filenames import is_hidden, personal_part
from grader.submissions.limits import Unreadable

_OUTPUT = re.compile(r"gradebook\.sqlite.*|.*\.csv|(report|similarity)\.html|feedback|synthetic-.*")
_HANDOUT_WORD = re.compile(r"handouts?|releases?|dist|starter", re.IGNORECASE)


def is_the_graders(entry: Entry, assignment: str) -> bool:
    """Whether it holds the grader's results or handouts, and nothing else."""
    if not isinstance(entry, OnDisk) or entry.kind != "folder":
        return False
    # A student's untouched clone is a handout too, and still gets its row.
    may_be_handout = not personal_part(_HANDOUT_WORD.sub(" ", entry.name), assignment)
    try:
        return _is_own(entry.path, entry.ignored, may_be_handout, levels=1)
    except (OSError, Unreadable, UnicodeError, msgspec.DecodeError):
        return False


def _is_own(folder: str, ignored: frozenset[str], may_be_handout: bool, levels: int) -> bool:
    with os.scandir(folder) as listing:
        found = {child.name: child for child in listing}
    visible = [child for name, child in found.items() if not is_hidden(name)]
    if GRADEBOOK in found:
        return all(_OUTPUT.fullmatch(child.name) for child in visible)
    if MANIFEST in found:
        return may_be_handout and _is_untouched(folder, {child.name for child in visible})
    return bool(levels and visible) and all(
        child.is_dir(follow_symlinks=False)
        and (child.path in ignored or _is_own(child.path, ignored, may_be_handout, levels - 1))
        for child in visible
    )


def _is_untouched(handout: str, names: set[str]) -> bool:
    def read(name: str) -> bytes:
        return OnDisk.at(f"{handout}/{name}", frozenset()).read()

    digests = msgspec.json.decode(read(MANIFEST), type=Manifest).digests
    folders = {path.partition("/")[0] for path in digests if "/" in path}
    return all(
        name in digests and content_hash(read(name)) == digests[name] for name in names - folders
    )
