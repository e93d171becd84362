"""Turns JSON's dicts and lists into typed records, and back. It checks nothing: `verify` does."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

Reader = Callable[[Any], Any]


def plain(value: object) -> Any:
    """A field that is None by default is left out while it is."""
    if isinstance(value, tuple):
        if not hasattr(value, "_asdict"):
            return [part if type(part) in (int, str) else plain(part) for part in value]
        optional = getattr(value, "_field_defaults", ())
        value = {
            key: part for key, part in value._asdict().items() if part is not None or key not in optional
        }
    return {key: plain(part) for key, part in value.items()} if isinstance(value, dict) else value


@cache
def reader(kind: Any) -> Reader:
    parts = [part for part in get_args(kind) if part not in (..., type(None))]
    if hasattr(kind, "_fields") or is_dataclass(kind):
        readers = {key: reader(hint) for key, hint in get_type_hints(kind).items()}

        def record(data: Any) -> Any:
            named = data._asdict() if isinstance(data, kind) else data
            return kind(**{key: readers[key](part) for key, part in named.items()})

        return record
    if get_origin(kind) is Mapping:
        each = reader(parts[1])
        return lambda data: {str(key): each(part) for key, part in data.items()}
    if get_origin(kind) is tuple:
        each = reader(parts[0]) if len(parts) == 1 else _scalar
        return lambda data: tuple(map(each, data))
    if len(parts) == 1 and type(None) in get_args(kind):
        each = reader(parts[0])
        return lambda data: None if data is None else each(data)
    return _scalar


def _scalar(value: Any) -> Any:
    """A word of a source is a `str` that would drag its whole file into the cache."""
    return str(value) if isinstance(value, str) else value
