"""The autograder zip: the drawn cases, the grader's code, and the scripts that Gradescope runs."""

import importlib.metadata
from collections.abc import Iterator
from pathlib import Path

import msgspec

import grader
from grader.handout.archive import AUTOGRADER_CASES, python_files, zipped
from grader.handout.packages import distributions
from grader.operations.gradescope.autograder import AutograderSettings
from grader.operations.gradescope.results import FAULT, Visibility
from grader.records.suite import Suite

_SCRIPTS = Path(__file__).with_name("scripts")
# Only what grading one submission imports, so that the image builds quickly.
_LIBRARIES = (
    "charset-normalizer",
    "ipython",
    "msgspec",
    "numpy",
    "platformdirs",
    "psutil",
    "pyseccomp",
)


def autograder(suite: Suite, hidden: Visibility) -> bytes:
    return zipped(
        {
            "setup.sh": (_SCRIPTS / "setup.sh").read_bytes(),
            "run_autograder": (_SCRIPTS / "run_autograder").read_bytes(),
            "requirements.txt": "".join(f"{line}\n" for line in _requirements(suite)).encode(),
            "fault.json": msgspec.json.encode(FAULT),
            AUTOGRADER_CASES: msgspec.msgpack.encode(AutograderSettings(suite, hidden)),
            **python_files(grader, "grader"),
        }
    )


def _requirements(suite: Suite) -> Iterator[str]:
    """Nothing newer than what was verified here. An older Python may need an older release."""
    for name in sorted({*_LIBRARIES, *distributions(suite.packages)}):
        try:
            yield f"{name}<={importlib.metadata.version(name).partition('+')[0]}"
        except importlib.metadata.PackageNotFoundError:  # pyseccomp is for Linux only
            yield name
