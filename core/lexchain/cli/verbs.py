"""The commands, in the order of the help. Each is the function of that name in the module of that name."""

from pathlib import Path

_ORDER = "code project train predict evaluate sample certify shares doubts explain serve compare features info plugins"
VERBS = tuple(verb for verb in _ORDER.split() if Path(__file__).with_name(f"{verb}.py").exists())
