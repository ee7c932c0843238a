"""Model solution: learning from data with gaps."""

import itertools
import math
import operator
from collections.abc import Iterator

import numpy as np
import pandas as pd

Tables = dict[str, pd.Series]


def gap_shares(data: pd.DataFrame) -> pd.Series:
    return data.isna().mean()


def _joints(data: pd.DataFrame, tables: Tables) -> Iterator[dict[tuple[str, ...], float]]:
    """For each row: the probability of each of its completions."""
    columns = list(data)
    states = {variable: list(data[variable].cat.categories) for variable in columns}
    factors = [
        (operator.itemgetter(*map(columns.index, table.index.names)), table.to_dict())
        for table in tables.values()
    ]
    for row in data.to_dict("records"):
        options = [states[name] if pd.isna(seen) else [seen] for name, seen in row.items()]
        yield {
            full: math.prod(entries[key_of(full)] for key_of, entries in factors)
            for full in itertools.product(*options)
        }


def log_likelihood(data: pd.DataFrame, tables: Tables) -> float:
    return sum(math.log(sum(joint.values())) for joint in _joints(data, tables))


def completions(data: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    rows = []
    for joint in _joints(data, tables):
        evidence = sum(joint.values())
        rows += [(*full, probability / evidence) for full, probability in joint.items()]
    return pd.DataFrame(rows, columns=[*data, "weight"]).astype(data.dtypes)


def weighted_table(rows: pd.DataFrame, variable: str, parents: list[str]) -> pd.Series:
    family = [*parents, variable]
    columns = [rows[name].array for name in family]
    counts = np.ones([len(column.categories) for column in columns])
    np.add.at(counts, tuple(column.codes for column in columns), rows["weight"].to_numpy())
    index = pd.MultiIndex.from_product([column.categories for column in columns], names=family)
    table = pd.Series((counts / counts.sum(axis=-1, keepdims=True)).ravel(), index)
    return table if parents else table.set_axis(index.get_level_values(variable))


def em(data: pd.DataFrame, structure: dict[str, list[str]]) -> Tables:
    rows = data.dropna().assign(weight=0)  # with no weight, the prior makes the tables uniform
    for _ in range(25):
        tables = {name: weighted_table(rows, name, parents) for name, parents in structure.items()}
        rows = completions(data, tables)
    return tables


def ranking(data: pd.DataFrame, models: dict[str, Tables]) -> pd.DataFrame:
    rows = {}
    for name, tables in models.items():
        fit, free = log_likelihood(data, tables), 0.0
        for variable, table in tables.items():
            k = len(data[variable].cat.categories)
            free += len(table) / k * (k - 1)
        score = fit - free / 2 * math.log(len(data))
        rows[name] = {"log_likelihood": fit, "parameters": free, "score": score}
    return pd.DataFrame.from_dict(rows, orient="index").sort_values("score", ascending=False)
