"""pydantic and numba each read every package's entry points once, and fail if one file is damaged."""

from contextlib import suppress


def spare_pydantic() -> None:
    """Call before the first pydantic model is defined."""
    with suppress(Exception):
        from pydantic.plugin._loader import get_plugins

        get_plugins()


def spare_numba() -> None:
    with suppress(Exception):
        from numba.core.entrypoints import init_all

        init_all()
