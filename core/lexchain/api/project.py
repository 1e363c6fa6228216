"""A coding project, with the report that lies above its layer."""

import os

from lexchain.tasks import coding


class Project(coding.Project):
    __doc__ = coding.Project.__doc__

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write an HTML page on the audit, each code's share, and the decisions that look doubtful."""
        from lexchain.reports.audit import write_audit_report

        write_audit_report(self, path)
