"""Small otter and nbgrader courses, synthetic work for them, and the real tools' scores."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def cell(kind, source, output=None, **nbgrader):
    made = {"cell_type": kind, "source": textwrap.dedent(source).strip(), "metadata": {}}
    if nbgrader:
        flags = {"grade": False, "solution": False, "locked": False, "task": False}
        made["metadata"] = {"nbgrader": flags | {"schema_version": 3} | nbgrader}
    if kind == "code":
        outputs = [{"output_type": "stream", "name": "stdout", "text": output}] if output else []
        made |= {"outputs": outputs, "execution_count": None}
    return made


def write(path, cells, metadata=KERNEL):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})
    )
    return path


def edited(source, target, *changes):
    """A copy of a notebook, with each (old, new) replaced in its cells."""
    notebook = json.loads(source.read_text())
    for old, new in changes:
        assert any(old in "".join(each["source"]) for each in notebook["cells"]), old
        for each in notebook["cells"]:
            each["source"] = "".join(each["source"]).replace(old, new)
    return write(target, notebook["cells"], notebook["metadata"])


def question(settings, solution, *tests):
    """Each test is its code, or its code and its saved output."""
    return [
        cell("raw", f"# BEGIN QUESTION\n{settings}"),
        cell("markdown", f"Question {settings.split()[1]}."),
        cell("raw", "# BEGIN SOLUTION"),
        cell("code" if tests else "markdown", solution),
        cell("raw", "# END SOLUTION"),
        *[cell("raw", "# BEGIN TESTS")] * bool(tests),
        *(cell("code", *([test] if isinstance(test, str) else test)) for test in tests),
        *[cell("raw", "# END TESTS")] * bool(tests),
        cell("raw", "# END QUESTION"),
    ]


def configured(test, **settings):
    lines = "".join(f"{name}: {value}\n" for name, value in settings.items())
    return f'""" # BEGIN TEST CONFIG\n{lines}""" # END TEST CONFIG\n{test}'


def otter_master(folder):
    folder.mkdir(exist_ok=True)
    (folder / "heights.txt").write_text("150 170 190")
    return write(
        folder / "hw.ipynb",
        [
            cell(
                "raw",
                "# ASSIGNMENT CONFIG\nfiles: [heights.txt]\ngenerate: {seed: 7}\n"
                "export_cell: false",
            ),
            cell("code", "import numpy as np\nheights = np.loadtxt('heights.txt')"),
            *question(
                "name: q1\npoints: 3",
                "def cube(n):\n    return n ** 3 # SOLUTION",
                ("cube(2)", "8\n"),
                configured("assert cube(-3) == -27", points=2, hidden=True),
                ("# HIDDEN\nfor n in (0, 4711):\n    print(cube(n))", "0\n104553677431\n"),
            ),
            *question(
                "name: q2\npoints: 2\nall_or_nothing: true",
                "mean = float(heights.mean()) # SOLUTION",
                ("isinstance(mean, float)", "True\n"),
                "# HIDDEN\nassert np.allclose(mean, 170)",
            ),
            *question(
                "name: q3\ncheck_cell: false",
                "draw = np.random.randint(1000) # SOLUTION",
                ("draw == 175", "True\n"),
            ),
            *question(
                "name: q4\npoints: [0.5, 1]",
                "# BEGIN SOLUTION\nwords = ['a', 'b']\n# END SOLUTION",
                "assert 'a' in words",
                ("words", "['a', 'b']\n"),
            ),
            *question("name: why\nmanual: true\npoints: 2", "Because of symmetry."),
            cell("code", "draw = None"),
        ],
    )


def otter_master_of_functions(folder):
    def test(name, parameters, body, **settings):
        code = f"def {name}({parameters}):\n{textwrap.indent(body, '    ')}"
        return configured(code, **settings) if settings else code

    return write(
        folder / "hw.ipynb",
        [
            cell("raw", "# ASSIGNMENT CONFIG\ntests: {ok_format: false}\nexport_cell: false"),
            cell("code", "import numpy as np"),
            *question(
                "name: q1\npoints: 4",
                "def root(x):\n    if x < 0: raise ValueError # SOLUTION NO PROMPT\n"
                "    return x ** 0.5 # SOLUTION",
                test("a", "np, root", "assert np.allclose(root(4), 2)", points=0.5),
                test("b", "env", "for x, y in [(9, 3), (0, 0)]:\n    assert env['root'](x) == y"),
                test(
                    "c",
                    "root",
                    "try:\n    root(-1)\nexcept ValueError:\n    return\nassert False",
                    hidden=True,
                ),
            ),
        ],
    )


def nbgrader_source(course):
    def answer(name, code):
        return cell("code", code, solution=True, grade_id=name)

    def test(name, points, code):
        return cell("code", code, grade=True, locked=True, grade_id=name, points=points)

    folder = course / "source" / "ps"
    write(
        folder / "one.ipynb",
        [
            cell("code", "import numpy as np\nRATE = 3", locked=True, grade_id="given"),
            answer(
                "a",
                "def triple(n):\n    ### BEGIN SOLUTION\n    return RATE * n\n    ### END SOLUTION",
            ),
            test(
                "triples",
                2,
                """
                from numpy.testing import assert_allclose
                assert triple(1) == 3
                ### BEGIN HIDDEN TESTS
                assert triple(4711) == 14133
                ### END HIDDEN TESTS
                """,
            ),
            test("close", 1, "assert np.allclose(triple(0.5), 1.5)\nassert_allclose(triple(2), 6)"),
            answer(
                "b", "def half(n):\n    ### BEGIN SOLUTION\n    return n / 2\n    ### END SOLUTION"
            ),
            test(
                "partly",
                3,
                "credit = 0\nfor n in (0, 2, 3):\n"
                "    if half(n) == n / 2:\n        credit += 1\ncredit",
            ),
            test("helped", 1, "from helpers import check_half\ncheck_half(half)"),
        ],
    )
    write(
        folder / "two.ipynb",
        [
            answer("a", "total = 10"),
            test("close", 0.5, "assert total == 10"),
            cell("markdown", "Say why."),
            cell("markdown", "It adds up.", grade=True, solution=True, grade_id="why", points=2),
        ],
    )
    (folder / "helpers.py").write_text("def check_half(f):\n    assert f(5) == 2.5\n")
    return folder


def real_otter_zip(master, out):
    from otter.assign import main

    main(str(master), str(out), no_pdfs=True, no_run_tests=True)
    return next(Path(out, "autograder").glob("*.zip"))


def real_otter(autograder, notebook):
    """Each question's score, and whether each of its tests passed."""
    from otter.api import grade_submission

    results = grade_submission(str(notebook), str(autograder), quiet=True).results
    return {n: (r.score, [case.passed for case in r.test_case_results]) for n, r in results.items()}


_NBGRADER = """
import json, sys
from nbgrader.apps import NbGraderAPI
api, name = NbGraderAPI(), sys.argv[1]
assert (made := api.generate_assignment(name))["success"], made
scores = {}
for student in sys.argv[2:]:
    api.autograde(name, student)
    with api.gradebook as book:
        notebooks = book.find_submission(name, student).notebooks
        scores[student] = [[n.name, g.name, g.auto_score] for n in notebooks for g in n.grades]
print(json.dumps(scores))
"""


def real_nbgrader(course, name, *students):
    """By student: (notebook, grade_id, score). A cell for a person to mark has None."""
    (course / "nbgrader_config.py").write_text(
        "c = get_config()\nc.CourseDirectory.course_id = 'c'\n"
    )
    done = subprocess.run(
        [sys.executable, "-c", _NBGRADER, name, *students],
        cwd=course,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout.splitlines()[-1])
