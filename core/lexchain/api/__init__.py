"""The Python face: scikit-learn estimators and functions."""

from lexchain.runtime.entry_points import spare_pydantic

spare_pydantic()
