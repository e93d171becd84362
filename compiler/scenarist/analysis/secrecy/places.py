"""Follows things into hidden places and out of them: what is drawn, played, handed over or copied."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from scenarist.analysis.secrecy.leaks import (
    ALL,
    Leak,
    Outlet,
    Passed,
    Secret,
    Sides,
    Taint,
    contents,
    is_deck,
    once_played,
)
from scenarist.analysis.secrecy.onlookers import Sight
from scenarist.analysis.secrecy.terms import (
    DRAWN,
    MEMBER,
    NO_FACTS,
    Fact,
    Facts,
    Renaming,
    Term,
    looks_at,
    roots,
)
from scenarist.analysis.secrecy.values import PLAIN, Summaries, Summary, Value, Values
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import Collection, Number, Ref
from scenarist.support.diagnostics import Span


class _Told(NamedTuple):
    """A log line that names a thing which may be about to be hidden."""

    name: m.Variable
    outlet: Outlet
    # Who knew the thing only from this line.
    news: Facts


class Places(Values):
    def __init__(self, sight: Sight, summary_of: Summaries) -> None:
        super().__init__(sight, summary_of)
        # The lines logged since the last decision, condition or call.
        self.just_told: list[_Told] = []
        # Where the thing in a name had been read, before it was put somewhere else.
        self._former: dict[m.Variable, list[Span]] = {}
        # The calls whose results have just been told.
        self._told_results: dict[m.Expr, Summary] = {}

    def time_passes(self) -> None:
        """Notes that the game may go on between what was last told and what comes next."""
        self.just_told = []

    def decides(self, side: Term) -> None:
        """A copy that stands while another side than its owner decides is not just on its way there."""
        self.summary.asks.add(side)
        leaks = self.summary.leaks
        for leak in [leak for leak in leaks if leak.outlet.kind == "copy" and not leak.outlet.has_stood]:
            if isinstance(leak.secret, Secret) and side not in leak.secret.owners:
                leaks.remove(leak)
                leaks.add(leak._replace(outlet=leak.outlet._replace(has_stood=True)))

    def called(self, call: m.Call, summary: Summary) -> None:
        program = self.sight.program
        if summary.asks:
            for side in self.passing(call).sides(summary.asks):
                self.decides(side)
        if summary.told:
            self._told_results[call] = summary
        if not program.clauses(call.routine) and (lines := log_lines(program.body(call.routine))):
            self._announced(call, lines)
        elif not (summary.hides or summary.plays):
            self.time_passes()

    def _announced(self, call: m.Call, lines: list[m.Builtin]) -> None:
        """To call a procedure that only logs is to log."""
        given = dict(zip(call.routine.parameters, map(bare, call.arguments), strict=True))

        def passed(part: m.Node) -> m.Node:
            if isinstance(part, m.Local) and isinstance(
                thing := given.get(part.variable), m.Local | m.Const | m.Read
            ):
                return replace(thing, span=part.span)
            return part

        for line in lines if self._holds_cards() else []:
            text, *to = m.rewritten(line, passed).arguments
            self._note_told(text, self.sight.audience(to[0], self.name) if to else ALL)

    def hands_back(self, result: m.Expr) -> None:
        if isinstance(card := self._named(bare(result)), m.Local):
            self.summary.told += [
                (one.outlet, one.news) for one in self.just_told if one.name is card.variable
            ]

    def takes_over(self, value: m.Expr, variable: m.Variable) -> None:
        """The lines that have just told the result of a call now tell what is in this name."""
        if isinstance(call := bare(value), m.Call) and (summary := self._told_results.pop(call, None)):
            names = self.passing(call)
            self.just_told += [
                _Told(variable, outlet._replace(audience=names.sides(outlet.audience)), names.facts(news))
                for outlet, news in summary.told
            ]

    def _named(self, thing: m.Expr) -> m.Expr:
        """A result that has just been told, as if it were kept in a name."""
        if not isinstance(thing, m.Call) or thing not in self._told_results:
            return thing
        variable = m.Variable("result", thing.type)
        self.held[variable] = Value(about=self.passing(thing).facts(self._told_results[thing].result.about))
        self.takes_over(thing, variable)
        return m.Local(thing.type, thing.span, variable)

    def make(self, new: m.New) -> None:
        cells = dict(zip(new.fields, new.values, strict=True))
        for stored, value in cells.items():
            taint = self.value(value).taint
            if stored.seen_by is None:
                self.tell(taint, Outlet(value.span, "field", ALL, stored))
            elif taint and stored in self.sight.owners:
                names = Renaming({Term("read", f, (MEMBER,)): self.term(cell) for f, cell in cells.items()})
                owners = frozenset(
                    side for side in names.sides(self.sight.owners[stored]) if MEMBER not in roots(side)
                )
                self.tell(contents(taint), Outlet(value.span, "copy", owners, stored))

    def hide(self, step: m.Assign, target: m.Read, taint: Taint) -> None:
        is_list, source = isinstance(target.type, Collection), bare(step.value)
        secret = self.secret_in(target)
        if is_list and step.operator == "-":
            # One who knew all of the list knows the rest, but its first member may be another now.
            self.facts -= {f for f in looks_at(self.facts, {target.field}) if f.terms[0].kind == "worked"}
        else:
            self.renew({target.field})
        if step.operator == "=":
            self._replaced(secret)
        # To add to a figure is to pay or to score, and not to copy.
        sources = {(one.source, one.row) for one in taint if isinstance(one, Secret)}
        is_sum = isinstance(target.type, Number) and (secret.source, secret.row) in sources
        if taint and stores(step) and not is_sum:
            self.tell(contents(taint), Outlet(step.span, "copy", secret.owners, target.field))
        if is_list and step.operator == "-":
            self.played(source)
        elif is_list and step.operator == "=" and isinstance(source, m.Const):
            self._retract(lambda leak: leak.outlet.kind == "field" and leak.secret[1] is target.field)
        elif stores(step):
            self.hidden(source, secret)

    def _replaced(self, place: Secret) -> None:
        """What was taken from a field that now gets something else has moved, as in a swap."""

        def lay_there(one: Secret | Passed) -> bool:
            if isinstance(one, Passed) or one.source is not place.source:
                return False
            return one.row == place.row or not one.row.kind == place.row.kind == "row"

        self._drop_copies(lay_there, even_old=False)
        self.moved.update(one[0] for held in self.held.values() for one in filter(lay_there, held.taint))

    def _drop_copies(self, has_moved: Callable[[Secret | Passed], bool], even_old: bool = True) -> None:
        leaks = self.summary.leaks
        copies = [leak for leak in leaks if leak.outlet.kind == "copy" and has_moved(leak.secret)]
        leaks -= {leak for leak in copies if even_old or not leak.outlet.has_stood}

    def hidden(self, card: m.Expr, secret: Secret) -> None:
        if not isinstance(card := self._named(bare(card)), m.Local):
            return
        value = self.value(card)
        secrets = [one for one in value.taint if isinstance(one, Secret) and not one.picks]
        if not secrets and DRAWN not in value.about:
            return
        lines = [] if secrets else [told for told in self.just_told if told.name is card.variable]
        about = value.about.difference(*(told.news for told in lines))
        knew = {fact.terms[0] for fact in about if fact.kind == "knew"}
        knowers = secret.knowers.union(knew, *(one.knowers for one in secrets))
        taint: Taint = frozenset([secret._replace(knowers=knowers)])
        for told in lines:
            self.tell(taint, told.outlet._replace(too_soon=True))
        self.held[card.variable] = Value(taint)
        self._former.setdefault(card.variable, []).extend(one.span for one in secrets)

    def logged(self, text: m.Expr, audience: Sides) -> None:
        """Notes who learns the things that a line names, in case they are hidden afterwards."""
        for part in _parts_of(text):
            if isinstance(part, m.Openly):
                self.look(part.value, audience)
        if self._holds_cards():
            self._note_told(text, audience)

    def _holds_cards(self) -> bool:
        return any(held.taint or DRAWN in held.about for held in self.held.values())

    def _note_told(self, text: m.Expr, audience: Sides) -> None:
        for inner in m.walk(text):
            if isinstance(inner, m.Openly):
                self.known_to(inner.value, audience)
        naming: dict[m.Variable, list[Span]] = defaultdict(list)
        for part in _parts_of(text):
            for name in self._names_in(part):
                naming[name].append(part.span)
        for name, spans in naming.items():
            if (held := self.held.get(name, PLAIN)).taint or DRAWN in held.about:
                news = self.known_to(m.Local(name.type, text.span, name), audience)
                self.just_told += [
                    _Told(name, Outlet(text.span, "text", audience, part=span), news) for span in spans
                ]

    def acts_on(self, part: m.Part, *renamed: m.Variable) -> None:
        """What the game goes on to use was turned up on purpose."""
        if self.just_told:
            used = {*self._names_in(part), *renamed}
            self.just_told = [told for told in self.just_told if told.name not in used]

    def _names_in(self, part: m.Part) -> Iterator[m.Variable]:
        """The local names whose things it shows, other than `openly`."""
        if isinstance(part, m.Local):
            yield part.variable
        elif not isinstance(part, m.Expr) or not (
            isinstance(part, m.Openly) or asks_for_none(part) or self.sight.is_back_of_card(part)
        ):
            for child in m.children(part):
                yield from self._names_in(child)

    def known_to(self, card: m.Expr, sides: Sides) -> Facts:
        """Notes that these sides have seen something that was drawn, and gives what is new in that."""
        if not isinstance(card, m.Local) or DRAWN not in (held := self.held.get(card.variable, PLAIN)).about:
            return NO_FACTS
        news = frozenset(Fact("knew", (side,)) for side in sides) - held.about
        self.held[card.variable] = Value(held.taint, held.about | news)
        return news

    def played(self, card: m.Expr) -> None:
        """What leaves a hidden list is being played, so it may be named: just before, too."""
        card = bare(card)
        taint = self.value(card).taint
        self.summary.plays |= {one.parameter for one in taint if isinstance(one, Passed)}
        # A secret is known by where it was read, or by its parameter.
        origins = {one[0] for one in taint}
        self.moved.update(origins, self._former.get(card.variable, []) if isinstance(card, m.Local) else [])
        self._drop_copies(lambda one: one[0] in self.moved)
        self._retract(
            lambda leak: leak.outlet.kind in ("text", "field", "copy") and leak.secret[0] in origins
        )
        if isinstance(card, m.Local):
            secrets = [one for one in taint if isinstance(one, Secret)]
            knew = [Fact("knew", (side,)) for secret in secrets for side in secret.knowers]
            self.held[card.variable] = Value(once_played(taint), frozenset([DRAWN, *knew] if secrets else []))

    def _retract(self, is_played: Callable[[Leak], bool]) -> None:
        leaks = self.summary.leaks
        for leak in list(filter(is_played, leaks)):
            leaks.remove(leak)
            leaks.update(leak._replace(secret=left) for left in once_played(frozenset([leak.secret])))


def is_meant(secret: Secret, outlet: Outlet, sight: Sight) -> bool:
    """Whether the way in which the game uses the hidden place gives a reason for the leak."""
    source, copy = secret.source, outlet.field
    if outlet.too_soon and isinstance(source, m.Field):
        # A card may be shown on its way under the deck, and a purse may start from an open roll.
        return is_deck(secret) or (isinstance(source.type, Number) and sight.is_drawn_on(source))
    if outlet.kind != "copy" or copy is None:
        return False
    # What comes from a deck, or goes into a hand, or may come back the same way, is handed over.
    is_hand = isinstance(copy.type, Collection) and sight.is_drawn_on(copy)
    comes_back = isinstance(source, m.Field) and source is not copy and sight.is_filled_from(source, copy)
    return is_deck(secret) or is_hand or comes_back


def log_lines(body: m.Block) -> list[m.Builtin]:
    """Its log lines, if it has no other steps."""
    steps = [one for step in body for one in (step.body if isinstance(step, m.Section) else [step])]
    effects = [step.effect for step in steps if isinstance(step, m.Perform)]
    logs = [effect for effect in effects if isinstance(effect, m.Builtin) and effect.op is ops.LOG]
    return logs if len(logs) == len(steps) else []


def _parts_of(text: m.Expr) -> tuple[m.Expr, ...]:
    return text.arguments if isinstance(text, m.Builtin) and text.op is ops.TEXT else (text,)


def stores(step: m.Assign) -> bool:
    """Whether the value goes into the target as it is."""
    return step.operator == "=" or (step.operator == "+" and isinstance(step.target.type, Collection))


def asks_for_none(condition: m.Expr) -> bool:
    match condition:
        case m.Binary(operator="==" | "!=", left=m.Expr(type=Ref()), right=m.Const(value=0)):
            return True
    return False


def bare(value: m.Expr) -> m.Expr:
    """One thing, without its conversion to a list of one."""
    if isinstance(value, m.Convert) and not isinstance(value, m.Openly):
        return bare(value.value)
    is_one = isinstance(value, m.Builtin) and value.op in (ops.SINGLE, ops.LIST) and len(value.arguments) == 1
    return bare(value.arguments[0]) if isinstance(value, m.Builtin) and is_one else value
