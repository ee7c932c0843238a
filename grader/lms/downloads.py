"""Each LMS's naming of a download. Where two explain as many names, the first wins."""

from grader.lms import blackboard, brightspace, gradescope, moodle
from grader.lms.canvas import files as canvas
from grader.submissions.labels import Naming

NAMINGS: dict[str, Naming] = {
    "gradescope": gradescope.label_download,
    "moodle": moodle.label_download,
    "blackboard": blackboard.label_download,
    "brightspace": brightspace.label_download,
    "canvas": canvas.label_download,
    "canvas-groups": lambda entries: canvas.label_download(entries, groups=True),
}
