"""The page that `project export --report` writes."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lexchain.errors import LexchainError
from lexchain.reports.charts import Axis, Chart, Series
from lexchain.reports.page import write_page
from lexchain.runtime.files import check_output
from lexchain.tasks.coding import Project
from lexchain.tasks.coding.evidence import Findings


def write_audit_report(project: Project, path: str | os.PathLike[str]) -> None:
    check_output(Path(path), [project.path, *project.settings.inputs])
    attempts = project.audits()
    audit = attempts[-1] if attempts and not attempts[-1].ended else None
    write_page(
        Path(path),
        "audit.html",
        name=project.settings.name,
        chain=project.session.chain.to_toml(),
        seed=project.settings.seed,
        status=project.status(),
        attempts=attempts,
        audit=audit,
        evidence=audit and _evidence(audit),
        codes={code.code: code for code in project.codes(0)},
        shares=_if_possible(project.shares),
        doubts=_if_possible(project.doubts),
    )


def _if_possible(ask: Callable[[], object]) -> object:
    """A young project has too few decisions."""
    with suppress(LexchainError):
        return ask()
    return None


def _evidence(audit: Findings) -> Chart:
    path = [(draw, 100 * share, "") for draw, share in enumerate(audit.evidence)]
    series = [Series(path, "c0", "Evidence"), Series([(0, 100, ""), (len(path), 100, "")], "guide", "Enough")]
    across, up = [0, max(len(path), 6)], [100, *(point[1] for point in path)]
    return Chart(Axis.linear("Random answers", across), Axis.linear("Evidence (%)", up), series)
