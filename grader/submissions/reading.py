"""Choosing the file to grade among those that a student handed in."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from msgspec.structs import replace

from grader.records.work import Student, Work
from grader.runtime.cells import Cell, answered
from grader.submissions import limits, support_files
from grader.submissions.filenames import is_code, original
from grader.submissions.limits import TooMuch
from grader.submissions.strangers import signed_by_others
from grader.submissions.submission import File, Reader, Submission

Code = Mapping[str, tuple[Cell, ...]]  # by path

_MAYBE_CODE = re.compile(r"[^.]*|.*\.(?:txt|json)", re.IGNORECASE)  # Colab's names have no ending
_FROM_IMPORT = re.compile(r"^from (\w+) import\b", re.MULTILINE)


def read_work(submission: Submission, assignment: str, names: Sequence[str]) -> Work:
    """The code that answers most of the questions in `names`, or the reason why there is none."""
    flags = submission.flags
    with ExitStack() as zips:
        reader = Reader(zips)
        try:
            files = _distinct([file for top in submission.files for file in reader.walk(top)])
            code: Code = {
                file.path: cells
                for file in files
                if is_code(file.path) and (cells := reader.code(file))
            }
            work, used = _choose(files, code, reader, assignment, names)
            apart = [file for file in files if file.path == work.file or file.path not in used]
            flags += _doubts(submission.student, apart, code, assignment, names)
            paths = {*(file.path for file in files), *reader.skipped, *reader.problems} - used
        except TooMuch as reason:
            work = Work(unreadable=f"The submission is too large: {reason}.")
            paths = {file.path or file.entry.name for file in submission.files}
    flags += work.flags
    if work.unreadable and submission.superseded:
        flags += ("The latest attempt cannot be read, and an earlier one was not graded.",)
    return replace(work, unused=(*sorted(paths), *submission.superseded), flags=flags)


def _distinct(files: Sequence[File]) -> list[File]:
    """Two uploads, or two members of a zip, can share a name. The last one keeps it."""
    last = {file.path: index for index, file in enumerate(files)}
    return [
        file if last[file.path] == index else file._replace(path=f"earlier {index + 1}/{file.path}")
        for index, file in enumerate(files)
    ]


def _doubts(
    student: Student, files: Sequence[File], code: Code, assignment: str, names: Sequence[str]
) -> tuple[str, ...]:
    # Only a download's unlabelled entry is a guess.
    if student.origin != "files" or not student.entry or len(files) < 2:
        return ()
    if not (others := signed_by_others(student.id, files, code, assignment, names)):
        return ()
    return (
        f"{student.entry} was graded as one student, but other people's names may be on "
        f"{_some(others)}; if so, name the folder that holds them, or each one's work.",
    )


def _choose(
    files: Sequence[File], code: Code, reader: Reader, assignment: str, names: Sequence[str]
) -> tuple[Work, set[str]]:
    """The work, and the paths of the files that went into it."""
    # An empty file hides no answer, as with __init__.py.
    broken = {path: why for path, why in reader.problems.items() if why != "is empty"}
    if len(files) == len(code) == 1 and not broken:  # nearly everyone
        return Work(files[0].path, code[files[0].path]), {files[0].path}
    if not code and not reader.problems:
        code = _misnamed_code(files, reader, names)
    if not code:
        return Work(unreadable=_why_no_code(files, reader)), set()

    merit = _merit(code, names) if len(code) > 1 or broken else dict.fromkeys(code, (0, 0))
    graded = max(code, key=lambda path: (merit[path], _preference(path, code[path], assignment)))
    if broken and not any(merit[graded]):
        return Work(unreadable=_sentence(broken)), set()
    helpers, used, left_out = support_files.gather(graded, files, code, reader)

    flags = [f"{_sentence(broken)} {graded} was graded."] if broken else []
    rivals = [path for path in code if merit[path] == merit[graded] and path not in used]
    if any(merit[graded]) and (ties := _differing(rivals, graded, code)):
        flags.append(f"{graded} was graded, but as many questions are answered in {_some(ties)}.")
    if left_out:
        limit = limits.BESIDE_BYTES // limits.MB
        flags.append(f"Helpers and data may take {limit} MB, which left out {_some(left_out)}.")
    return Work(graded, code[graded], helpers, flags=tuple(flags)), {graded, *used}


def _misnamed_code(files: Sequence[File], reader: Reader, names: Sequence[str]) -> Code:
    maybe = [
        file
        for file in files
        if _MAYBE_CODE.fullmatch(file.entry.name) or _MAYBE_CODE.fullmatch(file.path)
    ]
    code = {file.path: cells for file in maybe if answered(cells := reader.code(file), names)}
    reader.problems.clear()  # none of them claimed to be code
    return code


def _merit(code: Code, names: Sequence[str]) -> dict[str, tuple[int, int]]:
    """How many questions each file answers: with what it imports from its neighbours, and alone."""
    own = {path: answered(cells, names) for path, cells in code.items()}
    modules = {support_files.module_path(path): answers for path, answers in own.items()}
    merit = {}
    for path, cells in code.items():
        imported = {name for cell in cells for name in _FROM_IMPORT.findall(cell.source)}
        borrowed = [
            modules.get(f"{support_files.folder_of(path)}{name}.py", ()) for name in imported
        ]
        merit[path] = len(own[path].union(*borrowed)), len(own[path])
    return merit


def _preference(path: str, cells: Sequence[Cell], assignment: str) -> tuple[object, ...]:
    """Among equals: the assignment's own name, a notebook before its export, the highest number.

    Times of files play no part, since copying and unpacking change them.
    """
    name = original(path.rpartition("/")[2]).partition(".")[0]
    numbers = [int(digits) for digits in re.findall(r"[0-9]{1,18}", path)]
    is_notebook = cells[0].number is not None
    return name.lower() == assignment.lower(), is_notebook, numbers, -path.count("/"), path


def _differing(paths: Sequence[str], graded: str, code: Code) -> list[str]:
    lines = _lines(code[graded])
    return [path for path in paths if _lines(code[path]) != lines]


def _lines(cells: Sequence[Cell]) -> list[str]:
    """The code without blank lines and comments, in which a notebook and its export agree."""
    lines = (line.rstrip() for cell in cells for line in cell.source.split("\n"))
    return [line for line in lines if line and not line.lstrip().startswith("#")]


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
