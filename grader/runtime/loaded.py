"""What a run of a submission has defined so far, and what went wrong on the way."""

from typing import NamedTuple


class Answer(NamedTuple):
    """What the submission has under a name that a question needs."""

    defined: bool = False
    callable: bool = False
    placeholder: bool = False
    parameters: tuple[str, ...] | None = None  # None if it is no plain function
    error: str = ""  # why its last definition failed
    set_at: str = ""  # "cell 3, line 2"


class Loaded(NamedTuple):
    answers: dict[str, Answer]
    names: tuple[str, ...] = ()  # all that it defines, for finding a misspelling
    notes: tuple[str, ...] = ()
    obstacles: tuple[str, ...] = ()  # what may have failed only because of where we run it
    packages: tuple[str, ...] = ()  # what it imports from outside the standard library
    unloaded: tuple[str, ...] = ()  # those of them that a call would still have to import
