"""Plays whole games between bots, with the log off."""

from collections.abc import Callable, Mapping

from scenarist.bots.mcts import Searcher, Stopped
from scenarist.bots.seats import Bot, seat_number, take_seats
from scenarist.runtime.compiled.game import Game, game_seed
from scenarist.runtime.compiled.memory import Slot
from scenarist.runtime.machine import Machine
from scenarist.runtime.views import player_of


class Playouts:
    def __init__(
        self, game: Game, engine: str, bots: Mapping[str, Bot], max_decisions: int | None = None
    ) -> None:
        self.machine = Machine(game, engine)
        self.machine[Slot.STOP_AT] = game.data["decision_limit"] if max_decisions is None else max_decisions
        take_seats(self.machine, bots)
        self._searching = {seat_number(game, seat): bot for seat, bot in bots.items() if bot.kind == "mcts"}
        self._searcher = Searcher(game, engine) if self._searching else None

    def play(
        self, seed: int, first: int, games: int, results: int, stopped: Callable[[], bool] = bool
    ) -> int:
        """Writes `ending << 32 | winners` for each game, from the address `results` on.

        Gives how many it played, which is fewer only if a search found that it was `stopped`. After a
        `Fault`, the slot PLAYED says how many came before it.
        """
        machine = self.machine
        if self._searcher is None:
            machine.run("playouts", seed, first, games, results)
            return games
        for number in range(games):
            machine[Slot.PLAYED] = number
            machine.run("start", game_seed(seed, first + number))
            while machine[Slot.WAITING] and machine[Slot.DECISIONS] < machine[Slot.STOP_AT]:
                bot = self._searching[player_of(machine, machine[Slot.CHOOSER])]
                try:
                    machine[Slot.REPLY] = self._searcher.reply(machine, bot, stopped)
                except Stopped:
                    return number
                machine.run("resume")
            machine[results + 8 * number] = machine[Slot.ENDING] << 32 | machine[Slot.WINNERS]
            machine[Slot.PLAYED_DECISIONS] += machine[Slot.DECISIONS]
            machine.inspect("tally")
        return games
