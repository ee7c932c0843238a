"""Loading, calling and comparing a student's code, the same way at home and in grading.

This package is copied into every handout and runs beside every submission. So it holds no secret,
needs only the standard library, and imports its own modules relatively.
"""
