"""`lexchain.compare`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexchain.api.inputs import as_dataset
from lexchain.data.dataset import Dataset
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
    test: Sequence[Any] | None = None,
    folds: int = 5,
    repeats: int = 1,
    metric: str = "accuracy",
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
    `(texts, labels, groups)`. `report`, `scores` and `predictions` name files to write.
    """
    if strange := [name for name in slots if name not in SLOTS]:
        raise unknown("slot or argument", strange[0], SLOTS)
    target = Target.if_given(max_error, confidence)
    settings, registry = (Settings(folds, repeats, metric, tuple(sizes), target, seed), Registry.with_plugins(plugins))
    grid = build_grid(registry, chain, slots, target)
    outputs = Outputs((), *(Path(path) if path else None for path in (report, scores, predictions)))
    outputs.check(grid.files)
    rows = Dataset.of(texts, labels, groups)
    study = Study(rows, None if test is None else as_dataset(test, rows.labels, "test"), settings)
    with run_comparison(registry, grid, study, scheduler, _training_call) as (ranking, summary):
        outputs.write(ranking, summary)
    for note in summary["notes"] + [failure_line(failure, summary["varied"]) for failure in summary["failures"]]:
        logging.getLogger("lexchain").warning(note)
    return ranking_frame(summary)


def _training_call(slots: dict[str, str], settings: Settings) -> str:
    given = slots | (vars(settings.target) if settings.target else {}) | {"seed": settings.seed}
    arguments = ", ".join(f"{name}={value!r}" for name, value in given.items() if value)
    return f"lexchain.TextClassifier({arguments}).fit(texts, labels)"
