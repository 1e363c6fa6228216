from collections.abc import Sequence
from typing import Any

import numpy as np

from lexchain.plugin import LexchainError, Strings, Tokenizer, Tokens
from lexchain_builtin.tokenizers._folding import fold


class Regex(Tokenizer):
    """Every match of a pattern is a token.

    pattern: in the syntax of Rust's regex crate, which has no look-around and runs in linear time.
    lowercase: fold letter case and Unicode forms first.
    """

    pattern: str = r"\w+"
    lowercase: bool = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if "pattern" in options:
            self.tokenize([""])

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        import polars as pl

        column = pl.Series(fold(texts) if self.lowercase else texts, dtype=pl.String)
        try:
            matches = column.str.extract_all(self.pattern)
        except pl.exceptions.PolarsError as error:
            raise LexchainError(f"The pattern {self.pattern!r} is not valid: {error}") from error
        offsets = np.append(0, matches.list.len().to_numpy()).cumsum(dtype=np.int32)
        return Tokens(Strings.of(matches.explode(empty_as_null=False).to_list()), offsets)
