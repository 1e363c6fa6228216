import re
from typing import TYPE_CHECKING, Any

import numpy as np

from lexchain.plugin import Block, Corpus, Features, Representation, Strings, Vocabulary, tally

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: A column of numbers with more values than this is cut into this many ranges.
RANGES = 10
#: A value or a word counts once it is in this many training rows.
LEAST_ROWS = 3
#: A column counts if it is tied to the labels by this many standard errors.
LEAST_TIE = 3.0
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")


class Context(Representation):
    """The other columns: a feature for each category, range of a number, or word of a second text.

    It is added to a chain when there are context columns and no other part reads them. A column that says nothing
    about the training labels is left out. A blank or unseen value has no feature.
    """

    uses_stems = False
    uses_columns = True

    def fit(self, corpus: Corpus, labels: np.ndarray | None) -> None:
        self.columns_: list[dict[str, Any]] = []
        for name, cells in corpus.columns.items():
            column: dict[str, Any] = {"name": name, "edges": _edges(set(cells) - {""}, cells)}
            column["is_text"] = len(set(cells)) > len(cells) / 10 and any(" " in cell for cell in cells)
            terms = Vocabulary(term for cell in dict.fromkeys(cells) for term in _terms(cell, column))
            counts = _count(cells, column | {"terms": terms})
            common = np.flatnonzero(np.bincount(counts.indices, minlength=len(terms)) >= LEAST_ROWS)
            if labels is None or _tie(counts[:, common], labels) > LEAST_TIE:
                self.columns_.append(column | {"terms": Vocabulary(terms.take(common))})

    def transform(self, corpus: Corpus) -> Features:
        # With no telling column, the constant is all that is left.
        blocks = [Block("context", np.full((len(corpus), 1), 0.1, np.float32))]
        for column in self.columns_:
            counts = _count(corpus.columns[column["name"]], column)
            sizes = np.diff(counts.indptr)
            counts.data = np.repeat(sizes.clip(1) ** -0.5, sizes).astype(np.float32)
            blocks.append(Block(column["name"], counts))
        return Features(blocks)

    def column_names(self) -> list[str]:
        return ["constant", *(f"{column['name']}={term}" for column in self.columns_ for term in column["terms"])]


def _edges(values: set[str], cells: list[str]) -> list[float]:
    if len(values) <= RANGES or sum(bool(_NUMBER.fullmatch(value)) for value in values) < 0.9 * len(values):
        return []
    numbers = [float(cell.replace(",", ".")) for cell in cells if _NUMBER.fullmatch(cell)]
    return np.unique(np.quantile(numbers, np.arange(1, RANGES) / RANGES)).tolist()


def _terms(cell: str, column: dict[str, Any]) -> list[str]:
    if not _NUMBER.fullmatch(cell):
        folded = " ".join(cell.casefold().split())
        return re.findall(r"\w+", folded) if column["is_text"] else [folded] if folded else []
    number = float(cell.replace(",", "."))
    if not column["edges"]:
        return [f"{number:.12g}"]
    # Neighbouring ranges share a feature, so that they learn from each other.
    place = int(np.searchsorted(column["edges"], number))
    return [f"range {place}", f"range {place + 1}"]


def _count(cells: list[str], column: dict[str, Any]) -> "csr_array":
    distinct, rows = Strings.of(cells).distinct()
    terms = [_terms(cell, column) for cell in distinct]
    ids = column["terms"].find([term for some in terms for term in some])
    return tally(ids, np.cumsum([0, *map(len, terms)], dtype=np.int32), len(column["terms"]))[rows]


def _tie(counts: "csr_array", labels: np.ndarray) -> float:
    """Pearson's chi-squared of terms against labels, in standard errors above what shuffled labels give."""
    from scipy.sparse import csr_array

    rows, sizes = np.repeat(np.arange(len(labels)), np.diff(counts.indptr)), np.bincount(labels)
    holders = np.bincount(counts.indices, minlength=counts.shape[1])

    def statistic(classes: np.ndarray) -> float:
        cells = csr_array((np.ones(len(rows)), (counts.indices, classes[rows])), (len(holders), len(sizes))).tocoo()
        return float((cells.data**2 / holders[cells.row] / sizes[cells.col]).sum())

    random = np.random.default_rng(0)
    chance = [statistic(random.permutation(labels)) for _ in range(20)]
    return float((statistic(labels) - np.mean(chance)) / (np.std(chance) + 1e-9))
