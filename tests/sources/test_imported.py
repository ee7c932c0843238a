"""Grading, auditing and releasing a course that was written for otter or nbgrader."""

import csv
import json
import subprocess
import sys
import zipfile

import pytest
from msgspec.structs import replace

from grader.authoring.cache import load_suite
from grader.authoring.course import Assignment, Course
from grader.authoring.rubric_errors import RubricError
from grader.authoring.sources import imported
from grader.errors import GraderError
from grader.grading.submission import SubmissionGrader
from grader.operations.gradescope.export import autograder
from grader.operations.release import handout
from grader.records.behaviour import behaviour
from grader.records.work import Work
from grader.runtime.cells import Cell, notebook_cells
from tests.handout.test_gradescope import Container, shown_at_once
from tests.sources import courses
from tests.sources.courses import cell, question, write
from tests.support import marks, notebook


def built(path):
    """The suite, made in this process."""
    drawn = imported.draw(Assignment.at(path), 0, False)
    assert not drawn.problems
    return drawn.suite


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return courses.otter_master(tmp_path_factory.mktemp("otter"))


@pytest.fixture(scope="module")
def suite(master):
    return built(master)


@pytest.fixture(scope="module")
def files(master, suite):
    return handout(Assignment.at(master), suite)


@pytest.fixture(scope="module")
def fill_in(files):
    def notebook(cube="return n ** 3", mean="170.0"):
        text = files["hw.ipynb"].decode()
        for old, new in (("(n):\n    ...", f"(n):\n    {cube}"), ("mean = ...", f"mean = {mean}")):
            text = text.replace(json.dumps(old)[1:-1], json.dumps(new)[1:-1])
        return text.replace("draw = ...", "draw = np.random.randint(1000)")

    return notebook


@pytest.fixture(scope="module")
def grade(suite):
    with SubmissionGrader(replace(suite, setup_seconds=0.5)) as grader:
        yield lambda text: grader.grade(Work("hw.ipynb", tuple(notebook_cells(text))))


def test_feedback_shows_the_expression_and_both_values(grade, fill_in):
    found = marks(grade(fill_in(cube="return n * 3")))
    failure = found["q1"].failure
    assert (failure.call, failure.expected.text, failure.returned.text) == ("cube(2)", "8", "6")
    assert [found[name].verdict for name in ("q2", "q3", "q4")] == [
        "correct",
        "correct",
        "not found",
    ]


def test_a_public_failure_cannot_echo_a_hidden_test(grade, fill_in):
    remembering = "globals().setdefault('seen', []).append(n); return n ** 3"
    result = grade(fill_in(cube=remembering, mean="seen\nraise ValueError(seen)"))
    assert marks(result)["q1"].score == 3
    assert "[2]" in result.notes[0]
    assert "4711" not in repr(result)


@pytest.mark.parametrize(("below", "is_flagged"), [("mean = 170.0", True), ("mean = 2.0", False)])
def test_an_answer_that_is_right_only_below_its_check_is_flagged(grade, fill_in, below, is_flagged):
    book = json.loads(fill_in(mean="1.0"))
    book["cells"].append(cell("code", below))
    mark = marks(grade(json.dumps(book)))["q2"]
    assert mark.score < mark.points
    assert ("passes at the end" in mark.flag) == is_flagged


def test_a_hidden_failure_says_no_more_than_that(grade, fill_in):
    mark = marks(grade(fill_in(cube="return abs(n) ** 3")))["q1"]
    assert (mark.score, mark.public_passed, mark.failure) == (1, True, None)
    assert mark.hint == "2 of 3 tests passed. A hidden test failed."


def test_only_answers_that_behave_alike_share_a_group(grade, fill_in, suite):
    bodies = ("abs(n) ** 3", "abs(n * n * n)", "max(n, 0) ** 3")
    first, alike, other = (marks(grade(fill_in(cube=f"return {b}")))["q1"] for b in bodies)
    assert behaviour(first) == behaviour(alike) != behaviour(other)
    assert "cube(-3)" in suite.questions[0].tests[other.hidden_test].full.texts


def test_an_endless_loop_costs_one_test_and_is_flagged(grade, fill_in):
    found = marks(grade(fill_in(cube="while n < 0: pass\n    return n ** 3")))
    assert (found["q1"].score, found["q1"].verdict, found["q2"].score) == (1, "timed out", 2)
    assert found["q1"].flag


def test_the_handout_holds_nothing_secret_and_checks_itself(files, fill_in, tmp_path):
    own = b"".join(data for name, data in files.items() if ".lib" not in name)
    assert not any(secret in own for secret in (b"** 3", b"4711", b"-27", b"symmetry"))
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    code = "\n".join(each.source for each in notebook_cells(fill_in(cube="return n * 3")))
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert "q1 fails a public test.\n    cube(2)\n    Expected: 8\n    Returned: 6" in printed
    assert "q2 passes its public tests." in printed


def test_a_helper_from_the_autograders_own_files_stays_out_of_the_handout(tmp_path):
    (tmp_path / "key.py").write_text("def check(x):\n    assert x == 4711\n")
    test = "from key import check\ncheck(x)"
    cells = question("name: q", "x = 4711 # SOLUTION", test, f"# HIDDEN\n{test}")
    config = cell("raw", "# ASSIGNMENT CONFIG\nautograder_files: [key.py]")
    suite = built(source := write(tmp_path / "hw.ipynb", [config, *cells]))
    assert b"4711" not in b"".join(handout(Assignment.at(source), suite).values())
    assert suite.questions[0].tests[1].full.checks == ("secret",)


def test_gradescope_shows_public_tests_at_once_and_scales_as_otter_does(suite, fill_in):
    scaled = replace(suite, notebooks=(replace(suite.notebooks[0], scaled_total=75),))
    results = Container(autograder(scaled, "after_published")).run(
        {"hw.ipynb": fill_in(mean="1.0")}
    )
    assert results["score"] == 40
    visible = {test["name"]: test["status"] for test in shown_at_once(results)["tests"]}
    assert (visible["q2 (public test)"], visible["q4 (public test)"]) == ("passed", "failed")


def test_gradescopes_notes_do_not_tell_whether_a_hidden_test_failed(tmp_path):
    cells = question("name: q", "x = 7 # SOLUTION", "assert x", "# HIDDEN\nassert x == 7")
    container = Container(autograder(built(write(tmp_path / "hw.ipynb", cells)), "after_published"))
    works = (write(tmp_path / f"{x}.ipynb", [cell("code", f"x = {x}\n1 / 0")]) for x in (7, 8))
    right, wrong = (shown_at_once(container.run({"hw.ipynb": w.read_text()})) for w in works)
    assert right == wrong and "ZeroDivisionError" in right["output"]


def weak_master(folder):
    solution = "def size(n):\n    return n + 2 # SOLUTION"
    tests = ("assert size(2) > 2", "assert callable(size)")
    return write(folder / "hw.ipynb", question("name: q1\npoints: 4", solution, *tests))


def test_verify_names_surviving_mutants_and_forgeable_tests(grader, tmp_path):
    out = grader("verify", weak_master(tmp_path)).out
    assert "hw.ipynb, cell 8: a student could forge this test of q1" in out
    assert "+ return n + 3" in out and "+ return n - 2" not in out
    assert "1 of 2 tests could be forged, and 2 of 3 mutants get full marks" in out


def test_verify_says_where_the_solution_earns_only_partial_credit(grader, tmp_path):
    test = cell("code", "x = 1\nx", grade=True, grade_id="t", points=3)
    out = grader("verify", write(tmp_path / "ps.ipynb", [test])).out
    assert "t: the solution itself earns only 1 of 3" in out


RUBRIC = """
from hypothesis import strategies as st
from grader.rubric import question

@question(points=3)
def size(n):
    return n + 2

size.example(1)
size.random(st.integers(0, 9), draws=5)

@size.misconception()
def doubles(n):
    "Add two; do not double."
    return n * 2
"""


def test_a_rubric_beside_the_notebook_strengthens_a_question(tmp_path):
    limits = "from grader.rubric import Settings\nsettings = Settings(setup_seconds=5)"
    (tmp_path / "rubric.py").write_text(RUBRIC + limits)
    suite = load_suite(Course.find(), str(weak_master(tmp_path)))
    with SubmissionGrader(suite) as grader:
        right, wrong = (
            marks(grader.grade(Work("hw.py", (Cell(None, f"size = lambda n: {body}"),))))["q1"]
            for body in ("n + 2", "n * 2")
        )
    assert (suite.points, right.score, wrong.score) == (4, 4, 1)
    assert (wrong.misconception, wrong.hint) == ("doubles", "Add two; do not double.")
    assert (suite.setup_seconds, suite.memory_mb) == (5, 2048), "only a stated limit changes"


def test_verify_checks_the_rubric_beside_the_notebook(grader, tmp_path):
    (tmp_path / "rubric.py").write_text(RUBRIC.replace("n * 2", "2 + n"))
    assert "doubles passes every case" in grader("verify", weak_master(tmp_path), status=1).out


def test_the_older_markdown_form_and_fenced_blocks_are_read(tmp_path):
    old = [
        cell("markdown", "Halve it.\n\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```"),
        cell("code", "x = 4 # SOLUTION"),
        cell("code", "# TEST\nx", "4\n"),
        cell("code", "## Hidden Test ##\nx > 0", "True\n"),
        cell("markdown", "Why?\n\n```\nBEGIN QUESTION\nname: q2\nmanual: true\npoints: 3\n```"),
        cell("markdown", "**Solution:** secret"),
        cell("markdown", "The end."),
        cell("markdown", "**Solution:** secret too"),
    ]
    [master] = imported.read(write(tmp_path / "old.ipynb", old)).masters
    assert [(q.name, q.points, [t.public is None for t in q.tests]) for q in master.questions] == [
        ("q1", 2, [False, True]),
        ("q2", 3, []),
    ]
    assert "secret" not in "".join(each.handout or "" for each in master.cells)
    fenced = [
        cell("markdown", f"```otter\n{each['source']}\n```") if each["cell_type"] == "raw" else each
        for each in question("name: q1", "x = 4 # SOLUTION", ("x", "4\n"))
    ]
    [master] = imported.read(write(tmp_path / "fenced.ipynb", fenced)).masters
    assert [(q.name, q.points) for q in master.questions] == [("q1", 1)]


AUTOTESTS = """
python3:
  dispatch: "type({{snippet}})"
  normalize: "str({{snippet}})"
  check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
  templates:
    default: [{test: "{{snippet}}", fail: "wrong"}]
    float: [{test: "round({{snippet}}, 2)", fail: "{{snippet}} is off"}]
"""


def test_autotest_lines_become_assertions_of_what_the_solution_gives(tmp_path):
    (tmp_path / "autotests.yml").write_text(AUTOTESTS)
    cells = [
        cell("code", "x = 1 / 3", solution=True, grade_id="x"),
        cell("code", "### AUTOTEST x; [1]", grade=True, grade_id="t", points=1),
    ]
    [master] = imported.read(write(tmp_path / "ps.ipynb", cells)).masters
    assert master.cells[1].handout.split("\n")[1:3] == [
        'assert str(round(x, 2)) == "0.33", "x is off"',
        'assert str([1]) == "[1]", "wrong"',
    ]


def test_only_named_files_beside_a_lone_nbgrader_notebook_reach_students(tmp_path):
    for name in ("used.csv", "submissions.zip", "helper.py", "answers.py"):
        (tmp_path / name).write_text("")
    cells = [cell("code", "import helper\nopen('used.csv')", grade=True, grade_id="t", points=1)]
    assert sorted(imported.read(write(tmp_path / "ps.ipynb", cells)).files) == [
        "helper.py",
        "used.csv",
    ]


def test_a_test_that_splitting_would_break_runs_whole(tmp_path):
    solution = "class Odd: # SOLUTION\n    __eq__ = lambda self, n: n % 2"
    [only] = built(
        write(tmp_path / "hw.ipynb", question("name: q", solution, "assert Odd() == 3"))
    ).questions
    assert "assert Odd() == 3" in only.tests[0].full.inside


def test_libraries_that_are_imported_on_one_line_are_used_outside(tmp_path):
    test = question("name: q", "x = 7 # SOLUTION", "assert math.isclose(x, 7)")
    suite = built(write(tmp_path / "hw.ipynb", [cell("code", "import re, math"), *test]))
    assert "isclose" not in suite.questions[0].tests[0].full.inside


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("t['a'] = np.sort(t['b'], axis=0) # SOLUTION", "t['a'] = ..."),
        ("axes[0].hist(t['b'], bins=9) # SOLUTION", "..."),
        ("    t.loc[t.a == 1, 'b'], n = 1, 2 #SOLUTION", "    t.loc[t.a == 1, 'b'], n = ..."),
        ("x >= 1 # SOLUTION", "..."),
        ("# begin ignore\nkey = 1\n# END IGNORE\t\nx = 2", "x = 2"),
        ("x = 2\n# BEGIN IGNORE\nkey = 1", "x = 2\n"),
    ],
)
def test_no_part_of_a_solution_line_or_an_ignored_one_is_handed_out(tmp_path, source, shown):
    cells = [cell("code", f"pass\n{source}"), *FINE]
    [master] = imported.read(write(tmp_path / "hw.ipynb", cells)).masters
    assert master.cells[0].handout == f"pass\n{shown}"


FINE = question("name: q1", "x = 1 # SOLUTION", "assert x == 1")
R = {"kernelspec": {"language": "R"}}


def mistyped(region, **flags):
    """An nbgrader cell whose secret would be handed out, because its region never begins."""
    source = f"### BEGN {region}\nx = 1\n### END {region}"
    return [cell("code", source, grade=True, grade_id="t", points=1, **flags)]


@pytest.mark.parametrize(
    ("cells", "metadata", "message"),
    [
        (FINE, R, "hw.ipynb: its kernel runs R"),
        (FINE[:-1], {}, "cell 1: its question block has no end"),
        (FINE[2:], {}, "cell 1: `# BEGIN SOLUTION` is out of place"),
        (FINE * 2, {}, "two questions are named q1"),
        (question("name: [", "x = 1", "x"), {}, "cell 1: its settings are not valid YAML"),
        (question("name: q\npoints: many", "x = 1", "x"), {}, "cell 1: points must be numbers"),
        (question("name: q", "x = 1", "assert x =="), {}, "cell 7: this is not valid Python"),
        (
            [cell("raw", "# ASSIGNMENT CONFIG\nplugins: [a.GradeOverride]"), *FINE],
            {},
            "cell 1: the plugin a.Grade",
        ),
        (
            [cell("raw", "# ASSIGNMENT CONFIG\nfiles: [gone.csv]"), *FINE],
            {},
            "cell 1: it lists gone.csv",
        ),
        (
            [cell("raw", "# ASSIGNMENT CONFIG\ngenerate: {points_possible: ten}"), *FINE],
            {},
            "cell 1: a setting has the wrong form.*points_possible",
        ),
        (
            [cell("code", "import not_on_this_machine"), *FINE],
            {},
            "-m pip install not_on_this_machine",
        ),
        (question("name: q", "#BEGIN SOLUTION\n1\n# END SOLUTION", "1"), {}, "has no `# BEGIN"),
        (mistyped("SOLUTION", solution=True), {}, "`END SOLUTION` has no `BEGIN SOLUTION`"),
        (mistyped("HIDDEN TESTS"), {}, "`END HIDDEN TESTS` has no `BEGIN HIDDEN TESTS`"),
        ([cell("code", "x = 1")], {}, "name the notebook that has the solutions"),
    ],
)
def test_a_source_that_cannot_be_followed_is_named(tmp_path, cells, metadata, message):
    with pytest.raises(RubricError, match=message):
        built(write(tmp_path / "hw.ipynb", cells, metadata))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])  # PowerShell writes the last
def test_requirements_are_read_however_they_were_saved(tmp_path, encoding):
    (tmp_path / "requirements.txt").write_text("not-on-this-machine==1\n", encoding)
    config = cell("raw", "# ASSIGNMENT CONFIG\nrequirements: requirements.txt")
    with pytest.raises(RubricError, match="-m pip install not-on-this-machine"):
        built(write(tmp_path / "hw.ipynb", [config, *FINE]))


def test_a_quoted_setting_means_what_it_spells(tmp_path):
    text = "# ASSIGNMENT CONFIG\ngenerate: {points_possible: '10', show_hidden: 'false'}"
    settings = imported.read(write(tmp_path / "hw.ipynb", [cell("raw", text), *FINE])).settings
    assert (settings["scaled_total"], settings["show_hidden"]) == (10, False)


def test_a_requirement_that_pip_would_not_install_stops_nobody(tmp_path):
    lines = ["zlib=1.2.11=h7b6447c_3", "pywin32==306; sys_platform == 'win32'", "sklearn  # trees"]
    config = cell("raw", f"# ASSIGNMENT CONFIG\nrequirements: {json.dumps(lines)}")
    assert built(write(tmp_path / "hw.ipynb", [config, *FINE])).points == 1


def test_a_solution_that_fails_its_tests_stops_the_run_before_anyone_is_graded(grader, tmp_path):
    master = write(tmp_path / "hw.ipynb", question("name: q1", "x = 2 # SOLUTION", "assert x == 1"))
    write(tmp_path / "class" / "ann.ipynb", [cell("code", "x = 1")])
    error = grader("grade", master, "class", status=1).err
    assert "hw.ipynb, cell 7: the solution fails this test, at `assert x == 1`" in error
    assert not (tmp_path / "results").exists()


def test_what_the_solution_does_too_flags_nobody_and_a_lost_tag_costs_nothing(tmp_path):
    test = "assert x == 1"
    cells = [
        cell("code", "!ls"),
        cell("code", "x = 1", solution=True, grade_id="x"),
        cell("code", test, grade=True, grade_id="t", points=1),
    ]
    with SubmissionGrader(built(write(tmp_path / "ps.ipynb", cells))) as grader:
        right, wrong, doubtful = (
            marks(grader.grade(notebook("", "!ls", answer, test, "x = 2")))["t"]
            for answer in ("x = 1", "x = 3", "x = !cat number.txt")
        )
    assert (right.score, wrong.score, wrong.flag) == (1, 0, "")
    assert doubtful.flag


def test_a_zip_has_no_solution_to_learn_from_and_still_grades_right_work(tmp_path):
    doctests = {
        "own_abs": ">>> abs(-1)\n'one'",
        "own_sum": ">>> assert sum(1, 2) == three",
        "own_equality": ">>> odd == 3\nTrue",
        "raises": ">>> 1 / (three - 3) # doctest: +ELLIPSIS\nTraceback (most recent call last):\n"
        "ZeroDivisionError: ...",
    }
    with zipfile.ZipFile(tmp_path / "hw.zip", "w") as archive:
        for name, code in doctests.items():
            test = {"name": name, "suites": [{"cases": [{"code": code}]}]}
            archive.writestr(f"tests/{name}.py", f"OK_FORMAT = True\ntest = {test}")
    work = notebook(
        "abs, sum, three = lambda n: 'one', lambda a, b: a + b, 3",
        "class Odd:\n    __eq__ = lambda self, n: n % 2 == 1\nodd = Odd()",
    )
    with SubmissionGrader(built(tmp_path / "hw.zip")) as grader:
        found = marks(grader.grade(work))
    assert [mark.score for mark in found.values()] == [1, 1, 1, 1]
    assert [name for name, mark in found.items() if mark.flag] == ["own_equality"]


def test_a_tutorial_that_is_worth_no_points_is_graded_and_reported(grader, tmp_path):
    test = cell("code", "assert x == 1", grade=True, grade_id="t", points=0)
    source = write(
        tmp_path / "ps.ipynb", [cell("code", "x = 1", solution=True, grade_id="x"), test]
    )
    work = write(tmp_path / "ann.ipynb", [cell("code", "x = 2"), test])
    assert "Your code gave: 2" in grader("grade", source, work).out
    assert (tmp_path / "results" / "ps" / "report.html").exists()


@pytest.fixture(scope="module")
def grade_total(tmp_path_factory):
    """Its test ends with a NumPy scalar, which nbgrader does not take for partial credit."""
    test = "assert total == np.sum(data)\nnp.float64(0)"
    cells = [
        cell("code", "import numpy as np\ndata = [1, 2]\ntotal = 3", solution=True, grade_id="x"),
        cell("code", test, grade=True, grade_id="t", points=1),
    ]
    suite = built(write(tmp_path_factory.mktemp("total") / "ps.ipynb", cells))
    with SubmissionGrader(suite) as grader:

        def grade(*cells):
            own = [("import numpy as np\ndata = [1, 2]", ""), *cells]
            work = tuple(Cell(n, code or test, tag) for n, (code, tag) in enumerate(own, 1))
            mark = marks(grader.grade(Work("ps.ipynb", work)))["t"]
            return mark.score, bool(mark.flag)

        yield grade


def test_a_formula_that_passes_only_beside_the_students_code_is_flagged(grade_total):
    answers = (
        "total = 3",
        "total = 4",
        "total, data = 3, bytearray([1, 2])",
        "total, np.sum = 2, len",
    )
    found = [grade_total((answer, "")) for answer in answers]
    assert found == [(1, False), (0, False), (1, True), (1, True)]


def test_a_pasted_test_cell_costs_nothing(grade_total):
    assert grade_total(("total = 3", "t"), ("", "t")) == (1, False)
    assert grade_total(("total = 3", ""), ("", "t"), ("total = 0", ""), ("", "")) == (1, False)


CONFIG = """
c.ClearHiddenTests.begin_test_delimeter = "<<<"
c.ClearHiddenTests.end_test_delimeter = ">>>"
c.ClearSolutions.code_stub = {"python": "# TODO"}
c.IncludeHeaderFooter.header = "header.ipynb"
c.CourseDirectory.ignore = ["key.*"]
c.Execute.timeout = 90
"""


def test_nbgraders_settings_are_followed_or_refused(tmp_path):
    folder, config = tmp_path / "source" / "ps", tmp_path / "nbgrader_config.py"
    test = cell("code", "assert x\n# <<<\nx == 7\n# >>>", grade=True, grade_id="t", points=1)
    write(folder / "ps.ipynb", [cell("code", "x = 7", solution=True, grade_id="x"), test])
    write(tmp_path / "header.ipynb", [cell("code", "import math")])
    (folder / "key.py").write_text("x = 7")
    config.write_text(CONFIG)
    course = imported.read(folder)
    assert [c.handout for c in course.masters[0].cells] == ["import math", "# TODO", "assert x"]
    assert (course.files, course.seconds) == ({}, 90)
    config.write_text("c.NbGrader.ignore = ['key.*']\nc.NotebookClient.timeout = 800")
    course = imported.read(folder)
    assert (course.files, course.seconds) == ({}, 800)
    config.write_text("c.ClearSolutions.code_stub = '# for any language'")
    assert imported.read(folder).masters[0].cells[0].handout == "# for any language"
    for line in ("c.LateSubmissionPlugin.penalty_method = 'zero'", "c.Execute.timeout = slow()"):
        config.write_text(line)
        with pytest.raises(RubricError, match="py, line 1"):
            imported.read(folder)


def test_a_header_does_not_change_the_cell_that_a_message_names(tmp_path):
    write(tmp_path / "header.ipynb", [cell("markdown", "Rules"), cell("code", "NAME = ''")])
    (tmp_path / "nbgrader_config.py").write_text(CONFIG)
    with pytest.raises(RubricError, match=r"ps\.ipynb, cell 1: "):
        imported.read(write(tmp_path / "source/ps/ps.ipynb", mistyped("SOLUTION")))


@pytest.mark.parametrize(("parent", "names"), [("source", ["notes", "ps"]), ("mine", ["ps"])])
def test_an_ungraded_notebook_is_handed_out_only_from_source(tmp_path, parent, names):
    folder = tmp_path / parent / "ps"
    write(folder / "ps.ipynb", [cell("code", "assert 1", grade=True, grade_id="t", points=1)])
    write(folder / "notes.ipynb", [cell("code", "key = 4711", solution=True, grade_id="key")])
    suite = built(folder)
    files = handout(Assignment.at(folder), suite)
    assert sorted(files) == [f"{name}.ipynb" for name in names]
    assert [book.file for book in suite.notebooks] == ["ps.ipynb"]
    assert b"4711" not in b"".join(files.values())


def test_nbgraders_settings_in_jupyters_own_folder_are_followed(grader, tmp_path, monkeypatch):
    folder, shared = tmp_path / "course/source/ps", tmp_path / "jupyter"
    test = cell("code", "assert x\n# <<<\nx == 77\n# >>>", grade=True, grade_id="t", points=1)
    write(folder / "ps.ipynb", [cell("code", "x = 77", solution=True, grade_id="x"), test])
    write(tmp_path / "course/header.ipynb", [cell("code", "import math")])
    shared.mkdir()
    (shared / "nbgrader_config.py").write_text(CONFIG)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(shared))
    grader("release", folder, "--out", "handout")
    cells = json.loads((tmp_path / "handout/ps.ipynb").read_text())["cells"]
    assert ["".join(each["source"]) for each in cells] == ["import math", "# TODO", "assert x"]
    (tmp_path / "course/nbgrader_config.py").write_text("c.Execute.timeout = 7")
    course = imported.read(folder)
    assert (course.seconds, course.masters[0].cells[-1].handout) == (7, "assert x")


@pytest.mark.parametrize(
    "secret",
    [
        cell("code", "### BEGIN HIDDEN TEST\nassert x == 1\n### END HIDDEN TEST"),
        cell("code", "#begin solution\nx = 1\n#end solution"),
        cell("markdown", "# BEGIN TESTS"),
        cell("code", "# START IGNORE\nx = 1\n# END IGNORE"),
        cell("code", "## Hidden Test ##\nx == 1"),
        cell("markdown", "It is 1. # SOLUTION"),
    ],
)
def test_a_marker_that_hides_nothing_stops_a_release(tmp_path, suite, secret):
    source = write(tmp_path / "hw.ipynb", [secret, *FINE])
    with pytest.raises(GraderError, match=r"hw\.ipynb, cell 1 would be handed out with `.*#"):
        handout(Assignment.at(source), suite)


def test_nbgraders_test_cell_may_say_that_it_has_a_hidden_test(tmp_path):
    source = "# hidden test\n# BEGIN HIDDEN TESTS\nassert 4711\n# END HIDDEN TESTS"
    path = write(tmp_path / "ps.ipynb", [cell("code", source, grade=True, grade_id="t", points=1)])
    [released] = json.loads(handout(Assignment.at(path), built(path))["ps.ipynb"])["cells"]
    assert released["source"] == "# hidden test"


def test_the_older_form_may_name_a_language_after_its_fence(tmp_path):
    asked = cell("markdown", "Set x.\n```yaml\nBEGIN QUESTION\nname: q0\n```")
    cells = [asked, cell("code", "x = 1 # SOLUTION"), cell("code", "# HIDDEN TEST\nx == 1")]
    [master] = imported.read(write(tmp_path / "hw.ipynb", cells)).masters
    assert [c.handout for c in master.cells] == ["Set x.", "x = ...", 'grader.check("q0")']


ASKED, KEY = "![](attachment:the%20data.png)", "![](attachment:key.png)"
FENCED = "\n".join(
    f"```otter\n# {part}\n```" if part.startswith(("BEGIN", "END")) else part
    for part in (
        *("BEGIN QUESTION\nname: why\nmanual: true\npoints: 1", ASKED),
        *("BEGIN SOLUTION", KEY, "END SOLUTION", "END QUESTION"),
    )
)
TASK = f"{ASKED}\n=== BEGIN MARK SCHEME ===\n{KEY}\n=== END MARK SCHEME ==="


@pytest.mark.parametrize(
    "task", [cell("markdown", FENCED), cell("markdown", TASK, task=True, grade_id="t", points=1)]
)
def test_a_picture_is_handed_out_only_with_the_text_that_shows_it(tmp_path, suite, task):
    pictures = {name: {"image/png": "AAAA"} for name in ("the data.png", "key.png")}
    source = write(tmp_path / "hw.ipynb", [task | {"attachments": pictures}])
    cells = json.loads(handout(Assignment.at(source), suite)["hw.ipynb"])["cells"]
    assert [name for each in cells for name in each.get("attachments", ())] == ["the data.png"]


def test_a_region_may_end_twice_if_nothing_stands_between(tmp_path):
    def handout(between):
        source = f"# BEGIN SOLUTION\nx = 1\n# END SOLUTION\n{between}\n# END SOLUTION"
        cells = [cell("code", source, grade=True, solution=True, grade_id="x", points=1)]
        return imported.read(write(tmp_path / "ps.ipynb", cells)).masters[0].cells[0].handout

    assert handout("") == "# YOUR CODE HERE\nraise NotImplementedError()\n"
    with pytest.raises(RubricError, match="has no `BEGIN SOLUTION`"):
        handout("y = 2")


def test_nbgraders_timestamps_say_who_is_late(grader, tmp_path):
    cells = [cell("code", "x = 1", solution=True, grade_id="x")]
    cells += [cell("code", "assert x == 1", grade=True, grade_id="t", points=10)]
    write(tmp_path / "source/ps/ps.ipynb", cells)
    for name, zone in (("ann", "UTC"), ("bob", "America/Los_Angeles")):
        copy = write(tmp_path / f"submitted/{name}/ps/ps.ipynb", cells)
        copy.with_name("timestamp.txt").write_text(f"2030-01-31 23:00:00.948203 {zone}")
    grader("grade", "source/ps", "submitted")
    grader("late", "results/ps", "--due", "2030-01-31 23:59", "--zone", "UTC", "--per-day", "10")
    rows = csv.DictReader((tmp_path / "results/ps/grades.csv").read_text().splitlines())
    assert [row["total"] for row in rows] == ["10", "9"]
