"""Work on an assignment whose answers lie in modules, which its stub imports."""

from collections.abc import Sequence
from posixpath import basename

from msgspec.structs import replace

from grader.records.suite import Suite
from grader.records.work import Work
from grader.runtime.cells import Cell, defined, module_cell
from grader.runtime.project import original


def answer_modules(suite: Suite) -> list[str]:
    """The handout's modules in which students write answers. Most assignments have none."""
    asked = set(suite.answer_names) - defined([Cell(None, suite.stub)])
    editable = {name: suite.data[name] for name in suite.data.keys() - suite.locked_files.keys()}
    code = {name: [module_cell(data)] for name, data in editable.items()}
    return sorted(name for name, cells in code.items() if asked & defined(cells))


def as_handed_out(work: Work, suite: Suite, modules: Sequence[str]) -> Work:
    """The work, with its modules put back where the handout had them, and the stub restored.

    Uploads lose their folders, and students leave out a stub that they never edited. The code would
    then import the course's untouched modules in place of the student's.
    """
    own = next((m for m in modules if basename(m) == basename(original(work.file))), None)
    if own and work.cells:
        files = {**work.files, work.file: work.cells[0].source.encode()}
        top = work.file.removesuffix(own) if f"/{work.file}".endswith(f"/{own}") else ""
        stub = (Cell(None, suite.stub),)
        work = replace(work, file=f"{top}{suite.name}.py", cells=stub, files=files, parts=())
    top, moved = work.file.removesuffix(basename(work.file)), {}
    for module in modules:
        namesakes = [path for path in work.files if basename(original(path)) == basename(module)]
        if namesakes:  # the highest number is the latest upload
            moved[top + module] = work.files[max(namesakes, key=lambda path: (len(path), path))]
    return replace(work, files=moved | work.files)
