"""Writing to --out. A file is replaced only if the grader wrote it and nobody has changed it."""

import os
from pathlib import Path

import msgspec

from grader.authoring.course import Assignment
from grader.errors import UsageError
from grader.handout.archive import Files
from grader.records.folders import MANIFEST, Manifest, content_hash, hash_at, write_whole


def write_folder(assignment: Assignment, folder: Path, files: Files) -> None:
    _refuse_inside_course(assignment, folder)
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; give --out a folder.")
    if (owner := _read_manifest(folder / MANIFEST).assignment) not in ("", assignment.name):
        raise UsageError(f"{folder} holds the handout of {owner}; choose another --out.")
    _write_files(assignment, files, folder / MANIFEST)


def write_zip(assignment: Assignment, file: Path, content: bytes) -> None:
    _refuse_inside_course(assignment, file)
    if file.is_dir():
        raise UsageError(f"{file} is a folder; give --out the name of a zip file.")
    _write_files(assignment, {file.name: content}, file.with_name(f".{file.name}.json"))


def _write_files(assignment: Assignment, files: Files, manifest: Path) -> None:
    """Write all of the files or none, and record their hashes in the manifest beside them.

    Files that were written last time and are no longer wanted are removed.
    """
    folder, earlier = manifest.parent, _read_manifest(manifest).digests
    digests = {name: content_hash(content) for name, content in files.items()}
    for name, digest in digests.items():
        if _digest_at(folder, name) not in (None, digest, earlier.get(name)):
            raise _in_the_way(folder / name)
    for name in earlier.keys() - digests.keys():
        if _digest_at(folder, name) == earlier[name]:
            (folder / name).unlink()
    for name, content in sorted(files.items()):
        _write(folder / name, content)
    _write(manifest, msgspec.json.encode(Manifest(assignment.name, digests)))


def _refuse_inside_course(assignment: Assignment, path: Path) -> None:
    if path.resolve().is_relative_to((assignment.course / "assignments").resolve()):
        raise UsageError(
            f"{path} is inside assignments/, whose files go to students; choose another --out."
        )


def _read_manifest(file: Path) -> Manifest:
    if not os.path.lexists(file):
        return Manifest("")
    try:
        return msgspec.json.decode(file.read_bytes(), type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise _in_the_way(file) from None


def _digest_at(folder: Path, name: str) -> str | None:
    """None if nothing is there. A link, or a path that leads out of the folder, matches no hash."""
    path = folder / name
    is_inside = path.resolve() == folder.resolve() / name and ".." not in Path(name).parts
    if not is_inside or Path(name).is_absolute() or any(p.is_file() for p in path.parents):
        return "elsewhere"
    return hash_at(path)


def _in_the_way(path: Path) -> UsageError:
    return UsageError(
        f"{path} was edited, or not written by the grader; move it, or choose another --out."
    )


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
