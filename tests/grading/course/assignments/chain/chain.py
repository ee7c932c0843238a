def double(x):
    raise NotImplementedError


def quadruple(x):
    raise NotImplementedError


def octuple(x):
    raise NotImplementedError


def size(x):
    raise NotImplementedError


def twice_the_size(x):
    raise NotImplementedError


class Counter:
    pass


class Doubler(Counter):
    pass


six = ...
seven = ...
