"""Adds the steps that count rules and sample tracks. They change nothing that a game can read."""

from bisect import bisect_right

from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.types import TRUTH, Collection
from scenarist.support.diagnostics import Span

_STEPS = ("before", "instead of", "after", "whenever")


def add_tally(program: m.Program) -> None:
    """Call this before `weave`."""
    kinds = {rule["name"]: rule["kind"] for rule in program.about["rules"]}
    spans = {label: span for span, label in program.labels}
    counters = [m.Counter(kind, name, spans[f"{kind} {name}"]) for name, kind in kinds.items()]
    numbers = {name: number for number, name in enumerate(kinds)}
    counters += [m.Counter("action", a.routine.name, a.routine.span) for a in program.actions if a.windows]
    program.counters = counters
    for routine in program.routines:
        for clause in routine.clauses:
            # A spell's keys apply whenever it is considered. It has come into play when it is cast.
            is_cast = routine.name == "spell_effect" and clause.kind == "instead of"
            if kinds.get(clause.rule) == "rule" or (is_cast and clause.rule in kinds):
                _count_clause(routine, clause, numbers[clause.rule], counters)
    _count_decides(program, counters)
    for number, track in enumerate(program.tracks):
        _attach(program, track, number)


def _applied(span: Span, counter: int, inside: m.Routine | None, *after: m.Variable) -> m.Expr:
    """A test that always holds. Naming variables keeps it behind the other tests of them."""
    return m.Builtin(TRUTH, span, "applied", [make.local(v, span) for v in after], (counter, inside))


def _count_clause(routine: m.Routine, clause: m.Clause, number: int, counters: list[m.Counter]) -> None:
    if clause.kind in _STEPS:
        fires = clause.body[0] if clause.kind == "whenever" else None
        steps = fires.then if isinstance(fires, m.If) else clause.body
        steps.insert(0, m.Perform(clause.span, make.command("ran", clause.span, detail=number)))
    elif not isinstance(clause.when, m.Const):
        clause.when = make.both(clause.when, _applied(clause.span, number, routine))
    elif clause.when.value:
        counters[number].standing = True


def _count_decides(program: m.Program, counters: list[m.Counter]) -> None:
    """A `decide` has applied when it had an option."""
    rules = sorted((c.span.file.path, c.span.start, n) for n, c in enumerate(counters) if c.kind != "action")

    def applied(span: Span, *after: m.Variable) -> list[m.Expr]:
        place = bisect_right(rules, (span.file.path, span.start, len(counters)))
        file, _, number = rules[place - 1] if place else ("", 0, 0)
        is_inside = file == span.file.path and span.start < counters[number].span.end
        return [_applied(span, number, None, *after)] if is_inside else []

    for decide in dict.fromkeys(decide for window in program.windows for decide in window.decides):
        decide.when = make.both(decide.when, *applied(decide.span, *decide.action.routine.parameters))
    bodies = [r.body for r in program.routines if r.kind != "value"]
    bodies += [clause.body for routine in program.routines for clause in routine.clauses]
    for part in m.walk(*(step for body in bodies for step in body)):
        if isinstance(part, m.Ask) and part.automatic:
            options = part.options.source if isinstance(part.options, m.Ranked) else part.options
            assert isinstance(options, m.Query) and options.where is not None
            options.where = make.both(options.where, *applied(part.span, options.variable))


def _attach(program: m.Program, track: m.Track, number: int) -> None:
    span, value = track.span, track.value
    if value is None:
        return

    def note(*arguments: m.Expr) -> m.Statement:
        return m.Perform(span, make.command("track", span, *arguments, detail=number))

    steps = [note(value)]
    if track.kind == "sides":
        assert isinstance(value, m.Query) and value.each is not None
        steps = [
            m.For(span, value.variable, value.source, [note(value.each, make.local(value.variable, span))])
        ]
    elif isinstance(value.type, Collection):
        row = m.Variable("row", value.type.element)
        steps = [m.For(span, row, value, [note(make.local(row, span))])]
    if track.kind in ("figure", "sides"):
        steps.append(note())
    if isinstance(track.on, m.Routine):
        track.on.clauses.append(m.Clause(track.moment, "", span, track.when, steps))
    else:
        assert track.on is not None
        # A `Loop` starts with the test that leaves it.
        start = int(isinstance(track.on, m.Loop))
        track.on.body[start:start] = steps
