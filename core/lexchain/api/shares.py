"""The body of `TextClassifier.shares`."""

from typing import Any

from lexchain.api.inputs import as_polars
from lexchain.errors import LexchainError


def shares(
    self: Any, texts: Any, audit: Any = None, *, weights: Any = None, by: Any = None, population: bool = False
) -> Any:
    """Each code's `share` of a batch, with a 95% interval from `low` to `high`, as a data frame.

    `audit` is the batch's `sample`, with its labels filled in. Without one, the counts are uncorrected and get no
    interval. `weights` and `by` have a value for each text, or name a column of the frame `texts`. The intervals are
    about this batch or, with `population`, about all that it is a random sample of.
    """
    from lexchain.tasks.shares import count_batch

    def column(given: Any) -> Any:
        if isinstance(given, str) and given not in (
            texts if isinstance(texts, dict) else getattr(texts, "columns", ())
        ):
            raise LexchainError(f"The texts have no column {given!r}. Give a data frame, or a value for each text.")
        return texts[given] if isinstance(given, str) else given

    batch, labelled = self._rows(texts), None if audit is None else as_polars(audit)
    found = count_batch(self._model, batch, labelled, weights=column(weights), by=column(by), population=population)
    table, labels = found.to_frame(), self._model.labels
    if set(table["label"]) == set(labels.spelled):
        table = table.with_columns(table["label"].replace_strict(labels.spelled, labels.classes.tolist()))
    return self._output(table)
