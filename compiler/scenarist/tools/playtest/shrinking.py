"""Turns a game that faulted into a short record that shows the same fault."""

from dataclasses import dataclass

from scenarist.bots.seats import RANDOM, STRATEGY, seat_number
from scenarist.matches.match import Match
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import QUEUE_ENTRIES, Slot
from scenarist.runtime.compiled.probe import Probe
from scenarist.runtime.machine import Fault
from scenarist.support.diagnostics import Diagnostic, UsageError
from scenarist.table import saves
from scenarist.table.saves import Decision
from scenarist.tools.playtest.explorer import Mishap

# How many decisions may be played again in the search for a shorter game.
_EFFORT = 12_000
_DECISIONS_BETWEEN_LOGS = 50
_SPARE_ROLLS = [0] * 20


@dataclass(frozen=True)
class Example:
    save: str
    decisions: int
    # What the saved game stops on. None if the fault comes only as a bot weighs the next decision.
    fault: Diagnostic | None


def example(game: Game, probe: Probe, mishap: Mishap, engine: str = "wasm") -> Example | None:
    """None if a saved game cannot get as far as the fault."""
    match = Match(game, mishap.course.seed, engine, started=False)
    if not _is_same(_played_again(match, probe, mishap), mishap.fault):
        return None
    first, decisions = saves.record_of(match)
    if max(len(rolls) for rolls in [first, *(decision["rolls"] for decision in decisions)]) > QUEUE_ENTRIES:
        return None
    replayer = _Replayer(match, first)
    fault = replayer.play(decisions)
    if _is_same(fault, mishap.fault):
        decisions = _shortened(replayer, decisions, mishap.fault)
        fault = replayer.play(decisions)
    elif fault is not None:
        return None
    return Example(saves.saved(match), match.decisions, fault)


def _is_same(one: Diagnostic | None, other: Diagnostic) -> bool:
    return one is not None and (one.code, one.place) == (other.code, other.place)


def _played_again(match: Match, probe: Probe, mishap: Mishap) -> Diagnostic | None:
    machine = match.machine
    try:
        match.restart()
        for leg in mishap.course.legs:
            leg.begin(machine, probe)
            for seat in match.bots:
                match.bots[seat] = STRATEGY if leg.advised >> seat_number(match.game, seat) & 1 else RANDOM
            while machine[Slot.WAITING] and match.decisions < leg.until:
                machine[Slot.STOP_AT] = min(leg.until, match.decisions + _DECISIONS_BETWEEN_LOGS)
                match.choose_by_bot()
    except Fault as fault:
        return fault.diagnostic
    finally:
        machine[Slot.STOP_AT] = 0
    return None


class _Replayer:
    def __init__(self, match: Match, first: list[int]) -> None:
        self._match, self._first = match, first
        self.effort = 0
        self.taken: list[Decision] = []

    def play(self, decisions: list[Decision]) -> Diagnostic | None:
        """Takes those of the decisions that fit, and gives the fault that they lead to."""
        match, self.taken = self._match, []
        try:
            match.restart(self._first)
            for decision in decisions:
                self.effort += 1
                if (asked := match.question) is None:
                    break
                if (asked.seat, asked.name) == (decision["seat"], decision["choice"]):
                    self._take(decision)
        except Fault as fault:
            return fault.diagnostic
        return None

    def _take(self, decision: Decision) -> None:
        self.taken.append(decision)
        try:
            rolls = [*decision["rolls"], *_SPARE_ROLLS][:QUEUE_ENTRIES]
            self._match.choose(*decision["answer"], outcomes=rolls)
        except UsageError:
            self.taken.pop()


def _shortened(replayer: _Replayer, decisions: list[Decision], fault: Diagnostic) -> list[Decision]:
    """Leaves out ever smaller runs of decisions, for as long as the fault stays."""
    run = len(decisions)
    while run and replayer.effort < _EFFORT:
        start = 0
        while start < len(decisions) and replayer.effort < _EFFORT:
            if _is_same(replayer.play(decisions[:start] + decisions[start + run :]), fault):
                decisions = replayer.taken
            else:
                start += run if run > 4 else 1
        run = run // 2 if run > 8 else run - 1
    return decisions
