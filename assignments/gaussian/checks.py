"""How `simulate_variance_ml` is judged: by the centre and the spread of repeated results.

The ML variance of n Gaussian points is σ²/n times a χ² variable with n−1 degrees of freedom. So an
honest result, multiplied by n·trials/σ², is exactly χ² with d = trials·(n−1) degrees of freedom,
and K results are independent. They fail in one of three ways:

1. Their sum, which is χ² with K·d degrees, is implausible. A χ² with d degrees lies below
   d − 2√(dx), or above d + 2√(dx) + 2x, each with probability at most exp(−x) (the Laurent–Massart
   inequality). With exp(−x) = RISK, that is at most 2·RISK.
2. One of them is implausible by the same bounds: at most 2K·RISK.
3. They all lie within a width w. One of the K is the least, and each other one falls within w above
   it with probability at most w·f, where f = 1/√(4π(d−2)) bounds the density (by Stirling's formula
   at the mode). That is at most K·(w·f)^(K−1), and w is chosen to make this RISK.

An honest simulation therefore fails a case with probability at most (2K + 3)·RISK = 3.5e-8, and a
grading of up to 28 cases less than once in a million times.
"""

import math
from typing import Any

REPEATS = 16  # K
RISK = 1e-9

NOT_A_VARIANCE = "Each call should return one finite number, 0 or more."
TOO_STEADY = "Repeated calls agree more closely than averages of that many random samples do."
TOO_SCATTERED = "Some results stray further than averages of that many random samples do."
NO_BIAS = "The results centre on the true variance, but the ML variance does not."
OFF_CENTRE = "The results do not centre on the expectation of the ML variance."


def honest_simulation(results: Any, n: int, sigma: float, trials: int, _rng: object) -> str | None:
    if not (isinstance(results, list) and len(results) > 1 and all(map(_is_variance, results))):
        return NOT_A_VARIANCE
    scaled = [result * n * trials / sigma**2 for result in results]
    k, d = len(scaled), trials * (n - 1)
    least, most = min(scaled), max(scaled)
    if _is_plausible(sum(scaled), k * d):
        if most - least < narrowest_range(k, d):
            return TOO_STEADY
        return None if _is_plausible(least, d) and _is_plausible(most, d) else TOO_SCATTERED
    # The answer has failed. What follows only picks the sentence that helps most.
    if least < d < most:
        return TOO_SCATTERED
    return NO_BIAS if _is_plausible(sum(scaled) * (n - 1) / n, k * d) else OFF_CENTRE


def plausible_range(d: int) -> tuple[float, float]:
    x = -math.log(RISK)
    return d - 2 * math.sqrt(d * x), d + 2 * math.sqrt(d * x) + 2 * x


def narrowest_range(k: int, d: int) -> float:
    return math.pow(RISK / k, 1 / (k - 1)) * math.sqrt(4 * math.pi * (d - 2))


def _is_plausible(chi_squared: float, d: int) -> bool:
    low, high = plausible_range(d)
    return low <= chi_squared <= high


def _is_variance(result: Any) -> bool:
    return type(result) in (int, float) and 0 <= result < 1e100
