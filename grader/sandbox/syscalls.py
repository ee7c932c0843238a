"""The system calls that a child may make, as a seccomp program.

It is an allowlist, so a call that a later kernel adds is refused too. Whatever is not named fails
with ENOSYS, which makes the C library fall back on an older call where there is one.
"""

import contextlib
import errno
import functools
import os
import sys
import tempfile

_ALLOWED = {
    "memory, which RLIMIT_AS bounds": "brk mmap munmap mremap mprotect madvise msync",
    "open files": """read write readv writev pread64 pwrite64 lseek close dup dup2 dup3
        ftruncate fsync fdatasync pipe pipe2 eventfd2 getdents64 sendfile""",
    "paths, which Landlock or file modes guard": """mkdir mkdirat rmdir unlink unlinkat rename
        renameat renameat2 symlink symlinkat chdir fchdir getcwd umask""",
    "facts about files, never their content": """stat lstat fstat newfstatat statx statfs fstatfs
        access faccessat faccessat2 readlink readlinkat""",
    "threads": "futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity exit",
    "its own signals": """rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
        alarm setitimer getitimer pause""",
    "time": "clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep",
    "waiting": "poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait",
    "facts about itself": """getpid getppid gettid getuid geteuid getgid getegid getgroups uname
        getrusage getrlimit getrandom getcpu sysinfo exit_group""",
    "the socket pair that wakes an asyncio loop": "getsockname recvfrom sendto",
}
# Refused like everything else, but with an error that a student can make sense of.
_NOT_PERMITTED = """socket fork vfork execve execveat kill tkill tgkill ptrace chown fchown lchown
    fchownat truncate link linkat"""
# These report success and do nothing. Libraries such as shutil, SQLite and OpenMP give up if they
# fail, but Landlock does not guard them: a mode, time or lock on a shared file would reach others.
_IGNORED = "chmod fchmod fchmodat flock sched_setaffinity"
_NOT_SUPPORTED = "listxattr llistxattr flistxattr"  # shutil.copy2 accepts no other error

CLONE_THREAD, CLONE_FILES = 0x10000, 0x400
RESOURCE_LIMITS = 16
POINTER = 2**64 - 1  # as a mask
AF_UNIX, SOCK_STREAM, SOCK_TYPE_MASK = 1, 1, 0xF


@functools.cache
def syscall_filter() -> bytes:
    """The compiled filter; empty where libseccomp is not to be had."""
    if sys.platform != "linux":
        return b""
    try:
        import pyseccomp as seccomp
    except RuntimeError:
        return b""
    import fcntl
    import resource
    import termios

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    with contextlib.suppress(OSError):  # needs libseccomp 2.5; a search tree is quicker to install
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def add(action: int, name: str, *masked: tuple[int, int, int]) -> None:
        """Each condition is an argument's position, a mask, and what the masked bits must be."""
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # else not on this processor
            conditions = (seccomp.Arg(i, seccomp.MASKED_EQ, m, v) for i, m, v in masked)
            rules.add_rule(action, name, *conditions)

    allow = functools.partial(add, seccomp.ALLOW)
    refuse = functools.partial(add, seccomp.ERRNO(errno.EPERM))
    ignore = functools.partial(add, seccomp.ERRNO(0))

    for name in " ".join(_ALLOWED.values()).split():
        allow(name)
    for name in _NOT_PERMITTED.split():
        refuse(name)
    for name in _IGNORED.split():
        ignore(name)
    for name in _NOT_SUPPORTED.split():
        add(seccomp.ERRNO(errno.ENOTSUP), name)
    # Setting a file's times is ignored too, but not to "now": `Path.touch` takes success at that to
    # mean that the file exists.
    rules.add_rule(seccomp.ERRNO(0), "utimensat", seccomp.Arg(2, seccomp.NE, 0))
    refuse("utimensat", (2, POINTER, 0))

    whole = 0xFFFFFFFF
    # A thread with open files of its own could hide them from the disk limit. clone3 hides its
    # flags, so it stays ENOSYS.
    allow("clone", (0, CLONE_THREAD | CLONE_FILES, CLONE_THREAD | CLONE_FILES))
    refuse("clone", (0, CLONE_THREAD, 0))
    # Its own limits only. A core limit of 0 would let a crash start the system's crash reporter.
    for limit in set(range(RESOURCE_LIMITS)) - {resource.RLIMIT_CORE}:
        allow("prlimit64", (0, whole, 0), (1, whole, limit))
    allow("prlimit64", (0, whole, 0), (1, whole, resource.RLIMIT_CORE), (2, POINTER, 0))  # to read
    # A connected stream can reach no other address.
    allow("socketpair", (0, whole, AF_UNIX), (1, SOCK_TYPE_MASK, SOCK_STREAM))
    # Not F_SETOWN, which sends signals, nor leases, which block other processes.
    for command in "F_GETFD F_SETFD F_GETFL F_SETFL F_DUPFD_CLOEXEC F_GETLK".split():  # noqa: SIM905
        allow("fcntl", (1, whole, getattr(fcntl, command)))
    for lock in (fcntl.F_SETLK, fcntl.F_SETLKW):
        ignore("fcntl", (1, whole, lock))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", (1, whole, request))
    # Before its third version, Landlock lets O_TRUNC empty a file that is not opened for writing.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, (flags, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, (flags, os.O_ACCMODE, mode))

    with tempfile.TemporaryFile() as compiled:
        rules.export_bpf(compiled)
        compiled.seek(0)
        return compiled.read()
