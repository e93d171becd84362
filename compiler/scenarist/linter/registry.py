"""Finds the checks and the codes."""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from types import ModuleType

from scenarist.linter import checks
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.support.diagnostics import Diagnostic

Check = Callable[[Context], Iterable[Diagnostic]]


def _modules(package: ModuleType) -> list[ModuleType]:
    return [import_module(f"{package.__name__}.{one.name}") for one in pkgutil.iter_modules(package.__path__)]


@cache
def all_checks() -> list[Check]:
    return [module.check for module in _modules(checks) if hasattr(module, "check")]


@cache
def all_codes() -> dict[str, Code]:
    found = {code for module in _modules(checks) for code in vars(module).values() if isinstance(code, Code)}
    codes = {code.name: code for code in sorted(found, key=lambda code: code.name)}
    assert len(codes) == len(found), "two codes have one name"
    return codes


def code_called(name: str) -> Code | None:
    """Each of a game's own checks has a code, `check-NAME`."""
    if not name.startswith("check-"):
        return all_codes().get(name)
    check = name.removeprefix("check-").replace("-", "_")
    why = f"""The game that you extend knows this about its own rules. Its hint says what to change.
        'scenarist info TARGET {check}' shows where the check is, and 'drop {check}' removes it."""
    return Code(name, "warning", f"This comes from a game's own 'check {check}'.", why, "", "")
