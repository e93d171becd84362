"""Works out which secrets an expression holds."""

from __future__ import annotations

from collections.abc import Callable, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from scenarist.analysis.secrecy.leaks import (
    CLEAN,
    Leak,
    Outlet,
    Passed,
    Secret,
    Sides,
    Taint,
    contents,
    given,
    in_part,
    is_choice,
    known_by,
    of_some,
    once_played,
    outsiders,
    picking,
    renamed,
)
from scenarist.analysis.secrecy.onlookers import Sight
from scenarist.analysis.secrecy.terms import (
    ACTOR,
    ANY_ROW,
    DRAWN,
    MEMBER,
    NO_FACTS,
    VIEWER,
    WHOLE,
    Fact,
    Facts,
    Renaming,
    Term,
    about_row,
    looks_at,
    roots,
    updated,
)
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import TEXT, TRUTH, Collection, Ref
from scenarist.support.diagnostics import Span


class Value(NamedTuple):
    taint: Taint = CLEAN
    # What is known of MEMBER: this value, or each of its members. For a condition, what follows from it.
    about: Facts = NO_FACTS


PLAIN = Value()


@dataclass
class Summary:
    """What a routine or window does, in terms of its parameters."""

    result: Value = PLAIN
    leaks: set[Leak] = field(default_factory=set)
    changes: Facts = NO_FACTS
    # The switches and owners' fields that it reads.
    reads: frozenset[m.Field | Fact] = frozenset()
    # The parameters that it takes out of a hidden list.
    plays: set[m.Variable] = field(default_factory=set)
    # Those that it always puts in a hidden place, with the secret that each becomes.
    hides: dict[m.Variable, Secret] = field(default_factory=dict)
    # The sides that it asks.
    asks: set[Term] = field(default_factory=set)
    # The lines that have just told its result, each with who knew the thing only from that line.
    told: list[tuple[Outlet, Facts]] = field(default_factory=list)
    # The hidden fields that it may put something new in.
    renews: set[m.Field] = field(default_factory=set)
    # The secrets that it tests or stores. They matter where it is supposed.
    steered_by: Taint = CLEAN


# The summary of a routine or window, given which of its parameters are passed secrets.
Summaries = Callable[[m.Routine | m.Window, tuple[m.Variable, ...]], Summary]


class Values:
    """The state of a walk through one routine, and the part of the walk that deals with expressions."""

    def __init__(self, sight: Sight, summary_of: Summaries) -> None:
        self.sight, self.summary_of, self.summary = sight, summary_of, Summary()
        self.facts: Facts = NO_FACTS
        self.held: dict[m.Variable, Value] = {}
        self.names: dict[m.Variable, Term] = {}
        # The fields and names that have been read, in order.
        self.read: list[m.Field | m.Variable | Term | Fact] = []
        # The names that run over all the pieces of a kind.
        self.all_pieces: set[Term] = set()
        # Where those secrets were read that have since left their place. To store one is not to copy it.
        self.moved: set[Span | m.Variable] = set()
        # The same as in its summary, in order.
        self.renewed: list[m.Field] = []

    def name(self, variable: m.Variable) -> Term:
        return self.names.get(variable) or Term("name", variable)

    def term(self, value: m.Expr) -> Term:
        return self.sight.term(value, self.name)

    def row_of(self, read: m.Read) -> Term:
        return self.term(read.indices[0]) if read.indices else ANY_ROW

    def secret_in(self, read: m.Read) -> Secret:
        row, openings = self.row_of(read), frozenset(self.sight.openings.get(read.field, ()))
        owners = Renaming({MEMBER: row}).sides(self.sight.owners[read.field])
        return Secret(
            read.span, read.field, row, owners, owners, openings=openings, of_all=row in self.all_pieces
        )

    def here(self, taint: Taint) -> Taint:
        """Those of the secrets that are still secret at this point."""
        return _given_all(taint, self.facts) if taint and self.facts else taint

    def look(self, thing: m.Expr, sides: Sides) -> None:
        """Notes that these sides are shown something."""
        if isinstance(thing, m.Local) and (held := self.held.get(thing.variable, PLAIN)).taint:
            self.held[thing.variable] = Value(known_by(held.taint, sides), held.about)
        elif isinstance(thing, m.Read) and thing.field in self.sight.owners:
            self.facts |= {Fact("looked", (self.row_of(thing), side), thing.field) for side in sides}
        elif isinstance(thing, m.Builtin | m.Call):
            sources = {one.source for one in self.value(thing).taint if isinstance(one, Secret)}
            fields, worked = [one for one in sources if isinstance(one, m.Field)], self._worked(thing)
            self.facts |= {Fact("looked", (worked, side), stored) for side in sides for stored in fields}

    def _worked(self, value: m.Part) -> Term:
        """A term that is equal for expressions that are written alike, and is never that of a row."""
        if isinstance(value, m.Expr) and (term := self.term(value)).kind != "unknown":
            return Term("worked", None, (term,))
        what = value.op if isinstance(value, m.Builtin) else value.span.text
        parts = tuple(map(self._worked, m.children(value)))
        return Term("worked", value.routine if isinstance(value, m.Call) else what, parts)

    def _unless_looked(self, worked: m.Builtin | m.Call, value: Value) -> Value:
        looks = [fact for fact in self.facts if fact.kind == "looked"] if value.taint else []
        if not looks:
            return value
        term, taint = self._worked(worked), CLEAN
        for one in value.taint:
            fitting = (f.terms[1] for f in looks if f.terms[0] == term and f.field is one[1])
            taint |= known_by(frozenset([one]), frozenset(fitting))
        return Value(taint, value.about)

    def renew(self, fields: Set[m.Field]) -> None:
        """What a side was shown of these is now out of date, but for the copies that names hold."""
        self.summary.renews |= fields
        self.renewed += fields
        if fields and (looks := looks_at(self.facts, fields)):
            self.facts -= looks
            for variable, held in self.held.items():
                self.held[variable] = Value(_given_all(held.taint, looks), held.about)

    def still(self, facts: Facts, start: int) -> Facts:
        """Those of some earlier facts that hold after what has been renewed since `start`."""
        return facts - looks_at(facts, set(self.renewed[start:])) if self.renewed[start:] else facts

    def tell(self, taint: Taint, outlet: Outlet, span: Span | None = None, facts: Facts = NO_FACTS) -> None:
        facts = facts | self.facts if facts else self.facts
        for one in taint:
            if outlet.kind == "copy" and one[0] in self.moved:
                continue
            if isinstance(one, Passed):
                self.summary.leaks.add(Leak(one, outlet, span or outlet.span, facts))
            elif (secret := given(one, facts, outlet.audience)) and outsiders(secret, outlet):
                self.summary.leaks.add(Leak(secret, outlet, span or outlet.span))

    def tell_in_words(self, taint: Taint, outlet: Outlet, whole: Span) -> None:
        for one in taint:
            self.tell(frozenset([one._replace(part=None)]), outlet._replace(part=one.part or whole))

    def tested(self, start: int) -> Facts:
        """Of the fields that may lay a secret open, those that have been read since `start`."""
        tests, read = self.sight.tests, self.read[start:]
        singled = [one for one in read if isinstance(one, Fact)] if self.all_pieces else []
        return frozenset([tests[one] for one in tests.keys() & read] + singled)

    def learned(self, start: int) -> Facts:
        """What a condition may have settled, going by what has been read since `start`."""
        read, sight = set(self.read[start:]), self.sight
        asks_whose = not read.isdisjoint(sight.owner_fields)
        facts = self.tested(start) | sight.ties(ACTOR) if ACTOR in read else self.tested(start)
        for one in read:
            if isinstance(one, m.Variable) and (asks_whose or sight.is_side(one)):
                facts |= sight.ties(self.name(one))
        return facts

    def bind(self, variable: m.Variable, source: m.Expr) -> Value:
        """Lets the variable stand for each of the things, and gives their value."""
        start = len(self.read)
        things = self.value(source)
        self.names[variable] = Term("each" if WHOLE in things.about else "name", variable)
        self.held[variable] = Value(of_some(contents(things.taint)))
        if isinstance(source, m.Everything) and source.table.kind == "piece":
            self.all_pieces.add(self.names[variable])
        known = about_row(things.about - {WHOLE}, self.names[variable])
        learned = self.learned(start)
        if isinstance(variable.type, Ref) and variable.type.table.kind == "piece":
            # To pick out the pieces that are open is not to find that all are.
            learned = learned.difference(self.sight.surveys.values())
        self.facts |= known | learned
        return things

    def test(self, condition: m.Expr) -> tuple[Taint, Facts, Facts]:
        """The secrets of a condition, and what is known if it holds and if it fails."""
        if isinstance(condition, m.Binary) and condition.operator in ("and", "or"):
            return self._both_or_either(condition)
        if isinstance(condition, m.Builtin) and condition.op is ops.NOT:
            taint, holds, fails = self.test(condition.arguments[0])
            return taint, fails, holds
        start = len(self.read)
        value = self.value(condition)
        holds = fails = self.learned(start)
        if isinstance(condition, m.Binary) and self.sight.is_side(condition.left):
            pair = (self.term(condition.left), self.term(condition.right))
            same, differs = holds | {Fact("same", pair)}, holds | {Fact("differs", pair)}
            holds, fails = {"==": (same, differs), "!=": (differs, same)}.get(
                condition.operator, (holds, fails)
            )
        elif isinstance(condition, m.Builtin) and condition.op in (ops.SEES, ops.KNOWS):
            holds |= {self._seen(*condition.arguments)}
        elif isinstance(condition, m.Call | m.Ask):
            holds |= value.about
        return value.taint, holds, fails

    def _seen(self, side: m.Expr, thing: m.Expr) -> Fact:
        if isinstance(thing, m.Local):
            return Fact("named", (Term("local", thing.variable), self.term(side)))
        assert isinstance(thing, m.Read)
        return Fact("shown", (self.row_of(thing), self.term(side)), None if thing.indices else thing.field)

    def _in_name(self, variable: m.Variable, taint: Taint) -> Taint:
        local = Term("local", variable)
        sides = frozenset(terms[1] for kind, terms, _ in self.facts if kind == "named" and terms[0] == local)
        return self.here(known_by(taint, sides))

    def _both_or_either(self, condition: m.Binary) -> tuple[Taint, Facts, Facts]:
        before, is_both = self.facts, condition.operator == "and"
        taint, holds, fails = self.test(condition.left)
        self.facts |= holds if is_both else fails
        more, also_holds, also_fails = self.test(condition.right)
        # The left side counts only where the right does not settle the matter.
        self.facts = also_holds if is_both else also_fails
        taint, self.facts = self.here(taint), before
        if is_both:
            return taint | more, holds | also_holds, self._either(fails, also_fails)
        return taint | more, self._either(holds, also_holds), fails | also_fails

    def _either(self, one: Facts, other: Facts) -> Facts:
        # The spectator sees everything, so that case settles nothing.
        is_spectator = Fact("same", (VIEWER, self.sight.row(self.sight.side_type, 0)))
        if is_spectator in one | other:
            return other if is_spectator in one else one
        return one & other | {fact for fact in one | other if fact.kind in ("tested", "tied")}

    def shown(self, text: m.Expr) -> Taint:
        """The secrets that a text gives away. A bare hidden field gives none: it shows as `?`."""
        if isinstance(text, m.Read):
            return self._looked_up(text, CLEAN.union(*map(self.shown, text.indices)))
        if isinstance(text, m.Convert) and not isinstance(text, m.Openly):
            return self.shown(text.value)
        if isinstance(text, m.Conditional):
            return self._conditional(text, lambda case: Value(self.shown(case))).taint
        taint = self.value(text).taint
        return (
            _naming_piece(taint) if isinstance(text.type, Ref) and text.type.table.kind == "piece" else taint
        )

    def value(self, value: m.Expr) -> Value:
        match value:
            case m.Local():
                self.read.append(value.variable)
                if self.all_pieces and (piece := self.name(value.variable)) in self.all_pieces:
                    self.read.append(Fact("singled", (piece,)))
                held = self.held.get(value.variable, PLAIN)
                return Value(self._in_name(value.variable, held.taint), held.about) if held.taint else held
            case m.Read():
                return self._read(value)
            case m.Const():
                return Value(about=frozenset([WHOLE])) if isinstance(value.type, Collection) else PLAIN
            case m.Call():
                return self._unless_looked(value, self._call(value))
            case m.Binary(operator="and" | "or"):
                return Value(self._both_or_either(value)[0])
            case m.Binary():
                return self._binary(value)
            case m.Builtin():
                return self._unless_looked(value, self._builtin(value))
            case m.Openly():
                return Value(about=self.value(value.value).about - {DRAWN})
            case m.Convert():
                return self.value(value.value)
            case m.Conditional():
                return self._conditional(value, self.value)
            case m.Everything():
                return Value(about=frozenset([WHOLE]))
            case m.Query() | m.Ranked():
                return self._query(value)
            case m.Search():
                return Value(picking(CLEAN.union(*(self.value(p).taint for p in _operands(value)))))
            case m.Supposing():
                return self._supposed(value)
        return self.effect(value)

    def _supposed(self, supposition: m.Supposing) -> Value:
        """Its steps tell nobody anything, but any secret that they read may shape the result."""
        before, leaks, taint = self.facts, set(self.summary.leaks), CLEAN
        for step in supposition.steps:
            for part in m.children(step)[isinstance(step, m.Assign) :]:
                taint |= self._steering(part)
            if isinstance(step, m.Assign) and isinstance(step.target, m.Read):
                taint = taint.union(*(self.value(index).taint for index in step.target.indices))
        self.facts = before
        value = self.value(supposition.value)
        self.facts, self.summary.leaks = before, leaks
        return Value(value.taint | picking(taint))

    def _steering(self, part: m.Part) -> Taint:
        if isinstance(part, m.Statement):
            return CLEAN.union(*map(self._steering, m.children(part)))
        if not isinstance(part, m.Call) or part.routine.kind == "value":
            return self.value(part).taint
        given = CLEAN.union(*(self.value(argument).taint for argument in part.arguments))
        return given | self._steers(part)

    def _steers(self, call: m.Call) -> Taint:
        """The secrets that a procedure's steps hang on, as its caller would name them."""
        names = self.passing(call)
        secrets = (one for one in self.summary_of(call.routine, ()).steered_by if isinstance(one, Secret))
        return self.here(frozenset(renamed(one, names) for one in secrets))

    def effect(self, effect: m.Expr) -> Value:
        """An expression that asks or changes something."""
        raise NotImplementedError

    def played(self, card: m.Expr) -> None:
        """Notes that something leaves a hidden list."""
        raise NotImplementedError

    def hidden(self, card: m.Expr, secret: Secret) -> None:
        """Notes that something goes into a hidden place, whose secret it is from now on."""
        raise NotImplementedError

    def called(self, call: m.Call, summary: Summary) -> None:
        """Notes what a procedure tells and asks, and that the game may go on inside it."""
        raise NotImplementedError

    def _read(self, read: m.Read) -> Value:
        stored, sight, taint = read.field, self.sight, CLEAN
        for index in read.indices:
            taint |= self.value(index).taint
        if self.all_pieces and stored in sight.owners and read.indices:
            # To test a piece's secret says nothing of whether that secret is open.
            singled = Fact("singled", (self.row_of(read),))
            if self.read[-1:] == [singled]:
                self.read[-1] = singled._replace(field=stored)
        taint = taint and self._looked_up(read, taint)
        if stored in sight.switches or stored in sight.owner_fields:
            self.read.append(stored)
        elif stored is sight.actor:
            self.read.append(ACTOR)
        if stored in sight.owners:
            taint |= self.here(frozenset([self.secret_in(read)]))
        return Value(taint) if taint else PLAIN

    def _looked_up(self, read: m.Read, rows: Taint) -> Taint:
        """What a field tells of the secrets in its row."""
        if self.sight.is_side(read):
            # To learn whose the thing is, is not to learn which it is.
            return CLEAN
        if read.field.table is not None and read.field.table.kind == "piece":
            return _naming_piece(rows)
        return rows

    def _binary(self, pair: m.Binary) -> Value:
        taint = self.value(pair.left).taint | self.value(pair.right).taint
        kind = pair.left.type
        if (
            taint
            and pair.operator == "=="
            and isinstance(kind, Ref)
            and kind.table in self.sight.owned_tables
        ):
            # `block.force == force` may be a way to ask whose the block is.
            is_open = all(map(_varies, (pair.left, pair.right)))
            taint = frozenset(
                s._replace(tied=True) if is_open and isinstance(s, Secret) else s for s in taint
            )
        return Value(taint) if taint else PLAIN

    def _conditional(self, choice: m.Conditional, value_of: Callable[[m.Expr], Value]) -> Value:
        taint, holds, fails = self.test(choice.condition)
        before = self.facts
        self.facts = before | holds
        one = value_of(choice.then)
        self.facts = before | fails
        other = value_of(choice.otherwise)
        self.facts = before
        return Value(picking(taint) | one.taint | other.taint, one.about & other.about)

    def _query(self, query: m.Query | m.Ranked) -> Value:
        before, start = self.facts, len(self.read)
        taint, about = self.bind(query.variable, query.source)
        if isinstance(query, m.Ranked):
            taint = taint.union(*(picking(self.value(rank).taint) for rank in query.ranks))
        elif query.where is not None:
            tested, holds, _ = self.test(query.where)
            own = self.name(query.variable)
            taint |= picking(tested)
            about |= Renaming({own: MEMBER}).facts(fact for fact in holds if _concerns(fact, own))
            self.facts |= holds
        taint = taint and of_some(taint, but=self.all_pieces - {self.name(query.variable)})
        if isinstance(query, m.Query) and query.each is not None:
            taint, about = taint - contents(taint) | self.value(query.each).taint, NO_FACTS
        if isinstance(query, m.Query) and not self.sight.surveys.keys().isdisjoint(self.read[start:]):
            self.read += self.sight.surveyed(query)
        self.all_pieces.discard(self.name(query.variable))
        self.facts = before
        return Value(taint, about)

    def _builtin(self, call: m.Builtin) -> Value:
        op = call.op
        if op is ops.TEXT:
            return Value(CLEAN.union(*(in_part(self.shown(part), part.span) for part in call.arguments)))
        if op in (ops.SEES, ops.KNOWS):
            return PLAIN
        if op is ops.TAKE and isinstance(pile := call.arguments[0], m.Read):
            if pile.field.seen_by is None:
                return PLAIN
            self.renew({pile.field})
        if op in (ops.TAKE, ops.ROLL):
            return Value(about=frozenset([DRAWN]))
        values = [self.value(argument) for argument in call.arguments]
        taint = CLEAN.union(*[value.taint for value in values])
        is_empty = op is ops.SAME and any(isinstance(a, m.Const) and not a.value for a in call.arguments)
        if op in (ops.COUNT, ops.ANY) or is_empty:
            return Value(taint - contents(taint))
        if op in (ops.RANGE, ops.SINGLE):
            return Value(taint | picking(taint))
        if op is ops.WITHOUT:
            left_out = call.arguments[1]
            sides = self.sight.audience(left_out, self.name) if call.type == self.sight.set_of_sides else ()
            known = {Fact("differs", (MEMBER, side)) for side in sides}
            return Value(values[0].taint | picking(taint), values[0].about | known)
        if op in (ops.FIRST, ops.LAST, ops.ONLY, ops.RANDOM, ops.NTH):
            return Value(taint, values[0].about - {WHOLE} | ({DRAWN} if op is ops.RANDOM else set()))
        return Value(taint)

    def _call(self, call: m.Call) -> Value:
        routine, start, before = call.routine, len(self.read), self.facts
        arguments = dict(zip(routine.parameters, map(self.value, call.arguments), strict=True))
        summary = self.summary_of(routine, tuple([p for p, value in arguments.items() if value.taint]))
        result = summary.result
        if summary.steered_by and routine.kind != "value" and self.sight.program.supposes:
            self.summary.steered_by |= self._steers(call)
        if routine.kind != "value":
            self.called(call, summary)
        if summary.changes and self.all_pieces:
            # It may have opened the piece that it was given.
            self.all_pieces -= set(map(self.term, call.arguments))
        if result == PLAIN and not (summary.leaks or summary.changes or summary.plays or summary.hides):
            self.read += summary.reads
            self.renew(summary.renews)
            return PLAIN
        names = self.passing(call)
        self.facts |= self.tested(start)
        self.read += summary.reads
        self.inherit(summary, names, arguments, None if routine.kind == "action" else call.span)
        taint: set[Secret | Passed] = set()
        for one in result.taint:
            if isinstance(one, Passed):
                taint |= _passed(one, arguments, names)
            elif secret := given(renamed(one, names), self.facts):
                taint.add(secret)
        self.facts = before
        self.renew(summary.renews)
        self.facts = updated(self.facts, names.facts(summary.changes))
        for parameter, argument in zip(routine.parameters, call.arguments, strict=True):
            if parameter in summary.plays:
                self.played(argument)
            if parameter in summary.hides:
                self.hidden(argument, renamed(summary.hides[parameter], names))
        return Value(frozenset(taint), names.facts(result.about))

    def passing(self, call: m.Call) -> Renaming:
        return Renaming(
            (Term("name", parameter), self.term(argument))
            for parameter, argument in zip(call.routine.parameters, call.arguments, strict=True)
            if isinstance(parameter.type, Ref)
        )

    def inherit(
        self, summary: Summary, names: Renaming, arguments: dict[m.Variable, Value], span: Span | None
    ) -> None:
        """Takes on the leaks of what is called."""
        for secret, outlet, where, facts in list(summary.leaks):
            if isinstance(secret, Secret):
                taint, facts = frozenset[Secret | Passed]([renamed(secret, names)]), NO_FACTS
            elif taint := _passed(secret, arguments, names):
                where, facts = span or where, names.facts(facts)
            else:
                continue
            self.tell(taint, outlet._replace(audience=names.sides(outlet.audience)), where, facts)

    def result_of(self, value: m.Expr) -> Value:
        if value.type == TEXT:
            return Value(self.shown(value))
        if value.type == TRUTH:
            taint, holds, _ = self.test(value)
            return Value(
                taint, frozenset(fact for fact in holds if fact.kind in ("same", "differs", "shown"))
            )
        return self.value(value)


def _given_all(taint: Taint, facts: Facts) -> Taint:
    left = [one if isinstance(one, Passed) else given(one, facts) for one in taint]
    return frozenset([one for one in left if one is not None])


def _passed(passed: Passed, arguments: dict[m.Variable, Value], names: Renaming) -> Taint:
    taint = arguments.get(passed.parameter, PLAIN).taint
    if not taint:
        return taint
    taint = of_some(frozenset(one for one in taint if one.picks == passed.picked_argument))
    if passed.is_played:
        taint = once_played(taint)
    taint = known_by(in_part(taint, passed.part), names.sides(passed.knowers))
    # A procedure that is handed a secret choice may act on it.
    return picking(frozenset(one for one in taint if not is_choice(one))) if passed.picks else taint


def _varies(value: m.Expr) -> bool:
    return any(isinstance(part, m.Local | m.Read | m.Call) for part in m.walk(value))


def _naming_piece(piece: Taint) -> Taint:
    """To name a piece that was passed, or to read its fields, is to act on it."""
    return frozenset(one._replace(picks=True) if isinstance(one, Passed) else one for one in piece)


def _concerns(fact: Fact, row: Term) -> bool:
    return any(row in roots(term) for term in fact.terms)


def _operands(search: m.Search) -> list[m.Expr]:
    return [part for part in m.children(search) if isinstance(part, m.Expr)]
