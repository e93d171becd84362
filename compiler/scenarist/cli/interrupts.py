"""Makes Ctrl-C work while the main thread is inside wasmtime, where Python cannot see a signal."""

import os
import signal
import socket
import sys
import time
from threading import Thread, main_thread

_PATIENCE_SECONDS = 0.5
_CALLERS_OF_WASMTIME = ("wasmtime", "scenarist.runtime.engines.wasm")


def watch() -> None:
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.fileno(), warn_on_full_buffer=False)
    Thread(target=_listen, args=(heard, told), daemon=True).start()


def _listen(heard: socket.socket, kept_open: socket.socket) -> None:
    while signals := heard.recv(64):
        if signal.SIGINT not in signals:
            continue
        before = sys._current_frames().get(main_thread().ident or 0)
        if before and before.f_globals.get("__name__", "").startswith(_CALLERS_OF_WASMTIME):
            time.sleep(_PATIENCE_SECONDS)
            if sys._current_frames().get(main_thread().ident or 0) is before:
                os._exit(130)
