"""Checks a compiled game from a file, in one pass, before any of it runs."""

import base64
import binascii
import json
from importlib.resources import files
from math import prod
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from scenarist.compiled.game import FORMAT
from scenarist.compiled.ir import BINARY, SIZES, UNARY
from scenarist.compiled.memory import HEADER_END, LOG_BYTES, QUEUE_ENTRIES, Tag
from scenarist.compiled.tally import Shape
from scenarist.diagnostics import Diagnostic, Place, ScenarioError, UsageError

_DEEPEST = 2000
_EXPORTS = {
    "describe": 4,
    "tally": 1,
    "start": 2,
    "resume": 1,
    "playouts": 5,
    "view": 2,
    "look": 2,
    "parameter": 4,
    "guess": 3,
    "search": 4,
    "conclude": 2,
    "edited": 2,
}


class _Flaw(Exception):
    pass


def damaged(path: Path, what: str, flaw: str) -> ScenarioError:
    hint = "Make one with 'scenarist compile'."
    if what == "saved game":
        hint = "The file is left as it is. Use another copy, or start anew with 'scenarist play'."
    return ScenarioError(
        Diagnostic("damaged", f"This is not a whole {what}: {flaw}.", Place(str(path)), hint)
    )


def parsed_json(path: Path, data: bytes, what: str) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise damaged(path, what, "it is not JSON") from None


def validate(path: Path, data: Any, schema_name: str) -> None:
    schema = json.loads(
        (files("scenarist.schemas") / f"{schema_name}.schema.json").read_text(encoding="utf-8")
    )
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is int and version > FORMAT:
        message = f"This file has format {version}, and this version of scenarist reads up to {FORMAT}."
        raise ScenarioError(Diagnostic("newer", message, Place(str(path)), "Install a newer scenarist."))
    if problem := next(Draft202012Validator(schema).iter_errors(data), None):
        part = next(iter(problem.absolute_path), None)
        raise damaged(
            path, schema["title"], f"its '{part}' is wrong" if part else "it does not have the right parts"
        )


def verified(path: Path, data: Any) -> dict[str, Any]:
    if isinstance(data, dict) and "decisions" in data:
        raise UsageError(f"'{path}' is a saved game. Open it with 'play --resume' or 'replay'.")
    validate(path, data, "game")
    try:
        _check_memory(data)
        _check_tables(data)
        _check_tally(data)
        _check_code(data)
    except (_Flaw, RecursionError) as flaw:
        raise damaged(
            path, "compiled game", f"its {flaw if isinstance(flaw, _Flaw) else 'code'} is wrong"
        ) from None
    game: dict[str, Any] = data
    return game


def _need(holds: object, part: str) -> None:
    if not holds:
        raise _Flaw(part)


def _is_index(value: Any, limit: int) -> bool:
    return type(value) is int and 0 <= value < limit


def _check_memory(data: dict[str, Any]) -> None:
    memory = data["memory"]
    marks = [HEADER_END, *(memory[key] for key in ("world", "world_end", "stack", "queue", "log", "size"))]
    _need(marks == sorted(marks) and all(type(mark) is int and mark % 8 == 0 for mark in marks), "memory")
    _need(memory["log"] - memory["queue"] >= 8 * QUEUE_ENTRIES, "memory")
    _need(memory["size"] - memory["log"] >= LOG_BYTES, "memory")
    for run in memory["data"]:
        _need(isinstance(run, list) and len(run) == 2 and isinstance(run[1], str), "data")
        try:
            length = len(base64.b64decode(run[1], validate=True))
        except (binascii.Error, ValueError):
            raise _Flaw("data") from None
        _need(_is_index(run[0], memory["stack"] - length + 1), "data")


def _check_tables(data: dict[str, Any]) -> None:
    tables, strings, stack = data["tables"], len(data["strings"]), data["memory"]["stack"]
    tags = {Tag.TEXT, Tag.NUMBER, Tag.TRUTH, *range(Tag.TABLES, Tag.TABLES + len(tables))}
    _need(all(isinstance(text, str) for text in data["strings"]), "text")
    for table in tables:
        _need(all(isinstance(name, str) for name in table["rows"] + table["titles"]), "list of tables")
        _need(
            len(table["rows"]) == len(table["titles"]) and table.get("in_play", 0) < stack, "list of tables"
        )
    sides = len(tables[0]["rows"])
    _need(
        len(data["players"]) == sides and all(_is_index(p, sides + 1) for p in data["players"]),
        "list of players",
    )
    for stored in data["fields"]:
        _need(
            stored["holds"] in tags and all(_is_index(a, len(tables)) for a in stored["axes"]),
            "list of fields",
        )
        cells = prod(len(tables[axis]["rows"]) + 1 for axis in stored["axes"])
        _need(stored["address"] + cells * stored["size"] <= stack, "list of fields")
    _need(
        all(p["options"] in tags for action in data["actions"] for p in action["parameters"]),
        "list of actions",
    )
    _need(all(choice["options"] in {*tags, Tag.ACTION} for choice in data["choices"]), "list of choices")
    for place in data["places"]:
        limits = [strings, 2**31, 2**31, 2**31, strings, strings]
        _need(
            isinstance(place, list) and len(place) == 6 and all(map(_is_index, place, limits)),
            "list of places",
        )
    for site in data["sites"]:
        _need(isinstance(site, list) and len(site) >= 4, "list of faults")
        limits = [strings, strings, strings, 2**31, *[len(data["places"])] * len(site)]
        _need(all(map(_is_index, site, limits)), "list of faults")


def _check_tally(data: dict[str, Any]) -> None:
    tally = data["tally"]
    _need(all(_is_index(count["table"], len(data["tables"])) for count in tally["counts"]), "tally")
    _need(all(_is_index(counter["place"], len(data["places"])) for counter in tally["counters"]), "tally")
    room = data["memory"]["stack"] - 8 * Shape.of(data).words
    _need(
        _is_index(tally["totals"], room + 1) and tally["totals"] > HEADER_END and tally["totals"] % 8 == 0,
        "tally",
    )


def _check_code(data: dict[str, Any]) -> None:
    functions, exports = data["functions"], data["exports"]
    _need(exports.keys() in ({"describe"}, _EXPORTS.keys()), "list of entry points")
    for name, number in exports.items():
        _need(_is_index(number, len(functions)), "list of entry points")
        _need(functions[number]["parameters"] == _EXPORTS[name], "list of entry points")
    for function in functions:
        counts = function["parameters"], function["locals"]
        _need(all(type(count) is int for count in counts) and counts[0] <= counts[1], "code")
        _Function(data, function["locals"]).steps(function["body"], {}, 0)


class _Function:
    def __init__(self, data: dict[str, Any], locals_: int) -> None:
        self._functions, self._sites, self._locals = data["functions"], len(data["sites"]), locals_

    def steps(self, nodes: Any, labels: dict[int, str], depth: int) -> None:
        _need(isinstance(nodes, list) and depth < _DEEPEST, "code")
        for node in nodes:
            values: list[Any] = []
            match node:
                case ["set", local, value] if _is_index(local, self._locals):
                    values = [value]
                case ["store", size, base, offset, value] if self._is_access(size, offset):
                    values = [base, value]
                case ["if", condition, body]:
                    values = [condition]
                    self.steps(body, labels, depth + 1)
                case ["block" | "loop" as kind, label, body] if (
                    _is_index(label, 2**31) and label and label not in labels
                ):
                    labels[label] = kind
                    self.steps(body, labels, depth + 1)
                    del labels[label]
                case ["break" | "again" as kind, label] if type(label) is int and label in labels:
                    _need(kind == "break" or labels[label] == "loop", "code")
                case ["fault", site, value] if _is_index(site, self._sites):
                    values = [value]
                case ["return", _] | ["clear", _, _] | ["copy", _, _, _]:
                    values = node[1:]
                case _:
                    raise _Flaw("code")
            for value in values:
                self._value(value, depth)

    @staticmethod
    def _is_access(size: Any, offset: Any) -> bool:
        return type(size) is int and size in SIZES and _is_index(offset, 2**31)

    def _value(self, node: Any, depth: int) -> None:
        _need(depth < _DEEPEST, "code")
        parts: list[Any]
        match node:
            case int() if type(node) is int and -(2**63) <= node < 2**63:
                parts = []
            case ["get", local] if _is_index(local, self._locals):
                parts = []
            case ["load", size, base, offset] if self._is_access(size, offset):
                parts = [base]
            case ["call", callee, *parts] if _is_index(callee, len(self._functions)):
                _need(len(parts) == self._functions[callee]["parameters"], "code")
            case ["cond", _, _, _] | ["random", _, _]:
                parts = node[1:]
            case [str(sign), *parts] if len(parts) == (1 if sign in UNARY else 2 if sign in BINARY else -1):
                pass
            case _:
                raise _Flaw("code")
        for part in parts:
            self._value(part, depth + 1)
