from typing import Annotated, Literal

import pytest
from annotated_types import Ge, Gt, Le, Lt, MinLen, MultipleOf
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import ConfigDict, TypeAdapter, ValidationError

from lexchain import LexchainError
from lexchain.options import Option

TYPES = [
    *(bool, int, float, str, Literal["a", "b"], Annotated[str, MinLen(2)], Annotated[int, MultipleOf(2)]),
    *(Annotated[int, Ge(0), Lt(2)], Annotated[float, Gt(0), Le(1)]),
]
ORACLES = [TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False)) for annotation in TYPES]
OPTIONS = [Option("size", annotation, None) for annotation in TYPES]


@given(st.booleans() | st.integers(-1, 3) | st.floats() | st.text("abc1", max_size=2))
@example(0.0)
@example(1.0)
@example(2)
@example(float("inf"))
def test_an_option_takes_what_pydantic_takes(value):
    for option, oracle in zip(OPTIONS, ORACLES, strict=True):
        try:
            expected = oracle.validate_python(value)
        except ValidationError:
            with pytest.raises(LexchainError, match="Option size of owner cannot be"):
                option.validate(value, "owner")
        else:
            assert repr(option.validate(value, "owner")) == repr(expected)
