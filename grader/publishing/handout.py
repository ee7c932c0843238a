"""The files that students get.

coin.py, coin.ipynb, README.md, data files
test_coin.py, pytest.ini     the way in for pytest
tests/<question>.py          the way in for otter
tests/public/                the examples that both run, and the assignment's checks
tests/.lib/selfcheck/        `grader.portable`, as it is; hidden, so intake never looks there
"""

import re
from pathlib import Path

from grader import portable
from grader.authoring.course import Assignment
from grader.errors import UsageError
from grader.publishing.archive import Files, zipped
from grader.publishing.leaks import refuse_leaks
from grader.publishing.notebook import notebook
from grader.publishing.public import public_question
from grader.publishing.templating import render
from grader.publishing.writing import MANIFEST, write_folder
from grader.records.suite import Suite
from grader.scoring.key import keys


def release(assignment: Assignment, suite: Suite, folder: Path) -> Path:
    """Write the handout into the folder, and return the zip of it that lies there too."""
    files = handout(assignment, suite)
    archive = zipped({f"{suite.name}/{name}": content for name, content in files.items()})
    write_folder(assignment, folder, {**files, f"{suite.name}.zip": archive})
    return folder / f"{suite.name}.zip"


def handout(assignment: Assignment, suite: Suite) -> Files:
    module = re.sub(r"\W", "_", suite.name)
    tests = _encoded(_tests(suite, module))
    readme = "SUBMITTING.md" if "readme.md" in map(str.lower, suite.data) else "README.md"
    texts = {
        f"{suite.name}.py": suite.stub,
        readme: render("README.md", suite=suite, module=module),
        f"test_{module}.py": render("pytest.py", module=module),
        "pytest.ini": render("pytest.ini", module=module),
    }
    files = {**_encoded(texts), **tests}
    if taken := suite.data.keys() & {*files, f"{suite.name}.zip", MANIFEST}:
        raise UsageError(
            f"The handout needs the name {min(taken)} for itself; "
            f"rename that file in assignments/{suite.name}/."
        )
    files |= suite.data
    refuse_leaks(assignment, suite, files)  # the rest is made of these and of the grader's code
    library = _library()
    return {**files, **library, f"{suite.name}.ipynb": notebook(suite, module, tests | library)}


def _tests(suite: Suite, module: str) -> dict[str, str]:
    questions = [public_question(key) for key in keys(suite)]
    examples = render("examples.py", suite=suite, module=module, questions=questions)
    files = {f"tests/public/examples_{module}.py": examples}
    if suite.checks:
        files[f"tests/public/checks_{module}.py"] = suite.checks
    for question in suite.questions:
        files[f"tests/{question.name}.py"] = render("otter.py", question=question, module=module)
    return files


def _library() -> dict[str, bytes]:
    modules = sorted(Path(portable.__file__).parent.glob("*.py"))
    return {f"tests/.lib/selfcheck/{path.name}": path.read_bytes() for path in modules}


def _encoded(texts: dict[str, str]) -> dict[str, bytes]:
    return {name: text.encode() for name, text in texts.items()}
