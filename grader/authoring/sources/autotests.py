"""nbgrader's `### AUTOTEST` lines, written out as assertions of what the solution gives."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from grader.authoring.rubric_errors import RubricError
from grader.authoring.sources.master import MEMORY_MB, SECONDS, Cells
from grader.authoring.sources.otter_tests import load_yaml
from grader.records import codec
from grader.records.suite import Case, Question, Suite
from grader.runtime.cells import Cell
from grader.runtime.probe import reading
from grader.sandbox.host import Sandbox
from grader.sandbox.policy import Policy
from grader.sandbox.session import Session
from grader.text import decode

_LINE = re.compile(r"^([ \t]*)#(.*?)AUTOTEST(.*)", re.M)

# This runs beside the solution. A value's type, as IPython prints it, selects the templates.
_EVALUATE = """
_autotests = {}
def _autotest(key, kind, options):
    kind = __import__("IPython.lib.pretty").lib.pretty.pretty(kind).strip("'\\"")
    kind = kind if kind in options else "default"
    _autotests[key] = kind, [repr(eval(code)).strip('"').strip("'") for code, _ in options[kind]]
"""


def with_assertions(path: Path, notebook: Cells, files: dict[str, bytes]) -> Cells:
    """The lines are rewritten twice: to record the solution's values, and then to assert them."""
    cells = [Cell(n, cell["source"]) for n, cell in notebook if cell["cell_type"] == "code"]
    numbers = [cell.number for cell in cells if _LINE.search(cell.source)]
    if not numbers:
        return notebook
    templates = _templates(path, f"{path.name}, cell {numbers[0]}")

    def rewritten(cell: Cell, write: Callable[[str, str, Any], list[str]]) -> Cell:
        def lines(line: re.Match[str]) -> str:
            salt = hashlib.sha256(cell.source.encode()).hexdigest()[:5] * ("HASHED" in line[2])
            code = [templates.get("setup", "")]
            for snippet in filter(None, map(str.strip, line[3].split(";"))):
                key = f"{cell.number} {line.start()} {snippet}"
                code += write(key, snippet, _options(templates, snippet, salt))
            return "\n".join(line[1] + statement for statement in code)

        return cell._replace(source=_LINE.sub(lines, cell.source))

    def recording(key: str, snippet: str, options: Any) -> list[str]:
        return [f"_autotest({key!r}, {_render(templates['dispatch'], snippet)}, {options!r})"]

    found = _evaluated([Cell(0, _EVALUATE), *(rewritten(cell, recording) for cell in cells)], files)

    def asserting(key: str, snippet: str, options: Any) -> list[str]:
        if key not in found:
            raise RubricError(
                f"{path.name}, cell {key.split()[0]}", f"the solution has no {snippet}"
            )
        kind, values = found[key]
        return [
            _render(templates["check"], code, value=value, message=message)
            for (code, message), value in zip(options[kind], values, strict=True)
        ]

    ending = f"\n{templates.get('success', '')}"
    new = {c.number: rewritten(c, asserting).source + ending for c in cells if c.number in numbers}
    return [(n, cell | {"source": new.get(n, cell["source"])}) for n, cell in notebook]


def _evaluated(cells: list[Cell], files: dict[str, bytes]) -> dict[str, Any]:
    case = Case(codec.encode([]), codec.encode(None), "fixed", None, 0)
    question = Question("", reading("_autotests"), cases=(case,))
    suite = Suite("autotests", data=files, memory_mb=MEMORY_MB, setup_seconds=SECONDS)
    with (
        contextlib.closing(Sandbox(suite, Policy(required=False))) as sandbox,
        Session(sandbox, suite, "autotests.ipynb", cells) as session,
    ):
        session.start(whole=True)
        value = getattr(session.observe(question, 0), "value", None)
    return value if isinstance(value, dict) else {}


def _templates(notebook: Path, where: str) -> dict[str, Any]:
    """From beside the notebook, or from the top of its course."""
    for folder in notebook.parents[:3]:
        if (file := folder / "autotests.yml").is_file():
            kernels = load_yaml(decode(file.read_bytes()).text, file.name)
            return dict(kernels.get("python3") or kernels["python"])
    raise RubricError(where, "it has an AUTOTEST line, but there is no autotests.yml")


def _options(
    templates: Mapping[str, Any], snippet: str, salt: str
) -> dict[str, list[tuple[str, str]]]:
    """For each type, the expressions to check and what to say if they differ."""

    def expression(test: str) -> str:
        code = _render(templates["normalize"], _render(test, snippet))
        return _render(templates["hash"], code, salt=salt) if salt else code

    return {
        kind: [
            (expression(t["test"]), _render(t["fail"], snippet).replace('"', '\\"')) for t in tests
        ]
        for kind, tests in templates["templates"].items()
    }


def _render(template: str, snippet: str, **values: str) -> str:
    return str(_compiled(template).render(snippet=snippet, **values))


_compiled = functools.cache(jinja2.Template)
