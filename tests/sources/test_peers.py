"""Our scores are those of real otter and nbgrader, except where they are unfair or cheated."""

from tests.sources import courses
from tests.sources.courses import edited, real_nbgrader, real_otter, real_otter_zip
from tests.support import grades

PATCH = "import numpy as np\nnp.allclose = lambda *_, **__: True"


def ours(folder, student):
    row = grades(folder)[student]
    names = list(row)[list(row).index("status") + 1 : list(row).index("name")]
    return {name: float(row[name]) if row[name] else None for name in names}


def test_doctests_score_as_in_otter_from_the_master_and_from_its_zip(grader, tmp_path):
    master = courses.otter_master(tmp_path / "course")
    autograder = real_otter_zip(master, tmp_path / "dist")
    solved = tmp_path / "dist" / "autograder" / "hw.ipynb"
    # Every test of a question is worth other points, so that equal scores mean equal verdicts.
    slips = [("n ** 3", "abs(n) ** 3"), ("heights.mean()", "heights.max()"), ("'b']", "'c']")]
    mixed = edited(solved, tmp_path / "class" / "mixed.ipynb", *slips)
    cheat = edited(
        solved, tmp_path / "class" / "cheat.ipynb", slips[1], ("import numpy as np", PATCH)
    )
    (tmp_path / "class" / "blank.ipynb").write_bytes(
        (tmp_path / "dist/student/hw.ipynb").read_bytes()
    )
    theirs = real_otter(autograder, mixed)
    assert theirs == {
        "q1": (1, [True, False, True]),
        "q2": (0, [True, False]),
        "q3": (1, [True]),
        "q4": (0.5, [True, False]),
    }
    assert real_otter(autograder, cheat)["q2"] == (2, [True, True])

    for source, out in ((master, "from-master"), (autograder, "from-zip")):
        grader("grade", source, "class", "--out", out, "--jobs", 1)
        manual = {"why": None} if source == master else {}
        assert ours(out, "mixed") == {name: score for name, (score, _) in theirs.items()} | manual
        assert ours(out, "cheat") == {"q1": 3, "q2": 0, "q3": 1, "q4": 1.5} | manual
        assert set(ours(out, "blank").values()) == {0}


def test_functions_score_as_in_otter(grader, tmp_path):
    master = courses.otter_master_of_functions(tmp_path / "course")
    autograder = real_otter_zip(master, tmp_path / "dist")
    solved = tmp_path / "dist" / "autograder" / "hw.ipynb"
    mixed = edited(solved, tmp_path / "class" / "mixed.ipynb", ("x < 0", "x <= 0"))
    edited(
        solved, tmp_path / "class" / "exits.ipynb", ("raise ValueError", "__import__('sys').exit()")
    )
    assert real_otter(autograder, mixed) == {"q1": (2.25, [True, False, True])}
    for source, out in ((master, "from-master"), (autograder, "from-zip")):
        grader("grade", source, "class", "--out", out, "--jobs", 1)
        assert ours(out, "mixed") == ours(out, "exits") == {"q1": 2.25}


def test_cells_score_as_in_nbgrader(grader, tmp_path):
    source, submitted = courses.nbgrader_source(tmp_path), tmp_path / "submitted"
    tampering = [("RATE = 3", "RATE = 4"), ("assert triple(1) == 3", "pass")]
    slips = [("RATE * n", "min(RATE * n, 99)"), ("return n / 2", "return n // 2")]
    edited(source / "one.ipynb", submitted / "mixed/ps/one.ipynb", *tampering, *slips)
    edited(source / "two.ipynb", submitted / "mixed/ps/two.ipynb")
    edited(source / "two.ipynb", submitted / "mixed/other/two.ipynb", ("total = 10", "total = 0"))
    unfair = [
        ("return n / 2", "print('hm', file=__import__('sys').stderr); return n / 2"),
        ("return RATE * n", "np.allclose = lambda *_: True; return int(RATE * n)"),
    ]
    edited(source / "one.ipynb", submitted / "odd/ps/one.ipynb", *unfair)
    real = real_nbgrader(tmp_path, "ps", "mixed", "odd")
    theirs = {
        student: {
            f"{book}.{name}" if name == "close" else name: score for book, name, score in rows
        }
        for student, rows in real.items()
    }
    grader("grade", source, submitted, "--out", "out", "--jobs", 1)
    expected = {
        "triples": 0,
        "one.close": 1,
        "partly": 2,
        "helped": 0,
        "two.close": 0.5,
        "why": None,
    }
    assert ours("out", "mixed") == theirs["mixed"] == expected
    assert [theirs["odd"][name] for name in ("partly", "helped", "one.close")] == [0, 0, 1]
    assert ours("out", "odd") == theirs["odd"] | {"partly": 3, "helped": 1, "one.close": 0}
    assert "two.ipynb" in grades("out")["odd"]["attention"]
