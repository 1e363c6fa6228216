"""WordNet's rules for undoing inflection."""

import re
from collections.abc import Mapping, Sequence

PARTS_OF_SPEECH = "nvar"

_RULES = {
    "n": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "v": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "a": "er> est> er>e est>e",
    "r": "",
}
_UNDOUBLED = re.compile(r"([^aeiou]+[aeiou][^aeiouwxy])(?:ed|ing)")


def candidates(words: Sequence[str], pos: str, exceptions: Mapping[str, list[str]]) -> tuple[list[int], list[str]]:
    """Forms that the words may be inflections of, each with its word's number, in the rules' order."""
    rules = [rule.split(">") for rule in _RULES[pos].split()]
    endings = tuple(ending for ending, _ in rules)
    found = [(row, base) for row, word in enumerate(words) if word in exceptions for base in exceptions[word]]
    regular = [(row, word) for row, word in enumerate(words) if word.endswith(endings) and word not in exceptions]
    for old, new in rules:
        found += [(row, word[: -len(old)] + new) for row, word in regular if word.endswith(old)]
    return [row for row, _ in found], [base for _, base in found]


def needs_final_e(word: str, base: str) -> bool:
    """Whether `base` would have doubled its last letter: `taped` comes from `tape`, not from `tap`."""
    match = _UNDOUBLED.fullmatch(word)
    return match is not None and match[1] == base
