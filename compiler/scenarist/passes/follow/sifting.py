"""Notes for a step that sorts a hidden list, or moves some of one.

A seat that cannot tell which members go where still knows what there is among them.
"""

from scenarist.analysis.copies import is_copy, pile_under, spelt_out, stripped
from scenarist.language import notes as n
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import SetOf
from scenarist.passes.follow.parts import Parts, Steps


def sifting(parts: Parts, step: m.Assign, target: m.Read, note: m.Statement) -> Steps:
    """Nothing, if the step's own `note` will do."""
    things = m.unconverted(spelt_out(parts.program, step.value))
    source, deciding = _source_of(parts, things)
    if not isinstance(source, m.Read) or step.operator == "-":
        return []
    if _is_sorted_in_place(parts, step, target, things):
        keeps_secrets = isinstance(things, m.Ranked) and not parts.flows.is_secret(*things.ranks)
        real = parts.marker.unheeded(step) if keeps_secrets else parts.real(step)
        return [n.Shuffled(step.span, parts.marker.as_place(target)), real]
    cells = dict.fromkeys(map(parts.flows.unseen.cell, (target, source)))
    if not ((step.operator == "=" and len(cells) == 1) or _may_leave(parts, step, things, source)):
        return []
    before, after = parts.lifting(step.span)
    doubters = parts.doubters(deciding, *target.indices, use="members")
    falling = parts.falling(doubters, parts.cells(cells, step.span), ())
    return [before, *falling, note, parts.real(step), after]


def _source_of(parts: Parts, things: m.Expr) -> tuple[m.Expr | None, m.Expr]:
    """The place that they are picked from, and what says which are picked."""
    match things:
        case m.Local():
            return parts.flows.picked_from.get(things.variable), things
        case m.Builtin(op=ops.WITHOUT, arguments=[_, left_out]):
            is_one = isinstance(one := stripped(left_out), m.Builtin) and one.op is ops.SINGLE
            return None if is_one else pile_under(things), left_out
    return None if is_copy(things) else pile_under(things), things


def _is_sorted_in_place(parts: Parts, step: m.Assign, target: m.Read, things: m.Expr) -> bool:
    if not (step.operator == "=" and isinstance(things, m.Ranked) and things.sort):
        return False
    source, row = stripped(things.source), parts.flows.unseen.row
    if not (isinstance(source, m.Read) and source.field is target.field):
        return False
    rows = [row(index) for index in target.indices]
    return None not in rows and rows == [row(index) for index in source.indices]


def _may_leave(parts: Parts, step: m.Assign, things: m.Expr, source: m.Read) -> bool:
    """Whether the routine may take them out of their place, with nothing to tie them to these copies."""
    steps = [one for one in m.walk(*parts.program.body(parts.routine)) if isinstance(one, m.Assign)]
    changes = [one for one in steps if isinstance(one.target, m.Read) and one.target.field is source.field]
    if not isinstance(things, m.Local):
        return bool(changes)
    # A list keeps its members' ties, and a set that has left its place knows where it was.
    takings = [one for one in changes if one.operator == "-" and things.variable in m.mentions(one.value)]
    return isinstance(things.type, SetOf) and any(one.span.line > step.span.line for one in takings[:1])
