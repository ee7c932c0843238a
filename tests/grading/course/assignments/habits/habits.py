def odd(x):
    raise NotImplementedError


total = ...
