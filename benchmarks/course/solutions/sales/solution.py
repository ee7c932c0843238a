def summary(sales):
    return sales.groupby("city")["price"].agg(["mean", "count"])
