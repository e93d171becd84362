"""Lowers windows and actions.

Each parameter of an action has a function that searches its options, given the earlier ones, and
calls the next. The random bot searches in a random order and takes the first whole action that it
finds. That is uniform over what can be completed, one parameter at a time, and lists nothing.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from scenarist.analysis.footprint import size_of
from scenarist.codegen import (
    chance,
    choices,
    containers,
    counting,
    groups,
    invoking,
    picking,
    previews,
    scalars,
    storage,
    text,
    trays,
)
from scenarist.codegen.bots import passes, preferences, probing, uptake
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import minds
from scenarist.codegen.picking import Picker, Wanted
from scenarist.language import tree as m
from scenarist.language.program import Menu
from scenarist.language.types import LONGEST_LIST, NUMBER, Collection, ListOf, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import AGAIN, BY_BOT, NO_MORE, SUGGEST, Slot, Tag

# Find the first whole action, find a random one, or list one parameter's options.
FIRST, DRAW, LIST = 0, 1, 2
LISTING = ListOf(NUMBER, 2 * LONGEST_LIST + 100)


def argument_slot(place: int) -> int:
    return Slot.ARGUMENTS + 8 * place


def argument(code: Emitter, action: m.Action, place: int) -> Value:
    """What is in place for this parameter."""
    if isinstance(domain := action.domains[place], m.Several):
        return picking.kept(code, place, domain)
    return code.local(ir.load(argument_slot(place)))


def keep_argument(code: Emitter, action: m.Action, place: int, value: Value) -> None:
    if isinstance(domain := action.domains[place], m.Several):
        picking.keep(code, place, groups.kind_of(domain), value)
    else:
        code.store(argument_slot(place), value)


def pin_slot(code: Emitter, place: int) -> int:
    return code.unit.area("pins", 64) + 8 * place


def tests_by_place(action: m.Action, conditions: Sequence[m.Expr]) -> list[list[m.Expr]]:
    """The conditions that can be tested before any parameter, after the first, and so on."""
    tests: list[list[m.Expr]] = [[] for _ in range(len(action.routine.parameters) + 1)]
    for test in conditions:
        tests[m.needs(action.routine, test)].append(test)
    return tests


def search(code: Emitter, action: m.Action, place: int, mode: Value, earlier: list[Value]) -> Value:
    name = f"options of {action.routine.name} {place + 1}"
    return code.helper(_search, mode, *earlier, of=(action, place), name=name, span=action.routine.span)


def _search(action: m.Action, place: int, code: Emitter) -> None:
    mode, *earlier = code.parameters
    parameters, tests = action.routine.parameters, tests_by_place(action, action.requirements)
    code.bound.update(zip(parameters, earlier, strict=False))
    with code.block() as hopeless:
        for test in tests[0] if place == 0 else []:
            scalars.branch(code, test, False, hopeless)
        if not parameters:
            code.emit(ir.Return(1))
            return
        domain, due = action.domains[place], tests[place + 1]
        if isinstance(domain, m.Query) and domain.deferred:
            due, domain = [*m.conjuncts(domain.where), *due], domain.source

        def attempt(value: Value) -> None:
            code.bound[parameters[place]] = value
            with code.block() as unfit:
                if code.unit.testing:
                    differs = ir.op("!=", value, ir.load(pin_slot(code, place)))
                    code.leave_if(ir.op("and", ir.has_bit(ir.load(Slot.TEST_PINS), place), differs), unfit)
                for test in due:
                    scalars.branch(code, test, False, unfit)
                if place + 1 < len(parameters):
                    rest = search(code, action, place + 1, ir.op("==", mode, DRAW), [*earlier, value])
                    code.leave_if(ir.negated(rest), unfit)
                with code.when(ir.op("!=", mode, LIST)):
                    code.store(argument_slot(place), value)
                    code.emit(ir.Return(1))
                containers.append(code, LISTING, ir.load(Slot.LISTING), value, domain.span)

        if isinstance(domain, m.Several):
            _search_several(code, action, place, domain, hopeless)
        elif isinstance(domain.type, Collection):
            _in_any_order(code, domain, mode, attempt, place == passes.first_chosen(action))
        else:
            attempt(code.local(scalars.scalar(code, domain)))


def _search_several(code: Emitter, action: m.Action, place: int, several: m.Several, hopeless: int) -> None:
    """A listing is of what may follow the picks that are in place."""
    (mode, *earlier), picks, tray = code.parameters, code.layout.picks[place], trays.Tray(code, several)
    is_last, name = place + 1 == len(action.domains), f"selections of {several.whole.name}"

    def judged(wanted: Wanted) -> Value:
        given = (int(wanted), tray.address, *earlier)
        return code.helper(_judge, *given, of=(action, place), name=name, span=several.span)

    picker = Picker(tray, judged, is_last and not tests_by_place(action, action.requirements)[-1])
    tray.lay_out()
    with code.when(ir.op("==", mode, LIST)):
        code.leave_if(ir.negated(tray.pick_all(picks)), hopeless)
        picker.list_next(code.local(ir.load(Slot.LISTING)), picks)
        code.emit(ir.Break(hopeless))
    with code.block() as picked:
        if code.unit.testing:
            with code.when(ir.has_bit(ir.load(Slot.TEST_PINS), place)):
                has_room = picking.keep(code, place, tray.kind, code.local(ir.load(pin_slot(code, place))))
                code.leave_if(ir.negated(ir.op("and", has_room, tray.pick_all(picks))), hopeless)
                code.leave_if(picker.holds(Wanted.AS_IS), picked)
                code.emit(ir.Break(hopeless))
        with code.when(ir.op("==", mode, FIRST)):
            code.leave_if(picker.holds(Wanted.FILL), picked)
            code.emit(ir.Break(hopeless))
        code.leave_if(ir.negated(picker.holds(Wanted.SOMEHOW)), hopeless)
        picker.draw(code.local(ir.load(Slot.STREAM)))
    if place == passes.first_chosen(action):
        for note in (passes.note_candidates, passes.note_untried):
            note(code, ir.either(tray.many, tray.many, 1))
    tray.write(picks, tray.is_in)
    code.emit(ir.Return(1 if is_last else search(code, action, place + 1, mode, [*earlier, tray.gather()])))


def _judge(action: m.Action, place: int, code: Emitter) -> None:
    (wanted, address, *earlier), several = code.parameters, action.domains[place]
    assert isinstance(several, m.Several)
    code.bound.update(zip(action.routine.parameters, earlier, strict=False))
    due, *later = tests_by_place(action, action.requirements)[place + 1 :]

    def rest() -> Value:
        return search(code, action, place + 1, FIRST, [*earlier, code.bound[several.whole]]) if later else 1

    tray = trays.Tray(code, several, address)
    picking.judge(tray, wanted, due, [*chain(*later), *action.domains[place + 1 :]], rest)


def _random_below(code: Emitter, ways: Value) -> Value:
    """From the deciding seat's own stream, or for a side with no player, the game's dice."""
    index = code.local(0)
    with code.when(ir.op(">", ways, 1)), code.block() as known:
        with code.when(ir.load(Slot.STREAM)):
            code.set(index, ir.Random(ir.load(Slot.STREAM), ways))
            code.emit(ir.Break(known))
        code.set(index, code.helper(chance.outcome, ways))
    return index


def _in_any_order(
    code: Emitter, things: m.Expr, mode: Value, attempt: Callable[[Value], None], noted: bool
) -> None:
    code.reach(things.span)
    kind, is_drawn = groups.kind_of(things), ir.op("==", mode, DRAW)
    if not isinstance(kind, SetOf):
        _in_list_order(code, choices.distinct_options(code, things), kind.most, is_drawn, attempt, noted)
        return
    left = groups.snapshot(code, things)
    ways, index = containers.length(code, kind, left), code.local(0)
    with code.when(noted):
        passes.note_candidates(code, ways)
    with code.loop(kind.most) as trying:
        code.leave_if(ir.negated(ways), trying)
        with code.when(noted):
            passes.note_untried(code, ways)
        with code.when(is_drawn):
            code.set(index, _random_below(code, ways))
        value = code.pin(containers.item(code, kind, left, index))
        attempt(value)
        containers.exclude(code, kind.table, left, value)
        code.increase(ways, -1)


def _in_list_order(
    code: Emitter, figures: Value, most: int, is_drawn: Value, attempt: Callable[[Value], None], noted: bool
) -> None:
    kind = chance.FIGURES
    with code.when(noted):
        passes.note_candidates(code, ir.load(figures))
    with code.below(ir.load(figures), most) as tried:
        with code.when(noted):
            passes.note_untried(code, ir.op("-", ir.load(figures), tried))
        index = code.local(tried)
        with code.when(is_drawn):
            code.increase(index, _random_below(code, code.pin(ir.op("-", ir.load(figures), tried))))
        value = code.local(containers.item(code, kind, figures, index))
        code.store(containers.slot(kind, figures, index), containers.item(code, kind, figures, tried), 4)
        attempt(value)


def offer(code: Emitter, offered: m.Offer) -> Value:
    menu, passing = code.unit.program.menus[offered.window], code.layout.string(offered.passing or "")
    side, name = scalars.scalar(code, offered.side), f"offer {offered.window.name}"
    given = (side, passing, int(offered.closes))
    return code.helper(_offer, *given, of=(menu,), name=name, span=offered.span, stops="pauses")


def _offer(menu: Menu, code: Emitter) -> None:
    (side, passing, _), program = code.parameters, code.unit.program
    before = code.local(storage.value_of(code, program.actor, 0))
    seat = code.local(storage.seat_of(code, side))
    storage.write(code, program.actor, 0, side)
    # The number of the action that is taken; 0 is a pass.
    taken = code.local(0)
    with code.block() as done:
        with code.scope(), code.block() as settled:
            _automatically(code, menu, taken, seat, settled)
            _by_decision(code, menu, taken, seat, settled)
        with code.when(ir.negated(taken)):
            with code.when(passing), text.decision(code, side, False, menu.window.span):
                code.log(Tag.TEXT, passing)
            code.emit(ir.Break(done))
        for action in code.for_action(taken, menu.actions):
            name = f"take {action.routine.name}"
            code.helper(_take, side, of=(action,), name=name, stops=code.unit.stops(action.routine))
        with code.when(ir.negated(ir.load(Slot.MUTED)) if program.body(program.settle) else 0):
            invoking.invoke(code, program.settle, [], None)
    storage.write(code, program.actor, 0, before)
    code.emit(ir.Return(ir.op("!=", taken, 0)))


def _may_pass(code: Emitter, menu: Menu) -> Value:
    allowed = code.local(0)
    with code.when(code.parameters[1]):
        code.set(allowed, scalars.scalar(code, menu.may_pass))
    return allowed


def _automatically(code: Emitter, menu: Menu, taken: Value, seat: Value, settled: int) -> None:
    if not menu.decides:
        return
    is_automaton = code.local(0)
    for decide in menu.decides:
        with code.scope(), code.block() as inapt:
            scalars.branch(code, decide.applies, False, inapt)
            code.set(is_automaton, ir.negated(seat))
            name = f"decide {decide.action.name}"
            best = partial(code.helper, preferences.decide, of=(decide,), name=name, span=decide.span)
            ties = best(1)
            code.leave_if(ir.negated(ties), inapt)
            with code.when(ir.op(">", ties, 1)):
                best(chance.die(code, ties, decide.span))
            code.set(taken, code.unit.number_of(decide.action))
            code.emit(ir.Break(settled))
    with code.when(is_automaton):
        code.leave_if(_may_pass(code, menu), settled)


def _by_decision(code: Emitter, menu: Menu, taken: Value, seat: Value, settled: int) -> None:
    (side, passing, _), span = code.parameters, menu.window.span
    kind = ListOf(NUMBER, len(menu.actions) + 1)
    options, choice = code.space(size_of(kind)), choices.register(code, menu.window.name, Tag.ACTION, span)
    reply = code.local(BY_BOT)
    with code.loop(1) as asking:
        with minds.news_only_to(code, seat):
            may_pass = _may_pass(code, menu)
        with code.when(ir.either(seat, choices.host_decides(seat), 0)):
            # Listing them again would overwrite the arguments of a suggestion.
            with code.when(ir.op("!=", reply, SUGGEST)), minds.news_only_to(code, seat):
                code.store(options, 0)
                for action in menu.actions:
                    with code.scope(), code.when(search(code, action, 0, FIRST, [])):
                        containers.append(code, kind, options, code.unit.number_of(action), span)
            is_stuck = ir.negated(ir.load(options))
            code.leave_if(ir.op("and", is_stuck, ir.negated(passing)), settled)
            code.set(reply, choices.wait(code, choice, side, options, ir.op("or", may_pass, is_stuck), span))
            previews.passing(code, reply, passing, seat)
            with code.when(ir.op(">=", reply, 0)):
                is_action = ir.op("<", reply, ir.load(options))
                code.set(taken, ir.either(is_action, containers.item(code, kind, options, reply), 0))
                code.emit(ir.Break(asking))
            with code.when(ir.op("==", reply, AGAIN)):
                code.emit(ir.Again(asking))
        code.store(Slot.STREAM, ir.either(seat, choices.bot_stream(code, seat), 0))
        with code.scope(), code.block() as picked:
            if menu.tactics and code.unit.advised:
                verdict = preferences.in_window(code, menu, side, seat, may_pass, code.parameters[2])
                code.set(taken, ir.either(ir.op(">", verdict, 0), verdict, 0))
                code.leave_if(taken, picked)
                code.leave_if(ir.op("and", ir.op("==", verdict, preferences.NOTHING_FITS), may_pass), picked)
            _at_random(code, menu, seat, taken, may_pass, picked)
            code.leave_if(ir.negated(passing), settled)
        code.leave_if(ir.op("!=", reply, SUGGEST), asking)
        code.store(Slot.SUGGESTED, ir.load(options))
        with containers.matching(code, kind, options, taken) as index:
            code.store(Slot.SUGGESTED, index)
        code.set(taken, 0)
    with code.when(seat), choices.deciding(code, choice, seat):
        for action in code.for_action(taken, menu.actions):
            code.log(Tag.ACTION, taken)
            for place, parameter in enumerate(action.routine.parameters):
                if isinstance(domain := action.domains[place], m.Several):
                    picking.log_answer(code, place, domain)
                elif isinstance(domain.type, Collection):
                    code.log(code.unit.tag(parameter.type), ir.load(argument_slot(place)))


def _at_random(code: Emitter, menu: Menu, seat: Value, taken: Value, may_pass: Value, picked: int) -> None:
    """Breaks to `picked`, unless no action is legal and the side may not pass."""

    def attempt(number: Value) -> None:
        code.set(taken, number)
        code.leave_if(ir.negated(number), picked)
        for action in code.for_action(number, menu.actions):
            code.leave_if(_draw(code, action, seat), picked)

    def attempt_beside_pass(number: Value) -> None:
        code.set(taken, number)
        with code.when(ir.negated(number)):
            race.pass_drawn(picked)
        for action in code.for_action(number, menu.actions):
            race.run(action, partial(_draw, code, action, seat), picked)

    kind = ListOf(NUMBER, len(menu.actions) + 1)
    untried = code.space(size_of(kind))
    everything = (*map(code.unit.number_of, menu.actions), 0)
    code.copy(untried, code.layout.constant(code.layout.encoded(kind, everything)), size_of(kind))
    tries_pass = probing.in_window(code, menu, seat, may_pass, attempt)
    code.store(untried, ir.op("+", len(menu.actions), tries_pass))
    race = passes.Race(code, menu, taken, ir.either(seat, tries_pass, 0), closes=code.parameters[2])
    _in_list_order(code, untried, kind.most, 1, attempt_beside_pass if race.is_needed else attempt, False)
    code.set(taken, 0)
    code.leave_if(tries_pass if race.is_needed else 0, picked)


def _draw(code: Emitter, action: m.Action, seat: Value) -> Value:
    """Whether the action is legal. Leaves random arguments in their slots."""
    unit, player = code.unit, code.unit.program.player
    is_manned = all(player.cells.get((side,)) for side in range(1, unit.sides.size + 1))
    if is_manned and player not in unit.analysis.written:
        return search(code, action, 0, DRAW, [])
    is_legal, name = code.local(0), f"roll {action.routine.name}"
    with code.when(seat):
        code.set(is_legal, search(code, action, 0, DRAW, []))
    with code.when(ir.negated(seat)):
        code.set(is_legal, code.helper(_roll_for, of=(action,), name=name, span=action.routine.span))
    return is_legal


def _roll_for(action: m.Action, code: Emitter) -> None:
    """Rolls are on record, so they are among the legal options, whatever the search would try first."""
    code.return_if(ir.negated(search(code, action, 0, FIRST, [])), 0)
    listing, arguments = code.unit.area("listing", size_of(LISTING)), list[Value]()
    code.store(Slot.LISTING, listing)

    def rolled(place: int) -> Value:
        code.store(listing, 0)
        search(code, action, place, LIST, arguments)
        index = _random_below(code, code.local(ir.load(listing)))
        return code.local(containers.item(code, LISTING, listing, index))

    for place, domain in enumerate(action.domains):
        if isinstance(domain, m.Several):
            code.store(code.layout.picks[place], 0)
            with code.scope(), code.loop() as adding:
                code.leave_if(ir.op("==", member := rolled(place), NO_MORE), adding)
                code.helper(trays.insert, code.layout.picks[place], member)
        arguments.append(argument(code, action, place) if isinstance(domain, m.Several) else rolled(place))
    for place, value in enumerate(arguments):
        keep_argument(code, action, place, value)
    code.emit(ir.Return(1))


def _take(action: m.Action, code: Emitter) -> None:
    routine = action.routine
    arguments = [argument(code, action, place) for place in range(len(routine.parameters))]
    code.bound.update(zip(routine.parameters, arguments, strict=True))
    with text.decision(code, code.parameters[0], action.secret, routine.span):
        text.write(code, action.saying)
    counting.action_taken(code, action)
    uptake.of_action(code, action, code.parameters[0], arguments)
    invoking.invoke(code, routine, arguments, None)
