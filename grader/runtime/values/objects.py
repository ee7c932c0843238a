"""The base of every kind of plain value that is not built in, and walking through nested ones."""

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
    """At the stages "rule" and "check", `expected` says in words what is wrong."""

    stage: str  # or "presence", "kind", "shape", "keys" or "value"
    expected: Any
    returned: Any
    path: tuple[Any, ...] = ()  # the indexes and keys that lead to the two parts

    def under(self, key: Any) -> Difference:
        return self._replace(path=(key, *self.path))


class Expression:
    """A call that makes a value. Feedback writes it out, and `rebuild` evaluates it.

    `function` starts with a module or its alias. ".name" is a method of the first argument.
    """

    def __init__(self, function: str, /, *arguments: Any, **keywords: Any) -> None:
        self.function, self.arguments, self.keywords = function, arguments, keywords

    def given(self, **keywords: Any) -> Expression:
        """The call with those of these keywords added that are not None."""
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
    """Subclasses are frozen dataclasses. The codec sends their fields and checks their types."""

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
        """The object taken apart. The caller converts the parts in their turn."""
        raise NotImplementedError

    def is_valid(self) -> bool:
        """Whether the fields fit together. They may come from a student's process."""
        return True

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        """How `returned` differs from this expected value, which it does not equal."""
        return Difference("value" if type(returned) is type(self) else "kind", self, returned)

    def unlabelled(self) -> Any:
        """What this counts as where a built-in value is expected."""
        return self

    def spelling(self) -> Any:
        """What a person is shown: an Expression, another value, or else the fields as they are."""
        return self

    def rebuilt(self, namespace: Mapping[str, Any]) -> Any:
        """The object that this stands for. `namespace` is where to find the student's classes."""
        spelling = self.spelling()
        return self if spelling is self else rebuild(spelling, namespace)

    def for_check(self) -> Any:
        return self.rebuilt({})


@dataclass(frozen=True)
class Container(PlainObject):
    """A kind that holds other values."""

    contents: Any


@dataclass(frozen=True)
class Wrapper(Container):
    """A value with a note on it. On a returned value the note changes nothing."""

    reorders: ClassVar[bool] = False  # whether the returned items may stand in other places

    def spelling(self) -> Any:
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
        """As a traceback ends."""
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
    """A copy, with each part changed that is neither an atom nor a built-in collection."""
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
    """What its lists, tuples, dicts and containers hold, in the order of `map_floats`.

    A container of the kind `whole` is not opened.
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
