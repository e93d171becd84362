"""The steps from a compiled game to its code for unwatched playouts."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scenarist.runtime.compiled import ir, stored_code
from scenarist.runtime.compiled.game import Game, Hints
from scenarist.runtime.compiled.ir import Function, Step
from scenarist.runtime.compiled.memory import PAUSING, REWINDING, WATCHING, Slot
from scenarist.runtime.hot.figures import Constants
from scenarist.runtime.hot.rewriting import GIVE_UP, Plan, Rewriting, TooLarge
from scenarist.runtime.hot.sweeping import callee, read_by, steps_in, sweep
from scenarist.support.garbage import without_collecting

_DECISIONS, _STOP_AT, _UNWINDING = map(ir.load, (Slot.DECISIONS, Slot.STOP_AT, Slot.UNWINDING))
_NEVER = (
    *map(ir.load, WATCHING),
    ir.op(">=", _DECISIONS, _STOP_AT),
    *(ir.op("==", _UNWINDING, how) for how in (PAUSING, REWINDING)),
)
_MOST_LOCALS = 20_000


class Limits(NamedTuple):
    """Sizes, in steps. One of 0 switches its optimization off."""

    inlined: int = 150
    # Of a function that has one caller.
    inlined_once: int = 3000
    unrolled: int = 600
    # The most steps to look at, in all.
    budget: int = 400_000


LIMITS = Limits()
# Code of more characters than this is rewritten more modestly, or it would take minutes.
_LONG_CODE, _MODEST = 600_000, Limits(inlined=60, inlined_once=200, unrolled=0, budget=4_000_000)


@without_collecting()
def specialized(game: Game, hints: Hints, constants: Sequence[tuple[int, bytes]]) -> list[Function] | None:
    """The first function stands in for `playouts`. None if that would take too long to make."""
    old = stored_code.read(json.loads(game.code), len(game.sites), limited=False)
    root, layout = game.exports["playouts"], game.layout
    limits = LIMITS
    if len(game.code) > _LONG_CODE:
        limits = Limits(*map(min, LIMITS, _MODEST))._replace(budget=_MODEST.budget)
    plan = Plan(old, Constants(constants), (layout.stack, layout.queue), limits.budget)

    def cleaned(number: int) -> Function:
        old[number].body = _unwatched(hints, old[number].body)
        sweep(new := Rewriting(plan).function(number))
        return new

    def finished(number: int) -> Function:
        sweep(new := Rewriting(plan).function(number, layout.stack if number == root else None))
        return _renumbered(new)

    try:
        clean = _reached(root, cleaned)
        plan = replace(
            plan,
            functions=[clean.get(number, function) for number, function in enumerate(old)],
            inlined=_worth_inlining(clean, root, hints.seldom, limits),
            set_once={number: _set_once(function) for number, function in clean.items()},
            longest_unrolled=limits.unrolled,
            changed={},
        )
        new = _reached(root, finished)
    except TooLarge:
        return None
    places = {number: place for place, number in enumerate(new)}
    for function in new.values():
        function.body = _changed(function.body, ir.Call, lambda call: call._replace(function=places[call[0]]))
    return [*new.values()]


def _reached(root: int, make: Callable[[int], Function]) -> dict[int, Function]:
    """Calls that a function loses in the making are not followed."""
    made: dict[int, Function] = {}
    pending = [root]
    while pending:
        if (number := pending.pop()) not in made:
            made[number] = make(number)
            pending += _callees(made[number])
    return made


def _callees(function: Function) -> list[int]:
    return [number for step in steps_in(function.body) if (number := callee(step)) is not None]


def _unwatched(hints: Hints, node: Any) -> Any:
    """Nobody listens and nothing pauses. Where the limit on decisions would pause the game, it gives up."""
    if isinstance(node, list):
        steps: list[Step] = []
        for step in node:
            steps.append(_unwatched(hints, step))
            match step:
                case ir.Store(_, 0, Slot.DECISIONS):
                    steps.append(ir.If(ir.op(">=", _DECISIONS, _STOP_AT), [GIVE_UP]))
                case ir.Store(_, 0, offset) if offset == hints.this_game:
                    # A game that is played again must count its rules again, and not find them cached.
                    steps.append(ir.store(offset, ir.stirred(ir.load(offset), 0)))
        return steps
    if not isinstance(node, tuple) or type(node) is ir.Get:
        return node
    if isinstance(node, ir.Set) and callee(node) in hints.filled:
        return GIVE_UP
    return 0 if node in _NEVER else type(node)(*[_unwatched(hints, part) for part in node])


def _worth_inlining(
    functions: dict[int, Function], root: int, seldom: Sequence[int], limits: Limits
) -> set[int]:
    calls = {number: _callees(function) for number, function in functions.items()}
    callers = Counter(called for callees in calls.values() for called in callees)
    sizes: dict[int, int] = {}
    chosen, never = set[int](), {root, *seldom}

    def visit(number: int) -> None:
        sizes[number] = 0
        for called in calls[number]:
            if called not in sizes:
                visit(called)
            elif not sizes[called]:
                # Each circle of calls keeps one real call.
                never.add(called)
        size = sizes[number] = (
            1
            + sum(1 for _ in steps_in(functions[number].body))
            + sum(sizes[called] for called in calls[number] if called in chosen)
        )
        if number not in never and size <= (limits.inlined if callers[number] > 1 else limits.inlined_once):
            chosen.add(number)

    visit(root)
    return chosen


def _set_once(function: Function) -> list[int]:
    """Not those that are read after their loop, whose rounds may be unrolled."""
    sets, left = Counter(range(function.parameters)), set[int]()

    def visit(steps: list[Step], in_loop: list[int]) -> None:
        for step in steps:
            sets.update(left.intersection(read_by(step)))
            if isinstance(step, ir.Set):
                sets[step.local] += 1
                in_loop.append(step.local)
            elif isinstance(step, ir.Loop):
                visit(step.body, inside := list[int]())
                left.update(inside)
            elif isinstance(step, ir.If | ir.Block):
                visit(step.body, in_loop)

    visit(function.body, [])
    return [local for local, times in sets.items() if times == 1]


def _changed(node: Any, kind: Any, change: Callable[[Any], object]) -> Any:
    if isinstance(node, list):
        return [_changed(step, kind, change) for step in node]
    if not isinstance(node, tuple):
        return node
    node = type(node)(*[_changed(part, kind, change) for part in node])
    return change(node) if isinstance(node, kind) else node


def _renumbered(function: Function) -> Function:
    """Most locals were made for attempts that came to nothing."""
    numbers = {local: local for local in range(function.parameters)}
    function.body = _changed(
        function.body,
        ir.Get | ir.Set,
        lambda one: one._replace(local=numbers.setdefault(one.local, len(numbers))),
    )
    function.locals = len(numbers)
    if function.locals > _MOST_LOCALS:
        raise TooLarge
    return function
