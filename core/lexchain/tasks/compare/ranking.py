"""From cells to one record for each chain, best first."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, median
from typing import Any

import numpy as np

from lexchain.data.labels import Labels
from lexchain.data.splits import Split
from lexchain.errors import LexchainError
from lexchain.registry.chain import Chain
from lexchain.tasks.compare.grid import Grid
from lexchain.tasks.compare.study import Study
from lexchain.validation.engine import Cell
from lexchain.validation.jackknife import means_without_each, scores_without_each
from lexchain.validation.metrics import overall_scores
from lexchain.validation.significance import Estimate, TTest


@dataclass(frozen=True, eq=False)
class Ranking:
    study: Study
    grid: Grid
    cells: dict[tuple[Chain, Split], Cell]

    @cached_property
    def scores(self) -> dict[tuple[Chain, Split], dict[str, float]]:
        """The metrics of every cell that did not fail."""
        labels, classes = self.study.dataset.targets, len(self.study.dataset.labels)
        return {
            (chain, split): overall_scores(labels[split.test], cell.predicted, classes)
            | ({} if cell.accepted is None else {"accepted_share": float(cell.accepted.mean())})
            for (chain, split), cell in self.cells.items()
            if cell.error is None
        }

    def mean(self, chain: Chain, splits: list[Split], metric: str) -> float | None:
        """None if any of the cells failed: a mean over the other folds would not be comparable."""
        if not splits or not all((chain, split) in self.scores for split in splits):
            return None
        return fmean(self.scores[chain, split][metric] for split in splits)

    @cached_property
    def values(self) -> dict[Chain, float]:
        """The ranked chains, best first, with their scores. Equal ones keep the grid's order."""
        means = {c: self.mean(c, self.study.scored, self.study.metric) for c in self.grid.chains}
        ranked = [(chain, value) for chain, value in means.items() if value is not None]
        if not ranked:
            errors = list(dict.fromkeys(failure["error"] for failure in self.failures()))
            raise LexchainError(f"Every chain failed. {' '.join(errors[:3])}")
        return dict(sorted(ranked, key=lambda pair: -round(pair[1], 12)))

    @cached_property
    def duplicates(self) -> list[np.ndarray]:
        return self.study.duplicates()

    def failures(self) -> list[dict[str, Any]]:
        """A record for each chain and error, with the splits on which it came up."""
        found: dict[tuple[Chain, str], list[dict[str, Any]]] = {}
        for (chain, split), cell in self.cells.items():
            if cell.error is not None:
                found.setdefault((chain, cell.error), []).append(self.study.place(split))
        return [{**self._naming(chain), "error": error, "splits": splits} for (chain, error), splits in found.items()]

    @cached_property
    def estimates(self) -> dict[Chain, Estimate]:
        """Each ranked chain's score with its replicates."""
        return {chain: self._estimates(chain)[self.study.metric] for chain in self.values}

    @cached_property
    def tests(self) -> dict[str, TTest]:
        study = self.study
        if study.has_test:
            test = TTest.on_units(int(self._units.max()) + 1, len(self._units))
        else:
            test_rows = study.sampled_rows / study.settings.folds
            test = TTest.on_folds(len(study.folds), study.sampled_rows - test_rows, test_rows)
        return {name: replace(test, step=study.step(name)) for name in study.metrics}

    def records(self) -> list[dict[str, Any]]:
        records, ranked = [], list(self.estimates.values())
        for rank, chain in enumerate(self.values, 1):
            record, estimates = {"rank": rank, **self._naming(chain)}, self._estimates(chain)
            for name, test in self.tests.items():
                low, high = test.bounds(estimates[name])
                record |= {name: estimates[name].value, f"{name}_low": low, f"{name}_high": high}
            records.append(record)
        test = self.tests[self.study.metric].among(ranked)
        for record, chain, estimate in zip(records, self.values, ranked, strict=True):
            difference = estimate - ranked[0]
            low, high = test.interval(difference) if record["rank"] > 1 else (0.0, 0.0)
            record |= {
                "difference": difference.value,
                "difference_low": max(-1.0, low),
                "difference_high": min(1.0, high),
                "p_value": test.p_value(difference),
                "tied_with_best": high >= 0,
                **self._details(chain),
            }
        return records

    def _naming(self, chain: Chain) -> dict[str, Any]:
        return {"chain": chain.model_dump(), "unused": list(self.grid.unused[chain])}

    @cached_property
    def _units(self) -> np.ndarray:
        return self.study.units(self.study.scored[0].test)

    def _estimates(self, chain: Chain) -> dict[str, Estimate]:
        scores = [self.scores[chain, split] for split in self.study.scored]
        by_fold = {name: np.array([fold[name] for fold in scores]) for name in scores[0]}
        replicates = self._without_each_unit(chain) if self.study.has_test else by_fold
        return {name: Estimate(fmean(by_fold[name]), replicates[name]) for name in by_fold}

    def _without_each_unit(self, chain: Chain) -> dict[str, np.ndarray]:
        [split], rows = self.study.scored, self.study.dataset
        cell = self.cells[chain, split]
        scores = scores_without_each(rows.targets[split.test], cell.predicted, len(rows.labels), self._units)
        if cell.accepted is not None:
            scores["accepted_share"] = means_without_each(cell.accepted, self._units)
        return scores

    def _details(self, chain: Chain) -> dict[str, Any]:
        study, metric = self.study, self.study.metric
        cells = [self.cells[chain, split] for split in study.scored]
        truths = (study.dataset.targets[split.test] for split in study.scored)
        right = np.concatenate(list(map(Labels.right, (cell.predicted for cell in cells), truths)))
        details: dict[str, Any] = {}
        if study.settings.target:
            accepted = [cell.accepted for cell in cells if cell.accepted is not None]
            details["accepted_error"] = _share(~right[np.concatenate(accepted)])
        details["accuracy_without_duplicates"] = _share(right[~np.concatenate(self.duplicates)])
        if study.has_test:
            details |= {f"cv_{name}": self.mean(chain, study.folds, name) for name in ("accuracy", metric)}
        details["fit_seconds"] = median(cell.fit_seconds for cell in cells)
        details["predict_seconds"] = median(cell.predict_seconds for cell in cells)
        if study.settings.sizes:
            details["curve"] = [
                {"rows": round(fmean(map(study.train_rows, splits)))}
                | {name: self.mean(chain, splits, name) for name in ("accuracy", "macro_f1", metric)}
                for splits in (*study.curve.values(), study.scored)
            ]
        return details


def _share(marked: np.ndarray) -> float | None:
    return float(marked.mean()) if len(marked) else None
