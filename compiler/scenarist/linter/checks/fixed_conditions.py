from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from scenarist.front.syntax.nodes import Node
from scenarist.language.types import TRUTH, Number, Ref
from scenarist.linter.checks.roll_tables import RollTables
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.formulas import Formulas
from scenarist.linter.logic import Atom, Formula, atoms, can_hold, negated
from scenarist.linter.written import bare
from scenarist.support.diagnostics import Diagnostic

NEVER_TRUE = Code(
    "never-true",
    "warning",
    finds="A condition can never hold.",
    why="""
        What it guards never happens. It may ask for a figure outside a range, contradict itself or a
        condition that was tested before it, or wait for a variable that nothing changes. A condition that
        only depends on an option, a variant or a constant is not reported, since a scenario may set those.
    """,
    wrong="""
        field Side.gold: 0..20
        value rich(side: Side) = side.gold > 20
    """,
    repaired="""
        field Side.gold: 0..20 = 5, clamped
        value rich(side: Side) = side.gold >= 20
        rule wages "Each side earns a die of gold":
          before play:
            for side in Side: side.gold += roll(d6)
    """,
)
ALWAYS_TRUE = Code(
    "always-true",
    "warning",
    finds="A condition can never fail.",
    why="It decides nothing. Often `or` stands where `and` was meant, or a figure is off by one.",
    wrong="""
        table Terrain: clear, forest, swamp
        value open(ground: Terrain) = ground != forest or ground != swamp
    """,
    repaired="""
        table Terrain: clear, forest, swamp
        value open(ground: Terrain) = ground != forest and ground != swamp
    """,
)

_EXITS = ("return", "break", "skip", "cancel", "start_over", "draw", "loss")
_TESTS = ("comparison", "membership", "exclusion", "negation", "name", "attribute", "index", "call")


class _Fact(NamedTuple):
    """A condition that was tested on the way here, and how it came out."""

    node: Node
    held: bool
    formula: Formula


Facts = tuple[_Fact, ...]


def check(context: Context) -> Iterator[Diagnostic]:
    reader = _Reader(context)
    reader.declaration([declared for declared in context.new if declared["kind"] != "const"], ())
    yield from reader.found


class _Reader:
    """Follows the text in the order that it runs, with the facts that are known at each point."""

    def __init__(self, context: Context) -> None:
        self._formulas, self._meaning = context.shared(Formulas), context.meanings.of
        self._in_roll_tables = context.shared(RollTables).blamed
        self.found: list[Diagnostic] = []

    def declaration(self, part: Any, facts: Facts) -> None:
        if isinstance(part, Node):
            self._read(part, facts)
        elif isinstance(part, list):
            for item in part:
                self.declaration(item, facts)
        elif isinstance(part, dict):
            guard = part.get("when") or part.get("holds")
            inside = facts
            if isinstance(guard, Node):
                self._read(guard, facts)
                inside = self._with(facts, guard, True)
            for key, value in part.items():
                if value is not guard and key != "rows":
                    self.declaration(value, inside if key in ("body", "by", "endings") else facts)

    def _with(self, facts: Facts, node: Node, held: bool) -> Facts:
        if not self._is_condition(node) or self._formulas.changes(node):
            return self._after(node, facts)
        node = bare(node)
        if node.kind == ("both" if held else "either"):
            return self._with(self._with(facts, node.parts[0], held), node.parts[1], held)
        formula = self._formulas.of(node)
        formula = formula if held else negated(formula)
        # What follows a condition that cannot hold is reported once, at that condition.
        return (*facts, _Fact(node, held, formula)) if can_hold(formula, *_about(formula, facts)) else facts

    def _after(self, node: Node, facts: Facts) -> Facts:
        if facts and self._formulas.changes(node):
            return tuple(fact for fact in facts if self._formulas.is_lasting(fact.node))
        return facts

    def _is_condition(self, node: Node) -> bool:
        return node in self._meaning and self._meaning[node].type == TRUTH

    def _block(self, block: Node, facts: Facts) -> None:
        required: Facts = ()
        for step in block.parts:
            if step.kind == "require":
                self._read(step.parts[0], required)
                required = self._with(required, step.parts[0], True)
                continue
            self._read(step, facts)
            if step.kind == "if" and step.parts[2] is None and step.parts[1].parts[-1].kind in _EXITS:
                facts = self._with(facts, step.parts[0], False)
            else:
                facts = self._after(step, facts)

    def _read(self, node: Node, facts: Facts) -> None:
        before, parts = len(self.found), node.parts
        match node.kind:
            case "block":
                self._block(node, facts)
            case "if" | "conditional":
                test, then = (parts[0], parts[1]) if node.kind == "if" else (parts[1], parts[0])
                self._read(test, facts)
                if test.kind == "comparison" and any(not fact.held for fact in self._on(test, facts)):
                    self._excuse(before)  # `else if die <= 6` is a fair way to end a chain.
                self._read(then, self._with(facts, test, True))
                if parts[2] is not None:
                    self._read(parts[2], self._with(facts, test, False))
            case "both" | "either":
                self._read(parts[0], facts)
                self._read(parts[1], self._with(facts, parts[0], node.kind == "both"))
                if node.kind == "both" and _are_bounds(*map(self._formulas.of, parts)):
                    self._excuse(before)  # `die >= 1 and die <= 3` is a fair way to write a range.
            case "negation" if bare(parts[0]).kind not in ("both", "either"):
                self._parts(bare(parts[0]), facts)
            case _:
                self._parts(node, facts)
        if len(self.found) == before and self._is_condition(node) and node not in self._in_roll_tables:
            if node.kind in _TESTS:
                self._judge(node, self._after(node, facts))
            elif node.kind in ("both", "either"):
                self._judge(node, () if self._formulas.changes(node) else facts)

    def _excuse(self, since: int) -> None:
        self.found[since:] = [one for one in self.found[since:] if one.code != ALWAYS_TRUE.name]

    def _on(self, test: Node, facts: Facts) -> list[_Fact]:
        related = _about(self._formulas.of(test), facts)
        return [fact for fact in facts if fact.formula in related]

    def _parts(self, node: Node, facts: Facts) -> None:
        facts = self._after(node, facts)
        for part in node.parts:
            # What is assigned to is not read.
            if isinstance(part, Node) and not (
                node.kind in ("assign", "reveal", "conceal") and part is node.parts[0]
            ):
                self._read(part, facts)

    def _judge(self, node: Node, facts: Facts) -> None:
        formula = self._formulas.of(node)
        if not any(atoms(formula)):
            return  # A plain `yes` or `no` is meant.
        # The last case of a chain may well be spelt out, though it is all that is left.
        for code, wanted, known in (
            (NEVER_TRUE, formula, facts),
            (ALWAYS_TRUE, negated(formula), tuple(fact for fact in facts if fact.held)),
        ):
            verdict = "is never true" if code is NEVER_TRUE else "is always true"
            if not can_hold(wanted):
                reason, hint = self._reason(wanted)
                self.found.append(code.at(node.span, f"This {verdict}{reason}.", hint))
                return
            if node.kind in ("comparison", "membership", "exclusion", "negation") or code is NEVER_TRUE:
                related = _about(wanted, known)
                if related and not can_hold(wanted, *related):
                    causes = [fact for fact in known if fact.formula in related]
                    causes = [fact for fact in causes if not can_hold(wanted, fact.formula)][:1] or causes
                    notes = [
                        (f"This has {'held' if f.held else 'failed'} by then.", f.node.span) for f in causes
                    ]
                    message = f"This {verdict} here, given what was tested before it."
                    self.found.append(
                        code.at(node.span, message, "Change one of them, or remove this.", *notes)
                    )
                    return

    def _reason(self, impossible: Formula) -> tuple[str, str]:
        term = self._formulas.written.get(impossible.term) if isinstance(impossible, Atom) else None
        if term is not None and isinstance(impossible, Atom) and term in self._meaning:
            kind, text = self._meaning[term].type, " ".join(term.span.text.split())
            if stored := self._formulas.ranges.unchanging(term):
                return (
                    f", since nothing ever changes '{stored.name}'",
                    "Change it somewhere, or remove the test.",
                )
            if isinstance(kind, Number):
                return f", since {text} can only be {impossible.possible}", "Check the figure and the sign."
            if isinstance(kind, Ref) and impossible.wanted.low <= 0 < impossible.possible.low:
                return f", since {text} cannot be none", "Remove the test, or add 'or none' to its type."
        if isinstance(impossible, Atom):
            return "", "Check what it compares, or remove it."
        return "", "Check its 'and', 'or' and 'not'."


def _about(formula: Formula, facts: Facts) -> list[Formula]:
    terms = {atom.term for atom in atoms(formula)}
    return [fact.formula for fact in facts if any(atom.term in terms for atom in atoms(fact.formula))]


def _are_bounds(one: Formula, other: Formula) -> bool:
    if not (isinstance(one, Atom) and isinstance(other, Atom) and one.term == other.term):
        return False
    is_narrower = one.wanted & other.wanted not in (one.wanted, other.wanted)
    return is_narrower and bool(one.possible - (one.wanted & other.wanted))
