def odd(x):
    return 2 * x + 1


total = 42
