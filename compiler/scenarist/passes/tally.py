"""Adds the steps that count rules and sample tracks. They change nothing that a game can read."""

from bisect import bisect_right
from dataclasses import replace

from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Counter, Program, rounds_of
from scenarist.language.types import NOTHING, TRUTH, Collection
from scenarist.support.diagnostics import Span

_STEPS = ("before", "instead of", "after", "whenever")


def tally(program: Program) -> Program:
    kinds = {rule["name"]: rule["kind"] for rule in program.about["rules"]}
    numbers = {name: number for number, name in enumerate(kinds)}
    standing = set[str]()

    def counted(routine: m.Routine, clause: m.Clause) -> m.Clause:
        # A spell's keys apply whenever it is considered. It has come into play when it is cast.
        is_cast = routine.name == "spell_effect" and clause.kind == "instead of"
        if kinds.get(clause.rule) != "rule" and not (is_cast and clause.rule in kinds):
            return clause
        number = numbers[clause.rule]
        if clause.kind in _STEPS:
            return make.opening_with(clause, m.Perform(clause.span, m.Ran(NOTHING, clause.span, (), number)))
        if not isinstance(clause.when, m.Const):
            return replace(
                clause, when=make.both(clause.when, m.Applied(TRUTH, clause.span, (), number, routine))
            )
        standing.update([clause.rule] if clause.when.value else [])
        return clause

    definitions = {
        routine: replace(one, clauses=tuple(counted(routine, c) for c in one.clauses)) if one.clauses else one
        for routine, one in program.definitions.items()
    }
    for number, track in enumerate(program.tracks):
        routine = track.on or program.play
        if track.value is not None and routine is not None:
            definitions[routine] = _sampling(
                definitions[routine], track, _samples(track, track.value, number)
            )
    spans = {label: span for span, label in program.labels}
    counters = [
        Counter(kind, name, spans[f"{kind} {name}"], name in standing) for name, kind in kinds.items()
    ]
    counters += [Counter("action", a.routine.name, a.routine.span) for a in program.actions if a.windows]
    return _with_decides_counted(replace(program, definitions=definitions, counters=tuple(counters)))


def _with_decides_counted(program: Program) -> Program:
    """A `decide` has applied when it had an option."""
    counters = program.counters or ()
    rules = sorted((c.span.file.path, c.span.start, n) for n, c in enumerate(counters) if c.kind != "action")

    def noting(test: m.Expr, span: Span, *after: m.Variable) -> m.Expr:
        place = bisect_right(rules, (span.file.path, span.start, len(counters)))
        file, _, number = rules[place - 1] if place else ("", 0, 0)
        if file != span.file.path or span.start >= counters[number].span.end:
            return test
        # Naming the variables keeps it behind the other tests of them.
        return make.both(
            test, m.Applied(TRUTH, span, tuple(make.local(v, span) for v in after), number, None)
        )

    def noted(options: m.Expr, span: Span) -> m.Expr:
        if isinstance(options, m.Ranked):
            return replace(options, source=noted(options.source, span))
        assert isinstance(options, m.Query) and options.where is not None
        return replace(options, where=noting(options.where, span, options.variable))

    def counted(part: m.Node) -> m.Node:
        if type(part) is m.Decide:
            return replace(part, when=noting(part.when, part.span, *part.action.parameters))
        if type(part) is m.Directive:
            return replace(part, when=noting(part.when, part.span))
        if type(part) is m.Ask and part.automatic:
            return replace(part, options=noted(part.options, part.span))
        return part

    return program.rewritten(counted)


def _samples(track: m.Track, value: m.Expr, number: int) -> m.Block:
    span = track.span

    def note(*arguments: m.Expr) -> m.Block:
        return (m.Perform(span, m.Sample(NOTHING, span, arguments, number)),)

    steps = note(value)
    if track.kind == "sides":
        assert isinstance(value, m.Query) and value.each is not None
        steps = (
            m.For(span, value.variable, value.source, note(value.each, make.local(value.variable, span))),
        )
    elif isinstance(value.type, Collection):
        row = m.Variable("row", value.type.element)
        steps = (m.For(span, row, value, note(make.local(row, span))),)
    return steps + note() if track.kind in ("figure", "sides") else steps


def _sampling(definition: m.Definition, track: m.Track, steps: m.Block) -> m.Definition:
    if track.on is not None:
        sampler = m.Clause(track.moment, "", track.span, track.when, steps)
        return replace(definition, clauses=(*definition.clauses, sampler))
    loop = rounds_of(definition.body)
    assert loop is not None
    # A `Loop` starts with the test that leaves it.
    start = int(isinstance(loop, m.Loop))
    sampled = replace(loop, body=loop.body[:start] + steps + loop.body[start:])
    return m.mapped(definition, lambda step: sampled if step is loop else step)
