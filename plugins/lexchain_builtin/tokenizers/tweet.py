from collections.abc import Sequence

from lexchain_builtin.tokenizers._folding import unescape
from lexchain_builtin.tokenizers._spelling import Spelling


class Tweet(Spelling):
    """NLTK's tweet tokenizer, which keeps emoticons, hashtags, handles and links whole.

    lowercase: lower-case everything but emoticons.
    shorten: cut a letter that is repeated more than three times down to three.
    language: keep the distinctions that this language needs, such as turkish's i and ı, or german's ß.
    respell: also fold HTML entities, vowel marks, skin tones and variant letters.
    """

    relies_on = ("nltk",)

    lowercase: bool = True
    shorten: bool = True

    def tokenize(self, texts: Sequence[str]) -> list[list[str]]:
        from nltk.tokenize.casual import EMOTICON_RE, TweetTokenizer

        if not (self.lowercase and self.respell):
            return list(map(TweetTokenizer(preserve_case=not self.lowercase, reduce_len=self.shorten).tokenize, texts))
        found = list(map(TweetTokenizer(reduce_len=self.shorten).tokenize, map(unescape, texts)))
        words = [word for word in set().union(*found) if not EMOTICON_RE.search(word)]
        folded = dict(zip(words, self.fold(words), strict=True))
        return [list(filter(None, map(folded.get, tokens, tokens))) for tokens in found]
