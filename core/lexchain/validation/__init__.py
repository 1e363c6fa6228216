"""Measuring chains: cross-validation, metrics and tests of significance."""
