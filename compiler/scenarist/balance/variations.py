"""One game with different values of some options, compiled once where the values allow it.

In a shared build, those options and the constants made from them are read-only cells. Each value is still
checked as if it were compiled alone, which is quick. It borrows a build only if that has the same code.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scenarist import pipeline
from scenarist.analysis.sharing import joins
from scenarist.codegen.restocking import restocked
from scenarist.front.link.setup import Setup
from scenarist.front.sources import Files
from scenarist.language.likeness import has_same_code
from scenarist.language.program import Program
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.records import reader
from scenarist.runtime.compiled.tables import AboutOption, OptionValue
from scenarist.support.diagnostics import ScenarioError
from scenarist.support.garbage import without_collecting
from scenarist.support.nesting import with_room


class _Build(NamedTuple):
    program: Program
    joins: object
    game: Game


class Variations:
    def __init__(self, path: Path, setup: Setup, names: Iterable[str]) -> None:
        self._path, self._setup, self._names = path, setup, tuple(sorted(names))
        self._files = Files()
        self._builds: list[_Build] = []
        self._games: dict[Setup, Game] = {}

    def set_up(self, values: Mapping[str, OptionValue]) -> Setup:
        return self._setup.joined(Setup(tuple((name, str(value)) for name, value in values.items())))

    def game(self, values: Mapping[str, OptionValue]) -> Game:
        """It is for playing out: it cannot say `why`, and its tally may count rules that cannot apply."""
        setup = self.set_up(values)
        if setup not in self._games:
            with without_collecting():
                self._games[setup] = with_room(lambda: self._shared(setup)) or pipeline.load(
                    self._path, setup
                )
        return self._games[setup]

    def _shared(self, setup: Setup) -> Game | None:
        alone = pipeline.checked(self._path, self._files, setup)
        # How the changes of sides who act at once are joined depends on what is constant.
        joining = joins(alone)
        try:
            program = pipeline.checked(self._path, self._files, setup, self._names)
            for build in self._builds:
                is_alike = build.joins == joining and has_same_code(build.program, program)
                if is_alike and (game := restocked(build.game, build.program, program)):
                    options = reader(Mapping[str, AboutOption])(program.about["options"])
                    return replace(game, about=game.about._replace(options=options), formulas=None)
            if joins(program) != joining:
                return None
            game = pipeline.load(self._path, setup, varied=self._names)
        except ScenarioError:
            # Something needs the option to be a constant, or is too large over its whole range.
            return None
        self._builds.append(_Build(program, joining, game))
        return game
