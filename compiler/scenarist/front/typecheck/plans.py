"""Checks the bots' files against a game. What no longer fits it is left out, with a note."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Word
from scenarist.front.syntax.parser import Parsed
from scenarist.front.typecheck import expressions, suppositions
from scenarist.front.typecheck.coercion import coerce, mismatch
from scenarist.front.typecheck.scope import Scope, pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.plans import (
    ADJUSTS,
    ALONE,
    HEAD,
    LARGEST_WEIGHT,
    ON_OPTIONS,
    Opening,
    Planning,
    Site,
    Verb,
)
from scenarist.language.program import Program
from scenarist.language.types import NUMBER, TRUTH, Number, Ref, SetOf
from scenarist.support.diagnostics import Diagnostic, ScenarioError, Span, UsageError, error, listing, suggest

T = TypeVar("T")
AHEAD = "strategy:"


@dataclass
class _Draft:
    """A site, while its terms are gathered."""

    about: m.Routine | m.Variable
    span: Span
    me: m.Variable
    # The names of the game that it may use, each with the parameter that stands for it.
    given: dict[m.Variable, m.Variable]
    member: m.Variable | None = None
    verbs: set[Verb] = field(default_factory=set)
    terms: list[m.Term] = field(default_factory=list)
    size: int = HEAD
    switches: dict[int, int] = field(default_factory=dict)
    # By a term's names and text: its slot and its place. The rows of one subject share a place.
    known: dict[tuple[str, str], tuple[int, int]] = field(default_factory=dict)
    subjects: dict[tuple[str, str], tuple[int, int]] = field(default_factory=dict)

    def add(self, figure: m.Expr, rows: int = 0) -> tuple[int, int]:
        self.terms.append(m.Term(NUMBER, figure.span, self.size, rows, figure))
        self.switches.update((self.size + row, self.size) for row in range(1, rows + 1))
        self.size += 1 + rows
        return self.terms[-1].slot, len(self.terms) - 1


def with_plans(
    symbols: Symbols, program: Program, bots: Mapping[str, Parsed | None], surveys: bool = False
) -> Program:
    """`bots` has each file by the name that it is seated under, and None for `strategy:NAME`."""
    return _Planner(symbols, program).planned(bots, surveys)


def plans_in(parsed: Parsed) -> tuple[s.Plan, ...]:
    """Raises unless it is a bot's file with no slip in it."""
    if parsed.diagnostics:
        raise ScenarioError(*parsed.diagnostics)
    first, *rest = parsed.declarations or [s.Declaration(Span(parsed.file, 0, 0))]
    if not isinstance(first, s.Header) or first.form != "bot":
        hint = "Name a file that 'scenarist learn' wrote. Add a module with --use."
        raise error("header", first.span, "This file is not a bot.", hint)
    for declared in rest:
        if not isinstance(declared, s.Plan | s.Note | s.Language):
            raise error("misplaced", declared.span, "A bot's file holds only plans.", "Move it to the game.")
    plans = s.each(s.Plan, rest)
    for term in (term for plan in plans for scale in plan.scales for term in scale.terms):
        if len(term.points) > 10 or int(term.points) > LARGEST_WEIGHT:
            raise error("range", term.span, "This weight is too large.", f"The most is {LARGEST_WEIGHT:,}.")
    if not plans:
        raise error("missing", first.span, "This bot has no plan.", "Make one with 'scenarist learn'.")
    return plans


def _spaced(node: Node) -> str:
    return " ".join(node.span.text.split())


def _text_of(term: s.Term) -> str:
    parts = (f"{word} {_spaced(part)}" for word, part in (("times", term.times), ("when", term.when)) if part)
    return " ".join(parts)


def _heading_of(scale: s.Scale) -> str:
    names = f"({', '.join(scale.names)})" * bool(scale.names)
    during, each = (
        f" during {scale.during}" * bool(scale.during),
        f" for each {scale.each}" * bool(scale.each),
    )
    return f"{scale.on}{names}{during}{each}"


class _Planner:
    def __init__(self, symbols: Symbols, program: Program) -> None:
        self._symbols, self._program = symbols, program
        self._drafts: dict[m.Routine | m.Variable, _Draft] = {}
        self._notes: dict[Diagnostic, None] = {}
        sides = enumerate(symbols.sides.rows, 1)
        self._seats = [str(side) for number, side in sides if program.player.cells.get((number,)) == number]

    def planned(self, bots: Mapping[str, Parsed | None], surveys: bool) -> Program:
        files = {name: plans_in(parsed) for name, parsed in bots.items() if parsed}
        weighed = {plan: self._weighed(plan) for plans in files.values() for plan in plans}
        ahead = {
            name: (slot, self._named(name))
            for slot, name in enumerate(bots, ADJUSTS + 1)
            if name not in files
        }
        slots, sites, definitions = ADJUSTS + 1 + len(bots), dict[object, Site](), {}
        for about, draft in self._drafts.items():
            verbs = [verb for verb in (*ON_OPTIONS, "adjust") if verb in draft.verbs]
            first_slots = {verb: slots + n * draft.size for n, verb in enumerate(verbs)}
            sites[about], definition = self._site(draft, first_slots)
            definitions[sites[about].routine] = definition
            slots += len(verbs) * draft.size

        def weights(plans: list[s.Plan]) -> dict[int, int]:
            found = Counter({ALONE: int(not any(plan.beside for plan in plans))})
            for about, verb, slot, points in (entry for plan in plans for entry in weighed[plan]):
                first = sites[about].first_slots[verb]
                found[first] = found[first + sites[about].switches.get(slot, 0)] = 1
                found[ADJUSTS] |= verb == "adjust"
                found[first + slot] += points
            return {slot: max(-LARGEST_WEIGHT, min(w, LARGEST_WEIGHT)) for slot, w in found.items() if w}

        seated = {name: {seat: {slot: 1} for seat in self._seats} for name, (slot, _) in ahead.items()}
        for name, plans in files.items():
            seated[name] = {seat: weights(own) for seat, own in self._by_seat(plans).items()}
            is_void = any(plan.scales for plan in plans) and not any(weighed[plan] for plan in plans)
            if (is_void or not seated[name]) and not surveys:
                message = f"Nothing in this bot applies to '{self._symbols.linked.header.title}'."
                own = [note for note in self._notes if note.place.file == plans[0].span.place().file][:3]
                problem = error("unknown-name", plans[0].span, message, "Seat it in the game that it is for.")
                raise ScenarioError(*problem.diagnostics, *own)
        program, notes = self._program.defining(definitions), tuple(self._notes)
        planning = Planning(tuple(sites.values()), slots, ahead, seated, notes, program.has_strategy, surveys)
        return replace(
            program, planning=planning, has_strategy=True, supposes=bool(self._symbols.suppositions)
        )

    def _named(self, bot: str) -> Span:
        name, strategies = bot.removeprefix(AHEAD), s.each(s.Strategy, self._symbols.linked.declarations)
        named = {str(one.name): one.span for one in strategies if one.name}
        if name not in named:
            others = f"It has {listing(list(named))}." if named else 'Name one: strategy rush "...":'
            raise UsageError(f"This game has no strategy '{name}'. {suggest(name, named, others)}")
        return named[name]

    def _by_seat(self, plans: tuple[s.Plan, ...]) -> dict[str, list[s.Plan]]:
        found = defaultdict(list)
        for plan in plans:
            if plan.seat and plan.seat not in self._seats:
                self._note(
                    plan.seat.span,
                    f"There is no seat '{plan.seat}' in this game.",
                    suggest(plan.seat, self._seats, ""),
                )
            for seat in self._seats:
                if plan.seat in (None, seat):
                    found[seat].append(plan)
        return found

    def _note(self, span: Span, reason: str, hint: str) -> None:
        is_a_guess = hint.startswith("Did you mean")
        message, hint = (
            f"The bot plays without this. {reason}",
            hint if is_a_guess else "Mend it, or learn again.",
        )
        self._notes[replace(error("stale-plan", span, message, hint).diagnostics[0], severity="note")] = None

    def _attempted(self, span: Span, attempt: Callable[[], T]) -> T | None:
        report, supposed = self._symbols.report, self._symbols.suppositions
        before = len(supposed)
        with report.recovering():
            result = attempt()
            for supposition in supposed[before:]:
                suppositions.require_certain(self._symbols, supposition)
            if not report.diagnostics:
                return result
        self._note(
            span, *next(((one.message, one.hint) for one in report.diagnostics), ("A name is unknown.", ""))
        )
        report.keep_only(())
        del supposed[before:]
        return None

    def _weighed(self, plan: s.Plan) -> list[tuple[m.Routine | m.Variable, Verb, int, int]]:
        """Each weight, with its site and its slot there."""
        found = []
        for scale in plan.scales:
            verb, heading = cast(Verb, str(scale.verb)), _heading_of(scale)
            for draft, names in self._attempted(scale.on.span, lambda one=scale: [*self._places(one)]) or ():  # type: ignore[misc]
                for term in scale.terms:
                    if (key := (heading, _text_of(term))) not in draft.known:
                        placed = self._attempted(term.span, lambda: self._term(draft, names, heading, term))  # noqa: B023
                        if placed is None:
                            continue
                        draft.known[key] = placed
                    self._drafts.setdefault(draft.about, draft).verbs.add(verb)
                    points = int(term.points) * (-1 if term.sign == "-" else 1)
                    found.append((draft.about, verb, draft.known[key][0], points))
        return found

    def _draft(self, about: m.Routine | m.Variable, span: Span, names: tuple[m.Variable, ...]) -> _Draft:
        given = {one: m.Variable(one.name, one.type) for one in names}
        return self._drafts.get(about) or _Draft(
            about, span, m.Variable("me", Ref(self._symbols.sides)), given
        )

    def _places(self, scale: s.Scale) -> Iterator[tuple[_Draft, dict[str, m.Variable | None]]]:
        """Each site that a heading names, with the local names that its terms may use."""
        symbols, name = self._symbols, scale.on
        groups = (symbols.callables, symbols.figures)[:: 1 if scale.names or scale.verb != "adjust" else -1]
        kind = "value" if scale.verb == "adjust" else "action"
        routine = next((g[name].get() for g in groups if name in g and g[name].get().kind == kind), None)
        if routine is not None and not scale.during:
            yield self._on_routine(scale, routine)
            return
        openings = [
            one
            for one in symbols.openings
            if one.option.name == name and (not scale.during or scale.during in one.within)
        ]
        if kind == "value" or not openings or scale.names:
            what = "value" if kind == "value" else "action or choice"
            where = f" during {scale.during}" * bool(scale.during)
            raise error("unknown-name", name.span, f"There is no {what} '{name}'{where}.", "")
        yield from (self._on_choice(one, name) for one in openings)

    def _on_choice(self, opening: Opening, name: Word) -> tuple[_Draft, dict[str, m.Variable | None]]:
        draft = self._draft(opening.asked.variable, name.span, (*opening.named, opening.option))
        return draft, {"me": draft.me, **{one.name: one for one in draft.given.values()}}

    def _on_routine(self, scale: s.Scale, routine: m.Routine) -> tuple[_Draft, dict[str, m.Variable | None]]:
        span, kind = scale.on.span, routine.result
        draft = self._draft(routine, span, routine.parameters)
        by_name = {one.name: one for one in draft.given.values()}
        # By name where it can, so that a parameter that is added in between shifts nothing.
        is_renamed = len(scale.names) == len(by_name) and not by_name.keys() >= set(scale.names)
        names: dict[str, m.Variable | None] = {"me": draft.me}
        names |= dict(zip(scale.names, by_name.values(), strict=True)) if is_renamed else by_name
        if routine.kind == "action" and not self._program.action_of[routine].windows:
            raise error("unknown-name", span, f"The action '{scale.on}' is dropped.", "")
        if routine.kind == "value" and not (isinstance(kind, Number | SetOf) or kind == TRUTH):
            raise error("type", span, f"'{scale.on}' gives {kind}, which a plan cannot adjust.", "")
        if routine.kind == "value" and isinstance(kind, SetOf):
            draft.member = draft.member or m.Variable("member", kind.element)
            names[scale.each or ""] = draft.member
        return draft, names

    def _term(
        self, draft: _Draft, names: dict[str, m.Variable | None], heading: str, term: s.Term
    ) -> tuple[int, int]:
        scope, span = pure_scope(self._symbols, "A plan"), term.span
        scope.names = dict(names)
        figure = self._figure(scope, term.times) if term.times else make.number(1, span)
        if term.when is None:
            return draft.add(figure)
        holds = expressions.pure_condition(scope, term.when, span)
        match holds, term.when:
            # A weight for each row is looked up, and not tested for.
            case m.Binary(operator="==", right=m.Const(type=Ref(table), value=int(row))), s.Operation() if (
                row and not term.times and table.kind != "piece"
            ):
                assert isinstance(holds, m.Binary)
                if (key := (heading, _spaced(term.when.left))) not in draft.subjects:
                    draft.subjects[key] = draft.add(holds.left, table.size)
                return draft.subjects[key][0] + row, draft.subjects[key][1]
        return draft.add(m.Conditional(NUMBER, span, holds, figure, make.number(0, span)))

    def _figure(self, scope: Scope, node: Node) -> m.Expr:
        figure = expressions.expression(scope, node)
        if figure.type == TRUTH:
            return m.Builtin(Number(0, 1), figure.span, ops.CAST, (figure,))
        if not isinstance(figure.type, Number):
            raise mismatch(figure, "a number", "'times'")
        return coerce(self._symbols, figure, NUMBER, "'times'")

    def _site(self, draft: _Draft, first_slots: dict[Verb, int]) -> tuple[Site, m.Definition]:
        span, used = draft.span, m.mentions(*draft.terms)
        # A choice's other local names may hold secrets, so it is given only those that it needs.
        is_choice = isinstance(draft.about, m.Variable)
        given = {theirs: ours for theirs, ours in draft.given.items() if ours in used or not is_choice}
        first, start = m.Variable("first slot", NUMBER), m.Variable("start", NUMBER)
        parameters = (*given.values(), *filter(None, [draft.member]), first, start)
        routine = m.Routine(f"plan for {draft.about.name}", span, "value", parameters, NUMBER)
        slot, points = make.local(first, span), make.local(start, span)
        weighed = m.Weighed(NUMBER, span, slot, points, tuple(draft.terms), "adjust" in first_slots)
        viewer = m.Builtin(draft.me.type, span, ops.VIEWER, ())
        site = Site(
            draft.about, routine, tuple(given), first_slots, draft.known, len(draft.terms), draft.switches
        )
        return site, m.Definition((m.Let(span, draft.me, viewer), m.Return(span, weighed)))
