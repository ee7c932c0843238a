from hypothesis import strategies as st

from grader.runtime.values.plain import Opaque, Raised

atoms = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers(-(10**400), 10**400),
    st.floats(),
    st.complex_numbers(allow_nan=False),
    st.text(max_size=5),
    st.binary(max_size=5),
)
keys = st.recursive(
    atoms.filter(lambda atom: atom == atom),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=2),
    max_leaves=3,
)


def _nested(leaves):
    return st.recursive(
        leaves,
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.tuples(inner)
            | st.dictionaries(keys, inner, max_size=3)
        ),
        max_leaves=8,
    )


comparable_values = _nested(atoms | keys)
plain_values = _nested(
    atoms | keys | st.sampled_from([Raised(("KeyError",), "x"), Opaque("a thing")])
)
