"""Synthetic downloads, written as {path: content}. A dict as content is a zip."""

import io
import json
import zipfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

from grader.lms.downloads import NAMINGS
from grader.submissions.download import Search
from grader.submissions.reading import read_work

NAMES = ["mle", "posterior"]
SUITE = SimpleNamespace(
    notebooks=(), name="coin", answer_names=NAMES
)  # all that finding students needs of one
STUB = '''def mle(flips: list[int]) -> float:
    """The estimate (a float): heads / flips."""
    raise NotImplementedError


def posterior(flips):
    raise NotImplementedError
'''
HALF = STUB.replace("raise NotImplementedError", "return 0.5", 1)
DONE = STUB.replace("raise NotImplementedError", "return 0.5")
OTHER = STUB.replace("raise NotImplementedError", "return 0.25")
PDF = b"%PDF-1.7\n"


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    return json.dumps({"cells": cells, "nbformat": 4})


def as_bytes(content, method=zipfile.ZIP_DEFLATED):
    if not isinstance(content, dict):
        return content.encode() if isinstance(content, str) else content
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, member in content.items():
            archive.writestr(name, as_bytes(member))
    return buffer.getvalue()


def write(root, tree):
    for name, content in tree.items():
        path = root / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(as_bytes(content))
    return root


def find(zips, paths, out=Path("results"), student=None, **options):
    search = Search(SUITE, NAMINGS, out.resolve(), zips, lambda _: False, **options)
    return search.run(paths, student)


def intake(*paths, **options):
    """Each student and their work by id, and what was left unattributed."""
    with ExitStack() as zips:
        download = find(zips, paths, **options)
        students = {found.student.id: found.student for found in download.submissions}
        works = {
            found.student.id: read_work(found, "coin", NAMES) for found in download.submissions
        }
        assert len(students) == len(download.submissions)
        return students, works, download.unattributed


def work_of(root, tree):
    """The work of a student who handed in `tree`. Their classmate must be unaffected."""
    write(root / "class" / "alice", tree)
    write(root / "class", {"bob/coin.py": DONE})
    _, works, _ = intake(root / "class", format="students")
    assert list(works) == ["alice", "bob"]
    assert code(works["bob"]) == DONE
    return works["alice"]


def code(work):
    return "".join(cell.source for cell in work.cells)
