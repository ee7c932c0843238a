"""An assignment in our own form: a stub, a solution and a rubric."""

import ast
import importlib.util
import os
import re
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path

import msgspec

from grader.authoring.cache import Draw, Proposal
from grader.authoring.course import Assignment, read_source
from grader.authoring.questions import alternatives, build
from grader.authoring.rubric_errors import RubricError, describe, location
from grader.handout.contents import with_notebook_cells
from grader.records.suite import Question, Suite
from grader.rubric import QuestionSpec, Settings


def draw(assignment: Assignment, seed: int, with_alternatives: bool) -> Draw:
    for required in (assignment.stub, assignment.rubric):
        if not required.is_file():
            raise RubricError(str(required), "this file is missing")
    declared = _run_rubric(assignment)
    specs = list({id(d): d for d in declared if isinstance(d, QuestionSpec)}.values())
    if not specs:
        raise RubricError(str(assignment.rubric), "it declares no question")
    settings = next((s for s in declared if isinstance(s, Settings)), Settings())
    suite = _empty_suite(assignment, seed, settings)

    questions: list[Question] = []
    problems, proposals = [], {}
    for spec in specs:
        try:
            _require_public_check(spec, assignment)
            question = build(spec, seed)
            values = alternatives(spec, question) if with_alternatives else {}
        except Exception as error:
            problems.append(describe(error, assignment, location(spec.reference)))
            continue
        questions.append(question)
        proposals[question.name] = Proposal(values, spec.waivers)
    suite = msgspec.structs.replace(suite, questions=tuple(questions))
    return Draw(with_notebook_cells(suite), tuple(problems), proposals)


def _run_rubric(assignment: Assignment) -> list[object]:
    sys.path.insert(0, str(assignment.course))
    os.chdir(assignment.stub.parent)  # a rubric opens the data by the same names as a student
    for name in ("assignments", "solutions", "reference"):
        folder = assignment.course / name
        if folder.is_dir() and not (folder / "__init__.py").exists():
            # Else the shipped course's package of that name would win.
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [str(folder)]
            sys.modules[name] = importlib.util.module_from_spec(spec)
    module = sys.modules["rubric"] = type(sys)("rubric")
    module.__file__ = str(assignment.rubric)
    exec(compile(assignment.rubric.read_bytes(), assignment.rubric, "exec"), vars(module))
    return list(vars(module).values())


def _empty_suite(assignment: Assignment, seed: int, settings: Settings) -> Suite:
    stub = read_source(assignment.stub)
    heading = re.search(r"^# # +(.+)", stub, re.M)
    checks = ""
    if assignment.checks.exists():
        checks = read_source(assignment.checks)
        _require_no_secret_imports(checks, assignment, settings)
    data = assignment.data()
    if unknown := sorted(set(settings.locked).difference(data)):
        raise RubricError(str(assignment.rubric), f"the locked {unknown[0]} is not beside the stub")
    return Suite(
        assignment.name,
        heading[1].strip() if heading else assignment.name,
        seed,
        packages=tuple(settings.packages),
        memory_mb=settings.memory_mb,
        setup_seconds=float(settings.setup_seconds),
        stub=stub,
        checks=checks,
        data=data,
        locked=tuple(settings.locked),
    )


def _require_no_secret_imports(checks: str, assignment: Assignment, settings: Settings) -> None:
    allowed = {*sys.stdlib_module_names, *settings.packages} - {"importlib", "runpy"}
    for node in ast.walk(ast.parse(checks, assignment.checks)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = (
                [a.name for a in node.names]
                if isinstance(node, ast.Import)
                else ["." * node.level + (node.module or "")]
            )
            if foreign := [name for name in modules if name.partition(".")[0] not in allowed]:
                raise RubricError(
                    f"{assignment.checks}:{node.lineno}",
                    f"checks.py goes to students, so it may not import {foreign[0]}; "
                    "use the standard library and the declared packages only",
                )


def _require_public_check(spec: QuestionSpec, assignment: Assignment) -> None:
    if spec.check is None:
        return
    names = getattr(spec.check, "__globals__", {})
    is_public = Path(names.get("__file__", "")) == assignment.checks
    if not is_public or names.get(spec.check.__name__) is not spec.check:
        raise RubricError(
            location(spec.reference),
            f"a check goes to students, so define it at the top level of {assignment.checks.name}, "
            "beside the stub",
        )
