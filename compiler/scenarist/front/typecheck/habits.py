"""Hints for names that newcomers bring from English or from another language."""

import re

_COUNT = "Write count(...) for how many there are."
_DICE = "Write roll(d6) for a die, or random(...) for one of several things."

_NAMES = {
    "true": "Write 'yes'.",
    "false": "Write 'no'.",
    **dict.fromkeys(("null", "nil"), "Write 'none'."),
    "continue": "Write 'skip' to go on to the loop's next round.",
}
_CALLS = {
    **dict.fromkeys(("len", "length", "size"), _COUNT),
    **dict.fromkeys(("rand", "randint", "die", "dice"), _DICE),
    "print": 'Write: log "text"',
    "range": "Write a range as 1..6.",
    **{
        word: f"'{word}' takes no brackets. Put a space after it, and leave them out."
        for word in ("shuffle", "show", "reveal", "conceal", "remove", "log")
    },
}
_TYPES = {
    **dict.fromkeys(("bool", "boolean"), "Write yes/no."),
    **dict.fromkeys(("int", "integer"), "Write a range such as 0..10, or 'number'."),
    **dict.fromkeys(("str", "string"), "Write 'text'."),
    "player": "The players are the rows of 'Side'.",
}


def for_name(name: str) -> str | None:
    if re.fullmatch(r"d[0-9]+", name):
        return f"To roll a die, write roll({name})."
    return _NAMES.get(name.lower())


def for_call(name: str) -> str | None:
    return _CALLS.get(name)


def for_type(name: str) -> str | None:
    return _TYPES.get(name.lower())


def for_field_of_many(things: str, field: str) -> str:
    if field in ("size", "length", "count"):
        return f"Write count({things}) for how many there are."
    return f"For each of them, write: one.{field} for one in {things}. Or pick one, as with first(...)."
