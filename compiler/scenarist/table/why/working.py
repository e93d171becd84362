"""Works out the formulas that `lower/formulas.py` writes, over what one seat knows.

It reads the game only through a `Knowledge`, so a result that hangs on a secret is `Hidden`, whatever
the secret is.
"""

from __future__ import annotations

import heapq
import json
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from scenarist.runtime import narration
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.knowledge import Hidden, Knowledge
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError

Node = list[Any]
Slots = dict[int, Any]
Clause = dict[str, Any]
# Text is a list of pieces. Each is the author's words, or is filled in: (words, is filled in).
Words = tuple[tuple[str, bool], ...]
_MOST_STEPS = 5_000_000
_UNREACHABLE = 1_000_000
_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "mod": operator.mod},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge, "min": min, "max": max},
}


class Unworkable(Exception):
    """In play this would be a fault, such as reading a field of none."""


# What a formula can raise, given that a saved game's formulas may be any JSON at all.
FAILURES = (Unworkable, ArithmeticError, LookupError, TypeError, ValueError, AttributeError, RecursionError)


_parsed = lru_cache(maxsize=2)(json.loads)


def written(game: Game) -> dict[str, Any]:
    try:
        found: dict[str, Any] = _parsed(game.data["formulas"])
    except FAILURES:
        message, hint = "This compiled game has lost its rules in words.", "Compile it again from its source."
        raise ScenarioError(Diagnostic("damaged", message, Place(game.title), hint)) from None
    return found


@dataclass
class Run:
    """How a block came out: its `return`, and the conditions of the `if`s that led there."""

    how: str = ""
    result: Any = None
    step: Node = field(default_factory=list)
    path: list[Node] = field(default_factory=list)


@dataclass
class Working:
    """A value, stage by stage."""

    result: Any
    slots: Slots
    # None if a rule has set the value outright.
    base: Run | None
    # Each clause that applied, with its amount and the value after it.
    applied: list[tuple[Clause, Any, Any]]


class Formulas:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.data: dict[str, Any] = written(knowledge.game)
        # What a sheet has `put`, and whether each is a heading.
        self.lines: list[tuple[bool, Words]] = []
        self._known: dict[str, Any] = {}
        self._steps = 0

    def __call__(self, node: Node, slots: Slots) -> Any:
        self._tick()
        result = getattr(self, f"_of_{node[0].replace(' ', '_')}")(slots, *node[2:])
        if isinstance(result, list | tuple):
            self._steps += len(result) // 4
        elif isinstance(result, int) and abs(result) >= 2**63:
            raise Unworkable
        return result

    def _tick(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise Unworkable

    # Values and their rules

    def working(self, value: dict[str, Any], arguments: list[Any]) -> Working:
        slots, clauses = dict(enumerate(arguments)), value["clauses"]
        setter = next((c for c in reversed(clauses) if c["kind"] == "=" and self(c["when"], slots)), None)
        # A block may assign to its parameters, which its rules do not see.
        found = Working(None, slots if setter else dict(slots), None, [])
        if value["holds"] == Tag.TRUTH and value["shape"] == "one":
            return self._permission(value, found, slots, setter)
        self._start(value, found, setter)
        divisor, undivided, upward = 1, None, False
        for stage in (("+",), ("-",), ("*",), ("/", "/ up"), ("at least",), ("at most",)):
            for clause in (c for c in clauses if c["kind"] in stage and self(c["when"], slots)):
                kind, amount = clause["kind"], self(clause["value"], slots)
                if value["shape"] != "one":
                    found.result = _changed(found.result, kind, amount, value["shape"] == "set")
                elif kind[0] == "/":
                    undivided = found.result if undivided is None else undivided
                    divisor, upward = divisor * amount, upward or kind == "/ up"
                    found.result = -(-undivided // divisor) if upward else undivided // divisor
                else:
                    sign = {"at least": "max", "at most": "min"}.get(kind, kind)
                    found.result = _BINARY[sign](found.result + 0, amount + 0)
                found.applied.append((clause, amount, found.result))
        return found

    def _start(self, value: dict[str, Any], found: Working, setter: Clause | None) -> None:
        if setter:
            found.result = self(setter["value"], found.slots)
            found.applied.append((setter, found.result, found.result))
        else:
            found.base = self.run(value["body"], found.slots)
            if found.base.how != "return":
                raise Unworkable
            found.result = found.base.result

    def _permission(
        self, value: dict[str, Any], found: Working, slots: Slots, setter: Clause | None
    ) -> Working:
        """One sure "no" settles it, even if the rest is hidden."""
        unknown = None
        try:
            self._start(value, found, setter)
        except Hidden as hidden:
            unknown = hidden
        for clause in value["clauses"] if unknown or found.result else []:
            try:
                if clause["kind"] == "forbid" and self.forbids(clause, value["clauses"], slots):
                    return Working(0, slots, found.base, [*found.applied, (clause, 0, 0)])
            except Hidden as hidden:
                unknown = hidden
        if unknown:
            raise Hidden
        return found

    def forbids(self, ban: Clause, clauses: list[Clause], slots: Slots) -> bool:
        test = ban["when"]
        for lifting in (c for c in clauses if c["kind"] == "allow" and c["despite"] == ban["rule"]):
            test = ["and", "", test, ["not", "", lifting["when"]]]
        return bool(self(test, slots))

    def run(self, steps: list[Node], slots: Slots) -> Run:
        for step in steps:
            self._tick()
            outcome = Run()
            match step:
                case ["set", slot, "=", _, value]:
                    slots[slot] = self(value, slots)
                case ["set", slot, sign, is_set, value]:
                    before, amount = slots[slot], self(value, slots)
                    is_many = isinstance(before, list)
                    slots[slot] = (
                        _changed(before, sign, amount, is_set) if is_many else _BINARY[sign](before, amount)
                    )
                case ["if", condition, then, otherwise]:
                    outcome = self.run(then if self(condition, slots) else otherwise, slots)
                    outcome.path.insert(0, condition)
                case ["for", slot, source, body]:
                    outcome = self._rounds(
                        (slots.update({slot: one}) for one in self(source, slots)), body, slots
                    )
                case ["loop", body]:
                    outcome = self._rounds(iter(self._tick, ...), body, slots)
                case ["break" | "skip" as how]:
                    outcome = Run(how)
                case ["return", _, value]:
                    outcome = Run("return", self(value, slots), step)
                case ["put", is_heading, words]:
                    self.lines.append((is_heading, self._words(self(words, slots))))
                case _:
                    raise Unworkable
            if outcome.how:
                return outcome
        return Run()

    def _rounds(self, rounds: Iterator[object], body: list[Node], slots: Slots) -> Run:
        for _ in rounds:
            outcome = self.run(body, slots)
            if outcome.how in ("return", "break"):
                return outcome if outcome.how == "return" else Run()
        return Run()

    # One method for each operation

    def _of_constant(self, slots: Slots, held: Any) -> Any:
        return held

    def _of_local(self, slots: Slots, slot: int) -> Any:
        return slots[slot]

    def _of_read(self, slots: Slots, name: str, lenient: bool, indices: list[Node]) -> Any:
        try:
            return self._cell(slots, name, lenient, indices)
        except Hidden:
            raise Hidden from None

    def _cell(self, slots: Slots, name: str, lenient: bool, indices: list[Node]) -> Any:
        rows = [self(index, slots) for index in indices]
        if 0 in rows and not lenient:
            raise Unworkable
        number, game = self.knowledge.field_numbers[name], self.knowledge.game
        held = self.knowledge.read(number, rows)
        return game.data["strings"][held] if game.data["fields"][number]["holds"] == Tag.TEXT else held

    def _of_sees(self, slots: Slots, side: Node, read: Node) -> bool:
        watcher, knowledge = self(side, slots), self.knowledge
        if not watcher or knowledge.field_numbers[read[2]] not in knowledge.hidden:
            return True
        # A spectator and a side with no player both have seat 0, but only the first sees all.
        if not knowledge.seat or watcher not in knowledge.sides:
            raise Hidden
        rows = [["constant", "", self(index, slots)] for index in read[4]]
        try:
            self._cell(slots, read[2], read[3], rows)
        except Hidden:
            return False
        return True

    def _settled(self, tests: Iterator[Callable[[], Any]], by: bool) -> bool:
        """Whether any test comes out as `by`. After a hidden one, a test may be one that it guards."""
        is_unknown = False
        for test in tests:
            try:
                if bool(test()) == by:
                    return True
            except Hidden:
                is_unknown = True
            except FAILURES:
                if not is_unknown:
                    raise
        if is_unknown:
            raise Hidden
        return False

    def _of_and(self, slots: Slots, *tests: Node) -> bool:
        return not self._settled((partial(self, test, slots) for test in tests), False)

    def _of_or(self, slots: Slots, *tests: Node) -> bool:
        return self._settled((partial(self, test, slots) for test in tests), True)

    def _of_not(self, slots: Slots, test: Node) -> bool:
        return not self(test, slots)

    def _of_binary(self, slots: Slots, sign: str, tag: int, left: Node, right: Node) -> Any:
        result = _BINARY[sign](self(left, slots) + 0, self(right, slots) + 0)
        if abs(result) >= 2**63:
            raise Unworkable
        return result

    def _of_either(self, slots: Slots, condition: Node, then: Node, otherwise: Node) -> Any:
        return self(then if self(condition, slots) else otherwise, slots)

    def _of_convert(self, slots: Slots, is_set: bool, holds_rows: bool, things: Node) -> list[int]:
        members = [member for member in self(things, slots) if member or not holds_rows]
        return sorted(set(members)) if is_set else members

    def _of_everything(self, slots: Slots, table: int) -> list[int]:
        return self.knowledge.rows(table)

    def _of_query(
        self, slots: Slots, slot: int, source: Node, where: Node, each: Node, flatten: bool, is_set: bool
    ) -> list[int]:
        found: list[int] = []
        for member in self(source, slots):
            slots[slot] = member
            if not where or self(where, slots):
                found += self(each, slots) if flatten else [self(each, slots) if each else member]
        return sorted(set(found) - {0}) if is_set and each else found

    def _of_ranked(self, slots: Slots, slot: int, source: Node, ranks: list[Node], sort: bool) -> list[int]:
        ranked = [([self(rank, {**slots, slot: one}) for rank in ranks], one) for one in self(source, slots)]
        if sort:
            return [one for _, one in sorted(ranked, key=lambda pair: pair[0])]
        best = max((figures for figures, _ in ranked), default=None)
        return [one for figures, one in ranked if figures == best]

    def _of_search(self, slots: Slots, here: int, step: int, *parts: Node) -> Any:
        start, steps, to, cost, within, goal = parts
        goals = set(self(goal, slots)) if goal else set()
        budget = self(within, slots) if within else 10**9
        queue, reached = [(0, place) for place in sorted(self(start, slots))], set[int]()
        while queue:
            spent, place = heapq.heappop(queue)
            if place in goals:
                return spent
            if place in reached:
                continue
            reached.add(place)
            slots[here] = place
            for way in self(steps, slots) if spent < budget else []:
                slots[step] = way
                if (there := self(to, slots)) and there not in reached:
                    total = spent + (self(cost, slots) if cost else 1)
                    if total <= budget:
                        heapq.heappush(queue, (total, there))
        return _UNREACHABLE if goal else sorted(reached)

    def _of_call(self, slots: Slots, number: int, arguments: list[Node]) -> Any:
        given = [self(argument, slots) for argument in arguments]
        key = repr((number, given))
        if key not in self._known:
            self._known[key] = self.working(self.data["values"][number], given).result
        return self._known[key]

    def _of_lookup(self, slots: Slots, grid: str, x: Node, y: Node) -> int:
        return int(self.data["grids"][grid].get(f"{self(x, slots)},{self(y, slots)}", 0))

    def _of_in(self, slots: Slots, tag: int, member: Node, things: Node) -> bool:
        return self.contains(things, self(member, slots), slots)

    def contains(self, things: Node, member: int, slots: Slots) -> bool:
        """Asks about no other member where it need not, as another may be hidden."""
        match things:
            case ["query", _, slot, source, where, None, *_]:
                inner = {**slots, slot: member}
                return self.contains(source, member, slots) and (not where or bool(self(where, inner)))
            case ["call", _, number, arguments] if body := self.plain_body(self.data["values"][number]):
                return self.contains(body, member, {n: self(a, slots) for n, a in enumerate(arguments)})
        return member in self(things, slots)

    @staticmethod
    def plain_body(value: dict[str, Any]) -> Node | None:
        """The one expression of a value that no rule touches."""
        is_plain = not value["clauses"] and value["body"][0][0] == "return"
        return list(value["body"][0][2]) if is_plain else None

    def _of_count(self, slots: Slots, things: Node) -> int:
        if things[0] != "read":
            return len(self(things, slots))
        try:
            return len(self._cell(slots, *things[2:]))
        except Hidden as hidden:
            if hidden.count is None:
                raise
            return hidden.count

    def _of_any(self, slots: Slots, things: Node) -> bool:
        match things:
            case ["query", _, slot, source, list(where), _, False, _]:
                tests = (partial(self, where, {**slots, slot: one}) for one in self(source, slots))
                return self._settled(tests, True)
        return self._of_count(slots, things) > 0

    def _of_function(self, slots: Slots, name: str, is_set: bool, arguments: list[Node]) -> Any:
        if name in ("min", "max"):
            figures = self(arguments[0], slots)
            return (min if name == "min" else max)(figures) if figures else self(arguments[1], slots)
        match name, [self(argument, slots) for argument in arguments]:
            case "viewer", []:
                return self.knowledge.seat
            case "cast", [one]:
                return one
            case "abs", [one]:
                return abs(one)
            case "same", [one, other]:
                return one == other
            case "sum", [many]:
                return sum(many)
            case (("first" | "last" | "only"), [many]):
                return many[-(name == "last")] if many and (name != "only" or len(many) == 1) else 0
            case "position", [one, many]:
                return many.index(one) + 1 if one in many else 0
            case "nth", [many, place] if place > 0:
                return many[place - 1]
            case "range", [low, high] if high - low < _MOST_STEPS:
                return list(range(low, high + 1))
            case "single", [one]:
                return [one] if one else []
            case "list", many:
                return sorted(set(many) - {0}) if is_set else many
            case (("join" | "without"), [one, other]):
                return _changed(one, "+" if name == "join" else "-", other, is_set)
        raise Unworkable

    @staticmethod
    def _words(text: str | Words) -> Words:
        return ((text, False),) if isinstance(text, str) else text

    def _of_text(self, slots: Slots, tags: list[int], parts: list[Node]) -> Words:
        pieces, plural = list[tuple[str, bool]](), True
        for tag, part in zip(tags, parts, strict=True):
            try:
                held = self(part, slots)
            except Hidden:
                pieces.append(("?", True))
                continue
            if isinstance(held, str):
                pieces.append((narration.inflected(held, plural), part[0] != "constant"))
            else:
                pieces += held if tag == Tag.TEXT else [(self.knowledge.name(tag, held), True)]
                plural = held != 1 if tag == Tag.NUMBER else plural
        return tuple(pieces)

    def _of_plain_name(self, slots: Slots, tags: list[int], parts: list[Node]) -> Words:
        return ((narration.shown(self.knowledge.game, tags[0], self(parts[0], slots)), True),)


def _changed(members: list[int], sign: str, others: list[int], is_set: bool) -> list[int]:
    if is_set:
        return sorted(set(members) | set(others) if sign == "+" else set(members) - set(others))
    if len(members) + len(others) > _MOST_STEPS or (
        sign == "-" and len(members) * len(others) > 20 * _MOST_STEPS
    ):
        raise Unworkable
    changed = members + others if sign == "+" else list(members)
    for other in others if sign == "-" else []:
        if other in changed:
            changed.remove(other)
    return changed
