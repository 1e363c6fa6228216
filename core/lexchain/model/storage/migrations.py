"""From what an earlier release saved to what this one reads."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lexchain.contracts.kinds import Plugin
from lexchain.errors import PluginError


def _from_format_1(manifest: dict[str, Any]) -> None:
    """One label a row, no code book, no context, and nothing to judge an answer by but its words."""
    manifest |= {"separator": None, "headers": {}, "guesses": False}
    parts = manifest["parts"]
    parts |= dict.fromkeys(["book", "always", "chooser", "profile", "typicality", "repeats", "audit"])
    parts |= {"form": "list", "ceiling": 1.0}
    if parts["reference"]:
        parts["reference"]["dict"].append(["trusted", []])


#: Step n changes a manifest of format n + 1, in place, into one of the next format.
STEPS: list[Callable[[dict[str, Any]], None]] = [_from_format_1]
FORMAT_VERSION = len(STEPS) + 1


def migrate_manifest(manifest: dict[str, Any]) -> None:
    """`format_version` keeps saying how the file was saved."""
    for step in STEPS[manifest["format_version"] - 1 :]:
        step(manifest)


def migrate_plugin(
    plugin_class: type[Plugin], record: dict[str, Any], options: dict[str, Any], state: dict[str, Any]
) -> None:
    saved, current = record["state_version"], plugin_class.state_version
    if 1 <= saved <= current:
        with suppress(NotImplementedError):
            for version in range(saved, current):
                plugin_class.migrate(version, options, state)
            return
    raise PluginError(
        f"The model holds version {saved} of the state of the {record['kind']} {record['name']!r}, and the "
        f"installed plugin reads version {current}. Train the model again, or install the release of "
        f"{record['package'] or 'the plugin'} that saved it (see `lexchain info`)."
    )
