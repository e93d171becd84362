from __future__ import annotations

from collections.abc import Iterator
from math import gcd

from scenarist.front.syntax import constructs as s
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.endings import Exit
from scenarist.language.types import LARGEST, Number, Ref, Type
from scenarist.linter.code import Code
from scenarist.linter.conditions import listed
from scenarist.linter.context import Context, words_of
from scenarist.linter.figures import ANY, FAR, Figures, between, compared, just, union
from scenarist.linter.moments import Moments
from scenarist.support.diagnostics import Diagnostic, listing

_RAID = """
        var loot: 0..30 by 10
        procedure play:
          loot = 10 * (roll(d4) - 1)
        victory:
          after play, by loot:
"""
RESULT_GAP = Code(
    "result-gap",
    "warning",
    finds="A table of results has no line for a figure that its measure can come to.",
    why="""A game that is due to end with that figure does not. A table that is tested again and again, with
        no `when`, may leave figures out: play then goes on.""",
    wrong=f"""{_RAID}            20..30: red wins "rich"
            10:     blue wins "poor"
    """,
    repaired=f"""{_RAID}            20..30: red wins "rich"
            0..10:  blue wins "poor"
    """,
)
RESULT_OVERLAP = Code(
    "result-overlap",
    "warning",
    finds="Two lines of a table of results cover the same figure.",
    why="Only the first of them counts, and a reader cannot tell whether that is meant.",
    wrong=f"""{_RAID}            20..30: red wins "rich"
            0..20:  blue wins "poor"
    """,
    repaired=RESULT_GAP.repaired,
)
OUT_OF_REACH = Code(
    "out-of-reach",
    "warning",
    finds="An ending asks for a figure that its measure can never come to.",
    why="The game cannot end that way.",
    wrong=f"""{_RAID}            40:    red wins "rich"
            0..30: blue wins "poor"
    """,
    repaired=RESULT_GAP.repaired,
)
_MOST_LISTED = 4


def check(context: Context) -> Iterator[Diagnostic]:
    moments = context.shared(Moments)
    for moment, lines in moments.lines.items():
        if context.owns(moment.span) and (measure := lines[0].measure):
            yield from _table(moments, moment, measure.value, lines)
    for one in moments.exits:
        tests = [test for guard in one.guards for test in m.conjuncts(guard)]
        tests += [
            part.where for part in m.walk(*one.command.arguments) if isinstance(part, m.Query) and part.where
        ]
        for test in (part for whole in tests for part in m.conjuncts(whole)):
            yield from _threshold(context, moments, test)


def _table(moments: Moments, moment: m.Clause, measure: m.Expr, lines: list[Exit]) -> Iterator[Diagnostic]:
    rows = [(line, _covered(line)) for line in lines]
    reachable, name, kind = _reachable(moments, measure), words_of(measure), measure.type
    if isinstance(kind, Number):
        for test in m.conjuncts(moment.when):
            if isinstance(test, m.Binary) and words_of(test.left) == name and (allowed := _wanted(test)):
                reachable = _within(reachable, allowed.low, allowed.high)
    settled: list[tuple[Exit, Figures]] = []
    for line, covered in rows:
        if covered is None:
            continue
        if not _among(reachable, covered):
            can_be = _said(_among(reachable, ANY), kind)
            message = f"This line never applies, since {name} can only be {can_be}."
            yield OUT_OF_REACH.at(line.span, message, "Change its figures, or remove it.")
        for earlier, taken in settled:
            if both := _among(reachable, covered & taken):
                message = f"An earlier line already gives the result when {name} is {_said(both, kind)}."
                other = ("The earlier line is here.", earlier.span)
                yield RESULT_OVERLAP.at(line.span, message, "Give each figure one line.", other)
        if len(m.conjuncts(line.guards[-1])) == 1:
            settled.append((line, covered))
    is_due = not isinstance(moment.when, m.Const) or moments.runs_once(lines[0].routine)
    if (
        is_due
        and all(covered is not None for _, covered in rows)
        and not _has_sequel(moments, moment, lines[0])
    ):
        whole = union(covered for _, covered in rows if covered)
        # Where the type gives no end, the table's own is trusted.
        low = whole.low if whole and reachable.start <= -LARGEST + reachable.step else -FAR
        high = whole.high if whole and reachable.stop > LARGEST - reachable.step else FAR
        if gaps := _among(reachable, between(low, high) - whole):
            message = f"There is no result when {name} is {_said(gaps, kind)}."
            yield RESULT_GAP.at(moment.span, message, "Add a line for that, or widen one.")


def _reachable(moments: Moments, measure: m.Expr) -> range:
    """Its type's figures. Of a stored number's, only those that the steps in which it changes can reach."""
    measure = m.unconverted(measure)
    kind = measure.type
    if isinstance(kind, Ref):
        return range(1, kind.table.size + 1)
    assert isinstance(kind, Number)
    if not isinstance(measure, m.Read) or any(axis.kind == "piece" for axis in measure.field.axes):
        return range(kind.low, kind.high + 1, kind.step)
    stored = measure.field
    starts = [start for start in (stored.start, *stored.cells.values()) if isinstance(start, int)]
    origin, low, high = starts[0], min(starts), max(starts)
    steps = [start - origin for start in starts + ([kind.low, kind.high] if stored.clamped else [])]
    for change in moments.changes[stored]:
        by = m.unconverted(change.value).type
        assert isinstance(by, Number)
        steps += [by.low - (origin if change.operator == "=" else 0), by.step if by.low < by.high else 0]
        if change.operator == "=":
            low, high = min(low, by.low), max(high, by.high)
        else:
            least, most = (by.low, by.high) if change.operator == "+" else (-by.high, -by.low)
            low, high = kind.low if least < 0 else low, kind.high if most > 0 else high
    step = max(gcd(*steps), kind.step)
    low, high = (min(max(end, kind.low), kind.high) for end in (low, high))
    return range(low + (origin - low) % step, high + 1, step)


def _has_sequel(moments: Moments, moment: m.Clause, line: Exit) -> bool:
    """Whether another moment of the same procedure may catch what this one leaves."""
    return any(
        other is not moment
        and lines[0].routine is line.routine
        and (words_of(other.when) == words_of(moment.when) or isinstance(lines[-1].guards[-1], m.Const))
        for other, lines in moments.lines.items()
    )


def _covered(line: Exit) -> Figures | None:
    """The figures before a line's colon, if they are constants."""
    match m.conjuncts(line.guards[-1])[0]:
        case m.Binary(operator="==", right=m.Const(value=int(figure))):
            return just([figure])
        case m.Builtin(op=ops.IN, arguments=[_, m.Const(value=tuple(figures))]):
            return just(figures)
        case m.Builtin(op=ops.IN, arguments=[_, things]):
            return listed(things)
    return None


def _wanted(test: m.Binary) -> Figures | None:
    is_comparison = test.operator in ("==", ">=", ">", "<=", "<") and isinstance(test.left.type, Number)
    if is_comparison and isinstance(test.right, m.Const) and isinstance(test.right.value, int):
        return compared(test.operator, test.right.value)
    return None


def _threshold(context: Context, moments: Moments, test: m.Expr) -> Iterator[Diagnostic]:
    if not isinstance(test, m.Binary) or not (wanted := _wanted(test)) or isinstance(test.left, m.Const):
        return
    # `never-true` has a field that is compared with a plain figure.
    if isinstance(test.left, m.Local) or (isinstance(test.left, m.Read) and words_of(test.right).isdigit()):
        return
    kind = m.unconverted(test.left).type
    assert isinstance(kind, Number)
    declared = range(kind.low, kind.high + 1, kind.step)
    if kind.low > -LARGEST and kind.high < LARGEST and not _among(declared, wanted):
        settings = [
            written.span
            for written in s.each(s.Setting, context.linked.written)
            if written.name == words_of(test.right)
        ]
        if spans := [span for span in (*settings[-1:], test.span) if context.owns(span)]:
            message = (
                f"An ending needs {words_of(test.left)} to be {wanted}, but it can only be {kind.extent}."
            )
            others = [("The ending is here.", test.span)] if spans[0] is not test.span else []
            yield OUT_OF_REACH.at(spans[0], message, "Change the figure, or widen the range.", *others)


def _within(figures: range, low: int, high: int) -> range:
    start = max(figures.start, low + (figures.start - low) % figures.step)
    return range(start, min(figures.stop, high + 1), figures.step)


def _among(reachable: range, figures: Figures) -> list[range]:
    return [run for low, high in figures.runs if (run := _within(reachable, low, high))]


def _said(runs: list[range], kind: Type) -> str:
    if isinstance(kind, Ref):
        return listing([kind.table.rows[row - 1] for run in runs for row in run], "or")
    said: list[str] = []
    for run in runs:
        step = f" by {run.step}" if run.step > 1 else ""
        said += map(str, run) if len(run) <= _MOST_LISTED else [f"{run[0]}..{run[-1]}{step}"]
    return listing(said, "or") or "nothing"
