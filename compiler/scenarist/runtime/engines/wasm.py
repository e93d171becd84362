"""The default engine: the IR as WebAssembly, compiled to machine code by wasmtime and cached."""

import atexit
import ctypes
import platform
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from threading import Lock
from typing import Any, NamedTuple, TypeVar
from weakref import WeakSet

import wasmtime
from wasmtime import _ffi as c_api

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.guard import runnable
from scenarist.runtime.engines import Trap
from scenarist.runtime.engines.encoder import encoded
from scenarist.runtime.engines.warming import HOT, Known, Warming, is_wanted
from scenarist.support import cache as disk
from scenarist.support import limits
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError
from scenarist.support.nesting import with_room


class _Build(NamedTuple):
    optimizes: bool = True
    counts: bool = False
    # By wasmtime's baseline compiler, Winch, which is nine times as quick and makes slower code.
    is_rough: bool = False


_MODULES: dict[tuple[str, bool, _Build], wasmtime.Module] = {}
# The number of that compiler, and the size of the least code that is worth it.
_WINCH, _LONG_CODE = 2, 400_000
_MOST_MODULES, _MOST_ARGUMENTS, _FUEL = 16, 8, 2**62
_OPEN: WeakSet[Any] = WeakSet()
T = TypeVar("T")
M = TypeVar("M", wasmtime.Module, wasmtime.Module | None)
_COMPILING, _NOTING = Lock(), Lock()
# (store, function, arguments and then the result, room for those, trap) gives an error. All are addresses.
_call = ctypes.CFUNCTYPE(*[ctypes.c_void_p] * 6)(("wasmtime_func_call_unchecked", c_api.dll))


def _kept_at_exit(thing: T) -> T:
    with _NOTING:
        _OPEN.add(thing)
    return thing


@atexit.register
def _free_nothing() -> None:
    """Another thread may still be inside an engine, and wasmtime cannot free once its module is torn down."""
    with _NOTING:
        for thing in _OPEN:
            thing.close = lambda: None


@cache
def _has_few_addresses() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


@cache
def _runtime(build: _Build) -> wasmtime.Engine:
    config = wasmtime.Config()
    config.consume_fuel = build.counts
    config.cranelift_opt_level = "speed" if build.optimizes else "none"
    if build.is_rough:
        c_api.wasmtime_config_strategy_set(config.ptr(), _WINCH)
    if _has_few_addresses():
        # By default each memory takes 4 GB of addresses, which spares the code a check on every access.
        config.memory_reservation = config.memory_reservation_for_growth = 0
        config.memory_guard_size = 2**16
    return _kept_at_exit(wasmtime.Engine(config))


def _may_be_rough(game: Game) -> bool:
    """That compiler is complete on one kind of processor only, and its frames are too large for recursion."""
    is_fit = not (game.is_foreign or game.may_recur) and len(game.code) > _LONG_CODE
    return is_fit and platform.machine() in ("x86_64", "AMD64")


def _module(game: Game, build: _Build) -> wasmtime.Module:
    runtime = _runtime(build)
    # Honest code stops itself well before this, though the two counts differ.
    allowance = 5 * limits.MOST_WORK if game.is_foreign else 0
    key = ("machine code", game.fingerprint, allowance, build, platform.machine(), _has_few_addresses())
    if (saved := disk.read(key)) is not None:
        # wasmtime refuses code from another version of itself or another processor.
        with suppress(wasmtime.WasmtimeError):
            return wasmtime.Module.deserialize(runtime, saved)
    try:
        code = with_room(lambda: encoded(*runnable(game, allowance), game.layout.size))
        module = wasmtime.Module(runtime, code)
    except wasmtime.WasmtimeError:
        if not game.is_foreign:
            raise
        message, hint = "This compiled game's code cannot be run.", "Compile it again from its source."
        raise ScenarioError(Diagnostic("damaged", message, Place(game.title), hint)) from None
    disk.write(key, bytes(module.serialize()))
    return module


def _hot_module(game: Game, runtime: wasmtime.Engine, known: Known, may_make: bool) -> wasmtime.Module | None:
    key = ("hot code", known.name, platform.machine(), _has_few_addresses())
    if (saved := disk.read(key)) is not None:
        with suppress(wasmtime.WasmtimeError):
            return wasmtime.Module.deserialize(runtime, saved) if saved else None
    if not may_make:
        return None
    from scenarist.runtime.hot.specializing import specialized

    def code() -> bytes | None:
        functions = specialized(game, known.hints, known.constants)
        return encoded(functions, {"playouts": 0}, game.layout.size, True) if functions else None

    module = wasmtime.Module(runtime, written) if (written := with_room(code)) else None
    disk.write(key, bytes(module.serialize()) if module else b"")
    return module


def _remembered(key: tuple[str, bool, _Build], make: Callable[[], M]) -> wasmtime.Module | M:
    with _COMPILING:
        if key not in _MODULES:
            if (module := make()) is None:
                return module
            if len(_MODULES) == _MOST_MODULES:
                del _MODULES[next(iter(_MODULES))]
            _MODULES[key] = _kept_at_exit(module)
        return _MODULES[key]


class Wasm:
    def __init__(self, game: Game, counted: bool = False, is_brief: bool = False) -> None:
        """If its use `is_brief`, compiling quickly matters more than running quickly."""

        def made(build: _Build) -> tuple[_Build, wasmtime.Module]:
            return build, _remembered(
                (game.fingerprint, game.is_foreign, build), lambda: _module(game, build)
            )

        # Tests run each function a few times.
        usual = _Build(game.testing is None and not counted, counted)
        is_rough = is_brief and not counted and (game.fingerprint, False, usual) not in _MODULES
        try:
            build, module = made(_Build(False, False, True) if is_rough and _may_be_rough(game) else usual)
        except wasmtime.WasmtimeError:
            # It needs instructions that the oldest processors lack.
            build, module = made(usual)
        self._store = _kept_at_exit(wasmtime.Store(_runtime(build)))
        if counted:
            self._store.set_fuel(_FUEL)
        exported: Any = wasmtime.Instance(self._store, module, []).exports(self._store)
        self.memory = memoryview(exported["memory"].get_buffer_ptr(self._store)).cast("B")
        self._kept = {name: exported[str(place)]._func for place, name in enumerate(game.exports)}
        self._functions = {name: ctypes.addressof(function) for name, function in self._kept.items()}
        self._context = ctypes.cast(self._store._context(), ctypes.c_void_p).value
        # A value takes two words.
        self._values: Any = (ctypes.c_int64 * (2 * _MOST_ARGUMENTS))()
        self._trap = ctypes.c_void_p()
        self._rest = ctypes.addressof(self._values), _MOST_ARGUMENTS, ctypes.addressof(self._trap)
        self._game, self._shared = game, exported["memory"]
        self.warming = Warming(game, self.memory) if is_wanted(game) and build == _Build() else None

    def load_hot(self, known: Known, may_make: bool) -> bool:
        make = partial(_hot_module, self._game, _runtime(_Build()), known, may_make)
        if module := _remembered((known.name, False, _Build()), make):
            exported: Any = wasmtime.Instance(self._store, module, [self._shared]).exports(self._store)
            self._kept[HOT] = exported["0"]._func
            self._functions[HOT] = ctypes.addressof(self._kept[HOT])
        return module is not None

    @property
    def instructions(self) -> int:
        """How many it has run, if they are `counted`. Unlike the time, that is the same on every machine."""
        return _FUEL - self._store.get_fuel()

    def call(self, export: str, *arguments: int) -> int:
        if export == "playouts" and self.warming:
            return self.warming.play(self, *arguments)
        return self.call_directly(export, *arguments)

    def call_directly(self, export: str, *arguments: int) -> int:
        """Through the C interface: the Python one takes 20 times as long, to check what is always an i64."""
        self._values[: 2 * len(arguments) : 2], self._trap.value = arguments, None
        if error := _call(self._context, self._functions[export], *self._rest):
            raise wasmtime.WasmtimeError._from_ptr(ctypes.cast(error, ctypes.POINTER(c_api.wasmtime_error_t)))
        if trap := self._trap.value:
            raise Trap from wasmtime.Trap._from_ptr(ctypes.cast(trap, ctypes.POINTER(c_api.wasm_trap_t)))
        result: int = self._values[0]
        return result
