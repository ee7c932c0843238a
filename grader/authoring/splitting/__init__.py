"""Splitting an instructor's test in two, so that what it expects stays out of the student's reach.

A split test is two programs. The *inside* half runs in the student's process and records values.
The *outside* half runs in another process and compares them. For `assert area(2) == 12`, roughly:

    inside:   _record.see(key, area(2))
    outside:  assert _judge.seen(key) == 12

So a comparison, and everything around it, goes outside, and each operand that uses the student's
code is recorded inside. Where both operands do, as in `mean == np.mean(data)`, the formula is
worked out outside too, from the recorded `data`.

`inlining` first writes out helper functions and tables of cases, so that their comparisons can be
seen. `classifying` says where an expression can run. `expressions` and `statements` do the
splitting.
"""
