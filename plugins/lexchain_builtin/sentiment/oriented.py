"""What `ninedim` and `so_pmi` share: learning each word's orientation, and looking it up."""

import logging
from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from annotated_types import Len

from lexchain.plugin import Corpus, LexchainError, Representation, Strings, Vocabulary, deal_folds
from lexchain_builtin.sentiment.cooccurrence import NEGATIVE, POSITIVE, Meetings, count_corpus
from lexchain_builtin.sentiment.evidence import Evidence, with_negations
from lexchain_builtin.sentiment.groups import Groups, Parser
from lexchain_builtin.sentiment.lexicons import load_lexicon
from lexchain_builtin.sentiment.passage import Passage
from lexchain_builtin.tokenizers._folding import fold_case, unescape

if TYPE_CHECKING:
    import polars as pl

Source = Literal["labels", "lexicon", "pmi"]
Basket = Annotated[list[str], Len(1, 50)]

FOLDS = 10
MOST_GRADES = 5

log = logging.getLogger("lexchain")


class Oriented(Representation):
    state_version = 2

    orientation: Literal["best", "paper"] | Source | Annotated[list[Source], Len(1)] = "best"
    lexicon: str = "english"
    corpus: str = ""
    positive: Basket = list(POSITIVE)
    negative: Basket = list(NEGATIVE)
    parser: Parser = "rules"
    entities: bool = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for source, chosen in (("pmi", self._pmi_is_set_up), ("lexicon", self.lexicon != Oriented.lexicon)):
            if chosen and source not in self._sources:
                raise LexchainError(
                    f"orientation={self.orientation} would ignore the options of {source}. "
                    f"Drop them, or list it, as in orientation=[labels, {source}]."
                )
        for word in self._basket:
            if not word.isalnum() and list(Passage.read([word]).words) != [word]:
                raise LexchainError(f"The basket entry {word!r} is not one word, so it could never occur.")
        if len(set(self._basket)) < len(self._basket):
            raise LexchainError("A word is listed twice in the baskets positive and negative. Keep one.")

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        options["entities"] = False

    @property
    def relies_on(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("spacy", "en_core_web_sm") if self.parser == "spacy" else ("textblob",)

    @abstractmethod
    def columns(self, groups: Groups, values: np.ndarray) -> np.ndarray:
        """The features, given each token's orientation."""

    uses_stems = False

    def fit(self, corpus: Corpus, labels: np.ndarray | None) -> None:
        self.learn(self.groups(corpus.texts), labels)

    def fit_transform(self, corpus: Corpus, labels: np.ndarray | None) -> np.ndarray:
        groups = self.groups(corpus.texts)
        prior, evidence = self.learn(groups, labels)
        if evidence is None:
            return self.columns(groups, self.values(groups))
        # Copies of a text share a fold, or a row would see its own label through its twin.
        distinct, texts = Strings.of(corpus.texts).distinct()
        folds = deal_folds(np.zeros(len(distinct)), FOLDS, self.seed)[texts]
        values, token_folds = np.zeros(len(groups.tags)), folds[groups.passage.rows]
        for part in np.unique(folds):
            held = token_folds == part
            values[held] = groups.look_up(evidence.orientations(prior, folds != part))[held]
        return self.columns(groups, values)

    def transform(self, corpus: Corpus) -> np.ndarray:
        groups = self.groups(corpus.texts)
        return self.columns(groups, self.values(groups))

    def groups(self, texts: Sequence[str]) -> Groups:
        passage = Passage.read(list(map(unescape, texts)) if self.entities else texts)
        return Groups.find(passage, self.parser, self.orientation == "paper")

    def values(self, groups: Groups) -> np.ndarray:
        """Each token's orientation, as it counts in its text."""
        numbers = self.words_.find(groups.passage.words)
        table = np.zeros((len(numbers), 2))
        table[numbers >= 0] = self.orientations_[numbers[numbers >= 0]]
        return groups.look_up(table)

    def table(self) -> "pl.DataFrame":
        """The columns `word`, `orientation` and `negated`, from the most positive word to the most negative."""
        import polars as pl

        table = pl.DataFrame(self.orientations_, ["orientation", "negated"], orient="row")
        table.insert_column(0, pl.Series("word", list(self.words_), pl.String))
        return table.sort("orientation", "word", descending=[True, False])

    def learn(self, groups: Groups, labels: np.ndarray | None) -> tuple[np.ndarray, Evidence | None]:
        """Set the state. Returns, for cross-fitting, the passage's orientations without labels, and the labels'."""
        passage, known = groups.passage, self._without_labels(groups.passage)
        words = Vocabulary([*passage.words, *known])
        table = with_negations(np.array([known.get(word, 0.0) for word in words]))
        prior, evidence = table[: len(passage.words), 0].copy(), None
        if labels is not None and self._trusts(labels):
            english = load_lexicon("english")
            evidence = Evidence.gather(groups, labels, prior + [english.get(word, 0) for word in passage.words])
            table[: len(prior)] = evidence.orientations(prior, np.ones(len(passage), bool))
        elif "labels" in self._sources and self.orientation != "best":
            raise LexchainError("orientation=labels needs labelled texts. Give labels, or use orientation=lexicon.")
        kept = np.flatnonzero(table.any(axis=1))
        self.words_, self.orientations_ = Vocabulary(words.take(kept)), table[kept].astype(np.float32)
        return prior, evidence

    def _trusts(self, labels: np.ndarray) -> bool:
        if self.orientation == "best" and labels.max() >= MOST_GRADES:
            log.warning(
                f"Over {MOST_GRADES} classes look like topics, so the labels give no word an orientation. "
                "If they are grades of sentiment, set orientation=[labels, lexicon]."
            )
            return False
        return "labels" in self._sources

    def _without_labels(self, passage: Passage) -> dict[str, float]:
        known = dict(load_lexicon(self.lexicon)) if "lexicon" in self._sources else {}
        if "pmi" in self._sources:
            meetings = Meetings.count(passage, self._basket)
            if self.corpus:
                meetings += count_corpus(self.corpus, self._basket)
            for name, hits in zip(("positive", "negative"), np.split(meetings.hits, [len(self.positive)]), strict=True):
                if not hits.any():
                    log.warning(
                        f"No word of the {name} basket occurs, so SO-PMI says little. Set {name}=[...] or corpus=FILE."
                    )
            # SO-PMI adds up a term for each pair of basket words, and the other sources are one such term.
            scale = 1 if self._sources == {"pmi"} else 2 / len(self._basket)
            for word, value in meetings.orientations(len(self.positive)).items():
                known[word] = known.get(word, 0) + scale * value
        return known

    @property
    def _basket(self) -> tuple[str, ...]:
        return tuple(fold_case([*self.positive, *self.negative]))

    @property
    def _pmi_is_set_up(self) -> bool:
        return bool(self.corpus) or (tuple(self.positive), tuple(self.negative)) != (POSITIVE, NEGATIVE)

    @property
    def _sources(self) -> set[str]:
        if self.orientation == "best":
            return {"labels", "lexicon", "pmi"} if self._pmi_is_set_up else {"labels", "lexicon"}
        if self.orientation == "paper":
            return {"pmi"}
        return {self.orientation} if isinstance(self.orientation, str) else set(self.orientation)
