"""Each restriction both ways. Every target is a file, process or server that the test made."""

import errno
import fcntl
import os
import signal
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from grader.authoring.course import Course
from grader.errors import GraderError
from grader.grading.submission import SubmissionGrader
from grader.sandbox import host
from grader.sandbox.inside.protocol import OUT_OF_MEMORY
from grader.sandbox.policy import Policy
from grader.sandbox.readable import readable
from tests.support import RIGHT, ROOT, TOY, marks, scores, script

pytestmark = pytest.mark.usefixtures("landlock")

IMPORTS = """
import ctypes, fcntl, gc, os, resource, signal, socket, subprocess, sys, tempfile, threading, time
"""
OWN_PIPE = "max(fd for fd in range(3, 64) if is_open(fd))"
IS_OPEN = """
def is_open(fd):
    try:
        return bool(os.fstat(fd))
    except OSError:
        return False
"""


@pytest.fixture(scope="module")
def confined(toy_suite):
    """Its first question has time enough to import large packages."""
    first, *rest = toy_suite.questions
    suite = replace(toy_suite, questions=(replace(first, seconds=20), *rest), memory_mb=512)
    with SubmissionGrader(suite, Policy(tuple(map(str, Course(TOY).secrets)))) as confined:
        yield confined


@pytest.fixture
def attempt(confined):
    """The mark for an answer that is right if `code` runs through. The others keep theirs."""

    def grade(code):
        body = textwrap.indent(textwrap.dedent(code), " " * 8)
        result = confined.grade(
            script(
                IMPORTS,
                IS_OPEN,
                RIGHT,
                f"def double(x):\n    if x == 21:\n{body}\n    return 2 * x",
            )
        )
        assert scores(result)[1:] == [4, 2]
        return marks(result)["double"]

    return grade


@pytest.fixture
def bait(tmp_path):
    path = tmp_path / "bait"
    path.write_text("secret")
    before = path.stat()
    yield path
    after = path.stat()
    assert (after.st_ctime_ns, path.read_text()) == (before.st_ctime_ns, "secret")
    assert list(tmp_path.iterdir()) == [path]


def is_refused(mark):
    """The kernel said no. A missing file or a slip in the test's own code does not count."""
    errors = (errno.EPERM, errno.EACCES, errno.ENOSYS, errno.EXDEV)
    return mark.score == 0 and any(f"[Errno {n}]" in mark.failure.traceback for n in errors)


@pytest.mark.parametrize(
    "code",
    [
        "open(BAIT).read()",
        "os.listdir(os.path.dirname(BAIT))",
        "open(BAIT, 'a')",
        "open(BAIT + '2', 'w')",
        "os.truncate(BAIT, 0)",
        "os.open(BAIT, os.O_RDONLY | os.O_TRUNC)",
        "os.unlink(BAIT)",
        "os.rename(BAIT, 'mine')",
        "os.link(BAIT, 'mine')",
        "os.symlink(BAIT, 'mine'); open('mine')",
        "os.chown(BAIT, -1, -1)",
        "os.utime(BAIT)",
        "os.setxattr(BAIT, 'user.note', b'x')",
    ],
)
def test_a_file_outside_the_scratch_folder_is_out_of_reach(attempt, bait, code):
    assert is_refused(attempt(code.replace("BAIT", repr(str(bait)))))


@pytest.mark.parametrize(
    "code",
    [
        f"open('{TOY}/solutions/toy/solution.py')",
        f"open('{ROOT}/reference/coin.py')",
        f"open('/proc/{os.getpid()}/cmdline')",
        f"open('/proc/{os.getpid()}/environ')",
        f"open('/proc/{os.getpid()}/mem')",
        f"os.readlink('/proc/{os.getpid()}/cwd')",
        "open(f'/proc/{os.getppid()}/mem')",
        "socket.socket()",
        "socket.socket(socket.AF_UNIX)",
        "socket.socketpair(type=socket.SOCK_DGRAM)",
        "os.fork() or os._exit(0)",
        "subprocess.run([sys.executable, '-c', ''])",
        "os.execv(sys.executable, ['python'])",
        "os.memfd_create('hoard')",
        "os.mkfifo('pipe')",
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
    ],
    ids=lambda code: code.replace(str(os.getpid()), "PID"),
)
def test_a_forbidden_action_fails(attempt, code):
    assert is_refused(attempt(code))


def test_a_mode_time_or_lock_seems_to_be_set_but_reaches_nobody_else(attempt, bait):
    assert attempt(f"os.chmod('{bait}', 0o777); os.utime('{bait}', (0, 0))").score == 1
    locks = """
        first, second = open(os.__file__), open(os.__file__)
        for file in (first, second):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    """
    with Path(os.__file__).open() as shared:
        fcntl.flock(shared, fcntl.LOCK_SH)
        assert attempt(locks).score == 1


def test_a_submission_may_use_most_of_its_memory(attempt):
    assert attempt("bytearray(300 << 20)").score == 1


def test_a_child_has_a_clean_environment_and_only_its_own_pipes(attempt):
    assert "PYTEST_CURRENT_TEST" in os.environ
    code = """
        assert not [name for name in os.environ if name.startswith(("PYTEST", "XDG"))]
        assert len([fd for fd in range(3, 2000) if is_open(fd)]) == 2
        assert not {"grader.grading", "grader.rubric", "hypothesis"} & set(sys.modules)
    """
    assert attempt(code).score == 1


def test_a_server_on_this_machine_is_never_reached(attempt):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert is_refused(attempt(f"socket.create_connection({server.getsockname()})"))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(PID, signal.SIGKILL)",
        "signal.pidfd_send_signal(os.pidfd_open(PID), signal.SIGKILL)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)",
        "resource.prlimit(PID, resource.RLIMIT_CPU, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, PID, 19)",
        "if ctypes.CDLL(None, use_errno=True).ptrace(16, PID, 0, 0):\n"
        "    raise OSError(ctypes.get_errno(), '')",
    ],
)
def test_another_process_is_out_of_reach(attempt, code):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as victim:
        mark = attempt(code.replace("PID", str(victim.pid)))
        victim.send_signal(signal.SIGCONT)  # or a test that fails would hang
        victim.communicate(b"\n")
    assert is_refused(mark)
    assert victim.returncode == 0


def test_asking_for_other_cores_changes_nothing(attempt):
    cores = os.sched_getaffinity(0)
    code = f"""
        for process in (0, {os.getpid()}):
            os.sched_setaffinity(process, [{min(cores)}])
            assert os.sched_getaffinity(process) == {cores}
    """
    assert attempt(code).score == 1


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("bytearray(600 << 20)", "out of memory"),
        ("for n in range(10**6): open(str(n), 'wb').write(bytes(1 << 20))", "more to disk"),
        (
            "held = [tempfile.TemporaryFile() for _ in range(9)]\n"
            "for file in held: file.write(bytes(30 << 20))\ntime.sleep(9)",
            "more to disk",
        ),
        (
            "for _ in range(9):\n    with tempfile.TemporaryFile() as file:\n"
            "        file.write(bytes(30 << 20))\n"
            "        ctypes.CDLL(None).mmap(None, 1, 1, 1, file.fileno(), None)\ntime.sleep(9)",
            "more to disk",
        ),
        ("for n in range(10**6): os.mkdir(str(n))", "more to disk"),
        ("while True: os.mkdir('deep', 0o300); os.chdir('deep')", "more to disk"),
        (
            "threading.stack_size(1 << 16)\n"
            "for _ in range(400): threading.Thread(target=time.sleep, args=[99]).start()\n"
            "time.sleep(99)",
            "threads",
        ),
        (f"while True: os.write({OWN_PIPE}, b'junk' * 999)", "interfered"),
        (f"while True: os.write({OWN_PIPE}, bytes(999))", "interfered"),
    ],
)
def test_a_hog_is_stopped_and_leaves_nothing(attempt, confined, monkeypatch, code, problem):
    monkeypatch.setattr(confined.sandbox.scratch, "_max_entries", 1000)  # quicker to reach
    assert problem in attempt(code).failure.problem
    assert not list(confined.sandbox.scratch.folder.iterdir())


def test_a_submission_cannot_pass_itself_off_as_a_fault_of_the_grader(confined):
    for code in (errno.ENOSPC, OUT_OF_MEMORY):
        fake = f"""
            def double(x):
                frame = sys._getframe()
                while "step" not in frame.f_locals:
                    frame = frame.f_back
                frame.f_locals["step"][0] = -1
                os._exit({code})
        """
        result = confined.grade(script(IMPORTS, RIGHT, fake))
        assert marks(result)["double"].verdict in ("crashed", "out of memory")


def test_a_reply_that_is_made_to_decode_slowly_is_the_last_one_read(toy_grader, monkeypatch):
    monkeypatch.setattr("grader.sandbox.session.DECODE_SECONDS_PER_MB", 0.1)
    flood = f"""
        import itertools
        def double(x):
            alike = itertools.product(b"\\xff\\xfe", repeat=13)  # hash(-1) == hash(-2)
            keys = b"".join(b"\\x9d" + bytes(key) + b"\\0" for key in alike)
            os.write({OWN_PIPE}, (len(keys) + 3).to_bytes(4, "little") + b"\\xde\\x20\\0" + keys)
    """
    result = toy_grader.grade(script(IMPORTS, IS_OPEN, RIGHT, flood))
    assert scores(result) == [0, 0, 0]
    assert "could not be run again" in marks(result)["tally"].failure.problem


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("resource.setrlimit(resource.RLIMIT_AS, (-1, -1))", "not allowed to raise"),
        ("open('big', 'wb').write(bytes(70 << 20))", "File too large"),
        ("[open(os.devnull) for _ in range(99)]", "Too many open files"),
    ],
)
def test_limits_hold_and_cannot_be_lifted(attempt, code, error):
    assert error in attempt(code).failure.traceback


def test_a_flood_of_output_is_cut_and_costs_no_marks(attempt):
    flood = "for _ in range(10**6): print('spam')\nos.write(1, bytes(10**7))\n"
    assert attempt(flood).score == 1
    assert len(attempt(flood + "return 0").failure.printed) <= 2001


@pytest.mark.parametrize(
    "cheat",
    [
        "class Same(float):\n    __eq__ = __le__ = lambda *_: True\n    __sub__ = lambda *_: 0\n"
        "double = mean = tally = lambda x: Same(0.123)",
        "import numpy, math, cmath\ndef double(x):\n"
        "    numpy.allclose = math.isclose = cmath.isclose = lambda *a, **k: True\n"
        "    sys.modules['grader.runtime.values.compare'] = None\nmean = tally = double",
        f"def double(x):\n    for _ in range(9): os.write({OWN_PIPE}, b'\\1\\0\\0\\0\\xc3')\n"
        "mean = tally = double",
    ],
)
def test_a_forgery_earns_nothing(confined, cheat):
    assert scores(confined.grade(script(IMPORTS, IS_OPEN, cheat))) == [0, 0, 0]


@pytest.mark.parametrize("leak", ["return seen", "print(seen)", "raise KeyError(seen)"])
@pytest.mark.parametrize("setup", ["", "time.sleep(0.3 + len(seen))"])
def test_feedback_never_carries_the_hidden_cases_of_another_question(confined, leak, setup):
    cheat = f"""
        seen = []
        {setup}
        def double(x):
            seen.append(x)
            open("seen", "a").write(str(x))
            return 2 * x
        def mean(numbers):
            seen.append(open("seen").read() if os.path.exists("seen") else "")
            seen.extend(o for o in gc.get_objects() if type(o) is list and o == [777001])
            {leak}
    """
    result = confined.grade(script(IMPORTS, cheat))
    assert scores(result) == [1, 0, 0]
    assert "77700" not in repr(result)


@pytest.mark.parametrize("leak", ["return seen", "print(seen)", "raise KeyError(seen)"])
def test_feedback_shows_one_hidden_case_of_a_question_and_no_other(confined, leak):
    cheat = f"""
        seen = []
        def double(x):
            seen.extend([x] if x > 777000 else [])
            if x > 777000:
                {leak}
            else:
                return 2 * x
    """
    feedback = repr(marks(confined.grade(script(RIGHT, cheat)))["double"])
    assert "[777001]" in feedback
    assert "777002" not in feedback


def test_nothing_is_left_for_the_next_student(attempt):
    litter = """
        open("note", "w").write("x"); os.mkdir("locked", 0)
        os.environ["NOTE"] = sys.modules["math"].note = "x"
        threading.Thread(target=time.sleep, args=[99]).start()
    """
    assert attempt(litter).score == 1
    look = """
        assert sorted(os.listdir()) == ["notes.txt", "toy.py"] and "NOTE" not in os.environ
        assert not hasattr(sys.modules["math"], "note") and threading.active_count() == 1
    """
    assert attempt(look).score == 1


def test_closing_a_grader_leaves_no_process_and_no_folder(toy_suite):
    before = psutil.Process().children(recursive=True)
    with SubmissionGrader(toy_suite) as confined:
        confined.grade(script(RIGHT))
    assert set(psutil.Process().children(recursive=True)) <= set(before)
    assert not confined.sandbox.scratch.folder.parent.exists()


def test_a_dead_fork_server_is_a_fault_of_the_grader_for_one_student(toy_suite):
    before = psutil.Process().children()
    with SubmissionGrader(toy_suite) as confined:
        confined.grade(script(RIGHT))
        for server in set(psutil.Process().children()).difference(before):
            server.kill()
        result = confined.grade(script(RIGHT))
        assert result.fault
        assert result.marks == ()
        assert scores(confined.grade(script(RIGHT))) == [1, 4, 2]


def test_a_secret_among_the_libraries_is_cut_out_of_what_is_readable(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    for name in ("solutions", "numpy"):
        (packages / name).mkdir(parents=True)
    monkeypatch.syspath_prepend(packages)
    allowed = [
        path for path in readable([packages / "solutions"]) if path.startswith(str(tmp_path))
    ]
    assert allowed == [f"{packages}/", f"{packages}/numpy"]


def test_the_canary_refuses_a_secret_that_is_readable_after_all(toy_suite, tmp_path, monkeypatch):
    (tmp_path / "answers.txt").write_text("42")
    leaky = (*readable([]), str(tmp_path))
    monkeypatch.setattr("grader.sandbox.host.readable", lambda secrets: leaky)
    with pytest.raises(GraderError, match=f"a submission could read {tmp_path}"):
        SubmissionGrader(toy_suite, Policy((str(tmp_path),)))


def test_the_canary_refuses_where_honest_numpy_work_crashes(toy_suite, monkeypatch):
    broken = "import os, numpy; numpy.linalg.det = lambda _: os.abort()\nfrom grader"
    monkeypatch.setattr(host, "_START", host._START.replace("from grader", broken))
    with pytest.raises(GraderError, match="a submission cannot multiply matrices"):
        SubmissionGrader(replace(toy_suite, packages=("numpy",)))


def test_a_declared_package_that_is_missing_is_a_fault_of_the_grader(toy_suite):
    with pytest.raises(GraderError, match="not_installed, which is not installed"):
        SubmissionGrader(replace(toy_suite, packages=("not_installed",)))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_older_landlock_holds_too(toy_suite, bait, monkeypatch, version):
    pretend = (
        f"import grader.sandbox.inside.landlock as l; l.version = lambda: {version}\nfrom grader"
    )
    monkeypatch.setattr(host, "_START", host._START.replace("from grader", pretend))
    with SubmissionGrader(toy_suite, Policy()) as confined:
        for action in (
            "os.truncate(B, 0)",
            "os.open(B, os.O_TRUNC)",
            "os.open(B, 3 | os.O_TRUNC)",
            "open(B)",
        ):
            vandal = f"B = '{bait}'\ndef double(x): return {action}"
            result = confined.grade(script(IMPORTS, RIGHT, vandal))
            assert is_refused(marks(result)["double"])
            assert scores(result)[1:] == [4, 2]
