"""A synthetic class, made from an assignment's own solution and misconceptions."""

import ast
import builtins
import textwrap
from collections.abc import Iterator
from pathlib import Path
from random import Random

from grader.authoring.course import Assignment, Course
from grader.authoring.names import read
from grader.errors import UsageError
from grader.handout.ipynb import notebook_file

CLASS_SIZE = 30
LABEL = "# Synthetic work, made by `grader demo`. No student wrote it."

# Wrong bodies that suit any function. In them, `answer` is the solution's function.
_SLIPS = (
    "raise NotImplementedError",
    "print(answer({arguments}))",
    "return str(answer({arguments}))",
    "return 0.5",
    "return answer({arguments}) + undefined_name",
    "while True:\n    pass",
    "import os\nos._exit(0)",
    "return (answer({arguments})",
)


def write_sample_class(course: Course, folder: Path) -> str:
    """Write the class for the assignment with the most misconceptions, and return its name."""
    assignments = [a for a in map(course.assignment, course.names) if a.solution.is_file()]
    if not assignments:
        raise UsageError(f"{course.root} has no assignments; make one with `grader new NAME`.")
    assignment = max(assignments, key=lambda a: len(list(_misconceptions(a))))
    files = dict(_sample_files(assignment))
    for name in files:
        if (path := folder / name).exists() and LABEL.encode() not in path.read_bytes():
            raise UsageError(f"{path} is not the demo's own; choose another --out.")
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return assignment.name


def _sample_files(assignment: Assignment) -> Iterator[tuple[str, str]]:
    random = Random(0)
    solution = ast.parse(assignment.solution.read_bytes()).body
    asked = {name for name, _ in _functions(assignment.stub)}
    answers = [node for name, node in _functions(assignment.solution) if name in asked]
    mistakes = list(_misconceptions(assignment))
    weights = [1 / rank for rank in range(1, len(mistakes) + 1)]  # a few mistakes are common
    slips = list(_SLIPS) if answers else []
    for number in range(1, CLASS_SIZE):
        changes: dict[str, str] = {}
        if mistakes and number % 2:
            changes.update(random.choices(mistakes, weights, k=2))
        if slips and number % 3 == 0:
            victim = answers[len(slips) % len(answers)]
            changes[victim.name] = _slipped(victim, slips.pop())
        cells = [
            LABEL,
            *(changes.get(getattr(node, "name", "")) or ast.unparse(node) for node in solution),
        ]
        if number % 4:
            yield f"student-{number:02}.ipynb", _notebook(["%matplotlib inline", *cells])
        else:
            yield f"student-{number:02}.py", "\n\n\n".join(cells) + "\n"
    yield f"student-{CLASS_SIZE}.ipynb", _notebook([LABEL, "cut off by a failed upload"])[:-60]


def _functions(path: Path) -> Iterator[tuple[str, ast.FunctionDef]]:
    body = ast.parse(path.read_bytes(), path).body
    return ((node.name, node) for node in body if isinstance(node, ast.FunctionDef))


def _misconceptions(assignment: Assignment) -> Iterator[tuple[str, str]]:
    """Each one that uses nothing else from the rubric, rewritten as an answer to its question."""
    for _, function in _functions(assignment.rubric):
        match function.decorator_list:
            case [ast.Call(ast.Attribute(ast.Name(question), "misconception"))]:
                code = "\n".join(map(ast.unparse, function.body[1:]))  # without the hint
                answer = _definition(question, function, code)
                if read(ast.parse(answer)) <= vars(builtins).keys():
                    yield question, answer


def _slipped(function: ast.FunctionDef, slip: str) -> str:
    answer = ast.unparse(function).replace(f"def {function.name}", "def answer", 1)
    body = slip.format(arguments=_parameters(function))
    return f"{answer}\n\n\n{_definition(function.name, function, body)}"


def _definition(name: str, like: ast.FunctionDef, body: str) -> str:
    return f"def {name}({_parameters(like)}):\n{textwrap.indent(body, '    ')}"


def _parameters(function: ast.FunctionDef) -> str:
    return ", ".join(argument.arg for argument in function.args.args)


def _notebook(sources: list[str]) -> str:
    return notebook_file({"cell_type": "code", "source": source} for source in sources).decode()
