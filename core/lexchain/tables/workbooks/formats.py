"""What Excel shows for a number under a number format, with English separators and names."""

import operator
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache

GENERAL = "General"
LAST_DAY = 2_958_465
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[-+]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[([<>=]+)(-?\d+\.?\d*)\]")
_TESTS: dict[str, Callable[[float, float], bool]] = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "<>": operator.ne},
}
_DIGITS = {"0": "0", "#": "", "?": " "}  # What each shows where the number has no digit.
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905


def epoch(is_1904: bool) -> datetime:
    return datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)


def meaning(code: str) -> str:
    """What a format makes of a number: a `date`, `time` or `duration`, a `code` such as 0110, or a `number`."""
    tokens = _sections(code)[0]
    units = set(map(_unit, tokens)) - {""}
    if any(_unit(token) and token[0] == "[" for token in tokens):
        return "duration"
    if units:
        return "time" if units & {"h", "s"} and not units & {"y", "d"} else "date"
    whole = re.split(r"\.|e[-+]", "".join(t.lower() for t in tokens if t[0] not in '"\\_*['))[0]
    return "code" if whole.count("0") > 1 else "number"


def show(number: float, code: str, is_1904: bool = False) -> str:
    sections = _sections(code)
    tokens, is_signed = _choose(sections[:3], number)
    if any(map(_unit, tokens)):
        return _moment(number, tokens, is_1904) if 0 <= number <= LAST_DAY else f"{number:.15g}"
    shown = _number(Decimal(f"{abs(number):.15g}"), list(tokens)).strip()
    return "-" + shown if is_signed and number < 0 and re.search("[1-9]", shown) else shown


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or GENERAL):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _choose(sections: list[list[str]], number: float) -> tuple[list[str], bool]:
    """The section for a number, and whether a minus sign goes before it."""
    if len(sections) > 1 and "@" in sections[-1]:
        sections = sections[:-1]
    usual = [(">" if len(sections) > 2 else ">=", "0"), ("<", "0")]
    for section, default in zip(sections[:-1], usual, strict=False):
        test, bound = next((found.groups() for found in map(_CONDITION.match, section) if found), default)
        if _TESTS.get(test, operator.eq)(number, float(bound)):
            return section, (test, bound) != ("<", "0")
    return sections[-1], len(sections) != 2 or any(map(_CONDITION.match, sections[0]))


def _unit(token: str) -> str:
    found = re.fullmatch(r"\[?([ymdhs])\1*\]?", token.lower())
    return found[1] if found else ""


def _literal(token: str) -> str:
    if token[0] == "[":  # A colour, a condition, or a currency with its locale.
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": ""}.get(token[0], token)


def _number(value: Decimal, tokens: list[str]) -> str:
    shown = [f"{value:f}" if token.lower() in ("general", "@") else _literal(token) for token in tokens]
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(shown)
    if fraction := re.fullmatch(r"([#0]+\\? )?[?#]+/([?#]+|[1-9]\d*)", "".join(tokens)):
        return _fraction(value, bool(fraction[1]), fraction[2])
    end = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), len(tokens))
    point = tokens.index(".") if "." in tokens[:end] else end
    whole, decimals = [at for at in places if at < point], [at for at in places if point < at < end]
    is_grouped = False
    for at in (at for at, token in enumerate(tokens) if token == "," and at > places[0]):
        shown[at] = ""
        if whole and at < whole[-1]:
            is_grouped = True
        else:
            value /= 1000
    value *= 100 ** tokens.count("%")
    if end < len(tokens):
        step = max(1, len(whole))
        power = value.adjusted() // step * step if value else 0
        value = value.scaleb(-power)
        shown[end] = tokens[end][0] + ("-" if power < 0 else tokens[end][1].strip("-"))
        _fill(shown, [at for at in places if at > end], str(abs(power)))
    with localcontext(rounding=ROUND_HALF_UP):
        digits, _, rest = f"{value:.{len(decimals)}f}".partition(".")
    for position, at in enumerate(decimals):
        shown[at] = rest[position] if position < len(rest.rstrip("0")) else _DIGITS[tokens[at]]
    digits = digits.lstrip("0").zfill(sum(tokens[at] == "0" for at in whole))
    if is_grouped:
        digits = re.sub(r"\B(?=(\d{3})+$)", ",", digits)
    if whole:
        _fill(shown, whole, digits)
    elif point < end:
        shown[point] = digits + "."
    return "".join(shown)


def _fill(shown: list[str], places: list[int], digits: str) -> None:
    """Deal digits from the right. The first place takes all that are left."""
    for at in reversed(places):
        cut = 0 if at == places[0] else -1
        shown[at], digits = digits[cut:] or _DIGITS[shown[at]], digits[:cut]


def _fraction(value: Decimal, is_mixed: bool, below: str) -> str:
    parts = int(below) if below.isdecimal() else Fraction(value).limit_denominator(10 ** len(below) - 1).denominator
    above = int(value * parts + Decimal("0.5"))
    if not is_mixed:
        return f"{above}/{parts}"
    return f"{above // parts or ''} {above % parts}/{parts}" if above % parts else str(above // parts)


def _moment(days: float, tokens: list[str], is_1904: bool) -> str:
    seconds = int(round(days * 86_400, 3))
    # Excel counts a 29 February 1900.
    when = epoch(is_1904) + timedelta(days < 60 and not is_1904, seconds)
    hour = (when.hour - 1) % 12 + 1 if "am/pm" in map(str.lower, tokens) else when.hour
    timed = [(at, _unit(token)) for at, token in enumerate(tokens) if _unit(token)]
    shown = [("AM", "PM")[when.hour >= 12] if token.lower() == "am/pm" else _literal(token) for token in tokens]
    units = "".join(unit for _, unit in timed)
    for position, (at, unit) in enumerate(timed):
        size = len(tokens[at].strip("[]"))
        is_minute = units[:position].endswith("h") or units[position + 1 :].startswith("s")
        if tokens[at][0] == "[":
            shown[at] = str(seconds // {"h": 3600, "m": 60}.get(unit, 1)).zfill(size)
        elif unit == "y":
            shown[at] = str(when.year)[2 if size < 3 else 0 :]
        elif unit in "md" and size > 2:
            name = _MONTHS[when.month - 1] if unit == "m" else _DAYS[when.weekday()]
            shown[at] = name[:3] if size == 3 else name
        else:
            values = {"m": when.minute if is_minute else when.month, "d": when.day, "h": hour, "s": when.second}
            shown[at] = str(values[unit]).zfill(size)
    return "".join(shown).strip()
