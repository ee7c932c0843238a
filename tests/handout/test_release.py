import io
import json
import random
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from msgspec.structs import replace

from grader import runtime
from grader.errors import GraderError, UsageError
from grader.handout.notebook import MAX_PACKED_DATA
from grader.operations.gradescope.export import autograder
from grader.operations.release import handout as handout_files
from grader.operations.release import release
from grader.records.work import Work
from grader.runtime.cells import notebook_cells
from tests.handout.student import KINDS, SOLUTION, fill_in
from tests.support import TOY, edit, grades, notebook_json

ASSIGNMENT = KINDS.assignment("kinds")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_zip_holds_what_the_folder_holds(grader):
    grader("release", "toy", "--course", TOY, "--out", "out")
    shutil.unpack_archive("out/toy.zip", "unzipped")
    files, unzipped = contents(Path("out")), contents(Path("unzipped/toy"))
    assert files.keys() - unzipped.keys() == {"toy.zip", ".handout.json"}
    assert unzipped.items() <= files.items()
    assert {"toy.py", "toy.ipynb", "README.md", "notes.txt", "tests/mean.py"} <= unzipped.keys()


def test_the_handout_states_the_time_limits(handout):
    for name in ("README.md", "kinds.ipynb"):
        text = (handout / name).read_text(encoding="utf-8")
        assert "statement may take 0.3 s" in text
        assert "One case may take 0.2 s, and a question's hidden cases 2 s together, in `" in text
        assert "(200 calls make a case)" in text


def test_a_release_is_the_same_every_time(kinds_suite, tmp_path):
    first, second = (release(ASSIGNMENT, kinds_suite, tmp_path / name) for name in "ab")
    assert first.read_bytes() == second.read_bytes()
    with zipfile.ZipFile(first) as archive:  # two releases may well fall in the same second
        assert {member.date_time[0] for member in archive.infolist()} == {1980}


def test_the_comparison_is_the_graders_own(handout):
    for module in Path(runtime.__file__).parent.glob("*.py"):
        assert (handout / "tests/.lib/selfcheck" / module.name).read_bytes() == module.read_bytes()


def test_the_notebook_is_valid_and_checks_each_question_after_its_cell(handout, kinds_suite):
    nbformat.validate(json.loads((handout / "kinds.ipynb").read_bytes()))
    sources = [cell.source for cell in notebook_cells((handout / "kinds.ipynb").read_bytes())]
    stub = [cell.source for cell in kinds_suite.stub_cells]
    assert [source for source in sources if source in stub] == stub
    assert sources[sources.index(stub[0]) + 1] == 'grader.check("parse")'
    assert sources[-3:-1] == ['grader.check("lucky")', 'grader.check("reason")']


def test_the_cells_that_were_added_leave_no_trace_in_grading(handout, kinds_bench):
    fill_in(handout / "kinds.ipynb", f"import os, io, itertools\n{SOLUTION}")
    cells = notebook_cells((handout / "kinds.ipynb").read_bytes())
    result = kinds_bench.grade(Work("kinds.ipynb", tuple(cells)))
    assert (result.notes, [mark.flag for mark in result.marks if mark.flag]) == ((), [])


def test_large_data_stays_out_of_the_notebook(kinds_suite):
    data = {"big.bin": random.Random(0).randbytes(2 * MAX_PACKED_DATA)}
    files = handout_files(ASSIGNMENT, replace(kinds_suite, data=data))
    assert files["big.bin"] == data["big.bin"]
    assert len(files["kinds.ipynb"]) < MAX_PACKED_DATA
    assert b"upload them too" in files["kinds.ipynb"]


@pytest.mark.parametrize("file", ["kinds.py", "kinds.ipynb"])
def test_a_whole_handout_is_graded_by_the_file_that_was_worked_in(grader, handout, file):
    # One answer only, under a name that the self-check's own code defines too.
    answer = "def parse(text):\n    return int(text)\n"
    if file == "kinds.py":
        edit(handout / file, "def parse(text):\n    raise NotImplementedError\n", answer)
    else:
        fill_in(handout / file, answer)
    shutil.copytree(handout, "class/student-01/kinds")
    shutil.make_archive("class/student-02", "zip", handout.parent)
    grader("grade", "kinds", "class", "--course", KINDS.root, "--out", "out")
    grader("grade", "kinds", handout, "--course", KINDS.root, "--out", "alone")
    rows = [*grades("out").values(), *grades("alone").values()]
    assert [(row["total"], row["status"]) for row in rows] == [("1", "graded")] * 3


def test_no_secret_is_in_any_file(handout):
    everything = b"".join(contents(handout).values())
    for secret in (b"770011223344556677", b"90210", b"minus sign", b"sign_dropped", b"postcode"):
        assert secret in ASSIGNMENT.rubric.read_bytes() + SOLUTION.encode()
        assert secret not in everything


@pytest.mark.parametrize(
    ("name", "text", "secret"),
    [
        (
            "old.py",
            "def mean(numbers):\n\tmiddle=sum(numbers)/len(numbers)\n\treturn float(middle)",
            "t_test",
        ),
        ("old.ipynb", notebook_json(SOLUTION), "the solution of"),
        ("rubric.txt", ASSIGNMENT.rubric.read_text(), "holds"),
        ("tips.md", "> The minus sign is\npart of the number.", "sign_dropped"),
        ("tips.md", 'Try parse("-770011223344556677").', "the hidden case parse("),
    ],
    ids=["solution", "solved notebook", "rubric", "hint", "hidden case"],
)
def test_a_secret_among_the_data_is_refused(kinds_suite, name, text, secret):
    with pytest.raises(GraderError) as refusal:
        handout_files(ASSIGNMENT, replace(kinds_suite, data={name: text.encode()}))
    assert name in str(refusal.value)
    assert secret in str(refusal.value)


def test_an_autograder_among_the_data_is_refused_even_if_it_was_edited(kinds_suite):
    edited = io.BytesIO(autograder(kinds_suite, "visible"))
    with zipfile.ZipFile(edited, "a") as archive:
        archive.writestr("mine.txt", "mine")
    data = {"upload.zip": edited.getvalue()}
    with pytest.raises(GraderError, match="an earlier export"):
        handout_files(ASSIGNMENT, replace(kinds_suite, data=data))


def test_a_solution_left_as_a_comment_in_the_stub_is_refused(kinds_suite):
    comment = "    # middle = sum(numbers) / len(numbers)\n    # return float(middle)\n"
    stub = kinds_suite.stub.replace("def t_test(numbers):\n", f"def t_test(numbers):\n{comment}")
    with pytest.raises(GraderError, match=r"kinds\.py holds the solution of t_test"):
        handout_files(ASSIGNMENT, replace(kinds_suite, stub=stub))


def test_an_assignment_whose_solution_fails_is_not_published(grader, own_toy):
    edit(own_toy / "solutions/toy/solution.py", "2 * x", "3 * x")
    for command in (["release"], ["export", "gradescope"]):
        refusal = grader(*command, "toy", "--course", own_toy, "--out", "out", status=1)
        assert "grader verify toy" in refusal.err
    assert not Path("out").exists()


def test_a_second_release_updates_its_own_files_and_leaves_the_rest(kinds_suite, tmp_path):
    release(ASSIGNMENT, kinds_suite, tmp_path)
    (tmp_path / "mine.txt").write_text("mine")
    changed = replace(kinds_suite, questions=kinds_suite.questions[1:], data={"new.txt": b"new"})
    release(ASSIGNMENT, changed, tmp_path)
    files = contents(tmp_path)
    assert (files["mine.txt"], files["new.txt"]) == (b"mine", b"new")
    assert not {"colours.txt", "tests/parse.py"} & files.keys()
    assert b"'parse'" not in files["tests/public/examples_kinds.py"]


@pytest.mark.parametrize("name", ["kinds.py", "kinds.zip", "README.md", ".handout.json"])
@pytest.mark.parametrize("is_first", [True, False], ids=["foreign", "edited"])
def test_someone_elses_file_stops_a_release_before_it_writes(kinds_suite, tmp_path, name, is_first):
    if not is_first:
        release(ASSIGNMENT, kinds_suite, tmp_path)
    (tmp_path / name).write_text("hours of work")
    before = contents(tmp_path)
    with pytest.raises(UsageError, match=name):
        release(ASSIGNMENT, replace(kinds_suite, title="New"), tmp_path)
    assert contents(tmp_path) == before


def test_a_release_writes_through_no_link(kinds_suite, tmp_path):
    for name in ("out", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "out/tests").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UsageError):
        release(ASSIGNMENT, kinds_suite, tmp_path / "out")
    assert not contents(tmp_path / "elsewhere")


def test_two_assignments_cannot_share_a_folder(grader):
    grader("release", "toy", "--course", TOY, "--out", "out")
    refusal = grader("release", "kinds", "--course", KINDS.root, "--out", "out", status=2)
    assert "handout of toy" in refusal.err


def test_nothing_is_written_among_the_public_files(grader, own_toy):
    out = own_toy / "assignments/toy/upload.zip"
    grader("export", "gradescope", "toy", "--course", own_toy, "--out", out, status=2)
    assert not out.exists()


def test_the_instructors_own_readme_is_kept(kinds_suite):
    files = handout_files(ASSIGNMENT, replace(kinds_suite, data={"README.md": b"Welcome"}))
    assert files["README.md"] == b"Welcome"
    assert b"pytest" in files["SUBMITTING.md"]


def test_an_autograder_replaces_only_an_unchanged_one(grader):
    command = ("export", "gradescope", "toy", "--course", TOY, "--out", "toy.zip")
    grader(*command)
    first = Path("toy.zip").read_bytes()
    grader(*command, "--show-hidden", "visible")
    assert Path("toy.zip").read_bytes() != first
    grader(*command)
    assert Path("toy.zip").read_bytes() == first
    with zipfile.ZipFile("toy.zip", "a") as archive:
        archive.writestr("mine.txt", "mine")
    assert "was edited" in grader(*command, status=2).err
    Path("toy.zip").write_text("no zip at all")
    grader(*command, status=2)
    assert Path("toy.zip").read_text() == "no zip at all"
