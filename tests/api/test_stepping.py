"""The quick way through `options` and `apply` agrees with the one that takes a part at a time."""

import pickle
import random

import pytest
from scratch import command, game_file

import scenarist

GAMES = [
    "classics/breakthrough",
    "classics/pig",
    "classics/kuhn-poker",
    "examples/deck-builder",
    "examples/deduction",
    "castle-quest",
]


def by_parts(state, *parts):
    following = state.next_parts(*parts)
    if "no more" in following or "no more" in parts:
        raise NotImplementedError
    return [whole for part in following for whole in by_parts(state, *parts, part)] if following else [parts]


def walk_together(game, steps):
    quick, slow, dice, compared = game.start(3), game.start(3), random.Random(1), 0
    while quick.result is None and quick.decisions < steps:
        try:
            expected = by_parts(slow)
        except (NotImplementedError, RecursionError):
            answer = slow.suggest("random")
        else:
            assert quick.options() == expected
            answer, compared = dice.choice(expected), compared + 1
        quick.apply(answer)
        slow.apply(*answer) if answer[1:] else slow.apply(list(answer))
        assert (quick.seat, quick.question, quick.result) == (slow.seat, slow.question, slow.result)
    assert compared
    assert [quick.view(seat) for seat in (None, *game.seats)] == [
        slow.view(one) for one in (None, *game.seats)
    ]


@pytest.mark.parametrize("target", GAMES)
def test_listed_answers_play_the_same_game(target):
    walk_together(scenarist.load(target), 30)


def test_a_compiled_file_lists_its_answers_too(tmp_path):
    assert command("compile", "classics/breakthrough", "-o", tmp_path / "game.json").returncode == 0
    walk_together(scenarist.load(tmp_path / "game.json"), 6)


def test_clones_take_turns_on_the_engine():
    first = scenarist.load("classics/tic-tac-toe").start(1)
    options = first.options()
    second, third = first.clone(), pickle.loads(pickle.dumps(first))
    for state, option in zip((first, second, third), options, strict=False):
        state.apply(option)
    for state, option in zip((first, second, third), options, strict=False):
        assert state.options() == [other for other in options if other != option]


def test_changing_the_list_of_options_changes_no_state():
    state = scenarist.load("classics/tic-tac-toe").start(1)
    state.options().clear()
    assert len(state.options()) == 9


MANY = """
    window main
    var total: 0..100
    action pick(a in 1..{most}, b in 1..{each}, c = a + b) during main:
      log "picked {{c}}"
      total = 100 / (a - 2) / 200 + 1
    procedure play:
      repeat 2: offer main to red or pass
      draw "over"
"""


@pytest.mark.parametrize(("most", "each"), [(10_000, 1), (600, 600)])
def test_very_many_answers_are_all_listed(tmp_path, most, each):
    options = scenarist.load(game_file(tmp_path, MANY.format(most=most, each=each))).start(1).options()
    assert len(options) == most * each + 1
    assert options[-2:] == [("pick", most, each), ("pass",)]


def test_a_fault_leaves_the_state_and_its_log_as_they_were(tmp_path):
    state = scenarist.load(game_file(tmp_path, MANY.format(most=3, each=1))).start(1)
    options = state.options()
    with pytest.raises(scenarist.GameError):
        state.apply(options[1])
    state.apply(options[2])
    assert [line for line in state.view("red").log if "picked" in line] == ["picked 4"]


def test_a_suggestion_is_legal_and_changes_nothing():
    state = scenarist.load("classics/tic-tac-toe").start(1)
    squares = state.options()
    for place in (0, 3, 1, 4):
        state.apply(squares[place])
    before = state.view(None)
    assert state.suggest("mcts:300") == squares[2]
    assert state.suggest() in state.options()
    assert state.view(None) == before
    state.apply(squares[2])
    with pytest.raises(ValueError, match="over"):
        state.suggest()


def test_an_unknown_bot_is_named():
    with pytest.raises(ValueError, match="There is no bot 'mtcs'"):
        scenarist.load("classics/pig").start(1).suggest("mtcs")
