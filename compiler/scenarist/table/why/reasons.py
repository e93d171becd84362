"""Takes a figure or a condition apart, down to the rules and fields that made it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.knowledge import Hidden
from scenarist.table.why.working import FAILURES, Clause, Formulas, Node, Slots, Working

_DEEPEST = 10
_MOST_LISTED = 12
_SIGNS = {"=": "set to", "*": "times", "/": "divided by", "/ up": "divided, rounding up, by"}


@dataclass(frozen=True)
class Reason:
    text: str
    because: tuple[Reason, ...] = ()

    def lines(self, depth: int = 0) -> Iterator[str]:
        yield "  " * depth + self.text
        for reason in self.because:
            yield from reason.lines(depth + 1)


class Reasons:
    def __init__(self, formulas: Formulas) -> None:
        self._of, self._knowledge = formulas, formulas.knowledge
        self._rules = {rule["name"]: rule for rule in self._knowledge.game.data["about"]["rules"]}

    def shown(self, tag: int, held: Any) -> str:
        if isinstance(held, list) and len(held) > _MOST_LISTED:
            first = ", ".join(self._knowledge.name(tag, member) for member in held[:_MOST_LISTED])
            return f"{first} and {len(held) - _MOST_LISTED} more"
        return self._knowledge.name(tag, held if isinstance(held, list) else int(held))

    def call(self, value: dict[str, Any], arguments: list[Any]) -> str:
        given = [self.shown(p["holds"], held) for p, held in zip(value["parameters"], arguments, strict=True)]
        return f"{value['name']}({', '.join(given)})" if given else str(value["name"])

    def rule(self, clause: Clause) -> str:
        if rule := self._rules.get(clause["rule"]):
            return f'{rule["kind"]} {rule["name"]} "{rule["description"]}"'
        return f"`{clause['text']}`"

    def figure(self, value: dict[str, Any], arguments: list[Any], depth: int = 0) -> Reason:
        found, tag = self._of.working(value, arguments), value["holds"]
        headline = f"{self.call(value, arguments)} is {self.shown(tag, found.result)}"
        if depth >= _DEEPEST:
            return Reason(headline)
        if tag == Tag.TRUTH and value["shape"] == "one":
            return Reason(headline, tuple(self._permission(found, depth + 1)))
        stages = [self._stage(tag, *stage) for stage in found.applied]
        if base := found.base:
            inner = [r for test in base.path for r in self.condition(test, found.slots, depth + 1)]
            inner += self._ruled_figures(base.step[2], found.slots, depth + 1)
            told = self.shown(tag, base.result)
            source = "" if base.step[1] == told else f", from `{base.step[1]}`"
            stages.insert(0, Reason(f"the base is {told}{source}", tuple(inner)))
        return Reason(headline, tuple(stages))

    def _stage(self, tag: int, clause: Clause, amount: Any, after: Any) -> Reason:
        change = f"{_SIGNS.get(clause['kind'], clause['kind'])} {self.shown(tag, amount)}"
        outcome = "" if clause["kind"] == "=" else f" makes {self.shown(tag, after)}"
        return Reason(f"{change}{outcome}: {self.rule(clause)}")

    def _ruled_figures(self, node: Node, slots: Slots, depth: int) -> list[Reason]:
        """The figures in a sum that a rule has had a hand in."""
        match node:
            case ["call", _, number, arguments] if depth < _DEEPEST:
                value, given = self._of.data["values"][number], [self._of(a, slots) for a in arguments]
                found = self._of.working(value, given)
                inner = found.base and self._ruled_figures(found.base.step[2], found.slots, depth + 1)
                return [self.figure(value, given, depth)] if found.applied or inner else []
            case ["binary", _, _, _, *operands]:
                return [reason for one in operands for reason in self._ruled_figures(one, slots, depth)]
            case ["either", _, condition, then, otherwise]:
                return self._ruled_figures(then if self._of(condition, slots) else otherwise, slots, depth)
        return []

    def _permission(self, found: Working, depth: int) -> list[Reason]:
        if found.applied:
            clause = found.applied[-1][0]
            if clause["kind"] == "forbid":
                return [self.ban(clause, found.slots, depth)]
            return [
                Reason(
                    f"set by {self.rule(clause)}",
                    tuple(self.condition(clause["value"], found.slots, depth + 1)),
                )
            ]
        assert found.base
        tests = [*found.base.path, found.base.step[2]]
        return [reason for test in tests for reason in self.condition(test, found.slots, depth)]

    def ban(self, clause: Clause, slots: Slots, depth: int = 0) -> Reason:
        inner = self.condition(clause["when"], slots, depth + 1)
        return Reason(f"forbidden by {self.rule(clause)}", tuple(inner))

    def _truth(self, node: Node, slots: Slots) -> bool | None:
        try:
            return bool(self._of(node, slots))
        except (Hidden, *FAILURES):
            return None

    def condition(self, node: Node, slots: Slots, depth: int = 0) -> list[Reason]:
        """Why it comes out as it does."""
        holds = self._truth(node, slots)
        if holds is None or depth > _DEEPEST:
            return []
        quoted = f"`{node[1]}` is {'yes' if holds else 'no'}"
        match node:
            case ["constant", *_]:
                return []
            case ["not", _, inner]:
                return self.condition(inner, slots, depth)
            case [("and" | "or") as joiner, _, *tests]:
                deciding = [test for test in tests if self._truth(test, slots) == holds]
                one_is_enough = holds == (joiner == "or")
                return [
                    r
                    for test in deciding[: 1 if one_is_enough else None]
                    for r in self.condition(test, slots, depth)
                ]
            case ["either", _, test, then, otherwise]:
                taken = then if self._of(test, slots) else otherwise
                return self.condition(test, slots, depth) + self.condition(taken, slots, depth)
            case ["call", _, number, arguments]:
                given = [self._of(argument, slots) for argument in arguments]
                return [self.figure(self._of.data["values"][number], given, depth)]
            case ["binary", _, sign, tag, left, right]:
                one, other = (self.shown(tag, self._of(side, slots)) for side in (left, right))
                is_telling = not (sign in ("==", "!=") and holds == (sign == "=="))
                figures = f": {one} is compared with {other}" if is_telling else ""
                return [Reason(quoted + figures, tuple(self._ruled_figures(node, slots, depth + 1)))]
            case ["in", _, tag, member, things] if not holds:
                return self.absence(tag, self._of(member, slots), things, slots, depth)
        return [Reason(quoted)]

    def absence(self, tag: int, member: int, things: Node, slots: Slots, depth: int = 0) -> list[Reason]:
        """Why something is not among these things."""
        name = self.shown(tag, member)
        match things:
            case ["convert", *_, inner]:
                return self.absence(tag, member, inner, slots, depth)
            case ["either", _, test, then, otherwise]:
                taken = then if self._of(test, slots) else otherwise
                return self.condition(test, slots, depth) + self.absence(tag, member, taken, slots, depth)
            case ["query", _, slot, source, where, None, *_]:
                if self._of.contains(source, member, slots):
                    return self.condition(where, {**slots, slot: member}, depth)
                return self.absence(tag, member, source, slots, depth)
            case ["ranked", text, _, source, *_]:
                if self._of.contains(source, member, slots):
                    return [Reason(f"others come before {name} in `{text}`")]
                return self.absence(tag, member, source, slots, depth)
            case ["call", _, number, arguments]:
                value, given = self._of.data["values"][number], [self._of(a, slots) for a in arguments]
                inner = self._left_out(member, value, given, depth + 1) if depth < _DEEPEST else []
                return [Reason(f"{name} is not in {self.call(value, given)}", tuple(inner))]
        members = self.shown(tag, self._of(things, slots))
        return [Reason(f"{name} is not in `{things[1]}`, which is {members}")]

    def _left_out(self, member: int, value: dict[str, Any], given: list[Any], depth: int) -> list[Reason]:
        tag = value["holds"]
        if (body := self._of.plain_body(value)) is not None:
            return self.absence(tag, member, body, dict(enumerate(given)), depth)
        found = self._of.working(value, given)
        for clause, amount, _ in reversed(found.applied):
            if clause["kind"] == "-" and member in amount:
                return [Reason(f"taken out by {self.rule(clause)}")]
            if clause["kind"] == "=":
                inner = self.absence(tag, member, clause["value"], found.slots, depth + 1)
                return [Reason(f"set by {self.rule(clause)}", tuple(inner))]
        assert found.base
        led_here = [r for test in found.base.path for r in self.condition(test, found.slots, depth)]
        return led_here + self.absence(tag, member, found.base.step[2], found.slots, depth)
