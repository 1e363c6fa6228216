"""Plugins and their state as JSON and arrays. Only a closed list of types is written or read."""

import logging
import math
from pathlib import PurePath
from typing import Any

import numpy as np

from lexchain.contracts.against_rest import AgainstRest
from lexchain.contracts.join import Join
from lexchain.contracts.kinds import Plugin, is_state, name_of, option_values, state_of
from lexchain.contracts.spec import Spec, parse
from lexchain.data.ngrams import Ngrams
from lexchain.data.strings import Vocabulary
from lexchain.data.weights import Weights
from lexchain.errors import PluginError
from lexchain.model.storage.archive import Archive, Member
from lexchain.model.storage.migrations import migrate_plugin
from lexchain.registry.registry import Registry
from lexchain.registry.sources import changes, sources_of

#: Types that take themselves apart with `to_parts`, and check what they are given in `from_parts`.
COMPOSITES: dict[str, Any] = {"vocabulary": Vocabulary, "ngrams": Ngrams, "weights": Weights}
#: Plugins that belong to the core, and so to no package's hooks.
CORE_PLUGINS: dict[str, type[Plugin]] = {"+": Join, "against the rest": AgainstRest}


class Encoder:
    """Turns a value into JSON, in which every object is `{tag: content}`, and collects the arrays."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.members: dict[str, Member] = {}
        self.packages: dict[str, str | None] = {}

    def encode(self, value: Any) -> Any:
        from scipy.sparse import issparse

        if isinstance(value, np.generic) and not isinstance(value, str):
            return {"scalar": self.encode(np.asarray(value))}
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if type(value) is list:
            return [self.encode(item) for item in value]
        if type(value) is tuple:
            return {"tuple": self.encode(list(value))}
        if type(value) is dict:
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if isinstance(value, np.ndarray):
            if value.dtype == object and value.ndim == 1:
                return {"objects": self.encode(value.tolist())}
            if not value.dtype.hasobject:
                return {"array": self._member(value, "npy")}
        if issparse(value):
            return {"sparse": self._sparse(value)}
        if isinstance(value, Spec):
            return {"spec": str(value)}
        if isinstance(value, Plugin):
            return {"plugin": self._plugin(value)}
        for tag, composite in COMPOSITES.items():
            if type(value) is composite:
                return {tag: self.fields(value.to_parts())}
        if type(value).__module__.startswith("sklearn."):
            from lexchain.model.storage.estimators import dump_estimator

            return {"sklearn": self._member(dump_estimator(value), "skops")}
        raise TypeError(f"a {type(value).__name__}")

    def fields(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.encode(value) for name, value in values.items()}

    def _member(self, member: Member, extension: str) -> str:
        name = f"{len(self.members)}.{extension}"
        self.members[name] = member
        return name

    def _sparse(self, value: Any) -> dict[str, Any]:
        from scipy.sparse import isspmatrix

        matrix = value.tocsr()
        indices = matrix.indices.astype(np.min_scalar_type(matrix.shape[1]))
        parts = self.fields({"data": matrix.data, "indices": indices, "indptr": matrix.indptr})
        return {"is_matrix": isspmatrix(value), "width": matrix.shape[1], **parts}

    def _plugin(self, plugin: Plugin) -> dict[str, Any]:
        name = next((name for name, known in CORE_PLUGINS.items() if known is type(plugin)), None)
        package = "lexchain"
        if name is None:
            entry = self.registry.entry_of(type(plugin))
            name, package = entry.name, entry.package
            self.packages[package] = entry.version
        # Every option is written, so that a later change of default cannot change the model.
        options = {k: str(v) if isinstance(v, PurePath) else v for k, v in option_values(plugin).items()}
        record = {"kind": plugin.kind, "name": name, "package": package, "state_version": plugin.state_version}
        record |= {"seed": plugin.seed, "measure": self.encode(vars(plugin).get("measure"))}
        # A loaded plugin keeps what it was trained with, so that saving it again hides no change.
        if sources := vars(plugin).get("_sources") or sources_of(plugin):
            record["sources"] = sources
        for part, values in (("options", options), ("state", state_of(plugin))):
            encoded = record[part] = {}
            for field, value in values.items():
                try:
                    encoded[field] = self.encode(value)
                except TypeError as error:
                    raise PluginError(
                        f"The {plugin.kind} {name_of(plugin)!r} cannot be saved: {field} holds {error}. Keep "
                        "arrays, sparse matrices, JSON values, a Vocabulary, plugins or scikit-learn estimators."
                    ) from error
        return record


class Decoder:
    def __init__(self, registry: Registry, archive: Archive) -> None:
        self.registry = registry
        self.archive = archive
        self._compared: set[type] = set()

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        match tag:
            case "scalar":
                return self.decode(content)[()]
            case "float":
                return float(content)
            case "tuple":
                return tuple(self.decode(content))
            case "dict":
                return dict(self.decode(content))
            case "objects":
                return np.fromiter(self.decode(content), object)
            case "array":
                return self.archive.array(content)
            case "sparse":
                return _sparse(self.fields(content))
            case "spec":
                return parse(content)
            case "plugin":
                return self._plugin(content)
            case "sklearn":
                from lexchain.model.storage.estimators import load_estimator

                return load_estimator(self.archive.read(content))
        return COMPOSITES[tag].from_parts(**self.fields(content))

    def fields(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(value) for name, value in values.items()}

    def _plugin(self, record: dict[str, Any]) -> Plugin:
        kind, name, package = record["kind"], record["name"], record["package"]
        plugin_class = CORE_PLUGINS.get(name) or self.registry.saved_class(kind, name, package, "sources" in record)
        options, state = self.fields(record["options"]), self.fields(record["state"])
        migrate_plugin(plugin_class, record, options, state)
        plugin = plugin_class(**options)
        if not all(map(is_state, state)):
            raise ValueError(f"{name} has attributes that are not state")
        vars(plugin).update(state, seed=int(record["seed"]), _registered=(name, package))
        if record["measure"] is not None:
            vars(plugin)["measure"] = self.decode(record["measure"])
        if "sources" in record:
            vars(plugin)["_sources"] = record["sources"]
            self._notice_changes(plugin, record["sources"])
        return plugin

    def _notice_changes(self, plugin: Plugin, saved: dict[str, str]) -> None:
        if type(plugin) not in self._compared and (changed := changes(saved, sources_of(plugin))):
            logging.getLogger("lexchain").warning(
                f"The {plugin.kind} {name_of(plugin)!r} is not what this model was trained with: {'; '.join(changed)}. "
                "Its answers may differ, and a promise made before may not hold. Go back, or train the model again."
            )
        self._compared.add(type(plugin))


def _sparse(parts: dict[str, Any]) -> Any:
    from scipy import sparse

    indptr = parts["indptr"]
    if indptr.dtype.kind != "i" or indptr[0] != 0 or (np.diff(indptr) < 0).any():
        raise ValueError("a sparse matrix has rows out of order")
    compressed = sparse.csr_matrix if parts["is_matrix"] else sparse.csr_array
    indices = parts["indices"].astype(indptr.dtype)
    matrix = compressed((parts["data"], indices, indptr), shape=(len(indptr) - 1, parts["width"]))
    matrix.check_format(full_check=True)
    return matrix
