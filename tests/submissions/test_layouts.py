import hashlib
import json
import os
import random
import sys
from pathlib import Path

import pytest

from grader.errors import UsageError
from tests.submissions.trees import DONE, HALF, PDF, STUB, as_bytes, code, intake, notebook, write
from tests.support import needs

HELPED = {"coin.py": "import stats\n" + DONE, "stats.py": "def mean(x):\n    return x\n"}
WITH_STUB = {"starter.py": STUB, "answers.py": DONE}

CANVAS = {"alpha_101_9001_coin.py": DONE, "beta_102_9002_coin.pdf": PDF}
PAIR = {"alice.py": DONE, "bob.py": DONE}


def under(folder, tree):
    return {f"{folder}/{name}": content for name, content in tree.items()}


LAYOUTS = {
    "one file": ({"ann/hw.ipynb": notebook(DONE)}, "ann/hw.ipynb", "ann"),
    "one PDF": ({"alice.pdf": PDF}, "alice.pdf", "alice"),
    "loose files": ({"c/alice.py": DONE, "c/bob.pdf": PDF, "c/eve.py": ""}, "c", "alice bob eve"),
    "one loose file": ({"c/alice.py": DONE}, "c", "alice"),
    "numbered files": ({"c/coin_1.py": DONE, "c/coin_2.py": ""}, "c", "coin_1 coin_2"),
    "folders": ({"c/alice/coin.py": DONE, "c/bob/": ""}, "c", "alice bob"),
    "one folder": ({"c/alice/coin.py": DONE}, "c", "alice"),
    "the stub among a class": (
        {"c/coin.py": STUB, "c/alice.py": STUB, "c/bob.py": DONE},
        "c",
        "alice bob coin",
    ),
    "a student who kept the name": ({"c/coin.py": DONE, "c/bob.py": HALF}, "c", "bob coin"),
    "a student with a helper": (under("alice", HELPED), "alice", "alice"),
    "a student with the stub": ({"alice/coin.py": STUB, "alice/mine.py": DONE}, "alice", "alice"),
    "a student's clone": (
        {"alice/src/coin.py": DONE, "alice/tests/test_it.py": "x = 1", "alice/.git/HEAD": ""},
        "alice",
        "alice",
    ),
    "a student with otter's tests": (
        {
            "alice/coin.py": DONE,
            **{f"alice/tests/q{n}.py": "def test():\n    assert 1" for n in (1, 2)},
        },
        "alice",
        "alice",
    ),
    "a student's zip": ({"alice.zip": under("project", HELPED)}, "alice.zip", "alice"),
    "a zip of one file": ({"alice.zip": {"estimates.py": DONE}}, "alice.zip", "alice"),
    "an otter export": (
        {"alice.zip": {"a.ipynb": notebook(DONE), "a.pdf": PDF, "__zip_filename__": ""}},
        "alice.zip",
        "alice",
    ),
    "a zip of zips": ({"c.zip": {"c/alice.zip": HELPED, "c/bob.zip": b""}}, "c.zip", "alice bob"),
    "namesakes": ({"a/coin.py": DONE, "b/coin.py": DONE}, "a/coin.py b/coin.py", "a b"),
    "namesakes in two sections": (
        {"s1/alice.py": DONE, "s1/bob.py": DONE, "s2/alice.py": DONE},
        "s1 s2",
        "bob s1/alice s2/alice",
    ),
    "a folder of sections": (
        {f"c/{name}.py": DONE for name in ("s1/a", "s1/b", "s2/c", "s2/d")},
        "c",
        "a b c d",
    ),
    "an empty folder beside a class": (
        {"c/alice.py": DONE, "c/bob.py": DONE, "eve/": ""},
        "c eve",
        "alice bob eve",
    ),
    "a late folder in a class": (
        {"c/alice.py": DONE, "c/late/bob.py": DONE, "c/late/eve.py": DONE},
        "c",
        "alice bob eve",
    ),
    "the stub beside a download": (
        {"c/coin.py": STUB, **under("c/submissions", CANVAS)},
        "c",
        "101 102 coin",
    ),
    "the stub beside a class": (
        {"c/coin.py": STUB, **under("c/submissions", PAIR)},
        "c",
        "alice bob coin",
    ),
    "the stub beside a section": (
        {"c/coin.py": STUB, **under("c/monday", PAIR)},
        "c",
        "alice bob coin",
    ),
    "a download beside a student": (
        {"c/eve.py": DONE, **under("c/dl", CANVAS)},
        "c",
        "101 102 eve",
    ),
    "a student's zip in a download": (
        {**under("c", CANVAS), "c/eve.zip": {"alpha_101_9999_coin.py": HALF}},
        "c",
        "101 102 eve",
    ),
    "numbered data in a class": (
        {"c/a/coin.py": DONE, "c/b.py": DONE, **{f"c/a/run_100_{n}_x.txt": "" for n in (1, 2)}},
        "c",
        "a b",
    ),
    "a zip that imitates a class": (
        {"c/alice.py": DONE, "c/eve.zip": {"alice.py": HALF, "bob.py": HALF}},
        "c",
        "alice eve",
    ),
    "everyone keeps the stub": (
        {**under("c/a", WITH_STUB), **under("c/b", WITH_STUB)},
        "c",
        "a b",
    ),
    "two formats": ({"c/alice.py": DONE, "c/alice.ipynb": notebook(DONE)}, "c", "alice"),
    "dotted names": ({"c/a.b.py": DONE, "c/a.c": DONE, "c/a.d": DONE}, "c", "a.b a.c a.d"),
    "browser endings": ({"c/a.ipynb.json": notebook(DONE), "c/b.py.txt": DONE}, "c", "a b"),
    "a path given twice": ({"c/alice.py": DONE, "c/bob.py": DONE}, "c c/bob.py c", "alice bob"),
    "data that looks like Canvas": (
        {"alice/coin.py": DONE, "alice/run_100_200_a.txt": ""},
        "alice",
        "alice",
    ),
}


@pytest.mark.parametrize(("tree", "arguments", "ids"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_student_gets_one_row(tmp_path, tree, arguments, ids):
    write(tmp_path, tree)
    students, _, _ = intake(*(tmp_path / argument for argument in arguments.split()))
    assert list(students) == ids.split()


LATE = {
    "one student": ({"carol.py": DONE}, "carol"),
    "one folder": ({"carol/answers.py": DONE, "carol/stats.py": "x = 1"}, "carol"),
    "a stub": ({"carol.py": DONE, "dan.py": STUB}, "carol dan"),
    "a PDF": ({"carol.py": DONE, "dan.pdf": PDF}, "carol dan"),
    "folders": ({"carol/coin.py": DONE, "dan/coin.pdf": PDF}, "carol dan"),
    "no name": ({"coin.py": DONE}, "late"),
}


@pytest.mark.parametrize(("tree", "ids"), LATE.values(), ids=LATE)
def test_a_folder_under_nobodys_name_gives_way_to_the_names_in_it(tmp_path, tree, ids):
    write(tmp_path, {**PAIR, **under("late", tree)})
    for paths in ([tmp_path], list(tmp_path.iterdir())):
        assert list(intake(*paths)[0]) == ["alice", "bob", *ids.split()]


@pytest.mark.parametrize(
    "tree", [HELPED, WITH_STUB, {"eve_coin.py": DONE, "estimates.pdf": PDF, "plot.png": ""}]
)
def test_an_ordinary_folder_is_not_flagged(tmp_path, tree):
    assert intake(write(tmp_path, {**PAIR, **under("eve", tree)}))[1]["eve"].flags == ()


def test_a_guessed_download_that_replaces_an_attempt_is_flagged(tmp_path):
    tree = {**under("dl", CANVAS), "dan.py": DONE, "eve.zip": {"alpha_101_9999_coin.py": HALF}}
    _, works, _ = intake(write(tmp_path, tree))
    assert "eve.zip" in works["101"].flags[0]
    assert works["102"].flags == ()


def test_results_and_handouts_are_nobodys_unless_they_hold_work(tmp_path):
    manifest = json.dumps(
        {"assignment": "coin", "digests": {"coin.py": hashlib.sha256(STUB.encode()).hexdigest()}}
    )
    handout = {".handout.json": manifest, "coin.py": STUB}
    results = {"gradebook.sqlite": "", "report.html": "", "feedback/alice.html": ""}
    tree = {
        **under("results/coin", results),
        **under("handout", handout),
        **under("alice", {**results, "src/coin.py": DONE}),
        **under("bob", handout),
        **under("coin", {**handout, "coin.py": DONE}),
    }
    for paths in ([write(tmp_path, tree)], list(tmp_path.iterdir())):
        students, _, unattributed = intake(*paths)
        assert list(students) == ["alice", "bob", "coin"]
        assert [reason.split()[0] for reason in unattributed] == ["handout", "results"]


@pytest.mark.parametrize(
    ("path", "id"),
    [
        ("mail/ann/coin.py", "ann"),
        ("mail/ann/coin.zip", "ann"),
        ("ann/hw1/coin.py", "ann/hw1"),
        ("late/coin.py", "late"),
        ("mail/ben.py", "ben"),
        ("coin.py", "coin"),
    ],
)
def test_a_lone_file_under_nobodys_name_is_called_after_its_folder(tmp_path, monkeypatch, path, id):
    monkeypatch.chdir(write(tmp_path, {path: HELPED if path.endswith(".zip") else DONE}))
    assert list(intake(Path(path))[0]) == [id]


def test_an_attempt_has_the_highest_serial_number_of_its_files(tmp_path):
    tree = {**CANVAS, "alpha_101_9007_stats.py": "x = 1", "eve.py": DONE}
    students, _, _ = intake(write(tmp_path, tree))
    assert [student.attempt for student in students.values()] == [9007, 9002, 0]


def test_a_class_reads_the_same_as_a_folder_a_glob_or_a_zip(tmp_path):
    tree = {
        "alice.py": DONE,
        **under("bob", HELPED),
        "carol.zip": {"hw/coin.ipynb": notebook(DONE)},
        "dave/dave_draft.py": HALF,
        "dave/dave_final.py": DONE,
        "erin/": "",
        "frank.pdf": PDF,
        "roster.csv": "id\n",
    }
    folder = write(tmp_path / "class", tree)
    students, works, unattributed = found = intake(folder)
    assert list(students) == ["alice", "bob", "carol", "dave", "erin", "frank"]
    assert works["erin"].unreadable == "No files were handed in."
    assert unattributed == ("roster.csv does not look like a student's work",)
    assert intake(*folder.iterdir()) == found
    assert intake(write(tmp_path, {"class.zip": tree}) / "class.zip") == found


def test_a_classmates_file_is_never_a_helper(tmp_path):
    _, works, _ = intake(write(tmp_path, {"alice.py": DONE, "mallory.py": "from alice import *"}))
    assert (works["mallory"].files, works["mallory"].unused) == ({}, ())


def test_ids_that_differ_in_case_are_two_students(tmp_path):
    write(tmp_path, {"class.zip": {"Alice.py": DONE, "alice.py": HALF}})
    _, works, _ = intake(tmp_path / "class.zip")
    assert {id: code(work) for id, work in works.items()} == {"Alice": DONE, "alice": HALF}


def test_names_that_are_not_text_give_distinct_valid_ids(tmp_path):
    needs(sys.platform == "linux", "a file system that takes any bytes as a name")
    write(tmp_path, {os.fsdecode(name): DONE for name in (b"a\xe9.py", b"a\xe8.py")})
    assert list(intake(tmp_path)[0]) == ["a\\xe8", "a\\xe9"]


def test_the_output_folder_is_no_student(tmp_path):
    write(tmp_path, {"alice.py": DONE, "bob.py": DONE, "out/feedback/alice.html": ""})
    for paths in ([tmp_path], list(tmp_path.iterdir())):
        assert list(intake(*paths, ignore=[tmp_path / "out"])[0]) == ["alice", "bob"]


def test_a_link_named_alone_is_followed(tmp_path):
    write(tmp_path, {"class/alice.py": DONE})
    (tmp_path / "latest").symlink_to("class")
    assert list(intake(tmp_path / "latest")[0]) == ["alice"]


@pytest.mark.parametrize(("path", "cause"), [("typo", "No such file"), (".", "no submissions")])
def test_nothing_to_grade_is_the_users_mistake(tmp_path, path, cause):
    write(tmp_path, {"README.md": "", ".DS_Store": ""})
    with pytest.raises(UsageError, match=cause):
        intake(tmp_path / path)


def test_a_damaged_zip_never_raises(tmp_path):
    whole = as_bytes({**HELPED, "é/inner.zip": {"coin.py": DONE}})
    draw = random.Random(1)
    for number in range(500):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[draw.randrange(len(whole))] = draw.choice([0, 1, 255, draw.randrange(256)])
        (tmp_path / f"s{number}.zip").write_bytes(damaged)
    _, works, _ = intake(tmp_path)
    assert len(works) == 500
    assert all(bool(work.cells) != bool(work.unreadable) for work in works.values())
