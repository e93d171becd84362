"""Lowers a guess at a local name. It is made as the game goes on from its pause, outermost routine first."""

from functools import partial

from scenarist.analysis.footprint import size_of
from scenarist.codegen import chance, containers, groups, scalars, several
from scenarist.codegen.bots import drawing
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import labels, minds
from scenarist.codegen.knowing.labels import Kind
from scenarist.codegen.picking import Wanted
from scenarist.language import notes as n
from scenarist.language import tree as m
from scenarist.language.types import Collection, Ref, table_of
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Step, Value
from scenarist.runtime.compiled.memory import Slot

# The most members of a list of numbers, where there is no clue to its size.
_USUAL_LENGTH = 8


def on_resuming(code: Emitter, held: n.Held) -> Step:
    variable, used = held.name.variable, m.mentions(*filter(None, (held.redo, held.options)))
    named = [one for one in code.bound if one in used]
    build = partial(_redraw, held, named)
    function = code.unit.function(held, f"guess {variable.name}", 2 + len(named), build)
    # The frames above this one are still in use.
    frame, home = ir.load(Slot.STACK_TOP), code.bound[variable]
    call = ir.Call(function, [frame, home, code.notes[variable], *(code.bound[one] for one in named)])
    # A set or list is changed where it lies.
    step = ir.Set(home.local, call) if isinstance(home, ir.Get) else ir.If(call, [])
    return ir.If(ir.load(Slot.GUESSER), [ir.store(frame, 0), step])


def _redraw(held: n.Held, named: list[m.Variable], code: Emitter) -> None:
    home, note, *values = code.parameters
    code.bound.update(zip(named, values, strict=True))
    kind, at = held.name.variable.type, code.local(minds.column(note, ir.load(Slot.GUESSER)))
    with minds.unless(code, minds.is_following(code)):
        code.store(at, 0)
    label = code.local(ir.load(at))
    code.return_if(labels.is_known(label), home)
    if isinstance(kind, Collection):
        _redraw_several(code, held, kind, home, at)
        return
    has_clue = ir.op("or", labels.in_bag(label), ir.op("!=", drawing.tied_to(code, label), drawing.NO_CLUE))
    with minds.unless(code, has_clue), code.block() as clueless:
        value = code.local(0)
        if held.redo is not None:
            code.set(value, scalars.scalar(code, held.redo))
        elif held.options is not None:
            options = groups.as_figures(code, held.options)
            code.leave_if(ir.negated(ir.load(options)), clueless)
            # Where the seat cannot tell that there was an answer, a pass is one more option.
            index = code.local(
                ir.Random(Slot.CHANCE, ir.op("+", ir.load(options), labels.is_a(label, Kind.UNKNOWN)))
            )
            with code.when(ir.op("<", index, ir.load(options))):
                code.set(value, containers.item(code, chance.FIGURES, options, index))
        else:
            may_be_none = labels.is_a(label, Kind.UNKNOWN) if isinstance(kind, Ref) and kind.optional else 0
            code.leave_if(ir.either(may_be_none, ir.Random(Slot.CHANCE, 2), 1), clueless)
        code.leave_if(ir.negated(drawing.fits(code, kind, value)), clueless)
        drawing.keep(code, label, value)
        code.emit(ir.Return(value))
    code.emit(ir.Return(drawing.one(code, kind, label)))


def _redraw_several(code: Emitter, held: n.Held, kind: Collection, home: Value, at: Value) -> None:
    many = code.local(containers.length(code, kind, home))
    with code.when(labels.is_a(ir.load(at), Kind.OPAQUE)):
        code.clear(home, size_of(kind))
        if held.redo is not None:
            groups.fill(code, held.redo, kind, home)
        elif isinstance(held.options, m.Several):
            _select(code, held.options, home)
        else:
            table = table_of(kind)
            most = groups.count(code, drawing.everything(table)) if table else _USUAL_LENGTH
            code.set(
                many,
                ir.Random(
                    Slot.CHANCE, ir.op("+", ir.either(ir.op("<", most, kind.most), most, kind.most), 1)
                ),
            )
            drawing.several(code, kind, home, at, many)
        code.emit(ir.Return(0))
    drawing.several(code, kind, home, at, many)


def _select(code: Emitter, options: m.Several, home: Value) -> None:
    picker = several.picker_for(code, options)
    picker.tray.lay_out()
    with code.when(picker.holds(Wanted.SOMEHOW)):
        picker.draw(int(Slot.CHANCE))
    picker.tray.gather(home)
