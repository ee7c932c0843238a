"""Putting work through the sandbox and the scorer, and keeping the results."""
