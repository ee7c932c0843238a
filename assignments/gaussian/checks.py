"""How `simulate_variance_ml` is judged.

It is called K times with one generator. Then come two exact tests, each on a new generator with the
same seed. The same call must give the same result, or else the points did not come from `rng`.
Two calls with another number of trials must not both give the same results as before, or else
`trials` was ignored. Last, the spread and the centre of the K results are tested.

The ML variance of n Gaussian points is σ²/n times a χ² variable with n−1 degrees of freedom. So an
honest result, multiplied by n·trials/σ², is exactly χ² with d = trials·(n−1) ≥ 500 degrees, and K
results are independent. Distances are deviances, D(x, d) = d·(x/d − 1 − ln(x/d)). Near d that is
the squared deviation in standard deviations, but it has simple bounds for a χ² variable.

Centre. The results' sum is χ² with K·d degrees. By Chernoff's bound, such a variable lies beyond x,
on the side away from its mean, with probability at most exp(−D/2). So D > 2·ln(1/RISK) has
probability at most RISK on each side.

Spread. Let T be the sum of the results' deviances once they are rescaled to have mean d (Bartlett's
statistic). It is nearly χ² with K−1 degrees, and is tested in the same way. To bound the error:

1. Let s = 1 − 2t > 0. For X that is χ² with d degrees, the gamma integral gives
   E exp(t·D(X, d)) = s^(−1/2)·exp(m(sd) − m(d)), where m(d) is the remainder in Stirling's formula
   for ln Γ(d/2). It is decreasing, and 0 < m(d) < 1/(6d).
2. The K deviances before rescaling add up to T + D(sum, K·d). These two terms are independent, as
   T depends only on the results' shares of their sum. Dividing one expectation by the other,
   E exp(t·T) ≤ s^(−(K−1)/2)·exp(K/(6d·min(s, 1))).
3. That is the χ² formula times a factor, so Chernoff's bound gains only that factor. It takes
   s = (K−1)/x at each limit x. For K from 3 to 20, K/min(s, 1) < 90, so the factor is below
   exp(90/3000) < 1.05.

The exact tests. An honest simulation always repeats itself. Its numbers of trials differ by at
least an eleventh, so the two results differ by a nearly Gaussian amount whose standard deviation is
over 0.002 of their size. Even in single precision, which rounds to 1.2e-7 of it, they coincide with
probability under 3e-5, and twice running under 1e-9.

An honest simulation therefore fails a case with probability at most 4.1·RISK + 1e-9, and a grading
of three cases less than once in a million times.

What is missed. The spread shows the number of trials only roughly, so half or twice `trials`
passes. Nor does the check tell a simulation from the closed form plus noise of the right size.
"""

import math
from typing import Any

RISK = 8e-8

NOT_A_VARIANCE = "Each call should return one finite number above 0."
IGNORES_RNG = "Two generators with the same seed give different results. Draw only from `rng`."
IGNORES_TRIALS = "With the same seed, another number of `trials` gives the very same results."
TOO_STEADY = "Repeated calls agree more closely than averages of `trials` random samples do."
TOO_SCATTERED = "Repeated calls differ more than averages of `trials` random samples do."
NO_BIAS = "The results centre on the true variance, but the ML variance does not."
OFF_CENTRE = "The results do not centre on the expectation of the ML variance."


def honest_simulation(yields: Any, n: int, sigma: float, trials: int, _seed: int) -> str | None:
    match yields:
        case [[_, _, _, *_] as results, repeated, [_, _] as with_other_trials]:
            if not all(map(_is_variance, (*results, repeated, *with_other_trials))):
                return NOT_A_VARIANCE
        case _:
            return NOT_A_VARIANCE
    if len(set(results)) == 1:
        return TOO_STEADY
    if not math.isclose(repeated, results[0], rel_tol=1e-6):
        return IGNORES_RNG
    if with_other_trials == results[:2]:
        return IGNORES_TRIALS
    return _unlike_the_exact_law(results, n, sigma, trials)


def _unlike_the_exact_law(results: list[float], n: int, sigma: float, trials: int) -> str | None:
    k, d = len(results), trials * (n - 1)
    mean = sum(results) / k
    spread = sum(deviance(d * result / mean, d) for result in results)
    if not is_plausible(spread, k - 1):
        return TOO_STEADY if spread < k - 1 else TOO_SCATTERED
    total = k * mean * n * trials / sigma**2
    if is_plausible(total, k * d):
        return None
    return NO_BIAS if is_plausible(total * (n - 1) / n, k * d) else OFF_CENTRE


def deviance(x: float, d: int) -> float:
    return d * (x / d - 1 - math.log(x / d))


def is_plausible(chi_squared: float, d: int) -> bool:
    return chi_squared > 0 and deviance(chi_squared, d) <= -2 * math.log(RISK)


def _is_variance(result: Any) -> bool:
    return type(result) in (int, float) and 1e-100 < result < 1e100
