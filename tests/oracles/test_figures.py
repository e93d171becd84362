"""Our classics give the counts and odds that oracles.json records."""

from collections import Counter
from fractions import Fraction
from math import sqrt
from statistics import fmean, pstdev

from peers import ORACLES, each, load
from scratch import write

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.matches.match import Match
from scenarist.matches.perft import perft
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.machine import Fault

RESULTS = ("first", "second", "draw")
RANDOM_PLAY = {name: oracle["random_play"] for name, oracle in ORACLES.items() if "random_play" in oracle}
EXACT = {name: play["exact"] for name, play in RANDOM_PLAY.items() if "exact" in play}
SAMPLED = {name: play["sampled"] for name, play in RANDOM_PLAY.items() if "sampled" in play}
MOST_QUICK_SEQUENCES = 20_000
STANDARD_ERRORS = 4


@each(ORACLES)
def test_perft(name, full):
    counts = [count for count in ORACLES[name]["perft"] if full or count <= MOST_QUICK_SEQUENCES]
    assert perft(load(name), len(counts)) == counts


def test_perft_from_the_chess_position_called_kiwipete(tmp_path):
    ranks = ("r...k..r", "p.ppqpb.", "bn..pnp.", "...PN...", ".p..P...", "..N..Q.p", "PPPBBPPP", "R...K..R")
    men = dict(zip("pnbrqk", ("pawn", "knight", "bishop", "rook", "queen", "king"), strict=True))
    lines = ['scenario "Kiwipete" extends "classics/chess"', "replace procedure set_up:"]
    lines += ["  castles = [a1, h1, a8, h8]"] + [
        f"  stand({file}{8 - place}, {'white' if letter.isupper() else 'black'}, {men[letter.lower()]})"
        for place, rank in enumerate(ranks)
        for file, letter in zip("abcdefgh", rank, strict=True)
        if letter != "."
    ]
    assert perft(pipeline.load(write(tmp_path, "\n".join(lines))), 3) == [48, 2039, 97862]


def test_the_host_counts_as_the_engine_does():
    assert perft(load("chess"), 2, engine="python") == ORACLES["chess"]["perft"][:2]


def deals(match, outcomes=(), odds=Fraction(1)):
    """Starts the game in every way that chance can, and gives each one's outcomes and odds."""
    try:
        match.restart(list(outcomes))
    except Fault as fault:
        if fault.diagnostic.code != "needs-outcome":
            raise
        for way in range(fault.value):
            yield from deals(match, (*outcomes, way), odds / fault.value)
    else:
        yield outcomes, odds


def explore(match, known, moves=frozenset()):
    """From this position on: the odds of each result with the mean decisions, and the distinct games.

    In these games a position follows from who made which move, whatever the order.
    """
    if match.result:
        winners = match.result.winners
        result = RESULTS[match.game.seats.index(winners[0])] if winners else "draw"
        return Counter({result: Fraction(1)}), Counter({result: 1})
    if moves not in known:
        means, games = Counter(mean_decisions=Fraction(1)), Counter()
        seat, before, answers = match.question.seat, match.snapshot(), list(match.answers())
        for answer in answers:
            match.restore(before)
            match.choose(*answer, outcomes=[])
            later_means, later_games = explore(match, known, moves | {(seat, answer)})
            means.update({key: mean / len(answers) for key, mean in later_means.items()})
            games.update(later_games)
        known[moves] = means, games
    return known[moves]


@each(EXACT)
def test_the_whole_game_tree(name):
    match = Match(load(name), listeners=(), started=False)
    means, games = Counter(), Counter()
    for outcomes, odds in deals(match):
        dealt_means, dealt_games = explore(match, {})
        means.update({key: odds * mean for key, mean in dealt_means.items()})
        means["mean_steps"] += odds * (len(outcomes) + dealt_means["mean_decisions"])
        games.update(dealt_games)
    assert means == Counter({key: Fraction(text) for key, text in EXACT[name]["fractions"].items()})
    assert games == Counter(EXACT[name]["distinct_games"])


def lengths(game, games, has_chance):
    """The decisions and the steps of so many random games. Only a listener hears the rolls."""
    match = Match(game, listeners=(None,) if has_chance else (), started=False)
    found = {"decisions": [], "steps": []}
    for match.seed in range(games):
        match.play_out()
        found["decisions"].append(match.decisions)
        found["steps"].append(match.decisions + sum(event.tag == Tag.ROLL for event in match.events))
    return found


def assert_near(figures, key, ours, our_error, their_error=None):
    their_error = figures.get("se", {}).get(key, 0) if their_error is None else their_error
    allowed = STANDARD_ERRORS * sqrt(our_error**2 + their_error**2)
    assert abs(ours - figures[key]) <= allowed, f"{key} is {ours}, not {figures[key]} ± {allowed}"


@each(RANDOM_PLAY)
def test_random_play(name, full):
    game, figures = load(name), (EXACT | SAMPLED)[name]
    games = 500_000 if full else 20_000
    summary = simulate(game, games, seed=1)
    assert (summary.faults, summary.unfinished) == (0, 0)
    counts = [*(summary.wins[seat] for seat in game.seats), summary.draws]
    for result, count in zip(RESULTS, counts, strict=True):
        assert_near(figures, result, count / games, sqrt(figures[result] * (1 - figures[result]) / games))

    has_chance = figures["mean_steps"] != figures["mean_decisions"]
    if full and not has_chance:
        every = [alike.course.decisions for alike in summary.courses for _ in range(alike.games)]
        measured, samples = games, {"decisions": every, "steps": every}
    else:
        measured = 4000 if full else 300
        samples = lengths(game, measured, has_chance)
    spreads = {unit: figures.get(f"sd_{unit}", pstdev(sample)) for unit, sample in samples.items()}
    assert_near(figures, "mean_decisions", summary.decisions / games, spreads["decisions"] / sqrt(games))
    for unit, sample in samples.items():
        mean, spread = fmean(sample), pstdev(sample)
        assert_near(figures, f"mean_{unit}", mean, spreads[unit] / sqrt(measured))
        # Rare, very short games make most of Othello's spread, so a small sample cannot measure it.
        if full and name in SAMPLED:
            error = pstdev([(length - mean) ** 2 for length in sample]) / (2 * spread)
            assert_near(figures, f"sd_{unit}", spread, error / sqrt(measured), error / sqrt(figures["n"]))
