import logging
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Ge, Predicate

from lexchain import wordnet
from lexchain.plugin import Corpus, Representation
from lexchain_builtin.representations._senses import Choices, choose_senses

LOW_SHARE = 0.5


def letters_from_nvar(pos: str) -> bool:
    return bool(pos) and set(pos) <= set("nvar")


PartsOfSpeech = Annotated[str, Predicate(letters_from_nvar)]


class _Notice:
    """A warning that a plugin and its copies, one for each fold, give once between them."""

    given = False

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def give(self, message: str) -> None:
        if not self.given:
            self.given = True
            logging.getLogger("lexchain").warning(message)


class Enrichment(Representation):
    """A representation built on the WordNet sense that each word has in its text."""

    uses_measure = True

    min_df: Annotated[int, Ge(1)] = 1
    pos: PartsOfSpeech = "n"
    window: Annotated[int, Ge(1)] = 30

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._notice = _Notice()

    def choose(self, corpus: Corpus) -> Choices:
        return choose_senses(corpus, self.measure, self.pos, self.window)

    def check_coverage(self, corpus: Corpus, choices: Choices) -> None:
        """Warn if WordNet knows few of the training words, in any part of speech."""
        ids, _ = corpus.without_stop_words()
        if choices.counts.sum() >= LOW_SHARE * len(ids):
            return
        share = np.mean(wordnet.load().senses(corpus.words).lengths()[ids] > 0)
        if share < LOW_SHARE:
            self._notice.give(
                f"WordNet knows only {share:.0%} of the words in these texts, and it covers English only. "
                "A chain without WordNet, such as the default, will probably do better."
            )

    def notes(self, corpus: Corpus) -> list[str]:
        """The sense chosen for each word of a one-text corpus."""
        index, choices = wordnet.load(), self.choose(corpus)
        notes = []
        for word, sense, score in zip(choices.words, choices.senses, choices.scores, strict=True):
            synonyms = ", ".join(index.lemmas[lemma].replace("_", " ") for lemma in index.synonyms[sense])
            notes.append(f"{corpus.words[word]}: {index.name(sense)} ({synonyms}), score {score:.2f}")
        return notes
