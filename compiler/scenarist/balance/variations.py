"""One game with different values of some options, compiled once where the values allow it.

In a shared build, those options and the constants made from them are read-only cells. Unless they are plain
figures, each value is still checked as if it were compiled alone, and borrows only a build with its own code.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scenarist import pipeline
from scenarist.analysis.sharing import joins
from scenarist.balance.plain_uses import are_plain_figures
from scenarist.codegen.restocking import restocked
from scenarist.front.link.setup import Setup
from scenarist.front.sources import Files
from scenarist.language.likeness import has_same_code
from scenarist.language.program import Mode, Program
from scenarist.passes.fold import fold
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.records import reader
from scenarist.runtime.compiled.tables import AboutOption, OptionValue
from scenarist.support.diagnostics import ScenarioError
from scenarist.support.garbage import without_collecting
from scenarist.support.nesting import with_room

Values = Mapping[str, OptionValue]


class _Build(NamedTuple):
    program: Program
    joins: object
    game: Game
    serves_all: bool


class Variations:
    def __init__(self, path: Path, setup: Setup, names: Iterable[str], knows: bool = False) -> None:
        self._knows = knows
        self._path, self._setup, self._names = path, setup, tuple(sorted(names))
        self._files = Files()
        self._builds: list[_Build] = []
        self._games: dict[Setup, Game] = {}

    def set_up(self, values: Values) -> Setup:
        return self._setup.joined(Setup(tuple((name, str(value)) for name, value in values.items())))

    def game(self, values: Values) -> Game:
        """It is for playing out: it cannot say `why`, and its tally may count rules that cannot apply."""
        setup = self.set_up(values)
        if setup not in self._games:
            with without_collecting():
                shared = self._unchecked(values) or with_room(lambda: self._checked(setup))
                self._games[setup] = shared or pipeline.load(self._path, setup, knows=self._knows)
        return self._games[setup]

    def _unchecked(self, values: Values) -> Game | None:
        if values.keys() != set(self._names) or not self._builds or not self._builds[0].serves_all:
            return None
        program, _, game, _ = self._builds[0]
        fields = [replace(f, start=values[f.name]) if f in program.varying else f for f in program.fields]
        options = {
            name: one._replace(value=values.get(name, one.value)) for name, one in game.about.options.items()
        }
        return restocked(replace(game, about=game.about._replace(options=options)), program, fields)

    def _checked(self, setup: Setup) -> Game | None:
        # How the changes of sides who act at once are joined depends on what is constant.
        joining = joins(fold(pipeline.checked(self._path, self._files, setup)[1]))
        try:
            linked, program = pipeline.checked(self._path, self._files, setup, varied=self._names)
            for build in self._builds:
                if build.joins == joining and has_same_code(build.program, program):
                    options = reader(Mapping[str, AboutOption])(program.about["options"])
                    game = replace(build.game, about=build.game.about._replace(options=options))
                    if found := restocked(game, build.program, program.fields):
                        return found
            if joins(fold(program)) != joining:
                return None
            game = pipeline.lowered(self._path, linked, program, Mode(knows=self._knows), explained=False)
        except ScenarioError:
            # Something needs the option to be a constant, or is too large over its whole range.
            return None
        self._builds.append(_Build(program, joining, game, are_plain_figures(linked, program)))
        return game
