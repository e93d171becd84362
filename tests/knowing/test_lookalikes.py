"""Two games that look the same to a seat must tell it the same, and its guesses must fit what it has seen."""

from collections import Counter

import pytest
from lookalikes import Broken, Lookalikes
from stories import DECK, STOCK, Writer

from scenarist import pipeline
from scenarist.analysis.flows import Flows
from scenarist.codegen.bots import redrawing
from scenarist.codegen.knowing import bags, cells, piles
from scenarist.matches.match import Match
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.memory import WATCH

STORIES = 16


def wrong_cards(fields):
    hands = (card for hand in fields["Side.hand"].values() for card in hand)
    cards = Counter([*fields["deck"], *fields["stock"], *fields["pile"], *hands])
    return [cards] * (cards != Counter(DECK + STOCK))


def other_builds(path, game):
    forgetful = pipeline.load(path, knows=False)
    return [Match(forgetful, started=False, follow=0), Match(game, started=False, follow=0)]


def try_stories(folder, seed, only_cards=False, stories=STORIES, compares_builds=True):
    writer, path = Writer(seed, only_cards), folder / f"secrets{seed}.scn"
    path.write_text(writer.game(stories), encoding="utf-8")
    trial = Lookalikes(game := pipeline.load(path), seed)
    others = other_builds(path, game) if compares_builds else []
    for number, story in enumerate(writer.stories):
        try:
            games = trial.families(30, 2, 14, (number,))
            trial.check(games, 24, wrong_cards if only_cards else None)
            for other in others:
                trial.replay(games[0], other)
        except Broken as problem:
            problem.add_note("\n".join(story))
            raise
    if compares_builds:
        trial.replay(games[0], Match(game, engine="python", started=False, follow=WATCH))
    return trial.seen


def cases(quick, full):
    return [*quick, *(pytest.param(one, marks=pytest.mark.full) for one in full)]


@pytest.mark.parametrize("seed", cases([0], range(1, 4)))
def test_generated_games_keep_their_secrets(tmp_path, seed, full):
    seen = try_stories(tmp_path, seed, stories=STORIES if full else 8)
    assert min(seen[what] for what in ("views", "secrets", "choices")) > 80, seen


@pytest.mark.parametrize("seed", cases([1], [2]))
def test_a_guess_holds_the_cards_that_are_out_of_sight(tmp_path, seed, full):
    seen = try_stories(tmp_path, seed, only_cards=True, stories=STORIES if full else 4, compares_builds=False)
    assert seen["secrets"] > 30, seen


# How many decisions are played, and how many simulations the search makes.
BUNDLED = {
    "classics/kuhn-poker": (4, 30),
    "classics/leduc-poker": (8, 30),
    "examples/deduction": (12, 8),
    "examples/deck-builder": (30, 4),
    "castle-quest": (30, 2),
    "drakon": (20, 0),
    "crystal-of-power": (10, 0),
    "wraith-king": (40, 0),
    "wizard-kings/booty-raid": (40, 0),
}


@pytest.mark.parametrize("target", cases([*BUNDLED][:2], [*BUNDLED][2:]))
def test_bundled_games_keep_their_secrets(target):
    (decisions, simulations), game = BUNDLED[target], pipeline.load(target)
    trial = Lookalikes(game, 0, simulations)
    games = trial.families(decisions, 1, 24)
    trial.check(games, 16)
    trial.replay(games[0], Match(game, started=False, follow=0))
    assert trial.seen["secrets"], trial.seen


def _nothing(*_):
    return 0


PLANTED = {
    "a veil blurs nothing": (cells, "blur", _nothing),
    "a veil falls only over writes": (Flows, "hides_a_change", lambda _, veil: bool(veil.cells)),
    "a shuffle is followed": (piles, "shuffle", _nothing),
    "a local name keeps the truth": (redrawing, "on_resuming", lambda *_: ir.If(0, [])),
    "a card that is seen stays in its bag": (bags, "withdraw", _nothing),
}


@pytest.mark.full
@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found(fault, tmp_path, monkeypatch):
    monkeypatch.setattr(*PLANTED[fault])
    with pytest.raises(Broken):
        for seed in range(4):
            try_stories(tmp_path, seed, only_cards="bag" in fault, compares_builds=False)
