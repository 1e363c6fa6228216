"""`lexchain.compare`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexchain.api.inputs import as_book, as_dataset, as_names, as_rows
from lexchain.data.dataset import Dataset, Headers
from lexchain.errors import unknown
from lexchain.gate.target import Target
from lexchain.registry.chain import SLOTS
from lexchain.registry.registry import Registry
from lexchain.reports.comparison_files import Outputs
from lexchain.tasks.compare.comparison import run_comparison
from lexchain.tasks.compare.exports import ranking_frame
from lexchain.tasks.compare.grid import build_grid
from lexchain.tasks.compare.study import Settings, Study
from lexchain.tasks.compare.summary import failure_line

if TYPE_CHECKING:
    import polars as pl


def compare(
    texts: Any,
    labels: Any,
    *,
    chain: Any = None,
    groups: Any = None,
    codebook: Any = None,
    text: str | Sequence[str] | None = None,
    context: str | Sequence[str] | None = None,
    class_weight: Any = None,
    sample_weight: Any = None,
    train_only: Any = None,
    test: Sequence[Any] | None = None,
    folds: int = 5,
    repeats: int = 1,
    metric: str | None = None,
    sizes: Sequence[float] = (),
    max_error: float | str | None = None,
    confidence: float | str | None = None,
    seed: int = 0,
    plugins: Any = (),
    scheduler: str | None = None,
    report: str | Path | None = None,
    scores: str | Path | None = None,
    predictions: str | Path | None = None,
    **slots: Any,
) -> "pl.DataFrame":
    """Try every combination on the same folds, and return a row for each chain, best first.

    A slot, such as `stemmer`, takes alternatives as on the command line (`"none,porter"`), or a list of specs
    and plugin objects. `chain` takes presets, TOML files and dicts of slots. `test` is `(texts, labels)` or
    `(texts, labels, groups)`. `report`, `scores` and `predictions` name files to write. The labels, and the
    arguments from `codebook` to `train_only`, are as `TextClassifier` and its `fit` take them.
    """
    if strange := [name for name in slots if name not in SLOTS]:
        raise unknown("slot or argument", strange[0], SLOTS)
    target, registry = Target.if_given(max_error, confidence), Registry.with_plugins(plugins)
    settings = Settings(folds, repeats, metric, tuple(sizes), target, seed, class_weight)
    grid = build_grid(registry, chain, slots, target)
    outputs = Outputs((), *(Path(path) if path else None for path in (report, scores, predictions)))
    is_file = isinstance(codebook, str | Path)
    outputs.check([*grid.files, Path(codebook)] if is_file else grid.files)
    headers, book = Headers(as_names(text), (), as_names(context)), as_book(codebook)
    if texts is None:
        texts, labels = {name: [] for name in ("text", *headers.context)}, []
    rows = Dataset.of(as_rows(texts, headers), labels, groups, weights=sample_weight, train_only=train_only, book=book)
    study = Study(rows, None if test is None else as_dataset(test, rows.labels, "test", headers), settings)

    def command(slots: dict[str, str]) -> str:
        given = slots | {"text": text, "context": context, "class_weight": class_weight}
        given |= (vars(target) if target else {}) | {"seed": seed}
        options = [f"{name}={value!r}" for name, value in given.items() if value]
        options += [f"codebook={repr(str(codebook)) if is_file else 'codebook'}"] if book else []
        columns = {"sample_weight": sample_weight, "groups": groups, "train_only": train_only}
        fitting = "".join(f", {name}={name}" for name, values in columns.items() if values is not None)
        return f"lexchain.TextClassifier({', '.join(options)}).fit(texts, labels{fitting})"

    with run_comparison(registry, grid, study, scheduler, command) as (ranking, summary):
        outputs.write(ranking, summary)
    for note in summary["notes"] + [failure_line(failure, summary["varied"]) for failure in summary["failures"]]:
        logging.getLogger("lexchain").warning(note)
    return ranking_frame(summary)
