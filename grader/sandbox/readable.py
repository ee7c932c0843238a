"""What a submission may read: the interpreter and its libraries, except for any secret in them."""

import itertools
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

_SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
_SYSTEM_DATA = {
    "loading libraries": "/etc/ld.so.cache /dev/urandom",
    "time zones": "/etc/localtime /usr/share/zoneinfo",
    "mimetypes": """/etc/mime.types /etc/httpd/mime.types /etc/httpd/conf/mime.types
        /etc/apache2/mime.types /usr/local/etc/mime.types""",
    "fonts": "/usr/share/fonts /usr/local/share/fonts /usr/share/texmf/fonts",
    "counting cores and memory": "/proc/cpuinfo /proc/meminfo /sys/devices/system/cpu",
}
_CGROUP_LIMITS = "cpu.max memory.max cpu.cfs_quota_us cpu.cfs_period_us memory.limit_in_bytes"
_BESIDE_PYTHON = ("lib", "share/zoneinfo", "fonts")  # conda brings its own


def libraries() -> tuple[str, ...]:
    """Where a submission imports from: `sys.path` without checkouts and working folders."""
    standard = Path(os.__file__).resolve().parent
    entries = (Path(entry).resolve() for entry in sys.path if entry)
    return tuple(
        str(entry)
        for entry in dict.fromkeys(entries)
        if entry.is_dir()
        and (
            entry.is_relative_to(standard)
            or entry.name in ("site-packages", "dist-packages", "lib-dynload")
            or any(entry.glob("*.dist-info"))
        )
    )


def readable(secrets: Collection[Path]) -> tuple[str, ...]:
    """The paths to allow. Landlock cannot deny, so beside a secret each entry is listed singly."""
    ours = {Path(entry) for entry in libraries()}
    loaded_from = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    shared = [*_SYSTEM_LIBRARIES, *" ".join(_SYSTEM_DATA.values()).split()]
    shared += [f"{sys.base_prefix}/{folder}" for folder in _BESIDE_PYTHON]
    shared += [*filter(os.path.isabs, loaded_from), *_cgroup_limits()]
    roots = {Path(root).resolve() for root in shared if os.path.exists(root)}  # noqa: PTH110
    # Another interpreter's packages may hold another copy of the course.
    foreign = {found for root in roots for found in root.glob("python*/*-packages")} - ours
    hidden = {secret.resolve() for secret in secrets} | foreign
    above_hidden = {parent for path in hidden for parent in path.parents}

    def allow(path: Path) -> Iterator[str]:
        if path not in above_hidden:
            yield str(path)
            return
        yield f"{path}/"
        for entry in os.scandir(path):
            if not entry.is_symlink() and (child := Path(entry)) not in hidden:
                yield from allow(child)

    return tuple(dict.fromkeys(p for root in sorted((roots | ours) - hidden) for p in allow(root)))


def _cgroup_limits() -> Iterator[str]:
    """Where this process's limits on cores and memory may be, which joblib and DuckDB ask for."""
    groups = Path("/proc/self/cgroup")
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controller, group = line.split(":", 2)
        for folder, name in itertools.product((group, ""), _CGROUP_LIMITS.split()):
            yield f"/sys/fs/cgroup/{controller}/{folder}/{name}"
