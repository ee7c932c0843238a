"""Filling a child's scratch folder with the student's project and the course's data."""

import contextlib
import errno
import os
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

MAX_COPIED = 2 << 20  # bytes of course data that each child copies; it links to the rest

_IMPOSSIBLE_NAME = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EINVAL, errno.EILSEQ)


def lay_out(files: Mapping[str, bytes], data: Mapping[str, str], folder: str) -> None:
    """Fill the working folder, then move into `folder`, which is where the main file is.

    `data` says where each of the course's files is stored. They go into `folder` and at the top,
    unless the student has a file of that name. An OSError from here is the grader's fault.
    """
    if not (files or data or folder):  # a lone notebook, which is most of them
        return
    start = Path()
    with _skipping_impossible_names():
        _make_room_for(folder).mkdir(exist_ok=True)
        start = Path(folder)
    for name, content in files.items():
        with _skipping_impossible_names(), _make_room_for(name).open("xb") as file:
            file.write(content)

    room, linked = MAX_COPIED, set()
    for size, name, stored in sorted((Path(p).stat().st_size, n, p) for n, p in data.items()):
        for place in dict.fromkeys((start / name, Path(name))):
            with _skipping_impossible_names():
                path = _make_room_for(place)
                if size > room:
                    path.symlink_to(stored)
                    linked.add(stored)
                    continue
                with path.open("xb") as file:
                    file.write(Path(stored).read_bytes())
                room -= size
    if linked:
        _copy_on_write(linked)
    os.chdir(start)


def _make_room_for(name: str | Path) -> Path:
    path = Path(name)
    if path.is_absolute() or ".." in path.parts:
        raise ValueError(f"{name} is outside the project")
    if len(path.parts) > 1:
        path.parent.mkdir(parents=True, exist_ok=True)
    return path


@contextlib.contextmanager
def _skipping_impossible_names() -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError):  # a null character, or a thousand nested folders
        pass
    except OSError as error:
        if error.errno not in _IMPOSSIBLE_NAME:
            raise


def _copy_on_write(stored: Collection[str]) -> None:
    """Swap a link to stored data for a private copy just before Python opens it for writing.

    This is a convenience. What protects the stored file is that a child cannot write to it.
    """

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & os.O_ACCMODE != os.O_RDONLY:
            path, is_emptied = arguments[0], arguments[2] & os.O_TRUNC
        elif event == "sqlite3.connect":
            path, is_emptied = os.fsdecode(arguments[0]), False
            if path.startswith("file:") and "mode=ro" not in path:
                path = path.removeprefix("file:").partition("?")[0]
        else:
            return
        try:
            target = os.fsdecode(os.readlink(path))  # noqa: PTH115
        except (OSError, TypeError, ValueError):  # no link, or a file descriptor
            return
        if target in stored:
            os.unlink(path)  # noqa: PTH108
            shutil.copyfile(os.devnull if is_emptied else target, path)

    sys.addaudithook(hook)
