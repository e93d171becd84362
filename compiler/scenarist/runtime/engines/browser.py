"""The engine of an exported page: Python runs on Pyodide, and the browser runs the game's WebAssembly.

The game's memory is a stretch of Python's own, so nothing fences it in. Only our own code may run so.
"""

from importlib import import_module

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.engines import Trap


class Browser:
    warming = None

    def __init__(self, game: Game) -> None:
        self.memory = memoryview(bytearray(game.layout.size))
        # The worker gives this module. It holds the code of the page's one game.
        self._call = import_module("game_in_browser").instantiate(self.memory)
        self._places = {name: place for place, name in enumerate(game.exports)}

    def call(self, export: str, *arguments: int) -> int:
        result = self._call(self._places[export], *arguments)
        if result is None:
            raise Trap
        return int(result)
