"""The routes. Everything about a game is under a seat's link, and is worked out for that seat."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from scenarist.bots.mcts import Stopped
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.web import replies, requests
from scenarist.web.guard import Guard
from scenarist.web.table import Seat, Table
from scenarist.web.worker import Worker

T = TypeVar("T")
_PAGE = files("scenarist.web") / "page"
# Not from the system's table: that of Windows may call a script plain text, which no browser runs.
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_LONGEST_WAIT = 25
_LARGEST_REQUEST = 16_384
_NO_SEAT = "This link is not for a seat at this table. Ask whoever started the game for yours."


class Site:
    """An ASGI application. Only its worker touches the table."""

    def __init__(self, table: Table, host: str = "127.0.0.1") -> None:
        self.table, self._news, self._is_closing = table, asyncio.Event(), False
        self.worker = Worker(self._show_progress)
        self._shown: object = None
        routes = [
            Route("/seat/{key}/", self._page),
            Route("/seat/{key}/state", self._state),
            Route("/seat/{key}/{name:path}", self._request, methods=["GET", "POST"]),
            Route("/page/{name}", _part_of_page),
        ]
        handlers: dict[Any, Any] = {UsageError: _refused, ScenarioError: _refused, 404: _unknown}
        handlers |= {requests.Unknown: _unknown, requests.BadRequest: _bad, Stopped: _closing}
        site = Starlette(routes=routes, exception_handlers=handlers)
        self.app = Guard(GZipMiddleware(site, compresslevel=6), host)

    async def work(self, job: Callable[[], T], changes: bool = False, is_alone: bool = False) -> T:
        """Unless it `is_alone`, it may be done while a bot thinks."""

        def run() -> T:
            if self._is_closing:
                raise Stopped
            self.table.session.meanwhile = self.worker.meanwhile
            return job()

        self._loop = asyncio.get_running_loop()
        try:
            return await asyncio.wrap_future(self.worker.submit(run, is_alone))
        finally:
            if changes:
                self._shown = None
                self._wake()

    async def open(self) -> None:
        """Lets the bots make their first moves."""
        with suppress(Stopped):
            await self.work(lambda: self.table.session.go_on(), changes=True, is_alone=True)

    def _show_progress(self) -> None:
        moment = self.table.session.thinking, self.table.session.decisions
        if moment != self._shown and not self._is_closing:
            self._shown = moment
            self._loop.call_soon_threadsafe(self._wake)

    def close(self) -> None:
        """Lets go of the pages that wait for news, and stops the bots."""
        self._is_closing = True
        self.worker.stop()
        self._wake()

    def _wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def _seat(self, request: Request) -> Seat:
        try:
            return self.table.seat_with(request.path_params["key"])
        except KeyError:
            raise HTTPException(404) from None

    async def _page(self, request: Request) -> Response:
        self._seat(request)
        return Response((_PAGE / "index.html").read_bytes(), media_type="text/html")

    async def _state(self, request: Request) -> Response:
        """With `since`, a version that the page has, it waits until there is another."""
        with suppress(TimeoutError):
            deadline = asyncio.get_running_loop().time() + _LONGEST_WAIT
            while not self._is_closing:
                news = self._news
                state = await self._answer(request, "state")
                if state["version"] != request.query_params.get("since"):
                    return JSONResponse(state)
                async with asyncio.timeout_at(deadline):
                    await news.wait()
        return Response(status_code=503 if self._is_closing else 204)

    async def _request(self, request: Request) -> Response:
        self._seat(request)
        body = await _body(request) if request.method == "POST" else None
        return JSONResponse(await self._answer(request, request.path_params["name"], body))

    async def _answer(self, request: Request, name: str, body: bytes | None = None) -> replies.Json:
        return await self.work(
            lambda: requests.answer(self.table, self._seat(request), name, request.query_params, body),
            requests.changes(name),
        )


def _part_of_page(request: Request) -> Response:
    for part in _PAGE.iterdir():
        if part.name == request.path_params["name"] and (kind := _TYPES.get(part.name.rpartition(".")[2])):
            return Response(part.read_bytes(), media_type=kind)
    raise HTTPException(404)


async def _body(request: Request) -> bytes:
    body = b""
    with suppress(ClientDisconnect):
        async for chunk in request.stream():
            if len(body := body + chunk) > _LARGEST_REQUEST:
                raise HTTPException(413, "This request is too large.")
    return body


def _refused(_: Request, problem: UsageError | ScenarioError) -> Response:
    return Response(json.dumps(requests.refusal(problem)), 409, media_type="application/json")


def _bad(_: Request, problem: Exception) -> Response:
    return PlainTextResponse(str(problem), 400)


def _closing(_: Request, __: Exception) -> Response:
    return Response(status_code=503)


def _unknown(_: Request, __: Exception) -> Response:
    return PlainTextResponse(_NO_SEAT, 404)
