"""Two engines that run the IR and know nothing else. They hold the same memory at every pause."""

from typing import Protocol

from scenarist.runtime.compiled.game import Game

ENGINES = ("wasm", "python")


class Trap(Exception):
    """The code stopped. If it met a `fault` step, the fault's slots say which."""


class Engine(Protocol):
    memory: memoryview

    def call(self, export: str, *arguments: int) -> int: ...


def start_engine(game: Game, name: str) -> Engine:
    if name == "python":
        from scenarist.runtime.engines.interpreter import Interpreter

        return Interpreter(game)
    from scenarist.runtime.engines.wasm import Wasm

    return Wasm(game)
