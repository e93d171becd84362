"""Listens, and runs the site until it is interrupted."""

from __future__ import annotations

import asyncio
import errno
import os
import socket
from collections.abc import Awaitable, Callable

import uvicorn

from scenarist.support.diagnostics import UsageError
from scenarist.web.app import Site
from scenarist.web.guard import is_every_address


def listen(host: str, port: int, is_as_before: bool = False) -> socket.socket:
    """`is_as_before` if nobody asked for this port, but the links of a resumed game have it."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as problem:
        code = getattr(problem, "errno", None)
        if code == errno.EADDRINUSE and is_as_before:
            message = (
                f"Port {port}, which is in this game's links, is in use. Is the game still being served? "
                "If not, give another with --port, and have the players change that number in their links."
            )
        elif code == errno.EADDRINUSE:
            message = f"Port {port} is in use. Give another with --port, or leave it out for any free one."
        elif code == errno.EACCES:
            message = f"You may not use port {port}. Give one above 1023 with --port."
        else:
            why = f" ({os.strerror(code)})" if code and code > 0 else ""
            message = f"'{host}' is not an address of this machine{why}. Try --host 127.0.0.1, or 0.0.0.0."
        raise UsageError(message) from None


def address(host: str, listener: socket.socket) -> str:
    name = socket.gethostname() if is_every_address(host) else host
    return f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"


class _Server(uvicorn.Server):
    def __init__(self, site: Site) -> None:
        # There is no access log, since every path holds a seat's key.
        config = uvicorn.Config(
            site.app, lifespan="off", ws="none", log_level="error", access_log=False, server_header=False
        )
        super().__init__(config)
        self._site = site

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._site.close()
        await super().shutdown(sockets)


def run(site: Site, listener: socket.socket, beside: Callable[[], Awaitable[None]] | None = None) -> None:
    async def play() -> None:
        await site.open()
        await (beside() if beside else asyncio.Event().wait())

    async def serve() -> None:
        jobs = [play(), _Server(site).serve([listener])]
        ended, _ = await asyncio.wait(map(asyncio.ensure_future, jobs), return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()

    try:
        asyncio.run(serve())
    finally:
        site.worker.stop()
        site.worker.wait()
