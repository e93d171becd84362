"""A compiler, linter and engine for tabletop game scenarios written as text.

The names in `__all__`, `scenarist.pettingzoo` and the command line are public. Other modules are not.
"""

import sys
from importlib import import_module
from types import ModuleType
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


class _Package(ModuleType):
    """Loads the API when it is first used, so that the command line does not pay for it."""

    def __getattr__(self, name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'scenarist' has no attribute '{name}'")
        return getattr(import_module("scenarist.api"), name)

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the subpackage `lint` must not hide the function.
        if name not in __all__ or not isinstance(value, ModuleType):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *__all__})


sys.modules[__name__].__class__ = _Package
