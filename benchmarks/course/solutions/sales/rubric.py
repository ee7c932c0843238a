import pandas as pd
from hypothesis import strategies as st

from grader.rubric import Settings, question

settings = Settings(packages=["numpy", "pandas"])


@question(points=1)
def summary(sales):
    prices = sales.groupby("city")["price"]
    return pd.DataFrame({"mean": prices.mean(), "count": prices.count()})


rows = st.lists(
    st.tuples(st.sampled_from(["Lyon", "Nice", "Metz"]), st.floats(0, 99)), min_size=1, max_size=30
)
summary.example(pd.DataFrame({"city": ["Lyon", "Nice"], "price": [2.0, 9]}))
summary.random(rows.map(lambda r: pd.DataFrame(r, columns=["city", "price"])))
