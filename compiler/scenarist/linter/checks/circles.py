from collections.abc import Iterator

from scenarist.language.program import Program
from scenarist.language.tree import Assign, Expr, Local, Routine, Variable, mentions, walk
from scenarist.linter.calls import Site, effects, sites
from scenarist.linter.code import Code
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
Passed = tuple[Variable | None, ...]


def check(context: Context) -> Iterator[Diagnostic]:
    new = {declared.span.file for declared in context.new}
    circles = _Circles(context)
    for routine in context.program.routines:
        parts = [
            routine.span,
            *(step.span for step in context.program.body(routine)[:1]),
            *(c.span for c in context.program.clauses(routine)),
        ]
        if any(span.file in new for span in parts):
            for site in circles.sites(routine):
                if context.owns(site.call.span) and (way := circles.way_back(routine, site)):
                    yield from circles.report(routine, way)


class _Circles:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._sites: dict[Routine, list[Site]] = {}
        self._sure: dict[Routine, set[Routine]] = {}
        self._reported: set[frozenset[Span]] = set()

    def sites(self, routine: Routine) -> list[Site]:
        if routine not in self._sites:
            # A value cannot lead back to a procedure.
            found = sites(self._context.program, routine)
            self._sites[routine] = [
                s for s in found if (s.call.routine.kind == "value") == (routine.kind == "value")
            ]
        return self._sites[routine]

    def _sure_to_call(self, start: Routine) -> set[Routine]:
        if start not in self._sure:
            found, pending = {start}, [start]
            while pending:
                more = {site.call.routine for site in self.sites(pending.pop()) if not site.guards} - found
                found |= more
                pending += more
            self._sure[start] = found
        return self._sure[start]

    def way_back(self, start: Routine, first: Site) -> list[Site] | None:
        """Calls that are sure to lead from `first` round to `first` again."""
        if start not in self._sure_to_call(first.call.routine):
            return None
        own: Passed = tuple(start.parameters)
        ways = {(first.call.routine, _passed(self._context.program, start, own, first)): [first]}
        pending = list(ways)
        for routine, passed in pending:
            way = ways[routine, passed]
            if routine is start and (not first.guards or self._holds_again(start, passed, first)):
                return way
            for site in self.sites(routine):
                if (
                    not site.guards
                    and (step := (site.call.routine, _passed(self._context.program, routine, passed, site)))
                    not in ways
                ):
                    ways[step] = [*way, site]
                    pending.append(step)
        return None

    def _holds_again(self, routine: Routine, passed: Passed, site: Site) -> bool:
        same = {
            parameter for parameter, was in zip(routine.parameters, passed, strict=True) if parameter is was
        }
        if routine.kind == "value" and len(same) == len(passed):
            return True
        guards = [guard for guard in site.guards if guard is not None]
        if len(guards) < len(site.guards) or any(mentions(guard) - same for guard in guards):
            return False
        tested = effects(self._context.program, *guards)
        return not tested.does and tested.reads.isdisjoint(effects(self._context.program, site.call).writes)

    def report(self, routine: Routine, way: list[Site]) -> Iterator[Diagnostic]:
        spans = frozenset(site.call.span for site in way)
        by_rules = any(site.clause for site in way)
        is_value = routine.kind == "value"
        # Turns may be written as a procedure that calls itself until the game ends.
        may_end = not is_value and not by_rules and "ends" in effects(self._context.program, way[0].call).does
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


def _passed(program: Program, routine: Routine, known: Passed, site: Site) -> Passed:
    steps = [*program.body(routine), *(step for clause in program.clauses(routine) for step in clause.body)]
    targets = [part.target for part in walk(*steps) if isinstance(part, Assign)]
    changed = {target.variable for target in targets if isinstance(target, Local)}
    equal = {p: was for p, was in zip(routine.parameters, known, strict=True) if p not in changed}

    def origin(argument: Expr) -> Variable | None:
        return equal.get(argument.variable) if isinstance(argument, Local) else None

    return tuple(map(origin, site.call.arguments))
