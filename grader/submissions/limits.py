"""How much one submission may hold. Each limit lies well above what real classes bring."""

MB = 1_000_000

FILE_BYTES = 100 * MB  # one notebook or zip
SUBMISSION_BYTES = 250 * MB  # everything read for one submission, once unpacked
CODE_CHARACTERS = 5 * MB  # the code in all of its scripts and notebooks
JSON_VALUES = 5_000_000  # in its notebooks; parsed JSON can take 30 times the room of its text
PROJECT_BYTES = 50 * MB  # what is laid out beside the main file
FILES = 10_000
FOLDER_DEPTH = 32
ZIP_DEPTH = 4

# A zip's table of contents costs time and memory before any member can be counted.
SUBMISSION_INDEX_BYTES = 4 * MB
DOWNLOAD_INDEX_BYTES = 32 * MB


class Unreadable(Exception):
    """Why a file cannot be used, worded to follow its name: "is empty"."""


class TooMuch(Exception):
    """Why a whole submission is refused."""
