"""A model to and from its file."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from lexchain import limits
from lexchain.contracts.kinds import KINDS
from lexchain.contracts.predictor import Predictor
from lexchain.data.labels import Labels
from lexchain.data.strings import Vocabulary
from lexchain.gate.familiarity import Familiarity
from lexchain.gate.promise import Promise, Terms
from lexchain.model.model import Model
from lexchain.model.preprocessing import Preprocessor
from lexchain.model.storage.archive import open_archive, write_archive
from lexchain.model.storage.state import Decoder, Encoder
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry


def save_model(model: Model, path: Path) -> None:
    encoder = Encoder(model.registry)
    parts = encoder.fields(
        {
            "classes": model.labels.classes,
            "tokenizer": model.preprocessor.tokenizer,
            "stop_words": model.preprocessor.stop_words,
            "stemmer": model.preprocessor.stemmer,
            "representation": model.predictor.representation,
            "width": model.predictor.width,
            "classifier": model.predictor.classifier,
            "seen": model.predictor.seen,
            "reliability": model.reliability,
            "familiarity": model.familiarity.to_parts(),
            "reference": model.promise.to_parts() if model.promise else None,
        }
    )
    packages = {name: release for name, release in encoder.packages.items() if name}
    manifest = {
        "chain": model.chain.model_dump(),
        "classes": model.labels.spelled,
        "rows": model.rows,
        "seed": model.seed,
        "promise": model.promise.terms.model_dump() if model.promise else None,
        "versions": packages | {"lexchain": version("lexchain")},
        "parts": parts,
    }
    write_archive(path, manifest, encoder.members)


def read_manifest(path: Path) -> dict[str, Any]:
    """What a model says of itself. This needs none of its plugins."""
    with open_archive(path) as archive:
        manifest = archive.manifest
        promise = manifest["promise"]
        return {
            "chain": Chain(**manifest["chain"]).model_dump(),
            "classes": [str(name) for name in manifest["classes"]],
            "rows": int(manifest["rows"]),
            "seed": int(manifest["seed"]),
            "promise": None if promise is None else Terms.model_validate(promise).model_dump(),
            "format_version": int(manifest["format_version"]),
            "versions": dict(manifest["versions"]),
        }


def load_model(path: Path, registry: Registry) -> Model:
    with open_archive(path) as archive:
        manifest = archive.manifest
        parts = Decoder(registry, archive).fields(manifest["parts"])
        _check(parts)
        classes = parts["classes"]
        return Model(
            Chain(**manifest["chain"]),
            registry,
            Labels(classes),
            Preprocessor(parts["tokenizer"], parts["stop_words"], parts["stemmer"]),
            Predictor(parts["representation"], parts["classifier"], parts["width"], parts["seen"], len(classes)),
            parts["reliability"],
            int(manifest["rows"]),
            int(manifest["seed"]),
            Familiarity.from_parts(**parts["familiarity"], classes=len(classes)),
            None if manifest["promise"] is None else Promise.from_parts(manifest["promise"], **parts["reference"]),
        )


def _check(parts: dict[str, Any]) -> None:
    types = KINDS | {"classes": np.ndarray, "stop_words": Vocabulary, "width": int, "seen": np.ndarray}
    for name in types.keys() - {"measure"}:
        if not isinstance(parts[name], types[name]):
            raise ValueError(f"its {name} is of the wrong type")
    classes, seen = parts["classes"], parts["seen"]
    if classes.ndim != 1 or not 2 <= len(set(classes.tolist())) == len(classes) <= limits.CLASSES:
        raise ValueError("its classes are not a list of distinct labels")
    if len({type(label) for label in classes.tolist()}) > 1:
        raise ValueError("its classes are of several types")
    if seen.dtype.kind != "i" or len(seen) < 2 or not np.array_equal(seen, np.intersect1d(seen, range(len(classes)))):
        raise ValueError("its classifier answers with classes that do not exist")
