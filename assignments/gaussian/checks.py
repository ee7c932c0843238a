"""How `simulate_variance_ml` is judged: by the spread and the centre of repeated results.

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
   s = (K−1)/x, which exceeds 1/3 at both limits x. The factor is below exp(K/(2d)) < 1.05.

An honest simulation therefore fails a case with probability at most 4.1·RISK, and a grading of
three cases less than once in a million times.

What is missed. The spread of K results shows the number of trials only roughly, so half or twice
`trials` usually passes. So may a fixed number in the middle of the range. In 50,000 simulated
gradings, always drawing 1,000 passed 1.7%, 1,500 29%, 2,000 55%, 2,500 27% and 3,000 5%; always
drawing 100, 500, 5,000 or 10,000 never passed. Nor does the check tell a simulation from the closed
form plus noise of the right size.
"""

import math
from typing import Any

REPEATS = 40  # K
RISK = 8e-8

NOT_A_VARIANCE = "Each call should return one finite number above 0."
TOO_STEADY = "Repeated calls agree more closely than averages of `trials` random samples do."
TOO_SCATTERED = "Repeated calls differ more than averages of `trials` random samples do."
NO_BIAS = "The results centre on the true variance, but the ML variance does not."
OFF_CENTRE = "The results do not centre on the expectation of the ML variance."


def honest_simulation(results: Any, n: int, sigma: float, trials: int, _rng: object) -> str | None:
    if not (isinstance(results, list) and len(results) > 1 and all(map(_is_variance, results))):
        return NOT_A_VARIANCE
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
