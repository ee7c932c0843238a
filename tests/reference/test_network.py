import csv
import itertools
from fractions import Fraction
from importlib.util import find_spec

import numpy as np
import pytest
from pytest import approx

from reference import network
from reference.lecture import PATIENTS, STATES, STRUCTURE
from solutions.bbn.worlds import world
from tests.support import needs

ILL = {"Pneumonia": "T"}
CYCLE = {"Fever": ["Cough"], "Cough": ["Fever"]}
TABLES = network.learn_network(PATIENTS, STRUCTURE, STATES, 1)


def test_the_lectures_worked_values_come_out():
    assert network.conditional_ml(PATIENTS, "Fever", ILL, STATES)["T"] == approx(0.6)
    assert network.conditional_map(PATIENTS, "Fever", ILL, {"T": 3, "F": 4})["T"] == approx(0.5)
    assert TABLES["Pneumonia"][()]["T"] == float(Fraction(5, 12))


@pytest.mark.parametrize(
    ("symptom", "fifths", "sevenths"),
    [("Paleness", 1, 5), ("Fever", 3, 3), ("Cough", 4, 2), ("HighWBC", 4, 2)],
)
def test_the_lectures_tables_come_out(symptom, fifths, sevenths):
    assert TABLES[symptom]["T",]["T"] == float(Fraction(fifths, 5))
    assert TABLES[symptom]["F",]["T"] == float(Fraction(sevenths, 7))


@pytest.mark.filterwarnings("ignore:builtin type .* has no __module__")  # from pyAgrum's bindings
@pytest.mark.parametrize(("seed", "rows", "alpha"), [(0, 600, 1), (1, 30, 1.5), (2, 5, 4)])
def test_tables_and_joint_probabilities_agree_with_pyagrum(seed, rows, alpha, tmp_path):
    needs(find_spec("pyagrum"), "pyAgrum")
    import pyagrum as gum

    case = world(np.random.default_rng(seed), 5, rows)
    template = gum.BayesNet()
    for variable, states in case.states.items():
        template.add(gum.LabelizedVariable(variable, "", states))
    for variable, parents in case.structure.items():
        template.addArcs([(parent, variable) for parent in parents])
    with (tmp_path / "data.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, case.states, lineterminator="\n")
        writer.writeheader()
        writer.writerows(case.data)
    learner = gum.BNLearner(file.name, template, [])  # no state stands for a missing value
    if alpha > 1:
        learner.useSmoothingPrior(alpha - 1)  # it adds its weight to each count
    oracle = learner.learnParameters(template.dag())

    tables = network.learn_network(case.data, case.structure, case.states, alpha)
    for variable, parents in case.structure.items():
        for key, theta in tables[variable].items():
            expected = oracle.cpt(variable)[dict(zip(parents, key, strict=True))]
            assert [theta[state] for state in case.states[variable]] == approx(list(expected))
    row = oracle.completeInstantiation()
    row.fromdict(case.data[0])
    joint = network.joint_probability(tables, case.structure, case.data[0])
    assert joint == approx(oracle.jointProbability(row))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("alpha", [1, 2.5])
def test_every_distribution_and_the_joint_sum_to_one(seed, alpha):
    case = world(np.random.default_rng(seed), 4, 8)
    tables = network.learn_network(case.data, case.structure, case.states, alpha)
    for table in tables.values():
        assert [sum(theta.values()) for theta in table.values()] == approx([1] * len(table))
    rows = (
        dict(zip(case.states, states, strict=True))
        for states in itertools.product(*case.states.values())
    )
    assert sum(network.joint_probability(tables, case.structure, row) for row in rows) == approx(1)


def test_without_a_matching_row_the_prior_decides():
    well = PATIENTS[:2]
    assert network.conditional_ml(well, "Fever", ILL, STATES) == {"T": 0.5, "F": 0.5}
    assert network.conditional_map(well, "Fever", ILL, {"T": 2, "F": 4}) == {"T": 0.25, "F": 0.75}


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (network.learn_network, (PATIENTS, CYCLE, STATES, 1), "cycle"),
        (network.learn_cpt, (PATIENTS, "Fever", ["Fever"], STATES, 1), "cycle"),
        (network.joint_probability, (TABLES, CYCLE, PATIENTS[0]), "cycle"),
        (network.learn_cpt, (PATIENTS, "Fever", ["Age"], STATES, 1), "unknown variable 'Age'"),
        (network.learn_cpt, (PATIENTS[:1], "Fever", [], STATES, 0.5), "no single mode"),
        (network.select_rows, (PATIENTS, {"Age": "T"}), "unknown variable 'Age'"),
        (network.conditional_ml, (PATIENTS, "Fever", {"Cough": "?"}, STATES), "unknown state"),
        (network.conditional_map, (PATIENTS, "Fever", {}, {"T": 2}), "unknown state 'F'"),
        (network.joint_probability, (TABLES, STRUCTURE, PATIENTS[0] | {"Fever": "?"}), "state"),
    ],
)
def test_input_outside_the_domain_is_refused_with_its_cause(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
