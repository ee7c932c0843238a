"""What is kept of a class's grading: results, people's decisions, and lateness."""
