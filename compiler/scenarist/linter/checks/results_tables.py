from __future__ import annotations

from collections.abc import Iterator

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.endings import Exit
from scenarist.language.types import LARGEST, Number, Ref, Type
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.figures import FAR, Figures, between, compared, just
from scenarist.linter.measures import Measures, is_bounded, unconverted, words_of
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
    measures = context.shared(Measures)
    for moment, lines in measures.moments.items():
        if context.owns(moment.span) and (measure := lines[0].measure):
            yield from _table(measures, moment, measure.value, lines)
    for one in measures.exits:
        tests = [test for guard in one.guards for test in m.conjuncts(guard)]
        tests += [
            part.where for part in m.walk(*one.command.arguments) if isinstance(part, m.Query) and part.where
        ]
        for test in (part for whole in tests for part in m.conjuncts(whole)):
            yield from _threshold(context, measures, test)


def _table(measures: Measures, moment: m.Clause, measure: m.Expr, lines: list[Exit]) -> Iterator[Diagnostic]:
    rows = [(line, _covered(line)) for line in lines]
    reachable, name, kind = measures.reachable(measure), words_of(measure), measure.type
    if isinstance(kind, Number):
        for test in m.conjuncts(moment.when):
            if isinstance(test, m.Binary) and words_of(test.left) == name and (allowed := _wanted(test)):
                reachable = _within(reachable, allowed.low, allowed.high)
    settled: list[tuple[Exit, Figures]] = []
    for line, covered in rows:
        if covered is None:
            continue
        if not _among(reachable, covered):
            can_be = _said(_among(reachable, ~Figures()), kind)
            message = f"This line never applies, since {name} can only be {can_be}."
            yield OUT_OF_REACH.at(line.span, message, "Change its figures, or remove it.")
        for earlier, taken in settled:
            if both := _among(reachable, covered & taken):
                message = f"An earlier line already gives the result when {name} is {_said(both, kind)}."
                other = ("The earlier line is here.", earlier.span)
                yield RESULT_OVERLAP.at(line.span, message, "Give each figure one line.", other)
        if len(m.conjuncts(line.guards[-1])) == 1:
            settled.append((line, covered))
    is_due = not isinstance(moment.when, m.Const) or measures.runs_once(lines[0].routine)
    if (
        is_due
        and all(covered is not None for _, covered in rows)
        and not _has_sequel(measures, moment, lines[0])
    ):
        whole = Figures()
        for _, covered in rows:
            whole |= covered or Figures()
        # Where the type gives no end, the table's own is trusted.
        low = whole.low if whole and reachable.start <= -LARGEST + reachable.step else -FAR
        high = whole.high if whole and reachable.stop > LARGEST - reachable.step else FAR
        if gaps := _among(reachable, between(low, high) - whole):
            message = f"There is no result when {name} is {_said(gaps, kind)}."
            yield RESULT_GAP.at(moment.span, message, "Add a line for that, or widen one.")


def _has_sequel(measures: Measures, moment: m.Clause, line: Exit) -> bool:
    """Whether another moment of the same procedure may catch what this one leaves."""
    return any(
        other is not moment
        and lines[0].routine is line.routine
        and (words_of(other.when) == words_of(moment.when) or isinstance(lines[-1].guards[-1], m.Const))
        for other, lines in measures.moments.items()
    )


def _covered(line: Exit) -> Figures | None:
    """The figures before a line's colon, if they are constants."""
    match m.conjuncts(line.guards[-1])[0]:
        case m.Binary(operator="==", right=m.Const(value=int(figure))):
            return just([figure])
        case m.Builtin(op=ops.IN, arguments=[_, m.Const(value=tuple(figures))]):
            return just(figures)
        case m.Builtin(
            op=ops.IN,
            arguments=[
                _,
                m.Builtin(op=ops.RANGE, arguments=[m.Const(value=int(low)), m.Const(value=int(high))]),
            ],
        ):
            return between(low, high)
    return None


def _wanted(test: m.Binary) -> Figures | None:
    is_comparison = test.operator in ("==", ">=", ">", "<=", "<") and isinstance(test.left.type, Number)
    if is_comparison and isinstance(test.right, m.Const) and isinstance(test.right.value, int):
        return compared(test.operator, test.right.value)
    return None


def _threshold(context: Context, measures: Measures, test: m.Expr) -> Iterator[Diagnostic]:
    if not isinstance(test, m.Binary) or not (wanted := _wanted(test)) or isinstance(test.left, m.Const):
        return
    # `never-true` has a field that is compared with a plain figure.
    if isinstance(test.left, m.Local) or (isinstance(test.left, m.Read) and words_of(test.right).isdigit()):
        return
    kind = unconverted(test.left).type
    assert isinstance(kind, Number)
    declared = range(kind.low, kind.high + 1, kind.step)
    if is_bounded(declared) and not _among(declared, wanted):
        settings = [
            written.span
            for written in context.linked.written
            if written["kind"] == "setting" and written["name"] == words_of(test.right)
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
