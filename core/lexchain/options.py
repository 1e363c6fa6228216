"""A plugin's typed fields, read as its options."""

from dataclasses import MISSING, dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, get_origin, get_type_hints

from lexchain.errors import LexchainError
from lexchain.spec import Spec, Sum, literal, render


@dataclass(frozen=True)
class Option:
    name: str
    annotation: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is MISSING

    @cached_property
    def _adapter(self) -> Any:
        from pydantic import ConfigDict, TypeAdapter

        config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
        return TypeAdapter(tuple[self.annotation], config=config)  # type: ignore[name-defined]

    def validate(self, value: Any, owner: str) -> Any:
        """The value in the option's type. A bare word is tried as a number or constant, then as text."""
        from pydantic import ValidationError

        if self.annotation is Spec:
            if not isinstance(value, Spec):
                raise LexchainError(f"Option {self.name} of {owner} takes a name, as in Name(option=1).")
            return value
        problem = ""
        for read in (literal, str):
            try:
                return self._adapter.validate_python((plain(value, read),))[0]
            except ValidationError as error:
                problem = problem or error.errors()[0]["msg"]
        shown = render(value) if isinstance(value, Spec | Sum) else repr(plain(value, str))
        raise LexchainError(f"Option {self.name} of {owner} cannot be {shown}. {problem}.")


def plain(value: Any, read: Any = literal) -> Any:
    """The value with every bare word in it read by `read`."""
    if isinstance(value, list):
        return [plain(item, read) for item in value]
    return read(value.name) if isinstance(value, Spec) and value.is_bare else value


@cache
def options_of(plugin_class: type) -> dict[str, Option]:
    """The annotated fields, but for class variables, private names and state."""
    return {
        name: Option(name, annotation, getattr(plugin_class, name, MISSING))
        for name, annotation in get_type_hints(plugin_class, include_extras=True).items()
        if name == name.strip("_") and ClassVar not in (annotation, get_origin(annotation))
    }
