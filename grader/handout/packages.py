"""From the names that code imports to the names that pip installs."""

import importlib.metadata
import sys
from collections.abc import Iterable


def distributions(packages: Iterable[str]) -> set[str]:
    """`sklearn` gives `scikit-learn`. A package that is not installed here keeps its name."""
    providers = importlib.metadata.packages_distributions()
    outside = set(packages) - sys.stdlib_module_names
    return {provider for name in outside for provider in providers.get(name, [name])}
