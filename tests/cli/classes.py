"""Submissions for the toy assignment."""

from tests.support import RIGHT, TOY

MISTAKEN = RIGHT.replace("len(numbers)", "(len(numbers) - 1)")  # half of mean's 4 points
COURSE = ("--course", TOY)


def write_class(folder, **sources):
    folder.mkdir(exist_ok=True)
    for student, source in sources.items():
        (folder / f"{student}.py").write_text(source)
    return folder


def mixed_class(folder, size):
    """Distinct work, a third of it mistaken."""
    sources = {f"s{n:04}": f"{RIGHT if n % 3 else MISTAKEN}# {n}" for n in range(size)}
    return write_class(folder, **sources)
