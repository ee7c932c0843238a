"""`PlainObject`, the base of all plain data that is not built in, and walks over nested values."""

from __future__ import annotations

import contextlib
import functools
import importlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
KINDS: dict[int, type[PlainObject]] = {}  # by tag
ALIASES = {"np": "numpy", "pd": "pandas", "pl": "polars"}


class Tolerance(NamedTuple):
    """A float is right within `relative` times the expected value, or within `absolute`.

    There is no absolute tolerance by default, or 0 would pass for any tiny value. A relative
    tolerance cannot work when 0 is expected, so there we accept anything within 1e-9.
    """

    relative: float = 1e-6
    absolute: float = 0


class Difference(NamedTuple):
    """The first thing that is wrong with a returned value.

    At the stages "presence", "kind", "shape", "keys" and "value", `expected` and `returned` are the
    two parts that differ. At "rule", "check" and "unjudged", `expected` is a sentence instead.
    """

    stage: str
    expected: Any
    returned: Any
    path: tuple[Any, ...] = ()  # the indexes and keys that lead to the two parts

    def under(self, key: Any) -> Difference:
        return self._replace(path=(key, *self.path))


class Expression:
    """A call that makes a value. Feedback writes it out, and `rebuild` evaluates it.

    `Expression("np.array", [1], dtype="int8")` stands for `np.array([1], dtype="int8")`. A leading
    dot means a method, so `Expression(".astimezone", moment, zone)` is `moment.astimezone(zone)`.
    """

    def __init__(self, function: str, /, *arguments: Any, **keywords: Any) -> None:
        self.function, self.arguments, self.keywords = function, arguments, keywords

    def given(self, **keywords: Any) -> Expression:
        """The same call with these keywords added, except any that are None."""
        self.keywords |= {name: value for name, value in keywords.items() if value is not None}
        return self

    def evaluate(self, namespace: Mapping[str, Any]) -> Any:
        arguments = rebuild(list(self.arguments), namespace)
        module, *names = self.function.split(".")
        target: Any = (
            importlib.import_module(ALIASES.get(module, module)) if module else arguments.pop(0)
        )
        for name in names:
            target = getattr(target, name)
        return target(*arguments, **rebuild(self.keywords, namespace))


class PlainObject:
    """Stands for an object such as a date or a DataFrame, and holds only plain data.

    Subclasses are frozen dataclasses. The codec sends their fields and checks the fields' types.
    """

    tag: ClassVar[int]  # stored in gradebooks, so never changed or used again
    is_argument_only: ClassVar[bool] = False  # never accepted from a student's process

    def __init_subclass__(cls) -> None:
        if "tag" in vars(cls) and KINDS.setdefault(cls.tag, cls) is not cls:
            raise TypeError(f"{cls.__name__} has the tag of {KINDS[cls.tag].__name__}")

    @staticmethod
    def converts(kind: type) -> bool:
        """Whether `of` takes objects of this class."""
        return False

    @classmethod
    def of(cls, value: Any) -> Any:
        """The plain form of `value`. The caller converts any objects left in its fields."""
        raise NotImplementedError

    def library(self) -> str | None:
        """The module outside the standard library that `rebuilt` imports, if there is one."""
        return None

    def is_valid(self) -> bool:
        """Whether the fields fit together. They may come from a student's process."""
        return True

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        """How `returned` differs from this expected value. Called only if `==` has failed."""
        return Difference("value" if type(returned) is type(self) else "kind", self, returned)

    def unlabelled(self) -> Any:
        """What to compare where a built-in value is expected, such as a list for a Series."""
        return self

    def expression(self) -> Any:
        """How to write it in Python: an Expression, another value, or `self` to show the fields."""
        return self

    def rebuilt(self, namespace: Mapping[str, Any]) -> Any:
        """The object that this stands for. `namespace` is where to find the student's classes."""
        expression = self.expression()
        return self if expression is self else rebuild(expression, namespace)

    def for_check(self) -> Any:
        """What an instructor's check receives in its place."""
        return self.rebuilt({})


@dataclass(frozen=True)
class Container(PlainObject):
    """A PlainObject that holds other values, which `leaves` and `map_floats` look into."""

    contents: Any


@dataclass(frozen=True)
class Wrapper(Container):
    """A value with a rule for comparing it, or with the name of its type.

    Only the expected value's rules apply, so a student cannot loosen one by wrapping an answer.
    """

    reorders: ClassVar[bool] = False  # whether the returned items may stand in other places

    def expression(self) -> Any:
        return self.contents

    def for_check(self) -> Any:
        return for_check(self.contents)


@dataclass(frozen=True)
class Raised(PlainObject):
    """An exception in place of a value."""

    tag = 6
    kinds: tuple[str, ...]  # its class's name, then those of its bases
    message: str = ""

    @property
    def last_line(self) -> str:
        """The last line of its traceback, such as `ValueError: too many`."""
        return f"{self.kinds[0]}: {self.message}".removesuffix(": ")

    @classmethod
    def of(cls, error: BaseException) -> Raised:
        message = ""
        with contextlib.suppress(Exception):  # its class may be the student's own
            message = str(error)[:500].encode(errors="backslashreplace").decode()
        return cls(tuple(kind.__name__[:100] for kind in type(error).__mro__[:-1]), message)

    def is_valid(self) -> bool:
        return bool(self.kinds)


@dataclass(frozen=True)
class Opaque(PlainObject):
    """A value that has no plain form. It equals no expected value."""

    tag = 7
    description: str

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference:
        return Difference("kind", self, returned)


def _plain_kind(kind: type) -> type[PlainObject] | None:
    """The kind of PlainObject that stands for objects of this class."""
    return next((known for known in KINDS.values() if known.converts(kind)), None)


plain_kind: Callable[[type], type[PlainObject] | None] = functools.lru_cache(256)(_plain_kind)


def unwrapped(value: Any) -> Any:
    while isinstance(value, Wrapper):
        value = value.contents
    return value


def rebuild(value: Any, namespace: Mapping[str, Any] | None = None) -> Any:
    """Real arrays, frames, dates and so on, in place of their plain forms."""

    def real(part: Any) -> Any:
        if type(part) is Expression:
            return part.evaluate(namespace or {})
        return part.rebuilt(namespace or {}) if isinstance(part, PlainObject) else part

    return map_parts(real, value)


def for_check(value: Any) -> Any:
    """The value as an instructor's check receives it."""
    return map_parts(
        lambda part: part.for_check() if isinstance(part, PlainObject) else part, value
    )


def map_parts(change: Callable[[Any], Any], value: Any) -> Any:
    """A copy, with `change` applied to each part that is not of a built-in type."""
    kind = type(value)
    if kind in (list, tuple, set, frozenset):
        if ATOMS.issuperset(map(type, value)):
            return kind(value)
        return kind(map_parts(change, item) for item in value)
    if kind is dict:
        return dict(map_parts(change, pair) for pair in value.items())
    return value if kind in ATOMS else change(value)


def map_floats(change: Callable[[float], Any], value: Any) -> Any:
    """A copy of the value with each float among its `leaves` changed."""
    kind = type(value)
    if kind is float:
        return change(value)
    if kind is list or kind is tuple:
        return kind(map_floats(change, item) for item in value)
    if kind is dict:
        return {key: map_floats(change, item) for key, item in value.items()}
    if isinstance(value, Container):
        return replace(value, contents=map_floats(change, value.contents))
    return value


def leaves(value: Any, whole: type | None = None) -> Iterator[Any]:
    """The innermost items of nested lists, tuples, dicts and Containers, in `map_floats`' order.

    A Container of the class `whole` is yielded itself, in place of its items.
    """
    pending = [value]
    while pending:
        kind = type(item := pending.pop())
        if kind is list or kind is tuple or kind is dict:
            pending.extend(reversed(item.values() if kind is dict else item))
        elif kind not in ATOMS and kind is not whole and isinstance(item, Container):
            pending.append(item.contents)
        else:
            yield item
