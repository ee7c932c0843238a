"""Drawing arguments with Hypothesis. `lock_file` then keeps them from changing."""

import contextlib
from collections.abc import Callable
from random import Random
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, strategies
from hypothesis.errors import NoSuchExample

from grader.rubric import RandomCases

SEARCH_DRAWS = 100

Predicate = Callable[[tuple[Any, ...]], bool]  # takes one case's arguments


class _Enough(BaseException):
    """Ends a draw. Hypothesis would take an Exception for a failure, and replay it."""


def sample(random: RandomCases, seed: str, keep: Predicate) -> None:
    """Pass arguments to `keep`, which says if they are new, until there are enough new ones.

    A small strategy may have too few, so it gives up after three times as many tries.
    """
    wanted = random.draws

    @hypothesis.seed(seed)
    @_settings(3 * random.draws, Phase.generate)
    @hypothesis.given(_strategy(random))
    def draw(arguments: tuple[Any, ...]) -> None:
        nonlocal wanted
        wanted -= keep(arguments)
        if wanted <= 0:
            raise _Enough

    with contextlib.suppress(_Enough):
        draw()


def smallest(random: RandomCases, seed: str, wanted: Predicate, keep: Predicate) -> None:
    """Pass the smallest arguments that satisfy `wanted` to `keep`, if any can be found."""
    settings = _settings(SEARCH_DRAWS, Phase.generate, Phase.shrink)
    with contextlib.suppress(NoSuchExample):
        keep(hypothesis.find(_strategy(random), wanted, settings=settings, random=Random(seed)))


def _strategy(random: RandomCases) -> strategies.SearchStrategy[tuple[Any, ...]]:
    return strategies.tuples(*random.each) if random.together is None else random.together


def _settings(draws: int, *phases: Phase) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=draws,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
    )
