"""How an encoder's token vectors become one, read from the files that sentence-transformers writes."""

import logging
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from lexchain.plugin import LexchainError
from lexchain_builtin.encoders.files import SETTINGS, read_json, snapshot
from lexchain_builtin.encoders.sources import Source

Pooling = Literal["mean", "cls", "max", "last"]
Precision = Literal["int8", "float32"]

MAX_TOKENS = 8192
USUAL_TOKENS = 512
POOLINGS = {
    "mean": "mean",
    "mean_tokens": "mean",
    "cls": "cls",
    "cls_token": "cls",
    "max": "max",
    "max_tokens": "max",
    "lasttoken": "last",
}


class Recipe(NamedTuple):
    pooling: str
    normalize: bool
    max_tokens: int
    lowercase: bool
    precision: str = "float32"

    @staticmethod
    def declared(source: Source, pooling: str | None, max_tokens: int | None) -> "Recipe":
        """What the model declares, but for the pooling and the length that the user gave."""
        folder = _declaring_folder(source)
        steps = [module["type"].rpartition(".")[2] for module in read_json(folder / "modules.json")]
        if others := set(steps) - {"Transformer", "Pooling", "Normalize"}:
            raise LexchainError(
                f"The encoder {source.name!r} has a step that lexchain cannot run: {min(others)}. Choose another."
            )
        settings = read_json(folder / "sentence_bert_config.json")
        most = _token_limit(source.folder)
        if max_tokens and max_tokens > most:
            raise LexchainError(f"The encoder {source.name!r} reads {most} tokens at most. Lower max_tokens.")
        return Recipe(
            pooling or _pooling(source.name, folder),
            "Normalize" in steps or not steps,
            max_tokens or min(settings.get("max_seq_length") or most, most),
            bool(settings.get("do_lower_case")),
        )


def _declaring_folder(source: Source) -> Path:
    if not _pooling_file(source.folder) and (original := source.original()):
        return snapshot(original, "main", SETTINGS) or source.folder
    return source.folder


def _pooling_file(folder: Path) -> Path | None:
    return min(folder.glob("*_Pooling/config.json"), default=None)


def _pooling(name: str, folder: Path) -> str:
    if (path := _pooling_file(folder)) is None:
        _warn_once(f"The encoder {name!r} declares no pooling, so the mean is used. Set pooling to choose.")
        return "mean"
    config = read_json(path)
    modes = config.get("pooling_mode") or [
        key.removeprefix("pooling_mode_") for key in config if key.startswith("pooling_mode_") and config[key]
    ]
    mode = modes if isinstance(modes, str) else " and ".join(modes)
    if mode not in POOLINGS:
        raise LexchainError(f"The encoder {name!r} pools by {mode!r}, which lexchain cannot do. Set pooling.")
    return POOLINGS[mode]


def _token_limit(folder: Path) -> int:
    limits = [
        read_json(folder / "tokenizer_config.json").get("model_max_length"),
        read_json(folder / "config.json").get("max_position_embeddings"),
    ]
    # A tokenizer without a limit declares an enormous one.
    return min(int(min((n for n in limits if n and 0 < n < 1e9), default=USUAL_TOKENS)), MAX_TOKENS)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("lexchain").warning(message)
