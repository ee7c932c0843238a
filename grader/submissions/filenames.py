"""What the name of an ordinary file or folder says about it."""

import re
from collections.abc import Iterable

from grader.submissions.entries import Entry

_CODE = r"\.(?:py|ipynb)(?:\.(?:py|ipynb|json|txt)){0,3}"  # browsers append .json or .txt
_TABLE = r"(?<!\.ipynb)\.(?:csv|tsv|xlsx?|json|ya?ml|toml|log|sqlite)"
_DOCUMENT = r"\.(?:txt|pdf|html?|docx?|odt|rtf|pages|md|tex|png|jpe?g|zip|rar|7z|tgz|tar(?:\.\w+)?)"
_ENDING = re.compile(rf"(?i)(?<=.)(?:{_CODE}|{_TABLE}|{_DOCUMENT})\Z")
_PAPERWORK = re.compile(rf"(?i)(readme|license|requirements)(\.md|\.txt)?|index\.html|.*{_TABLE}")
_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".OTTER_LOG", "__zip_filename__"}
_LITTER |= {".git", ".gitignore", ".gitkeep", ".ipynb_checkpoints", "__pycache__"}
_LIBRARIES = {"venv", "site-packages", "node_modules"}


def is_code(name: str) -> bool:
    return bool(re.search(rf"(?i){_CODE}\Z", name))


def is_litter(name: str) -> bool:
    """Whether it is a by-product of some tool, as .DS_Store and __pycache__ are."""
    return name in _LITTER or name.startswith("._")


def is_hidden(name: str) -> bool:
    """Whether it is kept out of the search for code, as checkpoints and libraries are."""
    return name.startswith(".") or name in _LITTER or name in _LIBRARIES


def work_among(entries: Iterable[Entry]) -> list[Entry]:
    """Those that are neither hidden nor paperwork, such as a roster or a README."""
    shown = (entry for entry in entries if not is_hidden(entry.name))
    return [e for e in shown if e.kind == "folder" or not _PAPERWORK.fullmatch(e.name)]


def stem(entry: Entry) -> str:
    """The name without its ending. An unknown ending stays: in ann.lee, it is a surname."""
    return entry.name if entry.kind == "folder" else _ENDING.sub("", entry.name)
