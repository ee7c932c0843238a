"""The forms in which an instructor can write an assignment.

Each module has `draw(assignment, seed, with_alternatives) -> Draw`, and runs inside `build_suite`.
"""
