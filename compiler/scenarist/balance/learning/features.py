"""Proposes figures that a bot might weigh, from a game's types and values. Each is text in the language."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from scenarist.analysis.effects import Analysis
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import TRUTH, Collection, ListOf, Number, Ref, SetOf, Table, Type, table_of

# A larger table or grid gets no weight for each row.
_MOST_ROWS, _MOST_SQUARES = 130, 81
_MOST_CLOCKS, _MOST_METRICS, _MOST_FILLINGS = 2, 2, 3
# An option with so few rows is weighed apart in so many states of the game.
_FEW_ROWS, _MOST_STATES = 8, 3
_WHOSE = {"== me": "own", "in Side - me": "rivals'"}


@dataclass(frozen=True)
class Feature:
    # A number or a condition; or with `rows`, a row of that table.
    text: str
    words: str
    # How far it is from the option itself. The nearest are kept, and tried most.
    depth: int = 0
    is_condition: bool = False
    rows: tuple[str, ...] = ()
    # For a product, the texts of its factors.
    factors: tuple[str, ...] = ()

    def term(self, row: str = "") -> str:
        """As it stands in a plan, after its weight."""
        if self.rows:
            return f"when {self.text} == {row}"
        return f"{'when' if self.is_condition else 'times'} {self.text}"


class Thing(NamedTuple):
    """An expression, with its type."""

    text: str
    type: Type
    depth: int = 0

    @property
    def table(self) -> Table | None:
        """If it is one row."""
        return self.type.table if isinstance(self.type, Ref) else None


def is_sayable(name: str) -> bool:
    """A name that another source hides cannot be written."""
    return name.isidentifier()


def said(text: str) -> str:
    """`guards_wanted(me, to.city)` is "guards wanted (to city)"."""
    text = re.sub(r"\((me|rival)\)|\[me]|\b(me|rival)(, |\.)|, (me|rival)\b", "", text)
    return re.sub(r"[(\[]", " (", re.sub("[._]", " ", text)).replace("]", ")")


def _figure(thing: Thing) -> Iterator[Feature]:
    if isinstance(thing.type, Number) or thing.type == TRUTH:
        yield Feature(thing.text, said(thing.text), thing.depth, thing.type == TRUTH)
    elif isinstance(thing.type, Collection):
        yield Feature(f"count({thing.text})", f"number of {said(thing.text)}", thing.depth + 1)


def _of_rivals(thing: Thing) -> Iterator[Feature]:
    for one in _figure(thing):
        each = f"{one.text} for rival in Side - me"
        text = f"any({each})" if one.is_condition else f"max(({each}), default: 0)"
        yield replace(one, text=text, words=f"rival's {one.words}")


def _holds_one(stored: m.Field, table: Table | None) -> bool:
    return isinstance(stored.type, Ref) and stored.type.table is table and not stored.keys


def _left_behind(place: Thing, near: Iterable[Thing]) -> Thing | None:
    """Such as `block.at`, where the option is a hex."""
    others = (one for one in near if one.table is place.table and not one.text.startswith(f"{place.text}."))
    return next(others, None)


class Vocabulary:
    """What can be said of a game's things with its fields and these values."""

    def __init__(self, program: Program, analysis: Analysis, values: Sequence[m.Routine]) -> None:
        self._analysis, self._sides, self.values = analysis, program.tables["Side"], list(values)
        self._fields: dict[Table | None, list[m.Field]] = defaultdict(list)
        # What a scenario adds is likelier to decide it than what its base game has.
        for stored in sorted(program.fields, key=lambda one: one.span.file not in program.own):
            if (
                is_sayable(stored.name)
                and not stored.is_history
                and stored not in (program.actor, program.player)
            ):
                self._fields[stored.table].append(stored)
        parts = [*analysis.parts(program)]
        named = {one.name: one.type for one in parts if type(one) is m.Named and is_sayable(one.name)}
        self._constants = [Thing(name, kind, 1) for name, kind in named.items()]
        self.clocks = self._clocks(parts)

    def _clocks(self, parts: list[m.Part]) -> list[str]:
        """The variables that only ever count up by one."""
        steps: dict[m.Field, list[bool]] = defaultdict(list)
        for part in parts:
            if isinstance(part, m.Assign) and isinstance(part.target, m.Read):
                by = m.unconverted(part.value)
                steps[part.target.field].append(
                    part.operator == "+" and isinstance(by, m.Const) and by.value == 1
                )
            elif isinstance(part, m.Reset):
                steps[part.stored].append(False)
        figures = [one for one in self._fields[None] if isinstance(one.type, Number) and not one.keys]
        counting = (one for one in figures if steps[one] and all(steps[one]) and not one.seen_by)
        longest = sorted(counting, key=lambda one: -getattr(one.type, "high", 0))
        return [str(one.name) for one in longest[:_MOST_CLOCKS]]

    def narrowed(
        self, values: Callable[[m.Routine], bool], fields: Callable[[m.Field], bool] = lambda _: True
    ) -> Vocabulary:
        narrow = copy(self)
        narrow.values = list(filter(values, self.values))
        narrow._fields = defaultdict(
            list, {table: [*filter(fields, own)] for table, own in self._fields.items()}
        )
        return narrow

    def reads(self, value: m.Routine) -> set[object]:
        return self._analysis.of(m.Call(Number(), value.span, value, ())).reads

    def _own(self, side: str) -> Iterator[Thing]:
        yield from (
            Thing(f"{side}.{one.name}", one.type) for one in self._fields[self._sides] if not one.keys
        )
        for value in self.values:
            if [Thing("", one.type).table for one in value.parameters] == [self._sides] and value.result:
                yield Thing(f"{value.name}({side})", value.result, 1)

    def _common(self) -> Iterator[Thing]:
        yield from (Thing(one.name, one.type) for one in self._fields[None] if not one.keys)
        yield from (
            Thing(one.name, one.result, 1) for one in self.values if not one.parameters and one.result
        )

    def of_the_position(self) -> Iterator[Feature]:
        for thing in (*self._own("me"), *self._common()):
            yield from _figure(thing)
            if thing.table and thing.table.kind == "table":
                yield from self._identity(thing._replace(depth=thing.depth + 1))
        for thing in self._own("rival"):
            yield from _of_rivals(thing._replace(depth=thing.depth + 1))

    def changes_by(self, action: m.Routine) -> Iterator[Feature]:
        """How the position would differ after the action."""
        step = f"supposing {action.name}({', '.join(one.name for one in action.parameters)})"
        writes = self._analysis.reached[action].writes
        changing = self.narrowed(lambda value: not writes.isdisjoint(self.reads(value)), writes.__contains__)
        tables = [table for table in changing._fields if table and table is not self._sides]
        held = [one for table in tables for one in changing._of_members(Thing(table.name, SetOf(table), 1))]
        for one in (*(replace(one, depth=0) for one in held), *changing.of_the_position()):
            if one.is_condition:
                yield replace(one, text=f"({one.text} {step})", words=f"{one.words} afterwards")
            elif not one.rows:
                yield replace(one, text=f"({one.text} {step}) - {one.text}", words=f"{one.words} afterwards")

    def _pools(self, table: Table) -> list[Thing]:
        things = (*self._own("me"), *self._common(), *self._constants)
        return [one for one in things if isinstance(one.type, Collection) and table_of(one.type) is table]

    def _identity(self, thing: Thing) -> Iterator[Feature]:
        assert isinstance(thing.type, Ref)
        table, (text, _, depth) = thing.type.table, thing
        most = {"table": _MOST_ROWS, "grid": 0 if depth else _MOST_SQUARES, "piece": 0}[table.kind]
        if table is self._sides:
            yield Feature(f"{text} == me", f"own {said(text)}", depth, is_condition=True)
        elif 1 < table.size <= most and all(map(is_sayable, table.rows)):
            yield Feature(text, said(text), depth, rows=tuple(map(str, table.rows)))
        if thing.type.optional:
            yield Feature(f"{text} != none", f"any {said(text)}", depth, is_condition=True)

    def _parts(self, thing: Thing) -> list[Thing]:
        if thing.table is None or (thing.table is self._sides and thing.depth):
            return []
        keys: dict[tuple[Table, ...], str] = {(): "", (self._sides,): "[me]"}
        fields = (one for one in self._fields[thing.table] if one.keys in keys)
        return [Thing(f"{thing.text}.{one.name}{keys[one.keys]}", one.type, thing.depth) for one in fields]

    def _of_one(self, thing: Thing) -> Iterator[Feature]:
        """Its own figures, and the sets that it is in."""
        table, (text, _, depth) = thing.table, thing
        if table is None:
            yield from (*_figure(thing), *self._of_members(thing))
            return
        yield from self._identity(thing)
        if table is self._sides and depth:
            return
        for part in self._parts(thing):
            yield from _figure(part)
        for owner, fields in (("me.", self._fields[self._sides]), ("", self._fields[None])):
            for keyed in (one for one in fields if one.keys == (table,)):
                yield from _figure(Thing(f"{owner}{keyed.name}[{text}]", keyed.type, depth))
        for pool in self._pools(table):
            if isinstance(pool.type, ListOf) and table.kind == "table" and not pool.depth:
                copies = f"count(one in {pool.text} where one == {text})"
                yield Feature(copies, f"number of copies in {said(pool.text)}", depth + 1)
            else:
                yield Feature(f"{text} in {pool.text}", f"{said(text)} in {said(pool.text)}", depth + 1, True)

    def _led_to(self, things: Iterable[Thing]) -> list[Thing]:
        parts = (part for thing in things for part in self._parts(thing))
        return [part._replace(depth=part.depth + 1) for part in parts if part.table]

    def of_things(self, given: Sequence[Thing], with_values: bool = True) -> Iterator[Feature]:
        """All that can be said of an option, or of a value's parameters."""
        near = self._led_to(given)
        if with_values:
            # Such as where its own pawn stands.
            own = [one._replace(depth=1) for one in self._own("me") if one.table and not one.depth]
            yield from self._together(given, [*near, *(one for one in own if one.table is not self._sides)])
        for thing in (*given, *near, *self._led_to(near)):
            yield from self._of_one(thing)

    def of_a_member(self, member: Thing, given: Sequence[Thing]) -> Iterator[Feature]:
        """Of a set. It is asked of every row, so distances are too dear; what tells most is other sets."""
        for one in (*self._occupants(member), *self.of_things([member, *given])):
            if not one.text.startswith("min(("):
                is_a_set = one.text.startswith(f"{member.text} in ") or one.text.endswith(" != none")
                yield replace(
                    one,
                    depth=max(0, one.depth - 1)
                    if is_a_set or "count(one in" in one.text
                    else max(1, one.depth),
                )

    def in_each_state(self, option: Thing) -> Iterator[Feature]:
        """A row may pay only once, or only early: `forge`, while the side has no tool."""
        if not (option.table and option.table.kind == "table" and option.table.size <= _FEW_ROWS):
            return
        figures = [one for one in (*self._own("me"), *self._common()) if not one.depth]
        flags = [one.text for one in figures if one.type == TRUTH][:_MOST_STATES]
        states = {
            f"{negation}{flag}": f"{negation}{said(flag)}" for flag in flags for negation in ("not ", "")
        }
        for clock in (one for one in figures if one.text in self.clocks[:1] and isinstance(one.type, Number)):
            early = f"{clock.text} <= {max(1, getattr(clock.type, 'high', 0) // 4)}"
            states[early] = said(early).replace("<=", "is at most")
        for own, (state, words) in product(
            (one for one in self._identity(option) if one.rows), states.items()
        ):
            yield Feature(f"({own.text} if {state} else none)", f"while {words}", 1, rows=own.rows)

    def _together(self, given: Sequence[Thing], near: Sequence[Thing]) -> Iterator[Feature]:
        for one, other in product(given, near):
            if one.table and one.table is other.table is not self._sides:
                yield Feature(
                    f"{one.text} == {other.text}", f"{said(one.text)} is {said(other.text)}", 1, True
                )
        for thing in given:
            yield from self._occupants(thing)
            yield from self._distances(thing, _left_behind(thing, near))
        for value in self.values:
            yield from self._calls(value, given, near)
        plain = [one for thing in given for one in self._of_one(thing) if not (one.rows or one.depth)]
        for own, clock in product(plain, self.clocks):
            text = f"({clock} if {own.text} else 0)" if own.is_condition else f"{own.text} * {clock}"
            yield Feature(text, f"{own.words} in each later {said(clock)}", 1, factors=(own.text, clock))

    def _of_members(self, things: Thing) -> Iterator[Feature]:
        table, (text, kind, depth) = table_of(things.type), things
        for stored in self._fields[table] if table and isinstance(kind, Collection) else ():
            if _holds_one(stored, self._sides):
                for test, whose in _WHOSE.items():
                    count = f"count(one in {text} where one.{stored.name} {test})"
                    yield Feature(count, f"number of {whose} {said(text)}", depth + 1)
            elif isinstance(stored.type, Number) and not (stored.keys or depth):
                yield Feature(f"sum(one.{stored.name} for one in {text})", said(f"{text}.{stored.name}"), 1)

    def _fillings(self, kind: Type, given: Sequence[Thing], near: Sequence[Thing]) -> list[Thing]:
        def fits(thing: Thing) -> bool:
            if isinstance(kind, Number) or isinstance(thing.type, Number):
                return isinstance(kind, Number) and isinstance(thing.type, Number)
            is_alike = isinstance(kind, Collection) == isinstance(thing.type, Collection)
            return is_alike and table_of(kind) is table_of(thing.type) is not None

        if isinstance(kind, Ref) and kind.table is self._sides:
            return [Thing("me", kind), Thing("rival", kind, 1), *filter(fits, given)]
        return [*filter(fits, (*given, *near))][:_MOST_FILLINGS]

    def _calls(self, value: m.Routine, given: Sequence[Thing], near: Sequence[Thing]) -> Iterator[Feature]:
        kind, fillings = value.result, [self._fillings(one.type, given, near) for one in value.parameters]
        assert kind is not None
        for arguments in product(*fillings) if len(fillings) <= len(given) + 2 else ():
            texts = [one.text for one in arguments]
            is_of_the_position = all(re.match(r"(me|rival)\b", text) for text in texts)
            if len(set(texts)) < len(texts) or set(texts) <= {"me", "rival"}:
                continue
            call = Thing(f"{value.name}({', '.join(texts)})", kind, 1 + sum(one.depth for one in arguments))
            if "rival" in texts:
                yield from () if is_of_the_position else _of_rivals(call)
                continue
            yield from () if is_of_the_position else _figure(call)
            if isinstance(kind, Collection):
                yield from self._of_members(call) if call.depth == 1 else ()
                for other in (one for one in given if one.table is table_of(kind) and one not in arguments):
                    words = f"{said(other.text)} in {said(call.text)}"
                    yield Feature(
                        f"{other.text} in {call.text}",
                        words,
                        call.depth - is_of_the_position,
                        is_condition=True,
                    )
            elif isinstance(kind, Ref) and call.depth == 1:
                yield from (one for one in self._of_one(call._replace(depth=2)) if one.depth == 2)
            elif isinstance(kind, Number) and arguments[-1] in given:
                before = _left_behind(arguments[-1], near)
                if before and before.text not in texts:
                    earlier = f"{value.name}({', '.join([*texts[:-1], before.text])})"
                    yield Feature(f"{call.text} - {earlier}", f"{said(value.name)} afterwards", call.depth)

    def _landmarks(self, table: Table) -> Iterator[tuple[str, str, str]]:
        """Each set of its rows: one of them, what `one` ranges over, and the set in words."""
        yield from (
            ("one", one.text, said(one.text)) for one in self._pools(table) if isinstance(one.type, SetOf)
        )
        for owner, fields in self._fields.items():
            for at in (one for one in fields if owner and owner is not table and _holds_one(one, table)):
                assert owner and isinstance(at.type, Ref)
                held = next((one.name for one in fields if _holds_one(one, self._sides)), None)
                whose = (
                    {f"one.{held} {test}": words for test, words in _WHOSE.items()} if held else {"": "any"}
                )
                for test, words in whose.items():
                    tests = " and ".join(filter(None, (f"one.{at.name} != none" * at.type.optional, test)))
                    yield (
                        f"one.{at.name}",
                        owner.name + f" where {tests}" * bool(tests),
                        f"{words} {owner.name}",
                    )

    def _occupants(self, place: Thing) -> Iterator[Feature]:
        """How many things of its own side, and of the others, have this as their place."""
        for owner, fields in self._fields.items() if place.table and place.table is not self._sides else ():
            held = next((one.name for one in fields if _holds_one(one, self._sides)), None)
            at = next(
                (
                    one.name
                    for one in fields
                    if _holds_one(one, place.table) and self._analysis.is_changeable(one)
                ),
                None,
            )
            for test, whose in _WHOSE.items() if owner and held and at else ():
                assert owner
                count = f"count(one in {owner.name} where one.{at} == {place.text} and one.{held} {test})"
                yield Feature(count, f"number of {whose} {owner.name} at {said(place.text)}", place.depth)

    def _distances(self, place: Thing, before: Thing | None) -> Iterator[Feature]:
        """By any value that gives a number for two places, to the nearest of each set of them."""
        if (table := place.table) is None or table is self._sides:
            return
        figures = (value for value in self.values if isinstance(value.result, Number))
        metrics = [one for one in figures if [Thing("", p.type).table for p in one.parameters] == [table] * 2]
        for (depth, metric), (goal, among, named) in product(
            enumerate(metrics[:_MOST_METRICS], 1), self._landmarks(table)
        ):
            there, here = (
                f"min(({metric.name}({start.text}, {goal}) for one in {among}), default: 0)"
                for start in (place, before or place)
            )
            words = f"{said(metric.name)} to {named}"
            yield Feature(there, words, depth + bool(before))
            yield from [Feature(f"{there} - {here}", f"{words} afterwards", depth)] if before else ()
