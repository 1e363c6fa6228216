"""The Python face: scikit-learn estimators and functions."""
