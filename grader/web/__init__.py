"""The marking app, which `grader serve` runs."""
