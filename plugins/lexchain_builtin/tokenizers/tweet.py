from collections.abc import Sequence

from lexchain.plugin import Tokenizer


class Tweet(Tokenizer):
    """NLTK's tweet tokenizer, which keeps emoticons, hashtags, handles and links whole.

    lowercase: lower-case everything but emoticons.
    shorten: cut a letter that is repeated more than three times down to three.
    """

    lowercase: bool = True
    shorten: bool = True

    def tokenize(self, texts: Sequence[str]) -> list[list[str]]:
        from nltk.tokenize import TweetTokenizer

        return list(map(TweetTokenizer(preserve_case=not self.lowercase, reduce_len=self.shorten).tokenize, texts))
