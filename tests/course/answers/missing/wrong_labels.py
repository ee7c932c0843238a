"""Synthetic and wrong: each answer has right numbers under wrong labels."""

import itertools
import math

import pandas as pd


def gap_shares(data):
    return pd.Series(data.isna().mean().to_numpy(), sorted(data))


def ways(data, tables):
    entries = [(t.index.names, dict(zip(sorted(t.index), t, strict=True))) for t in tables.values()]
    for row in data.to_dict("records"):
        fulls = [row]
        for name in row:
            if pd.isna(row[name]):
                fulls = [f | {name: s} for s in data[name].cat.categories for f in fulls]
        joint = []
        for full in fulls:
            p = 1
            for names, table in entries:
                key = tuple(full[name] for name in names)
                p *= table[key] if key in table else table[key[0]]
            joint.append(full | {"weight": p})
        yield joint, sum(full["weight"] for full in joint)


def log_likelihood(data, tables):
    return sum(math.log(total) for _, total in ways(data, tables))


def completions(data, tables):
    rows = [f | {"weight": f["weight"] / total} for fs, total in ways(data, tables) for f in fs]
    return pd.DataFrame(rows)


def weighted_table(rows, variable, parents):
    family = [*parents, variable]
    counts = dict.fromkeys(itertools.product(*(rows[n].cat.categories for n in family)), 1)
    for *key, weight in zip(*(rows[name].tolist() for name in [*family, "weight"]), strict=True):
        counts[tuple(key)] += weight
    table = {k: c / sum(counts[o] for o in counts if o[:-1] == k[:-1]) for k, c in counts.items()}
    return pd.Series(table.values(), pd.MultiIndex.from_tuples(sorted(table), names=family))


def em(data, structure):
    rows = data.dropna().assign(weight=0)
    for _ in range(20):
        tables = {name: weighted_table(rows, name, parents) for name, parents in structure.items()}
        rows = completions(data, tables).astype(data.dtypes)
    return dict(zip(data, tables.values(), strict=True))


def ranking(data, models):
    rows = []
    for name, tables in models.items():
        d = 0
        for table in tables.values():
            *parents, k = (len(data[level].cat.categories) for level in table.index.names)
            d += math.prod(parents) * (k - 1)
        fit = log_likelihood(data, tables)
        rows.append((fit - math.log(len(data) ** (d / 2)), name, d, fit))
    columns = ["score", "name", "parameters", "log_likelihood"]
    scores = pd.DataFrame(sorted(rows, reverse=True), columns=columns)
    return scores.drop(columns="name").set_axis(list(models))
