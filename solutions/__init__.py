"""For staff only: a folder for each assignment, with its model solution and its rubric."""
