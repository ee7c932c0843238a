"""Running the inside half of an imported test, beside the student's code.

It records values and errors under keys, and compares nothing. `judging` runs the other half.
"""

import contextlib
import io
import traceback
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from . import obstacles
from .calling import MAX_FRAMES, frame_text
from .values.plain import Raised, plain

T = TypeVar("T")
Key = tuple[int, ...]  # a serial number, then the round of each loop around it

MAX_OUTPUT = 1 << 20
LAST_ERROR: Key = ()  # what ended the inside half, if anything did


class Recorder:
    """Under each key, `seen` holds `[value]`, or else `[error, traceback, obstacle]`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.seen: dict[Key, list[Any]] = {}
        self._last_error: BaseException | None = None

    def see(self, key: Key, value: T) -> T:
        self.seen[key] = [plain(value, exact=True)]
        return value

    def each(self, key: Key, items: Iterable[T]) -> Iterator[tuple[int, T]]:
        self.see(key, 0)
        for index, item in enumerate(items):
            self.see(key, index + 1)
            yield index, item

    @contextlib.contextmanager
    def step(self, key: Key) -> Iterator[None]:
        self.see(key, None)
        try:
            yield
        except BaseException as error:
            if error is not self._last_error or key == LAST_ERROR:  # else an inner step has it
                frames = (frame_text(*each) for each in traceback.walk_tb(error.__traceback__))
                lines = [text for text in frames if text][-MAX_FRAMES:]
                self.seen[key] = [Raised.of(error), lines, obstacles.behind(error) or ""]
            self._last_error = error
            raise

    @contextlib.contextmanager
    def ignoring_errors(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except BaseException:
            self._last_error = None

    @contextlib.contextmanager
    def operand(self, key: Key) -> Iterator[None]:
        with self.ignoring_errors(), self.step(key):
            yield

    @contextlib.contextmanager
    def output(self, key: Key) -> Iterator[None]:
        with contextlib.redirect_stdout(io.StringIO()) as printed, self.ignoring_errors():
            yield
        self.see(key, printed.getvalue()[:MAX_OUTPUT])


def record(inside: str, namespace: dict[str, Any], *, in_copy: bool) -> dict[Key, list[Any]]:
    """With `in_copy`, the names that the test sets are gone afterwards, as in otter."""
    recorder = Recorder(namespace)
    namespace = dict(namespace) if in_copy else namespace
    namespace |= {"_record": recorder, **HELPERS}
    with recorder.operand(LAST_ERROR):
        exec(compile(inside, "<test>", "exec"), namespace)
    namespace.pop("_record", None)  # a later cell must not find what was asked
    return recorder.seen


def _display(value: object) -> None:
    """What the interactive prompt does with the value of an expression."""
    if value is not None:
        print(repr(value))


def _number(value: Any) -> float | None:
    """The partial credit that a cell's last value stands for in nbgrader."""
    with contextlib.suppress(ValueError):
        return float(repr(value))
    return None


HELPERS = {"_display": _display, "_number": _number}
