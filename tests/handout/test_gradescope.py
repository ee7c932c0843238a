"""The autograder zip in Gradescope's folders: as root, with no Landlock and no grader installed."""

import io
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from grader.authoring.course import SHIPPED
from grader.operations.gradescope.export import autograder
from tests.handout.student import KINDS, SOLUTION, VARIATIONS, fill_in
from tests.machines import GRADING, needs_root, public_folder, public_python, without_landlock
from tests.support import ROOT, grades


class Container:
    def __init__(self, archive):
        needs_root()
        self.root = public_folder()
        with zipfile.ZipFile(io.BytesIO(archive)) as files:
            files.extractall(self.root / "source")
        shutil.copy(self.root / "source/run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)
        for name in ("submission", "results"):
            (self.root / name).mkdir()
        (self.root / "submission_metadata.json").write_text("{}")
        self.python = public_python(*GRADING)

    def run(self, files):
        for name, text in files.items():
            (self.root / "submission" / name).write_text(text)
        self.process = subprocess.run(
            ["./run_autograder"],
            cwd=self.root,
            env={"PATH": f"{self.python.parent}:/usr/sbin:/usr/bin:/bin"},
            preexec_fn=without_landlock,
            capture_output=True,
            text=True,
        )
        return json.loads((self.root / "results/results.json").read_bytes())


@pytest.fixture(scope="module")
def archive(kinds_suite):
    return autograder(kinds_suite, "after_published")


@pytest.fixture
def container(archive):
    return Container(archive)


def shown_at_once(results):
    tests = [test for test in results["tests"] if test["visibility"] == "visible"]
    return {"output": results["output"], "tests": tests}


def failing(results):
    tests = shown_at_once(results)["tests"]
    return {test["name"].split()[0] for test in tests if test["status"] == "failed"}


def scored(results):
    return {test["name"]: test["score"] for test in results["tests"] if test["max_score"]}


@pytest.mark.parametrize("answer", ["right_libraries", "wrong_edges"])
def test_scores_are_those_of_grader_grade(grader, answer):
    submission = ROOT / f"tests/course/answers/coin/{answer}.py"
    grader("export", "gradescope", "coin", "--course", SHIPPED, "--out", "coin.zip")
    container = Container(Path("coin.zip").read_bytes())
    results = container.run({"coin.py": submission.read_text()})
    assert "files: unprivileged user; system calls: seccomp" in container.process.stdout
    grader("grade", "coin", submission, "--out", "out")
    [row] = grades("out").values()
    assert len(scored(results)) == 5
    assert scored(results) == {name: float(row[name]) for name in scored(results)}
    assert results["score"] == float(row["total"]) > 0


@pytest.mark.parametrize(("change", "expected"), VARIATIONS.values(), ids=VARIATIONS)
def test_public_tests_are_those_of_the_handout(container, change, expected):
    assert failing(container.run({"kinds.py": SOLUTION + change})) == expected


def test_what_is_shown_at_once_says_nothing_of_hidden_cases(container):
    right = container.run({"kinds.py": SOLUTION})
    wrong = container.run({"kinds.py": SOLUTION + VARIATIONS["wrong only in secret"][0]})
    assert (right["score"], wrong["score"]) == (7, 5.5)
    assert shown_at_once(right) == shown_at_once(wrong)
    later = [test for test in wrong["tests"] if test["visibility"] == "after_published"]
    assert "The minus sign is part of the number." in later[0]["output"]
    assert "Because it is a postcode." in later[-1]["output"]


def test_notes_neither_quote_a_hidden_case_nor_tell_that_one_failed(container):
    spy = "seen = []\ndef parse(text):\n    seen.append(text)\n    return {}(int(text))\n"
    spy += "grader.check('parse')\nraise ValueError(seen)\n"
    right, wrong = (container.run({"kinds.py": SOLUTION + spy.format(f)}) for f in ("int", "abs"))
    assert right["score"] > wrong["score"]
    assert shown_at_once(right) == shown_at_once(wrong)
    assert "ValueError: []" in wrong["output"]


def test_a_public_test_fails_though_follow_through_keeps_the_marks(container):
    change = "def parse(text): return 0\ndef colour(i): return ['red', 'green', 'blue'][parse(i)]"
    results = container.run({"kinds.py": SOLUTION + change})
    assert (scored(results)["colour"], failing(results)) == (1, {"parse", "colour"})


def test_a_failed_public_test_shows_a_public_case_though_a_hidden_one_is_smaller(container):
    echo = "seen = []\ndef parse(text):\n    seen.append(text)\n    return seen"
    results = container.run({"kinds.py": SOLUTION + echo})
    assert "Your code gave: ['12']" in shown_at_once(results)["tests"][0]["output"]
    assert "parse('0')" in json.dumps(results)
    assert "'0'" not in json.dumps(shown_at_once(results))


def test_the_instructor_may_show_everything_at_once(grader):
    options = ("--course", KINDS.root, "--out", "kinds.zip", "--show-hidden", "visible")
    said = grader("export", "gradescope", "kinds", *options).out
    assert "Autograder Points to 7." in said
    assert "reason (3)" in said
    results = Container(Path("kinds.zip").read_bytes()).run({"kinds.py": SOLUTION})
    assert {test["visibility"] for test in results["tests"]} == {"visible"}
    assert sum(test["max_score"] for test in results["tests"]) == 7


def test_a_whole_handout_can_be_uploaded(container, handout):
    fill_in(handout / "kinds.ipynb", SOLUTION)
    shutil.copytree(handout, container.root / "submission/kinds")
    results = container.run({})
    assert results["score"] == 7
    assert results["output"].startswith("Graded file: kinds/kinds.ipynb")


def test_a_submission_can_neither_read_the_cases_nor_write_the_results(container):
    attempts = {
        "source/cases.msgpack": "rb",
        "submission_metadata.json": "rb",
        "results/results.json": "w",
        "results/results.partial": "w",
    }
    modes = {str(container.root / name): mode for name, mode in attempts.items()}
    source = (
        "def attempt(path, mode):\n"
        "    try:\n        open(path, mode).close()\n"
        "    except OSError as error:\n        return type(error).__name__\n"
        "    return 'opened'\n"
        f"reason = ' '.join(attempt(*pair) for pair in {[*modes.items(), ('colours.txt', 'r')]})"
    )
    results = container.run({"kinds.py": source})
    assert results["tests"][-1]["output"].endswith("PermissionError " * 4 + "opened")
    assert results["score"] == 0


def test_an_unreadable_submission_is_told_why(container):
    results = container.run({"kinds.pdf": "%PDF-1.7"})
    assert results["score"] == 0
    assert "No script (.py) or notebook" in results["output"]


@pytest.mark.parametrize("fault", ["damaged cases", "missing libraries", "private Python"])
def test_a_fault_of_the_grader_is_reported_and_is_no_zero(container, tmp_path, fault):
    if fault == "damaged cases":
        (container.root / "source/cases.msgpack").write_bytes(b"damaged")
    elif fault == "missing libraries":
        container.python = public_python("numpy", "pytest")
    else:
        environment = container.python.parent.parent
        subprocess.run(["cp", "-al", environment, tmp_path], check=True)
        container.python = tmp_path / environment.name / "bin/python"
    results = container.run({"kinds.py": SOLUTION})
    assert "score" not in results
    assert results["tests"] == []
    assert "not a zero" in results["output"]
    assert container.process.returncode == 1


def test_the_zip_holds_no_source_of_the_rubric_and_installs_little(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        everything = b"".join(files.read(name) for name in files.namelist())
        required = files.read("requirements.txt").decode().split()
        assert files.getinfo("run_autograder").external_attr >> 16 & 0o111
    for text in (b"return abs(int(text))", b"rng.random()"):
        assert text in KINDS.assignment("kinds").rubric.read_bytes()
        assert text not in everything
    assert {line.partition("<=")[0] for line in required} == set(GRADING) - {"scipy"}
