from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import TRUTH, Number, Ref
from scenarist.linter.checks.roll_tables import RollTables, leaves
from scenarist.linter.code import Code
from scenarist.linter.conditions import Conditions, as_written, is_authors
from scenarist.linter.context import Context, words_of
from scenarist.linter.logic import Atom, Formula, atoms, can_hold, negated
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


class _Fact(NamedTuple):
    """A condition that was tested on the way here, and how it came out."""

    test: m.Expr
    held: bool
    formula: Formula


Facts = tuple[_Fact, ...]


def check(context: Context) -> Iterator[Diagnostic]:
    reader, code = _Reader(context), context.written

    def new(parts: Iterable[m.Part]) -> list[m.Part]:
        return [part for part in parts if context.is_new(part.span)]

    for definition in code.definitions.values():
        reader.block(definition.body if new(definition.body[:1]) else (), ())
        for clause in definition.clauses + definition.beliefs:
            if context.is_new(clause.span):
                reader.block(m.children(clause)[1:], reader.tested([clause.when]))
    for action in code.actions:
        reader.tested(action.requirements if new(action.requirements[:1]) else ())
    # A `decide` for a choice is copied into the choice, where it becomes the options.
    loose: list[m.Part] = [*code.phrases.values(), *(a.options for a in context.every(m.Ask) if a.automatic)]
    loose += [part for action in code.actions for part in (*action.domains, action.saying)]
    loose += [
        part for one in (*code.decides, *code.tracks, *context.every(m.Tactic)) for part in m.children(one)
    ]
    reader.block(new(loose), ())
    yield from reader.found


class _Reader:
    """Follows the code in the order that it runs, with the facts that are known at each point."""

    def __init__(self, context: Context) -> None:
        self._owns, self._conditions = context.owns, context.shared(Conditions)
        self._in_roll_tables = context.shared(RollTables).blamed
        self.found: list[Diagnostic] = []

    def tested(self, tests: Iterable[m.Expr]) -> Facts:
        """Reads conditions that must all hold, and gives what is known then."""
        facts: Facts = ()
        for test in tests:
            self._read(test, facts)
            facts = self._with(facts, test, True)
        return facts

    def block(self, steps: Iterable[m.Part], facts: Facts) -> None:
        for step in steps:
            self._read(step, facts)
            if isinstance(step, m.If) and not step.otherwise and leaves(step.then):
                facts = self._with(facts, step.condition, False)
            else:
                facts = self._after(step, facts)

    def _with(self, facts: Facts, test: m.Expr, held: bool) -> Facts:
        if self._conditions.changes(test := as_written(test)):
            return self._after(test, facts)
        if isinstance(test, m.Binary) and test.operator == ("and" if held else "or"):
            return self._with(self._with(facts, test.left, held), test.right, held)
        formula = self._conditions.of(test) if held else negated(self._conditions.of(test))
        # What follows a condition that cannot hold is reported once, at that condition.
        return (*facts, _Fact(test, held, formula)) if _allow(_about(formula, facts), formula) else facts

    def _after(self, part: m.Part, facts: Facts) -> Facts:
        if facts and self._conditions.changes(part):
            return tuple(fact for fact in facts if self._conditions.is_lasting(fact.test))
        return facts

    def _read(self, part: m.Part, facts: Facts) -> None:
        before, formula = len(self.found), self._conditions.of
        match part := as_written(part) if isinstance(part, m.Expr) else part:
            case m.If(condition=test) | m.Conditional(condition=test):
                self._read(test, facts)
                if _is_comparison(test) and any(not fact.held for fact in _about(formula(test), facts)):
                    self._excuse(before)  # `else if die <= 6` is a fair way to end a chain.
                for way, held in ((part.then, True), (part.otherwise, False)):
                    self.block(way if isinstance(way, tuple) else [way], self._with(facts, test, held))
            case m.Binary(operator="and" | "or"):
                self._read(part.left, facts)
                self._read(part.right, self._with(facts, part.left, part.operator == "and"))
                if part.operator == "and" and _are_bounds(formula(part.left), formula(part.right)):
                    self._excuse(before)  # `die >= 1 and die <= 3` is a fair way to write a range.
            case _:
                self.block(_read_in(part), self._after(part, facts))
        is_test = isinstance(part, m.Expr) and part.type == TRUTH and part not in self._in_roll_tables
        if isinstance(part, m.Expr) and is_test and len(self.found) == before and is_authors(part):
            self._judge(part, self._after(part, facts))

    def _excuse(self, since: int) -> None:
        self.found[since:] = [one for one in self.found[since:] if one.code != ALWAYS_TRUE.name]

    def _judge(self, test: m.Expr, facts: Facts) -> None:
        formula = self._conditions.of(test)
        if not any(atoms(formula)) or not self._owns(test.span):
            return  # A plain `yes` or `no` is meant.
        is_plain = _is_comparison(test) or (isinstance(test, m.Builtin) and test.op in (ops.IN, ops.NOT))
        # The last case of a chain may well be spelt out, though it is all that is left.
        for code, verdict, wanted, known in (
            (NEVER_TRUE, "never", formula, facts),
            (ALWAYS_TRUE, "always", negated(formula), tuple(f for f in facts if f.held and is_plain)),
        ):
            if not can_hold(wanted):
                reason, hint = self._reason(wanted)
                self.found.append(code.at(test.span, f"This is {verdict} true{reason}.", hint))
                return
            if (causes := _about(wanted, known)) and not _allow(causes, wanted):
                causes = [fact for fact in causes if not _allow([fact], wanted)][:1] or causes
                notes = [(f"This has {'held' if f.held else 'failed'} by then.", f.test.span) for f in causes]
                message = f"This is {verdict} true here, given what was tested before it."
                self.found.append(code.at(test.span, message, "Change one of them, or remove this.", *notes))
                return

    def _reason(self, impossible: Formula) -> tuple[str, str]:
        if not isinstance(impossible, Atom):
            return "", "Check its 'and', 'or' and 'not'."
        if (term := self._conditions.named.get(impossible.term)) is not None:
            text, possible = words_of(term), impossible.possible
            if stored := self._conditions.unchanging(term):
                hint = "Change it somewhere, or remove the test."
                return f", since nothing ever changes '{stored.name}'", hint
            if isinstance(term.type, Number):
                return f", since {text} can only be {possible}", "Check the figure and the sign."
            if isinstance(term.type, Ref) and impossible.wanted.low <= 0 < possible.low:
                return f", since {text} cannot be none", "Remove the test, or add 'or none' to its type."
        return "", "Check what it compares, or remove it."


def _read_in(part: m.Part) -> list[m.Part]:
    """Its children, less what is only assigned to or shown, and what is judged as a part of it."""
    match part:
        case m.Assign() | m.Builtin(op=ops.REVEAL | ops.CONCEAL):
            return m.children(part)[1:]
        case m.Builtin(op=ops.NOT, arguments=(inner,)) if len(m.conjuncts(inner := as_written(inner))) == 1:
            return [inner] if isinstance(inner, m.Binary) and inner.operator == "or" else _read_in(inner)
        case m.Ask(automatic=True) | m.Directive():
            return []
    return m.children(part)


def _is_comparison(test: m.Expr) -> bool:
    return isinstance(test, m.Binary) and test.operator not in ("and", "or")


def _about(formula: Formula, facts: Facts) -> list[_Fact]:
    terms = {atom.term for atom in atoms(formula)}
    return [fact for fact in facts if any(atom.term in terms for atom in atoms(fact.formula))]


def _allow(facts: list[_Fact], formula: Formula) -> bool:
    return can_hold(formula, *(fact.formula for fact in facts))


def _are_bounds(one: Formula, other: Formula) -> bool:
    if not (isinstance(one, Atom) and isinstance(other, Atom) and one.term == other.term):
        return False
    is_narrower = one.wanted & other.wanted not in (one.wanted, other.wanted)
    return is_narrower and bool(one.possible - (one.wanted & other.wanted))
