"""Splitting each test of a notebook. The other cells say which of its names are the student's."""

import ast
import builtins
from collections.abc import Iterator, Mapping

from grader.authoring.names import bound, free, one_import_each, read
from grader.authoring.sources.master import (
    Imported,
    Master,
    MasterQuestion,
    MasterTest,
    statements_of,
)
from grader.authoring.splitting.classifying import is_library
from grader.authoring.splitting.expressions import Depth
from grader.authoring.splitting.inlining import Inliner
from grader.authoring.splitting.statements import NotebookContext, split, unsplit
from grader.records.imported import Halves, ImportedTest
from grader.runtime.cells import module_cell
from grader.runtime.statements import imported_by

# An autograder zip has no notebook to look at, so we assume these imports, and that a student may
# have been asked to write any of these built-in functions.
_USUAL_IMPORTS = ast.parse("import math, numpy as np, numpy, pandas as pd").body
_OFTEN_REDEFINED = {"divmod", "enumerate", "max", "min", "pow", "round", "sorted", "sum", "zip"}


class NotebookTests:
    def __init__(self, master: Master, course: Imported) -> None:
        self._tests_share_names = course.tool == "nbgrader"
        self._tests = [test for question in master.questions for test in question.tests]
        self._all_modules = _parsed(course.files | course.grading_files)
        # A public test is handed out with its helpers written into it, unless it is from a zip.
        self._public_modules = _parsed(course.files) if master.cells else self._all_modules
        self._cells = [
            (cell, statements_of(cell.solution))
            for cell in master.cells
            if cell.kind == "code" and cell.solution
        ]
        own = [s for cell, code in self._cells if cell.role != "test" for s in code]
        self._mentioned = read(*own) | bound(*own)
        self._defined = bound(*(s for s in one_import_each(own) if not is_library(s)))
        answers = [s for cell, code in self._cells if cell.role == "answer" for s in code]
        self._answers = bound(*answers)
        testing = [statement for test in self._tests for statement in _top_level(test.code)]
        self.imports = "\n".join(sorted({f"import {name}" for name in _modules(testing)}))
        self.modules = {name.partition(".")[0] for name in _modules([*own, *testing])}

    def needs(self, question: MasterQuestion) -> tuple[str, ...]:
        """The student's own names that its tests use. The one that was set last comes first."""
        used = free(*(statement for test in question.tests for statement in test.code))
        if not self._cells:
            return tuple(sorted(used - bound(*_USUAL_IMPORTS) - set(dir(builtins))))
        above = (s for c, code in self._cells if c.number <= question.cell for s in code)
        names = [name for statement in above for name in sorted(bound(statement))]
        wanted = used & self._answers & self._defined
        return tuple(dict.fromkeys(name for name in reversed(names) if name in wanted))

    def split(self, question: MasterQuestion, test: MasterTest) -> ImportedTest:
        earlier = [(cell, code) for cell, code in self._cells if cell.number < question.cell]
        statements = [s for _, code in earlier for s in code] if self._cells else _USUAL_IMPORTS
        libraries = {
            name: statement
            for statement in filter(is_library, one_import_each(statements))
            for name in bound(statement) - self._defined
        }
        context = NotebookContext(libraries, self._defined if self._cells else _OFTEN_REDEFINED)
        if self._tests_share_names:
            used = {name for t in self._tests if t is not test for name in free(*t.code)}
            context = context._replace(used_elsewhere=self._mentioned | used, used_by_tests=used)
        # A function is the instructor's helper unless an answer defines it.
        modules = self._all_modules if test.public is None else self._public_modules
        inliner = Inliner({}, modules)
        inliner.learn([s for cell, code in earlier if cell.role != "answer" for s in code])
        helpers = {n: helper for n, helper in inliner.helpers.items() if n not in self._answers}

        def halves(code: list[ast.stmt], depth: Depth) -> Halves:
            if depth == "whole":
                return unsplit(code)
            return split(Inliner(helpers, modules).inline(code), context, depth)

        def at_depth(depth: Depth, fallback: ImportedTest | None = None) -> ImportedTest:
            public = None if test.public is None else halves(test.public, depth)
            full = halves(test.code, depth)
            return ImportedTest(
                test.where, test.points, full, public, test.text, test.message, fallback
            )

        # The furthest split that gains something. Each has the one before as its fallback.
        whole = at_depth("whole")
        apart = at_depth("operands", whole)
        if "_judge.seen" not in apart.full.outside:
            return whole  # it seems to use nothing of the student's, so we have misread a name
        further = at_depth("formulas", apart) if "relation" in apart.full.checks else apart
        return further if "formula" in further.full.checks else apart


def _parsed(files: Mapping[str, bytes]) -> dict[str, ast.Module]:
    """The Python files among these, by the names under which they are imported."""
    return {
        name.removesuffix(".py").replace("/", "."): ast.Module(
            statements_of(module_cell(data).source), []
        )
        for name, data in files.items()
        if name.endswith(".py")
    }


def _modules(statements: list[ast.stmt]) -> list[str]:
    """What the code is sure to import. An import inside a `try` or a function may be optional."""
    return [m for s in statements for m in imported_by(s) if not m.startswith(".")]


def _top_level(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """A test's statements, taken out of any doctest example or test function that holds them."""
    for statement in statements:
        yield from (
            statement.body if isinstance(statement, ast.With | ast.FunctionDef) else [statement]
        )
