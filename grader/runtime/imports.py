"""What a submission may import, so that those libraries can be loaded ahead of it.

The patterns take linear time, so they are safe outside the sandbox.
"""

import re

_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +([^\n#;]+)", re.M)
_NEEDS_IPYTHON = re.compile(r"^(?:[ \t]*[%!][%\w]|# %%?\w)|get_ipython\(", re.M)
_IN_A_DEFINITION = re.compile(r"^(?:[ \t@]|def |class |\w+ = lambda\b).*", re.M)


def imported_modules(source: str, *, whole: bool) -> set[str]:
    """For a whole run, every word in the source. Otherwise, the imports that functions seem to use.

    A library that we miss is imported on the student's time, and may not work at all. Marks can be
    lost in a whole run, so there we treat any word as a possible import.
    """
    if whole:
        modules = set(re.findall(r"\w+", source))
        modules |= {"matplotlib"} if "pylab" in modules else set()  # it is part of Matplotlib
        modules |= {"IPython"} if _NEEDS_IPYTHON.search(source) else set()
    else:
        modules = _used_by_functions(source) if "import" in source else set()
    if "numpy" in modules and "random" in source:
        modules.add("numpy.random")
    return modules


def _used_by_functions(source: str) -> set[str]:
    bodies, modules = "\n".join(_IN_A_DEFINITION.findall(source)), set()
    for origin, names in _IMPORT.findall(source):
        for words in map(str.split, names.replace("(", " ").replace(")", " ").split(",")[:50]):
            alias = words[-1] if words else "*"
            if alias == "*" or (alias if origin else f"{alias.split('.')[0]}.") in bodies:
                modules.add(origin or "".join(words[:1]))
    return modules
