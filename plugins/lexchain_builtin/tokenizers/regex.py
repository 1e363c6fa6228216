from collections.abc import Sequence
from typing import Any

import numpy as np

from lexchain.plugin import LexchainError, Strings, Tokens
from lexchain_builtin.tokenizers._forks import refuse_after_fork
from lexchain_builtin.tokenizers._spelling import Spelling


class Regex(Spelling):
    """Every match of a pattern is a token.

    pattern: in the syntax of Rust's regex crate, which has no look-around and runs in linear time.
    lowercase: fold letter case and Unicode forms first. Without it, nothing is folded.
    language: keep the distinctions that this language needs, such as turkish's i and ı, or german's ß.
    respell: also fold HTML entities, vowel marks, skin tones and variant letters.
    """

    pattern: str = r"\w+"
    lowercase: bool = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if "pattern" in options:
            self.tokenize([""])

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        import polars as pl

        refuse_after_fork("The tokenizer regex")
        column = pl.Series(list(self.fold(texts)) if self.lowercase else texts, dtype=pl.String)
        try:
            matches = column.str.extract_all(self.pattern)
        except pl.exceptions.PolarsError as error:
            raise LexchainError(f"The pattern {self.pattern!r} is not valid: {error}") from error
        offsets = np.append(0, matches.list.len().to_numpy()).cumsum(dtype=np.int32)
        return Tokens(Strings.of(matches.explode(empty_as_null=False).to_list()), offsets)
