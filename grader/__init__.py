"""Autograded assignments for Python courses. Rubrics import from `grader.rubric`."""

__version__ = "0.1.0"
