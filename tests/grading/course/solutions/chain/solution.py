def _checked(number):
    return abs(number)


def double(x):
    return 2 * x


def quadruple(x):
    return double(double(x))


def octuple(x):
    return double(quadruple(x))


def size(x):
    return _checked(x)


def twice_the_size(x):
    return 2 * _checked(x)


class Counter:
    def __init__(self):
        self.count = 0

    def add(self, step):
        self.count += step


class Doubler(Counter):
    def add(self, step):
        super().add(2 * step)


six = double(3)
seven = six + 1
