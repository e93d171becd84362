"""Whole games, played side by side in OpenSpiel, have the same legal moves throughout and the same result."""

import random
from collections import defaultdict

import pyspiel
from peers import ORACLES, each, load

from scenarist.matches.match import Match


def tic_tac_toe(state, action):
    row, column = divmod(action, 3)
    return (f"{'abc'[column]}{row + 1}",)


def breakthrough(state, action):
    # OpenSpiel numbers the rows from the bottom.
    text = state.action_to_string(action)
    return "move", f"{text[0]}{9 - int(text[1])}", f"{text[2]}{9 - int(text[3])}"


def othello(state, action):
    text = state.action_to_string(action)
    return ("pass",) if text == "pass" else ("place", text)


def kuhn_poker(state, action):
    faces_a_bet = 1 in state.history()[2:]
    return ((("fold", "call") if faces_a_bet else ("check", "bet"))[action],)


def leduc_poker(state, action):
    # Its "call" is our "check" where there is nothing to fold to.
    return (("fold", "call" if 0 in state.legal_actions() else "check", "raise")[action],)


def chess(state, action):
    move = pyspiel.chess.action_to_move(action, state.board()).to_lan()
    man = {"q": "queen", "r": "rook", "b": "bishop", "n": "knight"}.get(move[4:])
    return ("promote", move[:2], move[2:4], man) if man else ("move", move[:2], move[2:4])


def go(state, action):
    row, column = divmod(action, 9)
    return ("pass",) if row == 9 else ("place", f"{'abcdefghi'[column]}{row + 1}")


LONG = ("chess", "go")
# Our answer for each of OpenSpiel's actions.
ANSWERS = {
    "tic_tac_toe": tic_tac_toe,
    "connect_four": lambda state, action: (action + 1,),
    "breakthrough": breakthrough,
    "hex": lambda state, action: (state.action_to_string(action),),
    "othello": othello,
    "chess": chess,
    "go": go,
    "pig": lambda state, action: (("throw", "hold")[action],),
    "kuhn_poker": kuhn_poker,
    "leduc_poker": leduc_poker,
}


def roll(state, generator):
    """Plays chance's steps in OpenSpiel, and gives their places among the outcomes, which are all even."""
    outcomes = []
    while state.is_chance_node():
        ways = state.chance_outcomes()
        outcomes.append(generator.randrange(len(ways)))
        state.apply_action(ways[outcomes[-1]][0])
    return outcomes


def continuations(answers):
    """What may follow each beginning of these answers."""
    following = defaultdict(set)
    for answer in answers:
        for place, part in enumerate(answer):
            following[answer[:place]].add(part)
    return following


@each([*ORACLES, "leduc_poker"])
def test_whole_games_replay(name, full):
    peer = pyspiel.load_game(ORACLES[name]["open_spiel_game"] if name in ORACLES else name)
    answer = ANSWERS[peer.get_type().short_name]
    match = Match(load(name), listeners=(), started=False)
    seats, generator = match.game.seats, random.Random(1)
    # OpenSpiel numbers Black first.
    seats = seats[::-1] if name == "chess" else seats
    for _ in range(200 if full else 2 if name in LONG else 5):
        state = peer.new_initial_state()
        match.restart(roll(state, generator))
        while not state.is_terminal():
            legal = {answer(state, action): action for action in state.legal_actions()}
            assert match.result is None, state
            assert match.question.seat == seats[state.current_player()], state
            for parts, following in continuations(legal).items():
                assert set(match.options(*parts)) == following, state
            move = generator.choice(list(legal))
            state.apply_action(legal[move])
            match.choose(*move, outcomes=roll(state, generator))
        winners = [seat for seat, gain in zip(seats, state.returns(), strict=True) if gain > 0]
        assert match.result is not None, state
        assert (match.result.winners, match.result.outcome == "draw") == (winners, not winners), state
        if match.game.scores is not None:
            assert list(match.result.scores.values()) == state.returns(), state
