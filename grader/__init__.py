"""Autograded assignments for Python courses. Rubrics import from `grader.rubric`."""
