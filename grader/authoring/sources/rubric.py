"""An assignment in our own form: a stub, a solution and a rubric."""

import ast
import importlib.util
import os
import re
import sys
import tempfile
from collections.abc import Collection, Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.authoring.cache import Draw, ToVerify
from grader.authoring.course import Assignment, read_source, read_sources
from grader.authoring.earlier_answers import with_earlier_answers
from grader.authoring.lazy_answers import lazy_answer
from grader.authoring.lock_file import LockFile
from grader.authoring.packing import pack
from grader.authoring.probes import as_written_question, with_probe
from grader.authoring.questions import answers, build, more_cases
from grader.authoring.rubric_errors import RubricError, describe, location
from grader.grading.written import pictures
from grader.handout.contents import with_notebook_cells
from grader.records import codec
from grader.records.suite import Question, Suite
from grader.rubric import Function, QuestionSpec, Settings
from grader.runtime.statements import imported_by

_USUAL = Suite("")


def draw(assignment: Assignment, seed: int, for_verify: bool, usual: Suite = _USUAL) -> Draw:
    """`usual` has the limits that apply unless the rubric sets its own."""
    specs, settings = _declared(assignment)
    suite, lock = _without_questions(assignment, seed, settings, usual), LockFile(assignment, seed)

    questions: list[Question] = []
    problems, to_verify = [], {}
    for spec in specs:
        try:
            ready, question = _built(spec, assignment, seed, lock)
            _require_declared(question.probe.source, spec.reference, settings.packages)
            if spec.check and not _is_public(spec.check, assignment):
                question = _with_secret_check(question, spec.check, settings)
            if for_verify:
                others = {f.__name__: answers(f, question) for f in ready.alternatives}
                lazy = "" if spec.is_written else lazy_answer(ready, question)
                to_verify[spec.name] = ToVerify(others, spec.waivers, lazy)
        except (Exception, SystemExit) as error:
            problems.append(describe(error, assignment, location(spec.reference)))
            continue
        questions.append(question)
    if not problems:
        lock.save()
    if not assignment.source and assignment.has_solution:
        solution, stub = (
            read_sources(assignment.solution_files),
            read_sources(assignment.stub_files),
        )
        questions = with_earlier_answers(questions, solution, stub)
    suite = replace(suite, questions=tuple(questions))
    return Draw(with_notebook_cells(suite), tuple(problems), to_verify)


def draw_more(assignment: Assignment, seed: int, names: Collection[str]) -> Draw:
    specs = (with_probe(s, assignment) for s in _declared(assignment)[0] if s.name in names)
    return Draw(Suite(assignment.name, questions=tuple(more_cases(spec, seed) for spec in specs)))


def _declared(assignment: Assignment) -> tuple[list[QuestionSpec], Settings]:
    for required in (assignment.stub, assignment.rubric):
        if not required.is_file():
            raise RubricError(str(required), "this file is missing")
    _work_in_a_copy(assignment)
    declared = _run_rubric(assignment)
    settings = next((s for s in declared if isinstance(s, Settings)), Settings())
    return _questions(declared, assignment), settings


def _built(
    spec: QuestionSpec, assignment: Assignment, seed: int, lock: LockFile
) -> tuple[QuestionSpec, Question]:
    if not spec.is_written:
        spec = with_probe(spec, assignment)
        return spec, build(spec, seed, lock.recall)
    spec, written = as_written_question(spec, assignment)
    question = build(spec, seed, lock.recall)
    figures = pictures(codec.decode(question.cases[0].expected))
    return spec, replace(question, written=replace(written, figures=figures))


def _work_in_a_copy(assignment: Assignment) -> None:
    """The rubric finds the files where a student does, and nothing it writes is handed out."""
    os.chdir(tempfile.mkdtemp())
    sys.path.append(str(Path.cwd()))
    _, *modules = assignment.solution_files.items()
    for name, content in (assignment.data() | {n: p.read_bytes() for n, p in modules}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


class _TopLevel(dict[str, Any]):
    """The rubric's globals. Reusing a question's name is an error: it would drop the question."""

    def __setitem__(self, name: str, value: object) -> None:
        before = self.get(name)
        super().__setitem__(name, value)
        if isinstance(before, QuestionSpec) and not any(before is held for held in self.values()):
            is_twin = isinstance(value, QuestionSpec) and value.name == before.name
            raise RubricError(
                f"{self['__file__']}:{sys._getframe(1).f_lineno}",
                f"the question {before.name} is declared twice"
                if is_twin
                else f"`{name}` would hide the question {before.name}; choose another name",
            )


def _questions(declared: list[object], assignment: Assignment) -> list[QuestionSpec]:
    specs: dict[str, QuestionSpec] = {}
    for spec in declared:
        if isinstance(spec, QuestionSpec) and specs.setdefault(spec.name, spec) is not spec:
            raise RubricError(
                location(spec.reference), f"the question {spec.name} is declared twice"
            )
    if not specs and not assignment.source:  # beside a notebook, it may hold only Settings
        raise RubricError(str(assignment.rubric), "it declares no question")
    return list(specs.values())


def _run_rubric(assignment: Assignment) -> list[object]:
    sys.path.insert(0, str(assignment.course))
    for name in ("assignments", "solutions", "reference"):
        folder = assignment.course / name
        if folder.is_dir() and not (folder / "__init__.py").exists():
            # Without this, Python would prefer the shipped course's package of that name.
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [str(folder)]
            sys.modules[name] = importlib.util.module_from_spec(spec)
    module = sys.modules["rubric"] = type(sys)("rubric")
    module.__file__ = str(assignment.rubric)
    names = _TopLevel(vars(module))
    exec(compile(assignment.rubric.read_bytes(), assignment.rubric, "exec"), names)
    vars(module).update(names)
    return list(names.values())


def _without_questions(
    assignment: Assignment, seed: int, settings: Settings, usual: Suite
) -> Suite:
    stub = read_source(assignment.stub)
    heading = re.search(r"^# # +(.+)", stub, re.M)
    checks = read_source(assignment.checks) if assignment.checks.exists() else ""
    for module, line in _undeclared_imports(
        ast.parse(checks, assignment.checks), settings.packages
    ):
        raise RubricError(
            f"{assignment.checks}:{line}",
            f"checks.py goes to students, so it may not import {module}; "
            "use the standard library and the declared packages only",
        )
    data = assignment.data()
    if unknown := sorted(set(settings.locked).difference(data)):
        raise RubricError(str(assignment.rubric), f"the locked {unknown[0]} is not beside the stub")
    return Suite(
        assignment.name,
        heading[1].strip() if heading else assignment.name,
        seed,
        packages=tuple(settings.packages),
        memory_mb=settings.memory_mb or usual.memory_mb,
        setup_seconds=float(settings.setup_seconds or usual.setup_seconds),
        stub=stub,
        checks=checks,
        data=data,
        locked=tuple(settings.locked),
    )


def _require_declared(source: str, function: Function, packages: Collection[str]) -> None:
    """Packed code may also import our own helpers, which it does by relative names."""
    for module, _ in _undeclared_imports(ast.parse(source), ("", *packages)):
        raise RubricError(
            location(function), f"it needs {module}, so declare that in Settings(packages=)"
        )


def _undeclared_imports(tree: ast.Module, packages: Collection[str]) -> Iterator[tuple[str, int]]:
    allowed = {*sys.stdlib_module_names, *packages} - {"importlib", "runpy"}
    for node in ast.walk(tree):
        for module in imported_by(node):
            if module.partition(".")[0] not in allowed:
                yield module, getattr(node, "lineno", 0)


def _is_public(check: Function, assignment: Assignment) -> bool:
    names = getattr(check, "__globals__", {})
    return (
        Path(names.get("__file__", "")) == assignment.checks and names.get(check.__name__) is check
    )


def _with_secret_check(question: Question, check: Function, settings: Settings) -> Question:
    name = check.__name__ if check.__name__.isidentifier() else "check"
    source = pack(check, name, secret=True)
    _require_declared(source, check, ("numpy", *settings.packages))  # NumPy comes with the grader
    return replace(question, check=name, secret_check=source)
