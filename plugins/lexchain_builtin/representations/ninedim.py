from collections import defaultdict

import numpy as np

from lexchain.plugin import Corpus, Vocabulary
from lexchain_builtin.sentiment.categories import CATEGORIES, pertinence
from lexchain_builtin.sentiment.groups import Groups
from lexchain_builtin.sentiment.oriented import Oriented
from lexchain_builtin.tokenizers._folding import fold_case

ROLES = ("noun", "verb", "modifier")


class NineDim(Oriented):
    """Sentiment in nine numbers: on process, product and people, each by noun, verb and modifier.

    After Wang and Dong (2010), for English. Above 0 is pleased.

    orientation: labels, lexicon, pmi, a [list] of these, best (all that apply) or paper (pmi, no negation).
    lexicon: english (from VADER and textblob), vader, or a file with a word and a number on each line.
    corpus: a file of unlabelled texts that pmi counts in, beside the training texts.
    positive, negative: the baskets of words that pmi measures against.
    parser: rules, or spacy for typed dependencies.
    entities: read HTML entities, as in don&#39;t.
    process, product, people: nouns that belong to this category, whatever WordNet says.
    """

    process: list[str] = []
    product: list[str] = []
    people: list[str] = []

    def columns(self, groups: Groups, values: np.ndarray) -> np.ndarray:
        tokens, nouns, shares = groups.members()
        passage = groups.passage
        cells, amounts = passage.rows[tokens] * len(ROLES) + groups.tags[tokens], values[tokens] * shares
        sums = [
            np.bincount(cells, amounts * weights, len(passage) * len(ROLES)).reshape(-1, len(ROLES))
            for weights in self._categories(groups, nouns).T
        ]
        # A sum of n orientations spreads as the root of n, so this gives texts of any length one scale.
        return np.hstack(sums) / np.sqrt(passage.count(groups.rated))[:, None]

    def column_names(self) -> list[str]:
        return [f"{category}_{role}" for category in CATEGORIES for role in ROLES]

    def notes(self, corpus: Corpus) -> list[str]:
        """A line for each word group of one text: its noun, its categories and its words' orientations."""
        groups = self.groups(corpus.texts)
        values, (tokens, nouns, shares) = self.values(groups), groups.members()
        members = defaultdict(list)
        for token, noun, share in sorted(zip(tokens.tolist(), nouns.tolist(), shares.tolist(), strict=True)):
            members[noun].append(groups.spell(token, values[token] * share))
        lines = []
        for noun, weights in zip(members, self._categories(groups, np.array(list(members), int)), strict=True):
            name = groups.passage.words[groups.passage.ids[noun]] if noun >= 0 else "no noun"
            about = [f"{kind} {weight:.0%}" for kind, weight in zip(CATEGORIES, weights, strict=True) if weight]
            lines.append(f"{name} ({', '.join(about)}): {', '.join(members[noun])}")
        return lines

    def _categories(self, groups: Groups, nouns: np.ndarray) -> np.ndarray:
        """The categories of these noun tokens. A group without a noun belongs to all three alike."""
        words, ids = groups.passage.words, groups.passage.ids[nouns]
        used = np.flatnonzero(np.bincount(ids[nouns >= 0]))
        table = np.full((len(words) + 1, len(CATEGORIES)), 1 / len(CATEGORIES))
        table[used] = pertinence(words.take(used), groups.faithful)
        if self.process or self.product or self.people:
            lists = (self.process, self.product, self.people)
            listed = np.column_stack([Vocabulary(fold_case(given)).find(words) >= 0 for given in lists])
            own = np.flatnonzero(listed.any(axis=1))
            table[own] = listed[own] / listed[own].sum(axis=1, keepdims=True)
        return table[np.where(nouns >= 0, ids, -1)]
