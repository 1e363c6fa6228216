"""An encoder's files: downloaded from the hub, and read back by their hashes."""

import json
import re
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from lexchain.plugin import LexchainError

TOKENIZER = "tokenizer.json"
# Full precision only: a quantised network scales by the whole batch, so rows would affect each other.
GRAPHS = ("onnx/model.onnx", "model.onnx")
SETTINGS = ("modules.json", "*_Pooling/config.json", "sentence_bert_config.json", "config.json")


@cache
def snapshot(model: str, revision: str, patterns: tuple[str, ...]) -> Path | None:
    """The folder in the hub's cache that holds these files, or None if there is no such model."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
    from huggingface_hub.utils import disable_progress_bars

    try:
        with disable_progress_bars():
            return Path(snapshot_download(model, revision=revision, allow_patterns=list(patterns)))
    except (HFValidationError, RepositoryNotFoundError):
        return None
    except Exception as error:
        raise _unavailable(model, revision, error) from error


def read_json(path: Path) -> Any:
    """What a settings file holds: nothing, if it is absent."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise LexchainError(f"The encoder's file {path} is not valid JSON: {error}") from error


def read_pinned(
    model: str, commit: str | None, hashes: dict[str, str], embedded: dict[str, np.ndarray]
) -> tuple[bytes, bytes]:
    """The tokenizer and the graph. The arguments come from a model file, so none is ever taken as a path."""
    graph = next((name for name in GRAPHS if name in hashes), GRAPHS[0])
    files = {
        name: embedded[name].tobytes() if embedded or commit is None else _download(model, commit, name)
        for name in (TOKENIZER, graph)
    }
    for name, digest in hashes_of(files).items():
        if digest != hashes.get(name):
            remedy = "Copy the model file again" if embedded else f"Clear it with `hf cache rm model/{model}`"
            raise LexchainError(
                f"{name} of the encoder {model!r} is not the file that the model was trained with: "
                f"its hash differs. {remedy}, or train again."
            )
    return files[TOKENIZER], files[graph]


def _download(model: str, commit: str, name: str) -> bytes:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if not (re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", model, re.A) and re.fullmatch("[0-9a-f]{40}", commit)):
        raise LexchainError("The model file does not name its encoder by a hub name and commit. Train again.")
    path = try_to_load_from_cache(model, name, revision=commit)
    try:
        path = path if isinstance(path, str) else hf_hub_download(model, name, revision=commit)
    except Exception as error:
        raise _unavailable(model, commit, error) from error
    return Path(path).read_bytes()


def _unavailable(model: str, revision: str, error: Exception) -> LexchainError:
    return LexchainError(
        f"Cannot download the encoder {model!r} at {revision} from the Hugging Face hub. Check the name and "
        f"the connection, or train with a folder that holds it. ({' '.join(str(error).split())[:200]})"
    )


def hashes_of(files: dict[str, bytes]) -> dict[str, str]:
    return {name: sha256(content).hexdigest() for name, content in files.items()}
