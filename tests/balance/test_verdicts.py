"""Verdicts and the first player's edge, in games whose odds are written in."""

import re

import pytest
from scratch import write

from scenarist import pipeline
from scenarist.balance.batches import Job
from scenarist.balance.report import report
from scenarist.balance.shares import percent, wilson
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.matches.match import Match

TWO, FOUR = "sides red, blue", "sides red, blue, green, white"
DRAGON = "\nside dragon played by nobody"


def reported(folder, sides, steps, games=4000, more="", limit=None):
    lines = "".join(f"  {step}\n" for step in ["let die = roll(dice: 1, sides: 100)", *steps.split("; ")])
    lines = re.sub(r"\b(wins?|draw)\n", r'\1 "the end"\n', lines)
    game = pipeline.load(write(folder, f'game "Odds"\n{sides}\n{more}\nprocedure play:\n{lines}'))
    job = Job(game, 5, "wasm", bots_for(game), limit)
    return report(job, simulate(game, games, job.seed, max_decisions=limit))


def test_wilson_intervals_match_worked_figures():
    # (p + z²/2n ± z·sqrt(p(1-p)/n + z²/4n²)) / (1 + z²/n), with z = 1.96.
    for hits, games, low, high in [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (29, 29, 0.8830, 1)]:
        share = wilson(hits, games)
        assert (share.low, share.high) == pytest.approx((low, high), abs=1e-4)


def test_only_none_and_all_read_as_0_and_100():
    assert [percent(share) for share in (0, 1e-5, 0.5, 0.99999, 1)] == [
        "0%",
        "<0.1%",
        "50.0%",
        ">99.9%",
        "100%",
    ]


@pytest.mark.parametrize(
    ("sides", "steps", "kind", "said"),
    [
        (TWO, "if die <= 50: red wins; blue wins", "even", "play is even"),
        (TWO, "if die <= 30: red wins; blue wins", "uneven", "play favours Blue"),
        (TWO, "red wins", "uneven", "heavily favours Red"),
        (TWO, "if die <= 60: draw; if die <= 80: red wins; blue wins", "even", "play is even"),
        (TWO, "if die <= 90: everyone wins; red wins", "uneven", "slightly favours Red"),
        (TWO, "draw", "none", "all 4,000 finished games were drawn"),
        (FOUR, "Side[die mod 4 + 1] wins", "even", "play is even"),
        (FOUR, "if die <= 40: green wins; [red, blue, white][die mod 3 + 1] wins", "uneven", "favours Green"),
        (FOUR, "if die <= 4: white wins; Side[die mod 3 + 1] wins", "uneven", "stacked against White"),
        (FOUR, "if die <= 50: [red, green] win; [blue, white] win", "even", "play is even"),
        (FOUR, "if die <= 70: [red, green] win; [blue, white] win", "uneven", "favours Red and Green"),
        (
            TWO + DRAGON,
            "if die <= 30: [red, blue] win; dragon wins",
            "uneven",
            "winning is hard: the players win",
        ),
        (TWO + DRAGON, "dragon wins", "uneven", "very hard: the players win 0%"),
        (TWO, "if die <= 50: everyone wins; nobody wins", "even", "an even chance: the players win"),
        ("sides red", "if die <= 90: red wins; nobody wins", "uneven", "very easy: the player wins"),
        (
            TWO,
            "if die <= 20: red wins; repeat: red chooses s in Side",
            "none",
            "unfinished after 10 decisions",
        ),
        (TWO, "if die <= 20: red wins", "none", "stopped on a fault"),
    ],
)
def test_verdict(tmp_path, sides, steps, kind, said):
    verdict = reported(tmp_path, sides, steps, limit=10)["verdict"]
    assert (verdict["kind"], said in verdict["sentence"]) == (kind, True), verdict
    assert "random bot" in verdict["sentence"] and "the game" not in verdict["sentence"]
    assert ("how these bots fare: 'scenarist study'" in verdict["sentence"]) == ("fault" not in said)


@pytest.mark.parametrize(("steps", "games"), [("red wins", 10), ("if die <= 50: red wins; blue wins", 100)])
def test_a_small_sample_gets_no_verdict(tmp_path, steps, games):
    verdict = reported(tmp_path, TWO, steps, games)["verdict"]
    assert verdict["kind"] == "too few games" and "too small" in verdict["sentence"]


@pytest.mark.parametrize(
    ("steps", "edge"),
    [
        ("if die <= 70: starter wins; side_after(starter) wins", 0.2),
        # Red goes first more often and wins more often, but not because of it.
        ("if die <= 80: red wins; blue wins", 0),
    ],
)
def test_the_first_players_edge(tmp_path, steps, edge):
    lot = "random(Side)" if edge else "random([red, red, red, blue])"
    first = reported(tmp_path, TWO, f"let starter = {lot}; starter chooses s in Side; {steps}")[
        "first_player"
    ]
    assert first["edge"] == pytest.approx(edge, abs=0.02)
    assert ("no clear edge" in first["sentence"]) == (not edge)


@pytest.mark.parametrize(
    ("sides", "steps", "share"),
    [
        (TWO, "if die <= 50: everyone wins; Side[die mod 2 + 1] wins", 0.5),
        (FOUR, "if die <= 60: everyone wins; Side[die mod 4 + 1] wins", 0.25),
        (TWO + DRAGON, "if die <= 50: [red, dragon] win; blue wins", 0.25),
        # Partners do not split their win.
        (FOUR, "if die <= 50: [red, green] win; [blue, white] win", 0.5),
    ],
)
def test_the_first_player_gets_only_a_part_of_a_shared_win(tmp_path, sides, steps, share):
    first = reported(tmp_path, sides, f"red chooses s in Side; {steps}")["first_player"]
    assert first["share"] == first["wins"] / first["games"] == pytest.approx(share, abs=0.025)


def test_shared_wins_do_not_hide_an_edge(tmp_path):
    steps = "let one = random(Side); one chooses s in Side; if die <= 80: everyone wins; one wins"
    found = reported(tmp_path, TWO, steps)
    assert found["first_player"]["edge"] == pytest.approx(0.1, abs=0.015)
    assert found["shared_wins"] == sum(found["wins"].values()) - 4000
    assert any("Rivals shared" in caution for caution in found["verdict"]["cautions"])


def test_the_rarest_ending_is_an_ending_and_not_a_winner(tmp_path):
    steps = "if die <= 2: red wins; blue wins"
    assert "rarest_ending" not in reported(tmp_path, TWO, steps)["examples"]
    found = reported(tmp_path, TWO, f'if die > 90: draw "tie"; {steps}')
    assert found["examples"]["rarest_ending"]["ending"] == "tie"


def test_a_game_may_say_who_is_first(tmp_path):
    more = "procedure begin(side: Side): nothing\ntrack first_player after begin(side): side"
    found = reported(tmp_path, TWO, "red chooses s in Side; begin(blue); begin(red); red wins", 50, more)
    assert found["first_player"]["sides"] == {"blue": {"first": 50, "wins_first": 0, "wins_later": 0}}


@pytest.mark.parametrize("bot", ["random", "mcts:10"])
def test_example_seeds_play_those_games(bot):
    game = pipeline.load("classics/tic-tac-toe")
    bots = bots_for(game, [bot])
    found = report(Job(game, 2, "wasm", bots, None), simulate(game, 100, 2, jobs=2, bots=bots))
    assert found["examples"]["longest"]["decisions"] == found["length"]["longest"] == 9
    for example in found["examples"].values():
        match = Match(game, example["seed"], started=False, bots=bots)
        match.play_out()
        played = match.result.label, match.result.winners, match.decisions
        assert played == (example["ending"], example["winners"], example["decisions"])
