"""The statistical check keeps its stated error rate, and still catches what is not a simulation."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import optimize, special, stats

from assignments.gaussian import checks
from assignments.gaussian.checks import RISK
from grader.authoring.cache import load_suite
from grader.authoring.course import SHIPPED, Course
from grader.grading.submission import SubmissionGrader
from grader.records.work import Work
from grader.runtime.cells import Cell

CORNERS = [(2, 500), (10, 500), (2, 5000), (10, 5000)]


def calls(trials):
    return max(3, 10_000 // trials)


def verdicts(n, trials, distort=lambda honest, expected: honest):
    """How often the check says each sentence of results from their exact law, with σ = 3."""
    draws = np.random.default_rng(0).chisquare(trials * (n - 1), (1000, calls(trials) + 2))
    return Counter(
        checks.honest_simulation([row[2:], row[2], row[:2]], n, 3.0, trials, 0)
        for row in distort(9 * draws / (n * trials), 9 * (n - 1) / n).tolist()
    )


def limits(d):
    """The least and the greatest plausible value of a χ² with d degrees."""
    return [
        optimize.bisect(lambda x: checks.is_plausible(x, d) - 0.5, d, end) for end in (0, 30 * d)
    ]


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_the_bound_on_the_centre_holds_for_the_exact_law(n, trials):
    degrees = calls(trials) * trials * (n - 1)
    low, high = limits(degrees)
    assert stats.chi2.cdf(low, degrees) < RISK
    assert stats.chi2.sf(high, degrees) < RISK


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_the_bound_on_the_spread_holds_for_the_exact_law(n, trials):
    k, a = calls(trials), trials * (n - 1) / 2

    def log_dirichlet_integral(a):
        return k * special.gammaln(a) - special.gammaln(k * a) + k * a * math.log(k)

    # exp(t·T) is a product of powers of the results' shares, which follow a Dirichlet law.
    for limit in limits(k - 1):
        s = (k - 1) / limit
        log_expectation = log_dirichlet_integral(s * a) - log_dirichlet_integral(a)
        assert math.exp(log_expectation - (1 - s) / 2 * limit) < 1.05 * RISK


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_honest_results_pass(n, trials):
    assert verdicts(n, trials).keys() == {None}


@pytest.mark.parametrize(("n", "trials"), CORNERS)
def test_the_unbiased_estimator_fails(n, trials):
    found = verdicts(n, trials, lambda honest, _: honest * n / (n - 1))
    assert found.keys() == {checks.NO_BIAS}


@pytest.mark.parametrize("n", [2, 10])
@pytest.mark.parametrize("noise", [0, 1e-6, 0.05])
def test_the_closed_form_fails_even_with_a_little_noise(n, noise):
    found = verdicts(n, 500, lambda honest, expected: expected + noise * (honest - expected))
    assert found.keys() == {checks.TOO_STEADY}


@pytest.fixture(scope="module")
def mark():
    """The mark of a simulation whose samples are this expression."""

    def grade(samples, above=""):
        source = (
            f"import numpy as np\n{above}\ndef simulate_variance_ml(n, sigma, trials, rng):\n"
            f"    return np.var({samples}, axis=1).mean()"
        )
        work = Work("gaussian.py", (Cell(None, source),))
        return grader.grade(work, only=["simulate_variance_ml"]).marks[0]

    with SubmissionGrader(load_suite(Course(SHIPPED), "gaussian")) as grader:
        yield grade


@pytest.mark.parametrize(
    ("samples", "above"),
    [
        (
            "[norm.rvs(0, sigma, n, random_state=rng) for _ in range(trials)]",
            "from scipy.stats import norm",
        ),
        ("sigma * rng.standard_normal((trials, n), dtype='float32')", ""),
        ("rng.spawn(1)[0].normal(0, sigma, (trials, n))", ""),
    ],
)
def test_the_generator_may_be_used_in_any_way(mark, samples, above):
    assert mark(samples, above).score == 2


@pytest.mark.parametrize(
    ("generator", "above", "hint"),
    [
        ("np.random", "", "from the `rng` given"),
        ("np.random.default_rng()", "", "from the `rng` given"),
        ("OWN", "OWN = np.random.default_rng(7)", "from the `rng` given"),
        ("np.random.default_rng(7)", "", "set no seed"),
    ],
)
def test_another_generator_fails(mark, generator, above, hint):
    found = mark(f"{generator}.normal(0, sigma, (trials, n))", above)
    assert found.score == 0
    assert hint in found.hint


@pytest.mark.parametrize("drawn", [100, 500, 1000, 1500, 2000, 5000, 10_000, "min(trials, 3000)"])
def test_another_number_of_trials_fails(mark, drawn):
    found = mark(f"rng.normal(0, sigma, ({drawn}, n))")
    assert found.score == 0
    assert checks.IGNORES_TRIALS in found.failure.problem


@pytest.mark.parametrize("junk", [None, "3", [3.0], True, 0, -1.0, math.nan, math.inf, 10**400, 3j])
def test_junk_gets_a_sentence(junk):
    for yields in (junk, [junk] * 3, [[junk] * 20, junk, [junk] * 2]):
        assert checks.honest_simulation(yields, 4, 2.0, 500, 0) == checks.NOT_A_VARIANCE
