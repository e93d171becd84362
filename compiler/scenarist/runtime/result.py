"""How a game ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scenarist.runtime.compiled.game import Game


@dataclass(frozen=True)
class Result:
    outcome: str
    label: str
    grade: str | None
    winners: list[str]
    sides: list[str]
    # By side; empty if the game gives none.
    scores: dict[str, int] = field(default_factory=dict)


def result_of(game: Game, ending: int, winners: int, scores: Sequence[int] = ()) -> Result:
    how = game.endings[ending - 1]
    sides = [side for number, side in enumerate(game.sides, 1) if winners >> number & 1]
    by_side = dict(zip(game.sides, scores, strict=False))
    return Result(how.outcome, how.label, how.grade, game.winners(winners), sides, by_side)
