import re

from lexchain.plugin import Tokenizer


class Hyphenated(Tokenizer):
    """Runs of letters and digits, with words such as well-known and don't kept whole.

    lowercase: fold letter case first.
    """

    lowercase: bool = True

    def tokenize(self, texts):
        return [re.findall(r"\w+(?:[-']\w+)*", text.casefold() if self.lowercase else text) for text in texts]
