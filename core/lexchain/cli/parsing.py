"""What every command does with its arguments before it runs."""

import glob
import os
from collections import Counter
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from lexchain.errors import LexchainError, listed


class Command(TyperCommand):
    def make_parser(self, ctx: Any) -> Any:
        parser = super().make_parser(ctx)
        parse = parser.parse_args

        def parse_strictly(args: list[str]) -> Any:
            values, rest, order = parse(args)
            for parameter, times in Counter(order).items():
                _check_repeats(parameter, times)
                if _takes_paths(parameter) and values[parameter.name]:
                    values[parameter.name] = _expanded(parameter, values[parameter.name])
            return values, rest, order

        parser.parse_args = parse_strictly  # type: ignore[method-assign]
        return parser


def _check_repeats(option: Any, times: int) -> None:
    if times > 1 and not (option.multiple or option.count or (option.is_flag and not option.secondary_opts)):
        name = " or ".join([max(option.opts, key=len), *option.secondary_opts])
        raise LexchainError(f"{name} is given {times} times, but it takes one value. Keep the one that you mean.")


def _takes_paths(parameter: Any) -> bool:
    return parameter.type_descriptor.annotation in (Path, list[Path])


def _expanded(parameter: Any, value: Any) -> Any:
    """The files that wildcards mean, since Windows' shells leave that to the program."""
    if not isinstance(value, str):
        return [match for pattern in value for match in _matches(pattern)]
    if parameter.param_type_name != "argument":  # It may be an output.
        return value
    if len(matches := _matches(value)) > 1:
        raise LexchainError(f"{value} matches {listed(matches)}, but one file is needed. Name one, or their folder.")
    return matches[0]


def _matches(pattern: str) -> list[str]:
    if os.path.lexists(pattern):
        return [pattern]
    # Brackets are ordinary in file names. A pattern with no match is reported as the missing file that it is.
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]
