"""A plugin with each fault that the conformance kit looks for."""

import numpy as np

from lexchain.plugin import Classifier, Measure, Reliability, Representation, Stemmer, Tokenizer, Vocabulary


class Sound(Representation):
    letters: int = 3

    def fit(self, corpus, labels):
        self.endings_ = Vocabulary(word[-self.letters :] for word in corpus.words)

    def transform(self, corpus):
        return (corpus.counts() @ self.endings_.one_hot(word[-self.letters :] for word in corpus.words)).toarray()


class DropsRows(Sound):
    def transform(self, corpus):
        return super().transform(corpus)[1:]


class GivesNan(Sound):
    def transform(self, corpus):
        return super().transform(corpus) * np.nan


class MisnamesColumns(Sound):
    def column_names(self):
        return ["one"]


class BadNotes(Sound):
    def notes(self, corpus):
        return "one string"


class WiderInTraining(Sound):
    def fit_transform(self, corpus, labels):
        return np.tile(super().fit_transform(corpus, labels), 2)


class ShufflesLabels(Sound):
    def fit(self, corpus, labels):
        labels.sort()
        super().fit(corpus, labels)


class Noisy(Sound):
    def transform(self, corpus):
        return super().transform(corpus) + np.random.default_rng().random()


class KeepsIds(Representation):
    def fit(self, corpus, labels):
        self.idf_ = 1 / (1 + corpus.counts().sum(axis=0))

    def transform(self, corpus):
        return corpus.counts() * self.idf_


class KeepsIdsQuietly(Representation):
    def transform(self, corpus):
        return corpus.counts() @ np.eye(50)[np.arange(len(corpus.words)) % 50]


class KeepsLearning(Sound):
    def transform(self, corpus):
        self.endings_ = Vocabulary([*self.endings_, *(word[-3:] for word in corpus.words)])
        return super().transform(corpus)


class ScalesByBatch(Sound):
    def transform(self, corpus):
        return (rows := super().transform(corpus)) - rows.mean(axis=0)


class DividesByLength(Sound):
    def transform(self, corpus):
        return super().transform(corpus) / np.diff(corpus.offsets)[:, None]


class Accumulates(Sound):
    def fit(self, corpus, labels):
        self.endings_ = Vocabulary([*getattr(self, "endings_", ()), *(word[-3:] for word in corpus.words)])


class LearnsOnTheClass(Sound):
    def fit(self, corpus, labels):
        type(self).endings_ = Vocabulary(word[-3:] for word in corpus.words)


class ForgetsTheUnderscore(Sound):
    scale = 1

    def fit(self, corpus, labels):
        self.scale = len(corpus)
        super().fit(corpus, labels)

    def transform(self, corpus):
        return super().transform(corpus) / self.scale


class HidesItsState(Sound):
    _scale = 1

    def fit(self, corpus, labels):
        self._scale = 5
        super().fit(corpus, labels)

    def transform(self, corpus):
        return super().transform(corpus) / self._scale


class KeepsAnObject(Sound):
    def fit(self, corpus, labels):
        self.thing_ = object()
        super().fit(corpus, labels)


class Hashes(Representation):
    def transform(self, corpus):
        return corpus.counts() @ np.eye(64)[[hash(word) % 64 for word in corpus.words]]


class GivesStrings(Tokenizer):
    def tokenize(self, texts):
        return texts


class SkipsEmptyTexts(Tokenizer):
    def tokenize(self, texts):
        return [text.split() for text in texts if text]


class NeedsAscii(Tokenizer):
    def tokenize(self, texts):
        return [text.replace("😀", "").encode("ascii").decode().split() for text in texts]


class MergesStems(Stemmer):
    def stem(self, words):
        return sorted({word[:3] for word in words})


class IndexesShortWords(Stemmer):
    def stem(self, words):
        return [word[:-3] + word[-5] if word.endswith("oing") else word for word in words]


class Recurses(Stemmer):
    def cut(self, word):
        return self.cut(word[:-1]) if word.endswith("y") else word

    def stem(self, words):
        return [self.cut(word) for word in words]


class LooksAtNeighbours(Stemmer):
    def stem(self, words):
        return [word[: len(words) // 10 + 1] for word in words]


class Unbounded(Measure):
    def similarity(self, wordnet, a, b):
        return wordnet.shared_information(a, b)


class ScalesByLargest(Measure):
    def similarity(self, wordnet, a, b):
        return (shared := wordnet.shared_information(a, b)) / shared.max(initial=1)


class Centroid(Classifier):
    def fit(self, features, labels):
        self.means_ = features.tocsr().T @ np.eye(labels.max() + 1)[labels]

    def scores(self, features):
        return features @ self.means_


class GivesDistances(Centroid):
    def scores(self, features):
        return -super().scores(features)


class OneColumnForTwo(Centroid):
    def scores(self, features):
        return super().scores(features)[:, 1 if len(self.means_.T) == 2 else slice(None)]


class ScalesItsInput(Centroid):
    def fit(self, features, labels):
        features.blocks[0].left.data *= 2
        super().fit(features, labels)


class CentresScores(Centroid):
    def scores(self, features):
        return (scores := super().scores(features)) - scores.mean(axis=0)


class Percent(Reliability):
    def fit(self, training):
        pass

    def confidence(self, answers):
        return np.full(len(answers.predicted), 90)


class NeedsTrials(Reliability):
    def fit(self, training):
        self.share_ = training.held_out(lambda trial: trial.right.mean(), runs=1)[0]

    def confidence(self, answers):
        return np.full(len(answers.predicted), self.share_)


class Ranks(Percent):
    def confidence(self, answers):
        return answers.margins / answers.margins.max(initial=1e-9)


class Crashes(Measure):
    def similarity(self, wordnet, a, b):
        raise KeyError("gone")


class Undefined(Measure):
    def similarity(self, wordnet, a, b):
        return a * np.nan


class Exits(Centroid):
    def fit(self, features, labels):
        raise SystemExit(0)


class Holder(Centroid):
    inner: Classifier

    def fit(self, features, labels):
        self.inner.fit(features, labels)


class NeedsLabels(Percent):
    def fit(self, training):
        self.names_ = training.label_names


class PromisesSeveral(Centroid):
    takes_several = True


class ScoresAbsence(Centroid):
    takes_several = True

    def fit(self, features, labels):
        if labels.ndim == 1:
            return super().fit(features, labels)
        self.means_ = features.tocsr().T @ (labels.mean(axis=0) - labels)


class PromisesWeights(Centroid):
    takes_weights = True


class IgnoresWeights(PromisesWeights):
    def fit(self, features, labels, weights=None):
        super().fit(features, labels)


class InvertsWeights(PromisesWeights):
    def fit(self, features, labels, weights=None):
        members = np.eye(labels.max() + 1)[labels]
        self.means_ = features.tocsr().T @ (members if weights is None else members / weights[:, None])
