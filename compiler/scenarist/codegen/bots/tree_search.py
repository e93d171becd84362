"""Lowers a Monte Carlo tree search over what one seat knows, which plays the host's part for the game.

Each simulation guesses at the secrets, walks the tree one part of an answer at a time, and lets the
built-in bots finish the game. A node stands for the answers that lead to it, whatever the dice and
the secrets were. It is found by their hash, and holds its visits and its chooser's score.
"""

import struct
from collections.abc import Callable
from functools import partial

from scenarist.codegen import chance, choices, containers, secrets, storage, trays
from scenarist.codegen.bots import passes, stakes
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.runtime.compiled import ir, search_notes
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import AGAIN, BY_BOT, MORE, NO_MORE, STATE, SUGGEST, Slot, Tag
from scenarist.runtime.compiled.search_notes import Note
from scenarist.support.limits import MOST_ARGUMENTS

# After a node's key. The score counts a win as 2 and a draw as 1; the root is 16 times that of the visits.
# Where endings give scores, it is their sum, over `_SCORED` games. That and the root take 4 bytes each.
_VISITS, _SCORE, _ROOT, _SCORED = 8, 16, 24, 28
# How much is spent on options that look worse, and the strategy's share of that.
_CURIOSITY, _TRUST = 6000, 9000
_MOST_GUESSES = 16
_PASS, _NO_FAVOURITE = 2**31, -1


def _note(code: Emitter, note: int) -> Value:
    return ir.add(code.parameters[0], note)


def beside_game(code: Emitter, export: str, frame: Value, *arguments: Value) -> None:
    frame = code.pin(frame)
    code.store(frame, 0)
    code.local(ir.Call(code.unit.exported[export], [frame, *arguments]))


def _reply(code: Emitter, reply: Value) -> None:
    code.store(Slot.REPLY, reply)
    beside_game(code, "resume", ir.load(Slot.STACK))


def _at_root(code: Emitter) -> None:
    state = code.layout.world_end - STATE
    code.copy(STATE, _note(code, search_notes.ROOT), state)
    stack = _note(code, search_notes.ROOT + state)
    code.emit(ir.Copy(ir.load(Slot.STACK), stack, ir.load(_note(code, Note.STACK_BYTES))))
    for note in (Note.KEY, Note.DEPTH, Note.GROWN):
        code.store(_note(code, note), 0)
    code.store(_note(code, Note.PARENT), _note(code, Note.FIRST_NODE))


def _own_stream(code: Emitter) -> Value:
    return ir.at(code.layout.bots, ir.load(_note(code, Note.SEAT)), 8)


def simulate(code: Emitter) -> None:
    """(area, simulations, work) goes on until it has done that much of either."""
    area, simulations, work = code.parameters
    passes.begin_search(code)
    with code.when(ir.negated(ir.load(_note(code, Note.SIMULATIONS))) if code.unit.program.scoring else 0):
        stakes.forget(code)
    with code.loop() as searching:
        code.leave_if(ir.op(">=", ir.load(_note(code, Note.SIMULATIONS)), simulations), searching)
        code.leave_if(ir.op(">=", ir.load(_note(code, Note.WORK)), work), searching)
        code.bump(_note(code, Note.SIMULATIONS))
        code.helper(_imagine, area)
        with code.loop() as descending:
            code.leave_if(ir.negated(ir.load(Slot.WAITING)), descending)
            code.leave_if(ir.load(_note(code, Note.GROWN)), descending)
            code.leave_if(ir.op(">=", ir.load(Slot.DECISIONS), search_notes.LONGEST_ROLLOUT), descending)
            reply = code.helper(_answer, area, 0)
            code.leave_if(ir.op("<", reply, 0), descending)
            _reply(code, reply)
        code.store(Slot.STOP_AT, search_notes.LONGEST_ROLLOUT)
        with code.when(ir.load(Slot.WAITING)):
            _reply(code, BY_BOT)
        code.bump(_note(code, Note.WORK), ir.load(Slot.DECISIONS))
        _give_scores(code)


def _imagine(code: Emitter) -> None:
    """(area) guesses until the seat has the options that it really has, since it knows them."""
    with code.block() as fitting, code.below(_MOST_GUESSES) as attempt:
        _at_root(code)
        with code.when(ir.negated(attempt)):
            _visit(code, _note(code, Note.FIRST_NODE))
        asked = code.helper(_question)
        number = ir.op("+", ir.load(_note(code, Note.SIMULATIONS)), ir.op("<<", attempt, 32))
        seed = ir.op("xor", ir.load(_own_stream(code)), ir.unary("mix", number))
        beside_game(code, "guess", ir.load(Slot.STACK_TOP), ir.load(_note(code, Note.SEAT)), seed)
        code.store(Slot.DECISIONS, 0)
        code.store(Slot.STOP_AT, 0)
        _reply(code, AGAIN)
        code.leave_if(ir.op("==", asked, code.helper(_question)) if code.layout.minds else 1, fitting)
    if code.layout.minds:
        code.store(code.layout.minds.following, 0)


def _question(code: Emitter) -> None:
    """Gives a hash of the choice that waits, with its options."""
    asked = code.local(ir.load(Slot.WAITING))
    with (
        code.when(asked),
        containers.members(code, chance.FIGURES, code.local(ir.load(Slot.OPTIONS))) as option,
    ):
        code.set(asked, ir.op("xor", ir.unary("mix", asked), option))
    code.emit(ir.Return(asked))


def _give_scores(code: Emitter) -> None:
    """A game that nobody wins, or that goes on too long, is half a win for all; one that all lose is none."""
    winners = code.helper(secrets.seats, ir.load(Slot.WINNERS))
    undecided = code.local(ir.negated(ir.load(Slot.WINNERS)))
    endings = code.unit.endings
    all_lose = code.unit.late_flag(
        "all lose", ir.load(Slot.ENDING), lambda: [e.outcome == "loss" for e in endings]
    )
    code.set(undecided, ir.op("and", undecided, ir.negated(all_lose)))
    with code.below(ir.load(_note(code, Note.DEPTH))) as depth:
        step = code.local(ir.at(_note(code, search_notes.PATH), depth, 16))
        node, seat = code.local(ir.load(step)), ir.load(ir.add(step, 8))
        score = ir.op("+", undecided, ir.op("*", ir.has_bit(winners, seat), 2))
        if code.unit.program.scoring is None:
            code.bump(ir.add(node, _SCORE), score)
        else:
            score = code.helper(stakes.worth, seat, score)
            with code.when(stakes.is_known(code, seat)):
                code.bump(ir.add(node, _SCORE), score)
                code.store(ir.add(node, _SCORED), ir.op("+", ir.load(ir.add(node, _SCORED), 4), 1), 4)


def conclude(code: Emitter) -> None:
    """(area) leaves the true game at the root, with the most visited answer in SUGGESTED and ARGUMENTS."""
    _at_root(code)
    code.store(Slot.STOP_AT, 0)
    code.store(Slot.GUESSER, 0)
    code.store(Slot.SUGGESTED, code.helper(_answer, code.parameters[0], 1))
    code.local(ir.Random(_own_stream(code), 1))


def _answer(code: Emitter) -> None:
    """(area, is final) gives the reply, with the arguments in place; or -1 if a guess left no way on."""
    (area, is_final), unit = code.parameters, code.unit
    favourite, advised = code.local(_NO_FAVOURITE), code.space(8 * 8)
    members = _Members(code, favourite)
    is_advised = ir.has_bit(ir.load(Slot.ADVISED), storage.seat_of(code, ir.load(Slot.CHOOSER)))
    with code.when(is_advised if unit.trying else int(unit.advised)):
        _reply(code, SUGGEST)
        members.note_advice()
        code.set(favourite, ir.load(Slot.SUGGESTED))
        code.copy(advised, Slot.ARGUMENTS, 8 * 8)
    key = _note(code, Note.KEY)
    asked = ir.op("+", ir.op("<<", ir.load(Slot.WAITING), 8), ir.load(Slot.CHOOSER))
    code.store(key, ir.unary("mix", ir.op("xor", ir.load(key), asked)))
    options = code.local(ir.load(Slot.OPTIONS))
    if 0 in code.layout.picks:
        with code.scope(), code.when(ir.either(ir.load(options), choices.is_waiting_for_several(code), 0)):
            members.answer_choice(options)
    sizes = code.layout.constant(bytes([0, *(len(each.domains) for each in unit.program.actions)]))
    pass_waits = _pass_waits(code, options, sizes)
    favours_pass = code.local(ir.op("and", pass_waits, ir.op("==", favourite, ir.load(options))))
    code.set(favourite, ir.either(favours_pass, 0, favourite))
    may_pass = ir.either(pass_waits, 0, ir.load(Slot.MAY_PASS))
    reply = code.helper(_select, area, is_final, options, may_pass, favourite)
    code.return_if(ir.op(">=", reply, ir.load(options)), reply)
    code.return_if(ir.negated(choices.is_waiting(code, Tag.ACTION)), reply)
    action = code.local(containers.item(code, chance.FIGURES, options, reply))
    follows, listing = code.local(ir.op("==", reply, favourite)), _note(code, search_notes.LISTING)

    def select() -> Value:
        """The pass joins the first parameter that has several options."""
        with_pass = code.local(ir.op("and", pass_waits, ir.op(">", ir.load(listing), 1)))
        with code.when(favours_pass):
            code.set(favourite, ir.either(with_pass, ir.load(listing), _NO_FAVOURITE))
        chosen = code.helper(_select, area, is_final, listing, with_pass, favourite)
        code.return_if(ir.op("==", chosen, ir.load(listing)), ir.load(options))
        code.set(pass_waits, ir.op("and", pass_waits, ir.negated(with_pass)))
        return chosen

    with code.below(ir.load(ir.add(sizes, action), 1)) as place, code.block() as answered:
        list_options = partial(
            beside_game, code, "parameter", ir.load(Slot.STACK_TOP), action, place, listing
        )
        if code.layout.picks:
            with code.when(picks := code.local(_picks_of(code, action, place))):
                members.pick(picks, follows, list_options, select)
                code.emit(ir.Break(answered))
        list_options()
        code.return_if(ir.negated(ir.load(listing)), -1)
        code.set(favourite, _NO_FAVOURITE)
        argument = ir.load(ir.at(advised, place, 8))
        with code.when(follows), containers.matching(code, chance.FIGURES, listing, argument) as index:
            code.set(favourite, index)
        chosen = select()
        code.set(follows, ir.op("==", chosen, favourite))
        code.store(ir.at(Slot.ARGUMENTS, place, 8), containers.item(code, chance.FIGURES, listing, chosen))
    with code.when(pass_waits):
        code.store(listing, 1)
        code.store(containers.slot(chance.FIGURES, listing, 0), 0, 4)
        code.set(favourite, ir.either(favours_pass, 1, ir.either(follows, 0, _NO_FAVOURITE)))
        code.return_if(code.helper(_select, area, is_final, listing, 1, favourite), ir.load(options))
    code.emit(ir.Return(reply))


def _picks_of(code: Emitter, action: Value, place: Value) -> Value:
    """Their address, if this parameter is of several things; otherwise 0."""
    table = bytearray(4 * MOST_ARGUMENTS * (len(code.unit.program.actions) + 1))
    for number, each in enumerate(code.unit.program.actions, 1):
        for at, domain in enumerate(each.domains):
            if isinstance(domain, m.Several):
                struct.pack_into("<i", table, 4 * (MOST_ARGUMENTS * number + at), code.layout.picks[at])
    return ir.load(ir.at(code.layout.constant(bytes(table)), ir.at(place, action, MOST_ARGUMENTS), 4), 4)


class _Members:
    """Each member of a selection is a step down the tree. The strategy's are favoured, lowest first."""

    def __init__(self, code: Emitter, favourite: Value) -> None:
        self._code, self._favourite, self._listing = code, favourite, _note(code, search_notes.LISTING)
        self._first = min(code.layout.picks.values(), default=0)
        self._advised = code.space(code.layout.picks_size)

    def note_advice(self) -> None:
        self._code.copy(self._advised, self._first, self._code.layout.picks_size)

    def pick(
        self, picks: Value, follows: Value, list_next: Callable[[], None], select: Callable[[], Value]
    ) -> None:
        code, listing = self._code, self._listing
        advised = code.local(ir.op("+", self._advised, ir.op("-", picks, self._first)))
        code.store(picks, 0)
        with code.loop() as adding:
            list_next()
            code.return_if(ir.negated(ir.load(listing)), -1)
            code.set(self._favourite, _NO_FAVOURITE)
            with code.when(follows):
                following = containers.item(code, chance.FIGURES, advised, ir.load(picks))
                member = code.local(
                    ir.either(ir.op("<", ir.load(picks), ir.load(advised)), following, NO_MORE)
                )
                with containers.matching(code, chance.FIGURES, listing, member) as index:
                    code.set(self._favourite, index)
            chosen = select()
            code.set(follows, ir.op("==", chosen, self._favourite))
            member = code.local(containers.item(code, chance.FIGURES, listing, chosen))
            code.leave_if(ir.op("==", member, NO_MORE), adding)
            code.helper(trays.insert, picks, member)

    def answer_choice(self, options: Value) -> None:
        """For a `choose`, whose pass stands among the first members."""
        code, favourite, listing, picks = (
            self._code,
            self._favourite,
            self._listing,
            self._code.layout.picks[0],
        )
        favours_pass = code.local(ir.op("==", favourite, ir.load(options)))

        def list_next() -> None:
            code.store(Slot.LISTING, listing)
            _reply(code, MORE)

        def select() -> Value:
            with_pass = code.local(ir.either(ir.load(picks), 0, ir.load(Slot.MAY_PASS)))
            code.set(favourite, ir.either(ir.op("and", with_pass, favours_pass), ir.load(listing), favourite))
            chosen = code.helper(_select, *code.parameters, listing, with_pass, favourite)
            code.return_if(ir.op("==", chosen, ir.load(listing)), ir.load(options))
            return chosen

        self.pick(picks, code.local(ir.negated(favourite)), list_next, select)
        code.emit(ir.Return(0))


def _pass_waits(code: Emitter, options: Value, sizes: int) -> Value:
    """Whether the pass is to stand among a parameter's options, since an action stands for many moves."""
    waits = code.local(0)
    with (
        code.when(ir.op("and", ir.load(Slot.MAY_PASS), choices.is_waiting(code, Tag.ACTION))),
        containers.members(code, chance.FIGURES, options) as action,
        code.when(ir.load(ir.add(sizes, action), 1)),
    ):
        code.set(waits, 1)
    return waits


def _node_for(code: Emitter, key: Value) -> Value:
    """The entry that has this key, or the empty one where it belongs."""
    place, node = code.local(key), code.local()
    with code.loop() as probing:
        slot = ir.op("and", ir.op(">>", place, 1), ir.load(_note(code, Note.NODE_MASK)))
        code.set(node, ir.at(ir.load(_note(code, Note.NODES)), slot, search_notes.NODE_BYTES))
        code.leave_if(ir.op("or", ir.op("==", ir.load(node), key), ir.negated(ir.load(node))), probing)
        code.set(place, ir.op("+", ir.op(">>", ir.op("<<", place, 32), 32), 2))
    return node


def _visit(code: Emitter, node: Value) -> None:
    """A visit counts at once, so that an answer whose game faults is not tried for ever."""
    code.bump(ir.add(node, _VISITS))
    with code.loop() as growing:
        root = code.local(ir.op("+", ir.load(ir.add(node, _ROOT), 4), 1))
        code.leave_if(
            ir.op(">", ir.op("*", root, root), ir.op("*", ir.load(ir.add(node, _VISITS)), 256)), growing
        )
        code.store(ir.add(node, _ROOT), root, 4)


def _by_wins(node: Value) -> Value:
    """What a node has earned, as if there had been one draw more."""
    visits, score = ir.load(ir.add(node, _VISITS)), ir.load(ir.add(node, _SCORE))
    # An answer that has won every time is tried again at once, so that a sure win is never passed over.
    unbeaten = ir.op("and", ir.op("!=", visits, 0), ir.op("==", score, ir.op("*", visits, 2)))
    return ir.op("+", ir.op("<<", ir.op("+", score, 1), stakes.WHOLE_BITS - 1), ir.op("<<", unbeaten, 58))


def _by_scores(code: Emitter, node: Value, seat: Value) -> Value:
    """As if there had been one more game as good as the best, since a better score may be still to find."""
    earned = stakes.earned(code, seat, ir.load(ir.add(node, _SCORE)), ir.load(ir.add(node, _SCORED), 4))
    return ir.op("+", earned, 1 << stakes.WHOLE_BITS)


def _select(code: Emitter) -> None:
    """(area, is final, options, may pass, favourite) gives an index, and steps down the tree."""
    _, is_final, options, may_pass, favourite = code.parameters
    many = code.local(ir.op("+", ir.load(options), may_pass))
    seat = storage.seat_of(code, ir.load(Slot.CHOOSER))
    code.return_if(ir.op("==", many, 1), 0)
    root = code.local(ir.load(ir.add(ir.load(_note(code, Note.PARENT)), _ROOT), 4))
    bonus = code.local(ir.op("u/", ir.op("*", root, _CURIOSITY), many))
    best, best_worth, best_key, best_node = (code.local(-1) for _ in range(4))
    index = code.local(ir.Random(_own_stream(code), many))
    with code.counting(1, many):
        code.set(index, ir.either(ir.op("==", ir.op("+", index, 1), many), 0, ir.op("+", index, 1)))
        is_option = ir.op("<", index, ir.load(options))
        option = ir.either(is_option, containers.item(code, chance.FIGURES, options, index), _PASS)
        key = code.local(
            ir.op("or", ir.unary("mix", ir.op("xor", ir.load(_note(code, Note.KEY)), option)), 1)
        )
        node = _node_for(code, key)
        visits, is_favourite = ir.load(ir.add(node, _VISITS)), ir.op("==", index, favourite)
        # A bonus that fades with each visit.
        hope = ir.op("+", bonus, ir.op("*", is_favourite, ir.op("*", root, _TRUST)))
        total = _by_wins(node) if code.unit.program.scoring is None else _by_scores(code, node, seat)
        final = ir.op("+", ir.op("*", visits, 2), is_favourite)
        if code.unit.program.scoring is not None:
            # A short search may have tried each just once.
            mean = ir.op("u/", total, ir.op("+", visits, 1))
            final = ir.op("+", ir.op("<<", final, stakes.WHOLE_BITS + 1), mean)
        worth = code.local(
            ir.either(is_final, final, ir.op("u/", ir.op("+", total, hope), ir.op("+", visits, 1)))
        )
        with code.when(ir.op(">", worth, best_worth)):
            for kept, value in ((best, index), (best_worth, worth), (best_key, key), (best_node, node)):
                code.set(kept, value)
    code.store(_note(code, Note.KEY), best_key)
    code.return_if(is_final, best)
    depth, used = code.local(ir.load(_note(code, Note.DEPTH))), _note(code, Note.NODES_USED)
    is_new = code.local(ir.negated(ir.load(best_node)))
    is_full = ir.op(">", ir.op("*", ir.load(used), 4), ir.op("*", ir.load(_note(code, Note.NODE_MASK)), 3))
    with code.when(ir.op("or", ir.op("and", is_new, is_full), ir.op("==", depth, search_notes.MOST_DEPTH))):
        code.store(_note(code, Note.GROWN), 1)
        code.emit(ir.Return(best))
    code.store(best_node, best_key)
    code.bump(used, is_new)
    code.bump(_note(code, Note.GROWN), is_new)
    _visit(code, best_node)
    code.store(_note(code, Note.PARENT), best_node)
    step = code.local(ir.at(_note(code, search_notes.PATH), depth, 16))
    code.store(step, best_node)
    code.store(ir.add(step, 8), seat)
    code.bump(_note(code, Note.DEPTH))
    code.emit(ir.Return(best))
