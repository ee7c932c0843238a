"""What tests of several stages share."""

import os

import pytest


def needs(condition, what):
    """Skip on a machine that lacks `what`. In CI nothing may be skipped, so fail there."""
    if condition:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")
