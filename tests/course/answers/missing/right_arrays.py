"""Synthetic and right: masks over the list of all full rows, with a warm start for EM."""

import numpy as np
import pandas as pd


def gap_shares(data):
    return 1 - data.notna().mean()


def product(data, names):
    return pd.MultiIndex.from_product([data[name].cat.categories for name in names], names=names)


def masked(data, tables):
    full = product(data, list(data)).to_frame(index=False).astype(data.dtypes)
    joint = np.ones((len(data), len(full)))
    for name, table in tables.items():
        keys = full.set_index(list(table.index.names)).index
        seen = data[name].cat.codes.to_numpy()[:, None]
        joint *= table.reindex(keys).to_numpy() * (
            (seen < 0) | (seen == full[name].cat.codes.to_numpy())
        )
    return full, joint


def log_likelihood(data, tables):
    return np.log(masked(data, tables)[1].sum(axis=1)).sum()


def completions(data, tables):
    full, joint = masked(data, tables)
    weights = (joint / joint.sum(axis=1, keepdims=True)).T
    return full.iloc[weights.nonzero()[0]].assign(weight=weights[weights > 0])


def weighted_table(rows, variable, parents):
    index = product(rows, [*parents, variable])
    cells = np.ravel_multi_index([rows[name].cat.codes for name in index.names], index.levshape)
    counts = np.bincount(cells, rows["weight"], len(index)).reshape(-1, index.levshape[-1]) + 1
    return pd.Series((counts.T / counts.sum(axis=1)).T.ravel(), index, name="p")


def em(data, structure):
    def learn(rows):
        tables = {name: weighted_table(rows, name, parents) for name, parents in structure.items()}
        return {
            v: t if structure[v] else t.reset_index(v).set_index(v)["p"] for v, t in tables.items()
        }

    tables, moved = learn(data.dropna().assign(weight=1.0)), 1
    while moved > 1e-4:
        before, tables = tables, learn(completions(data, tables))
        moved = max(np.abs(tables[v].to_numpy() - before[v].to_numpy()).max() for v in tables)
    return tables


def ranking(data, models):
    scores = {}
    for name, tables in models.items():
        fit, d = log_likelihood(data, tables), sum(round(len(t) - t.sum()) for t in tables.values())
        scores[name] = {
            "score": fit - d * np.log(len(data)) / 2,
            "log_likelihood": fit,
            "parameters": d,
        }
    return pd.DataFrame(scores).T.sort_values("score")[::-1]
