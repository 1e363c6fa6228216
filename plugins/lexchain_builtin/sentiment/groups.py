"""Word groups: each noun with the verbs and modifiers that belong to it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from lexchain_builtin.sentiment import dependencies, rules
from lexchain_builtin.sentiment.passage import CONCESSIONS, CONTRASTS, NEGATIONS, Passage, holds, latest, upcoming
from lexchain_builtin.sentiment.tagger import MODIFIER, NOUN, PRONOUN, SPEAKERS

Parser = Literal["rules", "spacy"]

NEGATION_REACH = 3
CONCEDED_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Groups:
    """Arrays with an entry for each token. `subjects` and `objects` point at nouns, or are -1.

    `faithful` keeps to the paper, which has neither negation nor emphasis.
    """

    passage: Passage
    tags: np.ndarray
    subjects: np.ndarray
    objects: np.ndarray
    faithful: bool

    @classmethod
    def find(cls, passage: Passage, parser: Parser, faithful: bool) -> "Groups":
        tags, subjects, objects = dependencies.parse(passage) if parser == "spacy" else rules.parse(passage)
        return cls(passage, tags, subjects, objects, faithful)

    @cached_property
    def rated(self) -> np.ndarray:
        """Whether each token has an orientation: nouns, verbs and modifiers do."""
        return self.tags <= MODIFIER

    @cached_property
    def negated(self) -> np.ndarray:
        """Whether each token is among the first few rated words after a negation in its clause."""
        if self.faithful:
            return np.zeros(len(self.tags), bool)
        passage = self.passage
        # "not only good" and "could n't be better" praise.
        following = upcoming(self.rated, passage.clauses)
        negation = passage.among(NEGATIONS)
        idiom = holds(passage.among({"only"}), following) | holds(passage.among({"be"}), following) & holds(
            passage.among({"better", "happier", "more", "worse"}), following[following]
        )
        source, places = latest(negation & ~idiom, passage.clauses), np.cumsum(self.rated)
        return (source >= 0) & (places - places[source] <= NEGATION_REACH) & ~negation

    @cached_property
    def forms(self) -> np.ndarray:
        """Twice each token's word id, plus 1 if it is negated."""
        return 2 * self.passage.ids + self.negated

    @cached_property
    def emphasis(self) -> np.ndarray:
        """How much each token counts: less before "but" and in a clause that begins with "although"."""
        if self.faithful:
            return self.rated.astype(float)
        passage = self.passage
        contrast = passage.among(CONTRASTS)
        conceded = (upcoming(contrast, passage.sentences) >= 0) & (latest(contrast, passage.sentences) < 0)
        conceded |= latest(passage.among(CONCESSIONS), passage.clauses) >= 0
        return np.where(conceded, CONCEDED_WEIGHT, 1.0) * self.rated

    def look_up(self, orientations: np.ndarray) -> np.ndarray:
        """Each token's orientation as it counts, from a table of words x (plain, negated)."""
        return orientations.ravel()[self.forms] * self.emphasis

    def spell(self, token: int, value: float) -> str:
        """A token and its orientation, for people."""
        word = self.passage.words[self.passage.ids[token]]
        return f"{word}{' (negated)' if self.negated[token] else ''} {value:+.2f}"

    def members(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Tokens, the noun of a group that each is in (-1 for none), and how much of it counts there."""
        is_noun = (self.tags == NOUN) | (self.tags == PRONOUN)
        subjects = np.where(is_noun, np.arange(len(is_noun)), self.subjects)
        objects = np.where(is_noun, -1, self.objects)
        if not self.faithful:  # "I love the chair" and "I am happy with it" judge the thing, not the writer.
            by_writer = holds(self.passage.among(SPEAKERS), subjects) & ~is_noun
            head = is_noun & ~holds(self.tags == NOUN, self.passage.after)
            objects = np.where(by_writer & (objects < 0), upcoming(head, self.passage.clauses), objects)
            subjects[by_writer & (objects >= 0)] = -1
        first = np.flatnonzero(self.rated)
        second = np.flatnonzero(self.rated & (subjects >= 0) & (objects >= 0))
        shares = np.ones(len(is_noun))
        shares[second] = 1 if self.faithful else 0.5
        tokens = np.concatenate([first, second])
        nouns = np.concatenate([np.where(subjects >= 0, subjects, objects)[first], objects[second]])
        return tokens, nouns, shares[tokens]
