"""Calling an answer, so that whatever it does comes back as plain data."""

import contextlib
import dis
import io
import itertools
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from . import obstacles
from .probe import StepRecorder
from .statements import place
from .values.plain import Raised, plain

MAX_PRINTED = 2000
MAX_FRAMES = 6
FORBIDDEN = "<forbidden>"  # the kind of Raised that stands for a call of a forbidden function

_FOLDERS = "|".join(re.escape(str(Path(file).parent)) for file in (dis.__file__, __file__))
_OTHERS_CODE = re.compile(rf"{_FOLDERS}|.*(site|dist)-packages|<(frozen|probe|earlier answer)")


class Observation(NamedTuple):
    """A call's result, with what feedback shows beside it."""

    value: Any
    printed: str = ""
    traceback: str = ""
    obstacle: str = ""  # a condition of ours that the call ran into
    yields: Sequence[Any] = ()  # what a probe had yielded before an exception ended it
    ended_at: str = ""  # the last line that ran in the student's function
    single_pass: str = ""  # the line of a loop in it that can never go round again


class Caller:
    """Calls one answer as its question prescribes. Only MemoryError escapes."""

    def __init__(
        self, function: Callable[..., Any], repeat: int | None = None, forbid: Sequence[str] = ()
    ) -> None:
        self._recorder = function if isinstance(function, StepRecorder) else None
        self._function = _repeated(function, repeat) if repeat else function
        if forbid:
            self._function = _forbidding(self._function, forbid)
        self._error: BaseException | None = None

    def call(self, arguments: Sequence[Any]) -> Any:
        try:
            return plain(self._function(*arguments))
        except MemoryError:
            raise
        except BaseException as error:
            self._error = error
            return Raised.of(error)

    def observe(self, arguments: Sequence[Any]) -> Observation:
        self._error, printed = None, _FirstBytes()
        stream = io.TextIOWrapper(io.BufferedWriter(printed), "utf-8", "replace")
        tracing: Any = _first_frame() if arguments else contextlib.nullcontext([])
        with contextlib.redirect_stdout(stream), obstacles.apart() as met, tracing as own:
            value = self.call(arguments)
            for text in (sys.stdout, stream):
                with contextlib.suppress(Exception):  # the call may have closed or replaced it
                    text.flush()
        error = self._error
        obstacle = (error and obstacles.behind(error)) or "".join(met[:1])
        walk = traceback.walk_tb(error.__traceback__ if error else None)
        frames = [text for frame, line in walk if (text := frame_text(frame, line))]
        if isinstance(value, Raised) and (frames or (error and self._recorder)):
            frames.append(value.last_line)
        yields: list[Any] = self._recorder.yields if self._recorder and error else []
        shown = "\n".join(frames[-MAX_FRAMES - 1 :])
        lines = _last_lines(own[0]) if own and not error else []
        return Observation(value, printed.text, shown, obstacle, yields, *lines)


@contextlib.contextmanager
def _first_frame() -> Iterator[list[FrameType]]:
    """Catches the first call of the student's code. Tracing ends there, so it costs no time."""
    found: list[FrameType] = []

    def catch(frame: FrameType, *_: object) -> None:
        if place(frame.f_code.co_filename, 0):
            found.append(frame)
            sys.settrace(None)

    previous = sys.gettrace()
    sys.settrace(previous or catch)  # a debugger goes first
    yield found
    sys.settrace(previous)


def _last_lines(frame: FrameType) -> list[str]:
    """The line where a call ended, then any `for` loop around it that can never repeat."""
    code, lines = frame.f_code, [frame.f_lineno]
    for before, loop in itertools.pairwise(dis.get_instructions(code)):
        starts_loop = (before.opname, loop.opname) == ("GET_ITER", "FOR_ITER")
        if starts_loop and not loop.is_jump_target and loop.offset < frame.f_lasti < loop.argval:
            lines[1:] = [n for start, end, n in code.co_lines() if n and start <= loop.offset < end]
    file = code.co_filename
    return [f"{place(file, n)}: `{linecache.getline(file, n).strip()[:100]}`" for n in lines]


class _FirstBytes(io.RawIOBase):
    """Keeps the start of the output. A real text stream wraps it, so `sys.stdout.buffer` works."""

    kept = b""

    @property
    def text(self) -> str:
        text = self.kept.decode(errors="replace")
        return text if len(text) <= MAX_PRINTED else f"{text[:MAX_PRINTED]}…"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        if len(self.kept) <= 4 * MAX_PRINTED:  # a character takes up to four bytes
            self.kept += data[: 4 * MAX_PRINTED + 1]
        return len(data)


def frame_text(frame: FrameType, line: int) -> str | None:
    """The frame as a traceback shows it, if it is the student's own."""
    file = frame.f_code.co_filename
    where = place(file, line)
    if where is None and Path(file).is_relative_to(Path.cwd()):
        where = f"{Path(file).relative_to(Path.cwd())}, line {line}"
    source = linecache.getline(file, line).strip()[:200] if where else ""
    return where and f"{where}, in {frame.f_code.co_name}\n    {source}"


def _repeated(function: Callable[..., Any], times: int) -> Callable[..., Any]:
    return lambda *arguments: [function(*arguments) for _ in range(times)]


def _forbidding(function: Callable[..., Any], forbid: Sequence[str]) -> Callable[..., Any]:
    """Watch what is really called, so an alias is caught and a variable named `var` is not."""
    banned = {(name.partition(".")[0], name.rpartition(".")[2]): name for name in forbid}
    banned["sys", "setprofile"] = "sys.setprofile"
    suspects = {name for _, name in banned}
    used: list[str] = []

    def watch(frame: FrameType, event: str, target: Any) -> None:
        if event == "call" and (name := frame.f_code.co_name) in suspects:
            module = frame.f_globals.get("__name__", "")
        elif event == "call" and name == "__init__" and frame.f_code.co_argcount:
            kind = type(frame.f_locals.get(frame.f_code.co_varnames[0]))
            module, name = kind.__module__, kind.__name__
        elif event == "c_call" and (name := target.__name__) in suspects:
            module = target.__module__ or type(target.__self__).__module__
        else:
            return
        called = (module.partition(".")[0], name)
        if called in banned and _is_asked_for(called, frame if event == "c_call" else frame.f_back):
            used.append(banned[called])

    def watched(*arguments: Any) -> Any:
        used.clear()
        sys.setprofile(watch)
        try:
            value = function(*arguments)
        finally:
            sys.setprofile(None)
        return Raised((FORBIDDEN,), used[0]) if used else value

    return watched


def _is_asked_for(called: tuple[str, str], caller: FrameType | None) -> bool:
    """Whether the student's code makes the call, or hands the function to the code that does."""
    given: list[Any] | None = None
    while caller and _OTHERS_CODE.match((code := caller.f_code).co_filename):
        if code.co_filename == "<probe>":  # the answer may be the forbidden function itself
            student = getattr(caller.f_locals.get("student"), "__dict__", {})
            given = [student.get(name) for name in code.co_names]
            break
        # An argument, as in `df.apply(np.mean)`, or the function that a decorator has wrapped.
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] + code.co_freevars
        given, caller = [caller.f_locals.get(n) for n in names if n[0] != "_"], caller.f_back
    return given is None or called in (
        (str(getattr(value, "__module__", "")).partition(".")[0], getattr(value, "__name__", ""))
        for value in filter(callable, given)
    )
