"""Results laid out for people: tables, Markdown, LaTeX, and HTML pages that need nothing but themselves."""

from lexchain.reports.comparison import write_comparison_report
from lexchain.reports.evaluation import write_evaluation_report

__all__ = ["write_comparison_report", "write_evaluation_report"]
