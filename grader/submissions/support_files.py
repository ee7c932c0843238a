"""The helper modules and data that the graded file may need."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from grader.runtime.cells import Cell
from grader.submissions import limits
from grader.submissions.filenames import is_data, original
from grader.submissions.limits import Unreadable
from grader.submissions.source import decode
from grader.submissions.submission import File, Reader

# A folder's name has no dot and a file's has one, so no path is both, and none leads upwards.
_SAFE_PATH = re.compile(r"(?:[^./\\\x00-\x1f]+/)*[^./\\\x00-\x1f][^/\\\x00-\x1f]*")
_LONGEST_PATH = 250  # bytes
_CODING = re.compile(r"\A((?:.*\n)??[ \t\f]*#.{0,200}?coding[:=][ \t]*)[-\w.]+")


def folder_of(path: str) -> str:
    """With its closing slash, or empty at the top."""
    return path[: path.rfind("/") + 1]


def module_path(path: str) -> str:
    """The name under which a script was written, and under which others import it."""
    return original(path.removesuffix(".txt"))


def imported_words(cells: Iterable[Cell]) -> set[str]:
    """Every word on a line that imports something: more than the modules, but never fewer."""
    lines = (line for cell in cells for line in cell.source.split("\n"))
    return {word for line in lines if "import" in line for word in re.findall(r"\w+", line)}


def gather(
    graded: str, files: Sequence[File], code: Mapping[str, Sequence[Cell]], reader: Reader
) -> tuple[dict[str, bytes], set[str], list[str]]:
    """What to put beside the graded file, the paths that it came from, and what did not fit."""
    folder = folder_of(graded)
    near = {
        path: file
        for file in files
        if file.path.startswith(folder) and file.path != graded
        if _is_safe(path := file.path.removeprefix(folder))
    }
    wanted = _imported(near, code[graded], code)
    data = {path: file for path, file in near.items() if is_data(path)}
    wanted |= dict(sorted(data.items(), key=lambda item: item[1].entry.size))
    wanted |= {original(path): file for path, file in data.items() if original(path) not in near}

    beside: dict[str, bytes] = {}
    used: set[str] = set()
    room = limits.BESIDE_BYTES
    for path, file in wanted.items():
        if file.entry.size <= room and _is_safe(path):
            with suppress(Unreadable):
                content = reader.read(file)
                beside[path] = _as_utf8(content) if path.endswith(".py") else content
                used.add(file.path)
                room -= len(beside[path])
    left_out = {file.path for file in wanted.values() if file.entry.size > room} - used
    return beside, used, sorted(left_out)


def _imported(
    near: Mapping[str, File], cells: Sequence[Cell], code: Mapping[str, Sequence[Cell]]
) -> dict[str, File]:
    """The modules that the cells may import, directly or through one another."""
    modules = {module_path(path): file for path, file in near.items()}
    by_word: dict[str, list[str]] = {}
    for path in modules:
        if path.endswith(".py"):
            for word in path.removesuffix(".py").split("/"):
                by_word.setdefault(word, []).append(path)
    found: dict[str, File] = {}
    words = list(imported_words(cells))
    while words:
        for path in by_word.pop(words.pop(), ()):
            if path not in found:
                found[path] = modules[path]
                words += imported_words(code.get(modules[path].path, ()))
    return dict(sorted(found.items()))


def _is_safe(path: str) -> bool:
    return len(path.encode()) <= _LONGEST_PATH and bool(_SAFE_PATH.fullmatch(path))


def _as_utf8(module: bytes) -> bytes:
    return _CODING.sub(r"\1utf-8", decode(module)).encode()
