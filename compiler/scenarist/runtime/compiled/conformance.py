"""Holds JSON to one of our schemas. It knows only the keywords that those of stored files use.

What plays a compiled game needs no library, so this stands in for jsonschema. A test compares the two.
"""

import re
from collections.abc import Callable
from typing import Any

Trail = tuple[str | int, ...]
_TYPES = {
    "object": dict,
    "array": list,
    "string": str,
    "integer": int,
    "boolean": bool,
    "null": type(None),
}


def _is_among(value: Any, allowed: list[Any]) -> bool:
    return any(type(value) is type(one) and value == one for one in allowed)


# For each keyword, the one type that it bears on, if it has one, and its test.
_TESTS: dict[str, tuple[type | None, Callable[[Any, Any], object]]] = {
    "type": (None, lambda value, t: type(value) in map(_TYPES.get, [t] if isinstance(t, str) else t)),
    "const": (None, lambda value, only: _is_among(value, [only])),
    "enum": (None, _is_among),
    "minimum": (int, lambda value, least: value >= least),
    "maximum": (int, lambda value, most: value <= most),
    "minItems": (list, lambda value, least: len(value) >= least),
    "maxItems": (list, lambda value, most: len(value) <= most),
    "maxLength": (str, lambda value, most: len(value) <= most),
    "pattern": (str, lambda value, pattern: re.search(pattern, value)),
    "required": (dict, lambda value, keys: value.keys() >= set(keys)),
}
_WITHOUT_A_TEST = ("$schema", "$id", "title", "description", "properties", "additionalProperties", "items")


def flaw_in(value: Any, schema: dict[str, Any] | bool) -> Trail | None:
    """The keys that lead to a part that does not fit. A keyword that it lacks raises `KeyError`."""
    if isinstance(schema, bool):
        return None if schema else ()
    for keyword, wanted in schema.items():
        if keyword not in _WITHOUT_A_TEST:
            kind, fits = _TESTS[keyword]
            if kind in (None, type(value)) and not fits(value, wanted):
                return ()
    named, others = schema.get("properties", {}), schema.get("additionalProperties", True)
    parts: Any = ()
    if type(value) is dict:
        parts = ((key, part, named.get(key, others)) for key, part in value.items())
    elif type(value) is list and "items" in schema:
        if set(map(type, value)) == {int} and schema["items"].keys() <= {"type", "minimum", "maximum"}:
            # A save may hold millions of rolls. If the least and the greatest fit, all do.
            value = [min(value), max(value)]
        parts = ((place, part, schema["items"]) for place, part in enumerate(value))
    for key, part, inner in parts:
        if (flaw := flaw_in(part, inner)) is not None:
            return () if inner is False else (key, *flaw)
    return None
