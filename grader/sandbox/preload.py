"""Which modules a fork server imports ahead of its children.

A server imports before it is confined, so a submission's imports only pick from what is named here
and what the assignment declares.
"""

import importlib.util
from collections.abc import Collection

ALWAYS = ("collections", "decimal", "fractions", "itertools", "math", "statistics", "typing")

_SKLEARN = "cluster ensemble linear_model metrics model_selection neighbors preprocessing tree"
# What to import for each package. Entries name the packages that they bring along, so that
# submissions with nearly the same imports share a server.
_WELL_KNOWN = {
    **dict.fromkeys(("IPython", "duckdb", "psutil", "sympy"), ()),
    "matplotlib": ("matplotlib.pyplot",),
    "pandas": ("pandas", "matplotlib"),  # for `DataFrame.plot`
    "scipy": ("scipy.special", "scipy.stats"),
    "seaborn": ("seaborn", "matplotlib", "pandas", "scipy"),
    "sklearn": ("scipy", *(f"sklearn.{part}" for part in _SKLEARN.split())),
    "statsmodels": ("statsmodels.api", "statsmodels.formula.api", "pandas", "scipy"),
}


class Preloads:
    def __init__(self, declared: Collection[str]) -> None:
        self._choices = {name: _modules(name) for name in {*_WELL_KNOWN, *declared} - {"numpy"}}

    def for_imports(self, modules: Collection[str]) -> frozenset[str]:
        """What to preload. It ignores earlier calls, so no grade depends on who came before."""
        packages = {module.partition(".")[0] for module in modules}
        if heavy := [part for name in packages for part in self._choices.get(name, ())]:
            return frozenset(("numpy.random", *heavy))
        if "numpy.random" in modules:
            return frozenset({"numpy.random"})
        return frozenset(packages & {"numpy"})


def _modules(package: str) -> set[str]:
    if importlib.util.find_spec(package) is None:
        return set()
    modules = {package}
    for part in _WELL_KNOWN.get(package, ()):
        modules |= _modules(part) if part in _WELL_KNOWN and part != package else {part}
    return modules
