from collections.abc import Sequence

from lexchain_builtin.tokenizers._spelling import Spelling


class Whitespace(Spelling):
    """Splits at white space, for texts that are tokenized already.

    lowercase: fold letter case and Unicode forms first. Without it, nothing is folded.
    language: keep the distinctions that this language needs, such as turkish's i and ı, or german's ß.
    respell: also fold HTML entities, vowel marks, skin tones and variant letters.
    """

    lowercase: bool = True

    def tokenize(self, texts: Sequence[str]) -> list[list[str]]:
        return list(map(str.split, self.fold(texts) if self.lowercase else texts))
