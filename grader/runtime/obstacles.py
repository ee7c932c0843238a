"""Obstacles: conditions of grading, such as having no network, that can make right code fail.

A mark that was lost after one is flagged, so that it is never a silent zero.
"""

import contextlib
import errno
import io
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any

MAX_OBSTACLES = 20

NO_INPUT = "Nobody types anything in grading, so `input()` fails."
_NEW_PROCESS = "Starting another process is not allowed in grading."
_SEMAPHORE = "The locks of `multiprocessing` do not work in grading; those of `threading` do."
_NETWORK = "There is no network in grading."
_NEWER_F_STRING = (
    "This Python is older than 3.12, so an f-string cannot have its own kind of quote, or a "
    "backslash, between its braces."
)
_VALID_FROM_3_12 = re.compile(r"f-string.*(unmatched|expecting '}|backslash|unterminated)")
_NO_DATABASE = "unable to open database file"
_REFUSED_EVENTS = {
    **dict.fromkeys(("subprocess.Popen", "os.fork", "os.system", "os.exec"), _NEW_PROCESS),
    **dict.fromkeys(("os.posix_spawn", "os.spawn", "_winapi.CreateProcess"), _NEW_PROCESS),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname"), _NETWORK),
}
_REFUSALS = (errno.EPERM, errno.EACCES, errno.ENOSYS, errno.EROFS)
_LIMITS = (errno.EFBIG, errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENOMEM)

met: list[str] = []  # in this process, in order. A process runs one submission.


def record(obstacle: str) -> None:
    if obstacle not in met and len(met) < MAX_OBSTACLES:
        met.append(obstacle)


@contextlib.contextmanager
def apart() -> Iterator[list[str]]:
    """Collects the obstacles that the block meets in a list of their own."""
    global met
    earlier, met = met, []
    try:
        yield met
    finally:
        met = earlier


def watch(files: Iterable[str], *, refuse: bool) -> None:
    """Record obstacles even if the code catches the error. The self-check also `refuse`s them."""
    by_name = {PureWindowsPath(file).name.lower(): file for file in files}

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and by_name and isinstance(path := arguments[0], str):
            is_read = not isinstance(arguments[1], str) or "r" in arguments[1]
            ours = by_name.get(re.split(r"[/\\]", path)[-1].lower())
            if ours and is_read and not _is_importing() and not Path(path).exists():
                record(f"There is no {path[:200]} in grading; that file is {ours[:200]} here.")
        elif event == "os.scandir" and isinstance(path := arguments[0], str):
            # `glob` and `os.walk` find nothing in a folder that is not there, and raise nothing.
            if Path(path).is_absolute() and not Path(path).exists() and not _is_importing():
                record(f"There is no folder {path[:200]} in grading.")
        elif event == "import" and arguments[0] == "marimo":
            record("A marimo notebook hides its answers in functions; export it as a script.")
        elif event in _REFUSED_EVENTS and not _is_importing():
            record(_REFUSED_EVENTS[event])
            if refuse and event != "os.system":  # which fails without an error in grading
                raise PermissionError(errno.EPERM, _REFUSED_EVENTS[event])

    sys.addaudithook(hook)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_Keyboard()), "utf-8")


class _Keyboard(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        record(NO_INPUT)
        return 0


def behind(error: BaseException) -> str | None:
    """The obstacle that may have caused the exception, if there is one."""
    return next(filter(None, map(_explanation, _chain(error))), None)


def behind_syntax_error(message: str) -> str:
    """Of all newer syntax, this is what students write without knowing that it is new."""
    is_newer = sys.version_info < (3, 12) and _VALID_FROM_3_12.search(message)
    return _NEWER_F_STRING if is_newer else ""


def _explanation(error: BaseException) -> str | None:
    kind = type(error).__name__
    if isinstance(error, ImportError):
        if isinstance(error, ModuleNotFoundError):
            return f"There is no module {str(error.name)[:100]} in grading."
        return f"An import that may work elsewhere fails in grading: {str(error)[:200]}."
    if isinstance(error, FileNotFoundError):
        missing = str(error.filename or error)[:200]
        return f"A file was neither handed in nor supplied by the course: {missing}"
    if isinstance(error, OSError) and error.errno in (*_REFUSALS, *_LIMITS):
        if _in_frames(error, "multiprocessing.synchronize"):  # ThreadPool needs these too
            return _SEMAPHORE
        if _in_frames(error, "multiprocessing", "subprocess"):
            return _NEW_PROCESS
        return _NETWORK if _in_frames(error, "socket") else f"Grading refused: {str(error)[:200]}."
    # Libraries such as pandas, SQLite and `%run` report a missing path in words of their own.
    if (kind == "OSError" and len(error.args) == 1) or error.args == (_NO_DATABASE,):
        return f"A file or folder may be missing in grading: {str(error)[:200].rstrip('.')}."
    if isinstance(error, UnicodeDecodeError) and error.encoding == "utf-8":
        return f"Grading reads text as UTF-8, unlike Windows: {error}."
    if isinstance(error, KeyError) and _in_frames(error, "os"):
        return f"There is no environment variable {str(error)[:100]} in grading."
    if isinstance(error, AttributeError) and _is_library(error.obj):
        return f"Another version of this library may have it: {str(error)[:200].rstrip('.')}."
    if isinstance(error, MemoryError) or error.args == ("can't start new thread",):
        return "It ran into grading's limit on memory."
    if isinstance(error, EOFError) and error.args in ((), ("EOF when reading a line",)):
        return NO_INPUT
    if kind in ("TclError", "TookTooLong", "UsageError"):  # no screen; a time limit; a magic
        return f"Grading could not run this: {str(error)[:200]}"
    return None


def _is_library(value: object) -> bool:
    return isinstance(value, ModuleType) and "-packages" in str(vars(value).get("__file__"))


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """The error and up to nine of its causes, since libraries wrap system errors in their own."""
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _in_frames(error: BaseException, *packages: str) -> bool:
    traceback = error.__traceback__
    while traceback:
        module = str(traceback.tb_frame.f_globals.get("__name__"))
        if module in packages or module.partition(".")[0] in packages:
            return True
        traceback = traceback.tb_next
    return False


def _is_importing() -> bool:
    """While it is imported, a library may look for files or programs that it can do without."""
    frame: Any = sys._getframe()
    while frame and "importlib._bootstrap" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None
