"""Errors that reach the user as one line: the cause, then the remedy."""


class GraderError(Exception):
    """A check or the grader failed. It is not a student's fault, so it never gives a zero."""

    exit_status = 1


class UsageError(GraderError):
    """The command was given something that it cannot use."""

    exit_status = 2


class Conflict(GraderError):
    """A decision was made on a view of the gradebook that has changed since."""
