"""Checks a compiled game from a file, in one pass, before any of it runs."""

import base64
import binascii
import json
import re
from collections.abc import Mapping
from itertools import accumulate
from math import prod
from pathlib import Path
from typing import Any

from scenarist.runtime.compiled import stored_code
from scenarist.runtime.compiled.counters import TallyLayout
from scenarist.runtime.compiled.game import FORMAT, Game
from scenarist.runtime.compiled.memory import HEADER_END, IN_ORDER, LOG_BYTES, QUEUE_ENTRIES, Tag
from scenarist.runtime.compiled.tables import CompiledChoice, CompiledField, CompiledParameter, CompiledTable
from scenarist.runtime.compiled.upgrade import upgrade
from scenarist.support import limits
from scenarist.support.conformance import flaw_in, schema_file
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, UsageError
from scenarist.support.garbage import without_collecting
from scenarist.support.outputs import Kind, require_readable

# The files whose code this process has let in.
OPENED: list[Path] = []
_DEEPEST = 3000
_TEXT = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_STEEPNESS = {"[": 1, "{": 1, "]": -1, "}": -1}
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
    "count": 4,
    "answers": 4,
    "fill": 2,
}
# The host can do these itself, more slowly.
_OPTIONAL = {"count", "answers", "fill"}


class _Flaw(Exception):
    pass


def damaged(path: Path, what: str, flaw: str) -> ScenarioError:
    hint = "Make one with 'scenarist compile'."
    if what == "saved game":
        hint = "The file is left as it is. Use another copy, or start anew with 'scenarist play'."
    return ScenarioError(
        Diagnostic("damaged", f"This is not a whole {what}: {flaw}.", Place(str(path)), hint)
    )


@without_collecting()
def parsed_json(path: Path, data: bytes, what: str) -> Any:
    require_readable(path, Kind.COMPILED_GAME, data)
    try:
        return _loaded(data.decode(json.detect_encoding(data)))
    except (ValueError, RecursionError):
        raise damaged(path, what, "it is not JSON") from None


def _loaded(text: str) -> Any:
    # With the room for recursion that we give it, Python's parser would overflow the machine's stack.
    brackets = re.sub(r"[^][{}]+", "", _TEXT.sub("", text))
    if max(accumulate(map(_STEEPNESS.__getitem__, brackets)), default=0) > _DEEPEST:
        raise RecursionError
    # To a schema, 1.0 is an integer.
    data = json.loads(text, parse_float=lambda f: int(float(f)) if float(f).is_integer() else float(f))
    if re.search(r"\\u[dD][89a-fA-F]", text):
        # Half a surrogate pair could not be written to any page or file.
        json.dumps(data, ensure_ascii=False).encode()
    return data


def validate(path: Path, data: Any, schema_name: str) -> None:
    """Leaves it in today's format."""
    upgrade(data, schema_name)
    schema = schema_file(f"{schema_name}.schema.json")
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is int and version > FORMAT:
        message = f"This file has format {version}, and this version of scenarist reads up to {FORMAT}."
        raise ScenarioError(Diagnostic("newer", message, Place(str(path)), "Install a newer scenarist."))
    if (trail := flaw_in(data, schema)) is not None:
        flaw = f"its '{trail[0]}' is wrong" if trail else "it does not have the right parts"
        raise damaged(path, schema["title"], flaw)


def verified(path: Path, data: Any, folders: Mapping[str, str]) -> Game:
    if isinstance(data, dict) and "decisions" in data:
        raise UsageError(f"'{path}' is a saved game. Open it with 'play --resume' or 'replay'.")
    validate(path, data, "game")
    try:
        _check_lists(data)
        _check(game := Game.from_data(data, folders, is_foreign=True), data["functions"])
    except (_Flaw, stored_code.BadCode, RecursionError) as flaw:
        raise damaged(path, "compiled game", f"its {_part(flaw)} is wrong") from None
    OPENED[:] = [path]
    return game


def text_for_file(game: Game) -> str:
    """Its JSON, if that would be let in again."""
    try:
        if not game.is_foreign:
            _check(game, json.loads(game.code))
    except (_Flaw, stored_code.BadCode, RecursionError) as flaw:
        message = f"This game's {_part(flaw)} is too large to be kept in a file."
        hint = "Split long procedures and formulas, or use smaller tables."
        raise ScenarioError(Diagnostic("limit", message, Place(game.title), hint)) from None
    return game.to_json()


@without_collecting()
def _check(game: Game, functions: list[dict[str, Any]]) -> None:
    for check in (_check_memory, _check_tables, _check_tally, _check_plans, _check_formulas):
        check(game)
    _check_code(game, functions)


def _part(flaw: Exception) -> str:
    return str(flaw) if isinstance(flaw, _Flaw) else "code"


def _need(holds: object, part: str) -> None:
    if not holds:
        raise _Flaw(part)


def _is_index(value: Any, limit: int) -> bool:
    return type(value) is int and 0 <= value < limit


def _check_lists(data: dict[str, Any]) -> None:
    """The types in the long lists, which the schema leaves open."""

    def need_all(values: list[Any], kind: type, part: str) -> None:
        _need(all(type(value) is kind for value in values), part)

    need_all(data["strings"], str, "text")
    for table in data["tables"]:
        need_all(table["rows"] + table["titles"], str, "list of tables")
    for key, part in (("places", "list of places"), ("sites", "list of faults")):
        need_all(data[key], list, part)
        need_all([figure for entry in data[key] for figure in entry], int, part)
    runs = data["memory"]["data"]
    _need(all(type(run) is list and list(map(type, run)) == [int, str] for run in runs), "data")


def _check_memory(game: Game) -> None:
    memory = game.layout
    marks = [HEADER_END, memory.world, memory.world_end, memory.stack, memory.queue, memory.log, memory.size]
    _need(marks == sorted(marks) and all(mark % 8 == 0 for mark in marks), "memory")
    _need(memory.log - memory.queue >= 8 * QUEUE_ENTRIES, "memory")
    _need(memory.size - memory.log >= LOG_BYTES, "memory")
    _need(memory.size <= limits.LARGEST_MEMORY, "memory")
    _need(memory.queue - memory.stack >= 8, "memory")
    for run in memory.data:
        try:
            length = len(base64.b64decode(run[1], validate=True))
        except (binascii.Error, ValueError):
            raise _Flaw("data") from None
        _need(_is_index(run[0], memory.stack - length + 1), "data")


def _check_tables(game: Game) -> None:
    tables, strings, stack = game.tables, len(game.strings), game.layout.stack
    tags = {Tag.TEXT, Tag.NUMBER, Tag.TRUTH, *range(Tag.TABLES, Tag.TABLES + len(tables))}
    for table in tables:
        _need(len(table.rows) == len(table.titles), "list of tables")
        _need(len(table.rows) <= 2 * limits.MOST_ROWS, "list of tables")
        _need((table.in_play or 0) + len(table.rows) // 8 < stack, "list of tables")
    sides = len(tables[0].rows)
    _need(0 <= game.decision_limit < 2**31, "decision limit")
    _need(
        all(game.players[p - 1] == p for p in game.players if 0 < p <= len(game.players)),
        "list of players",
    )
    _need(len(set(tables[0].rows)) == sides, "list of players")
    values = 0
    _need(
        len(game.players) == sides and all(_is_index(p, sides + 1) for p in game.players),
        "list of players",
    )
    for stored in game.fields:
        _need(
            stored.holds in tags and all(_is_index(a, len(tables)) for a in stored.axes),
            "list of fields",
        )
        cells = prod(len(tables[axis].rows) + 1 for axis in stored.axes)
        _need(
            stored.address + cells * stored.size <= stack and _is_shaped(stored, tables),
            "list of fields",
        )
        values += cells * max(1, stored.size // 8)
    player = game.fields[0]
    _need((player.axes, player.shape, player.size) == ((0,), "one", 1), "list of fields")
    _need(values <= limits.MOST_CELLS, "list of fields")
    _need(all(_is_index(choice.place, len(game.places)) for choice in game.choices), "list of choices")
    _need(
        all(p.options in tags for action in game.actions for p in action.parameters),
        "list of actions",
    )
    _need(all(choice.options in {*tags, Tag.ACTION} for choice in game.choices), "list of choices")
    asked: list[CompiledChoice | CompiledParameter] = [
        *game.choices,
        *(parameter for action in game.actions for parameter in action.parameters),
    ]
    for picks in filter(None, (one.several for one in asked)):
        fits = HEADER_END - IN_ORDER <= picks.address <= game.layout.world - 8 - 4 * picks.room
        _need(fits and picks.address % 8 == 0, "list of choices")
    for place in game.places:
        bounds = [strings, 2**31, 2**31, 2**31, strings, strings]
        _need(
            len(place) == 6 and all(map(_is_index, place, bounds)),
            "list of places",
        )
    for site in game.sites:
        _need(len(site) >= 4, "list of faults")
        bounds = [strings, strings, strings, 2**31, *[len(game.places)] * len(site)]
        _need(all(map(_is_index, site, bounds)), "list of faults")


def _is_shaped(stored: CompiledField, tables: tuple[CompiledTable, ...]) -> bool:
    size = stored.size
    if stored.shape == "one":
        return size in (1, 2, 4)
    if stored.shape == "list":
        return size % 8 == 0 and stored.item_size > 0
    table = stored.holds - Tag.TABLES
    return bool(table >= 0 and size == 8 * (len(tables[table].rows) // 64 + 1))


def _check_formulas(game: Game) -> None:
    """They are only ever worked out by `why`, which takes nothing in them on trust."""
    try:
        _need(isinstance(_loaded("{}" if game.formulas is None else game.formulas), dict), "list of formulas")
    except ValueError:
        raise _Flaw("list of formulas") from None


def _check_tally(game: Game) -> None:
    tally = game.tally
    _need(all(_is_index(count.table, len(game.tables)) for count in tally.counts), "tally")
    _need(all(_is_index(counter.place, len(game.places)) for counter in tally.counters), "tally")
    _need(len(tally.figures) <= limits.MOST_FIELDS, "tally")
    _need(8 * TallyLayout.of(game).record_words <= LOG_BYTES // 4, "tally")
    last_scores = game.layout.world_end - 8 * len(game.sides)
    _need(game.scores is None or game.scores in range(HEADER_END, last_scores + 1, 8), "tally")
    room = game.layout.stack - 8 * TallyLayout.of(game).words
    _need(
        _is_index(tally.totals, room + 1) and tally.totals > HEADER_END and tally.totals % 8 == 0,
        "tally",
    )


def _check_plans(game: Game) -> None:
    if plans := game.plans:
        end = plans.weights + 4 * plans.slots * (len(game.sides) + 1)
        _need(plans.slots > 0 and game.layout.world_end <= plans.weights < end <= game.layout.stack, "bots")
        _need(game.layout.world_end <= plans.stamp <= game.layout.stack - 8 and plans.stamp % 8 == 0, "bots")
        for seats in plans.bots.values():
            _need(seats.keys() <= set(game.seats), "bots")
            entries = (entry for weights in seats.values() for entry in weights)
            _need(
                all(_is_index(slot, plans.slots) and abs(weight) < 2**31 for slot, weight in entries), "bots"
            )


def _check_code(game: Game, functions: list[dict[str, Any]]) -> None:
    exports = game.exports
    is_whole = _EXPORTS.keys() - _OPTIONAL <= exports.keys() <= _EXPORTS.keys()
    _need(is_whole or exports.keys() == {"describe"}, "list of entry points")
    for name, number in exports.items():
        _need(_is_index(number, len(functions)), "list of entry points")
        _need(functions[number]["parameters"] == _EXPORTS[name], "list of entry points")
    stored_code.read(functions, len(game.sites), limited=True)
