def summary(sales):
    raise NotImplementedError
