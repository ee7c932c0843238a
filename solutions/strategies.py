"""Hypothesis strategies that the rubrics share.

Data is expanded from a drawn size and a drawn seed. That is far quicker than a draw for each item,
and a failing case still shrinks to a small one.
"""

import numpy as np
from hypothesis import strategies as st

generators = st.integers(0, 2**32).map(np.random.default_rng)


def sizes(least: int, most: int) -> st.SearchStrategy[int]:
    """Half of them are small enough to work through on paper."""
    return st.integers(least, least + 5) | st.integers(least, most)


def decimals(low: float, high: float, *, places: int = 2) -> st.SearchStrategy[float]:
    """Numbers from `low` to `high`: round ones, ones that use every place, and both ends."""

    def with_places(places: int) -> st.SearchStrategy[float]:
        scale: int = 10**places
        steps = st.integers(int(np.ceil(round(low * scale, 6))), int(round(high * scale, 6)))
        return steps.map(lambda step: step / scale)

    rounded = with_places(0 if high > 1 else 1)
    return rounded | with_places(places) | st.sampled_from([float(low), float(high)])


def prior_counts(least: float) -> st.SearchStrategy[float]:
    """Up to 100, but often weak, where the data and a slip of ±1 matter most."""
    return decimals(least, 4) | decimals(least, 100)
