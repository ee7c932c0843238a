"""The estimators of a lecture on learning probability distributions. For staff only.

A coin is a die with two sides, and each row of a network's table is a die, so `die` holds the
estimator that `coin` and `network` use. Input outside a formula's domain raises ValueError.
"""
