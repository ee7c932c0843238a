"""The forms in which an instructor can write an assignment.

`rubric` reads our own form, and `imported` reads otter's and nbgrader's with the help of the other
modules. `build_suite` calls the `draw` function of one of the two.
"""
