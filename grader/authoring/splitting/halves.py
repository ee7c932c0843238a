"""Writing a test's two halves: `runtime.recording` runs one, and `runtime.judging` the other."""

import ast
import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from grader.authoring.splitting.names import bound, free, read
from grader.authoring.splitting.operands import Depth, Lines, Operands, as_written, expression, nest
from grader.authoring.splitting.sides import PURE_BUILTINS, Sides, called, constants, is_check
from grader.records.imported import Halves

Both = tuple[Lines, Lines]  # inside, outside


class Surroundings(NamedTuple):
    """What the rest of the notebook means for a test."""

    libraries: Mapping[str, ast.stmt] = {}  # the import behind `np` and the like
    defined: Collection[str] = ()  # names that it sets otherwise, such as its own `sum`
    shared: Collection[str] = ()  # names that it may want from the test
    carried: Collection[str] = ()  # names that other tests take from the notebook


def split(statements: Sequence[ast.stmt], around: Surroundings, depth: Depth) -> Halves:
    """A name of the test's own stays outside, until it turns out that the inside needs it."""
    used = {*read(*statements), *around.shared}
    statements = [s for s in statements if not isinstance(s, ast.FunctionDef) or s.name in used]
    if _keeps_tally(statements, around.carried):
        return unsplit(statements)
    wanted, unchanging = free(*statements), constants(statements)
    libraries = sorted(wanted & around.libraries.keys())
    given = {*libraries, *PURE_BUILTINS.difference(around.defined)} - bound(*statements)
    own = (bound(*statements) | unchanging) - wanted
    needed = own & set(around.shared)
    while True:
        own -= needed - unchanging
        writer = _Writer(Sides(own | given), needed, depth)
        inside, outside = writer.block(statements)
        if writer.needed <= needed and own.isdisjoint(writer.bound_inside):
            break
        own, needed = own - writer.bound_inside, needed | writer.needed
    if libraries:  # as in the notebook, the test fails if the student has not imported them
        wanted |= read(*(around.libraries[name] for name in libraries))
        imports = [ast.unparse(s) for name, s in around.libraries.items() if name in wanted]
        inside, outside = [", ".join(libraries), *inside], [*imports, *outside]
    return writer.halves(inside, outside)


def unsplit(statements: Sequence[ast.stmt]) -> Halves:
    """The test run whole inside. Only its output and its partial credit are judged outside."""
    writer = _Writer(Sides(()), set(), "whole")
    return writer.halves(*writer.block(statements))


def _keeps_tally(statements: Sequence[ast.stmt], carried: Collection[str]) -> bool:
    """Whether it tells a later test that a check has passed, as `score += 1` does."""
    for statement in itertools.dropwhile(lambda s: not any(map(is_check, ast.walk(s))), statements):
        for node in ast.walk(statement):
            match node:
                case (
                    ast.Assign([ast.Name(name) | ast.Subscript(ast.Name(name))], ast.Constant())
                    | ast.AugAssign(ast.Name(name) | ast.Subscript(ast.Name(name)))
                    | ast.Call(ast.Attribute(ast.Name(name), "append"))
                ) if name in carried:
                    return True
    return False


class _Writer(Operands):
    _is_doctest = False

    def halves(self, inside: Lines, outside: Lines) -> Halves:
        checks = tuple(sorted({*self.events} - {"act", "check"}))
        return Halves("\n".join(inside), "\n".join(outside), tuple(self.texts), checks)

    def block(self, statements: Sequence[ast.stmt]) -> Both:
        inside: Lines = []
        outside: Lines = []
        for statement in statements:
            start = len(self.events)
            if not (both := self._statement(statement)):
                del self.events[start:]
                both = self._act(statement)
            inside += both[0]
            outside += both[1]
        return inside, outside

    def _branch(self, statements: Sequence[ast.stmt]) -> Both:
        """What a branch prints only tells the student how it went, except in a doctest."""
        statements = list(statements)
        for index, node in enumerate(statements):
            if isinstance(node, ast.Expr) and called(node.value) == "print":
                statements[index] = node if self._is_doctest else ast.Expr(self._said(node.value))
        return self.block(statements)

    def _statement(self, node: ast.stmt) -> Both | None:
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
                return loop.inside, nest(f"for {loop.target} in {loop.items}", outside)
            case ast.Try():
                return self._try(node)
            case ast.With():
                return self._with(node)
            case ast.Break() | ast.Continue():
                self.events.append("act")
                return [ast.unparse(node)], [ast.unparse(node)]
            case ast.Assert(test, message):
                inside, outside = self._check("assert {}", test, True, as_truth=True)
                outside[-1] += f", {ast.unparse(self._said(message))}" if message else ""
                return inside, outside
            case ast.Raise(error):
                self.events.append("check")
                error = error and self._said(error)
                error = expression("AssertionError") if isinstance(error, ast.Constant) else error
                return [], [ast.unparse(ast.Raise(error))]
            case ast.Assign([ast.Attribute()]):  # it may be a patch of a library
                return None
            case _ if self.sides.is_known(node):
                is_needed = not self.needed.isdisjoint(bound(node))
                return self._act(node)[0] if is_needed else [], [ast.unparse(node)]
            case ast.Expr(value) if self.sides.is_open(value):
                return self._check("{}", value, True)
            case ast.Assign([target], value) if self.sides.is_known(target):
                return self._assignment(target, value)
        return None

    def _assignment(self, target: ast.expr, value: ast.expr) -> Both | None:
        """To a name of the test's own, which can stay outside if its value is worked out there."""
        head = ast.unparse(target)
        if self.depth == "formulas" and self.sides.is_formula(value):
            inside: Lines = []
            outside = ast.unparse(self.formula(value, inside))
            self.derived |= bound(target)
            self.events.append("check")
            for pair in self.sides.differences(value):
                self.note(pair)
            return inside, ["_judge.begin()", f"{head} = {outside}"]
        if isinstance(target, ast.Name) and self.sides.is_open(value):
            return self._check(head + " = {}", value, None)
        return None

    def _act(self, node: ast.stmt) -> Both:
        self.events.append("act")
        key = self.key(as_written(node))
        if isinstance(node, ast.Assign) and any(self.sides.differences(node.value)):
            self.derived |= bound(node)
        if not self.sides.is_known(node):
            self.bound_inside |= bound(node)
        inside = nest(f"with _record.step({key})", [self.for_inside(node)])
        return inside, ["_judge.begin()", f"_judge.seen({key})"]

    def _check(
        self, form: str, value: ast.expr, wanted: bool | None, *, as_truth: bool = False
    ) -> Both:
        self.events.append("check")
        inside: Lines = []
        outside = ast.unparse(self.outside(value, inside, wanted, as_truth=as_truth))
        required = as_written(value if wanted is not False else ast.UnaryOp(ast.Not(), value))
        return inside, [f"_judge.begin({required!r})", form.format(outside)]

    def _if(self, node: ast.If) -> Both:
        """It is decided outside, unless what the inside does depends on it."""
        start = len(self.events)
        then, otherwise = self._branch(node.body), self._branch(node.orelse)
        is_known = self.sides.is_known(node.test)
        if "act" in self.events[start:] or (is_known and then[0] + otherwise[0]):
            key = self.key(as_written(node.test))
            test = f"if _record.see({key}, bool({self.for_inside(node.test)}))"
            branches = nest(test, then[0]) + nest("else", otherwise[0])
            inside = nest(f"with _record.step({key})", branches)
            head = [f"if {ast.unparse(node.test) if is_known else f'_judge.seen({key})'}"]
        else:
            wanted = not _ends_in_raise(node.body)
            inside, head = self._check("if {}", node.test, wanted, as_truth=True)
            inside += then[0] + otherwise[0]
        return inside, head[:-1] + nest(head[-1], then[1]) + nest("else", otherwise[1])

    def _try(self, node: ast.Try) -> Both | None:
        start = len(self.events)
        body = self.block(node.body)
        has_check = "check" in self.events[start:]
        handlers = [self._branch(handler.body) for handler in node.handlers]
        otherwise = self._branch(node.orelse)
        events = self.events[start:]
        handles_inside = any(inside for inside, _ in handlers)
        goes_on = not all(_ends_in_raise(handler.body) for handler in node.handlers)
        # The inside cannot know whether a check failed, so nothing there may depend on it.
        if has_check and (handles_inside or (goes_on and "act" in events[events.index("check") :])):
            return None
        if not all(self.sides.is_known(handler.type) for handler in node.handlers if handler.type):
            return None
        if goes_on and not has_check:
            self.events.append("secret")  # which exception is expected
        inside, outside = nest("try", body[0]), nest("try", body[1])
        for handler, code in zip(node.handlers, handlers, strict=True):
            head = ast.ExceptHandler(handler.type, handler.name, [])
            outside += nest(ast.unparse(head).rstrip(":"), code[1])
            inside += nest(self.for_inside(head).rstrip(":"), code[0]) if handles_inside else []
        if node.handlers:
            inside += [] if handles_inside else nest("except BaseException", [])
            inside += nest("else", otherwise[0])
            outside += nest("else", otherwise[1])
        last = self.block(node.finalbody)
        return inside + nest("finally", last[0]), outside + nest("finally", last[1])

    def _with(self, node: ast.With) -> Both:
        inside, outside = self.block(node.body)
        items = ", ".join(map(ast.unparse, node.items))
        if "raises" in items.lower() and all(map(self.sides.is_known, node.items)):
            self.events += ("check", "secret")
            begin = f"_judge.begin({as_written(node)!r})"
            inside = nest("with _record.ignoring_errors()", inside)
            return inside, nest(f"with {items}", [*outside, begin])
        self.events.append("act")
        self.needed |= read(*node.items)
        self.bound_inside |= bound(*node.items)
        key = self.key(items)
        return nest(f"with _record.step({key}), {items}", inside), [f"_judge.seen({key})", *outside]

    def _example(self, wanted: list[ast.expr], body: list[ast.stmt]) -> Both:
        """One example of a doctest. `wanted` is its source, its output, and doctest's options."""
        source, output = map(ast.literal_eval, wanted[:2])
        key, self._is_doctest = self.key(source), True
        inside, outside = self.block(body)
        if output.strip() not in ("", "True", "np.True_"):
            self.events.append("secret")
        head = f"with _judge.example({key}, {', '.join(map(ast.unparse, wanted[1:]))})"
        return nest(f"with _record.output({key})", inside), nest(head, outside)

    def _said(self, node: ast.expr) -> ast.expr:
        """A message, without the parts that only the student's process could fill in."""
        if self.sides.is_known(node):
            return node
        match node:
            case ast.Call(function, arguments) if self.sides.is_known(function):
                if called(node).endswith(("print", "Error", "Exception")):
                    return ast.Call(function, list(map(self._said, arguments)), [])
            case ast.JoinedStr(parts):
                return ast.JoinedStr(list(map(self._said, parts)))
            case ast.BinOp(ast.Constant(str(text)), ast.Mod()):
                return ast.Constant(re.sub(r"%[\d.]*\w", "…", text))
        return ast.Constant("…")


def _ends_in_raise(statements: Sequence[ast.stmt]) -> bool:
    return isinstance(statements[-1], ast.Raise)
