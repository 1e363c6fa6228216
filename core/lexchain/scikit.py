"""scikit-learn's own estimators, by name."""

from functools import cache
from typing import Any

from lexchain.errors import LexchainError, unknown
from lexchain.spec import Spec, literal


@cache
def estimator_classes(role: str | None = None) -> dict[str, type]:
    from sklearn.utils import all_estimators

    return dict(all_estimators(role))


def build_estimator(spec: Spec, role: str | None = None, seed: int = 0) -> Any:
    """The unfitted estimator for a spec such as `SVC(C=2)`. `role` is `classifier`, `transformer` or None."""
    classes = estimator_classes(role)
    if spec.name not in classes:
        raise unknown(f"scikit-learn {role or 'estimator'}", spec.name, classes)
    if spec.arguments:
        raise LexchainError(f"Name each parameter in {spec}, as in {spec.name}(name=value).")

    def read(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(read, value))
        if not isinstance(value, Spec):
            return value
        is_word = value.is_bare and value.name not in estimator_classes()
        return literal(value.name) if is_word else build_estimator(value, seed=seed)

    parameters = {name: read(value) for name, value in spec.options.items()}
    valid = classes[spec.name]._get_param_names()  # type: ignore[attr-defined]
    for name in parameters.keys() - valid:
        raise unknown(f"parameter of {spec.name}", name, valid)
    if "random_state" in valid:
        parameters.setdefault("random_state", seed)
    try:
        estimator = classes[spec.name](**parameters)
        estimator._validate_params()
    except (TypeError, ValueError) as error:
        raise LexchainError(f"Cannot make {spec}: {error}") from error
    return estimator
