"""What students are given: a folder for each assignment, with its stub. Nothing here is secret."""
