def is_a_die(results, _rng):
    return None if set(results) == {1, 2, 3, 4, 5, 6} else "Not every side comes up."
