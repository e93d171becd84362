"""Walks statements, rules and windows, and gathers the leaks that reach the top."""

from __future__ import annotations

from itertools import combinations

from scenarist.analysis.secrecy.leaks import (
    ALL,
    CLEAN,
    Leak,
    Outlet,
    Passed,
    Secret,
    Sides,
    Taint,
    contents,
    picking,
)
from scenarist.analysis.secrecy.lookalikes import events, lookalikes
from scenarist.analysis.secrecy.onlookers import Sight
from scenarist.analysis.secrecy.places import Places, asks_for_none, bare, log_lines, stores
from scenarist.analysis.secrecy.terms import (
    ACTOR,
    ANY_ROW,
    DRAWN,
    MADE,
    NO_FACTS,
    ONE_PIECE,
    Fact,
    Facts,
    Renaming,
    Term,
    about_row,
    joined,
    lasting,
    roots,
    updated,
)
from scenarist.analysis.secrecy.values import PLAIN, Summaries, Summary, Value
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.order import order_of
from scenarist.language.program import Menu
from scenarist.language.types import NOTHING, Collection, Ref, SetOf
from scenarist.support.diagnostics import Span


def possible_leaks(sight: Sight) -> set[Leak]:
    program = sight.program
    summaries: dict[object, Summary] = {}

    def summary_of(callee: m.Routine | m.Window, secret: tuple[m.Variable, ...] = ()) -> Summary:
        if (key := (callee, secret)) not in summaries:
            # What calls itself adds nothing the second time round.
            summaries[key] = Summary()
            walk = _Steps(sight, summary_of, is_display=callee is program.display)
            summaries[key] = (
                walk.window(program.menus[callee])
                if isinstance(callee, m.Window)
                else walk.routine(callee, secret)
            )
        return summaries[key]

    top = _Steps(sight, summary_of, is_display=False)
    for root in (program.play, program.settle, program.display):
        top.summary.leaks |= summary_of(root).leaks if root else set()
    for describer in program.describers.values():
        whole = (program.formula(describer) or describer).span
        top.tell_in_words(summary_of(describer).result.taint, Outlet(describer.span, "text", ALL), whole)
    return top.summary.leaks


class _Steps(Places):
    def __init__(self, sight: Sight, summary_of: Summaries, is_display: bool):
        super().__init__(sight, summary_of)
        self._is_display = is_display
        self._is_value = False
        self._results: list[Value] = []
        self._exits: list[Facts] = []
        # The secrets that its conditions test. They pick the result of a value.
        self._tested: Taint = CLEAN
        # The pieces that the routine has made.
        self._made: set[Term] = set()
        # The steps that every call of the routine comes to, unless it returns first.
        self._main_steps: m.Block = ()
        self._parameters: tuple[m.Variable, ...] = ()

    def routine(self, routine: m.Routine, secret: tuple[m.Variable, ...]) -> Summary:
        self._parameters, self._is_value = routine.parameters, routine.kind == "value"
        for parameter in secret:
            passed = [Passed(parameter, picks, picks) for picks in (False, True)]
            self.held[parameter] = Value(frozenset(passed))
        if routine.kind == "value":
            self._value_routine(routine)
        else:
            self._procedure(routine)
        summary, results = self.summary, self._results
        summary.steered_by |= self._tested
        if results:
            abouts = [result.about for result in results]
            about = frozenset.intersection(*abouts) | {DRAWN for about in abouts if DRAWN in about}
            summary.result = Value(CLEAN.union(*(result.taint for result in results)), about)
        summary.reads = frozenset(
            one
            for one in self.read
            if isinstance(one, m.Field) or (isinstance(one, Fact) and one.kind == "surveyed")
        )
        return summary

    def _value_routine(self, routine: m.Routine) -> None:
        self._block(self.sight.program.body(routine))
        for clause in self.sight.program.clauses(routine):
            self.facts = NO_FACTS
            taint, self.facts, _ = self.test(clause.when)
            self._tested |= taint
            if clause.value is not None:
                self._results.append(self.result_of(clause.value))
        if self._tested and self._results:
            self._results[0] = Value(self._results[0].taint | picking(self._tested), self._results[0].about)

    def _procedure(self, routine: m.Routine) -> None:
        order = order_of(self.sight.program.clauses(routine))
        for clause in order.before:
            self._rule(clause)
        entry, start = self.facts, len(self.renewed)
        for clause in order.instead:
            self._rule(clause)
            self.facts = entry
        self._exits, self._main_steps = [], self.sight.program.body(routine)
        if self._block(self._main_steps):
            self._exits.append(self.facts)
        self.facts = updated(self.still(entry, start), lasting(joined(self._exits or [entry])))
        for clause in order.triggers + order.after:
            # An ending tells nobody anything.
            if clause.kind != "ending":
                self._rule(clause)
        self.summary.changes = lasting(self.facts)

    def _rule(self, clause: m.Clause) -> None:
        before = set(self.summary.leaks)
        self._step(m.If(clause.span, clause.when, (m.Section(clause.span, clause.body),)))
        for leak in self.summary.leaks - before:
            if leak.outlet.kind == "field" and isinstance(leak.secret, Secret) and not leak.secret.tied:
                self.summary.leaks.remove(leak)
                self.summary.leaks.add(leak._replace(outlet=leak.outlet._replace(for_anyone=True)))

    def window(self, window: Menu) -> Summary:
        actor: Sides = frozenset([ACTOR])
        for action in window.actions:
            self.facts, routine = NO_FACTS, action.routine
            for parameter, domain in zip(routine.parameters, action.domains, strict=True):
                if isinstance(domain.type, Collection):
                    self._choose(parameter, domain, ACTOR, routine.name if action.secret else None)
                else:
                    self._let(parameter, domain)
            bans = [ban.clause.when for ban in order_of(self.sight.program.clauses(routine)).bans]
            for condition in (*action.requirements, *bans):
                holds = self._require(condition, condition.span)
                self.facts |= NO_FACTS if condition in bans else holds
            self._say(action.saying, actor if action.secret else ALL)
            arguments: list[m.Expr] = [m.Local(p.type, routine.span, p) for p in routine.parameters]
            self.value(m.Call(NOTHING, routine.span, routine, tuple(arguments)))
            self.summary.changes |= {f.of_any_row() for f in self.facts if f.kind == "shown" and f.field}
        self._secret_actions([action.routine for action in window.actions if action.secret])
        if isinstance(window.may_pass, m.Call):
            self._passing(window.may_pass)
        return self.summary

    def _secret_actions(self, actions: list[m.Routine]) -> None:
        self.facts, actor = NO_FACTS, frozenset([ACTOR])
        ways = {one: events(self.sight, self.sight.program.body(one), self.names) for one in actions}
        for one, other in combinations(actions, 2):
            secret = Secret(one.span, "action", ANY_ROW, actor, actor)
            for side, ours, theirs in lookalikes(ways[one], ways[other]):
                self.tell(
                    frozenset([secret]), Outlet(ours.span, "question", frozenset([side]), twin=theirs.span)
                )

    def _passing(self, may_pass: m.Call) -> None:
        """The rules on whether the actor may pass, less those that name another window."""
        (side, window), this = may_pass.routine.parameters, self.term(may_pass.arguments[1])
        self.names.update({side: ACTOR, window: this})
        for clause in self.sight.program.clauses(may_pass.routine):
            tests = [test for test in m.conjuncts(clause.when) if isinstance(test, m.Binary)]
            pairs = [(self.term(test.left), self.term(test.right)) for test in tests if test.operator == "=="]
            if not any(one == this != other and other.kind == "row" for one, other in pairs):
                self.facts = NO_FACTS
                self._require(clause.when, clause.span)

    def _require(self, condition: m.Expr, span: Span) -> Facts:
        taint, holds, _ = self.test(condition)
        self.tell(taint, Outlet(span, "options", frozenset([ACTOR])), facts=holds & {Fact("tied", (ACTOR,))})
        return holds

    def _choose(self, variable: m.Variable, options: m.Expr, side: Term, secret: str | None) -> Taint:
        """Gives the secrets of the options. What is chosen openly is none any more, wherever it came from."""
        chooser: Sides = frozenset([side])
        before = self.facts
        several = options if isinstance(options, m.Several) else None
        taint = self.bind(
            several.member if several else variable, several.source if several else options
        ).taint
        if several:
            self.held[variable] = self.held[several.member]
            for limit in filter(None, (several.least, several.most, several.holds)):
                taint |= self.value(limit).taint
        after, self.facts = self.facts, before | (self.facts & {Fact("tied", (side,))})
        self.tell(taint, Outlet(options.span, "options", chooser))
        self.facts = after
        chosen = [Secret(options.span, secret, ANY_ROW, chooser, chooser)] if secret else []
        self.held[variable] = Value(frozenset(chosen))
        return taint

    def _say(self, text: m.Expr, audience: Sides) -> None:
        self.tell_in_words(self.shown(text), Outlet(text.span, "text", audience), text.span)

    def effect(self, effect: m.Expr) -> Value:
        match effect:
            case m.Ask() if effect.automatic:
                self.held[effect.variable] = PLAIN
            case m.Ask():
                self.time_passes()
                side, before = self.term(effect.chooser), self.facts
                self.decides(side)
                taint = self._choose(
                    effect.variable, effect.options, side, effect.variable.name * effect.secret
                )
                if effect.unless_obvious and not effect.secret:
                    # A hidden set shows its size, but a list does not show whether its members are all alike.
                    taint -= contents(taint) if isinstance(effect.options.type, SetOf) else CLEAN
                    self.tell(taint, Outlet(effect.options.span, "wait", ALL))
                self._say(effect.saying, frozenset([side]) if effect.secret else ALL)
                learned, self.facts = self.facts - before, before
                return Value(about=learned)
            case m.Offer():
                self.time_passes()
                self.decides(self.term(effect.side))
                summary, names = self.summary_of(effect.window, ()), Renaming({ACTOR: self.term(effect.side)})
                self.inherit(summary, names, {}, effect.span)
                self.renew(summary.renews)
                self.facts = updated(self.facts, names.facts(summary.changes))
            case m.New():
                self.make(effect)
                return Value(about=frozenset([MADE]))
        return PLAIN

    def _block(self, body: m.Block) -> bool:
        """Gives whether the end can be reached."""
        return all(self._step(step, body[place:]) for place, step in enumerate(body, 1))

    def _step(self, step: m.Statement, rest: m.Block = ()) -> bool:
        match step:
            case m.Let():
                self._let(step.variable, step.value)
            case m.Assign():
                self._assign(step)
            case m.If():
                return self._if(step, rest)
            case m.Perform(effect=m.Builtin() as command):
                return self._command(command)
            case m.Perform():
                self.value(step.effect)
            case m.Return():
                if step.value:
                    self._results.append(self.result_of(step.value))
                    self.hands_back(step.value)
                self._exits.append(self.facts)
                return False
            case m.Jump():
                return False
            case m.For() | m.Loop() | m.Section():
                self.time_passes()
                self._repeated(step)
                self.time_passes()
            case m.Private():
                self.time_passes()
                self._private(step)
                self.time_passes()
        return True

    def _let(self, variable: m.Variable, value: m.Expr) -> None:
        start = len(self.read)
        held = self.held[variable] = self.value(value)
        if held.taint:
            self.facts = frozenset(f for f in self.facts if Term("local", variable) not in f.terms)
        self.facts |= self.tested(start)
        if isinstance(variable.type, Ref):
            term = self.term(value)
            self.names[variable] = Term("name", variable) if term.kind == "unknown" else term
            self.facts |= about_row(held.about - {DRAWN, MADE}, self.names[variable])
            if MADE in held.about:
                self._made.add(self.names[variable])
        self.acts_on(value, variable)
        self.takes_over(value, variable)

    def _if(self, step: m.If, rest: m.Block) -> bool:
        if isinstance(step.condition, m.Const):
            return self._block(step.then if step.condition.value else step.otherwise)
        taint, holds, fails = self.test(step.condition)
        self._picks(taint, step.condition, step)
        if taint and not self._is_value:
            self._asked_either_way(taint, step, rest)
        before, held, names = self.facts, self.held, self.names
        ways = []
        # To ask whether there was a card is no reason to have turned it up.
        told = self.just_told if asks_for_none(step.condition) else []
        for known, body in ((holds, step.then), (fails, step.otherwise)):
            self.just_told = list(told)
            self.facts, self.held, self.names = before | known, dict(held), dict(names)
            if _only_tells(step.then + step.otherwise):
                self._betrayed(taint, body, step)
            if self._block(body):
                ways.append((self.facts, self.held, self.names))
        self.just_told = told if len(ways) == 1 else []
        self.facts, self.held, self.names = ways[0] if ways else (before, held, names)
        if len(ways) == 2:
            self.facts = joined([way[0] for way in ways]) - (holds - before)
            self._merge(*ways[1][1:])
        return bool(ways)

    def _asked_either_way(self, tested: Taint, step: m.If, rest: m.Block) -> None:
        ways = (events(self.sight, way + rest, self.names) for way in (step.then, step.otherwise))
        for side, ours, theirs in lookalikes(*ways):
            if ours.step not in rest or theirs.step not in rest:
                self.tell(tested, Outlet(ours.span, "question", frozenset([side]), twin=theirs.span))

    def _betrayed(self, tested: Taint, body: m.Block, step: m.Statement) -> None:
        """Lines that are logged only if a secret is so, where nothing else happens, tell that secret."""
        for line in log_lines(body) if tested else []:
            to = self.sight.audience(line.arguments[1], self.name) if line.arguments[1:] else ALL
            if not any(isinstance(part, m.Openly) for part in m.walk(line)):
                self.tell(picking(tested), Outlet(line.span, "text", to, step=step.span))

    def _picks(self, taint: Taint, condition: m.Expr, step: m.Statement) -> None:
        self._tested |= taint
        if self._is_display:
            self.tell(taint, Outlet(condition.span, "text", ALL, step=step.span))

    def _merge(self, held: dict[m.Variable, Value], names: dict[m.Variable, Term]) -> None:
        for variable, theirs in held.items():
            if (ours := self.held.get(variable, theirs)) is not theirs:
                self.held[variable] = Value(ours.taint | theirs.taint, ours.about & theirs.about)
                if self.names.get(variable) != names.get(variable):
                    self.names[variable] = Term("name", variable)

    def _repeated(self, step: m.For | m.Loop | m.Section) -> None:
        before, held, names = self.facts, dict(self.held), dict(self.names)
        start = len(self.renewed)
        if isinstance(step, m.For):
            taint = self.bind(step.variable, step.source).taint
            self._picks(taint - contents(taint), step.source, step)
            if _only_tells(step.body):
                picks = [one for one in taint if one.picks and isinstance(one, Secret)]
                self._betrayed(frozenset(picks), step.body, step)
        self._block(step.body)
        if not isinstance(step, m.Section):
            self._merge(held, names)
            # A secret may reach the top of the loop from its last round.
            is_new = any(self.held[variable].taint - was.taint for variable, was in held.items())
            if is_new or self.still(before, start) != before:
                self._block(step.body)
                self._merge(held, names)
        changes = lasting(self.facts - before)
        if isinstance(step, m.For):
            own = self.name(step.variable)
            self.all_pieces.discard(own)
            is_whole = isinstance(step.source, m.Everything)
            changes = frozenset(
                f.of_any_row() if f.terms and own in roots(f.terms[0]) else f
                for f in changes
                if f.kind != "looked" or own not in roots(f.terms[0]) or (is_whole and f.terms[0] == own)
            )
            if isinstance(step.source, m.Everything) and step.source.table.kind == "piece":
                changes |= {Fact("opened", (), f.field) for f in changes if f.terms == (ONE_PIECE,)}
        self.facts = updated(self.still(before, start), changes)

    def _private(self, block: m.Private) -> None:
        """Only the side hears its log, and what it makes public of its own secrets is shown on purpose."""
        outer, before, self.summary.leaks = self.summary.leaks, self.facts, set()
        start = len(self.renewed)
        if block.variable is not None:
            self.bind(block.variable, block.sides)
        side = self.term(block.sides) if block.variable is None else self.name(block.variable)
        self._block(block.body)
        inner, self.summary.leaks = self.summary.leaks, outer
        for secret, outlet, span, facts in inner:
            if outlet.kind in ("options", "question"):
                outer.add(Leak(secret, outlet, span, facts))
            elif outlet.kind == "wait":
                continue
            elif isinstance(secret, Secret) and _is_foreign(secret, side):
                heard = outlet._replace(audience=frozenset([side])) if outlet.kind == "text" else outlet
                self.tell(frozenset([secret]), heard, span)
            elif isinstance(secret, Secret) and _may_be_foreign(secret, outlet, self.sight.seats):
                # The callers settle whether this side is the owner.
                self.tell(frozenset([secret]), outlet._replace(audience=frozenset([side])), span)
        self.facts = updated(self.still(before, start), lasting(self.facts - before))

    def _assign(self, step: m.Assign) -> None:
        if isinstance(target := step.target, m.Local) and step.operator == "=":
            self._let(target.variable, step.value)
            return
        value = self.value(step.value)
        if isinstance(target, m.Local):
            self.held[target.variable] = Value(self.held.get(target.variable, PLAIN).taint | value.taint)
            return
        stored = target.field
        self.summary.steered_by |= value.taint
        if MADE in value.about:
            self._made.add(self.term(target))
        if stored.seen_by is None:
            taint = value.taint.union(*(self.value(index).taint for index in target.indices))
            self.tell(contents(taint), Outlet(step.span, "field", ALL, stored))
            self.acts_on(step)
            self.known_to(bare(step.value), ALL)
        elif stored in self.sight.owners:
            self.hide(step, target, value.taint)
            self._note_hiding(step, target)
        if stored in self.sight.switches:
            opens = self.sight.switches[stored]
            closes = opens is not None and isinstance(step.value, m.Const) and bool(step.value.value) != opens
            opened = Fact("opened", (ONE_PIECE,) if self._opens_one(target) else (), stored)
            self.facts = updated(self.facts, frozenset([Fact("closed", (), stored) if closes else opened]))
        if self.sight.is_side(target):
            self.facts |= {Fact("same", (self.term(target), self.term(step.value)))}

    def _note_hiding(self, step: m.Assign, place: m.Read) -> None:
        """Tells the callers of a parameter that always goes into a hidden place."""
        thing, is_sure = bare(step.value), not self._exits and any(step is one for one in self._main_steps)
        if is_sure and stores(step) and isinstance(thing, m.Local) and thing.variable in self._parameters:
            self.summary.hides[thing.variable] = self.secret_in(place)

    def _opens_one(self, switch: m.Read) -> bool:
        """A flag may come to be set for every piece, unless on one that was just made. A place will not."""
        row = self.row_of(switch)
        return row in self._made or (switch.field not in self.sight.flags and row.kind != "each")

    def _command(self, command: m.Builtin) -> bool:
        op, arguments = command.op, command.arguments
        audience = ALL
        if op in (ops.LOG, ops.REVEAL) and arguments[1:]:
            audience = self.sight.audience(arguments[1], self.name)
        if op in (ops.LOG, ops.PUT):
            self._say(arguments[0], audience)
            if op is ops.LOG:
                self.logged(arguments[0], audience)
            for axis in arguments[1:] if op is ops.PUT else []:
                self.tell(self.value(axis).taint, Outlet(axis.span, "text", ALL, step=command.span))
        elif op is ops.REVEAL and isinstance(read := arguments[0], m.Read):
            shown = frozenset(Fact("shown", (self.row_of(read), side), read.field) for side in audience)
            self.facts = updated(self.facts, shown)
            self.facts |= {
                Fact("shown", (ANY_ROW, side), read.field)
                for side in audience
                if self._all_shown(read.field, side)
            }
        elif op is ops.CONCEAL and isinstance(read := arguments[0], m.Read):
            self.facts = updated(self.facts, frozenset([Fact("closed", (), read.field)]))
        elif op is ops.SHUFFLE and isinstance(read := arguments[0], m.Read):
            self.renew({read.field})
        elif isinstance(command, m.Reset) and command.stored in self.sight.switches:
            self.facts = updated(self.facts, frozenset([Fact("closed", (), command.stored)]))
        return op not in (ops.FAULT, ops.REFUSE)

    def _all_shown(self, stored: m.Field, side: Term) -> bool:
        """Whether every row has been revealed by name."""
        table = stored.table
        return table is not None and all(
            Fact("shown", (self.sight.row(Ref(table), row), side), stored) in self.facts
            for row in range(1, table.size + 1)
        )


def _only_tells(body: m.Block) -> bool:
    return bool(log_lines(body))


def _is_foreign(secret: Secret, side: Term) -> bool:
    """Whether it is surely not the side's own: it is nobody's, or anyone's, or that of one named side."""
    if not secret.owners:
        return True
    if secret.tied or side in secret.knowers:
        return False
    names = {root for owner in secret.owners for root in roots(owner)}
    is_anyones = any(root.kind == "each" for root in names - roots(side))
    return is_anyones or (side.kind == "each" and all(owner.kind == "row" for owner in secret.owners))


def _may_be_foreign(secret: Secret, outlet: Outlet, seats: Sides) -> bool:
    """Whether it is a named side's, and no condition has said that the block is that side's too.

    What an action asks of whoever takes it does not speak for a rule that anyone may set off.
    """
    return outlet.kind != "copy" and secret.owners <= seats and (outlet.for_anyone or not secret.tied)
