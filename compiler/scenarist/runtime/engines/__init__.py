"""Two engines that run the IR and know nothing else. They hold the same memory at every pause."""

from contextlib import AbstractContextManager
from typing import Protocol

ENGINES = ("wasm", "python")


class Trap(Exception):
    """The code stopped. If it met a `fault` step, the fault's slots say which."""


class HotCode(Protocol):
    """What a machine must tell whatever brings in the hot code."""

    def note_reset(self) -> None: ...

    def barred(self) -> AbstractContextManager[None]: ...


class Engine(Protocol):
    memory: memoryview

    @property
    def warming(self) -> HotCode | None: ...

    def call(self, export: str, *arguments: int) -> int: ...
