"""From the files that a student handed in to the project that is graded."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import PurePosixPath
from typing import TypeVar

from msgspec.structs import replace

from grader.records.imported import ImportedNotebook
from grader.records.work import Part, Work
from grader.runtime.cells import Cell, answered
from grader.runtime.project import choose, original
from grader.submissions import limits
from grader.submissions.filenames import is_code
from grader.submissions.limits import TooMuch, Unreadable
from grader.submissions.notebooks import match, of_assignment
from grader.submissions.source import importable, written_parts
from grader.submissions.submission import File, Reader, Submission

Code = Mapping[str, tuple[Cell, ...]]  # by path
P = TypeVar("P", Work, Part)

_MAYBE_CODE = re.compile(r"[^.]*|.*\.(?:txt|json)", re.IGNORECASE)  # Colab's names have no ending
_LONGEST_PATH = 1000  # bytes


def read_work(
    submission: Submission,
    assignment: str,
    names: Sequence[str],
    *,
    prose: bool = False,
    notebooks: Sequence[ImportedNotebook] = (),
) -> Work:
    """The project that answers `names`, or the reason why there is nothing to grade.

    With `prose`, a notebook's text and pictures count as work too.
    """
    with ExitStack() as zips:
        reader = Reader(zips)
        try:
            files = _distinct([file for top in submission.files for file in reader.walk(top)])
            own = of_assignment(files, assignment) if notebooks else files
            work = _project(own, reader, assignment, names, notebooks)
            if prose:
                parts = (_with_prose(part, files) if notebooks else part for part in work.parts)
                work = replace(_with_prose(work, files), parts=tuple(parts))
            paths = {*(file.path for file in files), *reader.skipped, *reader.problems}
        except TooMuch as reason:
            work = Work(unreadable=f"The submission is too large: {reason}.")
            paths = {file.path or file.entry.name for file in submission.files}
    flags = submission.flags + work.flags
    if work.unreadable and submission.superseded:
        flags += ("The latest attempt cannot be read, and an earlier one was not graded.",)
    unused = sorted(paths.difference([work.file], work.files))
    return replace(work, unused=(*unused, *submission.superseded), flags=flags)


def _with_prose(program: P, files: Sequence[File]) -> P:
    if not program.cells or not program.cells[0].number:  # it is no notebook
        return program
    notebook = next(file.entry for file in files if file.path == program.file)
    text, figures = written_parts(notebook.read())
    return replace(program, prose=text, figures=figures)


def _distinct(files: Sequence[File]) -> list[File]:
    """Two uploads, or two members of a zip, can share a name. The last one keeps it."""
    last = {file.path: index for index, file in enumerate(files)}
    return [
        file if last[file.path] == index else file._replace(path=f"earlier {index + 1}/{file.path}")
        for index, file in enumerate(files)
    ]


def _project(
    files: Sequence[File],
    reader: Reader,
    assignment: str,
    names: Sequence[str],
    notebooks: Sequence[ImportedNotebook],
) -> Work:
    code: Code = {
        file.path: cells for file in files if is_code(file.path) and (cells := reader.code(file))
    }
    # An empty file, such as __init__.py, cannot have held a lost answer.
    broken = {path: why for path, why in reader.problems.items() if why != "is empty"}
    if not code and not reader.problems:
        code = _misnamed_code(files, reader, names)
    if not code:
        return Work(unreadable=_why_no_code(files, reader))
    if broken and not any(answered(cells, names) for cells in code.values()):
        return Work(unreadable=_sentence(broken))

    main = next(iter(code))
    parts: list[Part] = []
    flags: list[str] = []
    if len(notebooks) > 1:
        (first, *parts), flags = match(code, notebooks, names)
        if not first.cells:
            return Work(unreadable=f"None of the assignment's notebooks is in {_some([*code])}.")
        main = first.file
    elif len(code) > 1:
        choice = choose(code, assignment, names)
        main, *others = choice.files
        parts = [Part(path, code[path], choice.files[path]) for path in others]
        flags += choice.doubts[:3]
        if notebooks and parts:  # an imported assignment's tests all run on one notebook
            flags.append(f"{main} was graded, but {parts[0].file} has answers too.")
            parts = []
    if broken:
        flags.append(f"{_sentence(broken)} {main} was graded.")
    beside, left_out = _contents([file for file in files if file.path != main], reader)
    if left_out:
        limit = limits.PROJECT_BYTES // limits.MB
        flags.append(f"A project may take {limit} MB, which left out {_some(left_out)}.")
    beside |= _under_original_names(beside, code)
    return Work(main, code[main], beside, flags=tuple(flags), parts=tuple(parts))


def _misnamed_code(files: Sequence[File], reader: Reader, names: Sequence[str]) -> Code:
    """Code that was saved under a name such as "Copy of hw" or "hw.txt"."""
    maybe = [
        file
        for file in files
        if _MAYBE_CODE.fullmatch(file.entry.name) or _MAYBE_CODE.fullmatch(file.path)
    ]
    code = {file.path: cells for file in maybe if answered(cells := reader.code(file), names)}
    reader.problems.clear()  # these files were not expected to be code
    return code


def _contents(files: Sequence[File], reader: Reader) -> tuple[dict[str, bytes], list[str]]:
    """The files' bytes by path, and the paths that did not fit. Modules go in first."""
    contents, left_out = {}, []
    room = limits.PROJECT_BYTES
    # Only a zip can hold a file and a folder of the same name.
    folders = {str(folder) for file in files for folder in PurePosixPath(file.path).parents}
    for file in sorted(files, key=lambda file: (not file.path.endswith(".py"), file.entry.size)):
        if file.entry.size > room:
            left_out.append(file.path)
        elif _is_safe(file.path) and file.path not in folders:
            room -= file.entry.size
            with suppress(Unreadable):
                data = reader.read(file)
                contents[file.path] = importable(data) if file.path.endswith(".py") else data
    return dict(sorted(contents.items())), left_out


def _is_safe(path: str) -> bool:
    """Whether a file at this path lies inside the project's folder."""
    leads_out = not {"", ".", ".."}.isdisjoint(path.split("/"))
    return not leads_out and "\0" not in path and len(path.encode()) <= _LONGEST_PATH


def _under_original_names(files: Mapping[str, bytes], code: Code) -> dict[str, bytes]:
    """Canvas calls a second upload of helper.py "helper-1.py", but the code asks for helper."""
    uses = Counter(map(original, files))
    renamed = {original(path): path for path in files if uses[original(path)] == 1}
    source = "\n".join(cell.source for cells in code.values() for cell in cells) if files else ""
    return {
        name: files[path]
        for name, path in renamed.items()
        if name != path and name not in code and "/" not in name
        if name.removesuffix(".py") in source
    }


def _why_no_code(files: Sequence[File], reader: Reader) -> str:
    closed = {
        file.path: f"is a {file.entry.kind}, which is never opened"
        for file in files
        if file.entry.kind != "file"
    }
    if problems := reader.problems or closed:
        return _sentence(problems)
    if paths := [file.path for file in files] or reader.skipped:
        return f"No script (.py) or notebook (.ipynb) was handed in, only {_some(paths)}."
    return "No files were handed in."


def _sentence(problems: Mapping[str, str]) -> str:
    return _some([f"{path} {why}" for path, why in problems.items()], "; ") + "."


def _some(items: Sequence[str], separator: str = ", ") -> str:
    more = f" and {len(items) - 3} more" if len(items) > 3 else ""
    return separator.join(items[:3]) + more
