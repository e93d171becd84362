from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from scenarist.front.syntax import constructs as s
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.endings import Exit
from scenarist.language.program import Program
from scenarist.language.types import Number, Ref
from scenarist.linter.code import Code
from scenarist.linter.context import Context, words_of
from scenarist.linter.figures import ANY, MIRRORED, Figures, between, compared, just, of_type, union
from scenarist.linter.moments import Moments
from scenarist.support.diagnostics import Diagnostic

_RACE = """
        var turn: 0..10
        field Side.score: 0..60
        procedure play:
          repeat: round()
        procedure round:
          turn += 1
          for side in Side: side.score += roll(d6)
        victory:
          after round when turn == 10:
"""
_SETTLED = f"""{_RACE}            red wins "ahead" when red.score > blue.score
            blue wins "ahead" when blue.score > red.score
            draw "level"
"""
LAST_TURN_GAP = Code(
    "last-turn-gap",
    "warning",
    finds="The last turn can pass with no ending that holds.",
    why="""The game then runs on past the turn at which it was meant to be over. If a tie is meant to play
        on, write the moment as `turn >= 10`, which is read as "from then on".""",
    wrong=f"""{_RACE}            red wins "ahead" when red.score > blue.score
            blue wins "ahead" when blue.score > red.score
    """,
    repaired=_SETTLED,
)
ENDINGS_CLASH = Code(
    "endings-clash",
    "warning",
    finds="Two endings with different winners can hold together, and only their order decides.",
    why="""The first always takes such a game. A special case that stands before a general one is taken
        as meant, and so are endings that test different things.""",
    wrong=f"""{_RACE}            red wins "ahead" when red.score >= blue.score
            blue wins "ahead" when blue.score >= red.score
    """,
    repaired=_SETTLED,
)


class _Test(NamedTuple):
    """A comparison, as the figures that it wants of one measure, or of the difference of two."""

    measure: tuple[str, ...]
    possible: Figures
    wanted: Figures
    rows: list[str]

    def said(self, figures: Figures) -> str:
        if self.rows:
            return f"{self.measure[0]} is {['none', *self.rows][figures.low]}"
        if len(self.measure) == 2 and figures == just([0]):
            return f"{self.measure[0]} equals {self.measure[1]}"
        return f"{' - '.join(self.measure)} is {figures}"


def check(context: Context) -> Iterator[Diagnostic]:
    moments = context.shared(Moments)
    yield from _idle_limits(context, moments)
    # The lines that are tested together: after one procedure, and under the same `when`.
    together: dict[tuple[m.Routine, str], list[Exit]] = defaultdict(list)
    for moment, lines in moments.lines.items():
        together[lines[0].routine, "" if isinstance(moment.when, m.Const) else words_of(moment.when)] += lines
    for (routine, _), lines in together.items():
        assert lines[-1].clause is not None
        moment = lines[-1].clause
        if not context.owns(moment.span) or any(line.measure for line in lines):
            continue
        is_alone = sum(home is routine and bool(when) for home, when in together) == 1
        others = together.get((routine, ""), [])
        may_fail = all(_is_conditional(line) or _can_tie(line) for line in lines + others)
        is_due = is_alone and may_fail and moments.is_deadline(moment.when, routine)
        if is_due and not _is_best_of(moments, moment, lines):
            yield from _open_end(moment, lines, others)
        for index, first, second in _rivals(lines):
            if not any(_is_tie_break(line, first, second) for line in lines[:index]):
                yield from _clash(moments, first, second)


def _idle_limits(context: Context, moments: Moments) -> Iterator[Diagnostic]:
    """A scenario sets the figure in a value such as `last_turn`, but nothing that could end the game asks."""
    settings = {str(d.name): d for d in s.each(s.Setting, context.new) if not d.field}
    is_scenario = context.linked.header.form == "scenario"
    for value in context.program.routines if settings and is_scenario else []:
        match context.program.formula(value):
            case m.Binary(left=m.Read(indices=[]) as clock) as test if (
                not value.parameters and words_of(test.right) in settings and moments.is_clock(clock.field)
            ):
                limit = words_of(test.right)
                asks = (_asks_time(one, value, limit) for one in _heeded(context.program, moments, value))
                if not any(asks) and not any(_is_timed(line, clock.field) for line in moments.exits):
                    message = f"'{limit}' is set, but no ending comes with it, so the game may never end."
                    hint = f"Add an ending 'when {value.name}', or remove this line."
                    yield LAST_TURN_GAP.at(settings[limit].span, message, hint)


def _heeded(program: Program, moments: Moments, deadline: m.Routine) -> Iterator[m.Part]:
    """The parts of the endings' conditions, and then those of all else that may lead to one."""
    yield from m.walk(*(guard for line in moments.exits for guard in line.guards))
    for routine in program.routines:
        own = program.body(routine) if routine is deadline else ()
        yield from m.walk(*m.children(program.definition(routine))[len(own) :])


def _asks_time(part: m.Part, deadline: m.Routine, limit: str) -> bool:
    if isinstance(part, m.Binary) and part.operator in MIRRORED:
        is_sooner = part.operator == "<" and words_of(part.right) == limit
        return not is_sooner and limit in part.span.text
    return isinstance(part, m.Call) and part.routine is deadline


def _is_timed(line: Exit, clock: m.Field) -> bool:
    tests = (part for part in m.walk(*line.guards) if isinstance(part, m.Binary))
    return any(
        test.operator in ("==", ">=", ">") and isinstance(test.left, m.Read) and test.left.field is clock
        for test in tests
    )


def _can_tie(line: Exit) -> bool:
    """`only(side in Side preferring highest side.gold) wins`. A second rank may be a sure tie-break."""
    winners = line.winners and m.unconverted(line.winners)
    while isinstance(winners, m.Builtin) and winners.op in (ops.SINGLE, ops.LIST) and winners.arguments:
        winners = m.unconverted(winners.arguments[0])
    if not isinstance(winners, m.Builtin) or winners.op is not ops.ONLY:
        return False
    best = m.unconverted(winners.arguments[0])
    return isinstance(best, m.Ranked) and len(best.ranks) == 1 and "position(" not in best.span.text


def _is_best_of(moments: Moments, moment: m.Clause, lines: list[Exit]) -> bool:
    """Sides that score one at a time, over an odd number of rounds, may be unable to tie."""
    when = moments.program.body(moment.when.routine) if isinstance(moment.when, m.Call) else [moment.when]
    rounds = [part.value for part in m.walk(*when) if isinstance(part, m.Const)]
    parts = list(m.walk(*(part for line in lines for part in (line.guards[-1], *line.command.arguments))))
    scores = [part.field for part in parts if isinstance(part, m.Read)]
    is_plain = bool(scores) and not any(isinstance(part, m.Call) for part in parts)
    is_odd = any(isinstance(figure, int) and figure % 2 for figure in rounds)
    return is_odd and is_plain and all(moments.is_clock(score) and score.table for score in scores)


def _is_conditional(line: Exit) -> bool:
    return not isinstance(line.guards[-1], m.Const) and _outcome(line) is not None


def _outcome(line: Exit) -> object:
    """Who wins, if that is a constant."""
    if line.winners is None:
        return line.ending.outcome
    return line.winners.value if isinstance(line.winners, m.Const) else None


def _open_end(moment: m.Clause, lines: list[Exit], others: list[Exit]) -> Iterator[Diagnostic]:
    hint = "End the list with a line that has no 'when', such as a draw."
    if any(map(_can_tie, lines + others)):
        # A line with a `when` may be there to settle the tie.
        if len(lines) == 1 and _can_tie(lines[0]):
            yield LAST_TURN_GAP.at(
                moment.span, "The game does not end here if there is a tie for the lead.", hint
            )
        return
    tests = [_test(line.guards[-1]) for line in lines]
    if all(tests) and len({test.measure for test in tests if test}) == 1 and (first := tests[0]):
        tests += [_test(line.guards[-1]) for line in others]
        if left := first.possible - union(
            one.wanted for one in tests if one and one.measure == first.measure
        ):
            yield LAST_TURN_GAP.at(moment.span, f"The game does not end here when {first.said(left)}.", hint)
    elif len(lines) == 1 and not others:
        message = f"The game does not end here unless {words_of(lines[0].guards[-1])}."
        yield LAST_TURN_GAP.at(moment.span, message, hint)


def _rivals(lines: list[Exit]) -> Iterator[tuple[int, Exit, Exit]]:
    wins = [(index, line) for index, line in enumerate(lines) if line.winners and _is_conditional(line)]
    for (index, first), (_, second) in combinations(wins, 2):
        if _outcome(first) != _outcome(second):
            yield index, first, second


def _is_tie_break(line: Exit, first: Exit, second: Exit) -> bool:
    """Whether an earlier line may have dealt with the case in which both hold."""
    if words_of(first.guards[-1]) == words_of(second.guards[-1]):
        return False  # Then the second can never decide a game, whatever came before.
    earlier, one, other = (_test(each.guards[-1]) for each in (line, first, second))
    if not earlier or not one or not other or one.measure != other.measure:
        return True
    return earlier.measure == one.measure and not (one.wanted & other.wanted) - earlier.wanted


def _clash(moments: Moments, first: Exit, second: Exit) -> Iterator[Diagnostic]:
    conditions = first.guards[-1], second.guards[-1]
    one, other = map(_test, conditions)
    case = None
    if one and other and one.measure == other.measure:
        both = one.wanted & other.wanted
        if both and (both != one.wanted or both == other.wanted):
            case = f"when {one.said(both)}"
    elif words_of(conditions[0]) == words_of(conditions[1]):
        case = "always together"
    elif one and other and one.wanted == other.wanted and not one.rows and _are_mirrored(first, second):
        assert first.clause is not None
        case = "together on the last turn" if moments.is_deadline(first.clause.when, first.routine) else None
    if case:
        yield ENDINGS_CLASH.at(
            second.span,
            f"This ending and an earlier one, with another winner, can both hold {case}.",
            "Make the conditions exclude each other, or put a line for that case before both.",
            ("The earlier one, which wins, is here.", first.span),
        )


def _are_mirrored(first: Exit, second: Exit) -> bool:
    """Whether each side must reach the same figure in a field of its own."""
    match first.guards[-1], second.guards[-1]:
        case m.Binary(left=m.Read() as one, right=m.Const()), m.Binary(
            left=m.Read() as other, right=m.Const()
        ):
            return one.field is other.field
    return False


def _test(condition: m.Expr) -> _Test | None:
    if not isinstance(condition, m.Binary) or condition.operator not in MIRRORED:
        return None
    left, sign, right = condition.left, str(condition.operator), condition.right
    if isinstance(left, m.Const) or (not isinstance(right, m.Const) and words_of(left) > words_of(right)):
        left, sign, right = right, MIRRORED[sign], left
    match m.unconverted(left).type, right:
        case Number() as kind, m.Const(value=int(figure)):
            possible, rows = of_type(kind), list[str]()
        case Ref(table, optional), m.Const(value=int(figure)) if table.rows:
            possible, rows = between(not optional, table.size), list(table.rows)
        case Number(), _:
            return _Test((words_of(left), words_of(right)), ANY, compared(sign, 0), [])
        case _:
            return None
    return _Test((words_of(left),), possible, compared(sign, figure) & possible, rows)
