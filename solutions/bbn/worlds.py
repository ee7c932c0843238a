"""Random networks with data, and the arguments that each question takes from one.

Every order is shuffled, and states share names and parts of names, so that no answer can lean on
an order or a spelling that the assignment does not promise.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from hypothesis import strategies as st
from numpy.random import Generator

from reference import network
from reference.network import Data, Distribution, Network, Prior, Row, States, Structure
from solutions.strategies import generators, sizes

T = TypeVar("T")

VARIABLES = ["Rain", "Rainbow", "Wind", "Sun", "Fog", "ice"]
VOCABULARIES = [["T", "F"], ["no", "none", "low", "Low"], ["0", "1", "10", "2"], ["T", "F", "?"]]


@dataclass(frozen=True)
class World:
    rng: Generator
    states: States
    structure: Structure
    data: Data
    variable: str  # the one that a question asks about
    conditions: int  # the most variables that a `given` names

    def selection(self) -> tuple[Data, Row]:
        return self.data, self._given(self.states)

    def ml_query(self) -> tuple[Data, str, Row, States]:
        return self.data, self.variable, self._given(self._others()), self.states

    def map_query(self) -> tuple[Data, str, Row, Prior]:
        most, places = self.rng.choice([4, 100]), int(self.rng.choice([0, 2]))
        prior = {
            state: max(1.01, round(self.rng.uniform(1, most), places))
            for state in shuffled(self.rng, self.states[self.variable])
        }
        return self.data, self.variable, self._given(self._others()), prior

    def cpt_task(self, alpha: float) -> tuple[Data, str, list[str], States, float]:
        return self.data, self.variable, self.structure[self.variable], self.states, alpha

    def network_task(self, alpha: float) -> tuple[Data, Structure, States, float]:
        return self.data, self.structure, self.states, alpha

    def joint_query(self) -> tuple[Network, Structure, Row]:
        tables = {
            variable: {
                key: self._distribution(variable)
                for key in network.combinations(self.structure[variable], self.states)
            }
            for variable in shuffled(self.rng, self.states)
        }
        return tables, self.structure, self.data[0]

    def _others(self) -> list[str]:
        return [variable for variable in self.states if variable != self.variable]

    def _given(self, variables: Iterable[str]) -> Row:
        """Mostly part of the first row. Only a short table is asked for what it may not hold."""
        stray = len(self.data) < 10 and self.rng.random() < 0.5
        row = draw_rows(self.rng, self.states, 1)[0] if stray else self.data[0]
        chosen = shuffled(self.rng, variables)[: self.conditions]
        return {variable: row[variable] for variable in chosen}

    def _distribution(self, variable: str) -> Distribution:
        states, steps = shuffled(self.rng, self.states[variable]), self.rng.choice([20, 1000])
        shares = self.rng.multinomial(steps, self.rng.dirichlet([2] * len(states))) / steps
        return dict(zip(states, shares.tolist(), strict=True))


def shuffled(rng: Generator, items: Iterable[T]) -> list[T]:
    result = list(items)
    rng.shuffle(result)
    return result


def draw_rows(rng: Generator, states: States, n: int) -> Data:
    """Some rows are the first with one state drawn anew, so that each condition decides a match."""
    columns = {name: rng.choice(states[name], n).tolist() for name in shuffled(rng, states)}
    rows = [{name: column[i] for name, column in columns.items()} for i in range(n)]
    return [
        rows[0] | dict(shuffled(rng, row.items())[:1]) if rng.random() < 0.3 else row
        for row in rows
    ]


def world(rng: Generator, size: int, rows: int, *, fullest: bool = False) -> World:
    """`size` variables. The fullest world has all the states, parents and conditions allowed."""
    order = shuffled(rng, VARIABLES)[:size]
    states, parents = {}, {}
    for place, variable in enumerate(order):
        vocabulary = VOCABULARIES[rng.choice([1, 2] if fullest else [0, 1, 2, 3])]
        states[variable] = shuffled(rng, vocabulary)[: 4 if fullest else rng.choice([2, 2, 3, 4])]
        fan_in = 3 if fullest else rng.choice([0, 1, 1, 1, 2, 2, 3])
        parents[variable] = shuffled(rng, order[:place])[:fan_in]
    structure = {variable: parents[variable] for variable in shuffled(rng, order)}
    states = {variable: states[variable] for variable in shuffled(rng, order)}
    data = draw_rows(rng, states, rows)
    data[-1] = {variable: data[-1][variable] for variable in shuffled(rng, order)}
    conditions = size if fullest else rng.choice([0, 1, 1, 1, 2, 2, 3, size])
    return World(rng, states, structure, data, order[-1], conditions)


def fullest(rng: Generator) -> World:
    return world(rng, 6, 300, fullest=True)


def longest(rng: Generator) -> World:
    return world(rng, 2, 300)


worlds = st.builds(world, generators, st.integers(1, 3) | st.integers(2, 6), sizes(1, 20))
