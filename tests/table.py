"""Sessions for tests of the front ends."""

import random
from contextlib import suppress

from scenarist.bots.guessing import guess
from scenarist.bots.seats import bots_for
from scenarist.runtime.machine import Fault
from scenarist.table.session import Session

GAMES_WITH_SECRETS = (
    "castle-quest",
    "drakon",
    "classics/kuhn-poker",
    "wizard-kings/booty-raid",
    "wraith-king",
    "crystal-of-power",
)


def random_answer(session, seat, dice):
    parts = []
    while options := session.prompt(seat, parts).options:
        parts.append(dice.choice(options).answer)
    return parts


def played(game, decisions, seed=1, people=None, **settings):
    """A session in which people, by default in every seat, have made that many choices at random."""
    session = Session.start(game, people or game.seats, bots_for(game, ["random"]), seed, **settings)
    play_on(session, decisions, random.Random(seed))
    return session


def play_on(session, decisions, dice):
    for _ in range(decisions):
        if seat := session.waiting_for:
            session.choose(seat, random_answer(session, seat, dice))


def deal_anew(session, seat, seed):
    """Changes only what the seat cannot see. Gives whether any field has changed."""
    before, machine = session.view(None).fields, session._match.machine
    truth = machine.snapshot()
    # As in a search, a guess in which the rules fault is made again.
    for attempt in range(seed, seed + 20):
        with suppress(Fault):
            guess(machine, seat, attempt)
            break
        machine.restore(truth)
    return session.view(None).fields != before


def twins(game, moments=(0, 3, 12, 40), seed=1):
    """Yields (seat, look), where `look(front_end)` gives `front_end(session)` before and after a new deal.

    It gives (changed, before, after), so that a test can require that some deal changed something.
    """
    session, dice, made = played(game, 0, seed), random.Random(seed), 0
    for moment in moments:
        play_on(session, moment - made, dice)
        made = moment
        for seat in game.seats if session.waiting_for else []:

            def look(front_end, seat=seat, moment=moment):
                kept, before = session._match.snapshot(), front_end(session)
                try:
                    return deal_anew(session, seat, moment), before, front_end(session)
                finally:
                    session._match.restore(kept)

            yield seat, look
