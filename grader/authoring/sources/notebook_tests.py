"""Splitting each test of a notebook, in the light of the cells around it."""

import ast
import builtins
from collections.abc import Iterator, Mapping

from grader.authoring.sources.master import Master, MasterQuestion, MasterTest, statements_of
from grader.authoring.splitting.halves import Surroundings, split, unsplit
from grader.authoring.splitting.names import bound, free, read
from grader.authoring.splitting.operands import Depth
from grader.authoring.splitting.sides import is_library
from grader.authoring.splitting.unfold import Unfolder, single_imports
from grader.records.imported import Halves, ImportedTest

# An autograder zip has no notebook to say what its tests mean by these names.
_CUSTOMARY = "import math\nimport numpy as np\nimport numpy\nimport pandas as pd"
_OFTEN_REDEFINED = {"divmod", "enumerate", "max", "min", "pow", "round", "sorted", "sum", "zip"}


class NotebookTests:
    def __init__(
        self, master: Master, files: Mapping[str, bytes], *, tests_share_names: bool
    ) -> None:
        self._tests_share_names = tests_share_names
        self._tests = [test for question in master.questions for test in question.tests]
        self._modules = {
            name.removesuffix(".py").replace("/", "."): ast.Module(
                statements_of(data.decode(errors="replace")), []
            )
            for name, data in files.items()
            if name.endswith(".py")
        }
        self._cells = [
            (cell, statements_of(cell.solution))
            for cell in master.cells
            if cell.kind == "code" and cell.solution
        ]
        own = [s for cell, code in self._cells if cell.role != "test" for s in code]
        self._mentioned = read(*own) | bound(*own)
        self._defined = bound(*(s for s in _imports_apart(own) if not is_library(s)))
        self._answers = bound(
            *(s for cell, code in self._cells if cell.role == "answer" for s in code)
        )
        testing = [statement for test in self._tests for statement in _top_level(test.code)]
        self.imports = "\n".join(sorted({f"import {name}" for name in _modules(testing)}))
        self.modules = {name.partition(".")[0] for name in _modules([*own, *testing])}

    def needs(self, question: MasterQuestion) -> tuple[str, ...]:
        """The student's own names that its tests use. The one that was set last comes first."""
        used = free(*(statement for test in question.tests for statement in test.code))
        if not self._cells:
            return tuple(sorted(used - bound(*statements_of(_CUSTOMARY)) - set(dir(builtins))))
        answers = (s for c, code in self._cells if c.number <= question.cell for s in code)
        names = [name for statement in answers for name in sorted(bound(statement))]
        wanted = used & self._answers & self._defined
        return tuple(dict.fromkeys(name for name in reversed(names) if name in wanted))

    def split(self, question: MasterQuestion, test: MasterTest) -> ImportedTest:
        earlier = [(cell, code) for cell, code in self._cells if cell.number < question.cell]
        statements = (
            [s for _, code in earlier for s in code] if self._cells else statements_of(_CUSTOMARY)
        )
        libraries = {
            name: statement
            for statement in filter(is_library, _imports_apart(statements))
            for name in bound(statement) - self._defined
        }
        around = Surroundings(libraries, self._defined if self._cells else _OFTEN_REDEFINED)
        if self._tests_share_names:
            carried = {name for t in self._tests if t is not test for name in free(*t.code)}
            around = around._replace(shared=self._mentioned | carried, carried=carried)
        # A function is the instructor's helper unless an answer defines it.
        unfolder = Unfolder({}, self._modules)
        unfolder.learn([s for cell, code in earlier if cell.role != "answer" for s in code])
        helpers = {n: helper for n, helper in unfolder.helpers.items() if n not in self._answers}

        def halves(code: list[ast.stmt], depth: Depth) -> Halves:
            if depth == "whole":
                return unsplit(code)
            return split(Unfolder(helpers, self._modules).unfold(code), around, depth)

        def made(depth: Depth, fallback: ImportedTest | None = None) -> ImportedTest:
            public = None if test.public is None else halves(test.public, depth)
            full = halves(test.code, depth)
            return ImportedTest(
                test.where, test.points, full, public, test.text, test.message, fallback
            )

        whole = made("whole")
        apart = made("operands", whole)
        if "_judge.seen" not in apart.full.outside:  # nothing of the student's? We misread a name.
            return whole
        further = made("formulas", apart) if "relation" in apart.full.checks else apart
        return further if "formula" in further.full.checks else apart


def _imports_apart(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in statements:
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        yield from single_imports(statement) if is_import else [statement]  # type: ignore[arg-type]


def _modules(statements: list[ast.stmt]) -> Iterator[str]:
    """What the code imports for certain, and so cannot do without."""
    for statement in statements:
        match statement:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(str(module), _, 0):
                yield module


def _top_level(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """With the statements of a doctest's examples, and of a test that is a function."""
    for statement in statements:
        yield from (
            statement.body if isinstance(statement, ast.With | ast.FunctionDef) else [statement]
        )
