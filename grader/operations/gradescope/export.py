"""The autograder zip: drawn cases, and just as much of the grader as grading them needs."""

import ast
import importlib.metadata
import importlib.util
from collections.abc import Iterator
from pathlib import Path

import msgspec

import grader
from grader.handout.archive import zipped
from grader.handout.packages import distributions
from grader.operations.gradescope.autograder import EXPORT, AutograderSettings
from grader.operations.gradescope.results import FAULT, Visibility
from grader.records.suite import Suite

_ROOT = Path(grader.__file__).parent.parent
_SCRIPTS = Path(__file__).with_name("scripts")
# The sandbox starts the last two by name, so no import leads to them.
_ENTRIES = (
    "grader.operations.gradescope.autograder",
    "grader.sandbox.inside.server",
    "grader.sandbox.canary_code",
)
_LIBRARIES = (
    "charset-normalizer",
    "ipython",
    "msgspec",
    "numpy",
    "platformdirs",
    "psutil",
    "pyseccomp",
)


def autograder(suite: Suite, hidden: Visibility) -> bytes:
    return zipped(
        {
            "setup.sh": (_SCRIPTS / "setup.sh").read_bytes(),
            "run_autograder": (_SCRIPTS / "run_autograder").read_bytes(),
            "requirements.txt": "".join(f"{line}\n" for line in _requirements(suite)).encode(),
            "fault.json": msgspec.json.encode(FAULT),
            EXPORT: msgspec.msgpack.encode(AutograderSettings(suite, hidden)),
            **_modules(),
        }
    )


def _requirements(suite: Suite) -> Iterator[str]:
    """Nothing newer than what was verified here. An older Python may need an older release."""
    for name in sorted({*_LIBRARIES, *distributions(suite.packages)}):
        try:
            yield f"{name}<={importlib.metadata.version(name).partition('+')[0]}"
        except importlib.metadata.PackageNotFoundError:  # pyseccomp is for Linux only
            yield name


def _modules() -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    pending = list(_ENTRIES)
    while pending:
        module = pending.pop()
        stem = module.replace(".", "/")
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            if path not in found and (_ROOT / path).is_file():
                found[path] = (_ROOT / path).read_bytes()
                package = path.rpartition("/")[0].replace("/", ".")
                named = (module.rpartition(".")[0], *_imports(found[path], package))
                pending += [name for name in named if name.partition(".")[0] == "grader"]
    return found


def _imports(source: bytes, package: str) -> Iterator[str]:
    """The modules that it imports, among names that are not modules."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield base
            yield from (f"{base}.{alias.name}" for alias in node.names)
