"""Rubric: learning a belief network."""

import math
from collections import Counter

from hypothesis import strategies as st

from grader.rubric import Settings, question
from reference import network
from reference.lecture import PATIENTS, STATES, STRUCTURE
from reference.network import Data, Distribution, Network, Prior, Row, States, Structure, Table
from solutions.bbn.worlds import World, fullest, longest, worlds
from solutions.strategies import decimals

settings = Settings(packages=("numpy", "scipy"))

ILL = {"Pneumonia": "T"}
WEATHER = {"Rain": ["yes", "no"], "Road": ["dry", "wet", "icy"]}
ROADS = {"Road": ["Rain"], "Rain": []}
WET, DRY = {"Rain": "yes", "Road": "wet"}, {"Rain": "no", "Road": "dry"}

alphas = st.just(1.0) | decimals(1, 4) | decimals(1, 100)


def has_gap(data: Data, parents: list[str], states: States) -> bool:
    """Whether some combination of the parents' states matches no row."""
    seen = {tuple(row[parent] for parent in parents) for row in data}
    return len(seen) < len(network.combinations(parents, states))


@question(points=1)
def select_rows(data: Data, given: Row) -> Data:
    """Rows that match."""
    return network.select_rows(data, given)


select_rows.example([WET, DRY, WET], {"Rain": "yes"}, expect=[WET, WET])
select_rows.example(PATIENTS, {"Cough": "F", "Pneumonia": "T"}, expect=[PATIENTS[9]])
select_rows.hidden([WET, DRY], {}, expect=[WET, DRY])
select_rows.hidden([WET, DRY], {"Road": "icy"}, expect=[])
select_rows.random(together=worlds.map(World.selection))
select_rows.large(lambda rng: fullest(rng).selection(), lambda rng: (longest(rng).data, {}))


@select_rows.alternative
def as_subsets(data: Data, given: Row) -> Data:
    return [row for row in data if given.items() <= row.items()]


@select_rows.misconception(credit=0.25)
def any_condition(data: Data, given: Row) -> Data:
    """A row that meets just one condition gets through. How many must it meet?"""
    return [row for row in data if given.items() & row.items()]


@select_rows.misconception(credit=0.25)
def first_condition(data: Data, given: Row) -> Data:
    """Only the first condition has any effect. Do you decide on a row too early?"""
    return network.select_rows(data, dict(list(given.items())[:1]))


@select_rows.misconception(credit=0.5)
def nothing_for_no_conditions(data: Data, given: Row) -> Data:
    """With an empty `given` you select nothing. Which condition does a row fail then?"""
    return network.select_rows(data, given) if given else []


@question(points=2)
def conditional_ml(data: Data, variable: str, given: Row, states: States) -> Distribution:
    """ML estimate of a conditional distribution."""
    return network.conditional_ml(data, variable, given, states)


conditional_ml.example(PATIENTS, "Cough", ILL, STATES, expect={"T": 0.8, "F": 0.2})
conditional_ml.example([WET, DRY], "Road", {}, WEATHER, expect={"dry": 0.5, "wet": 0.5, "icy": 0})
conditional_ml.hidden(PATIENTS, "Fever", ILL, STATES, expect={"T": 0.6, "F": 0.4})
conditional_ml.edge(
    "no matching row",
    lambda data, variable, given, states: not network.select_rows(data, given),
    example=([DRY], "Road", {"Rain": "yes"}, WEATHER),
)
conditional_ml.random(together=worlds.map(World.ml_query))
conditional_ml.large(lambda rng: fullest(rng).ml_query(), lambda rng: longest(rng).ml_query())


@conditional_ml.misconception(credit=0.25)
def joint_for_conditional(data: Data, variable: str, given: Row, states: States) -> Distribution:
    """That is the joint probability, so your values need not sum to 1. Out of which rows?"""
    counts = Counter(row[variable] for row in network.select_rows(data, given))
    return {state: counts[state] / len(data) for state in states[variable]}


@conditional_ml.misconception()
def given_ignored(data: Data, variable: str, given: Row, states: States) -> Distribution:
    """That is the distribution over all the rows. Which of them does `given` leave?"""
    return network.conditional_ml(data, variable, {}, states)


@conditional_ml.misconception(credit=0.5)
def unseen_states_dropped(data: Data, variable: str, given: Row, states: States) -> Distribution:
    """A state that never occurs is missing from your result. Where are all the states listed?"""
    theta = network.conditional_ml(data, variable, given, states)
    return {state: share for state, share in theta.items() if share}


@question(points=2)
def conditional_map(data: Data, variable: str, given: Row, prior: Prior) -> Distribution:
    """MAP estimate of a conditional distribution."""
    return network.conditional_map(data, variable, given, prior)


conditional_map.example(PATIENTS, "Cough", ILL, {"T": 2, "F": 3}, expect={"T": 5 / 8, "F": 3 / 8})
conditional_map.hidden(PATIENTS, "Fever", ILL, {"T": 3, "F": 4}, expect={"T": 0.5, "F": 0.5})
conditional_map.hidden([DRY], "Road", {"Rain": "yes"}, {"dry": 1.01, "wet": 100.0, "icy": 2.5})
conditional_map.hidden([DRY], "Rain", {"Road": "icy"}, {"yes": 1.01, "no": 1.03})
conditional_map.random(together=worlds.map(World.map_query))
conditional_map.large(lambda rng: fullest(rng).map_query(), lambda rng: longest(rng).map_query())


@conditional_map.misconception(credit=0.5)
def posterior_mean(data: Data, variable: str, given: Row, prior: Prior) -> Distribution:
    """That is the posterior's mean. MAP asks where its peak is."""
    raised = {state: alpha + 1 for state, alpha in prior.items()}
    return network.conditional_map(data, variable, given, raised)


@conditional_map.misconception(credit=0.5)
def two_for_k(data: Data, variable: str, given: Row, prior: Prior) -> Distribution:
    """That works for two states only. Where did the 2 in the coin's denominator come from?"""
    column = [row[variable] for row in network.select_rows(data, given)]
    total = sum(prior.values()) + len(column) - 2
    return {state: (alpha + column.count(state) - 1) / total for state, alpha in prior.items()}


@conditional_map.misconception(credit=0.5)
def uniform_without_rows(data: Data, variable: str, given: Row, prior: Prior) -> Distribution:
    """When no row matches, you return the uniform distribution. What do you still know then?"""
    if not network.select_rows(data, given):
        return dict.fromkeys(prior, 1 / len(prior))
    return network.conditional_map(data, variable, given, prior)


@question(points=2)
def learn_cpt(data: Data, variable: str, parents: list[str], states: States, alpha: float) -> Table:
    """One conditional probability table."""
    return network.learn_cpt(data, variable, parents, states, alpha)


learn_cpt.example(PATIENTS, "Cough", ["Pneumonia"], STATES, 2)
learn_cpt.example([WET, DRY, DRY], "Rain", [], WEATHER, 1, expect={(): {"yes": 1 / 3, "no": 2 / 3}})
learn_cpt.hidden([DRY], "Road", ["Rain"], WEATHER, 1.01)
learn_cpt.hidden([WET, DRY], "Road", ["Rain"], WEATHER, 1)
learn_cpt.edge(
    "alpha is 1 and a combination has no row",
    lambda data, variable, parents, states, alpha: alpha == 1 and has_gap(data, parents, states),
    example=([DRY], "Road", ["Rain"], WEATHER, 1),
)
learn_cpt.random(together=st.builds(World.cpt_task, worlds, alphas))
learn_cpt.large(lambda rng: fullest(rng).cpt_task(1.25), lambda rng: longest(rng).cpt_task(100.0))


@learn_cpt.misconception(credit=0.5)
def alpha_as_extra_rows(
    data: Data, variable: str, parents: list[str], states: States, alpha: float
) -> Table:
    """That is the posterior's mean. With alpha equal to 1, the prior should have no effect."""
    return network.learn_cpt(data, variable, parents, states, alpha + 1)


@learn_cpt.misconception(credit=0.5)
def unseen_combinations_dropped(
    data: Data, variable: str, parents: list[str], states: States, alpha: float
) -> Table:
    """Your table has only the combinations that occur. What if a new case shows another?"""
    seen = {tuple(row[parent] for parent in parents) for row in data}
    table = network.learn_cpt(data, variable, parents, states, alpha)
    return {key: theta for key, theta in table.items() if key in seen}


@learn_cpt.misconception(credit=0.5)
def parents_sorted(
    data: Data, variable: str, parents: list[str], states: States, alpha: float
) -> Table:
    """Your keys list the parents alphabetically. Which order does the assignment ask for?"""
    return network.learn_cpt(data, variable, sorted(parents), states, alpha)


@learn_cpt.misconception(credit=0.25)
def alpha_ignored(
    data: Data, variable: str, parents: list[str], states: States, alpha: float
) -> Table:
    """That is the ML table, whatever alpha is. A larger alpha should even out each distribution."""
    return network.learn_cpt(data, variable, parents, states, 1)


@question(points=1)
def learn_network(data: Data, structure: Structure, states: States, alpha: float) -> Network:
    """Every table of a network."""
    return network.learn_network(data, structure, states, alpha)


learn_network.example([WET, DRY, DRY], ROADS, WEATHER, 2)
learn_network.hidden(PATIENTS, STRUCTURE, STATES, 1)
learn_network.edge(
    "alpha is 1 and a combination has no row",
    lambda data, structure, states, alpha: (
        alpha == 1 and any(has_gap(data, parents, states) for parents in structure.values())
    ),
    example=([DRY], ROADS, WEATHER, 1),
)
learn_network.random(together=st.builds(World.network_task, worlds, alphas))
learn_network.large(
    lambda rng: fullest(rng).network_task(1.01), lambda rng: longest(rng).network_task(100.0)
)


@learn_network.misconception(credit=0.5)
def roots_left_out(data: Data, structure: Structure, states: States, alpha: float) -> Network:
    """Some variables have no table. What does a variable without parents need?"""
    children = {variable: parents for variable, parents in structure.items() if parents}
    return network.learn_network(data, children, states, alpha)


@learn_network.misconception(credit=0.25)
def alpha_not_passed(data: Data, structure: Structure, states: States, alpha: float) -> Network:
    """Those are the ML tables, whatever alpha is. Does it reach the code that learns a table?"""
    return network.learn_network(data, structure, states, 1)


@question(points=2)
def joint_probability(tables: Network, structure: Structure, row: Row) -> float:
    """Probability of a whole row."""
    return network.joint_probability(tables, structure, row)


ROAD_TABLES = {
    "Rain": {(): {"yes": 0.2, "no": 0.8}},
    "Road": {
        ("yes",): {"dry": 0.001, "wet": 0.9, "icy": 0.099},
        ("no",): {"dry": 1.0, "wet": 0.0, "icy": 0.0},
    },
}
joint_probability.example(ROAD_TABLES, ROADS, WET, expect=0.18)
joint_probability.hidden(ROAD_TABLES, ROADS, {"Road": "wet", "Rain": "no"}, expect=0)
joint_probability.hidden(ROAD_TABLES, ROADS, {"Road": "dry", "Rain": "yes"}, expect=0.0002)
joint_probability.hidden(
    {variable: {(): {"T": 0.001, "F": 0.999}} for variable in "ABCDEF"},
    {variable: [] for variable in "ABCDEF"},
    dict.fromkeys("ABCDEF", "T"),
    expect=1e-18,
)
joint_probability.random(together=worlds.map(World.joint_query))
joint_probability.large(*[lambda rng: fullest(rng).joint_query()] * 2)


def entries(tables: Network, structure: Structure, row: Row) -> dict[str, float]:
    return {name: network.entry(tables, name, parents, row) for name, parents in structure.items()}


@joint_probability.alternative
def through_logarithms(tables: Network, structure: Structure, row: Row) -> float:
    factors = entries(tables, structure, row).values()
    return math.exp(sum(map(math.log, factors))) if all(factors) else 0


@joint_probability.misconception()
def entries_added(tables: Network, structure: Structure, row: Row) -> float:
    """Your result can exceed 1. How does the chain rule combine the entries?"""
    return sum(entries(tables, structure, row).values())


@joint_probability.misconception(credit=0.25)
def roots_skipped(tables: Network, structure: Structure, row: Row) -> float:
    """The variables without parents have no effect on your result. What is their tables' key?"""
    return math.prod(p for name, p in entries(tables, structure, row).items() if structure[name])


@joint_probability.misconception()
def last_entry_only(tables: Network, structure: Structure, row: Row) -> float:
    """Only the last variable affects your result. Does your loop keep what it has so far?"""
    return list(entries(tables, structure, row).values())[-1]
