"""Holds JSON to one of our schemas. It knows only the keywords that those use.

What plays a compiled game needs no library, and jsonschema is slow to load, so this stands in for it wherever
no message has to be made. Tests compare the two.
"""

import json
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

Trail = tuple[str | int, ...]
Schema = dict[str, Any]
_TYPES = {
    "object": dict,
    "array": list,
    "string": str,
    "integer": int,
    "boolean": bool,
    "null": type(None),
}


@cache
def schema_file(name: str) -> Schema:
    schema: Schema = json.loads((files("scenarist.schemas") / name).read_text(encoding="utf-8"))
    return schema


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
    "minLength": (str, lambda value, least: len(value) >= least),
    "maxLength": (str, lambda value, most: len(value) <= most),
    "pattern": (str, lambda value, pattern: re.search(pattern, value)),
    "required": (dict, lambda value, keys: value.keys() >= set(keys)),
}
_WITHOUT_A_TEST = {"$schema", "$id", "$defs", "title", "description", "then", "else"}
_WITHOUT_A_TEST |= {"properties", "additionalProperties", "items"}


def flaw_in(value: Any, schema: Schema | bool, home: str = "") -> Trail | None:
    """The keys that lead to a part that does not fit. A keyword that it lacks raises `KeyError`.

    `home` is the file that the schema stands in, for its references.
    """
    if isinstance(schema, bool):
        return None if schema else ()
    if not all(_meets(value, keyword, schema, home) for keyword in schema if keyword not in _WITHOUT_A_TEST):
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
        if (flaw := flaw_in(part, inner, home)) is not None:
            return () if inner is False else (key, *flaw)
    return None


def _meets(value: Any, keyword: str, schema: Schema, home: str) -> object:
    wanted = schema[keyword]
    if keyword in _TESTS:
        kind, test = _TESTS[keyword]
        return kind not in (None, type(value)) or test(value, wanted)

    def fits(inner: Schema | bool) -> bool:
        return flaw_in(value, inner, home) is None

    match keyword:
        case "$ref":
            file, _, name = wanted.partition("#/$defs/")
            whole = schema_file(file or home)
            return flaw_in(value, whole["$defs"][name] if name else whole, file or home) is None
        case "allOf" | "anyOf":
            return (all if keyword == "allOf" else any)(map(fits, wanted))
        case "not":
            return not fits(wanted)
        case "if":
            return fits(schema.get("then" if fits(wanted) else "else", True))
        case "dependentSchemas":
            return type(value) is not dict or all(fits(wanted[key]) for key in wanted if key in value)
    raise KeyError(keyword)
