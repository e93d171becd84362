"""Every request of a seat's page, however it has come: to the server, or to an exported page's worker."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeGuard

from scenarist.runtime.narration import Answer
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.web import replies
from scenarist.web.replies import Json
from scenarist.web.table import Seat, Table

_Deed = Callable[[Table, Seat, str, list[Answer], list[Answer]], Json]
_QUESTIONS: dict[str, _Deed] = {
    "options": Table.options,
    "hint": lambda table, seat, token, *_: table.hint(seat, token),
    "why": lambda table, seat, token, parts, _: table.why(seat, token, " ".join(map(str, parts))),
}
_MOVES: dict[str, _Deed] = {
    "choose": Table.choose,
    "undo": lambda table, seat, token, *_: table.undo(seat, token),
    "auto": lambda table, seat, token, *_: table.auto(seat, token),
}


class Unknown(Exception):
    """No request has this name."""


class BadRequest(Exception):
    """The body is not one that a page sends."""


def changes(name: str) -> bool:
    return name in _MOVES


def answer(table: Table, seat: Seat, name: str, query: Mapping[str, str], body: bytes | None) -> Json:
    """`name` is the path under the seat's link. Only what is posted has a body."""
    if body is not None:
        if deed := _QUESTIONS.get(name) or _MOVES.get(name):
            return deed(table, seat, *_order(body))
    elif name == "state":
        return table.state(seat)
    elif name == "rules":
        return replies.rules(table.session.game, table.session.rules(seat))
    elif step := re.fullmatch(r"review/([0-9]{1,18})", name):
        return table.review(seat, int(step[1]), "all" in query, "decision" in query)
    elif end := re.fullmatch(r"log/([0-9]{1,18})", name):
        return table.log(seat, int(end[1]), "all" in query)
    raise Unknown(name)


def _order(body: bytes) -> tuple[str, list[Answer], list[Answer]]:
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"token": str(token), **rest}:
                parts, along = rest.get("parts", []), rest.get("along", [])
                if _are_parts(parts) and _are_parts(along) and (len(parts) > 1 or not along):
                    return token, parts, along
    raise BadRequest('Send JSON like {"token": "...", "parts": [...]}.')


def _are_parts(given: object) -> TypeGuard[list[Answer]]:
    return isinstance(given, list) and all(part is None or isinstance(part, str | int) for part in given)


def refusal(problem: UsageError | ScenarioError) -> Json:
    if isinstance(problem, UsageError):
        return {"refusal": str(problem)}
    found = replies.problem(problem.diagnostics[0])
    return {"refusal": f"The game has an error ({found['where']}): {found['message']}"}
