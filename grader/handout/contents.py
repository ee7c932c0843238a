"""The files that students get.

coin.py, coin.ipynb, README.md, data files
test_coin.py, pytest.ini     the public tests, for pytest
tests/<question>.py          the same tests, for otter
tests/public/                the examples that both run, and the assignment's checks
tests/.lib/selfcheck/        a copy of `grader.runtime`; hidden, so it is never taken for their work
"""

from msgspec.structs import replace

from grader import runtime
from grader.grading.answer_key import keys
from grader.grading.packages import answer_modules
from grader.handout.archive import Files, python_files
from grader.handout.notebook import notebook, stub_code
from grader.handout.packages import distributions
from grader.handout.public import public_question
from grader.handout.templating import render
from grader.records.suite import Suite
from grader.runtime.cells import notebook_cells
from grader.runtime.local_check import checksum
from grader.runtime.surroundings import module_name


def course_files(suite: Suite) -> Files:
    """The stub, its instructions and its public tests."""
    module = module_name(suite.name)
    install = sorted({"numpy", "pytest", *distributions(suite.packages)})
    readme = "SUBMITTING.md" if "readme.md" in map(str.lower, suite.data) else "README.md"
    texts = {
        f"{suite.name}.py": suite.stub,
        readme: render(
            "README.md", suite=suite, module=module, package=answer_modules(suite), install=install
        ),
        f"test_{module}.py": render("pytest.py", module=module),
        "pytest.ini": render("pytest.ini", module=module),
    }
    return _encoded(texts | _tests(suite, module))


def grader_files(suite: Suite) -> Files:
    """The self-check's code, and the notebook, which carries that and the tests inside it."""
    module, code = module_name(suite.name), library()
    packed = _encoded(_tests(suite, module)) | code
    return {**code, f"{suite.name}.ipynb": notebook(suite, module, packed)}


def with_notebook_cells(suite: Suite) -> Suite:
    """The suite with its notebook's cells, so that grading can tell which a student changed."""
    stub = stub_code(suite)
    book = notebook(suite, module_name(suite.name), {})
    released = {cell.source for cell in notebook_cells(book)}
    prose = tuple(cell.source for cell in notebook_cells(book, ("markdown",)))
    added = sorted(released.difference(cell.source for cell in stub))
    return replace(suite, stub_cells=stub, added_cells=tuple(added), handout_prose=prose)


def _tests(suite: Suite, module: str) -> dict[str, str]:
    questions = [public_question(key) for key in keys(suite)]
    examples = render(
        "examples.py",
        suite=suite,
        module=module,
        questions=questions,
        locked={name: checksum(content) for name, content in suite.locked_files.items()},
        added_cells=[checksum(source.encode()) for source in suite.added_cells],
    )
    files = {f"tests/public/examples_{module}.py": examples}
    if suite.checks:
        files[f"tests/public/checks_{module}.py"] = suite.checks
    for question in suite.questions:
        files[f"tests/{question.name}.py"] = render("otter.py", question=question, module=module)
    return files


def library() -> dict[str, bytes]:
    return python_files(runtime, "tests/.lib/selfcheck")


def _encoded(texts: dict[str, str]) -> dict[str, bytes]:
    return {name: text.encode() for name, text in texts.items()}
