"""Model solution: learning a belief network."""

import itertools
import math

Row = dict[str, str]
Distribution = dict[str, float]
Table = dict[tuple[str, ...], Distribution]


def select_rows(data: list[Row], given: Row) -> list[Row]:
    return [row for row in data if all(row[name] == state for name, state in given.items())]


def conditional_ml(
    data: list[Row], variable: str, given: Row, states: dict[str, list[str]]
) -> Distribution:
    return conditional_map(data, variable, given, dict.fromkeys(states[variable], 1))


def conditional_map(
    data: list[Row], variable: str, given: Row, prior: dict[str, float]
) -> Distribution:
    column = [row[variable] for row in select_rows(data, given)]
    weights = {state: alpha + column.count(state) - 1 for state, alpha in prior.items()}
    total = sum(weights.values())
    if total == 0:  # no matching row, and a flat prior
        return dict.fromkeys(prior, 1 / len(prior))
    return {state: weight / total for state, weight in weights.items()}


def learn_cpt(
    data: list[Row], variable: str, parents: list[str], states: dict[str, list[str]], alpha: float
) -> Table:
    prior = dict.fromkeys(states[variable], alpha)
    table = {}
    for key in itertools.product(*(states[parent] for parent in parents)):
        given = {parent: key[place] for place, parent in enumerate(parents)}
        table[key] = conditional_map(data, variable, given, prior)
    return table


def learn_network(
    data: list[Row], structure: dict[str, list[str]], states: dict[str, list[str]], alpha: float
) -> dict[str, Table]:
    return {
        variable: learn_cpt(data, variable, parents, states, alpha)
        for variable, parents in structure.items()
    }


def joint_probability(tables: dict[str, Table], structure: dict[str, list[str]], row: Row) -> float:
    return math.prod(
        tables[variable][tuple(row[parent] for parent in parents)][row[variable]]
        for variable, parents in structure.items()
    )
