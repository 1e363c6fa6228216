"""Sizes past which input is refused. docs/files.md lists them for users."""

TEXT_CHARACTERS = 10_000_000
CLASSES = 20_000
SPEC_CHARACTERS = 10_000
SPEC_NESTING = 16
GRID_CHAINS = 10_000
MODEL_BYTES = 8 * 2**30
