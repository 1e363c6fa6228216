from collections.abc import Sequence

from lexchain.plugin import Tokenizer
from lexchain_builtin.tokenizers._folding import fold


class Treebank(Tokenizer):
    """NLTK's Penn Treebank tokenizer, which keeps punctuation and splits "don't" into "do" and "n't".

    lowercase: fold letter case and Unicode forms first.
    """

    lowercase: bool = True

    def tokenize(self, texts: Sequence[str]) -> list[list[str]]:
        from nltk.tokenize import TreebankWordTokenizer

        return list(map(TreebankWordTokenizer().tokenize, fold(texts) if self.lowercase else texts))
