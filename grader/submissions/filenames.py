"""What the name of an ordinary file or folder says about it."""

import re

from grader.submissions.entries import Entry

_CODE = r"\.(?:py|ipynb)(?:\.(?:py|ipynb|json|txt)){0,3}"  # browsers append .json or .txt
_TABLE = r"\.(?:csv|tsv|xlsx?|json|ya?ml|toml)"
_OTHER = (
    r"\.(?:txt|dat|np[yz]|pdf|html?|docx?|odt|rtf|pages|md|tex|png|jpe?g|pyc"
    r"|zip|rar|7z|tgz|tar(?:\.\w+)?)"
)
_IS_CODE = re.compile(rf"{_CODE}\Z", re.IGNORECASE)
_ENDING = re.compile(rf"(?<=.)(?:{_CODE}|{_TABLE}|{_OTHER})\Z", re.IGNORECASE)
_PAPERWORK = re.compile(
    rf"(?:readme|license|requirements)(?:\.md|\.txt)?|index\.html|.*(?:{_TABLE}|\.log|\.sqlite)",
    re.IGNORECASE,
)
_LITTER = {
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".OTTER_LOG", "__zip_filename__"),
    *(".git", ".gitignore", ".gitkeep", ".ipynb_checkpoints", "__pycache__"),
}
_LIBRARIES = {"venv", "site-packages", "node_modules"}


def is_code(name: str) -> bool:
    return bool(_IS_CODE.search(name))


def is_paperwork(entry: Entry) -> bool:
    """Whether it is the kind of file that lies beside submissions, such as a roster."""
    name = entry.name
    return entry.kind != "folder" and not is_code(name) and bool(_PAPERWORK.fullmatch(name))


def is_litter(name: str) -> bool:
    """Whether a tool made it, and nobody would miss it."""
    return name in _LITTER or name.startswith("._")


def is_hidden(name: str) -> bool:
    """Whether it is kept out of the search for code, as checkpoints and libraries are."""
    return name.startswith(".") or name in _LITTER or name in _LIBRARIES


def stem(entry: Entry) -> str:
    """The name without its ending. An unknown ending stays: it may be a surname."""
    return entry.name if entry.kind == "folder" else _ENDING.sub("", entry.name)
