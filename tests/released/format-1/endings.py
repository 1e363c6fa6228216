from lexchain.plugin import Corpus, Representation, Vocabulary


class Endings(Representation):
    """Counts the last letters of each word."""

    letters: int = 3

    def fit(self, corpus: Corpus, labels):
        self.endings_ = Vocabulary(word[-self.letters :] for word in corpus.words)

    def transform(self, corpus: Corpus):
        return corpus.counts() @ self.endings_.one_hot(word[-self.letters :] for word in corpus.words)
