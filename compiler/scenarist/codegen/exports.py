"""The functions that the host calls. Each takes the address of a free frame first."""

from collections.abc import Callable
from functools import partial

from scenarist.codegen import (
    answers,
    chance,
    counting,
    filling,
    invoking,
    looks,
    previews,
    scoring,
    secrets,
    storage,
    text,
    windows,
)
from scenarist.codegen.bots import census, probing, redealing, tree_search, weighing
from scenarist.codegen.emitter import Emitter, Unit, append
from scenarist.codegen.knowing import minds
from scenarist.codegen.knowing import steps as knowing
from scenarist.language.program import Test
from scenarist.language.tree import Problem, Routine
from scenarist.language.types import Ref
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import KNOWLEDGE, REWINDING, STATE, Slot, Tag
from scenarist.support.limits import MOST_ROUNDS, MOST_ROUNDS_CHECKED

_NO_ENDING = Problem(
    "no-ending", "'play' has finished, but the game has no ending.", "Add a victory for this case."
)


def declare(unit: Unit) -> dict[str, int]:
    wanted: dict[str, tuple[int, Callable[[Emitter], None]]] = {"describe": (3, _describe)}
    if unit.checking:
        wanted = {"begin": (1, lambda code: _set_up(code, code.parameters[0]))}
        wanted |= {
            f"run {n}": (0, partial(_check, routine)) for n, routine in enumerate(unit.program.checked)
        }
    elif unit.testing:
        wanted |= {f"test {n}": (1, partial(_test, test)) for n, test in enumerate(unit.program.tests)}
    elif unit.program.play is not None:
        wanted |= {"start": (1, _start), "resume": (0, _resume), "playouts": (4, _playouts)}
        wanted |= {"view": (1, _view), "look": (1, looks.export), "parameter": (3, _parameter)}
        wanted |= {"guess": (2, redealing.guess), "search": (3, tree_search.simulate)}
        wanted |= {"conclude": (1, tree_search.conclude), "answers": (3, answers.export)}
        # Selections of several things are left for the host to count.
        wanted |= {} if unit.layout.picks else {"count": (3, census.count)}
        wanted |= {"fill": (1, filling.export)} if filling.tables(unit) else {}
        wanted |= {"tally": (0, counting.close_game)}
    return {
        name: unit.function(name, name, count, partial(_afresh, build))
        for name, (count, build) in wanted.items()
    }


def _afresh(build: Callable[[Emitter], None], code: Emitter) -> None:
    """A fault may have cut short some steps that were adding up doubt, or the points of a plan."""
    if code.layout.minds:
        code.store(minds.heed(code), 0)
    weighing.stop_trying(code)
    build(code)


def _set_up(code: Emitter, seed: Value) -> None:
    layout = code.layout

    def restore(start: int, end: int) -> None:
        code.copy(start, storage.starting(code, start), end - start)

    if (mind := layout.minds) is None:
        restore(STATE, layout.world_end)
    else:
        restore(STATE, mind.start)
        restore(mind.end, layout.world_end)
        with code.when(wanted := code.local(KNOWLEDGE if code.unit.testing else ir.load(Slot.FOLLOW))):
            restore(mind.start, mind.end)
            code.store(mind.following, wanted)
    code.store(Slot.VIEWER, 0)
    code.store(Slot.WORK, 0)
    code.store(layout.this_game, ir.unary("mix", seed))
    chance.seed_streams(code, seed)


def _root(code: Emitter) -> None:
    play = code.unit.program.play
    assert play is not None
    invoking.invoke(code, play, [], None)
    code.fault_if(1, _NO_ENDING, play.span)


def _play(code: Emitter) -> None:
    with minds.following(code):
        knowing.take_up_play(code)
    code.helper(_root)
    with minds.following(code):
        code.store(minds.heed(code), 0)
    code.store(Slot.UNWINDING, 0)
    scoring.close(code)
    probing.at_end(code)


def _start(code: Emitter) -> None:
    """(seed) plays from the beginning to the first pause or the end."""
    _set_up(code, code.parameters[0])
    _play(code)


def _resume(code: Emitter) -> None:
    code.store(Slot.UNWINDING, REWINDING)
    _play(code)


def _playouts(code: Emitter) -> None:
    """(seed, first game, number of games, results) writes each game's ending and winners.

    Where records are wanted, it stops after an unfinished game, so that the host can set its tally apart.
    """
    seed, first, games, results = code.parameters
    base = code.local(ir.unary("mix", seed))
    with code.below(games, rounds=1) as game:
        code.store(Slot.PLAYED, game)
        _set_up(
            code, code.local(ir.op(">>", ir.unary("mix", ir.op("xor", base, ir.op("+", first, game))), 11))
        )
        _play(code)
        code.store(
            ir.at(results, game, 8), ir.op("or", ir.op("<<", ir.load(Slot.ENDING), 32), ir.load(Slot.WINNERS))
        )
        code.bump(Slot.PLAYED_DECISIONS, ir.load(Slot.DECISIONS))
        counting.close_game(code)
        with code.when(ir.negated(ir.load(Slot.ENDING))), code.when(counting.next_record(code)):
            code.emit(ir.Return(0))


def _view(code: Emitter) -> None:
    """(seat) turns the world into the one that the seat sees, and logs its display and hidden cells."""
    (seat,), layout = code.parameters, code.layout
    private = code.local(ir.either(seat, ir.load(ir.at(layout.views, seat, 8)), 0))
    with code.when(private):
        code.copy(layout.world, private, layout.world_end - layout.world)
    if (display := code.unit.program.display) is not None:
        code.store(Slot.VIEWER, seat)
        code.log(Tag.BOARD, seat)
        invoking.invoke(code, display, [], None)
        code.store(Slot.VIEWER, 0)
    secrets.list_hidden(code, seat)
    with code.when(seat):
        knowing.log_news(code, seat)


def _describe(code: Emitter) -> None:
    """(tag, value, viewer) logs a line that names the value, or says the action."""
    tag, value, viewer = code.parameters
    code.store(Slot.VIEWER, viewer)
    code.log(Tag.LINE, viewer)
    with code.block() as done:
        previews.action(code, tag, value, done)
        for table in code.unit.program.describers:
            with code.scope(), code.when(ir.op("==", tag, code.unit.tag(Ref(table)))):
                text.figure(code, Ref(table), value, table.span)
                code.emit(ir.Break(done))
        code.helper(append, tag, value)
    code.store(Slot.VIEWER, 0)


def _parameter(code: Emitter) -> None:
    """(action, place, list) lists a parameter's options, given the earlier ones in ARGUMENTS."""
    number, wanted, listing = code.parameters
    code.store(Slot.LISTING, listing)
    code.store(listing, 0)
    for action in code.for_action(number, code.unit.offered):
        for place in range(len(action.routine.parameters)):
            with code.scope(), code.when(ir.op("==", wanted, place)):
                earlier = [windows.argument(code, action, before) for before in range(place)]
                windows.search(code, action, place, windows.LIST, earlier)


def _test(test: Test, code: Emitter) -> None:
    _set_up(code, code.parameters[0])
    invoking.invoke(code, test.routine, [], None)


def _check(routine: Routine, code: Emitter) -> None:
    """Runs a check, or a set-up for checks, on the game as it stands."""
    code.store(Slot.FUEL, MOST_ROUNDS - MOST_ROUNDS_CHECKED)
    invoking.invoke(code, routine, [], None)
