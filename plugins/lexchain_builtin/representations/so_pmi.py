import numpy as np

from lexchain.plugin import Corpus
from lexchain_builtin.sentiment.groups import Groups
from lexchain_builtin.sentiment.oriented import Oriented
from lexchain_builtin.sentiment.passage import holds
from lexchain_builtin.sentiment.tagger import MODIFIER


class SoPmi(Oriented):
    """A text's orientation in one number: the mean of its words' orientations.

    After Turney (2002), for English. Above 0 is pleased. With orientation=paper only his phrases count: an
    adjective or adverb and the word after it.

    orientation: labels, lexicon, pmi, a [list] of these, best (all that apply) or paper (pmi, no negation).
    lexicon: english (from VADER and textblob), vader, or a file with a word and a number on each line.
    corpus: a file of unlabelled texts that pmi counts in, beside the training texts.
    positive, negative: the baskets of words that pmi measures against.
    parser: rules, or spacy for typed dependencies.
    entities: read HTML entities, as in don&#39;t.
    """

    def columns(self, groups: Groups, values: np.ndarray) -> np.ndarray:
        passage, counted = groups.passage, _counted(groups)
        return (np.bincount(passage.rows, values * counted, len(passage)) / passage.count(counted))[:, None]

    def column_names(self) -> list[str]:
        return ["orientation"]

    def notes(self, corpus: Corpus) -> list[str]:
        """A line for each sentence of one text, with the orientations of the words that count."""
        groups = self.groups(corpus.texts)
        values, tokens = self.values(groups), np.flatnonzero(_counted(groups))
        sentences = np.split(tokens, np.flatnonzero(np.diff(groups.passage.sentences[tokens])) + 1)
        return [", ".join(groups.spell(int(at), values[at]) for at in words) for words in sentences if len(words)]


def _counted(groups: Groups) -> np.ndarray:
    if not groups.faithful:
        return groups.rated
    modifier = groups.tags == MODIFIER
    return modifier | groups.rated & holds(modifier, groups.passage.before)
