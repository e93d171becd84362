"""The default engine: the IR as WebAssembly, compiled to machine code by wasmtime and cached."""

import atexit
import platform
from contextlib import suppress
from functools import cache
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakSet

import wasmtime

from scenarist import cache as disk
from scenarist.compiled.game import Game
from scenarist.engines import Trap
from scenarist.engines.wat import module_text

_MODULES: dict[str, wasmtime.Module] = {}
_MOST_MODULES = 16
_OPEN: WeakSet[Any] = WeakSet()
T = TypeVar("T")
_COMPILING = Lock()


def _closed_at_exit(thing: T) -> T:
    """What wasmtime frees after its own module has been torn down prints a traceback."""
    _OPEN.add(thing)
    return thing


@atexit.register
def _close_all() -> None:
    for thing in list(_OPEN):
        thing.close()


@cache
def _runtime(optimize: bool) -> wasmtime.Engine:
    config = wasmtime.Config()
    config.cranelift_opt_level = "speed" if optimize else "none"
    return _closed_at_exit(wasmtime.Engine(config))


def _module(game: Game, runtime: wasmtime.Engine) -> wasmtime.Module:
    key = ("machine code", game.fingerprint, platform.machine(), wasmtime.__file__)
    if (saved := disk.read(key)) is not None:
        # wasmtime refuses code from another version of itself or another processor.
        with suppress(wasmtime.WasmtimeError):
            return wasmtime.Module.deserialize(runtime, saved)
    text = module_text(game.functions, game.data["exports"], game.data["memory"]["size"])
    module = wasmtime.Module(runtime, text)
    disk.write(key, bytes(module.serialize()))
    return module


class Wasm:
    def __init__(self, game: Game) -> None:
        with _COMPILING:
            # Tests run each function a few times, so compiling quickly matters more.
            runtime = _runtime(optimize="testing" not in game.data)
            if game.fingerprint not in _MODULES:
                if len(_MODULES) == _MOST_MODULES:
                    del _MODULES[next(iter(_MODULES))]
                _MODULES[game.fingerprint] = _closed_at_exit(_module(game, runtime))
            module = _MODULES[game.fingerprint]
        self._store = _closed_at_exit(wasmtime.Store(runtime))
        exported: Any = wasmtime.Instance(self._store, module, []).exports(self._store)
        self._functions = {name: exported[f"f{number}"] for name, number in game.data["exports"].items()}
        self.memory = memoryview(exported["memory"].get_buffer_ptr(self._store)).cast("B")

    def call(self, export: str, *arguments: int) -> int:
        try:
            return int(self._functions[export](self._store, *arguments))
        except wasmtime.Trap as problem:
            raise Trap from problem
