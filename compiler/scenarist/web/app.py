"""The routes. Everything about a game is under a seat's link, and is worked out for that seat."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from scenarist.runtime.narration import Answer
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.web import replies
from scenarist.web.guard import Guard
from scenarist.web.table import Seat, Table

T = TypeVar("T")
_PAGE = files("scenarist.web") / "page"
# Not from the system's table: that of Windows may call a script plain text, which no browser runs.
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_LONGEST_WAIT = 25
_LARGEST_REQUEST = 16_384
_NO_SEAT = "This link is not for a seat at this table. Ask whoever started the game for yours."


class Site:
    """An ASGI application. One request at a time works on the table, in a thread, since bots may be slow."""

    def __init__(self, table: Table, host: str = "127.0.0.1") -> None:
        self.table, self._turn, self._news, self._is_closing = table, asyncio.Lock(), asyncio.Event(), False
        routes = [
            Route("/seat/{key}/", self._page),
            Route("/seat/{key}/state", self._state),
            Route("/seat/{key}/rules", self._rules),
            Route("/seat/{key}/review/{step:int}", self._review),
            Route("/seat/{key}/{deed}", self._act, methods=["POST"]),
            Route("/page/{name}", _part_of_page),
        ]
        handlers: dict[Any, Any] = {UsageError: _refused, ScenarioError: _broken, 404: _unknown}
        self.app = Guard(Starlette(routes=routes, exception_handlers=handlers), host)

    async def work(self, job: Callable[[], T], changes: bool = False) -> T:
        async with self._turn:
            done = await run_in_threadpool(job)
        if changes:
            self._wake()
        return done

    def close(self) -> None:
        """Lets go of the pages that wait for news."""
        self._is_closing = True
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
                state = await self.work(lambda: self.table.state(self._seat(request)))
                if state["version"] != request.query_params.get("since"):
                    return JSONResponse(state)
                async with asyncio.timeout_at(deadline):
                    await news.wait()
        return Response(status_code=503 if self._is_closing else 204)

    async def _rules(self, request: Request) -> Response:
        self._seat(request)
        return JSONResponse(replies.rules(self.table.session.game))

    async def _review(self, request: Request) -> Response:
        step, sees_all = request.path_params["step"], "all" in request.query_params
        return JSONResponse(await self.work(lambda: self.table.review(self._seat(request), step, sees_all)))

    async def _act(self, request: Request) -> Response:
        self._seat(request)
        table, deed, (token, parts) = self.table, request.path_params["deed"], await _order(request)
        deeds: dict[str, Callable[[Seat], replies.Json]] = {
            "options": lambda seat: table.options(seat, token, parts),
            "hint": lambda seat: table.hint(seat, token),
            "why": lambda seat: table.why(seat, token, " ".join(map(str, parts))),
            "choose": lambda seat: table.choose(seat, token, parts),
            "undo": lambda seat: table.undo(seat, token),
            "auto": lambda seat: table.auto(seat, token),
        }
        if deed not in deeds:
            raise HTTPException(404)
        changes = deed not in ("options", "hint", "why")
        return JSONResponse(await self.work(lambda: deeds[deed](self._seat(request)), changes))


def _part_of_page(request: Request) -> Response:
    for part in _PAGE.iterdir():
        if part.name == request.path_params["name"] and (kind := _TYPES.get(part.name.rpartition(".")[2])):
            return Response(part.read_bytes(), media_type=kind)
    raise HTTPException(404)


async def _order(request: Request) -> tuple[str, list[Answer]]:
    body = b""
    with suppress(ClientDisconnect):
        async for chunk in request.stream():
            if len(body := body + chunk) > _LARGEST_REQUEST:
                raise HTTPException(413, "This request is too large.")
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"token": str(token), **rest} if isinstance(parts := rest.get("parts", []), list):
                if all(part is None or isinstance(part, str | int) for part in parts):
                    return token, parts
    raise HTTPException(400, 'Send JSON like {"token": "...", "parts": [...]}.')


def _refused(_: Request, refusal: UsageError) -> Response:
    return Response(json.dumps({"refusal": str(refusal)}), 409, media_type="application/json")


def _broken(_: Request, problem: ScenarioError) -> Response:
    found = replies.problem(problem.diagnostics[0])
    return JSONResponse({"refusal": f"The game has an error ({found['where']}): {found['message']}"}, 409)


def _unknown(_: Request, __: Exception) -> Response:
    return PlainTextResponse(_NO_SEAT, 404)
