"""Gathers what a sheet shows: the game's map, and its rules in words."""

from dataclasses import dataclass

from scenarist.matches.match import Match
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.tables import About
from scenarist.runtime.compiled.written import written
from scenarist.table import sights
from scenarist.table.rules.book import book, with_goals
from scenarist.table.rules.parts import Section
from scenarist.table.scene.model import Scene
from scenarist.table.sheet.board import first_of, sample

# Set-ups that are compared, to learn what is left to chance or choice.
_SAMPLES = 4


@dataclass
class Contents:
    about: About
    # The title of the game that a scenario is for.
    base: str
    board: Scene
    board_varies: bool
    sections: list[Section]


def contents(game: Game, seed: int = 0) -> Contents:
    match = Match(game, seed, listeners=(), started=False)
    drafts, samples = [], []
    for match.seed in range(seed, seed + _SAMPLES):
        match.restart()
        drafts.append(sights.inspect(match, None, book))
        samples.append(sample(match, is_shown=match.seed == seed))
    board, board_varies = first_of(samples)
    for section in drafts[0]:
        section.varies = any(section not in others for others in drafts)
    sources = written(game)["sources"] if game.about.kind == "scenario" else []
    base = sources[0]["title"] if sources else ""
    return Contents(game.about, base, board, board_varies, with_goals(drafts[0], board.goals))
