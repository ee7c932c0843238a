"""Running a submission where it can learn nothing and harm nothing.

    grading process            fork server                    child, one at a time
    (holds every secret)       (a fresh interpreter)
      host.Sandbox ──socket──▶   inside.server ───fork───▶      inside.child
      process.Process ◀───────────two pipes───────────────────▶   student's code
                      ◀───────────one shared counter: the step that the child is on

The server confines itself once (files, capabilities, limits), and each child adds the system call
filter. Code and arguments go straight to the child, so the server's memory never holds anything
that a later student could find. Time, disk and threads are watched from the grading process.
"""

import os

from grader.errors import GraderError

ELSEWHERE = (
    "Grade on Linux 5.13 or later, or in the container that the project's Dockerfile builds."
)

if os.name != "posix":
    raise GraderError(f"Submissions cannot be run on this system. {ELSEWHERE}")
