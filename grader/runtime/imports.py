"""What a submission seems to import, so that those libraries can be loaded ahead of it.

Only speed depends on this. The patterns take linear time, so they are safe outside the sandbox.
"""

import re

_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +([^\n#;]+)", re.M)
_NEEDS_IPYTHON = re.compile(r"^(?:[ \t]*[%!][%\w]|# %%?\w)|get_ipython\(", re.M)
_INDENTED = re.compile(r"^[ \t].*", re.M)


def imported_modules(source: str, *, whole: bool) -> set[str]:
    """For a whole run, all of them. Otherwise those that the bodies of functions seem to use."""
    if "import" not in source:
        return {"IPython"} if whole and _NEEDS_IPYTHON.search(source) else set()
    bodies = "" if whole else "\n".join(_INDENTED.findall(source))
    modules = set()
    for origin, names in _IMPORT.findall(source):
        for words in map(str.split, names.replace("(", " ").replace(")", " ").split(",")[:50]):
            alias = words[-1] if words else "*"
            if whole or alias == "*" or (alias if origin else f"{alias.split('.')[0]}.") in bodies:
                modules.add(origin or "".join(words[:1]))
    if "numpy" in modules and "random" in source:
        modules.add("numpy.random")
    if whole and _NEEDS_IPYTHON.search(source):
        modules.add("IPython")
    return modules
