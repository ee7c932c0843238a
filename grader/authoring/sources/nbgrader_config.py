"""What a course's `nbgrader_config.py` says about handouts and scores. It is read, never run."""

import ast
import re
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path

from grader.authoring.rubric_errors import RubricError
from grader.authoring.sources.master import SECONDS, parse
from grader.text import decode

FILE = "nbgrader_config.py"

Config = dict[str, Any]

# nbgrader's names and spelling.
_DEFAULTS: Config = {
    "begin_solution_delimeter": "BEGIN SOLUTION",
    "end_solution_delimeter": "END SOLUTION",
    "begin_test_delimeter": "BEGIN HIDDEN TESTS",
    "end_test_delimeter": "END HIDDEN TESTS",
    "begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
    "end_mark_scheme_delimeter": "END MARK SCHEME",
    "code_stub": {"python": "# YOUR CODE HERE\nraise NotImplementedError()"},
    "text_stub": "YOUR ANSWER HERE",
    "header": "",
    "footer": "",
    "source_directory": "source",
    "include": ["*"],
    "ignore": ["*.pyc", "feedback"],
    "timeout": SECONDS,
    "penalty_method": "none",
}
_SECTIONS = (
    r"c\.(Clear\w+|IncludeHeaderFooter|LateSubmissionPlugin"
    r"|CourseDirectory|NbGrader"  # the second is the older name
    r"|Execute\w*|NotebookClient)\."  # `timeout` may be set on any base class of `Execute`
)
_OWN_CODE = (
    r"c\.(AssignLatePenalties\.plugin_class|(Autograde|GenerateAssignment)\.\w*preprocessors)"
)


def read_config(folder: Path) -> Config:
    """For the assignment in this folder. The paths of its header and footer come out absolute."""
    config = _DEFAULTS
    # As in nbgrader, the course's file overrides those in Jupyter's folders, where the first wins.
    for shared in reversed(jupyter_config_path()):
        config = _updated(config, Path(shared, FILE)) or config
    for root in (folder, *folder.parents[:2]):  # the last is the course's, in the usual layout
        if own := _updated(config, root / FILE):
            config = own
            break
    return config | {end: config[end] and root / config[end] for end in ("header", "footer")}


def _updated(config: Config, file: Path) -> Config | None:
    """The settings once this file has changed them, or None if there is no such file."""
    try:
        source = decode(file.read_bytes()).text
    except (FileNotFoundError, NotADirectoryError):
        return None
    config = dict(config)
    for statement in parse(source, str(file)):
        where, text = f"{file}, line {statement.lineno}", ast.unparse(statement)
        if found := re.search(rf"{_SECTIONS}({'|'.join(config)})\b", text):
            try:
                config[found[2]] = ast.literal_eval(text.removeprefix(f"{found[0]} = "))
            except (ValueError, SyntaxError) as error:
                raise RubricError(where, f"write `{found[0]} =` and a plain value") from error
        if config["penalty_method"] != "none" or re.search(_OWN_CODE, text):
            advice = "comment it out, and set any late penalty with `grader late`"
            raise RubricError(where, f"this may change scores, and cannot run here; {advice}")
    return config
