"""Finds the names that a game's rules mention, directly or through values, procedures and constants."""

from collections.abc import Iterable

from scenarist.front.link.claims import Names
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Syntax

_CALLED_BY_THE_ENGINE = ("play", "settle", "may_pass", "decision_limit")
_IDLE_UNTIL_NAMED = ("value", "procedure", "const", "option")
_OUTSIDE_PLAY = ("check", "phrase", "script", "note")


def mentioned(declarations: Iterable[s.Declaration], names: Names) -> set[str]:
    """A local name or a text that is spelt like a declaration counts as a mention of it."""
    idle: dict[str | None, list[s.Declaration]] = {}
    pending: list[object] = list(_CALLED_BY_THE_ENGINE)
    for declared in declarations:
        if declared.kind in _IDLE_UNTIL_NAMED:
            idle.setdefault(declared.name, []).append(declared)
        elif declared.kind not in _OUTSIDE_PLAY:
            pending.append(declared)
    found = set()
    for part in pending:
        if isinstance(part, str):
            for known in names.meanings(part):
                found.add(known)
                pending += idle.pop(known, ())
        elif isinstance(part, Syntax):
            pending += [inner for key, inner in vars(part).items() if key != "kind" and key != "span"]
        elif type(part) is tuple:
            pending += part
        elif type(part) is dict:
            pending += part.values()
    return found
