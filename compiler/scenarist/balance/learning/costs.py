"""What games cost, in instructions. A clock would give another bot on each machine; a count does not."""

from collections.abc import Sequence

from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.bouts import Bout, BoutPlayer, Contest, Outcome
from scenarist.balance.learning.rewards import Ledger

GAMES_COUNTED = 10
_GAMES_BETWEEN_COUNTS = 1000


class Meter:
    """Counting slows an engine, so it counts a few games, and takes the rest to cost as much a decision."""

    def __init__(self, arena: Arena, warming: Sequence[Bout]) -> None:
        self._arena, self._player = arena, BoutPlayer(Contest(arena.game, 0, "counted", {}, None))
        self.a_game = self._a_decision = 1
        self.spent = self._due = 0
        # The first games fill the engine's tables.
        self.count(warming)

    def count(self, bouts: Sequence[Bout]) -> None:
        few = [bout._replace(games=1) for bout in bouts[:: max(1, len(bouts) // GAMES_COUNTED)]]
        before = self._player.instructions
        decisions = int(Ledger(self._arena, *self._player.play(few)).decisions.sum())
        taken = self._player.instructions - before
        self.a_game, self._a_decision = max(1, taken // len(few)), taken // (decisions + len(few))

    def add(self, ledger: Ledger) -> None:
        self.spent += self._a_decision * (int(ledger.decisions.sum()) + len(ledger.decisions))

    def follow(self, bouts: Sequence[Bout], outcomes: Sequence[Outcome]) -> None:
        """Adds any games that have been played, and counts again from time to time."""
        if not bouts or any(bot.kind == "mcts" for bout in bouts for bot in bout.bots.values()):
            return
        self._due -= sum(bout.games for bout in bouts)
        if self._due <= 0 and bouts[0].surveyed is None:
            each = range(-(-GAMES_COUNTED // len(bouts)))
            self.count([bout._replace(first=bout.first + later) for bout in bouts for later in each])
            self._due = _GAMES_BETWEEN_COUNTS
        self.add(Ledger(self._arena, *outcomes))
