"""The way into a comparison, for Python and for the command line."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexchain.chain import SLOTS, Chain
from lexchain.comparison.engine import Engine
from lexchain.comparison.exports import ranking_frame
from lexchain.comparison.grid import Grid, build_grid
from lexchain.comparison.journal import Journal
from lexchain.comparison.outputs import Outputs
from lexchain.comparison.ranking import Ranking
from lexchain.comparison.running import run_cells
from lexchain.comparison.study import Settings, Study
from lexchain.comparison.summary import failure_line, summarise
from lexchain.errors import LexchainError, unknown
from lexchain.fitting import chain_defaults
from lexchain.gate.target import Target
from lexchain.inputs import as_labels, as_texts
from lexchain.registry import Registry
from lexchain.tables import Labelled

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
    if test is not None and not (isinstance(test, tuple | list) and len(test) in (2, 3)):
        raise LexchainError("Give the test rows as (texts, labels) or (texts, labels, groups).")
    target = Target.if_given(max_error, confidence)
    settings, registry = (Settings(folds, repeats, metric, tuple(sizes), target, seed), Registry.with_plugins(plugins))
    grid = build_grid(registry, chain, slots, target)
    outputs = Outputs((), *(Path(path) if path else None for path in (report, scores, predictions)))
    outputs.check(grid.files)
    study = Study(_rows(texts, labels, groups), None if test is None else _rows(*test), settings)
    summary = run_comparison(registry, grid, study, outputs, scheduler, _training_call)
    for note in summary["notes"] + [failure_line(failure, summary["varied"]) for failure in summary["failures"]]:
        logging.getLogger("lexchain").warning(note)
    return ranking_frame(summary)


def run_comparison(
    registry: Registry,
    grid: Grid,
    study: Study,
    outputs: Outputs,
    scheduler: str | None,
    command: Callable[[dict[str, str], Settings], str],
) -> dict[str, Any]:
    """Run the grid, write the outputs and return the summary. `command` spells how to train the winner."""
    settings = study.settings
    engine = Engine(registry, study.texts, study.labels, study.groups, settings.seed, settings.target)
    journal = Journal(engine, grid.chains, study.splits)
    ranking = Ranking(study, grid, run_cells(engine, grid.chains, study.splits, journal, scheduler))
    try:
        summary = summarise(ranking)
    except LexchainError:
        journal.discard()  # Every chain failed, so there is nothing to resume.
        raise
    best, default = summary["results"][0], Chain.resolve(registry, defaults=chain_defaults(settings.target))
    chosen = {
        slot: spec
        for slot, spec in best["chain"].items()
        if spec != getattr(default, slot) or (slot in summary["varied"] and slot not in best["unused"])
    }
    summary["command"] = command(chosen, settings)
    outputs.write(ranking, summary)
    journal.discard()
    return summary


def _rows(texts: Any, labels: Any, groups: Any = None) -> Labelled:
    texts = as_texts(texts)

    def column(name: str, values: Any) -> list[Any]:
        if len(values := as_labels(values)) != len(texts):
            raise LexchainError(f"There are {len(texts):,} texts but {len(values):,} {name}.")
        return values if isinstance(values, list) else values.tolist()

    return Labelled(texts, column("labels", labels), None if groups is None else column("groups", groups))


def _training_call(slots: dict[str, str], settings: Settings) -> str:
    given = slots | (vars(settings.target) if settings.target else {}) | {"seed": settings.seed}
    arguments = ", ".join(f"{name}={value!r}" for name, value in given.items() if value)
    return f"lexchain.TextClassifier({arguments}).fit(texts, labels)"
