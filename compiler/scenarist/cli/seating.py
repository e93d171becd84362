"""Compiles a game with the bots that `--bot` names."""

from collections.abc import Iterable
from functools import cache

from scenarist.cli import output
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import Diagnostic

_MOST_NOTES = 5


def noted(game: Game) -> Game:
    """Tells what no longer applies of its bots' files."""
    _tell(game.notes)
    return game


@cache
def _tell(notes: Iterable[Diagnostic]) -> None:
    """Once, though a command may compile its game many times."""
    by_reason = {note.message: note for note in reversed([*notes])}
    told = [*reversed(by_reason.values())][:_MOST_NOTES]
    for note in told:
        output.diagnostic(note)
    if more := len([*notes]) - len(told):
        output.say(f"{output.plural(more, 'more line')} of the bots' files no longer apply.", errors=True)
