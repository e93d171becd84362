"""How a game ended."""

from dataclasses import dataclass

from scenarist.runtime.compiled.game import Game


@dataclass(frozen=True)
class Result:
    outcome: str
    label: str
    grade: str | None
    winners: list[str]
    sides: list[str]


def result_of(game: Game, ending: int, winners: int) -> Result:
    how = game.endings[ending - 1]
    sides = [side for number, side in enumerate(game.sides, 1) if winners >> number & 1]
    return Result(how.outcome, how.label, how.grade, game.winners(winners), sides)
