"""Two engines that run the IR and know nothing else. They hold the same memory at every pause."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from scenarist.runtime.engines.warming import Warming

ENGINES = ("wasm", "python")


class Trap(Exception):
    """The code stopped. If it met a `fault` step, the fault's slots say which."""


class Engine(Protocol):
    memory: memoryview

    @property
    def warming(self) -> Warming | None:
        """What brings in the hot code, if this engine has any."""

    def call(self, export: str, *arguments: int) -> int: ...
