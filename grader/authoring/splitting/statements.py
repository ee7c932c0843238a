"""Splitting a whole test. `runtime.recording` runs one half, and `runtime.judging` the other."""

import ast
import itertools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from grader.authoring.names import bound, free, read
from grader.authoring.splitting.classifying import (
    PURE_BUILTINS,
    Classifier,
    called,
    constants,
    is_check,
)
from grader.authoring.splitting.expressions import (
    Depth,
    ExpressionSplitter,
    Lines,
    as_written,
    expression,
    nest,
)
from grader.records.imported import Halves


class Split(NamedTuple):
    inside: Lines
    outside: Lines


class NotebookContext(NamedTuple):
    """What a test's names mean in the rest of the notebook."""

    libraries: Mapping[str, ast.stmt] = {}  # the import behind `np` and the like
    defined: Collection[str] = ()  # the notebook's own names, which may hide a built-in like `sum`
    used_elsewhere: Collection[str] = ()  # if the test sets one, it must do so in the notebook
    used_by_tests: Collection[str] = ()  # those of them that other tests read


def split(statements: Sequence[ast.stmt], context: NotebookContext, depth: Depth) -> Halves:
    """The test's own variables start outside. It is split again whenever one has to move inside."""
    used = {*read(*statements), *context.used_elsewhere}
    statements = [s for s in statements if not isinstance(s, ast.FunctionDef) or s.name in used]
    if _keeps_score(statements, context.used_by_tests):
        return unsplit(statements)
    outer, constant = free(*statements), constants(statements)
    libraries = sorted(outer & context.libraries.keys())
    given = {*libraries, *PURE_BUILTINS.difference(context.defined)} - bound(*statements)
    own = (bound(*statements) | constant) - outer
    needed = own & set(context.used_elsewhere)
    while True:
        own -= needed - constant
        splitter = _StatementSplitter(Classifier(own | given), needed, depth)
        inside, outside = splitter.block(statements)
        if splitter.needed <= needed and own.isdisjoint(splitter.bound_inside):
            break
        own, needed = own - splitter.bound_inside, needed | splitter.needed
    if libraries:  # as in the notebook, the test fails if the student has not imported them
        outer |= read(*(context.libraries[name] for name in libraries))
        imports = [ast.unparse(s) for name, s in context.libraries.items() if name in outer]
        inside, outside = [", ".join(libraries), *inside], [*imports, *outside]
    return splitter.halves(inside, outside)


def unsplit(statements: Sequence[ast.stmt]) -> Halves:
    """The whole test runs inside. Only its output and its partial credit are judged outside."""
    splitter = _StatementSplitter(Classifier(()), set(), "whole")
    return splitter.halves(*splitter.block(statements))


def _keeps_score(statements: Sequence[ast.stmt], used_by_tests: Collection[str]) -> bool:
    """Whether it tells a later test that a check has passed, as `assert ok; score += 1` does.

    Such a test cannot be split, because the inside half would add to the score either way.
    """
    for statement in itertools.dropwhile(lambda s: not any(map(is_check, ast.walk(s))), statements):
        for node in ast.walk(statement):
            match node:
                case (
                    ast.Assign([ast.Name(name) | ast.Subscript(ast.Name(name))], ast.Constant())
                    | ast.AugAssign(ast.Name(name) | ast.Subscript(ast.Name(name)))
                    | ast.Call(ast.Attribute(ast.Name(name), "append"))
                ) if name in used_by_tests:
                    return True
    return False


class _StatementSplitter(ExpressionSplitter):
    _is_doctest = False

    def halves(self, inside: Lines, outside: Lines) -> Halves:
        checks = tuple(sorted({*self.events} - {"step", "check"}))
        return Halves("\n".join(inside), "\n".join(outside), tuple(self.texts), checks)

    def block(self, statements: Iterable[ast.stmt]) -> Split:
        inside: Lines = []
        outside: Lines = []
        for statement in statements:
            start = len(self.events)
            if not (both := self._statement(statement)):
                del self.events[start:]
                both = self._step(statement)
            inside += both.inside
            outside += both.outside
        return Split(inside, outside)

    def _branch(self, statements: Sequence[ast.stmt]) -> Split:
        """A `print` in a branch is a message to the student, unless a doctest checks the output."""
        if self._is_doctest:
            return self.block(statements)
        return self.block(
            ast.Expr(self._message(s.value))
            if isinstance(s, ast.Expr) and called(s.value) == "print"
            else s
            for s in statements
        )

    def _statement(self, node: ast.stmt) -> Split | None:
        """Both halves of a statement, or None if it has to run whole inside."""
        match node:
            case ast.With([ast.withitem(ast.Call(ast.Name("_example"), wanted))], body):
                return self._example(wanted, body)
            case ast.Expr(ast.Call(ast.Name("_number")) as value):
                return self._check("_judge.credit = {}", value, True)
            case _ if self.depth == "whole":
                return None
            case ast.If():
                return self._if(node)
            case ast.For(target, items, body, []):
                self.begin_loop()
                inside, outside = self.block(body)
                loop = self.end_loop(target, items, inside)
                return Split(loop.inside, nest(f"for {loop.target} in {loop.items}", outside))
            case ast.Try():
                return self._try(node)
            case ast.With():
                return self._with(node)
            case ast.Break() | ast.Continue():
                self.events.append("step")
                return Split([ast.unparse(node)], [ast.unparse(node)])
            case ast.Assert(test, message):
                inside, outside = self._check("assert {}", test, True, as_truth=True)
                outside[-1] += f", {ast.unparse(self._message(message))}" if message else ""
                return Split(inside, outside)
            case ast.Raise(error):
                self.events.append("check")
                error = error and self._message(error)
                error = expression("AssertionError") if isinstance(error, ast.Constant) else error
                return Split([], [ast.unparse(ast.Raise(error))])
            case ast.Assign([ast.Attribute()]):  # it may be a patch of a library
                return None
            case _ if self.classifier.is_known(node):
                is_needed = not self.needed.isdisjoint(bound(node))
                return Split(self._step(node).inside if is_needed else [], [ast.unparse(node)])
            case ast.Expr(value) if self.classifier.has_comparison(value):
                return self._check("{}", value, True)
            case ast.Assign([target], value) if self.classifier.is_known(target):
                return self._assignment(target, value)
        return None

    def _assignment(self, target: ast.expr, value: ast.expr) -> Split | None:
        """A test's own variable stays outside if its value can be worked out there."""
        head = ast.unparse(target)
        if self.depth == "formulas" and self.classifier.is_formula(value):
            inside: Lines = []
            outside = ast.unparse(self.formula(value, inside))
            self.derived |= bound(target)
            self.events.append("check")
            for pair in self.classifier.differences(value):
                self.note_comparison(pair)
            return Split(inside, ["_judge.begin()", f"{head} = {outside}"])
        if isinstance(target, ast.Name) and self.classifier.has_comparison(value):
            return self._check(head + " = {}", value, None)
        return None

    def _step(self, node: ast.stmt) -> Split:
        """The statement runs inside. The outside raises again any error that it raised."""
        self.events.append("step")
        key = self.key(as_written(node))
        if isinstance(node, ast.Assign) and any(self.classifier.differences(node.value)):
            self.derived |= bound(node)
        if not self.classifier.is_known(node):
            self.bound_inside |= bound(node)
        inside = nest(f"with _record.step({key})", [self.for_inside(node)])
        return Split(inside, ["_judge.begin()", f"_judge.seen({key})"])

    def _check(
        self, form: str, value: ast.expr, wanted: bool | None, *, as_truth: bool = False
    ) -> Split:
        """A statement that runs outside. `form` is its source, with `{}` in place of the value."""
        self.events.append("check")
        inside: Lines = []
        outside = ast.unparse(self.outside(value, inside, wanted, as_truth=as_truth))
        required = as_written(value if wanted is not False else ast.UnaryOp(ast.Not(), value))
        return Split(inside, [f"_judge.begin({required!r})", form.format(outside)])

    def _if(self, node: ast.If) -> Split:
        """The condition is evaluated outside, unless the inside needs it to choose a branch."""
        start = len(self.events)
        then, otherwise = self._branch(node.body), self._branch(node.orelse)
        is_known = self.classifier.is_known(node.test)
        if "step" in self.events[start:] or (is_known and then.inside + otherwise.inside):
            key = self.key(as_written(node.test))
            test = f"if _record.see({key}, bool({self.for_inside(node.test)}))"
            branches = nest(test, then.inside) + nest("else", otherwise.inside)
            inside = nest(f"with _record.step({key})", branches)
            head = [f"if {ast.unparse(node.test) if is_known else f'_judge.seen({key})'}"]
        else:
            wanted = not _ends_in_raise(node.body)
            inside, head = self._check("if {}", node.test, wanted, as_truth=True)
            inside += then.inside + otherwise.inside
        outside = head[:-1] + nest(head[-1], then.outside) + nest("else", otherwise.outside)
        return Split(inside, outside)

    def _try(self, node: ast.Try) -> Split | None:
        start = len(self.events)
        body = self.block(node.body)
        has_check = "check" in self.events[start:]
        handlers = [self._branch(handler.body) for handler in node.handlers]
        otherwise = self._branch(node.orelse)
        events = self.events[start:]
        handles_inside = any(inside for inside, _ in handlers)
        goes_on = not all(_ends_in_raise(handler.body) for handler in node.handlers)
        has_later_step = has_check and "step" in events[events.index("check") :]
        # The inside cannot know whether a check failed, so nothing there may depend on it.
        if (has_check and handles_inside) or (goes_on and has_later_step):
            return None
        if not all(self.classifier.is_known(h.type) for h in node.handlers if h.type):
            return None
        if goes_on and not has_check:
            self.events.append("secret")  # the expected exception's class stays outside
        inside, outside = nest("try", body.inside), nest("try", body.outside)
        for handler, code in zip(node.handlers, handlers, strict=True):
            head = ast.ExceptHandler(handler.type, handler.name, [])
            outside += nest(ast.unparse(head).rstrip(":"), code.outside)
            inside += nest(self.for_inside(head).rstrip(":"), code.inside) if handles_inside else []
        if node.handlers:
            inside += [] if handles_inside else nest("except BaseException", [])
            inside += nest("else", otherwise.inside)
            outside += nest("else", otherwise.outside)
        last = self.block(node.finalbody)
        return Split(inside + nest("finally", last.inside), outside + nest("finally", last.outside))

    def _with(self, node: ast.With) -> Split:
        inside, outside = self.block(node.body)
        items = ", ".join(map(ast.unparse, node.items))
        if "raises" in items.lower() and all(map(self.classifier.is_known, node.items)):
            self.events += ("check", "secret")
            begin = f"_judge.begin({as_written(node)!r})"
            inside = nest("with _record.ignoring_errors()", inside)
            return Split(inside, nest(f"with {items}", [*outside, begin]))
        self.events.append("step")
        self.needed |= read(*node.items)
        self.bound_inside |= bound(*node.items)
        key = self.key(items)
        inside = nest(f"with _record.step({key}), {items}", inside)
        return Split(inside, [f"_judge.seen({key})", *outside])

    def _example(self, wanted: list[ast.expr], body: list[ast.stmt]) -> Split:
        """One example of a doctest. `wanted` is its source, its output, and doctest's options."""
        source, output = map(ast.literal_eval, wanted[:2])
        key, self._is_doctest = self.key(source), True
        inside, outside = self.block(body)
        if output.strip() not in ("", "True", "np.True_"):
            self.events.append("secret")
        head = f"with _judge.example({key}, {', '.join(map(ast.unparse, wanted[1:]))})"
        return Split(nest(f"with _record.output({key})", inside), nest(head, outside))

    def _message(self, node: ast.expr) -> ast.expr:
        """A test's message, with "…" for each part that needs the student's process."""
        if self.classifier.is_known(node):
            return node
        match node:
            case ast.Call(function, arguments) if self.classifier.is_known(function):
                if called(node).endswith(("print", "Error", "Exception")):
                    return ast.Call(function, list(map(self._message, arguments)), [])
            case ast.JoinedStr(parts):
                return ast.JoinedStr(list(map(self._message, parts)))
            case ast.BinOp(ast.Constant(str(text)), ast.Mod()):
                return ast.Constant(re.sub(r"%[\d.]*\w", "…", text))
        return ast.Constant("…")


def _ends_in_raise(statements: Sequence[ast.stmt]) -> bool:
    return isinstance(statements[-1], ast.Raise)
