"""What the name of an ordinary file or folder says about it."""

import re

from grader.submissions.entries import Entry

# Browsers append .json or .txt to what they download.
_CODE = re.compile(r"\.(?:py|ipynb)(?:\.(?:py|ipynb|json|txt))*\Z", re.IGNORECASE)
_DATA = re.compile(r"\.(?:csv|tsv|txt|dat|json|ya?ml|toml|np[yz]|xlsx?)\Z", re.IGNORECASE)
_DOCUMENT = re.compile(
    r"\.(?:pdf|html?|docx?|odt|rtf|pages|md|tex|png|jpe?g|pyc|zip|rar|7z|tgz|tar(?:\.\w+)?)\Z",
    re.IGNORECASE,
)
_BY_PRODUCTS = (".png", ".jpg", ".jpeg", ".pyc", ".md", ".tex")
_PAPERWORK = re.compile(
    r"(?:readme|license|requirements)(?:\.md|\.txt)?|index\.html"
    r"|.*\.(?:csv|tsv|xlsx?|json|ya?ml|toml|log|sqlite)",
    re.IGNORECASE,
)
_LITTER = {
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
    *(".git", ".gitignore", ".gitkeep", ".ipynb_checkpoints", "__pycache__"),
    *(".OTTER_LOG", "__zip_filename__"),
}
_LIBRARIES = {"venv", "site-packages", "node_modules"}
_COMMON_WORD = (
    r"(?:hw|homework|assignments?|lab|attempt|version|v|untitled|draft)[ _-]?\d?"
    r"|src|code|notebooks?|main|helpers?|utils?|class|submissions|downloads?"
    r"|my|copy|of|final|done|late|old|new|backup|\(\d\d?\)"
)


def is_code(name: str) -> bool:
    return bool(_CODE.search(name[-40:]))


def is_data(name: str) -> bool:
    return bool(_DATA.search(name)) and not is_code(name)


def is_document(name: str) -> bool:
    """Whether it is what some hand in instead of code. A picture is more likely a plot."""
    return bool(_DOCUMENT.search(name)) and not name.lower().endswith(_BY_PRODUCTS)


def is_paperwork(entry: Entry) -> bool:
    """Whether it is the kind of file that lies beside submissions, such as a roster."""
    return (
        entry.kind != "folder"
        and not is_code(entry.name)
        and bool(_PAPERWORK.fullmatch(entry.name))
    )


def is_litter(name: str) -> bool:
    """Whether a tool made it, and nobody would miss it."""
    return name in _LITTER or name.startswith("._")


def is_hidden(name: str) -> bool:
    """Whether it is kept out of the search for code, as checkpoints and libraries are."""
    return name.startswith(".") or name in _LITTER or name in _LIBRARIES


def stem(entry: Entry) -> str:
    """The name without its ending. An unknown ending stays: it may be a surname."""
    name = entry.name
    if entry.kind == "folder":
        return name
    tail = name[-40:]
    ending = _CODE.search(tail) or _DATA.search(tail) or _DOCUMENT.search(tail)
    return (name.removesuffix(ending[0]) if ending else name) or name


def personal_part(name: str, assignment: str) -> str:
    """What could name a person: "alice" of "coin_alice_v2", and nothing of "hw1 final"."""
    words = rf"(?<![^\W_])(?:{re.escape(assignment)}|{_COMMON_WORD})(?![^\W_])"
    return " ".join(re.findall(r"[^\W_]+", re.sub(words, " ", name, flags=re.IGNORECASE)))
