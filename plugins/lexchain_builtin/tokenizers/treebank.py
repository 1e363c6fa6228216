from collections.abc import Sequence

from lexchain_builtin.tokenizers._spelling import Spelling


class Treebank(Spelling):
    """NLTK's Penn Treebank tokenizer, which keeps punctuation and splits "don't" into "do" and "n't".

    lowercase: fold letter case and Unicode forms first. Without it, nothing is folded.
    language: keep the distinctions that this language needs, such as turkish's i and ı, or german's ß.
    respell: also fold HTML entities, vowel marks, skin tones and variant letters.
    """

    relies_on = ("nltk",)

    lowercase: bool = True

    def tokenize(self, texts: Sequence[str]) -> list[list[str]]:
        from nltk.tokenize import TreebankWordTokenizer

        return list(map(TreebankWordTokenizer().tokenize, self.fold(texts) if self.lowercase else texts))
