"""A model to and from its file."""

from dataclasses import astuple, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from lexchain import limits
from lexchain.contracts.chooser import Chooser
from lexchain.contracts.kinds import KINDS
from lexchain.contracts.predictor import Predictor
from lexchain.data.codebook import Code, CodeBook
from lexchain.data.dataset import Headers
from lexchain.data.labels import Labels
from lexchain.data.strings import Vocabulary
from lexchain.gate.familiarity import Familiarity
from lexchain.gate.promise import Promise, Terms
from lexchain.gate.repeats import Repeats
from lexchain.gate.typicality import Profile, Typicality
from lexchain.model.model import Model
from lexchain.model.overrules import Audit
from lexchain.model.preprocessing import Preprocessor
from lexchain.model.scrutiny import Scrutiny
from lexchain.model.storage.archive import open_archive, write_archive
from lexchain.model.storage.state import Decoder, Encoder
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry


def save_model(model: Model, path: Path) -> None:
    encoder, scrutiny, book, audit = Encoder(model.registry), model.scrutiny, model.labels.book, model.audit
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
            "familiarity": scrutiny.familiarity.to_parts(),
            **{name: _fields(getattr(scrutiny, name)) for name in ("profile", "typicality", "repeats")},
            "ceiling": scrutiny.ceiling,
            "always": model.predictor.always,
            "chooser": _fields(model.predictor.chooser),
            "form": model.labels.form,
            "book": book and [astuple(entry) for entry in book.codes],
            "audit": audit and vars(audit) | {"labels": audit.labels.classes},
            "reference": model.promise.to_parts() if model.promise else None,
        }
    )
    packages = {name: release for name, release in encoder.packages.items() if name}
    manifest = {
        "chain": model.chain.model_dump(),
        "classes": model.labels.spelled,
        "separator": model.labels.separator,
        "headers": vars(model.headers),
        "guesses": model.guesses,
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
            "separator": manifest["separator"] and str(manifest["separator"]),
            "headers": {role: list(names) for role, names in vars(_headers(manifest)).items()},
            "guesses": bool(manifest["guesses"]),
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
        book = parts["book"] and CodeBook(Code(*entry) for entry in parts["book"])
        labels = Labels(parts["classes"], manifest["separator"] and str(manifest["separator"]), parts["form"], book)
        model = Model(
            Chain(**manifest["chain"]),
            registry,
            labels,
            Preprocessor(parts["tokenizer"], parts["stop_words"], parts["stemmer"]),
            _predictor(parts, labels),
            parts["reliability"],
            _scrutiny(parts, len(labels)),
            int(manifest["rows"]),
            int(manifest["seed"]),
            _headers(manifest),
            bool(manifest["guesses"]),
            None if manifest["promise"] is None else Promise.from_parts(manifest["promise"], **parts["reference"]),
            parts["audit"] and _audit(parts["audit"], labels),
        )
        if model.promise and model.promise.trusted.shape != (len(parts["repeats"]["keys"]) if parts["repeats"] else 0,):
            raise ValueError("its promise does not fit its training texts")
        return model


def _fields(part: Any) -> dict[str, Any] | None:
    return None if part is None else dict(vars(part))


def _headers(manifest: dict[str, Any]) -> Headers:
    return Headers(**{role: tuple(map(str, names)) for role, names in manifest["headers"].items()})


def _predictor(parts: dict[str, Any], labels: Labels) -> Predictor:
    always = np.intersect1d(parts["always"], range(len(labels))).astype(int) if labels.several else None
    chooser = Chooser.from_parts(len(labels), **parts["chooser"]) if labels.several else None
    fitted = parts["representation"], parts["classifier"], parts["width"], parts["seen"]
    return Predictor(*fitted, len(labels), always, chooser)


def _scrutiny(parts: dict[str, Any], classes: int) -> Scrutiny:
    return Scrutiny(
        Familiarity.from_parts(**parts["familiarity"], classes=classes),
        None if parts["profile"] is None else Profile.from_parts(**parts["profile"], classes=classes),
        None if parts["typicality"] is None else Typicality.from_parts(**parts["typicality"]),
        None if parts["repeats"] is None else Repeats.from_parts(**parts["repeats"]),
        min(max(0.0, float(parts["ceiling"])), 1.0),
    )


def _audit(parts: dict[str, Any], labels: Labels) -> Audit:
    audit = Audit(parts["rows"], parts["keys"], parts["answers"], replace(labels, classes=parts["labels"]))
    fits = len(audit.rows) == len(audit.keys) == len(audit.answers) and audit.answers.ndim == 1 + labels.several
    if not (fits and np.isin(audit.answers, range(-1, len(audit.labels))).all()):
        raise ValueError("its audit does not fit its classes")
    return audit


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
    if (
        seen.dtype.kind != "i"
        or len(seen) < 1 + (parts["always"] is None)
        or not np.array_equal(seen, np.intersect1d(seen, range(len(classes))))
    ):
        raise ValueError("its classifier answers with classes that do not exist")
