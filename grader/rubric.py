"""What a rubric imports. Declaring a question makes an object and does nothing else.

The questions of an assignment are those that its `rubric.py` holds at top level, in order.
"""

from __future__ import annotations

import inspect
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from grader.runtime.helpers import attempt, calls, figure, picture, run
from grader.runtime.probe import Probe, calling, exhibiting, reading
from grader.runtime.values.compare import Tolerance
from grader.runtime.values.rules import (
    any_component_order,
    any_labels,
    any_order,
    as_text,
    exact_type,
    rows_by_label,
    rows_in_order,
    within,
)

if TYPE_CHECKING:
    from numpy.random import Generator

__all__ = [
    "Settings",
    "Tolerance",
    "any_component_order",
    "any_labels",
    "any_order",
    "as_text",
    "attempt",
    "calls",
    "exact_type",
    "figure",
    "picture",
    "probe",
    "question",
    "rows_by_label",
    "rows_in_order",
    "run",
    "variable",
    "within",
    "written",
]

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)
Strategy = Any  # a Hypothesis strategy; only the authoring stage imports Hypothesis
UNSTATED: Any = object()
_VARIABLE_OPTIONS = ("tolerance", "check", "compare", "slip_penalty")
_OPTIONS = (*_VARIABLE_OPTIONS, "repeat", "forbid", "seconds", "edge_penalty")


@dataclass(frozen=True)
class Settings:
    """Options for the whole assignment. A rubric may have one at top level."""

    packages: Sequence[str] = ("numpy",)  # what students may import beside the standard library
    memory_mb: int | None = None  # by default 512, and more for an imported notebook
    setup_seconds: float | None = None  # CPU time for each top-level statement; likewise 5
    locked: Sequence[str] = ()  # modules of the handout that a student's copy does not replace

    def __post_init__(self) -> None:
        _require(_are_names(self.packages), 'packages takes a list, such as ["numpy", "scipy"]')
        memory, seconds = self.memory_mb, self.setup_seconds
        _require(memory is None or (type(memory) is int and memory > 0), "memory_mb is whole MB")
        _require(_are_names(self.locked), 'locked takes a list, such as ["tools.py"]')
        _require(seconds is None or seconds > 0, "setup_seconds must be above 0")


class FixedCase(NamedTuple):
    arguments: tuple[Any, ...]
    expect: Any
    public: bool
    where: str  # its file and line


class Edge(NamedTuple):
    name: str
    holds: Function
    raises: type[Exception] | None


class RandomCases(NamedTuple):
    each: tuple[Strategy, ...]
    together: Strategy | None
    draws: int
    where: str
    origin: str  # the top-level statement that added them; editing it draws them again


class WrongAnswer(NamedTuple):
    function: Function
    credit: float


@dataclass
class QuestionSpec:
    """A question as the rubric states it, before its cases are drawn."""

    reference: Function
    probe: Probe | None  # None for @probe, until `reference` has been packed into one
    points: float
    tolerance: Tolerance = field(default_factory=Tolerance)
    check: Function | None = None
    repeat: int | None = None
    forbid: Sequence[str] = ()
    seconds: float = 2
    edge_penalty: float = 0.25
    compare: Function | None = None
    slip_penalty: float = 0.25
    fixed_cases: list[FixedCase] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    random_cases: list[RandomCases] = field(default_factory=list)
    large_cases: list[tuple[Function, str]] = field(default_factory=list)  # with their origins
    misconceptions: list[WrongAnswer] = field(default_factory=list)
    alternatives: list[Function] = field(default_factory=list)
    waivers: list[str] = field(default_factory=list)
    # A probe's subject is the function, class or variable that it is about. These give the
    # solution's subject, and the probe as it runs with another answer in that one's place.
    subject: Any = None
    with_subject: Callable[[Function], Function] = lambda stand_in: stand_in
    is_written: bool = False

    def __post_init__(self) -> None:
        _require(
            self.probe or [*inspect.signature(self.reference).parameters][:1] == ["student"],
            "a probe's first parameter is `student`",
        )
        _require(0 <= self.points < float("inf"), "points must be 0 or more")
        _require(0 <= self.edge_penalty <= 1, "edge_penalty is a share, from 0 to 1")
        _require(0 <= self.slip_penalty <= 1, "slip_penalty is a share, from 0 to 1")
        _require(isinstance(self.tolerance, Tolerance), "write tolerance=Tolerance(absolute=0.01)")
        _require(min(self.tolerance) >= 0, "a tolerance must be 0 or more")
        _require(self.seconds > 0, "seconds must be above 0")
        _require(self.repeat is None or self.check is not None, "repeat needs a check")
        if self.compare is not None:
            _require(callable(self.compare), "compare takes a function, such as any_order")
            _require(self.check is None, "a check replaces the comparison, so leave out compare=")
        _require(
            _are_names(self.forbid) and all("." in name for name in self.forbid),
            'forbid takes a list of dotted names, such as ["numpy.var", "builtins.sorted"]',
        )

    @property
    def name(self) -> str:
        return self.reference.__name__

    @property
    def signature(self) -> inspect.Signature:
        """The parameters that a case fills in, which leaves out a probe's `student`."""
        whole = inspect.signature(self.reference)
        return whole if self.probe else whole.replace(parameters=[*whole.parameters.values()][1:])

    def __call__(self, *arguments: Any) -> Any:
        """The expected value, so that other functions of the rubric can build on it."""
        return self.reference(*arguments)

    def example(self, *arguments: Any, expect: Any = UNSTATED) -> None:
        """Add a public case. `expect`, a value or an exception class, checks the reference."""
        self._add_fixed(arguments, expect, public=True)

    def hidden(self, *arguments: Any, expect: Any = UNSTATED) -> None:
        """Add a fixed case that stays out of the handout."""
        self._add_fixed(arguments, expect, public=False)

    def edge(
        self,
        name: str,
        holds: Function,
        *,
        example: tuple[Any, ...],
        raises: type[Exception] | None = None,
    ) -> None:
        """Make each case whose arguments satisfy `holds` an edge case. Add `example` as one."""
        _require(
            holds(*example), f"the example does not satisfy the condition of the edge {name!r}"
        )
        self.edges.append(Edge(name, holds, raises))
        self._add_fixed(example, UNSTATED, public=False)

    def random(self, *each: Strategy, together: Strategy | None = None, draws: int = 100) -> None:
        """Draw cases from a strategy for each argument, or one that gives them all as a tuple."""
        _require(bool(each) != (together is not None), "give strategies, or together=, not both")
        if each:
            self.signature.bind(*each)
        self.random_cases.append(RandomCases(each, together, draws, _caller(), _origin()))

    def large(self, *makers: Callable[[Generator], tuple[Any, ...]]) -> None:
        """Add one case for each function, which makes its arguments from a seeded generator."""
        self.large_cases += [(make, _origin()) for make in makers]

    def misconception(self, *, credit: float = 0) -> Callable[[F], F]:
        """Name a wrong answer. Its docstring is the hint, and it earns `credit` of the points."""
        _require(0 <= credit < 1, "credit is a share, from 0 up to but not including 1")

        def add(function: F) -> F:
            _require(function.__doc__, "a misconception needs a docstring, which is its hint")
            taken = {mistake.function.__name__ for mistake in self.misconceptions}
            _require(function.__name__ not in taken, f"{function.__name__} is named twice")
            self.misconceptions.append(WrongAnswer(function, credit))
            return function

        return add

    def alternative(self, function: F) -> F:
        """Add another right answer, which `grader verify` must see get full marks."""
        self.alternatives.append(function)
        return function

    def waive(self, mutated_line: str, *, reason: str) -> None:
        """Tell `grader verify` that the mutant with this line is as right as the solution."""
        _require(reason.strip(), "a waiver needs its reason")
        self.waivers.append(mutated_line.strip())

    def _add_fixed(self, arguments: tuple[Any, ...], expect: Any, *, public: bool) -> None:
        self.signature.bind(*arguments)
        self.fixed_cases.append(FixedCase(arguments, expect, public, _caller()))


def question(*, points: float, **options: Any) -> Callable[[Function], QuestionSpec]:
    """Grade the student's function of the same name. The decorated body gives expected values.

    `compare` is another rule for comparing with the expected value, such as `any_order`.
    `check(returned, *arguments)` replaces the comparison, and returns None for a right answer,
    else a sentence. It may also take `*, expected`. It is secret unless it is in checks.py. With
    `repeat`, the function is called that often for each case, and the check gets the list of
    results. `seconds` is CPU time for a call.
    """
    _require_known(options, _OPTIONS)
    return lambda body: QuestionSpec(body, calling(body.__name__), points, **options)


def probe(*, points: float, **options: Any) -> Callable[[Function], QuestionSpec]:
    """Grade what `function(student, *arguments)` yields or returns. It takes `question`'s options.

    It runs in the student's process. The expected values are what it gives on the solution.
    """
    _require_known(options, _OPTIONS)

    def declare(function: Function) -> QuestionSpec:
        spec = QuestionSpec(function, None, points, **options)
        return spec if spec.signature.parameters else _without_arguments(spec)

    return declare


def variable(*, points: float, **options: Any) -> Callable[[Function], QuestionSpec]:
    """Grade the value of the student's variable of the same name."""
    _require_known(options, _VARIABLE_OPTIONS)
    return lambda reference: _without_arguments(
        QuestionSpec(reference, reading(reference.__name__), points, **options)
    )


def written(*, points: float) -> Callable[[Function], QuestionSpec]:
    """Collect an answer for a person to mark. The docstring is the prompt.

    The answer is the text below the stub's line `Answer to NAME:`, or the variable, function or
    class called NAME. With a `student` parameter this is a probe, and the person sees its result.
    """

    def declare(prompt: Function) -> QuestionSpec:
        asks = None if inspect.signature(prompt).parameters else exhibiting(prompt.__name__)
        return _without_arguments(QuestionSpec(prompt, asks, points, is_written=True))

    return declare


def _without_arguments(spec: QuestionSpec) -> QuestionSpec:
    spec.hidden()
    return spec


def _are_names(names: object) -> bool:
    return isinstance(names, list | tuple | set) and all(type(name) is str for name in names)


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _require_known(options: dict[str, Any], known: Sequence[str]) -> None:
    for name in options:
        _require(name in known, f"`{name}` is not one of the options here: {', '.join(known)}")


def _caller() -> str:
    """The file and line of the code that called into this module."""
    return _innermost(lambda code: code.co_filename != __file__)


def _origin() -> str:
    """The file and line of the top-level statement that is running."""
    return _innermost(lambda code: code.co_name == "<module>")


def _innermost(is_wanted: Callable[[CodeType], bool]) -> str:
    frames = traceback.walk_stack(sys._getframe())
    return next(f"{f.f_code.co_filename}:{line}" for f, line in frames if is_wanted(f.f_code))
