"""Reads the formulas of a compiled game back into the typed tree, for the evaluator.

They keep no more of a type than its table and its shape, and each span is just the text that it quotes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.types import (
    NOTHING,
    NUMBER,
    TEXT,
    TRUTH,
    ListOf,
    Number,
    Ref,
    SetOf,
    Table,
    Type,
    table_of,
)
from scenarist.runtime.compiled import written as w
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.support.diagnostics import SourceFile, Span
from scenarist.support.limits import LONGEST_LIST, MOST_ARGUMENTS

_PLAIN_TYPES: dict[int, Type] = {Tag.NUMBER: NUMBER, Tag.TRUTH: TRUTH, Tag.TEXT: TEXT}


def _quoting(text: str) -> Span:
    return Span(SourceFile("", text), 0, len(text))


_UNQUOTED = _quoting("")
_SOME_TABLE = Table("", _UNQUOTED, "table")
_UNKNOWN = Ref(_SOME_TABLE, optional=True)


class Hint(NamedTuple):
    """As `written.Explanation`."""

    on: str
    key: str
    unit: str
    needs: int
    parameters: tuple[m.Variable, ...]
    body: m.Block


class Decoded:
    def __init__(self, game: Game) -> None:
        self.written = w.written(game)
        self.tables = [
            Table(one.name, _UNQUOTED, "piece" if one.in_play is not None else "table") for one in game.tables
        ]
        self.fields = {
            one.name: m.Field(one.name, _UNQUOTED, None, (), self.type(one.holds, one.shape))
            for one in game.fields
        }
        self._definitions: dict[m.Routine, m.Definition] = {}
        self._grids: dict[str, Table] = {}
        self._procedures: dict[m.Routine, int] = {}
        self._paying: dict[m.Routine, m.Routine] = {}

    def type(self, tag: int, shape: str = "one") -> Type:
        one = Ref(self.tables[tag - Tag.TABLES], optional=True) if tag >= Tag.TABLES else _PLAIN_TYPES[tag]
        return one if shape == "one" else _many(one, True) if shape == "set" else ListOf(one, LONGEST_LIST)

    def tag(self, kind: Type | None) -> int:
        if table := table_of(kind):
            return Tag.TABLES + self.tables.index(table)
        element = kind.element if isinstance(kind, ListOf) else kind
        return next(tag for tag, plain in _PLAIN_TYPES.items() if plain == element)

    def grid(self, name: str) -> Table:
        if name not in self._grids:
            places = ((place.split(","), row) for place, row in self.written["grids"][name].items())
            points = {tuple(map(int, figures)): row for figures, row in places}
            self._grids[name] = Table(name, _UNQUOTED, "grid", points=points)
        return self._grids[name]

    def _routine(self, signature: w.Signature, result: Type | None) -> m.Routine:
        names = (m.Variable(p["name"], self.type(p["holds"], p["shape"])) for p in signature["parameters"])
        return m.Routine(signature["name"], _UNQUOTED, "value" if result else "action", tuple(names), result)

    @cached_property
    def _values(self) -> dict[m.Routine, w.Value]:
        return {
            self._routine(one, self.type(one["holds"], one["shape"])): one for one in self.written["values"]
        }

    @cached_property
    def values(self) -> list[m.Routine]:
        return list(self._values)

    @cached_property
    def actions(self) -> dict[m.Routine, m.Action]:
        found = {}
        for action in self.written["actions"]:
            routine = self._routine(action, None)
            reader = Reader(self, routine.parameters)
            self._definitions[routine] = m.Definition((), tuple(map(reader.clause, action["clauses"])))
            tests = (
                replace(reader.expression(one["holds"]), span=_quoting(one["text"]))
                for one in action["requires"]
            )
            windows = tuple(m.Window(name, _UNQUOTED) for name in action["windows"])
            domains = reader.expressions(action["domains"])
            saying = reader.expression(action.get("saying", ["constant", "", ""]), TEXT)
            found[routine] = m.Action(routine, domains, tuple(tests), windows, saying, False)
            if (number := action.get("paying")) is not None:
                self._paying[routine] = self.procedure(number, len(routine.parameters))
        return found

    def paying(self, action: m.Routine) -> m.Routine | None:
        return self._paying.get(action)

    @cached_property
    def hints(self) -> list[Hint]:
        found = []
        for one in self.written.get("explanations", []):
            names = tuple(m.Variable("", _UNKNOWN) for _ in range(min(one["needs"], MOST_ARGUMENTS)))
            body = Reader(self, names).block(one["body"])
            found.append(Hint(one["on"], one["key"], one["unit"], one["needs"], names, body))
        return found

    def procedure(self, number: int, parameters: int) -> m.Routine:
        names = tuple(m.Variable("", _UNKNOWN) for _ in range(parameters))
        self._procedures[routine := m.Routine("", _UNQUOTED, "procedure", names)] = number
        return routine

    def definition(self, routine: m.Routine) -> m.Definition:
        if routine in self._procedures and routine not in self._definitions:
            steps = self.written["procedures"][self._procedures[routine]]
            self._definitions[routine] = m.Definition(Reader(self, routine.parameters).block(steps))
        if routine not in self._definitions:
            value, reader = self._values[routine], Reader(self, routine.parameters)
            clauses = tuple(map(reader.clause, value["clauses"]))
            self._definitions[routine] = m.Definition(reader.block(value["body"]), clauses)
        return self._definitions[routine]


def _constant(held: object) -> m.Constant:
    return tuple(held) if isinstance(held, list) else cast(m.Constant, held or 0)


def _many(element: Type, is_set: object) -> Type:
    return SetOf(table_of(element) or _SOME_TABLE) if is_set else element


class Reader:
    """Reads formulas that share their local names."""

    def __init__(self, decoded: Decoded, parameters: Sequence[m.Variable] = ()) -> None:
        self._decoded = decoded
        self._slots = defaultdict[object, m.Variable](lambda: m.Variable("", _UNKNOWN), enumerate(parameters))

    def variable(self, slot: int) -> m.Variable:
        return self._slots[slot]

    def clause(self, clause: w.Clause) -> m.Clause:
        when, value = self.expression(clause["when"]), self._optional(clause["value"])
        return m.Clause(
            clause["kind"], clause["rule"], _quoting(clause["text"]), when, (), value, clause["despite"]
        )

    def _optional(self, formula: object) -> m.Expr | None:
        return None if formula is None else self.expression(formula)

    def expressions(self, formulas: Sequence[object], kind: Type = _UNKNOWN) -> tuple[m.Expr, ...]:
        return tuple(self.expression(formula, kind) for formula in formulas)

    def expression(self, formula: object, kind: Type = _UNKNOWN) -> m.Expr:
        """`kind` is what the formula around it says that it holds."""
        decoded, slots, read = self._decoded, self._slots, self.expression
        name, text, *operands = cast(w.Formula, formula)
        span = _quoting(str(text)) if text else _UNQUOTED
        match name, *operands:
            case "constant", int(held) | str(held):
                return m.Const(kind, span, held)
            case "constant", list(members):
                return m.Const(kind, span, tuple(map(int, members)))
            case "local", slot:
                return m.Local(kind, span, slots[slot])
            case "read", str(title), bool(lenient), list(indices):
                return m.Read(kind, span, decoded.fields[title], self.expressions(indices), lenient)
            case "and" | "or", left, right:
                return m.Binary(TRUTH, span, "and" if name == "and" else "or", read(left), read(right))
            case "binary", str(sign), int(tag), left, right:
                return m.Binary(
                    kind, span, cast(m.Operator, sign), *self.expressions([left, right], decoded.type(tag))
                )
            case "either", test, then, otherwise:
                return m.Conditional(kind, span, read(test), read(then, kind), read(otherwise, kind))
            case "convert", True, _, things:
                return m.Convert(_many(kind, True), span, read(things), "")
            case "convert", False, drops_none, things:
                return make.present_among(read(things, kind), kind) if drops_none else read(things, kind)
            case "everything", int(table):
                return m.Everything(SetOf(decoded.tables[table]), span, decoded.tables[table])
            case "query", slot, source, where, each, bool(flatten), is_set:
                tests = self._optional(where), self._optional(each)
                return m.Query(_many(kind, is_set), span, slots[slot], read(source), *tests, flatten)
            case "ranked", slot, source, list(ranks), bool(sort):
                return m.Ranked(kind, span, slots[slot], read(source), self.expressions(ranks), sort)
            case "search", here, step, start, steps, to, *limits:
                # Format 1 does not say what a step is.
                for holds in limits[3:]:
                    slots[step] = m.Variable("", decoded.type(cast(int, holds)))
                parts = read(start), read(steps), read(to)
                cost, within, goal = map(self._optional, limits[:3])
                return m.Search(kind, span, slots[here], slots[step], *parts, cost, within, goal)
            case "call", int(number), list(arguments):
                return m.Call(kind, span, decoded.values[number], self.expressions(arguments))
            case "run", int(number), list(arguments):
                return m.Call(
                    kind, span, decoded.procedure(number, len(arguments)), self.expressions(arguments)
                )
            case "supposing", list(steps), value:
                return m.Supposing(kind, span, (m.Section(span, self.block(steps)),), read(value, kind))
            case "new", int(table), dict(starts), list(given):
                # Each field is first given its start.
                fields = [
                    replace(decoded.fields[title], start=_constant(start)) for title, start in starts.items()
                ]
                values: list[m.Expr] = [m.Const(kind, span, stored.start or 0) for stored in fields]
                fields += [self._target(target) for target, _ in given]
                values += [read(value) for _, value in given]
                return m.New(kind, span, decoded.tables[table], tuple(fields), tuple(values))
            case "text" | "plain name", list(tags), list(parts):
                shown = tuple(read(part, decoded.type(tag)) for tag, part in zip(tags, parts, strict=True))
                return m.Builtin(TEXT, span, ops.BY_NAME[str(name)], shown)
            case "lookup", str(grid), *figures:
                found = m.Builtin(Ref(decoded.grid(grid), True), span, ops.LOOKUP, self.expressions(figures))
                return m.Builtin(kind, span, ops.CAST, (found,))
            case "in", int(tag), member, things:
                return m.Builtin(TRUTH, span, ops.IN, (read(member, decoded.type(tag)), read(things)))
            case "not" | "any" | "count" | "sees", *arguments:
                return m.Builtin(kind, span, ops.BY_NAME[str(name)], self.expressions(arguments))
            case "function", str(function), is_set, list(arguments):
                return m.Builtin(
                    _many(kind, is_set), span, ops.BY_NAME[function], self.expressions(arguments)
                )
        raise ValueError(formula)

    def _target(self, formula: object) -> m.Field:
        match formula:
            case [str(title), None]:
                return self._decoded.fields[title]
            case [str(title), [int(low), int(high), int(step)]]:
                return replace(self._decoded.fields[title], type=Number(low, high, step), clamped=True)
        raise ValueError(formula)

    def block(self, steps: Sequence[object]) -> m.Block:
        return tuple(map(self._step, steps))

    def _step(self, step: object) -> m.Statement:
        span, read = _UNQUOTED, self.expression
        match step:
            case ["set", slot, "=" | "+" | "-" as sign, is_set, value]:
                return m.Assign(
                    span, m.Local(_many(_UNKNOWN, is_set), span, self._slots[slot]), sign, read(value)
                )
            case ["if", test, list(then), list(otherwise)]:
                return m.If(span, read(test), self.block(then), self.block(otherwise))
            case ["for", slot, source, list(body)]:
                return m.For(span, self._slots[slot], read(source), self.block(body))
            case ["loop", list(body)]:
                return m.Loop(span, self.block(body))
            case ["break" | "skip" | "leave" as to]:
                return m.Jump(span, to)
            case ["section", list(body)]:
                return m.Section(span, self.block(body))
            case ["return"]:
                return m.Return(span)
            case ["do", effect]:
                return m.Perform(span, read(effect))
            case ["write", target, list(indices), "=" | "+" | "-" as sign, value]:
                stored = self._target(target)
                return m.Assign(
                    span, m.Read(stored.type, span, stored, self.expressions(indices)), sign, read(value)
                )
            case ["reset", str(title), start, list(cells)]:
                given = {tuple(rows): _constant(held) for rows, held in cells}
                stored = replace(self._decoded.fields[title], start=_constant(start), cells=given)
                return m.Perform(span, m.Reset(NOTHING, span, (), stored))
            case ["remove", int(tag), piece, list(titles)]:
                holders = (m.Read(NOTHING, span, self._decoded.fields[title], ()) for title in titles)
                return make.step(ops.REMOVE, span, read(piece, self._decoded.type(tag)), *holders)
            case ["return", str(text), value]:
                return m.Return(_quoting(text), read(value))
            case ["hint", str(key), list(given)]:
                values = tuple(read(value, self._decoded.type(tag)) for tag, value in given)
                return m.Perform(span, m.Look(NOTHING, span, values, key))
            case ["put", bool(is_heading), words]:
                return m.Perform(span, m.Put(NOTHING, span, (read(words),), is_heading))
        return m.Perform(span, m.Builtin(NOTHING, span, ops.FAIL, ()))


# Every prompt needs one, and it learns nothing of any position.
decoding_of = lru_cache(maxsize=2)(Decoded)
