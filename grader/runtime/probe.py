"""What a question asks of a submission."""

import contextlib
import functools
import inspect
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from . import helpers
from .program import reseed
from .values.exact import ExactType
from .values.plain import Raised, plain

Rule = Callable[[Any], Any]  # such as `any_order`


class Probe(NamedTuple):
    source: str  # a module that defines probe(student, *arguments); it may import from this package
    needs: tuple[str, ...]  # the student's top-level names that it uses, its own subject first
    in_place: bool = False  # asked within the student's own run, as a variable is
    repeat: int | None = None  # a sampler is called this often for each case
    forbid: tuple[str, ...] = ()
    exact: bool = False  # the types within its result count, so they are sent too

    def function(self, student: ModuleType, rule: Rule | None = None) -> Callable[..., Any]:
        """The probe, ready to be called with one case's arguments. `rule` wraps each yield."""
        if self.is_call and not (self.exact or self.forbid) and hasattr(student, self.needs[0]):
            return getattr(student, self.needs[0])  # type: ignore[no-any-return]
        namespace: dict[str, Any] = {"__name__": "probe", "__package__": helpers.__package__}
        exec(compiled(self.source), namespace)
        bound = functools.partial(namespace["probe"], student)
        is_apart = self.in_place and self.needs and not self.is_variable
        context = _own_random_numbers if is_apart else contextlib.nullcontext
        if self.has_steps:
            return StepRecorder(bound, ExactType if self.exact else rule, context)

        def ask(*arguments: Any) -> Any:
            with context():
                return ExactType(bound(*arguments)) if self.exact else bound(*arguments)

        return ask

    @property
    def has_steps(self) -> bool:
        """Whether it yields, so that its result is a list with one value for each step."""
        return _has_steps(self.source)

    @property
    def is_call(self) -> bool:
        """Whether it only passes the case's arguments on to the student's function."""
        return bool(self.needs) and self.source == calling(self.needs[0]).source

    @property
    def is_variable(self) -> bool:
        return any(self.source == reading(name).source for name in self.needs)

    @property
    def gives_input(self) -> bool:
        return "from .helpers import run" in self.source

    @property
    def is_program(self) -> bool:
        """Whether it runs the student's file by itself, and so needs no run of ours."""
        return not self.needs and not self.in_place


@dataclass
class StepRecorder:
    """Runs a probe that yields. Each value is copied at once, since a later step may change it."""

    steps: Callable[..., Iterator[Any]]
    rule: Rule | None
    context: Callable[[], contextlib.AbstractContextManager[Any]]
    yields: list[Any] = field(default_factory=list)  # of the last call, even if it raised

    def __call__(self, *arguments: Any) -> list[Any]:
        self.yields = []
        with self.context():
            for value in self.steps(*arguments):
                ruled = self.rule(value) if self.rule and type(value) is not Raised else value
                self.yields.append(plain(ruled))
        return self.yields


@contextlib.contextmanager
def _own_random_numbers() -> Iterator[None]:
    """The student's later cells must draw what they would have drawn without the probe."""
    numpy_random = sys.modules.get("numpy.random")
    states = random.getstate(), numpy_random and numpy_random.get_state()
    reseed()
    try:
        yield
    finally:
        random.setstate(states[0])
        if numpy_random:
            numpy_random.set_state(states[1])


@functools.cache
def compiled(source: str) -> CodeType:
    return compile(source, "<probe>", "exec")


@functools.cache
def _has_steps(source: str) -> bool:
    functions = (code for code in compiled(source).co_consts if type(code) is CodeType)
    return any(f.co_name == "probe" and f.co_flags & inspect.CO_GENERATOR for f in functions)


def calling(name: str, repeat: int | None = None, forbid: tuple[str, ...] = ()) -> Probe:
    source = f"def probe(student, *arguments):\n    return student.{name}(*arguments)\n"
    return Probe(source, (name,), False, repeat, forbid)


def reading(name: str) -> Probe:
    return Probe(f"def probe(student):\n    return student.{name}\n", (name,), in_place=True)


def exhibiting(name: str) -> Probe:
    """For a person who marks the code that defines this name."""
    source = (
        f"from .helpers import exhibit\ndef probe(student):\n    return exhibit(student.{name})"
    )
    return Probe(source, (name,), in_place=True)
