"""Turns a match into another that looks the same to one seat."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from random import Random

from scenarist.bots.guessing import guess
from scenarist.matches.match import Match, seat_number
from scenarist.runtime import views
from scenarist.runtime.compiled.memory import Slot
from scenarist.runtime.machine import Fault
from scenarist.support.diagnostics import UsageError
from scenarist.support.limits import MOST_SELECTIONS_LISTED

_MOST_GUESSES = 1000


def resample(match: Match, seat: str, seed: int) -> None:
    """Which guess is kept hangs only on the seed and on what the seat knows."""
    machine = match.machine
    if (
        views.times_told(machine, seat_number(match.game, seat)) is None
        and match.game.has_secrets is not False
    ):
        raise UsageError(
            "This file was compiled by a release that kept no track of who knows what. Compile it again."
        )
    truth, wanted, seeds = machine.snapshot(), _appearance(match, seat), Random(seed)
    for _ in range(_MOST_GUESSES):
        with suppress(Fault):
            guess(machine, seat, seeds.getrandbits(63))
            if _appearance(match, seat) == wanted:
                machine[Slot.DECISIONS] = 0
                return
        machine.restore(truth)
    raise UsageError(
        f"None of {_MOST_GUESSES:,} guesses at the secrets gives '{seat}' the view and options that it has. "
        "Lint tells where those hang on a secret. If that is meant, give the game a 'guess' that fits them."
    )


def _appearance(match: Match, seat: str) -> object:
    asked = match.question if match.question and match.question.seat == seat else None
    answers = Counter(islice(match.answers(), MOST_SELECTIONS_LISTED)) if asked else None
    return match.view(seat), match.result, asked, answers
