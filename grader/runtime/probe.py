"""What a question asks of a submission."""

import functools
from collections.abc import Callable
from types import CodeType, ModuleType
from typing import Any, NamedTuple


class Probe(NamedTuple):
    source: str  # a module that defines probe(student, *arguments)
    needs: tuple[str, ...]  # the student's top-level names that it uses, its own subject first
    in_place: bool = False  # asked within the student's own run, as a variable is
    repeat: int | None = None  # a sampler is called this often for each case
    forbid: tuple[str, ...] = ()

    def function(self, student: ModuleType) -> Callable[..., Any]:
        """The probe, ready to be called with one case's arguments."""
        namespace: dict[str, Any] = {"__name__": "probe"}
        exec(compiled(self.source), namespace)
        return functools.partial(namespace["probe"], student)


@functools.cache
def compiled(source: str) -> CodeType:
    return compile(source, "<probe>", "exec")


@functools.cache
def calling(name: str, repeat: int | None = None, forbid: tuple[str, ...] = ()) -> Probe:
    source = f"def probe(student, *arguments):\n    return student.{name}(*arguments)\n"
    return Probe(source, (name,), False, repeat, forbid)


@functools.cache
def reading(name: str) -> Probe:
    return Probe(f"def probe(student):\n    return student.{name}\n", (name,), in_place=True)
