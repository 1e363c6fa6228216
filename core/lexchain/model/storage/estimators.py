"""scikit-learn's own estimators in a model file, through skops and never pickle.

skops checks types and not contents, so what scikit-learn follows without a check is checked here.
"""

import io
import zipfile
from typing import Any

import numpy as np
import skops.io
from scipy.sparse import issparse
from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.svm._base import BaseLibSVM
from sklearn.tree._tree import Tree

#: Trusted besides skops's own list, which holds scikit-learn's public estimators and numpy's types.
TRUSTED = [
    "numpy.dtype",
    *(f"scipy.sparse._{form}.{form}_{kind}" for form in ("csr", "csc") for kind in ("array", "matrix")),
    *(f"sklearn.gaussian_process.kernels.{name}" for name in ("ConstantKernel", "Product", "RBF")),
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.multiclass._ConstantPredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    *(f"sklearn.feature_selection._univariate_selection.{name}" for name in ("chi2", "f_classif")),
]


def dump_estimator(estimator: Any) -> bytes:
    """Raises TypeError for an estimator that `load_estimator` would refuse."""
    data = bytes(skops.io.dumps(estimator))
    if untrusted := set(skops.io.get_untrusted_types(data=data)) - set(TRUSTED):
        raise TypeError(f"a {type(estimator).__name__} with {', '.join(sorted(untrusted))} in it")
    try:
        _check(estimator, None, set())
    except ValueError as error:
        raise TypeError(f"a {type(estimator).__name__} in which {error}") from error
    return data


def load_estimator(data: bytes) -> Any:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > len(data):
            raise ValueError("an estimator is compressed, so its size is unknown")
    estimator = skops.io.loads(data, trusted=TRUSTED)
    _check(estimator, None, set())
    return estimator


def _check(value: Any, width: int | None, seen: set[tuple[int, int | None]]) -> None:
    """Check everything that `value` holds. `width` is the number of columns that it is sure to be given."""
    if isinstance(value, str | int | float | type) or (id(value), width) in seen:
        return
    seen.add((id(value), width))
    parts: Any = ()
    if isinstance(value, Tree):
        _check_tree(value.children_left, value.children_right, value.feature, value.children_left == -1, width)
        _require(value.node_count == value.capacity and value.n_features == width, "a tree has the wrong size")
    elif isinstance(value, TreePredictor):
        nodes = value.nodes
        _check_tree(nodes["left"], nodes["right"], nodes["feature_idx"], nodes["is_leaf"] != 0, width)
        _require(not nodes["is_categorical"].any(), "a tree splits on categories")
    elif issparse(value):
        if hasattr(value, "check_format"):
            _require((np.diff(value.indptr) >= 0).all(), "a sparse matrix has rows out of order")
            value.check_format(full_check=True)
    elif isinstance(value, np.ndarray):
        parts = value.flat if value.dtype.hasobject else ()
    elif isinstance(value, dict | list | tuple | set):
        parts = value.values() if isinstance(value, dict) else value
    elif hasattr(value, "__dict__") and type(value).__module__.startswith("sklearn."):
        _check_settings(value)
        parts = vars(value).values()
        width = vars(value).get("n_features_in_")
        # A forest hands its columns to its trees unchecked. Other containers let their members check.
        for tree in np.ravel(vars(value).get("estimators_", ())) if hasattr(value, "apply") else ():
            _require(getattr(tree, "n_features_in_", None) == width, "a forest's trees have other columns")
    for part in parts:
        _check(part, width, seen)


def _check_tree(left: np.ndarray, right: np.ndarray, column: np.ndarray, leaf: np.ndarray, width: Any) -> None:
    inner = np.flatnonzero(~leaf)
    leads_down = all(((side[inner] > inner) & (side[inner] < len(leaf))).all() for side in (left, right))
    _require(len(leaf) > 0 and leads_down, "a tree's branch leads nowhere")
    has_columns = isinstance(width, int) and ((column[inner] >= 0) & (column[inner] < width)).all()
    _require(has_columns, "a tree reads a column that does not exist")


def _check_settings(estimator: Any) -> None:
    settings = vars(estimator)
    _require(not any(callable(getattr(type(estimator), name, None)) for name in settings), "a method is replaced")
    _require(settings.get("input", "content") == "content" and not settings.get("memory"), "files are read")
    if isinstance(estimator, BaseLibSVM) and "support_" in settings:
        classes, vectors = len(estimator._n_support), len(estimator.support_)
        pairs = classes * (classes - 1) // 2
        _require(
            estimator.kernel != "precomputed"
            and (estimator._n_support >= 0).all()
            and estimator._n_support.sum() == vectors
            and len(estimator.classes_) == classes
            and estimator.support_vectors_.shape == (vectors, estimator.n_features_in_)
            and estimator._dual_coef_.shape == (classes - 1, vectors)
            and estimator._dual_coef_.size == (classes - 1) * vectors
            and estimator._intercept_.shape == (pairs,)
            and len(estimator._probA) == len(estimator._probB) in (0, pairs),
            "the support vectors do not fit together",
        )
    if isinstance(estimator, KNeighborsClassifier | RadiusNeighborsClassifier) and "_y" in settings:
        fits = estimator._y.shape == (estimator._fit_X.shape[0],) == (estimator.n_samples_fit_,)
        _require(fits and np.isin(estimator._y, range(len(estimator.classes_))).all(), "neighbours lack labels")


def _require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
