"""What grading needs of an otter or nbgrader course."""

from typing import Literal

from msgspec import Struct


class Halves(Struct, frozen=True):
    """A test as two programs. One runs beside the student's code, and the other judges it."""

    inside: str
    outside: str
    texts: tuple[str, ...] = ()  # the code behind each thing that the inside records
    keeps_secret: bool = False  # whether it compares with a value that the inside never has
    relates_values: bool = False  # whether it compares two of the inside's values, outside


class ImportedTest(Struct, frozen=True):
    where: str  # its file and cell in the instructor's source
    points: float
    full: Halves
    public: Halves | None  # what students may see of it: all, some or nothing
    message: str = ""  # for a student who fails it
    unsplit: Halves | None = None  # kept until a solution has shown that splitting does no harm


class ImportedNotebook(Struct, frozen=True):
    tool: Literal["otter", "nbgrader"]
    file: str
    questions: tuple[str, ...]
    seed: str = ""  # the code that runs before every cell
    show_hidden: bool = False  # whether feedback may quote a hidden test
    scaled_total: float | None = None  # on Gradescope, as is the next
    pass_mark: float | None = None  # the share of the points that earns all of them
    locked: dict[str, str] = {}  # the cells that are restored, by their grade_id
    test_cells: dict[str, str] = {}  # questions, by their cell's grade_id and by its released text
