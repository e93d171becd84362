"""Compiles a game with the bots that `--bot` names."""

import os
from functools import cache
from itertools import groupby

from scenarist.cli import output
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import Diagnostic

_MOST_NOTES = 5


def noted(game: Game) -> Game:
    """Tells what no longer applies of its bots' files."""
    _tell(game.notes)
    return game


@cache
def _tell(notes: tuple[Diagnostic, ...]) -> None:
    """Once, though a command may compile its game many times."""
    for note in notes[:_MOST_NOTES]:
        output.diagnostic(note)
    for file, rest in groupby(notes[_MOST_NOTES:], key=lambda note: note.place.file):
        lines = ", ".join(map(str, dict.fromkeys(note.place.line for note in rest)))
        output.say(f"It also plays without these lines of {os.path.basename(file)}: {lines}.", errors=True)
