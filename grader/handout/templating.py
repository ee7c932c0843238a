"""The text files of a handout. None is a web page, so nothing is escaped."""

import functools
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from grader.runtime.values.show import source


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.jinja").render(values)


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("grader.handout"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(source=source, quoted=ascii)
    return environment
