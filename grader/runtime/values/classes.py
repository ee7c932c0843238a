"""A class as a value, such as `type(answer)`. Only its names travel, so it can never be called."""

import sys
from dataclasses import dataclass
from typing import Any

from .objects import PlainObject


@dataclass(frozen=True, eq=False)
class ClassName(PlainObject):
    tag = 60
    names: tuple[str, ...]  # its own, then those of its bases, each as "module:name"

    @staticmethod
    def converts(kind: type) -> bool:
        return issubclass(kind, type)

    @classmethod
    def of(cls, value: Any) -> "ClassName":
        return cls(tuple(f"{kind.__module__}:{kind.__qualname__}" for kind in value.__mro__))

    def is_valid(self) -> bool:
        return bool(self.names)

    def __eq__(self, other: object) -> bool:
        other = self.of(other) if isinstance(other, type) else other
        return isinstance(other, ClassName) and self.names[0] == other.names[0]

    def __hash__(self) -> int:
        return hash(self._real(self.names[0]) or self.names[0])

    def __repr__(self) -> str:
        return self.names[0].removeprefix("builtins:").removeprefix("__main__:").replace(":", ".")

    def is_subclass(self, other: Any) -> bool:
        if isinstance(other, ClassName):
            return other.names[0] in self.names
        return any(issubclass(kind, other) for kind in map(self._real, self.names) if kind)

    @staticmethod
    def _real(name: str) -> type | None:
        """The class itself, if this process has it already."""
        module, _, attribute = name.partition(":")
        found = getattr(sys.modules.get(module), "__dict__", {}).get(attribute)
        return found if isinstance(found, type) else None
