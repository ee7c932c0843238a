"""Running a rubric's probes on the solution. What they give there is what is expected."""

import ast
import dataclasses
import functools
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from grader.authoring.course import Assignment, read_source, read_sources
from grader.authoring.packing import pack
from grader.authoring.rubric_errors import RubricError, location
from grader.records import codec
from grader.records.suite import Written
from grader.rubric import Function, QuestionSpec
from grader.runtime import written
from grader.runtime.calling import Caller
from grader.runtime.cells import Cell
from grader.runtime.probe import Probe
from grader.runtime.program import reseed
from grader.runtime.values.plain import plain


def with_probe(spec: QuestionSpec, assignment: Assignment) -> QuestionSpec:
    """For @probe: the question with its probe packed. Any other question is returned as it is."""
    if spec.probe is not None:
        return spec
    source = pack(spec.reference, "probe")
    needs = sorted(_students_names(source), key=lambda name: name != spec.name)
    if not needs and "getattr(student" in source:
        needs = [spec.name]
    in_place = bool(needs) and not spec.signature.parameters
    return _run_on_solution(spec, Probe(source, tuple(needs), in_place), assignment)


def as_written_question(spec: QuestionSpec, assignment: Assignment) -> tuple[QuestionSpec, Written]:
    """The question with a probe that runs any code in the answer, and what its marker is shown."""
    name = spec.name if spec.probe else (*_students_names(pack(spec.reference, "probe")), "")[0]
    place = _place(name, read_source(assignment.stub))
    if place is None:
        raise RubricError(
            location(spec.reference),
            f"the stub has no room for {spec.name}; add a Markdown cell or a comment that starts "
            f"`Answer to {spec.name}:`, or a variable or function of that name",
        )
    solution = [Cell(None, source) for source in read_sources(assignment.solution_files).values()]
    model = written.read(name, place, solution, ())
    if place.heading:
        spec = dataclasses.replace(spec, probe=Probe("", ()))
    elif spec.probe is None:
        spec = with_probe(spec, assignment)
    elif model and model.is_code:
        spec = _run_on_solution(spec, spec.probe, assignment)
    text = model.text if model else ""
    model_answer = f"```python\n{text}\n```" if model and model.is_code else text
    return spec, Written(inspect.getdoc(spec.reference) or "", model_answer, place=place)


def _place(name: str, stub: str) -> written.Place | None:
    """Where the stub has room for the answer: below `Answer to NAME:`, or in NAME's definition."""
    lines = stub.split("\n")
    for index, line in enumerate(lines, start=1):
        if line.startswith("#") and written.words(line) == written.words(f"answer to {name}"):
            rest = "\n".join(lines[index:])
            end = re.search(r"^(?!#)|^# %%|^#\W*answer to |\Z", rest, re.M | re.I)
            assert end
            after = f"{rest[end.start() :]}\n## Hand in"  # the notebook's last heading
            return written.place_between("\n".join(lines[:index]), rest[: end.start()], after)
    cells = [cell.source for cell, _ in written.definitions(name, [Cell(None, stub)])]
    return written.Place("\n".join(dict.fromkeys(cells))) if name and cells else None


def _students_names(source: str) -> list[str]:
    """Each `student.name`, in the order in which the probe is read."""
    found = [
        (-index, node.lineno, node.col_offset, node.attr)  # the probe comes last, below its helpers
        for index, definition in enumerate(ast.parse(source).body)
        for node in ast.walk(definition)
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "student"
    ]
    return list(dict.fromkeys(name for *_, name in sorted(found)))


def _run_on_solution(spec: QuestionSpec, probe: Probe, assignment: Assignment) -> QuestionSpec:
    """Turn the probe, each misconception and each alternative into a function of the arguments."""
    solution = _solution(assignment, run=bool(probe.needs))
    if missing := [name for name in probe.needs if not hasattr(solution, name)]:
        raise RubricError(location(spec.reference), f"the solution has no `{missing[0]}`")

    if probe.in_place:
        _require_no_changes(spec, probe, solution)

    def asked(named_like: Function, stand_in: Function | None) -> Function:
        @functools.wraps(named_like, updated=())
        def answer(*arguments: Any) -> Any:
            with _student(solution, probe, stand_in) as student:
                return probe.function(student, spec.compare)(*arguments)

        vars(answer)["__signature__"] = spec.signature
        return answer

    wrong = [m._replace(function=asked(m.function, m.function)) for m in spec.misconceptions]
    return dataclasses.replace(
        spec,
        probe=probe,
        reference=asked(spec.reference, None),
        misconceptions=wrong,
        alternatives=[asked(function, function) for function in spec.alternatives],
        subject=getattr(solution, probe.needs[0]) if probe.needs else None,
        with_subject=functools.partial(asked, spec.reference),
    )


def _require_no_changes(spec: QuestionSpec, probe: Probe, solution: ModuleType) -> None:
    """A probe with no arguments runs between the student's cells, on the student's own values."""

    def state(name: str) -> bytes:
        value = getattr(solution, name)
        is_own = type(value).__module__ == solution.__name__
        return codec.encode(plain(getattr(value, "__dict__", value) if is_own else value))

    before = {name: state(name) for name in probe.needs}
    Caller(probe.function(solution)).call(())
    if changed := [name for name in before if state(name) != before[name]]:
        raise RubricError(
            location(spec.reference),
            f"it changes `{changed[0]}`, which the student's later cells may use; "
            "work on a `copy.deepcopy` of it",
        )


@contextmanager
def _student(solution: ModuleType, probe: Probe, stand_in: Function | None) -> Iterator[Any]:
    """The solution with the stand-in as the probe's subject. For a program, the stand-in alone."""
    if stand_in is None or not probe.needs:
        yield stand_in or solution
        return
    subject = probe.needs[0]
    right = getattr(solution, subject)
    is_definition = inspect.isroutine(inspect.unwrap(right)) or inspect.isclass(right)
    setattr(solution, subject, stand_in if is_definition else stand_in())
    try:
        yield solution
    finally:
        setattr(solution, subject, right)


def _solution(assignment: Assignment, *, run: bool) -> ModuleType:
    """The solution as a module. A program that reads input is not `run`, as it would get none."""
    if not assignment.has_solution:
        raise RubricError(str(assignment.solution), "this file is missing")
    name = f"solutions.{assignment.name}.solution"
    found = importlib.util.spec_from_file_location(
        name, assignment.solution_files[assignment.stub.name]
    )
    assert found and found.loader
    if run and name in sys.modules:  # the rubric has imported it
        return sys.modules[name]
    module = importlib.util.module_from_spec(found)
    if run:
        sys.modules[name] = module
        reseed()
        found.loader.exec_module(module)
    return module
