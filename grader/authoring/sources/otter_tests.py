"""Otter's two formats of test, in a master notebook's cells and in an autograder's files."""

import ast
import doctest
import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from grader.authoring.rubric_errors import RubricError
from grader.authoring.sources.master import MasterQuestion, MasterTest, parse
from grader.authoring.splitting.classifying import called
from grader.records.suite import add_up
from grader.runtime.cells import cell_text

TEST_CONFIG = re.compile(
    r'(?:.\s*=\s*)?"+\s*#\s*BEGIN\s*TEST\s*CONFIG.*?\n(.*?)^"+\s*#\s*END\s*TEST\s*CONFIG.*?$',
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)


class OtterCase(NamedTuple):
    where: str
    code: list[ast.stmt]
    settings: dict[str, Any]  # any of `points`, `hidden` and `failure_message`


def load_yaml(text: str, where: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise RubricError(where, f"its settings are not valid YAML: {error}") from error
    if not isinstance(settings, dict):
        raise RubricError(where, "its settings should be lines of `name: value`")
    return settings


def case_in_cell(cell: dict[str, Any], where: str, *, ok_format: bool) -> OtterCase:
    source = cell["source"]
    settings = {"hidden": bool(re.match(r"[ \t]*#.*\bhidden\b", source, re.IGNORECASE))}
    if config := TEST_CONFIG.match(source):
        settings, source = settings | load_yaml(config[1], where), source[config.end() :]
    statements = parse(source, where)
    if not ok_format:
        if not statements or not isinstance(statements[0], ast.FunctionDef):
            raise RubricError(where, "with `ok_format: false`, a test is one function")
        return OtterCase(where, _call_of(statements[0]), settings)
    # The cell's saved output is what its last statement must print.
    outputs = (output for output in cell["outputs"] if output.get("name") != "stderr")
    want = "".join(cell_text(o.get("text") or o.get("data", {}).get("text/plain")) for o in outputs)
    sources = list(map(ast.unparse, statements))
    examples = [doctest.Example(s, "") for s in sources[:-1]]
    examples += [doctest.Example(s, want) for s in sources[-1:]]
    return OtterCase(where, [_example(example, where) for example in examples], settings)


def question_in_file(source: bytes, where: str) -> MasterQuestion:
    """A file of an autograder's tests/ folder, which is read without being run."""
    settings: dict[str, Any] = {}
    shared: list[ast.stmt] = []
    cases = []
    try:
        for statement in ast.parse(source).body:
            match statement:
                case ast.Assign(
                    [ast.Name("OK_FORMAT" | "test" | "name" | "points" | "all_or_nothing" as name)]
                ):
                    settings[name] = ast.literal_eval(statement.value)
                case ast.FunctionDef(decorator_list=[ast.Call() as call]) if (
                    called(call) == "test_case"
                ):
                    statement.decorator_list = []
                    own = {k.arg or "": ast.literal_eval(k.value) for k in call.keywords}
                    cases.append(OtterCase(where, [*shared, *_call_of(statement)], own))
                case _ if not re.match(r"(from|import) otter\b", ast.unparse(statement)):
                    shared.append(statement)
        if settings.get("OK_FORMAT", "test" in settings):
            settings = settings["test"]
            [suite] = settings["suites"]
            cases = [_doctest_case(case, where) for case in suite["cases"]]
        return question(settings, cases, 0, where)
    except (SyntaxError, ValueError, KeyError, TypeError) as error:
        raise RubricError(where, f"it is not a test file as otter writes them: {error}") from error


def question(
    settings: dict[str, Any], cases: Sequence[OtterCase], cell: int, where: str
) -> MasterQuestion:
    shares = _points(settings.get("points"), [c.settings.get("points") for c in cases], where)
    tests = []
    for (at, code, own), share in zip(cases, shares, strict=True):
        public = None if own.get("hidden") else code
        text = "\n".join(_as_written(s) for s in public or () if not isinstance(s, ast.Expr))
        tests.append(MasterTest(at, code, public, text, share, own.get("failure_message") or ""))
    total = add_up(shares)
    return MasterQuestion(
        str(settings["name"]), cell, total, tests, bool(settings.get("all_or_nothing"))
    )


def _points(total: Any, own: list[Any], where: str) -> list[float]:
    """Each test's points. Those without any share what is left of the total, by default 1."""
    if isinstance(total, dict):
        total = total.get("each", 1) * len(own)
    if isinstance(total, list):
        if len(total) != len(own):
            raise RubricError(where, f"it lists {len(total)} points for {len(own)} tests")
        total, own = None, total
    if not all(points is None or is_points(points) for points in (total, *own)):
        raise RubricError(where, "points must be numbers, 0 or more")
    stated = math.fsum(points or 0 for points in own)
    left = (0 if stated else 1) if total is None else total - stated
    if left < -1e-9:
        raise RubricError(where, f"its tests are worth {stated:g} points, but it has {total:g}")
    return [max(left, 0) / own.count(None) if points is None else points for points in own]


def is_points(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf


def _doctest_case(case: dict[str, Any], where: str) -> OtterCase:
    examples = doctest.DocTestParser().get_examples(textwrap.dedent(case["code"]))
    code = [_example(e, where) for e in examples if not e.options.get(doctest.SKIP)]
    return OtterCase(where, code, {"hidden": True} | case)


def _example(example: doctest.Example, where: str) -> ast.stmt:
    """A doctest example as `with _example(source, output, error, options): code`."""
    options = sum(flag for flag, is_on in example.options.items() if is_on)
    wanted = (example.source.strip(), example.want, example.exc_msg, options)
    head = ast.parse(f"_example{wanted!r}", mode="eval").body
    body = [_Displaying().visit(statement) for statement in parse(example.source, where)]
    return ast.With([ast.withitem(head)], body, lineno=0)


def _as_written(statement: ast.stmt) -> str:
    match statement:
        case ast.With([ast.withitem(ast.Call(ast.Name("_example"), [ast.Constant(source), *_]))]):
            return str(source)
    return ast.unparse(statement)


class _Displaying(ast.NodeTransformer):
    """Makes each expression statement print its value, as at the interactive prompt."""

    def visit_Expr(self, node: ast.Expr) -> ast.Expr:
        return ast.Expr(ast.Call(ast.Name("_display", ast.Load()), [node.value], []))

    def visit_FunctionDef(self, node: ast.stmt) -> ast.stmt:
        return node

    visit_ClassDef = visit_AsyncFunctionDef = visit_FunctionDef


def _call_of(test: ast.FunctionDef) -> list[ast.stmt]:
    """Define and call it. A parameter gets the student's value or None; `env` gets them all."""
    names = [parameter.arg for parameter in test.args.args]
    arguments = ", ".join("_record.namespace" if name == "env" else name for name in names)
    defaults = f"globals().update(dict.fromkeys({names}) | globals())"
    return [test, *ast.parse(f"{defaults}\n{test.name}({arguments})").body]
