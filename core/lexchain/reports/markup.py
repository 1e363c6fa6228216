"""A comparison as Markdown and as LaTeX. Specs and messages stay text in both."""

import re

from lexchain.reports.sheets import Summary, setting, sheets_of
from lexchain.tasks.compare.summary import failure_line

PAGE_CHARACTERS = 85

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def markdown(summary: Summary) -> str:
    blocks = [setting(summary)]
    for sheet in sheets_of(summary):
        rule = [":--" if at < sheet.text_columns else "--:" for at in range(len(sheet.headers))]
        header, *rows = ([_plain(cell) for cell in row] for row in (sheet.headers, *sheet.rows))
        blocks += ["\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)), sheet.caption]
    failures = [failure_line(failure, summary["varied"]) for failure in summary["failures"]]
    blocks += map(_plain, (*summary["notes"], *failures, summary["verdict"]))
    blocks.append("\n".join(f"    {line}" for line in summary["command"].splitlines()))
    return "\n\n".join(filter(None, blocks)) + "\n"


def latex(summary: Summary) -> str:
    """Tables to include in a document that uses the package booktabs."""
    tables = []
    for sheet in sheets_of(summary, PAGE_CHARACTERS):
        header, *rows = (" & ".join(map(_typeset, row)) + r" \\" for row in (sheet.headers, *sheet.rows))
        columns = "l" * sheet.text_columns + "r" * (len(sheet.headers) - sheet.text_columns)
        caption = _typeset(f"{setting(summary)} {sheet.caption}")
        lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{caption}}}", rf"\begin{{tabular}}{{{columns}}}"]
        lines += [r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
        tables.append("\n".join(lines))
    return "\n\n".join([r"% Needs \usepackage{booktabs}", *tables]) + "\n"


def _plain(text: str) -> str:
    # An underscore between letters is no emphasis, and names are easier to read without a backslash.
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _typeset(text: str) -> str:
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", " ".join(text.split()).translate(_LATEX))
