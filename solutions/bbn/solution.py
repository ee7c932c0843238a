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
    column = [row[variable] for row in select_rows(data, given)]
    if not column:
        return dict.fromkeys(states[variable], 1 / len(states[variable]))
    return {state: column.count(state) / len(column) for state in states[variable]}


def conditional_map(
    data: list[Row], variable: str, given: Row, prior: dict[str, float]
) -> Distribution:
    column = [row[variable] for row in select_rows(data, given)]
    total = sum(prior.values()) + len(column) - len(prior)
    return {state: (alpha + column.count(state) - 1) / total for state, alpha in prior.items()}


def learn_cpt(
    data: list[Row], variable: str, parents: list[str], states: dict[str, list[str]], alpha: float
) -> Table:
    prior = dict.fromkeys(states[variable], alpha)
    table = {}
    for key in itertools.product(*(states[parent] for parent in parents)):
        given = {parent: key[place] for place, parent in enumerate(parents)}
        if alpha == 1:
            table[key] = conditional_ml(data, variable, given, states)
        else:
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
