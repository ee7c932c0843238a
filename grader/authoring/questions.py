"""Drawing one question: its cases, and what the reference and each misconception give on them."""

import contextlib
import dataclasses
import functools
import inspect
import itertools
import pkgutil
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from grader.authoring import hypothesis_cases
from grader.authoring.noise import MayBeNoise, without_noise
from grader.authoring.rubric_errors import RubricError, location
from grader.records import codec
from grader.records.suite import Case, Misconception, Question, Source
from grader.rubric import UNSTATED, Edge, FixedCase, Function, QuestionSpec, WrongAnswer
from grader.runtime.calling import Caller
from grader.runtime.probe import Probe
from grader.runtime.values import show
from grader.runtime.values.checks import judge
from grader.runtime.values.compare import Difference, Tolerance
from grader.runtime.values.exact import ExactType
from grader.runtime.values.plain import Opaque, Raised, leaves, plain
from grader.runtime.watchdog import TookTooLong, watchdog

# A surviving mutant gets ten times as many cases, and at least this many random ones.
MORE, MIN_MORE_DRAWS = 10, 1000

Recall = Callable[[str, list[str], Callable[[], list[bytes]]], list[bytes]]  # `LockFile.recall`
Add = Callable[[Sequence[Any]], bool]  # takes a case's arguments, and says whether they were new


def build(spec: QuestionSpec, seed: int, recall: Recall) -> Question:
    drawn = _Cases(spec, recall)
    stream = f"{seed} {spec.name}"  # a seed for each question, so that editing one affects no other
    for fixed in sorted(spec.fixed_cases, key=lambda fixed: not fixed.public):
        drawn.add_fixed(fixed)
    for index, strategy in enumerate(spec.random_cases):
        sample = functools.partial(hypothesis_cases.sample, strategy, f"{stream} {index}")
        drawn.add_drawn("random", index, strategy.where, [strategy.origin], sample)
    for index, (make, origin) in enumerate(spec.large_cases):
        large = functools.partial(_large, make, f"{stream} {index}")
        drawn.add_drawn("large", index, location(make), [origin], large)
    # Each misconception's smallest counterexample, from the first strategy.
    for mistake, strategy in itertools.product(spec.misconceptions, spec.random_cases[:1]):
        wrong, origins = mistake.function, [strategy.origin, location(mistake.function)]
        exposes = functools.partial(drawn.is_counterexample, wrong)
        shrink = functools.partial(hypothesis_cases.smallest, strategy, stream, exposes)
        drawn.add_drawn("shrunk", wrong.__name__, strategy.where, origins, shrink)

    cases = tuple(sorted(drawn.cases.values(), key=lambda case: (case.size, not case.public)))
    if not cases:
        raise RubricError(location(spec.reference), f"{spec.name} has no cases")
    return Question(
        spec.name,
        _probe(spec, cases),
        _docstring(spec.reference),
        float(spec.points),
        tuple(spec.signature.parameters),
        cases,
        tuple(_misconception(spec, mistake, cases) for mistake in spec.misconceptions),
        Tolerance(*map(float, spec.tolerance)),
        spec.check.__name__ if spec.check else None,
        float(spec.seconds),
        float(spec.edge_penalty),
        float(spec.slip_penalty),
    )


def more_cases(spec: QuestionSpec, seed: int) -> Question:
    """The question with other cases, and many more, from the same strategies."""
    draws = [r._replace(draws=max(MORE * r.draws, MIN_MORE_DRAWS)) for r in spec.random_cases]
    large = MORE * spec.large_cases
    more = dataclasses.replace(spec, random_cases=draws, large_cases=large, misconceptions=[])
    return build(more, ~seed, lambda name, origins, draw: draw())


def answers(function: Function, question: Question) -> bytes:
    scope = _globals(function)
    return codec.encode([_answer(function, question, case, scope) for case in question.cases])


def passes(
    spec: QuestionSpec, question: Question, function: Function, cases: Sequence[Case]
) -> bool:
    """Whether it passes them all. Calls are timed, since a probe may loop on a wrong answer."""
    with contextlib.suppress(TookTooLong), watchdog(question.seconds) as restart:
        for case in cases:
            restart(None)
            value = _answer(function, question, case, _globals(spec.reference))
            if _difference(spec, codec.decode(case.expected), value, case.arguments):
                return False
        return True
    return False


def _answer(function: Function, question: Question, case: Case, scope: dict[str, Any]) -> Any:
    """What the function gives, when it is called as a student's would be."""
    probe, rule = question.probe, ExactType if question.probe.exact else None
    caller = Caller(_wrapped(function, rule), probe.repeat, probe.forbid)
    return _call(caller, codec.decode_arguments(case.arguments, scope))


def _large(make: Function, seed: str, add: Add) -> None:
    add(make(np.random.default_rng(list(seed.encode()))))


def _probe(spec: QuestionSpec, cases: Sequence[Case]) -> Probe:
    assert spec.probe, "it is packed before its cases are drawn"
    forbid = tuple(map(_as_seen_at_run_time, spec.forbid))
    parts = (part for case in cases for part in leaves(codec.decode(case.expected), ExactType))
    exact = spec.compare is not None and ExactType in map(type, parts)
    return spec.probe._replace(repeat=spec.repeat and int(spec.repeat), forbid=forbid, exact=exact)


class _Cases:
    def __init__(self, spec: QuestionSpec, recall: Recall) -> None:
        self.spec, self._recall = spec, recall
        self.cases: dict[bytes, Case] = {}

    def add_fixed(self, fixed: FixedCase) -> None:
        raises = fixed.expect if isinstance(fixed.expect, type) else None
        source: Source = "example" if fixed.public else "fixed"
        encoded = _encoded(fixed.arguments, fixed.where)
        expected = self._add(encoded, source, fixed.where, raises)
        if fixed.expect is UNSTATED or raises:
            return
        stated = plain(fixed.expect, exact=True)
        if _difference(self.spec, expected, stated, encoded):
            raise RubricError(
                fixed.where,
                f"expect={show.short(stated)}, but the reference gives "
                f"{show.short(expected)} for {show.call(self.spec.name, fixed.arguments)}",
            )

    def add_drawn(
        self,
        source: Source,
        name: object,
        where: str,
        origins: list[str],
        draw: Callable[[Add], None],
    ) -> None:
        """Add the cases that the lock file has under this name, or else those that `draw` gives."""
        new: list[bytes] = []

        def add_if_new(arguments: Sequence[Any]) -> bool:
            encoded = _encoded(arguments, where)
            if is_new := encoded not in self.cases and encoded not in new:
                new.append(encoded)
            return is_new

        def afresh() -> list[bytes]:
            draw(add_if_new)
            return new

        for encoded in self._recall(f"{self.spec.name} {source} {name}", origins, afresh):
            if encoded not in self.cases:
                self._add(encoded, source, where, None)

    def is_counterexample(self, wrong: Function, arguments: Sequence[Any]) -> bool:
        spec, encoded = self.spec, codec.encode(list(arguments))
        if self._edge(encoded):
            return False
        expected, value = (_expected_value(spec, f, encoded) for f in (spec.reference, wrong))
        return type(expected) is not Raised and bool(_difference(spec, expected, value, encoded))

    def _add(self, encoded: bytes, source: Source, where: str, raises: type | None) -> Any:
        spec = self.spec
        arguments, edge = codec.describe_arguments(encoded), self._edge(encoded)
        raises = raises or (edge.raises if edge else None)
        try:
            is_strict = not (spec.check or spec.tolerance.absolute or spec.is_written)
            expected = _expected_value(spec, spec.reference, encoded, raise_if_unsure=is_strict)
            problem = self._problem(expected, raises, encoded)
        except MayBeNoise as unsure:
            problem = str(unsure)
        if problem:
            raise RubricError(
                where, f"for {show.call(spec.name, arguments)}, the reference {problem}"
            )
        if raises:  # any exception of the stated class will do, whichever the reference raises
            expected = Raised((raises.__name__,))
        size = len(show.call(spec.name, arguments, whole=True))
        case = Case(encoded, codec.encode(expected), source, str(edge.name) if edge else None, size)
        self.cases.setdefault(encoded, case)
        return expected

    def _problem(self, expected: Any, raises: type | None, encoded: bytes) -> str | None:
        if type(expected) is Raised:
            if raises and raises.__name__ in expected.kinds:
                return None
            return f"raises {expected.kinds[0]}: {expected.message}"
        if raises:
            return f"should raise {raises.__name__}, but returns {show.short(expected)}"
        if opaque := next((leaf for leaf in leaves(expected) if type(leaf) is Opaque), None):
            return f"returns {opaque.description}, which cannot be compared"
        if self.spec.check and (objection := _difference(self.spec, expected, expected, encoded)):
            return f"fails the question's own check: {objection.expected}"
        return None

    def _edge(self, encoded: bytes) -> Edge | None:
        edges, scope = self.spec.edges, _globals(self.spec.reference)
        return next((e for e in edges if e.holds(*codec.decode_arguments(encoded, scope))), None)


def _encoded(arguments: Sequence[Any], where: str) -> bytes:
    try:
        if not isinstance(arguments, tuple | list):
            raise TypeError("a case's arguments must come as a tuple")
        return codec.encode(list(arguments))
    except TypeError as error:
        raise RubricError(where, str(error)) from None


def _difference(spec: QuestionSpec, expected: Any, value: Any, encoded: bytes) -> Difference | None:
    arguments = codec.decode_arguments(encoded) if spec.check else ()
    return judge(expected, value, spec.tolerance, spec.check, arguments)


def _misconception(
    spec: QuestionSpec, mistake: WrongAnswer, cases: Sequence[Case]
) -> Misconception:
    values = [_expected_value(spec, mistake.function, case.arguments) for case in cases]
    ordinary = [value for value, case in zip(values, cases, strict=True) if case.edge is None]
    if ordinary and all(type(value) is Raised for value in ordinary):
        error = f"{ordinary[0].kinds[0]}: {ordinary[0].message}"
        raise RubricError(location(mistake.function), f"it raises on every case ({error})")
    name, hint = mistake.function.__name__, _docstring(mistake.function)
    return Misconception(name, hint, float(mistake.credit), codec.encode(values))


def _expected_value(
    spec: QuestionSpec, function: Function, encoded: bytes, *, raise_if_unsure: bool = False
) -> Any:
    """What a reference or a misconception gives, under the question's rule and without noise."""
    # A probe that yields has already applied the rule to each value.
    rule = None if spec.probe and spec.probe.has_steps else spec.compare
    call = functools.partial(_call, Caller(_wrapped(function, rule), spec.repeat))
    return without_noise(call, encoded, _globals(spec.reference), raise_if_unsure=raise_if_unsure)


def _wrapped(function: Function, wrap: Function | None) -> Function:
    return function if wrap is None else lambda *arguments: wrap(function(*arguments))


def _globals(function: Function) -> dict[str, Any]:
    """Where the classes of a case's dataclasses and named tuples are defined."""
    return getattr(inspect.unwrap(function), "__globals__", {})


def _call(caller: Caller, arguments: Sequence[Any]) -> Any:
    random.seed(0)  # as for a student's call
    np.random.seed(0)
    return caller.call(arguments)


def _as_seen_at_run_time(forbidden: str) -> str:
    """The name under which its calls are seen: `heapq.heappush` is really `_heapq.heappush`."""
    try:
        target = inspect.unwrap(pkgutil.resolve_name(forbidden))
    except (ImportError, AttributeError, ValueError):
        raise ValueError(f"the forbidden {forbidden} does not exist") from None
    is_visible = inspect.isroutine(target) or inspect.isfunction(target.__init__)
    if not is_visible or not hasattr(target, "__name__"):
        raise ValueError(f"calls of {forbidden} cannot be seen at run time, so do not forbid it")
    owner = getattr(target, "__objclass__", None) or target
    module = owner.__module__ or type(target.__self__).__module__
    return ".".join((module.partition(".")[0], *forbidden.split(".")[1:-1], target.__name__))


def _docstring(function: Function) -> str:
    return " ".join((function.__doc__ or "").split())
