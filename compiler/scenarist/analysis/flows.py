"""Finds the local names whose knowledge must be followed, and the branches that may hang on a secret.

A name is followed if it may hold a secret and that could matter: it is held during a decision, goes into or
comes from a hidden field, or is in a text that may have to hide it. The rest cost nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scenarist.analysis.copies import is_copy, origins, pile_under, spelt_out, stripped
from scenarist.analysis.effects import Analysis
from scenarist.analysis.forks import Forks
from scenarist.analysis.unseen import Cells, Unseen, expressions_of, is_fatal, laid_open
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Collection, Type

# A local name, or the result of a procedure.
Holder = m.Variable | m.Routine
_SECRET, _SHOWN = "a secret", "what was shown"
Source = Holder | str


class _Ahead(NamedTuple):
    """What a jump would pass over, and the local names that outlast it."""

    steps: m.Block
    scope: frozenset[m.Variable]


@dataclass
class Veil:
    """A branch or loop that a seat may be unable to follow."""

    sources: set[Source]
    names: list[m.Variable]
    # The kinds of jump that leave it. It then lasts to where they land.
    jumps: set[str]
    cells: Cells
    forked: list[m.Variable]
    # What its steps may draw on or lay open. A seat behind the veil must not find those labels changed.
    stirred: set[Source]
    # The fields that both ways may write, so that to see them change does not show the way.
    shared: set[m.Field]


def jumps_out(*steps: m.Statement) -> set[str]:
    found = set[str]()
    for step in steps:
        inner = jumps_out(*(part for part in m.children(step) if isinstance(part, m.Statement)))
        found |= (
            {step.to} if isinstance(step, m.Jump) else {"return"} if isinstance(step, m.Return) else set()
        )
        found |= inner - landing_in(step)
    return found


def landing_in(step: m.Statement) -> set[str]:
    if isinstance(step, m.For | m.Loop):
        return {"break", "skip"}
    return (
        {"leave"} if isinstance(step, m.Section) else {"start over"} if isinstance(step, m.Private) else set()
    )


def asks_in(step: m.Statement) -> list[m.Ask]:
    return [part for part in m.really(*expressions_of(step)) if isinstance(part, m.Ask)]


class Flows:
    def __init__(self, program: Program, analysis: Analysis, routines: list[m.Routine]) -> None:
        """`routines` are those that really run."""
        self._program, self._analysis = program, analysis
        self._reading: dict[m.Routine, bool] = {}
        steps = [part for routine in routines for part in m.really(*program.body(routine))]
        self.changed = {place.variable for part in steps if isinstance(place := _changed_by(part), m.Local)}
        self.unseen = Unseen(program, self.changed)
        self.unseen.settle(routines)
        self._sources: dict[Holder, set[Source]] = defaultdict(set)
        self._witnesses: dict[Holder, set[Source]] = defaultdict(set)
        self._copies: dict[Source, set[Holder]] = defaultdict(set)
        self._needed: set[Source] = set()
        self._veils: dict[m.Statement, Veil] = {}
        # What a guess may work out again, and the names that are in use during a decision.
        self.redone: dict[m.Variable, m.Expr] = {}
        self.held: set[m.Variable] = set()
        # The place that a name's things were picked from, if they are only some of it or in a new order.
        self.picked_from: dict[Holder, m.Expr | None] = {}
        # The parameters that may show which way a branch went, or which secret action was taken.
        self.forked: dict[m.Variable, Type] = {}
        self._forks = Forks(program, analysis)
        # A seat that sees one of these fields change may still not know which steps changed it.
        self.ambiguous: set[m.Field] = set()
        for window, menu in program.menus.items():
            if window in analysis.reached:
                ways = [program.body(action.routine) for action in menu.actions if action.secret]
                self._fork(ways, {_SECRET})
                self.ambiguous |= self._written_twice(ways)
        for self._routine in routines:
            if self._routine in program.action_of:
                self._action(program.action_of[self._routine])
            scope = frozenset(self._routine.parameters)
            self._block(program.body(self._routine), scope, {"return": _Ahead((), frozenset())})
            if self._routine.kind != "script":
                self._live(program.body(self._routine), set())
        self._secret, self._shown = _reached(self._sources, _SECRET), _reached(self._witnesses, _SHOWN)
        self.veils = {step: veil for step, veil in self._veils.items() if self._is_veiled(veil)}
        self.ambiguous.update(*(veil.shared for veil in self.veils.values()))
        # A test's own names are no part of the game.
        scripts = (step for routine in routines if routine.kind == "script" for step in program.body(routine))
        self.followed = self._followed() - _declared(m.Section(program.settle.span, tuple(scripts)))
        self.held &= self.followed

    def sources(self, *parts: m.Expr) -> set[Source]:
        return {source for part in parts for source in self._sources_of(part)}

    def is_secret(self, *parts: m.Expr) -> bool:
        return not self._secret.isdisjoint(self.sources(*parts))

    def is_shown(self, value: m.Expr) -> bool:
        return not self._shown.isdisjoint(self._witnesses_of(value))

    def size_sources(self, things: m.Expr) -> set[Source]:
        """The size of a hidden set or list is public."""
        things = stripped(things)
        return self.sources(*things.indices) if isinstance(things, m.Read) else self.sources(things)

    def pauses(self, *parts: m.Part) -> bool:
        return "pauses" in self._analysis.of(*parts).does

    def _sources_of(self, part: m.Part) -> Iterator[Source]:
        inner: Iterable[m.Part] = m.children(part)
        match part:
            case m.Local():
                yield part.variable
            case m.Read() if part.field.seen_by:
                yield _SECRET
            case m.Openly() | m.Offer() | m.New() | m.Builtin(op=ops.SEES | ops.KNOWS):
                return
            case m.Ask():
                yield from [_SECRET] * part.secret
                return
            case m.Call() if part.routine.kind != "value":
                yield part.routine
                return
            case m.Call() if self._reads_a_secret(part.routine):
                yield _SECRET
            case m.Builtin(op=ops.ROLL | ops.RANDOM):
                yield _SECRET
            case m.Builtin(op=ops.COUNT | ops.ANY, arguments=[m.Read() as read]):
                inner = read.indices
        for child in inner:
            yield from self._sources_of(child)

    def _reads_a_secret(self, value: m.Routine) -> bool:
        if value not in self._reading:
            # Values that call each other go by all that they read, `openly` or not.
            reads = self._analysis.of(*self._program.body(value)).reads
            self._reading[value] = any(isinstance(one, m.Field) and one.seen_by for one in reads)
            if self._reading[value] and value not in self._analysis.recursive:
                found = (source for step in self._program.body(value) for source in self._sources_of(step))
                self._reading[value] = _SECRET in found
        return self._reading[value]

    def _witnesses_of(self, part: m.Part) -> Iterator[Source]:
        match part:
            case m.Local():
                yield part.variable
            case m.Read():
                yield from [_SHOWN] * self._analysis.is_changeable(part.field)
                return
            case m.Call() if part.routine.kind != "value":
                yield part.routine
                return
            case m.Call() if not self._analysis.is_static(part.routine):
                yield _SHOWN
            case m.Ask() | m.New() | m.Builtin(op=ops.ROLL | ops.RANDOM):
                yield _SHOWN
        for child in m.children(part):
            yield from self._witnesses_of(child)

    def _flow(self, holder: Holder, value: m.Expr) -> None:
        self._sources[holder] |= self.sources(value)
        self._witnesses[holder].update(self._witnesses_of(value))
        self._copy(holder, value := spelt_out(self._program, value))
        if isinstance(name := m.unconverted(value), m.Local):
            self.picked_from[holder] = self.picked_from.get(name.variable)
        else:
            self.picked_from[holder] = None if is_copy(value) else pile_under(value)

    def _copy(self, holder: Holder, value: m.Expr | None) -> None:
        for origin in origins(value) if value else ():
            self._sources[holder].add(_SECRET if isinstance(origin, m.Field) else origin)
            if isinstance(origin, m.Field):
                self._needed.add(holder)
            else:
                self._copies[origin].add(holder)

    def _pick(self, variable: m.Variable, options: m.Expr, is_secret: bool) -> None:
        self._witnesses[variable].add(_SHOWN)
        self.picked_from[variable] = pile_under(spelt_out(self._program, options))
        self._copy(variable, self.picked_from[variable])
        self._sources[variable] |= {_SECRET, *self.sources(options)} if is_secret else set()

    def _action(self, action: m.Action) -> None:
        for parameter, domain in zip(action.routine.parameters, action.domains, strict=True):
            if isinstance(domain.type, Collection):
                self._pick(parameter, domain, action.secret)
            else:
                self._flow(parameter, domain)

    def _block(self, body: m.Block, scope: frozenset[m.Variable], ahead: dict[str, _Ahead]) -> None:
        for place, step in enumerate(body, 1):
            for part in m.really(*expressions_of(step)):
                self._part(part)
            match step:
                case m.Let():
                    self._flow(step.variable, step.value)
                    self._note_redo(step.variable, step.value)
                    scope |= {step.variable}
                case m.Assign(target=m.Local(variable=variable)):
                    self._flow(variable, step.value)
                case m.Assign(target=m.Read() as target) if target.field.seen_by:
                    self._need(step.value, *target.indices)
                case m.Return(value=m.Expr() as value):
                    self._flow(self._routine, value)
                case m.If() | m.For() | m.Loop() | m.Section() | m.Private():
                    rest = {kind: one._replace(steps=body[place:] + one.steps) for kind, one in ahead.items()}
                    self._compound(step, scope, rest)

    def _need(self, *parts: m.Expr) -> None:
        for part in parts:
            self._needed |= self.sources(part) | {
                one for one in origins(part) if not isinstance(one, m.Field)
            }

    def _part(self, part: m.Part) -> None:
        match part:
            case m.Call() if part.routine.kind != "value":
                for parameter, argument in zip(part.routine.parameters, part.arguments, strict=True):
                    self._flow(parameter, argument)
            case m.New():
                self._need(
                    *(one for stored, one in zip(part.fields, part.values, strict=True) if stored.seen_by)
                )
            case m.Ask():
                self._pick(part.variable, part.options, part.secret)
                self._need(*[part.options] * part.unless_obvious)
                self._needed |= m.mentions(*(one for tactic in part.tactics for one in m.children(tactic)))
            case m.Builtin(op=ops.SHUFFLE, arguments=[m.Local(variable=variable)]):
                self._sources[variable].add(_SECRET)
            case m.Builtin(op=ops.MASKED | ops.UNSHOWN | ops.KNOWS):
                self._needed |= m.mentions(part)

    def _note_redo(self, variable: m.Variable, value: m.Expr) -> None:
        """A copy needs none, since its label says what it may be."""
        if is_copy(spelt_out(self._program, value)) or not self.changed.isdisjoint(
            {variable, *m.mentions(value)}
        ):
            return
        effects, parts = self._analysis.of(value), m.walk(value)
        acts = any(
            isinstance(one, m.Ask) or (isinstance(one, m.Call) and one.routine.kind != "value")
            for one in parts
        )
        if effects.does <= {"rolls"} and not (effects.writes or acts):
            self.redone[variable] = value

    def _compound(
        self,
        step: m.If | m.For | m.Loop | m.Section | m.Private,
        scope: frozenset[m.Variable],
        ahead: dict[str, _Ahead],
    ) -> None:
        if isinstance(step, m.If):
            self._branch(step, self._tested(step), (step.then, step.otherwise), scope, ahead)
            for way in (step.then, step.otherwise):
                self._block(way, scope, ahead)
            return
        again = (step,) if isinstance(step, m.For | m.Loop) else ()
        inside = {kind: one._replace(steps=again + one.steps) for kind, one in ahead.items()}
        inside |= {kind: _Ahead(again * (kind == "break"), scope) for kind in landing_in(step)}
        own = {step.variable} if isinstance(step, m.For | m.Private) and step.variable else set()
        if isinstance(step, m.For):
            self._sources[step.variable] |= self.sources(step.source)
            self._witnesses[step.variable].update(self._witnesses_of(step.source))
            source = spelt_out(self._program, step.source)
            self._copy(step.variable, pile_under(source) or source)
            self._branch(step, self.size_sources(source), (step.body, ()), scope, ahead)
            if self.pauses(*step.body):
                self._needed.add(step.variable)
                self.held.add(step.variable)
        elif isinstance(step, m.Private):
            for variable in self.assigned(step.body, scope):
                self._sources[variable].add(_SECRET)
        self._block(step.body, scope | own, inside)

    def _tested(self, step: m.If) -> set[Source]:
        if not (asks := asks_in(step)):
            return self.sources(step.condition)
        return {_SECRET} if asks[-1].secret else set()

    def assigned(self, steps: m.Block, scope: frozenset[m.Variable]) -> list[m.Variable]:
        if scope.isdisjoint(self.changed):
            return []
        places = map(_changed_by, m.really(*steps))
        return [*dict.fromkeys(p.variable for p in places if isinstance(p, m.Local) and p.variable in scope)]

    def _branch(
        self,
        step: m.If | m.For,
        sources: set[Source],
        ways: tuple[m.Block, m.Block],
        scope: frozenset[m.Variable],
        ahead: dict[str, _Ahead],
    ) -> None:
        if not sources or any(map(is_fatal, ways)) or self._routine.kind == "script":
            return
        jumps, names = jumps_out(step), self.assigned((step,), scope)
        passed = max((ahead[kind].steps for kind in sorted(jumps)), key=len, default=())
        for kind in sorted(jumps):
            names += self.assigned(ahead[kind].steps, ahead[kind].scope)
        one, other = (
            way + passed * (not isinstance(way[-1] if way else None, m.Jump | m.Return)) for way in ways
        )
        heard = [self.unseen.of(way) for way in (one, other)]
        if self._is_plain_to_see(one, other) or self._is_plain_to_see(other, one):
            return
        results: list[Holder] = [self._routine] if "return" in jumps and self._routine.result else []
        for holder in [*results, *names]:
            self._sources[holder] |= sources
        cells, forked = heard[0].quietly | heard[1].quietly, self._fork([one, other], sources)
        steps = (step,) * isinstance(step, m.For) + one + other
        stirred: set[Source] = {name for name in m.mentions(*steps) if isinstance(name.type, Collection)}
        stirred |= {
            name for part in m.walk(*steps) for name in laid_open(part) if isinstance(name, m.Variable)
        }
        stirred |= {_SECRET} if self.unseen.of(steps).stirs else set()
        shared = self._written_twice([one, other])
        self._veils[step] = Veil(sources, [*dict.fromkeys(names)], jumps, cells, forked, stirred, shared)

    def hides_a_change(self, veil: Veil) -> bool:
        return bool(veil.cells) or _SECRET in veil.stirred or not self.followed.isdisjoint(veil.stirred)

    def _written_twice(self, ways: list[m.Block]) -> set[m.Field]:
        writes = Counter(one for way in ways for one in self._analysis.of(*way).writes)
        return {one for one, times in writes.items() if times > 1 and isinstance(one, m.Field)}

    def _is_plain_to_see(self, way: m.Block, other: m.Block) -> bool:
        """Whether the log or the table shows that play has gone this way, and not the other."""
        ours, theirs = self.unseen.of(way), self.unseen.of(other)
        if ours.tells and not theirs.may_tell:
            return True
        return ours.lays_out and not any(isinstance(one, m.Field) for one in self._analysis.of(*other).writes)

    def _fork(self, ways: list[m.Block], sources: set[Source]) -> list[m.Variable]:
        found = self._forks.parameters(ways)
        for parameter in found:
            self._sources[parameter] |= sources
        self.forked |= found
        return list(found)

    def _is_veiled(self, veil: Veil) -> bool:
        return not self._secret.isdisjoint(veil.sources)

    def _live(self, body: m.Block, later: set[m.Variable]) -> None:
        """Notes the names that are still to be read at a decision. `later` are read after these steps."""
        later = set(later)
        for step in reversed(body):
            later -= {step.variable} if isinstance(step, m.Let) else set()
            named, own = m.mentions(step), expressions_of(step)
            if self.pauses(*own):
                # What is called holds its own arguments.
                is_call = isinstance(step, m.Let | m.Perform) and isinstance(own[0], m.Call)
                advice = [
                    one for asked in asks_in(step) for line in asked.tactics for one in m.children(line)
                ]
                self.held |= later if is_call else later | m.mentions(*advice) | (named - _declared(step))
            blocks = (step.then, step.otherwise) if isinstance(step, m.If) else [getattr(step, "body", ())]
            repeats = isinstance(step, m.For | m.Loop | m.Private)
            for block in blocks:
                if block and self.pauses(*block):
                    self._live(block, later | (m.mentions(*block) - _declared(step)) if repeats else later)
            later |= named - _declared(step)

    def _followed(self) -> set[Holder]:
        pending = list(self.held & self._secret)
        while pending:
            redo = self.redone.get(pending.pop())
            more = (m.mentions(redo) & self._secret) - self.held if redo else set()
            self.held |= more
            pending += more
        needed = set[Source]()
        waiting = [*self._needed, *self.held]
        stirring: dict[Source, list[Source]] = defaultdict(list)
        for veil in self.veils.values():
            waiting += veil.sources if veil.cells or _SECRET in veil.stirred else ()
            for name in veil.stirred:
                stirring[name] += veil.sources
        while waiting:
            if (
                (source := waiting.pop()) in self._secret
                and source not in needed
                and not isinstance(source, str)
            ):
                needed.add(source)
                waiting += [*self._sources[source], *self._copies[source], *stirring[source]]
        return {holder for holder in needed if not isinstance(holder, str)}


def _changed_by(part: m.Part) -> m.Expr | None:
    if isinstance(part, m.Builtin) and "changes" in part.op.does:
        return part.arguments[0]
    return part.target if isinstance(part, m.Assign) else None


def _declared(step: m.Statement) -> set[m.Variable]:
    """The names that come into being inside it."""
    inner = (part for part in m.walk(step) if part is not step or not isinstance(step, m.Let))
    return {v for part in inner if not isinstance(part, m.Local) and (v := getattr(part, "variable", None))}


def _reached(sources: dict[Holder, set[Source]], start: str) -> set[Source]:
    takers: dict[Source, list[Holder]] = defaultdict(list)
    for holder, given in sources.items():
        for source in given:
            takers[source].append(holder)
    found, pending = set[Source](), list[Source]([start])
    while pending:
        if (source := pending.pop()) not in found:
            found.add(source)
            pending += takers[source]
    return found
