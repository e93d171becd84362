"""Makes a game keep track of what each seat knows. A game with no secrets is left as it is."""

from dataclasses import replace

from scenarist.analysis.effects import Analysis
from scenarist.analysis.flows import Flows
from scenarist.analysis.secrecy.findings import has_secrets
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.passes.follow.branching import Noter
from scenarist.passes.follow.hoisting import hoisted
from scenarist.passes.follow.marking import Marker, Twins
from scenarist.passes.follow.telling import Lessons
from scenarist.passes.twins import leading_to


def follow(program: Program) -> Program:
    if not program.is_heard_by_seats:
        return program
    real = _real_routines(program)
    steps = list(m.walk(*(step for routine in real for step in program.body(routine))))
    is_secretive = has_secrets(program) or any(isinstance(part, m.Private) for part in steps)
    if not (is_secretive or any(isinstance(part, m.Builtin) and "rolls" in part.op.does for part in steps)):
        return program
    stepwise, flows = _traced(program, real)
    if not (is_secretive or flows.followed):
        return program
    marker, lessons, noted = Marker(program), Lessons(program), set(real)
    definitions = {r: marker.marked(one) for r, one in program.definitions.items() if r not in noted}
    rules_of_sight = (stored.seen_by for stored in program.fields if stored.seen_by)
    definitions |= {rule: marker.unheeded(program.definition(rule)) for rule in rules_of_sight}
    marked = replace(program, definitions={}, phrases={}).mapped(marker.marked)
    marker.followed = flows.followed
    for routine in real:
        definitions[routine] = m.Definition(Noter(stepwise, flows, marker, lessons, routine).body())
    marker.followed = ()
    definitions |= _guesses(program) | marker.twins.definitions(marker.unheeded)
    return replace(marked, definitions=definitions, phrases=program.phrases, unfollowed=program)


def forget(program: Program) -> Program:
    """In place of `follow`. A strategy then faults if it reads a local name that may hold a secret."""
    real = _real_routines(program) if program.has_strategy else []
    asks = (part for routine in real for part in m.walk(*program.body(routine)) if isinstance(part, m.Ask))
    named = {
        variable
        for asked in asks
        for variable in m.mentions(*(part for line in asked.tactics for part in m.children(line)))
        if variable in m.mentions(asked.options, asked.saying) and variable is not asked.variable
    }
    secret = named & _traced(program, real)[1].followed if named else set()

    def guarded(part: m.Node) -> m.Node:
        if isinstance(part, m.Local) and part.variable in secret:
            return m.Recalled(part.type, part.span, part.variable, "whole", guarded=True)
        return part

    def in_advice(part: m.Node) -> m.Node:
        return m.rewritten(part, guarded) if isinstance(part, m.Tactic) else part

    return program.rewritten(in_advice) if secret else program


def _traced(program: Program, real: list[m.Routine]) -> tuple[Program, Flows]:
    """The program with a step for each effect, and where secrets flow in it."""
    stepwise = program.defining(
        {
            routine: m.Definition(hoisted(program.body(routine)))
            for routine in real
            if routine.kind != "script"
        }
    )
    return stepwise, Flows(stepwise, Analysis(stepwise, real), real)


def _real_routines(program: Program) -> list[m.Routine]:
    """The procedures, actions and tests that run in earnest, and not in a guess or a `supposing`."""
    starts = [program.play, program.settle, program.display, *(test.routine for test in program.tests)]
    found = dict.fromkeys(routine for routine in starts if routine)
    for routine in (waiting := list(found)):
        for part in m.really(*program.body(routine)):
            called = [part.routine] if isinstance(part, m.Call) and part.routine.kind != "value" else []
            if isinstance(part, m.Offer):
                called = [action.routine for action in program.menus[part.window].actions]
            waiting += [one for one in called if one not in found]
            found.update(dict.fromkeys(called))
    return list(found)


def _guesses(program: Program) -> dict[m.Routine, m.Definition]:
    """In a `guess`, a side sees all that it can tell, so that the guess leaves that be."""

    def asks(part: m.Node) -> bool:
        return isinstance(part, m.Builtin) and part.op in (ops.SEES, ops.KNOWS)

    twins = Twins(program, leading_to(program, asks) if program.guesses else ())

    def widened(part: m.Node) -> m.Node:
        return (
            replace(part, op=ops.CAN_TELL)
            if isinstance(part, m.Builtin) and asks(part)
            else twins.pointed(part)
        )

    own = {routine: m.rewritten(program.definition(routine), widened) for routine in program.guesses}
    return own | twins.definitions(lambda one: m.rewritten(one, widened))
