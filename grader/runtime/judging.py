"""Running the outside half of an imported test, on what `recording` saw.

No code of the student's runs in this process. The test meets only values rebuilt from plain data.
"""

import builtins
import contextlib
import doctest
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .recording import HELPERS, LAST_ERROR, Key
from .values import show
from .values.classes import ClassName
from .values.exact import Typed
from .values.objects import Expression, map_parts, rebuild
from .values.plain import Opaque, Raised, plain

MAX_TEXT = 2000

# NumPy 2 prints `np.True_` and `np.float64(0.5)` where NumPy 1 and Python print `True` and `0.5`.
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int|float|str_)\d*\(([^()]*)\))")
_PANDAS_SEQUENCE = re.compile(r"\w*Index|Categorical|\w*(String|Extension|Datetime)Array")
_LITERALS = (bool, int, float, str, tuple)


class Outcome(NamedTuple):
    """How a test went. All that follows `credit` describes a failure."""

    passed: bool
    credit: float | None = None  # the points that an nbgrader test awards itself
    check: str = ""  # the comparison that failed
    call: str = ""  # the student's side of it
    expected: str | None = None
    returned: str | None = None
    message: str = ""  # what the test itself says
    error: str = ""  # the class of an exception that the student's code raised
    traceback: str = ""
    doubt: str = ""  # why the failure may not be the student's

    @property
    def problem(self) -> str:
        return f"The test requires `{self.check}`." if self.check else ""


class _Unjudged(BaseException):
    """Not an Exception, so that the test's own `except` cannot mistake it for a failed check."""


class _Unknown:
    """An object that has no plain form. All we know is that it is neither None nor `...`."""

    def __init__(self, description: str) -> None:
        self._description = description

    def __eq__(self, other: object) -> bool:
        return False if other is None or other is ... else self.__bool__()

    def __bool__(self, *_: object) -> bool:
        raise _Unjudged(self._description)

    __getattr__ = __contains__ = __len__ = __float__ = __hash__ = __sub__ = __rsub__ = __bool__
    __lt__ = __le__ = __gt__ = __ge__ = __bool__


class Judge:
    def __init__(self, seen: Mapping[Key, list[Any]], texts: Sequence[str]) -> None:
        self._seen, self._texts = seen, texts
        self.namespace: dict[str, Any] = {"_judge": self, **HELPERS}
        self.credit: float | None = None
        self.printed = io.StringIO()
        self.begin()

    def begin(self, check: str = "") -> None:
        """Forget the last check, so that a failure is described by the one that caused it."""
        self._failure = Outcome(False, check=check)
        self._values: list[tuple[str, Any]] = []
        self._expected: list[Any] = []
        self.printed.seek(0)
        self.printed.truncate()

    def seen(self, key: Key) -> Any:
        value, *details = self._seen.get(key) or self._seen[LAST_ERROR]
        text = self._texts[key[0]]
        if details:
            frames, obstacle = details
            traceback = "\n".join([*frames, value.last_line])
            self._failure = Outcome(
                False, call=text, error=value.kinds[0], traceback=traceback, doubt=str(obstacle)
            )
            raise _exception(value)
        if key not in self._seen:
            raise _Unjudged("a value that was not recorded")
        self._values.append((text, value))
        return map_parts(_real, value)

    def expect(self, value: Any) -> Any:
        self._expected = [value]
        return value

    def is_subclass(self, kind: Any, wanted: Any) -> bool:
        options = wanted if isinstance(wanted, tuple) else (wanted,)
        name = kind if isinstance(kind, ClassName) else ClassName.of(kind)
        return any(map(name.is_subclass, options))

    @contextlib.contextmanager
    def example(self, key: Key, want: str, error: str | None, options: int) -> Iterator[None]:
        """One example of a doctest, which expects an output or else an error's last line."""
        self.begin()
        try:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                yield
            got = str(self._seen[key][0]) + printed.getvalue()
        except Exception as raised:
            if error is None:
                raise
            got, want = f"{Raised.of(raised).last_line}\n", error
            if options & doctest.IGNORE_EXCEPTION_DETAIL:
                got, want = (text.partition(":")[0].strip() for text in (got, want))
        got, want = (_NUMPY_SCALAR.sub(r"\1\2", text) for text in (got, want))
        got += "\n" * (got[-1:] not in "\n")
        if doctest.OutputChecker().check_output(want, got, options):
            return
        # A comparison that gave False is better described by its operands than by its output.
        if self._seen[key][0] or not self._failure.check:
            self.begin()
            expected, returned = (text.strip() or "no output" for text in (want, got))
            self._failure = Outcome(False, None, "", self._texts[key[0]], expected, returned)
        raise AssertionError

    def failure(self, error: BaseException) -> Outcome:
        found = self._failure
        if self._values and not found.error:
            call, value = self._values[0]
            found = found._replace(call=call, returned=_shown(value))
            if self._expected:
                found = found._replace(expected=_shown(plain(self._expected[0], exact=True)))
        said = "" if getattr(error, "is_students", False) else str(error).strip()
        if isinstance(error, _Unjudged):
            found, said = found._replace(doubt=f"the test could not be judged on {said}"), ""
        return found._replace(
            call=found.call + self._arguments(found.call),
            message=f"{self.printed.getvalue()}{said}".strip(),
        )

    def _arguments(self, call: str) -> str:
        """The values of the test's own variables in a call, such as a loop's."""
        words = re.findall(r"(?<![.\w])\w+", call)
        values = {name.partition("__")[0]: value for name, value in self.namespace.items()}
        shown = [f"{w} = {v!r}" for w, v in values.items() if w in words and type(v) in _LITERALS]
        return f"  # {', '.join(shown)}" if shown else ""


def judge(outside: str, texts: Sequence[str], seen: Mapping[Key, list[Any]]) -> Outcome:
    state = Judge(seen, texts)
    try:
        with contextlib.redirect_stdout(state.printed):
            exec(compile(outside, "<test>", "exec"), state.namespace)
    except MemoryError:
        raise
    except BaseException as error:
        return Outcome._make(v[:MAX_TEXT] if type(v) is str else v for v in state.failure(error))
    return Outcome(True, state.credit)


def _shown(value: Any) -> str:
    return "..." if getattr(value, "name", "") == "ellipsis" else show.short(value)


def _real(part: Any) -> Any:
    """Rebuild the student's object, or else an `_Unknown`. A lookalike might compare wrongly."""
    match part:
        case Typed(name="ellipsis"):
            return ...
        case Typed(items, "dict_keys" | "dict_items" | "set"):
            return set(map_parts(_real, items))
        case Typed([], "range"):
            return range(0)
        case Typed([first, *rest], "range"):
            step = rest[0] - first if rest else 1
            return range(first, first + step * (len(rest) + 1), step)
        case Typed(items, "dict_values"):
            return dict(enumerate(map_parts(_real, items))).values()
        case Typed(int(number) | float(number), dtype="", digits=""):  # such as SymPy's
            return number
        case Typed(items, name) if _PANDAS_SEQUENCE.fullmatch(name):
            return Expression("pd.Index", items).evaluate({})
        case Typed(name=name, dtype="", digits=""):
            return _Unknown(f"a {name} object")
        case Opaque(description):
            return _Unknown(description)
    return rebuild(part)


def _exception(raised: Raised) -> BaseException:
    """An exception of the same name, which the same built-in classes catch."""
    found = [getattr(builtins, name, None) for name in raised.kinds]
    kinds = [kind for kind in found if isinstance(kind, type) and issubclass(kind, BaseException)]
    members = {"is_students": True, "__str__": lambda _: raised.message}
    kind: Any = type(raised.kinds[0], tuple(dict.fromkeys(kinds)) or (Exception,), members)
    error: BaseException = kind.__new__(kind)
    error.args = (raised.message,)
    return error
