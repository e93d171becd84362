from collections.abc import Iterator
from functools import cache, partial

from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.linter.call_sites import Site, sites
from scenarist.linter.code import Code
from scenarist.linter.conditions import Conditions
from scenarist.linter.context import Context
from scenarist.support.diagnostics import Diagnostic, Span

SELF_DEPENDENT = Code(
    "self-dependent",
    "warning",
    finds="Working out a value needs that same value.",
    why="""
        The game stops with a `too-deep` fault as soon as the value is read. A modifier is part of the value
        that it modifies, so it cannot read it. A value may call itself for other arguments, if a condition
        ends that.
    """,
    wrong="""
        value income(side: Side) = 3
        rule boom "High incomes grow":
          modify income(side) + 1 when income(side) > 2
    """,
    repaired="""
        value base_income(side: Side) = 3
        value income(side: Side) = base_income(side)
        rule boom "High incomes grow":
          modify income(side) + 1 when base_income(side) > 2
    """,
)
TRIGGER_CYCLE = Code(
    "trigger-cycle",
    "warning",
    finds="Rules set each other off, or one sets itself off, and no condition can stop them.",
    why="""
        A rule runs on every call of its procedure, the calls that rules make too. The game ends in a fault.
    """,
    wrong="""
        procedure hit(side: Side):
          log "{side} is hit."
        rule riposte "A hit is returned":
          after hit(side): hit(side_after(side))
    """,
    repaired="""
        procedure hit(side: Side):
          log "{side} is hit."
        rule riposte "A hit is returned on a 6":
          after hit(side):
            if roll(d6) == 6: hit(side_after(side))
    """,
)
# For each parameter of a routine, the parameter of the first routine that it is known to equal.
Passed = tuple[m.Variable | None, ...]


def check(context: Context) -> Iterator[Diagnostic]:
    new, circles = {declared.span.file for declared in context.new}, _Circles(context)
    for routine in context.program.routines:
        definition = context.program.definition(routine)
        spans = [routine.span, *(s.span for s in definition.body[:1]), *(c.span for c in definition.clauses)]
        if any(span.file in new for span in spans):
            for site in circles.sites(routine):
                if context.owns(site.call.span) and (way := circles.way_back(routine, site)):
                    yield from circles.report(routine, way)


class _Circles:
    def __init__(self, context: Context) -> None:
        self._context, self._reported = context, set[frozenset[Span]]()
        self.sites = cache(partial(sites, context.program))
        self._passed = cache(partial(_passed, context.program))

    def way_back(self, start: m.Routine, first: Site) -> list[Site] | None:
        """Calls that are sure to lead from `first` round to `first` again."""
        ways = {(first.call.routine, self._passed(start, start.parameters, first)): [first]}
        pending = list(ways)
        for routine, passed in pending:
            way = ways[routine, passed]
            if routine is start and (not first.guards or self._holds_again(start, passed, way)):
                return way
            for site in (site for site in self.sites(routine) if not site.guards):
                if (step := (site.call.routine, self._passed(routine, passed, site))) not in ways:
                    ways[step] = [*way, site]
                    pending.append(step)
        return None

    def _holds_again(self, routine: m.Routine, passed: Passed, way: list[Site]) -> bool:
        site, effects = way[0], self._context.effects
        changed = {one for one, was in zip(routine.parameters, passed, strict=True) if one is not was}
        if routine.kind == "value" and not changed:
            return True
        guards = [guard for guard in site.guards if guard is not None]
        if len(guards) < len(site.guards):
            return False
        # The same things come round again, so their names are as good as parameters that do not change.
        same = {*routine.parameters, *site.members} - changed
        tests = [test for guard in guards for test in m.conjuncts(guard) if _free_names(test) - same]
        if tests and not (len(way) == 1 and self._are_mutual(routine, site, tests)):
            return False
        tested = effects(*guards)
        return not tested.does and tested.reads.isdisjoint(effects(site.call).writes)

    def _are_mutual(self, routine: m.Routine, site: Site, tests: list[m.Expr]) -> bool:
        """With `other.side == it.side`, each of the two calls for the other."""
        swap: dict[m.Variable, m.Variable] = {}
        for parameter, given in zip(routine.parameters, site.call.arguments, strict=True):
            member = given.variable if isinstance(given, m.Local) else None
            if member is not parameter:
                if member is None or member in swap or not isinstance(site.members.get(member), m.Everything):
                    return False
                swap |= {parameter: member, member: parameter}
        term = self._context.shared(Conditions).term
        return all(
            isinstance(test, m.Binary)
            and test.operator in ("==", "!=")
            and term(test.left, swap) == term(test.right)
            for test in tests
        )

    def report(self, routine: m.Routine, way: list[Site]) -> Iterator[Diagnostic]:
        spans = frozenset(site.call.span for site in way)
        by_rules = any(site.clause for site in way)
        is_value = routine.kind == "value"
        # Turns may be written as a procedure that calls itself until the game ends.
        may_end = not is_value and not by_rules and "ends" in self._context.effects(way[0].call).does
        if spans in self._reported or may_end:
            return
        self._reported.add(spans)
        # A rule is likelier to be the mistake than what it attaches to.
        at = max(way, key=lambda site: (self._context.owns(site.call.span), site.clause is not None))
        way = way[way.index(at) :] + way[: way.index(at)]
        name = way[-1].call.routine.name
        notes = [
            (f"That {'reads' if is_value else 'calls'} '{s.call.routine.name}'.", s.call.span)
            for s in way[1:]
        ]
        if is_value:
            hint = "Give the part that is needed here a value of its own, and read that."
            yield SELF_DEPENDENT.at(at.call.span, f"'{name}' depends on itself here.", hint, *notes)
        else:
            message = f"This runs as part of '{name}', and starts it again, without end."
            yield TRIGGER_CYCLE.at(at.call.span, message, "Add a condition that fails in the end.", *notes)


def _free_names(test: m.Expr) -> set[m.Variable]:
    return m.mentions(test) - {part.variable for part in m.walk(test) if isinstance(part, m.Query | m.Ranked)}


def _passed(program: Program, routine: m.Routine, known: Passed, site: Site) -> Passed:
    equal = dict(zip(routine.parameters, known, strict=True))
    for part in m.walk(*m.children(program.definition(routine))) if any(known) else ():
        if isinstance(part, m.Assign) and isinstance(part.target, m.Local):
            equal.pop(part.target.variable, None)
    return tuple(equal.get(one.variable) if isinstance(one, m.Local) else None for one in site.call.arguments)
