"""Plays whole games between bots, with the log off."""

from collections.abc import Callable, Mapping

from scenarist.compiled.game import Game
from scenarist.compiled.memory import Slot
from scenarist.play.bots import Bot, take_seats
from scenarist.play.machine import Machine


class Playouts:
    def __init__(
        self, game: Game, engine: str, bots: Mapping[str, Bot], max_decisions: int | None = None
    ) -> None:
        self.machine = Machine(game, engine)
        self.machine[Slot.STOP_AT] = game.data["decision_limit"] if max_decisions is None else max_decisions
        take_seats(self.machine, bots)

    def play(
        self, seed: int, first: int, games: int, results: int, stopped: Callable[[], bool] = bool
    ) -> int:
        """Writes `ending << 32 | winners` for each game, from the address `results` on.

        Gives how many it played, which is fewer only if a search found that it was `stopped`. After a
        `Fault`, the slot PLAYED says how many came before it.
        """
        self.machine.run("playouts", seed, first, games, results)
        return games
