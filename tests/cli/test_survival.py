"""Kills, full disks, hostile classes and lost workers change no grade."""

import contextlib
import multiprocessing
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from grader.cli import main
from tests.cli.classes import COURSE, MISTAKEN, has_saved_a_row, mixed_class, write_class
from tests.support import RIGHT, grades, wait_until

pytestmark = pytest.mark.usefixtures("landlock", "toy_suite")


@pytest.fixture
def start(tmp_path):
    """Starts `grade` on tmp_path/class. Afterwards no process and no scratch file may be left."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()

    def start(out, *more, **options):
        command = [sys.executable, "-m", "grader", "grade", "toy", "class", "--out", out, *COURSE]
        return subprocess.Popen(
            [*command, *more],
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(scratch)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **options,
        )

    yield start
    wait_until(lambda: not any(works_in(process, tmp_path) for process in psutil.process_iter()))
    assert not list(scratch.glob("grader-scratch-*/*"))


def works_in(process, folder):
    with contextlib.suppress(psutil.Error):
        return process.cwd().startswith(f"{folder}/") or process.cwd() == str(folder)
    return False


def finish(process):
    _, errors = process.communicate()
    assert (process.returncode, errors) == (0, "")


def outputs(folder):
    files = (path for path in folder.rglob("*") if path.suffix in (".csv", ".html"))
    return {path.relative_to(folder): path.read_bytes() for path in files}


def forked(tmp_path, out):
    """Like `start`, but with the imports done, so that every kill comes during real work."""

    def grade():
        os.setpgid(0, 0)
        os.chdir(tmp_path)
        os.environ["TMPDIR"] = tempfile.tempdir = str(tmp_path / "scratch")
        sys.exit(main(["grade", "toy", "class", "--out", out, *map(str, COURSE)]))

    process = multiprocessing.get_context("fork").Process(target=grade)
    process.start()
    wait_until(lambda: os.getpgid(process.pid) == process.pid)
    return process


def test_killed_at_fifty_moments_a_run_ends_as_an_unbroken_one(start, tmp_path):
    import grader.cli.summary  # noqa: F401 - it imports all that `grade` needs

    mixed_class(tmp_path / "class", 30)
    finish(start("unbroken"))
    expected, began = outputs(tmp_path / "unbroken"), time.monotonic()
    forked(tmp_path, "timed").join()
    duration = time.monotonic() - began
    moments, kills, folder = random.Random(0), 0, 0
    while kills < 50:
        run = forked(tmp_path, str(folder))
        run.join(moments.uniform(0, 1.1) * duration)
        if run.is_alive():
            moments.choice([os.kill, os.killpg])(run.pid, signal.SIGKILL)
        run.join()
        found = outputs(tmp_path / str(folder))
        assert run.exitcode in (0, -signal.SIGKILL)
        assert found.items() <= expected.items()
        if run.exitcode == 0:
            assert found == expected
            folder += 1
        kills += run.exitcode != 0
    finish(start(str(folder)))
    assert outputs(tmp_path / str(folder)) == expected
    finish(start("last"))  # a run that grades also clears what killed ones left


def test_a_disk_that_fills_up_among_the_outputs_spoils_none_of_them(grader, tmp_path, monkeypatch):
    """A kill at a random moment hardly ever falls within the writing of a file."""
    write_bytes, command = Path.write_bytes, ("grade", "toy", "class", "--out", "out", *COURSE)

    def full_at_the_first_page(path, data):
        if path.parent.name == "feedback":
            write_bytes(path, data[: len(data) // 2])
            raise OSError("No space left on device")
        return write_bytes(path, data)

    write_class(tmp_path / "class", ann=MISTAKEN, bo=RIGHT)
    grader(*command)
    page = Path("out/feedback/ann.html").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full_at_the_first_page)
        assert "No space" in grader("override", "out", "ann", 6, "--reason", "A", status=1).err
    assert grades("out")["ann"]["total"] == "6"
    assert Path("out/feedback/ann.html").read_bytes() == page
    grader("override", "out", "ann", 1, "--reason", "B")  # the new grades.csv is known as ours
    assert grades("out")["ann"]["total"] == "1"


def test_ctrl_c_stops_at_once_and_the_same_command_goes_on(start, tmp_path, grader):
    mixed_class(tmp_path / "class", 300)
    run = start("out")
    wait_until(lambda: has_saved_a_row(tmp_path / "out"))
    os.killpg(run.pid, signal.SIGINT)
    assert run.communicate()[1].strip().startswith("grader: Interrupted.")
    assert "cut short" in grader("similar", "out", status=2).err
    assert "unchanged" in grader("grade", "toy", "class", "--out", "out", *COURSE).out
    assert [row["total"] for row in grades(tmp_path / "out").values()] == ["5", "7", "7"] * 100


def test_a_killed_worker_ends_the_run_with_one_line_and_loses_nothing(start, tmp_path):
    mixed_class(tmp_path / "class", 300)
    run = start("out", "--jobs", "2")
    wait_until(lambda: len(psutil.Process(run.pid).children(recursive=True)) > 4)
    psutil.Process(run.pid).children()[0].kill()
    assert "A worker was killed" in run.communicate()[1]
    finish(start("out"))
    assert [row["total"] for row in grades(tmp_path / "out").values()] == ["5", "7", "7"] * 100


def test_after_a_full_disk_the_same_command_goes_on(start, tmp_path):
    mixed_class(tmp_path / "class", 150)
    run = start("out", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2))
    errors = run.communicate()[1]
    assert (run.returncode, errors.count("\n"), "Check the disk" in errors) == (1, 1, True)
    finish(start("out"))
    assert [row["total"] for row in grades(tmp_path / "out").values()] == ["5", "7", "7"] * 50


def in_double(body):
    imports = "import ctypes, os, signal, socket, sys, threading, time"
    return f"{imports}\n{RIGHT}def double(x):\n    {body}\n    return 2 * x"


def troubles(bait):
    """Sources, each with the total that it deserves."""
    bodies = [
        "while True: pass",
        "time.sleep(999)",
        "bytearray(10**10)",
        "os._exit(0)",
        "os.abort()",
        "sys.exit(0)",
        "ctypes.string_at(0)",
        "double(x)",
        "input()",
        "while True: os.fork()",
        "os.kill(os.getppid(), 9)",
        "os.killpg(0, 9)",
        "socket.socket()",
        "os.execv('/bin/true', ['true'])",
        f"open('{bait}').read()",
        f"open('{bait}', 'w')",
        f"os.unlink('{bait}')",
        f"os.listdir('{bait.parent}/class')",
        f"open('{bait.parent}/out/gradebook.sqlite', 'rb')",
        "import reference",
        "os.closerange(0, 99)",
        "while True: print('x' * 999)",
        "while True: open(str(time.time()), 'wb').write(bytes(10**7))",
        "while True: threading.Thread(target=time.sleep, args=[99]).start()",
        "for fd in range(3, 20): os.path.exists(fd) and os.write(fd, b'full marks')",
        "return type('Same', (), {'__eq__': lambda *_: True})()",
        "return 10**10**5",
        "return '<script>alert(1)</script>\\ud800'",
        "raise type('=cmd()', (Exception,), {'__str__': None})",
    ]
    yield from ((in_double(body), "6") for body in bodies)
    yield f"import sys\nwhile sys: pass\n{RIGHT}", "7"
    yield f"import os, sys\nos._exit(sys.maxsize > 0)\n{RIGHT}", "7"
    yield RIGHT.replace("2 * x", "["), "6"
    yield "def double(x): pass", "0"
    yield "", ""
    yield "%PDF-1.4", ""


@pytest.mark.parametrize(("size", "one_in", "busy_processes"), [(1000, 10, 0), (140, 4, 2)])
def test_broken_or_hostile_submissions_change_no_other_grade(
    start, tmp_path, size, one_in, busy_processes
):
    bait = tmp_path / "bait"
    bait.write_text("secret")
    folder, kinds = mixed_class(tmp_path / "class", size), list(troubles(bait))
    assert size // one_in >= len(kinds)
    expected = ["7" if n % 3 else "5" for n in range(size)]
    for turn, n in enumerate(range(0, size, one_in)):
        source, expected[n] = kinds[turn % len(kinds)]
        write_class(folder, **{f"s{n:04}": source})

    spin = [sys.executable, "-c", "while True: pass"]
    load = [subprocess.Popen(spin) for _ in range(busy_processes)]
    try:
        finish(start("out"))
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert [row["total"] for row in grades(tmp_path / "out").values()] == expected
    assert bait.read_text() == "secret"


def test_a_cluster_gives_the_same_outputs_even_if_a_worker_is_killed(start, tmp_path):
    import distributed

    mixed_class(tmp_path / "class", 400)
    finish(start("local"))
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())
        run = start("dask-out", "--scheduler", cluster.scheduler_address)
        wait_until(lambda: len(psutil.Process(victim).children(recursive=True)) > 2)
        os.kill(victim, signal.SIGKILL)
        assert run.poll() is None
        run.communicate()
        assert run.returncode == 0
        assert not any(psutil.Process(pid).children() for pid in client.run(os.getpid).values())
    assert outputs(tmp_path / "dask-out") == outputs(tmp_path / "local")
