from hypothesis import strategies as st

from grader.rubric import attempt, probe


@probe(points=3)
def jar(student, capacity, operations):
    jar = student.Jar(capacity)
    for name, cookies in operations:
        yield attempt(getattr(jar, name), cookies)
        yield jar.size


operation = st.tuples(st.sampled_from(["deposit", "withdraw"]), st.integers(0, 4))
jar.example(3, [("deposit", 2), ("deposit", 2), ("withdraw", 1)])
jar.random(st.integers(0, 6), st.lists(operation, min_size=1, max_size=10))
