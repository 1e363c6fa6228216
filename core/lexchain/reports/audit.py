"""The page that `project export --report` writes."""

import os
from pathlib import Path

from lexchain.reports.charts import Axis, Chart, Series
from lexchain.reports.page import write_page
from lexchain.runtime.files import check_output
from lexchain.tasks.coding import Project
from lexchain.tasks.coding.evidence import Findings


def write_audit_report(project: Project, path: str | os.PathLike[str]) -> None:
    check_output(Path(path), [project.path])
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
        codes=project.codes(0),
    )


def _evidence(audit: Findings) -> Chart:
    path = [(draw, 100 * share, "") for draw, share in enumerate(audit.evidence)]
    series = [Series(path, "c0", "Evidence"), Series([(0, 100, ""), (len(path), 100, "")], "guide", "Enough")]
    across, up = [0, max(len(path), 6)], [100, *(point[1] for point in path)]
    return Chart(Axis.linear("Random answers", across), Axis.linear("Evidence (%)", up), series)
