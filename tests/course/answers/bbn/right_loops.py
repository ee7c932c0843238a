"""Synthetic and right: plain loops, with ML and MAP written apart."""


def select_rows(data, given):
    rows = []
    for row in data:
        for name in given:
            if row[name] != given[name]:
                break
        else:
            rows.append(dict(row))
    return rows


def conditional_ml(data, variable, given, states):
    rows = select_rows(data, given)
    if not rows:
        return {state: 1 / len(states[variable]) for state in states[variable]}
    result = dict.fromkeys(sorted(states[variable]), 0)
    for row in rows:
        result[row[variable]] += 1 / len(rows)
    return result


def conditional_map(data, variable, given, prior):
    for row in select_rows(data, given):
        prior[row[variable]] += 1
    return {state: (prior[state] - 1) / (sum(prior.values()) - len(prior)) for state in prior}


def learn_cpt(data, variable, parents, states, alpha):
    keys = [()]
    for parent in parents:
        keys = [(*key, state) for state in states[parent] for key in keys]
    table = {}
    for key in keys:
        given = dict(zip(parents, key, strict=True))
        if alpha == 1:
            table[key] = conditional_ml(data, variable, given, states)
        else:
            prior = dict.fromkeys(states[variable], alpha)
            table[key] = conditional_map(data, variable, given, prior)
    return table


def learn_network(data, structure, states, alpha):
    return {name: learn_cpt(data, name, structure[name], states, alpha) for name in states}


def joint_probability(tables, structure, row):
    product = 1
    for name, state in row.items():
        product *= tables[name][tuple(map(row.get, structure[name]))][state]
    return product
