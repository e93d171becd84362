"""Plays whole games between bots."""

from collections.abc import Callable, Mapping
from functools import cached_property

from scenarist.bots.mcts import Searcher
from scenarist.bots.seats import Bot, seat_number, take_seats
from scenarist.runtime.compiled.game import Game, game_seed
from scenarist.runtime.compiled.memory import BY_BOT, KNOWLEDGE, Slot
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.views import player_of

# A game that is logged stops this often, so that the log never fills.
DECISIONS_BETWEEN_STOPS = 50


class Playouts:
    """The log is off, unless the games are `logged`: then a spectator's is written, and thrown away."""

    def __init__(
        self,
        game: Game,
        engine: str,
        bots: Mapping[str, Bot],
        max_decisions: int | None = None,
        logged: bool = False,
    ) -> None:
        self.machine, self._engine, self._logged = Machine(game, engine), engine, logged
        self.seat(bots, max_decisions)

    def seat(self, bots: Mapping[str, Bot], max_decisions: int | None = None) -> None:
        game = self.machine.game
        self.machine[Slot.STOP_AT] = game.decision_limit if max_decisions is None else max_decisions
        self.machine[Slot.LISTENERS] = self._logged
        take_seats(self.machine, bots)
        self._searching = {seat_number(game, seat): bot for seat, bot in bots.items() if bot.kind == "mcts"}
        self.machine[Slot.FOLLOW] = KNOWLEDGE * bool(self._searching)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.machine.game, self._engine)

    def play(
        self, seed: int, first: int, games: int, results: int, stopped: Callable[[], bool] = bool
    ) -> None:
        """Writes `ending << 32 | winners` for each game, from the address `results` on.

        After a `Fault`, the slot PLAYED says how many came before it. A search may raise `Stopped`.
        """
        machine = self.machine
        try:
            self._play(seed, first, games, results, stopped)
        except Fault as fault:
            if fault.diagnostic.code != "peeking" or machine[Slot.FOLLOW]:
                raise
            # Knowledge changes no game and takes time, so it is followed only once a strategy has needed it.
            machine[Slot.FOLLOW], done = KNOWLEDGE, machine[Slot.PLAYED]
            try:
                self._play(seed, first + done, games - done, results + 8 * done, stopped)
            finally:
                machine[Slot.PLAYED] += done

    def _play(self, seed: int, first: int, games: int, results: int, stopped: Callable[[], bool]) -> None:
        machine = self.machine
        if not self.is_hosted:
            machine.run("playouts", seed, first, games, results)
            return
        for number in range(games):
            machine[Slot.PLAYED] = number
            self._host(game_seed(seed, first + number), stopped)
            machine[results + 8 * number] = machine[Slot.ENDING] << 32 | machine[Slot.WINNERS]
            machine[Slot.PLAYED_DECISIONS] += machine[Slot.DECISIONS]
            machine.inspect("tally")

    @property
    def is_hosted(self) -> bool:
        """Whether the engine comes back to the host in the middle of a game."""
        return self._logged or bool(self._searching)

    def _host(self, seed: int, stopped: Callable[[], bool]) -> None:
        machine, limit = self.machine, self.machine[Slot.STOP_AT]
        stride = DECISIONS_BETWEEN_STOPS if self._logged else limit
        try:
            machine[Slot.LOG_END], machine[Slot.STOP_AT] = machine.layout.log, min(limit, stride)
            machine.run("start", seed)
            machine.drop_log()
            while machine[Slot.WAITING] and machine[Slot.DECISIONS] < limit:
                bot = self._searching.get(player_of(machine, machine[Slot.CHOOSER]))
                machine[Slot.REPLY] = self._searcher.reply(machine, bot, stopped) if bot else BY_BOT
                machine[Slot.STOP_AT] = min(limit, machine[Slot.DECISIONS] + stride)
                machine.run("resume")
                machine.drop_log()
        finally:
            machine[Slot.STOP_AT] = limit
