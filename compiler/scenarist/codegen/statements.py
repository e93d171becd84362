"""Lowers statements."""

from scenarist.analysis.footprint import size_of
from scenarist.codegen import access, builtins, containers, groups, holding, private, scalars, text
from scenarist.codegen.emitter import CALL, FUELLED, Emitter, Holder
from scenarist.codegen.knowing import steps as knowing
from scenarist.language import notes, ops
from scenarist.language import tree as m
from scenarist.language.types import LONGEST_LIST, TEXT, Collection, Ref
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import ENDED, Slot


def block(code: Emitter, body: m.Block) -> None:
    outer = code.on_resuming, code.holders
    with code.scope():
        for place, step in enumerate(body, 1):
            code.reach(step.span)
            if code.in_test:
                code.store(Slot.TEST_STEP, code.site(CALL, step.span))
            with holding.needing(code, *(body[place:] if code.holders else ())):
                if isinstance(step, m.Let):
                    _let(code, step)
                else:
                    with code.scope():
                        _declare_choices(code, step)
                        _statement(code, step)
    code.on_resuming, code.holders = outer


def _declare_choices(code: Emitter, step: m.Statement) -> None:
    """The variable of a choice must outlive the expression that asks."""
    if code.routine is not None and code.routine.kind == "value":
        return
    for part in m.children(step):
        for asked in m.walk(part) if isinstance(part, m.Expr) else ():
            if isinstance(asked, m.Ask):
                kind = asked.variable.type
                is_several = isinstance(kind, Collection)
                code.bound[asked.variable] = code.space(size_of(kind)) if is_several else code.local(0)


def _let(code: Emitter, step: m.Let) -> None:
    kind = step.variable.type
    home = code.space(size_of(kind)) if isinstance(kind, Collection) else code.local()
    with code.scope(), holding.during(code, step.value):
        _declare_choices(code, step)
        if isinstance(kind, Collection):
            groups.fill(code, step.value, kind, home)
        else:
            code.set(home, scalars.scalar(code, step.value))
    code.bound[step.variable] = home
    holding.name(code, step.variable)


def _statement(code: Emitter, step: m.Statement) -> None:
    match step:
        case m.Assign():
            with holding.during(code, step.target, step.value):
                access.assign(code, step)
        case m.If():
            _if(code, step)
        case m.For():
            _for(code, step)
        case m.Loop():
            with code.loop(FUELLED) as loop, holding.needing(code, step):
                code.use_fuel(step.span)
                _round(code, step.body, loop)
        case m.Section():
            with code.block() as section, code.jumping(leave=section):
                block(code, step.body)
        case m.Jump():
            code.emit(ir.Break(code.jumps[step.to]))
        case m.Return():
            _return(code, step.value)
        case m.Private():
            private.lower(code, step)
        case notes.Remembering():
            knowing.remembering(code, step)
        case notes.Round():
            with code.block() as this_round, code.jumping(skip=this_round):
                block(code, step.body)
        case notes.Note():
            knowing.lower(code, step)
        case m.Perform(effect=m.Builtin() as command):
            with holding.during(code, command):
                builtins.emit(code, command)
        case m.Perform():
            with holding.during(code, step.effect):
                scalars.operands(code, [step.effect])


def _if(code: Emitter, step: m.If) -> None:
    if isinstance(step.condition, m.Const):
        block(code, step.then if step.condition.value else step.otherwise)
        return
    condition = step.condition
    if code.holders and holding.makes(code, condition):
        with holding.needing(code, *step.then, *step.otherwise), holding.during(code, condition):
            condition = code.named(condition.type, code.local(scalars.scalar(code, condition)), step.span)
    with code.block() as done:
        with code.block() as otherwise:
            scalars.branch(code, condition, False, otherwise)
            block(code, step.then)
            code.leave_if(len(step.otherwise), done)
        block(code, step.otherwise)


def _round(code: Emitter, body: m.Block, loop: int) -> None:
    with code.block() as this_round, code.jumping(**{"break": loop, "skip": this_round}):
        block(code, body)


def _for(code: Emitter, loop: m.For) -> None:
    source, element = loop.source, loop.variable.type
    inside = code.unit.analysis.of(*loop.body)
    needs = code.unit.analysis.of(source)
    # The copy that the language promises is only needed if the body could change what is walked.
    is_range = isinstance(source, m.Builtin) and source.op is ops.RANGE
    # A paused game may go on in another engine, whose remembered results are not these.
    may_move = "pauses" in inside.does and any(isinstance(part, m.Call) for part in m.walk(source))
    holds = holding.may_be_removed(code, element) and ("makes" in inside.does or code.in_test)
    is_touched = needs.does or needs.writes or code.in_test or not needs.reads.isdisjoint(inside.writes)
    if not is_range and (may_move or holds or is_touched):
        with holding.needing(code, *loop.body), holding.during(code, source):
            source = code.named(source.type, groups.snapshot(code, source), source.span)
    elif isinstance(source, m.Query) and not source.harmless:
        # Every test comes before the first round. There may be too many things to keep.
        if groups.kind_of(source).most < LONGEST_LIST:
            source = code.named(source.type, groups.snapshot(code, source), source.span)
        else:
            groups.count(code, source)

    outer, rounds = code.holders, code.local(0) if holds else 0
    if holds:
        code.holders += (Holder(source.type, groups.address(code, source), done=rounds),)

    def visit(value: Value) -> None:
        value = code.bound[loop.variable] = (
            code.local(value) if loop.variable in inside.writes else code.pin(value)
        )
        holding.name(code, loop.variable)
        if holds:
            code.increase(rounds)
        in_play: Value = 1
        if isinstance(element, Ref) and element.table.kind == "piece":
            in_play = containers.has(code, element.table, code.layout.pools[element.table].alive, value)
        with code.when(in_play):
            _round(code, loop.body, finished)

    with code.block() as finished, holding.needing(code, source, *loop.body):
        groups.each(code, source, visit)
    code.holders = outer


def _return(code: Emitter, value: m.Expr | None) -> None:
    result: Value = 0
    assert code.routine is not None
    if value is not None and code.routine.result == TEXT:
        text.write(code, value)
    elif value is not None:
        with holding.during(code, value):
            if isinstance(code.routine.result, Collection):
                groups.fill(code, value, code.routine.result, code.parameters[-1])
            else:
                result = scalars.scalar(code, value)
    code.steps += code.on_leaving
    code.emit(ir.Return(result))


def end(code: Emitter, command: m.End) -> None:
    winners = scalars.side_bits(code, command.arguments[0]) if command.arguments else 0
    with code.when(winners if command.arguments else 1):
        code.store(Slot.ENDING, code.unit.ending(command.ending))
        code.store(Slot.WINNERS, winners)
        code.store(Slot.WAITING, 0)
        if not code.in_test:
            code.store(Slot.UNWINDING, ENDED)
            code.store(code.layout.holders, 0)
            code.steps.append(code.unwinding)
