"""A compiler, linter and engine for tabletop game scenarios written as text.

The names in `__all__`, `scenarist.pettingzoo` and the command line are public. Other modules are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Diagnostic",
    "Game",
    "GameError",
    "Result",
    "Simulation",
    "State",
    "View",
    "lint",
    "load",
    "simulate",
]

if TYPE_CHECKING:
    from scenarist.api import (
        Diagnostic,
        Game,
        GameError,
        Result,
        Simulation,
        State,
        View,
        lint,
        load,
        simulate,
    )


def __getattr__(name: str) -> object:
    """Loads the API when it is first used, so that the command line does not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'scenarist' has no attribute '{name}'")
    return getattr(import_module("scenarist.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
