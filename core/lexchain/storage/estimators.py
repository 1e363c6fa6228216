"""scikit-learn's own estimators in a model file, through skops and never pickle."""

from typing import Any

import skops.io

TRUSTED = ["sklearn.tree._tree.Tree"]


def dump_estimator(estimator: Any) -> bytes:
    return bytes(skops.io.dumps(estimator))


def load_estimator(data: bytes) -> Any:
    return skops.io.loads(data, trusted=TRUSTED)
