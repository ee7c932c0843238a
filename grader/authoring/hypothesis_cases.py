"""Hypothesis as a source of arguments: the same ones for the same seed, in any process."""

import contextlib
from collections.abc import Callable
from random import Random
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, strategies
from hypothesis.errors import NoSuchExample
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from grader import rubric

SEARCH_DRAWS = 100

# Hypothesis mixes in constants from every imported module outside site-packages, and has no setting
# against it. Editing a hint, or installing the grader another way, must not change the cases.
_NO_CONSTANTS = Constants()
providers._get_local_constants = lambda: _NO_CONSTANTS


class _Enough(BaseException):
    """Ends a draw. Hypothesis would take an Exception for a failure, and replay it."""


def sample(random: rubric.Random, seed: str, keep: Callable[[tuple[Any, ...]], bool]) -> None:
    """Offer arguments until `keep` has found enough of them new, or new ones have become rare."""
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


def smallest(
    random: rubric.Random, seed: str, wanted: Callable[[tuple[Any, ...]], bool]
) -> tuple[Any, ...] | None:
    settings = _settings(SEARCH_DRAWS, Phase.generate, Phase.shrink)
    try:
        return hypothesis.find(_strategy(random), wanted, settings=settings, random=Random(seed))
    except NoSuchExample:
        return None


def _strategy(random: rubric.Random) -> strategies.SearchStrategy[tuple[Any, ...]]:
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
