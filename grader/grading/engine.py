"""The version of the grading code. It is a hash, so nobody has to remember to raise it."""

from functools import cache
from pathlib import Path

from grader.records.folders import content_hash

_DECIDES_MARKS = ("grading/**/*.py", "runtime/**/*.py", "sandbox/**/*.py", "records/codec.py")


@cache
def engine() -> str:
    """A hash of the code that decides marks. It is the same wherever that code is installed."""
    package = Path(__file__).parents[1]
    files = sorted(file for pattern in _DECIDES_MARKS for file in package.glob(pattern))
    return content_hash(b"\0".join(file.read_bytes() for file in files))[:16]
