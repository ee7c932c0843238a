"""Machines unlike this one: a kernel without Landlock, and a Python that every user can read."""

import atexit
import errno
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.support import needs

SYSTEM_PYTHON = Path("/usr/bin/python3")
# Enough to grade with. The grader itself is found through PYTHONPATH or the working folder.
GRADING = (
    "charset-normalizer",
    "ipython",
    "msgspec",
    "numpy",
    "platformdirs",
    "psutil",
    "pyseccomp",
    "scipy",
)


def needs_root():
    needs(sys.platform == "linux" and os.geteuid() == 0, "root on Linux")


def without_landlock():
    """A `preexec_fn`: the process and all that it starts get ENOSYS for Landlock, as on gVisor."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in ("create_ruleset", "add_rule", "restrict_self"):
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), f"landlock_{call}")
    rules.load()


def public_folder():
    """A new folder that every user can enter, unlike pytest's. It lasts until the tests end."""
    folder = Path(tempfile.mkdtemp(prefix="grader-test-")).resolve()
    folder.chmod(0o755)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@functools.cache
def public_python(*packages):
    """The Python of a world-readable environment with only these packages, as versioned here."""
    needs(SYSTEM_PYTHON.exists(), str(SYSTEM_PYTHON))
    environment = public_folder() / "venv"
    python = environment / "bin" / "python"
    _uv("venv", "--python", SYSTEM_PYTHON, environment)
    _uv("pip", "install", "--python", python, *(f"{name}=={version(name)}" for name in packages))
    return python


def _uv(*arguments):
    command = [sys.executable, "-m", "uv", "--quiet", "--no-config", *arguments]
    subprocess.run(command, check=True, umask=0o022)
