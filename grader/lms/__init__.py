"""Grades and feedback, returned to a learning management system in its own files."""

from grader.lms.fill import Filled, Note, fill_gradebook
from grader.lms.moodle_feedback import moodle_feedback_zip, moodle_folder

__all__ = ["Filled", "Note", "fill_gradebook", "moodle_feedback_zip", "moodle_folder"]
