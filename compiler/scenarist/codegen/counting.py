"""Lowers the counting of rules, actions and tracks. `compiled/counters.py` says where it all goes."""

from scenarist.codegen import storage
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.language import tree as m
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled import tables as t
from scenarist.runtime.compiled.counters import ONCE, SAMPLES
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot


def _own(code: Emitter, offset: int, index: Value = 0) -> Value:
    return ir.at(code.layout.tally + 4 * offset, index, 4)


def _totals(unit: Unit) -> int:
    """The word before the totals holds the address of the next record, or 0 if none is wanted."""
    return unit.area("totals", 8 + 8 * unit.layout.shape.words) + 8


def next_record(code: Emitter) -> Value:
    return ir.load(_totals(code.unit) - 8)


def _total(code: Emitter, offset: int, index: Value = 0) -> Value:
    return ir.at(_totals(code.unit) + 8 * offset, index, 8)


def score_slot(code: Emitter, side: Value) -> Value:
    assert code.layout.scores is not None
    return ir.at(code.layout.scores - 8, side, 8)


def count(code: Emitter, cell: int, row: Value = 0) -> None:
    code.bump(code.pin(ir.at(_own(code, code.layout.shape.cell(cell)), row, 8)), ONCE)


def _count_row(code: Emitter, track: m.Track, row: Value) -> None:
    program = code.unit.program
    earlier = program.tracks[: program.tracks.index(track)]
    before = sum(other.table.size for other in earlier if other.kind == "rows" and other.table)
    with code.when(row := code.pin(row)):
        count(code, len(program.counters or ()) + before - 1, row)


def applied(code: Emitter, mark: m.Applied) -> Value:
    counter, inside = mark.counter, mark.inside
    if inside is not None and inside.kind == "value" and code.unit.analysis.is_static(inside):
        # Such a value may be remembered from game to game, so only "in some game" can be known.
        code.store(_total(code, code.layout.shape.ever(counter)), 1)
    else:
        at = _own(code, code.layout.shape.cell(counter))
        code.store(at, ir.op("or", ir.load(at), 1))
    return 1


def sample(code: Emitter, step: m.Sample, values: list[Value]) -> None:
    tracks, shape = code.unit.program.tracks, code.layout.shape
    track = tracks[step.track]
    if track.kind == "rows":
        _count_row(code, track, values[0])
    elif track.kind == "first":
        with code.when(ir.negated(ir.load(_own(code, 0), 4))):
            code.store(_own(code, 0), values[0], 4)
    else:
        figure = sum(other.kind in ("figure", "sides") for other in tracks[: step.track])
        sampled = _own(code, shape.sampled(figure))
        so_far = code.local(ir.op("+", 1, ir.load(sampled, 4)))
        if not values:
            with code.when(ir.op("<=", so_far, SAMPLES)):
                code.store(sampled, so_far, 4)
            return
        line = ir.op("*", ir.op("-", values[1], 1), SAMPLES + 1) if values[1:] else 0
        value, last = code.local(values[0]), code.pin(_own(code, shape.line(figure, 0), line))
        code.store(last, value, 4)
        with code.when(ir.op("<=", so_far, SAMPLES)):
            code.store(ir.at(last, so_far, 4), value, 4)


def action_taken(code: Emitter, action: m.Action) -> None:
    for number, counter in enumerate(code.unit.program.counters or ()):
        if (counter.kind, counter.name) == ("action", action.routine.name):
            count(code, number)


def piece_made(code: Emitter, making: m.New, piece: Value) -> None:
    program = code.unit.program
    for track in program.tracks if program.counters is not None else ():
        if track.stored is not None and track.stored.table is making.table:
            _count_row(code, track, storage.value_of(code, track.stored, piece))


def decision_made(code: Emitter, seat: Value) -> None:
    """Unless the game says who is first, it is the seat that makes the first decision."""
    program = code.unit.program
    if program.counters is not None and not any(track.kind == "first" for track in program.tracks):
        with code.when(ir.negated(ir.load(Slot.DECISIONS))):
            code.store(_own(code, 0), seat, 4)


def close_game(code: Emitter) -> None:
    """Adds the tally of a game that is over, or was stopped, to the totals."""
    shape = code.layout.shape

    def add_cell(cell: Value) -> None:
        seen = code.local(ir.load(ir.at(_own(code, shape.cell(0)), cell, 8)))
        games = code.pin(_total(code, shape.games_with(0), ir.op("*", cell, 2)))
        code.bump(games, ir.op("!=", seen, 0))
        code.bump(ir.add(games, 8), ir.op(">>", seen, 1))

    if shape.cells:
        with code.below(shape.cells) as cell:
            add_cell(cell)
    for figure, lines in enumerate(shape.lines):
        sampled = code.local(ir.load(_own(code, shape.sampled(figure)), 4))
        with code.below(sampled) as n:
            code.bump(_total(code, shape.games_at(figure), n))
            for line in range(lines):
                sample = ir.load(_own(code, shape.line(figure, line) + 1, n), 4)
                code.bump(_total(code, shape.sums(figure, line), n), sample)
    for side in range(shape.scores):
        # An unfinished game's scores are still 0.
        score = code.local(ir.load(score_slot(code, side + 1)))
        square = code.local(ir.op("*", score, score))
        for place, part in enumerate((score, ir.op("and", square, 2**32 - 1), ir.op(">>", square, 32))):
            code.bump(_total(code, shape.score(side) + place), part)
    _write_record(code)


def _write_record(code: Emitter) -> None:
    shape, cursor = code.layout.shape, _totals(code.unit) - 8
    record = code.local(ir.load(cursor))
    with code.when(record):
        packed = ir.load(Slot.WINNERS)
        for part, shift in (
            (ir.load(_own(code, 0), 4), shape.first_shift),
            (ir.load(Slot.ENDING), shape.ending_shift),
            (ir.load(Slot.DECISIONS), ir.load(code.unit.area("decisions shift", 8))),
        ):
            packed = ir.op("or", packed, ir.op("<<", part, shift))
        code.store(record, packed)
        lasts = [
            shape.line(figure, line) for figure, lines in enumerate(shape.lines) for line in range(lines)
        ]
        for place, last in enumerate(lasts, 1):
            code.store(ir.add(record, 8 * place), ir.load(_own(code, last), 4))
        for side in range(1, shape.scores + 1):
            code.store(ir.add(record, 8 * (len(lasts) + side)), ir.load(score_slot(code, side)))
        code.store(cursor, ir.add(record, 8 * shape.record_words))


def described(unit: Unit) -> t.Tally:
    """The compiled game's table. Call it when every function is built, since it needs all the endings."""
    program = unit.program
    tracks = program.tracks if program.counters is not None else []
    at = unit.area("decisions shift", 8)
    unit.layout.image[at] = unit.layout.shape.decisions_shift(len(unit.endings))

    def about(track: m.Track) -> tuple[str, str, str]:
        return str(track.name), str(track.title), f"{track.moment} {track.on.name}" if track.on else ""

    return t.Tally(
        _totals(unit),
        tuple(
            t.CompiledCounter(str(one.kind), str(one.name), unit.place(one.span), one.standing)
            for one in program.counters or ()
        ),
        tuple(
            t.RowTrack(*about(track), unit.tables[track.table], pieces=track.stored is not None)
            for track in tracks
            if track.kind == "rows" and track.table
        ),
        tuple(
            t.FigureTrack(*about(track), by_side=track.kind == "sides")
            for track in tracks
            if track.kind in ("figure", "sides")
        ),
    )
