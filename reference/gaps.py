"""A belief network learnt by EM from rows with gaps, and a score for choosing its structure.

`data` has one categorical column for each variable. A table is a Series of P(variable | parents)
whose index has a named level for each parent and then one for the variable. The work is done on
the array of every full row's probability, which has one axis for each column.
"""

import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from reference.domain import Array, require
from reference.network import Structure

Tables = dict[str, pd.Series]
Arrays = dict[tuple[str, ...], Array]  # each table, by its parents and then its variable

PRIOR_COUNT = 2  # of every state, so a MAP estimate adds 1 to each count
CONVERGED = 1e-10

einsum: Callable[..., Array] = np.einsum  # its stubs lack the form that lists axes by number


def completions(data: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """Every way to fill each row's gaps, weighted by its probability given the rest of the row."""
    joint = _joint(data, _arrays(data, tables))
    row, *codes = np.nonzero(matches := _matches(data))
    filled = {
        name: pd.Categorical.from_codes(column, dtype=data[name].dtype)
        for name, column in zip(data, codes, strict=True)
    }
    weights = joint[tuple(codes)] / _evidence(matches, joint)[row]
    return pd.DataFrame(filled | {"weight": weights})


def weighted_table(
    rows: pd.DataFrame, variable: str, parents: list[str], alpha: float = PRIOR_COUNT
) -> pd.Series:
    """The MAP table, where each full row counts for its weight."""
    family = [*parents, variable]
    require(not rows[family].isna().any(axis=None), "the rows must have no gaps")
    counts = np.zeros(_shape(rows, tuple(family)))
    np.add.at(counts, tuple(rows[name].cat.codes for name in family), rows["weight"])
    return _labelled(rows, family, _normalised(counts + (alpha - 1)))


def log_likelihood(data: pd.DataFrame, tables: Tables) -> float:
    """The log-probability of what was seen: each row's gaps are summed over."""
    return float(np.log(_evidence(_matches(data), _joint(data, _arrays(data, tables)))).sum())


def em(
    data: pd.DataFrame, structure: Structure, *, steps: int = 10_000, until: float = CONVERGED
) -> Tables:
    """EM from uniform tables, for `steps` steps or until no entry moves by more than `until`."""
    families = [(*parents, variable) for variable, parents in structure.items()]
    arrays = {family: _normalised(np.ones(_shape(data, family))) for family in families}
    matches, columns = _matches(data), list(data)
    for _ in range(steps):
        joint, before = _joint(data, arrays), arrays
        counts = joint * np.tensordot(1 / _evidence(matches, joint), matches, axes=1)
        arrays = {
            family: _normalised(
                einsum(counts, range(joint.ndim), [*map(columns.index, family)]) + (PRIOR_COUNT - 1)
            )
            for family in families
        }
        if max(np.abs(arrays[family] - before[family]).max() for family in families) <= until:
            break
    return {family[-1]: _labelled(data, [*family], array) for family, array in arrays.items()}


def free_parameters(data: pd.DataFrame, tables: Tables) -> int:
    """Each line of a table sums to 1, so its last entry is not free."""
    return sum(len(table) - len(table) // len(_states(data, v)) for v, table in tables.items())


def ranking(data: pd.DataFrame, models: dict[str, Tables]) -> pd.DataFrame:
    """Each model's BIC score, log-likelihood − (free parameters / 2) · log N, the best first."""
    require(len(data), "there is no score without data")
    fits = np.array([log_likelihood(data, tables) for tables in models.values()])
    sizes = np.array([free_parameters(data, tables) for tables in models.values()])
    scores = fits - sizes / 2 * math.log(len(data))
    columns = {"log_likelihood": fits, "parameters": sizes, "score": scores}
    return pd.DataFrame(columns, index=list(models)).sort_values("score", ascending=False)


def _arrays(data: pd.DataFrame, tables: Tables) -> Arrays:
    require(set(tables) == set(data), "there must be one table for each column")
    arrays = {}
    for table in tables.values():
        family = tuple(map(str, table.index.names))
        entries = dict(zip(_keys(table.index), table.tolist(), strict=True))
        keys = itertools.product(*(_states(data, name) for name in family))
        arrays[family] = np.reshape([entries[key] for key in keys], _shape(data, family))
    return arrays


def _keys(index: pd.Index) -> Iterator[tuple[str, ...]]:
    return (key if isinstance(key, tuple) else (key,) for key in index)


def _joint(data: pd.DataFrame, arrays: Arrays) -> Array:
    columns = list(data)
    factors = [(array, [*map(columns.index, family)]) for family, array in arrays.items()]
    return einsum(*itertools.chain(*factors), range(len(columns)))


def _matches(data: pd.DataFrame) -> Array:
    """For each row, 1 at every full row that agrees with it, and 0 elsewhere."""
    matches = np.zeros((len(data), *_shape(data, tuple(data))))
    codes = np.column_stack([data[name].array.codes for name in data])
    for match, row in zip(matches, codes.tolist(), strict=True):
        match[tuple(slice(None) if code < 0 else code for code in row)] = 1
    return matches


def _evidence(matches: Array, joint: Array) -> Array:
    evidence = np.tensordot(matches, joint, axes=joint.ndim)
    require(evidence.all(), "the tables make a row impossible")
    return evidence


def _normalised(counts: Array) -> Array:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def _labelled(data: pd.DataFrame, family: list[str], array: Array) -> pd.Series:
    index = pd.MultiIndex.from_product([_states(data, name) for name in family], names=family)
    return pd.Series(array.ravel(), index if len(family) > 1 else index.get_level_values(0))


def _shape(data: pd.DataFrame, family: tuple[str, ...]) -> list[int]:
    return [len(_states(data, name)) for name in family]


def _states(data: pd.DataFrame, variable: str) -> list[str]:
    require(variable in data, f"unknown variable {variable!r}")
    return list(data[variable].dtype.categories)
