from fractions import Fraction

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.records import codec
from grader.runtime.values.objects import KINDS
from grader.runtime.values.plain import Opaque, Raised
from grader.runtime.values.show import literal, source
from tests.runtime.values import plain_values


@given(plain_values)
def test_plain_data_comes_back_as_it_was(value):
    assert source(codec.decode(codec.encode(value))) == source(value)


@given(
    arrays.arrays(
        st.sampled_from(["f8", "f4", "i8", "?"]), arrays.array_shapes(min_dims=0, min_side=0)
    )
)
def test_an_array_argument_keeps_its_type_and_shape_and_can_be_written_to(array):
    copy = codec.decode_arguments(codec.encode(array.T))
    np.testing.assert_array_equal(copy, array.T, strict=True)
    assert copy.flags.writeable


def test_a_generator_travels_as_its_seed():
    copy = codec.decode_arguments(codec.encode(np.random.default_rng(7)))
    assert copy.random() == np.random.default_rng(7).random()


def test_a_generator_that_has_been_used_is_refused():
    generator = np.random.default_rng(7)
    generator.random()
    with pytest.raises(TypeError, match="Generator"):
        codec.encode(generator)


@pytest.mark.parametrize("value", [Fraction(1, 2), np.longdouble(1), np.eye(1).view(np.matrix)])
def test_what_has_no_encoding_is_refused_by_name(value):
    with pytest.raises(TypeError, match=type(value).__name__):
        codec.encode([value])


def test_half_a_surrogate_pair_becomes_valid_text():
    assert codec.decode(codec.encode({"\ud800": ["\udfff"]})) == {"\\ud800": ["\\udfff"]}


@pytest.mark.parametrize("value", [np.zeros(3), np.random.default_rng(1)])
def test_a_reply_cannot_make_the_grader_build_an_array_or_a_generator(value):
    with pytest.raises(codec.Malformed):
        codec.decode(codec.encode(value))


def test_an_exception_without_a_name_is_malformed():
    with pytest.raises(codec.Malformed):
        codec.decode(codec.encode(Raised(())))


tagged = st.builds(
    lambda tag, value: msgspec.msgpack.encode(msgspec.msgpack.Ext(tag, codec.encode(value))),
    st.sampled_from([0, *map(int, codec.Tag), *KINDS]),
    plain_values,
)


@given(st.binary() | tagged)
def test_any_bytes_give_a_value_that_can_be_shown_or_are_malformed(data):
    try:
        value = codec.decode(data)
    except codec.Malformed:
        return
    assert isinstance(literal(value), str)


def test_what_the_first_release_stored_still_decodes():
    stored = "94c70d069291a84b65794572726f72a178c70307a26974d5019101c707089192d503910102"
    values = [Raised(("KeyError",), "x"), Opaque("it"), (1,), {frozenset({1}): 2}]
    assert codec.decode(bytes.fromhex(stored)) == values
    arguments = codec.decode_arguments(
        bytes.fromhex("93c70c0993a37c6931920102c4020102d40a07d5029101")
    )
    assert literal(arguments) == "[np.array([[1, 2]], dtype='int8'), np.random.default_rng(7), {1}]"
