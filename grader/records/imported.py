"""What grading needs of an otter or nbgrader course."""

from typing import Literal

from msgspec import Struct

from grader.runtime.cells import Cell


class Halves(Struct, frozen=True):
    """A test as two programs. One runs beside the student's code, and the other judges it."""

    inside: str
    outside: str
    texts: tuple[str, ...] = ()  # the code behind each thing that the inside records
    checks: tuple[str, ...] = ()  # the kinds that it makes: secret, formula, relation or verdict


class ImportedTest(Struct, frozen=True):
    where: str  # its file and cell in the instructor's source
    points: float
    full: Halves
    public: Halves | None  # what students may see of it: all, some or nothing
    text: str  # that part, as it was written
    message: str = ""  # for a student who fails it
    fallback: "ImportedTest | None" = None  # the same test, with more of it run inside


class ImportedNotebook(Struct, frozen=True):
    tool: Literal["otter", "nbgrader"]
    file: str
    questions: tuple[str, ...]
    by_tag: dict[str, str]  # the question to ask at a cell that has this tag
    by_text: dict[str, str]  # or this text, since metadata gets lost when cells are copied
    locked: dict[str, str]  # the cells that are restored, by their tag
    seed: str = ""  # the code that runs before every cell
    show_hidden: bool = False  # whether feedback may quote a hidden test
    scaled_total: float | None = None  # on Gradescope, as is the next
    pass_mark: float | None = None  # the share of the points that earns all of them
    harmless_obstacles: tuple[str, ...] = ()  # those that the solution meets too

    def question_at(self, cell: Cell) -> str | None:
        return self.by_tag.get(cell.tag) if cell.tag else self.by_text.get(cell.source.strip())
