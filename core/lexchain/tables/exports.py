"""The extra header rows of survey tools, which hold no answers."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from lexchain.tables.columns import count_named, log

Row = Sequence[str]

_IMPORT_ID = re.compile(r"""\s*\{\s*["']ImportId["']\s*:""")
# What Qualtrics' second row says under its own columns, without case and spaces.
_QUALTRICS = {
    "status": "responsetype",
    "externalreference": "externaldatareference",
    "v1": "responseid",
    **{name: name for name in ("responseid", "startdate", "enddate", "recordeddate", "duration(inseconds)")},
    **{name: name for name in ("ipaddress", "distributionchannel", "userlanguage")},
}
_QUESTION = re.compile(r"Q\d\S* - .+")
_SURVEYMONKEY_IDS = ("respondentid", "collectorid")


def extra_rows(header: Row, below: Sequence[Row]) -> int:
    """How many of the rows right under a header are part of it."""
    for number, row in enumerate(below[:2], 1):
        if any(map(_IMPORT_ID.match, row)):
            return number
    return int(bool(below) and (_holds_questions(header, below[0]) or _holds_parts(header, below[0])))


def full_header(above: Row, header: Row, below: Sequence[Row], extra: int, file: str) -> list[str]:
    """The header's cells, with a name for each column that only another of its rows names."""
    if extra:
        log.warning(f"{file}: passed over {extra} more header row(s) under the column names.")
    if extra_rows(above, [header]):  # The user named a column by the second row.
        return [cell if cell.strip() else top for cell, top in zip(header, [*above, *[""] * len(header)], strict=False)]
    names, question = list(header), ""
    for position, (name, part) in enumerate(zip(header, below[0] if extra else [], strict=False)):
        question = name.strip() or question
        if part.strip() and not name.strip() and not _IMPORT_ID.match(part):
            names[position] = f"{question} - {part.strip()}".removeprefix(" - ")
    return names


def _holds_questions(header: Row, row: Row) -> bool:
    """Qualtrics' second row. Its workbooks have no third, with import ids, to give it away."""
    return any(
        _QUALTRICS.get(_key(name)) == _key(cell) or (name == cell and _QUESTION.fullmatch(name))
        for name, cell in zip(header, row, strict=False)
    )


def _holds_parts(header: Row, row: Row) -> bool:
    """SurveyMonkey's second row, which names the parts of each question and has no respondent."""
    ids = [cell.strip() for name, cell in zip_longest(header, row, fillvalue="") if _key(name) in _SURVEYMONKEY_IDS]
    if not any(header) or any(ids):
        return False
    marks = ["Open-Ended Response", "Response", "Other (please specify)"]
    has_parts = any(cell.strip() and not name.strip() for name, cell in zip(header, row, strict=False))
    return bool(count_named(row, marks) or has_parts) if ids else marks[0] in row


def _key(cell: str) -> str:
    return cell.lower().replace(" ", "").replace("_", "")
