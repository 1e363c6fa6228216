from collections.abc import Iterable
from typing import Any

import Stemmer as pystemmer

from lexchain.plugin import LexchainError, Strings, Tokenizer
from lexchain_builtin.tokenizers._folding import folding

_KEEPERS = {
    "arabic ar uyghur ug": {"alef maksura"},
    "german de": {"sharp s"},
    "greek el": {"greek accents"},
    "pashto ps": {"farsi yeh"},
    "turkish tr azerbaijani az": {"dotless i"},
    "yiddish yi": {"hebrew points"},
    "any hebrew he urdu ur persian fa": set(),
}
#: The distinctions that each language needs, by its name and by its code.
KEPT = {language: frozenset(kept) for languages, kept in _KEEPERS.items() for language in languages.split()}


class Spelling(Tokenizer):
    """A tokenizer that gives the ways of typing a word one form."""

    state_version = 2

    language: str = "any"
    respell: bool = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if self.language not in KEPT and self.language not in pystemmer.algorithms(True):
            special = ", ".join(sorted(name for name, kept in KEPT.items() if kept and len(name) > 2))
            raise LexchainError(f"Unknown language {self.language!r}. Leave it out, or give one of {special}.")

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        options["respell"] = False

    def fold(self, texts: Iterable[str]) -> Strings:
        return folding(KEPT.get(self.language, frozenset()) if self.respell else None)(texts)
