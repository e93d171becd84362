"""Finds the names that a game's rules mention, directly or through values, procedures and constants."""

from collections.abc import Iterable
from functools import lru_cache

from scenarist.front.link.claims import Names
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Syntax

_CALLED_BY_THE_ENGINE = ("play", "settle", "may_pass", "decision_limit")
_IDLE_UNTIL_NAMED = ("value", "procedure", "const", "option")
_OUTSIDE_PLAY = ("check", "phrase", "explanation", "script", "note")


def mentioned(declarations: Iterable[s.Declaration], names: Names) -> set[str]:
    """A local name or a text that is spelt like a declaration counts as a mention of it."""
    idle: dict[str | None, list[s.Declaration]] = {}
    pending = list(_CALLED_BY_THE_ENGINE)
    for declared in declarations:
        if declared.kind in _IDLE_UNTIL_NAMED:
            idle.setdefault(declared.name, []).append(declared)
        elif declared.kind not in _OUTSIDE_PLAY:
            pending += _words(declared)
    found = set()
    for word in pending:
        for known in names.meanings(word):
            found.add(known)
            for declared in idle.pop(known, ()):
                pending += _words(declared)
    return found


# A base game's declarations are the same for every scenario and set-up.
@lru_cache(maxsize=4096)
def _words(declared: s.Declaration) -> tuple[str, ...]:
    """Words that are spelt alike all stay, since what each means depends on where it stands."""
    parts: list[object] = [declared]
    for part in parts:
        if isinstance(part, Syntax):
            parts += [inner for key, inner in vars(part).items() if key != "kind" and key != "span"]
        elif type(part) is tuple:
            parts += part
        elif type(part) is dict:
            parts += part.values()
    return tuple(part for part in parts if isinstance(part, str))
