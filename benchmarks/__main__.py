"""Every figure of docs/performance.md, measured in one run. It takes about half an hour.

Whole commands are timed, with confinement on and all outputs written, on one core unless stated.
"""

import csv
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from timeit import timeit

import msgspec
import psutil

from benchmarks import classes, marking, peers
from benchmarks.classes import Student
from grader.authoring.cache import load_suite
from grader.authoring.course import SHIPPED, Course
from grader.gradebook.store import open_gradebook
from grader.grading.submission import SubmissionGrader
from grader.records.folders import cache_folder
from grader.records.suite import Suite
from grader.records.work import Work
from grader.runtime.cells import notebook_cells

Command = Sequence[str | Path]
GRADER = Path(sys.executable).with_name("grader")
CORES = sorted(os.sched_getaffinity(0))
CLASS, PEER_SAMPLE, REPEATS = 1000, 30, 3


def seconds(command: Command) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def median(measure: Callable[[], float], repeats: int = REPEATS) -> float:
    return statistics.median(measure() for _ in range(repeats))


def grading(name: str, submissions: Path) -> Command:
    shutil.rmtree("out", ignore_errors=True)
    return [GRADER, "grade", name, submissions, "--out", "out"]


def grade(name: str, submissions: Path, class_: Sequence[Student], *, first: bool = False) -> float:
    if first:
        shutil.rmtree(cache_folder())
    taken = seconds(grading(name, submissions))
    with Path("out/grades.csv").open() as file:
        full_marks = [row["total"] == row["max"] for row in csv.DictReader(file)]
    assert full_marks == [student.is_right for student in class_]
    return taken


def peak_megabytes(command: Command) -> float:
    """Over all its processes, with shared pages counted once. It is slow, so it runs apart."""
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as main:
        while main.poll() is None:
            peak = max(peak, sum(map(_resident, [main, *main.children(recursive=True)])))
            time.sleep(0.05)
    return peak / 1e6


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().pss
    except psutil.NoSuchProcess:
        return 0


def report(what: str, ours: float, **others: float) -> None:
    """Our time, then each other time and how many of ours it is."""
    beside = (f"{name} {1000 * time:,.1f} ms ({time / ours:.2f}×)" for name, time in others.items())
    print(f"{what}: {1000 * ours:,.1f} ms", *beside, sep="; ", flush=True)


def against_peers() -> None:
    """The peers get the same answers and cases, but are spared the handout's own cells."""
    suite = load_suite(Course(SHIPPED), "coin")
    class_, bare = (classes.students(suite, CLASS, released=flag) for flag in (True, False))
    folder, tests = classes.as_folder(class_, Path("class")), peers.otter_zip(suite, Path("t.zip"))
    otter = peers.otter_api(tests, bare[:PEER_SAMPLE], Path("otter"))
    both = {"otter": otter, "nbgrader": peers.nbgrader(suite, bare[:PEER_SAMPLE], Path("nbgrader"))}
    for label, first in (("coin, each of 1,000", False), ("  drawing the cases first", True)):
        report(label, median(partial(grade, "coin", folder, class_, first=first)) / CLASS, **both)
    print(f"  peak memory: {peak_megabytes(grading('coin', folder)):.0f} MB")

    thirty = classes.as_folder(class_[:30], Path("thirty"))
    for label, first in (("A class of 30", False), ("  drawing the cases first", True)):
        report(
            label,
            median(partial(grade, "coin", thirty, class_[:30], first=first)),
            otter=30 * otter,
        )
    one = thirty / "00002.ipynb"
    otter_run = median(partial(peers.otter_run, tests, Path("otter/00003.ipynb")))
    for label, first in (("One submission", False), ("  drawing the cases first", True)):
        report(
            label,
            median(partial(grade, "coin", one, class_[2:3], first=first)),
            otter_run=otter_run,
        )
    report("  through Gradescope", gradescope(one), otter_run=otter_run)

    heavy = classes.realistic(class_)
    download = classes.as_canvas_zip(heavy, Path("canvas.zip"))
    ours = median(lambda: grade("coin", download, heavy)) / CLASS
    otter = peers.otter_api(tests, classes.realistic(bare[:6]), Path("otter-realistic"))
    nbgrader = peers.nbgrader(suite, classes.realistic(bare[:6]), Path("nbgrader-realistic"))
    report("Realistic notebooks in a Canvas zip", ours, otter=otter, nbgrader=nbgrader)


def gradescope(notebook: Path) -> float:
    root = Path("autograder").resolve()
    seconds([GRADER, "export", "gradescope", "coin", "--out", "gradescope.zip"])
    shutil.unpack_archive("gradescope.zip", root / "source")
    (root / "submission").mkdir()
    shutil.copy(notebook, root / "submission")
    run = partial(
        seconds,
        ["env", "-C", root, f"PATH={GRADER.parent}:/usr/bin:/bin", "sh", "source/run_autograder"],
    )
    taken = median(run)
    assert 0 < json.loads((root / "results/results.json").read_text())["score"] < 10
    return taken


def against_the_floor() -> None:
    for name in ("bbn", "coin", "gaussian", "multinomial"):  # those that only call functions
        suite = load_suite(Course(SHIPPED), name)
        bare = floor(suite, classes.students(suite, CLASS, released=False))
        class_ = classes.students(suite, CLASS)
        ours = grade(name, classes.as_folder(class_, Path(name)), class_) / CLASS
        report(f"{name}, the floor", bare, grader=ours)


def probes_and_frames() -> None:
    """`jar` and `clusters` have probes on a class. `sales` and `missing` take DataFrames."""
    small = shutil.copytree(Path(__file__).with_name("course"), Path("small").resolve())
    sizes = {"jar": CLASS, "sales": 300, "clusters": 100, "missing": 40}
    for name, count in sizes.items():
        course = Course(small if name in Course(small).names else SHIPPED)
        suite, class_ = load_suite(course, name), classes.right_work(course.assignment(name), count)
        command = grading(name, classes.as_folder(class_, Path(name)))
        ours = seconds([*command, "--course", course.root]) / count
        assert verdicts() == {"correct"}
        report(f"{name}, the floor", floor(suite, class_), grader=ours)


def floor(suite: Suite, class_: Sequence[Student]) -> float:
    output = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.floor", Path(tempfile.mkdtemp(dir=".")).resolve()],
        input=msgspec.msgpack.encode((suite, [student.code for student in class_])),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"},
        cwd=SHIPPED,
    )
    return float(output)


def verdicts() -> set[str]:
    """On the answers that are not left to a person."""
    with open_gradebook(Path("out")) as book:
        marks = [mark for grade in book.final_grades() for mark in grade.result.marks]
        tested = {question.name for question in book.outline().questions if not question.written}
    return {mark.verdict for mark in marks if mark.question in tested}


def failures() -> None:
    """What wrong answers and endless loops add."""
    suite = load_suite(Course(SHIPPED), "coin")
    right, half = (classes.students(suite, CLASS, wrong_every=n) for n in (CLASS + 1, 2))
    worse = classes.students(suite, CLASS, wrong_every=2, all_wrong=True)
    none, one, five = (
        median(partial(grade, "coin", classes.as_folder(class_, Path(name)), class_)) / CLASS
        for name, class_ in (("right", right), ("half", half), ("worse", worse))
    )
    report("coin, all right", none, half_have_one_wrong=one, half_have_all_wrong=five)

    alone = median(partial(grade, "coin", classes.as_folder(half[1:2], Path("slip")), half[1:2]))
    for name, line in (("loop", "while True: pass"), ("sleeper", "__import__('time').sleep(99)")):
        stuck = [classes.with_answer(right[0], f"def coin_ml(flips):\n    {line}")]
        taken = median(partial(grade, "coin", classes.as_folder(stuck, Path(name)), stuck))
        report(f"  the limit, beside a {name}", suite.questions[2].seconds, cost=taken - alone)


def large_data() -> None:
    """300 students, of whom each reads the start of a file of 100 MB."""
    course, folder = Path("large-course"), Path("large-class")
    seconds([GRADER, "new", "large", "--course", course])
    (course / "assignments/large/data.bin").write_bytes(os.urandom(100_000_000))
    folder.mkdir()
    for number in range(300):
        (folder / f"{number}.py").write_text(
            f"def spread(numbers):\n    open('data.bin', 'rb').read({number})\n"
            "    return max(numbers) - min(numbers)"
        )
    os.sched_setaffinity(0, CORES[:2])

    def command() -> Command:
        return [*grading("large", folder), "--course", course]

    first, again = peak_megabytes(command()), peak_megabytes(command())
    stored = Path("out/gradebook.sqlite").stat().st_size / 1e6
    report("300 students with 100 MB of data", seconds(command()))
    print(f"  peak memory {again:.0f} MB, {first:.0f} MB drawing first; gradebook {stored:.0f} MB")


def data_notebook(path: Path) -> None:
    """An otter master or an nbgrader source, whose solution stands for every student."""
    os.chdir(tempfile.mkdtemp(dir="."))
    source = Path(shutil.copytree(path.parent, "course"), path.name)
    if '"nbgrader"' in source.read_text():
        notebook, tool, peer = source, "nbgrader", peers.nbgrader_on_its_source(source)
    else:
        autograder, notebook = peers.otter_assign(source)
        tool, peer = "otter", peers.otter_on_its_solution(autograder, notebook)
    student = Student(json.loads(notebook.read_bytes())["cells"], is_right=True)
    shutil.rmtree(cache_folder(), ignore_errors=True)
    cold = seconds(grading(str(source), classes.as_folder([student] * 30, Path("cold"))))
    right = each_further(source, student, "right")
    assert verdicts() == {"correct"}
    bare = [sys.executable, "-m", "benchmarks.notebook_floor", notebook.resolve()]
    beside = {tool: peer, "floor": float(subprocess.check_output(bare, cwd=SHIPPED))}
    report(f"{path.name}, each further student", right, **beside)
    suite = load_suite(Course(SHIPPED), str(source))
    report("  with no value exactly the solution's", right + judging(suite, student), **beside)
    wrong = each_further(source, classes.with_last_answer_wrong(student, suite), "wrong")
    assert verdicts() != {"correct"}
    report("  with the last answer wrong", wrong, **beside)
    report("  a class of 30, from a cold start", cold, **{tool: 30 * peer})


def each_further(source: Path, student: Student, name: str) -> float:
    folders = [classes.as_folder([student] * n, Path(f"{name}-{n}")) for n in (30, 60)]
    thirty, sixty = (median(lambda f=f: seconds(grading(str(source), f))) for f in folders)
    return (sixty - thirty) / 30


def judging(suite: Suite, student: Student) -> float:
    """What it adds to judge every test, as for values that are right but not the solution's."""
    work = Work("work.ipynb", tuple(notebook_cells(student.notebook())))
    with (
        SubmissionGrader(suite) as sparing,
        SubmissionGrader(msgspec.structs.replace(suite, known_passes={})) as thorough,
    ):
        once = [partial(timeit, partial(g.grade, work), number=1) for g in (thorough, sparing)]
        return median(lambda: once[0]() - once[1](), 31)


def scaling() -> None:
    suite = load_suite(Course(SHIPPED), "coin")
    small, large = (classes.students(suite, count) for count in (CLASS, 10 * CLASS))
    few, many = classes.as_folder(small, Path("few")), classes.as_folder(large, Path("many"))
    one_core = median(lambda: grade("coin", few, small))
    os.sched_setaffinity(0, CORES[:2])
    two_cores = median(lambda: grade("coin", few, small))
    report("1,000 on two cores", two_cores, one_core=one_core)
    derived = from_the_gradebook(few, CLASS)
    report("Grading 1,000", two_cores, ten_thousand=grade("coin", many, large))
    for (what, time_few), time_many in zip(
        derived.items(), from_the_gradebook(many, 10 * CLASS).values(), strict=True
    ):
        report(f"  {what}", time_few, ten_thousand=time_many)
    print(f"  peak memory for 10,000: {peak_megabytes(grading('coin', many)):.0f} MB")


def from_the_gradebook(folder: Path, count: int) -> dict[str, float]:
    rows = (f"Student {n},{n},{n:05},A," for n in range(count))
    lines = itertools.chain(
        ["Student,ID,SIS User ID,Section,coin (1)", "    Points Possible,,,,10"], rows
    )
    Path("canvas.csv").write_text("\n".join(lines))
    Path("filled.csv").unlink(missing_ok=True)
    shutil.rmtree("out/feedback")
    return {
        "report and feedback": seconds([GRADER, "late", "out", "--off"]),
        "again, with nothing changed": seconds([GRADER, "grade", "coin", folder, "--out", "out"]),
        "an override": seconds([GRADER, "override", "out", "00002", "9", "--reason", "Appeal"]),
        "LMS export": seconds(
            [GRADER, "export", "lms", "out", "canvas.csv", "--out", "filled.csv"]
        ),
        "similarity": seconds([GRADER, "similar", "out"]),
    }


def cluster() -> None:
    import distributed

    suite = load_suite(Course(SHIPPED), "coin")
    class_ = classes.students(suite, 3 * CLASS)
    folder = classes.as_folder(class_, Path("for-the-cluster"))
    os.sched_setaffinity(0, CORES[:2])
    local = grade("coin", folder, class_)
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as dask:
        ours = seconds([*grading("coin", folder), "--scheduler", dask.scheduler_address])
    report("3,000 on two local Dask workers", ours, without_dask=local)


def marking_app() -> None:
    os.sched_setaffinity(0, CORES[:2])  # a second process rewrites the outputs after a save
    for what, thirty, two_thousand in marking.medians():
        report(f"The app with 30 students, {what}", thirty, two_thousand=two_thousand)


def start_up() -> None:
    bare = median(lambda: seconds([sys.executable, "-c", "pass"]), 20)
    report("python -c pass", bare, grader_help=median(lambda: seconds([GRADER, "--help"]), 20))


if __name__ == "__main__":
    ratios = against_peers, against_the_floor, probes_and_frames, failures
    growth = large_data, scaling, cluster, marking_app
    parts = {measure.__name__: measure for measure in (*ratios, *growth, start_up)}
    chosen = [argument.partition("=") for argument in sys.argv[1:] or parts]
    calls = [
        partial(data_notebook, Path(path).resolve()) if path else parts[name]
        for name, _, path in chosen
    ]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory(prefix="grader-benchmark-") as scratch:
        os.chdir(scratch)
        os.environ["XDG_CACHE_HOME"] = scratch
        for call in calls:
            os.sched_setaffinity(0, CORES[:1])
            call()
