"""Splitting an instructor's test in two, so that what it expects stays out of the student's reach.

In `assert abs(area(2) - 12.57) < 0.01`, the student's process evaluates `area(2)` and records the
value. Another process then runs the test with that value in place of the call.

The rule: a comparison and everything around it is judged outside, and each operand that involves
the student's code is recorded inside. Where both operands do, as in `mean == np.mean(data)`, the
formula is worked out outside too, from the recorded `data`.

`unfold` first writes out helpers and tables of cases, so that their comparisons can be seen.
`sides` says where an expression belongs, and `halves` writes the two programs.
"""
