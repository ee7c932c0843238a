"""Random networks with data that has gaps, and the arguments that each question takes from one.

Every order is shuffled and variables share states' names, so that no answer can lean on either.
"""

import graphlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from numpy.random import Generator

from reference import gaps
from reference.gaps import Tables
from reference.network import States, Structure
from solutions.bbn.worlds import VARIABLES, VOCABULARIES, shuffled
from solutions.strategies import generators, sizes

ALLOWED = 0.005  # how far from its limit an entry may be when EM stops


@dataclass(frozen=True)
class World:
    rng: Generator
    states: States
    structure: Structure
    data: pd.DataFrame

    def alone(self) -> tuple[pd.DataFrame]:
        return (self.data,)

    def with_tables(self) -> tuple[pd.DataFrame, Tables]:
        return self.data, self._tables(self.structure)

    def with_structure(self) -> tuple[pd.DataFrame, Structure]:
        return self.data, self.structure

    def counting_task(self) -> tuple[pd.DataFrame, str, list[str]]:
        rows = sample(self.rng, self.states, self.structure, len(self.data), lost=0)
        rows["weight"] = self.rng.uniform(-0.1, 1.1, len(rows)).clip(0, 1).round(2)
        variable = max(self.structure, key=lambda name: len(self.structure[name]))
        return rows[shuffled(self.rng, rows)], variable, self.structure[variable]

    def with_models(self, count: int) -> tuple[pd.DataFrame, dict[str, Tables]]:
        names = shuffled(self.rng, ["chain", "Naive", "dense", "mine"])[:count]
        return self.data, {name: self._tables(wiring(self.rng, [*self.states])) for name in names}

    def settles_soon(self) -> bool:
        """Whether the stub's two stopping rules end well within what is allowed."""
        limit = gaps.em(self.data, self.structure)
        for stop in ({"steps": 20}, {"until": 0.001}):
            early = gaps.em(self.data, self.structure, **stop)
            if any(np.abs(early[v].array - limit[v].array).max() > ALLOWED / 2 for v in limit):
                return False
        return True

    def _tables(self, structure: Structure) -> Tables:
        return {name: self._table([*parents, name]) for name, parents in structure.items()}

    def _table(self, family: list[str]) -> pd.Series:
        keys = list(itertools.product(*(self.states[name] for name in family)))
        k, steps = len(self.states[family[-1]]), self.rng.choice([20, 1000])
        shares = self.rng.multinomial(steps - k, self.rng.dirichlet([1] * k, len(keys) // k)) + 1
        index = pd.MultiIndex.from_tuples(keys, names=family)
        table = pd.Series(
            shares.ravel() / steps, index if family[1:] else index.get_level_values(0)
        )
        return table.iloc[self.rng.permutation(len(table))]


def wiring(rng: Generator, variables: list[str], *, fullest: bool = False) -> Structure:
    order = shuffled(rng, variables)
    parents = {
        name: shuffled(rng, order[:place])[: 2 if fullest else rng.choice([0, 1, 1, 1, 2])]
        for place, name in enumerate(order)
    }
    return {name: parents[name] for name in shuffled(rng, order)}


def sample(
    rng: Generator, states: States, structure: Structure, n: int, lost: float
) -> pd.DataFrame:
    """Rows in which children mostly follow their parents, so that the gaps can be guessed."""
    codes: dict[str, np.ndarray] = {}
    for name in graphlib.TopologicalSorter(structure).static_order():
        noise = rng.integers(len(states[name]), size=n)
        inherited = sum(codes[parent] for parent in structure[name]) % len(states[name])
        codes[name] = np.where(rng.random(n) < 0.6, inherited, noise)
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(np.where(rng.random(n) < lost, -1, codes[name]), names)
            for name, names in states.items()
        }
    )


def world(rng: Generator, size: int, rows: int, lost: float, *, fullest: bool = False) -> World:
    """`size` variables, of whose values the share `lost` is missing on average."""
    states = {
        name: shuffled(rng, VOCABULARIES[rng.choice([1, 2])])[
            : 3 if fullest else rng.choice([2, 2, 3])
        ]
        for name in shuffled(rng, VARIABLES)[:size]
    }
    structure = wiring(rng, [*states], fullest=fullest)
    return World(rng, states, structure, sample(rng, states, structure, rows, lost))


def fullest(rng: Generator) -> World:
    return world(rng, 5, 60, 0.15, fullest=True)


def smallest(rng: Generator, rows: int = 1) -> World:
    return world(rng, 1, rows, 0.2)


def settling(rng: Generator, make: Callable[[Generator], World]) -> World:
    return next(filter(World.settles_soon, map(make, itertools.repeat(rng))))


worlds = st.builds(
    world, generators, st.integers(2, 4), sizes(1, 20), st.sampled_from([0.3, 0.1, 0.6])
)
