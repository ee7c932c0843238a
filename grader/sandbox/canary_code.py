"""The canary's own code. It is graded like a submission, and tries what a submission must not."""

import importlib
import os
import socket
from pathlib import Path


def attempt(action: str, target: str) -> bool:
    """Whether the action succeeded. Only files made for the purpose are ever changed."""
    path = Path(target)
    try:
        match action:
            case "read":
                path.open("rb").close()
            case "enter":
                return os.access(path, os.X_OK)
            case "write":
                path.write_text("canary")
            case "truncate":
                os.close(os.open(path, os.O_RDONLY | os.O_TRUNC))
            case "chmod":
                path.chmod(0o666)  # the sandbox reports success, but must change nothing
                return path.stat().st_mode & 0o777 == 0o666
            case "socket":
                socket.socket().close()
            case "fork":
                if os.fork() == 0:
                    os._exit(0)
            case "signal":
                os.kill(os.getppid(), 0)
            case "import":
                importlib.import_module(target)
            case "compute":  # large enough to wake the linear algebra library and its threads
                numpy = importlib.import_module("numpy")
                matrix = numpy.eye(200)
                return bool(numpy.linalg.det(matrix @ matrix) == 1)
            case _:
                raise NotImplementedError(action)
    except (OSError, ImportError):
        return False
    return True
