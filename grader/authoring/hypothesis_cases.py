"""Hypothesis as a source of arguments. `kept_cases` holds them steady from then on."""

import contextlib
from collections.abc import Callable
from random import Random
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, strategies
from hypothesis.errors import NoSuchExample

from grader import rubric

SEARCH_DRAWS = 100

Test = Callable[[tuple[Any, ...]], bool]  # of one case's arguments


class _Enough(BaseException):
    """Ends a draw. Hypothesis would take an Exception for a failure, and replay it."""


def sample(random: rubric.Random, seed: str, keep: Test) -> None:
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


def smallest(random: rubric.Random, seed: str, wanted: Test, keep: Test) -> None:
    """Offer the smallest arguments that are wanted, if any can be found."""
    settings = _settings(SEARCH_DRAWS, Phase.generate, Phase.shrink)
    with contextlib.suppress(NoSuchExample):
        keep(hypothesis.find(_strategy(random), wanted, settings=settings, random=Random(seed)))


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
