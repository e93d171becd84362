"""Finds the names that a game's rules mention, directly or through values, procedures and constants."""

from collections.abc import Iterable, Iterator

from scenarist.front.syntax.nodes import Node, Record

_CALLED_BY_THE_ENGINE = ("play", "settle", "may_pass", "decision_limit")
_IDLE_UNTIL_NAMED = ("value", "procedure", "const", "option")
_OUTSIDE_PLAY = ("check", "phrase", "script", "note")


def mentioned(declarations: Iterable[Record]) -> set[str]:
    """A local name or a text that is spelt like a declaration counts as a mention of it."""
    idle: dict[str, list[Record]] = {}
    pending: list[object] = list(_CALLED_BY_THE_ENGINE)
    for declared in declarations:
        if declared["kind"] in _IDLE_UNTIL_NAMED:
            idle.setdefault(declared["name"], []).append(declared)
        elif declared["kind"] not in _OUTSIDE_PLAY:
            pending.append(declared)
    names = set()
    for name in _words(pending):
        names.add(name)
        pending += idle.pop(name, ())
    return names


def _words(pending: list[object]) -> Iterator[str]:
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            pending += part.parts
        elif isinstance(part, str):
            yield part
        elif isinstance(part, dict):
            pending += part.values()
        elif isinstance(part, list | tuple):
            pending += part
