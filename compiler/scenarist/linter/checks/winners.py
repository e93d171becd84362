from __future__ import annotations

from collections.abc import Iterator

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.endings import Exit
from scenarist.language.program import Program
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.moments import Moments, plain_formula
from scenarist.support.diagnostics import Diagnostic, Span

CANNOT_WIN = Code(
    "cannot-win",
    "warning",
    finds="Some sides can win, but no ending makes this player a winner.",
    why="Printed scenarios often give only the attacker's goal, and leave the defender's win unsaid.",
    wrong="""
        procedure play:
          if roll(d6) > 3: red wins "breakthrough"
          draw "time"
    """,
    repaired="""
        procedure play:
          if roll(d6) > 3: red wins "breakthrough"
          blue wins "the line holds"
    """,
)
CANNOT_END = Code(
    "cannot-end",
    "warning",
    finds="A game has no ending, or has one that is tested after a procedure that never runs.",
    why="The game cannot end that way, and with no other ending it cannot end at all.",
    wrong="""
        procedure play:
          repeat: red chooses wait in 1..2
    """,
    repaired="""
        procedure play:
          repeat 10: red chooses wait in 1..2
          draw "time"
    """,
)
_DEEPEST = 8


def check(context: Context) -> Iterator[Diagnostic]:
    moments, program, header = context.shared(Moments), context.program, context.linked.header
    if header.form == "module":
        return
    if not moments.exits:
        yield CANNOT_END.at(
            header.span, "This game has no ending.", "Add a 'victory' that says who wins, and when."
        )
    for moment, (line, *_) in moments.lines.items():
        if (
            context.owns(moment.span)
            and context.owns(line.routine.span)
            and not moments.may_run(line.routine)
        ):
            message = f"These endings are never tested, since '{line.routine.name}' never runs."
            yield CANNOT_END.at(moment.span, message, "Call it, or test them after something else.")

    sides = program.tables["Side"]
    everyone = set(range(1, sides.size + 1))
    wins = [one for one in moments.exits if one.winners is not None]
    winners = {side for one in wins for side in _possible(context.program, one.winners, one, everyone)}
    seats = {side for side in everyone if program.player.cells.get((side,)) == side}
    losers = seats - {program.player.cells.get((side,)) for side in winners}
    # A seat may come to play another side.
    if wins and losers and not moments.changes[program.player]:
        for side in sorted(losers):
            declared = sides.row_spans[side - 1]
            if spans := [span for span in (*_victories(context), declared) if context.owns(span)]:
                name = sides.rows[side - 1]
                message = f"The side '{name}' can never win: no ending makes it a winner."
                yield CANNOT_WIN.at(spans[0], message, f'Add an ending such as: {name} wins "..."')


def _victories(context: Context) -> list[Span]:
    return [declared.span for declared in context.linked.declarations if declared.kind == "victory"]


def _possible(
    program: Program, winners: m.Expr | None, one: Exit, everyone: set[int], depth: int = 0
) -> set[int]:
    """Never too few."""

    def of(inner: m.Expr) -> set[int]:
        return _possible(program, inner, one, everyone, depth + 1) if depth < _DEEPEST else everyone

    match winners:
        case m.Const(value=tuple(rows)):
            return set(rows)
        case m.Const(value=int(row)):
            return {row} - {0}
        case m.Convert(value=inner) | m.Query(source=inner, each=None) | m.Ranked(source=inner):
            return of(inner)
        case m.Builtin(
            op=ops.SINGLE | ops.ONLY | ops.FIRST | ops.LAST | ops.CAST | ops.LIST | ops.JOIN, arguments=parts
        ):
            return {side for part in parts for side in of(part)}
        case m.Conditional():
            return of(winners.then) | of(winners.otherwise)
        case m.Call() if body := plain_formula(program, winners):
            return of(body)
        case m.Local() if one.clause is not None and one.clause.kind == "ending":
            for test in (test for guard in one.guards for test in m.conjuncts(guard)):
                match test:
                    case m.Binary(operator="==", left=m.Local() as left, right=m.Const() as side):
                        if left.variable is winners.variable:
                            return of(side)
    return everyone
