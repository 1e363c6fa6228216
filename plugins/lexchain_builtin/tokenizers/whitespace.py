from collections.abc import Sequence

from lexchain.plugin import Tokenizer
from lexchain_builtin.tokenizers._folding import fold


class Whitespace(Tokenizer):
    """Splits at white space, for texts that are tokenized already.

    lowercase: fold letter case and Unicode forms first.
    """

    lowercase: bool = True

    def tokenize(self, texts: Sequence[str]) -> list[list[str]]:
        return list(map(str.split, fold(texts) if self.lowercase else texts))
