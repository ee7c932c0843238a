"""Dataclasses and named tuples: values that are compared field by field."""

import collections
import dataclasses
import functools
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from .compare import compare
from .objects import Container, Difference, Expression, PlainObject, Tolerance, rebuild

_HAVE_OTHER_FORMS = (PlainObject, Mapping, Sequence, Set)


@dataclass(frozen=True)
class Fields(Container):
    tag = 15
    contents: tuple[Any, ...]
    names: tuple[str, ...]
    type_name: str = field(compare=False)
    is_tuple: bool = field(compare=False)

    @staticmethod
    def converts(kind: type) -> bool:
        if issubclass(kind, tuple):
            return hasattr(kind, "_fields")
        return dataclasses.is_dataclass(kind) and not issubclass(kind, _HAVE_OTHER_FORMS)

    @classmethod
    def of(cls, value: Any) -> "Fields":
        kind, is_tuple = type(value), isinstance(value, tuple)
        if is_tuple:
            names, parts = tuple(value._fields), tuple(value)
        else:
            names = tuple(f.name for f in dataclasses.fields(value))
            parts = tuple(getattr(value, name) for name in names)
        return cls(parts, names, kind.__name__, is_tuple)

    def is_valid(self) -> bool:
        return len(self.contents) == len(set(self.names)) == len(self.names)

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        if not isinstance(returned, Fields):
            if self.is_tuple:
                return compare(self.contents, returned, tolerance)
            return super().compare(returned, tolerance)
        return compare(self._by_name(), returned._by_name(), tolerance)

    def unlabelled(self) -> Any:
        return self.contents if self.is_tuple else self

    def expression(self) -> Expression:
        return Expression(self.type_name, **self._by_name())

    def rebuilt(self, namespace: Mapping[str, Any]) -> Any:
        """An instance of the student's class of that name. If none fits, we make such a class."""
        kind = namespace.get(self.type_name)
        parts = rebuild(self._by_name(), namespace)
        if not isinstance(kind, type) or not self._fits(kind):
            kind = _stand_in(self.type_name, self.names, self.is_tuple)
        if issubclass(kind, tuple):
            return kind(**parts)
        made: object = object.__new__(kind)  # as `copy` does: the fields are already initialised
        for name, part in parts.items():
            object.__setattr__(made, name, part)
        return made

    def _by_name(self) -> dict[str, Any]:
        return dict(zip(self.names, self.contents, strict=True))

    def _fits(self, kind: type) -> bool:
        names = getattr(kind, "_fields", None) or getattr(kind, "__dataclass_fields__", ())
        return set(names) == set(self.names)


@functools.lru_cache(maxsize=256)
def _stand_in(name: str, names: tuple[str, ...], is_tuple: bool) -> type:
    if is_tuple:
        return collections.namedtuple(name, names)
    return dataclasses.make_dataclass(name, names, unsafe_hash=True)
