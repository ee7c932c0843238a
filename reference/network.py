"""A belief network of fixed structure, learnt from complete rows. Each distribution is a die."""

import graphlib
import itertools
import math
from collections.abc import Mapping
from typing import TypeVar

from reference import die
from reference.domain import require

Row = dict[str, str]  # variable: its state
Data = list[Row]
States = dict[str, list[str]]  # variable: all of its states
Structure = dict[str, list[str]]  # variable: its parents
Distribution = dict[str, float]  # state: its probability
Prior = dict[str, float]  # state: its prior count
Table = dict[tuple[str, ...], Distribution]  # the parents' states: a distribution
Network = dict[str, Table]

AnswerKey = TypeVar("AnswerKey")
Value = TypeVar("Value")


def select_rows(data: Data, given: Row) -> Data:
    """The rows that agree with all of `given`, in order."""
    for variable, state in given.items():
        data = [row for row in data if _look_up(row, variable, "variable") == state]
    return list(data)


def conditional_map(data: Data, variable: str, given: Row, prior: Prior) -> Distribution:
    """Keep the rows that match, keep the variable's column, and estimate as for a die.

    With no such row and a flat prior, every distribution is a mode. The uniform one is returned.
    """
    require(prior, f"{variable!r} has no states")
    sides = {state: side for side, state in enumerate(prior)}
    column = [_look_up(row, variable, "variable") for row in select_rows(data, given)]
    if not column and set(prior.values()) == {1}:
        return dict.fromkeys(prior, 1 / len(prior))
    counts = die.count([_look_up(sides, state, "state") for state in column], len(sides))
    theta = die.map_estimate(counts, list(prior.values()))
    return dict(zip(prior, theta.tolist(), strict=True))


def conditional_ml(data: Data, variable: str, given: Row, states: States) -> Distribution:
    """ML is MAP under a flat prior."""
    _require_known([*data, given], states)
    return conditional_map(data, variable, given, _even_prior(variable, states, 1))


def combinations(parents: list[str], states: States) -> list[tuple[str, ...]]:
    """The keys of a table: every way to give each parent a state."""
    return list(itertools.product(*(_look_up(states, parent, "variable") for parent in parents)))


def learn_cpt(data: Data, variable: str, parents: list[str], states: States, alpha: float) -> Table:
    """One MAP estimate for each combination of the parents' states."""
    _require_acyclic({variable: parents})
    _require_known(data, states)
    prior = _even_prior(variable, states, alpha)
    return {
        key: conditional_map(data, variable, dict(zip(parents, key, strict=True)), prior)
        for key in combinations(parents, states)
    }


def learn_network(data: Data, structure: Structure, states: States, alpha: float) -> Network:
    """The posterior is a product with one factor for each table, so each is learnt alone."""
    _require_acyclic(structure)
    return {
        variable: learn_cpt(data, variable, parents, states, alpha)
        for variable, parents in structure.items()
    }


def entry(tables: Network, variable: str, parents: list[str], row: Row) -> float:
    """P(variable | parents), with each in the state that `row` gives it."""
    key = tuple(_look_up(row, parent, "variable") for parent in parents)
    distribution = _look_up(_look_up(tables, variable, "variable"), key, "states")
    return _look_up(distribution, _look_up(row, variable, "variable"), "state")


def joint_probability(tables: Network, structure: Structure, row: Row) -> float:
    """The product of one entry for each variable."""
    _require_acyclic(structure)
    return math.prod(entry(tables, *family, row) for family in structure.items())


def _even_prior(variable: str, states: States, alpha: float) -> Prior:
    return dict.fromkeys(_look_up(states, variable, "variable"), alpha)


def _look_up(mapping: Mapping[AnswerKey, Value], key: AnswerKey, what: str) -> Value:
    if key not in mapping:
        raise ValueError(f"unknown {what} {key!r}")
    return mapping[key]


def _require_known(data: Data, states: States) -> None:
    for variable, state in sorted({item for row in data for item in row.items()}):
        known = _look_up(states, variable, "variable")
        require(state in known, f"unknown state {state!r} of {variable!r}")


def _require_acyclic(structure: Structure) -> None:
    try:
        graphlib.TopologicalSorter(structure).prepare()
    except graphlib.CycleError as error:
        raise ValueError(f"the structure has a cycle: {' -> '.join(error.args[1])}") from None
