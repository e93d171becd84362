"""Two engines that run the IR and know nothing else. They hold the same memory at every pause."""

from typing import Protocol

ENGINES = ("wasm", "python")


class Trap(Exception):
    """The code stopped. If it met a `fault` step, the fault's slots say which."""


class Engine(Protocol):
    memory: memoryview

    def call(self, export: str, *arguments: int) -> int: ...
