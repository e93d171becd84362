"""Every bundled game can be followed with no rulebook: it tells what changes, and nothing reads as code."""

import random
import re
from functools import cache

import pytest
from catalogue import BUNDLED, case, label
from scratch import game_file
from telling import Watcher, drawn_fields

from scenarist import pipeline
from scenarist.bots.seats import RANDOM
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.language import tree as m
from scenarist.matches.match import Match
from scenarist.passes.fold import fold
from scenarist.rulebook.prose import Prose
from scenarist.runtime.narration import ending_lines

GAMES = [path for path in BUNDLED.values() if sources.first_line(path)[0] != "module"]
QUICK = ("wraith-king", "drakon", "examples/deck-builder", "classics/breakthrough")
each_game = pytest.mark.parametrize(
    "path",
    [
        case(path) if label(path) in QUICK else pytest.param(path, id=label(path), marks=pytest.mark.full)
        for path in GAMES
    ],
)
# Nobody is ever asked in these.
AUTOMATIC = ("kings_orders",)
CODE = re.compile(
    r"_|[<>=]|\w\(|\(the |\bthe (actor|to|from)\b|^(After|Before|During) |\b(if|and) (no|in) \w+(:| and)"
)


@cache
def checked(path):
    return pipeline.checked(path, sources.Files(), Setup())[1]


def untold(path, decisions):
    game, dice = pipeline.load(path), random.Random(1)
    match = Match(game, 1, listeners=game.seats)
    watcher, found = Watcher(match, game.seats[0], drawn_fields(checked(path))), []
    while match.question and match.decisions < decisions:
        match.choose_by_bot(RANDOM if dice.random() < 0.15 else None)
        found += watcher.untold()
    return found


@each_game
def test_every_change_that_a_seat_sees_is_told(path):
    assert untold(path, 220) == []


@pytest.mark.parametrize(("line", "count"), [("nothing", 1), ('log "{blue} loses a coin."', 0)])
def test_a_silent_change_is_found(tmp_path, line, count):
    body = f"""
    field Side.coins: 0..9 = 5
    look of side in Side: figure "Coins": side.coins
    procedure play:
      if red agrees to "wait": nothing
      blue.coins -= 1
      {line}
      draw "over"
    """
    assert len(untold(game_file(tmp_path, body), 1)) == count


@each_game
def test_no_ending_reads_as_code(path):
    unlabelled = [ending | {"label": ""} for ending in Prose(fold(checked(path))).victory()]
    assert [line for line in ending_lines(unlabelled) if CODE.search(line)] == []


@each_game
def test_no_prompt_is_a_bare_name(path):
    """A window or a choice of several has an `ask`. Any other choice asks in the words of its `saying`."""
    program = fold(checked(path))
    parts = m.walk(*(part for whole in program.definitions.values() for part in m.children(whole)))
    bare = {window.name for window in program.windows} | {
        part.variable.name
        for part in parts
        if isinstance(part, m.Ask)
        and part.variable.name != "agreement"
        and (isinstance(part.options, m.Several) or part.saying.span == part.span)
    }
    assert bare - {one.on for one in program.explanations if one.key == "ask"} - set(AUTOMATIC) == set()
