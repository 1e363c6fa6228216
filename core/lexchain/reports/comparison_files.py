"""The files that a comparison writes."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexchain.errors import LexchainError
from lexchain.reports.comparison import write_comparison_report
from lexchain.reports.markup import latex, markdown
from lexchain.runtime.files import atomic_write, check_output
from lexchain.tables import check_format, write_table
from lexchain.tasks.compare import exports
from lexchain.tasks.compare.effects import heat_maps
from lexchain.tasks.compare.ranking import Ranking

_TEXT_FORMATS = {".json": lambda summary: json.dumps(summary, indent=2) + "\n", ".md": markdown, ".tex": latex}


@dataclass(frozen=True)
class Outputs:
    rankings: Sequence[Path] = ()
    report: Path | None = None
    scores: Path | None = None
    predictions: Path | None = None

    def check(self, inputs: Sequence[Path]) -> None:
        tables = [path for path in (*self.rankings, self.scores, self.predictions) if path]
        paths = [*tables, self.report] if self.report else tables
        if len({os.path.realpath(path) for path in paths}) < len(paths):
            raise LexchainError("Two outputs have the same name. Give each a file of its own.")
        for path in tables:
            if path not in self.rankings:
                check_format(path)
            elif path.suffix.lower() not in _TEXT_FORMATS:
                try:
                    check_format(path)
                except LexchainError as error:
                    raise LexchainError(f"{error} For the ranking, {', '.join(_TEXT_FORMATS)} work too.") from error
        for path in paths:
            check_output(path, inputs)

    def write(self, ranking: Ranking, summary: dict[str, Any]) -> None:
        for path in self.rankings:
            if render := _TEXT_FORMATS.get(path.suffix.lower()):
                with atomic_write(path) as file:
                    file.write(render(summary).encode(errors="replace"))
            else:
                write_ranking(path, summary)
        if self.report:
            write_comparison_report(self.report, summary, heat_maps(ranking))
        if self.scores:
            _write(self.scores, [exports.scores_frame(ranking)])
        if self.predictions:
            _write(self.predictions, exports.prediction_frames(ranking))


def write_ranking(path: Path | None, summary: dict[str, Any]) -> None:
    """The ranking as a flat table, or as CSV on standard output."""
    _write(path, [exports.ranking_frame(summary).drop("curve", strict=False)])


def _write(path: Path | None, frames: Iterable[Any]) -> None:
    with write_table(path) as writer:
        for frame in frames:
            writer.write(frame)
