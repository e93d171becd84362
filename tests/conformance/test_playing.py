"""Plays every bundled game at random: without a fault, to its end, and alike on both engines."""

import re
import shutil
from unittest.mock import patch

import pytest
from catalogue import BUNDLED, ROOT, each, told

from scenarist import pipeline
from scenarist.balance.simulation import in_the_quickest_build, simulate
from scenarist.bots.seats import bots_for, default_bot
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.engines import ENGINES
from scenarist.support import limits

SEED = 1
MOST_VALUES_SWEPT = 8
# Random bots rarely end a game that has no last turn, so most such games are stopped here.
OPEN_ENDED_LIMIT = 3000
MODULES = {name: path for name, path in BUNDLED.items() if sources.first_line(path)[0] == "module"}
GAMES = [path for name, path in BUNDLED.items() if name not in MODULES]
OTHER_SCENARIOS = [path for path in GAMES if path.parent.name == "wizard-kings" and path.stem != "booty-raid"]
ONE_OF_EACH_BASE = [path for path in GAMES if path not in OTHER_SCENARIOS]


def must_end(path, game):
    """Whether the rules bound the game's length. For a scenario, the catalogue gives its turns."""
    if path.stem == "wizard-kings":
        return len(game.seats) > 2
    if path.parent.name != "wizard-kings":
        return path.parent.name == "classics"
    page = (ROOT / "docs" / "catalogue.md").read_text(encoding="utf-8")
    turns = re.search(rf"^\| `{path.stem}` .*", page, re.MULTILINE)[0].split("|")[5].strip()
    return turns != "no limit" or ("timed" in game.about.variants and game.about.variants["timed"].on)


def other_setups(path):
    """One change at a time: each variant, module and option's value. Of a long range, only the lowest."""
    about = pipeline.load(path).about
    yield from (Setup(variants=(name,)) for name in about.variants)
    yield from (Setup(modules=(name,)) for name, module in MODULES.items() if module.parent == path.parent)
    for name, option in about.options.items():
        values = option.values if len(option.values) <= MOST_VALUES_SWEPT else option.values[:1]
        yield from (Setup(options=((name, str(value)),)) for value in values if value != option.default)


def trouble(path, setup, games, open_ended_limit=OPEN_ENDED_LIMIT):
    """What went wrong in so many random games, in words; empty if nothing did."""
    # A simulation takes this build where it can, and it compiles sooner.
    game = pipeline.load(path, setup, knows=False)
    bounded = must_end(path, game)
    limit = None if bounded else open_ended_limit
    summary = simulate(game, games, SEED, max_decisions=limit, bots=bots_for(game, ["random"]))
    assert summary.games == games
    if summary.faults:
        return f"{summary.faults} of {games} games faulted:\n{told(*summary.diagnostics)}"
    return f"{summary.unfinished} of {games} games did not end" if bounded and summary.unfinished else ""


@each(GAMES)
def test_random_games(path, full):
    found = trouble(path, Setup(), 1000) if full else trouble(path, Setup(), 4, open_ended_limit=1000)
    found = found or (full and trouble(path, Setup(), 10, open_ended_limit=None))
    assert not found, found


@each(GAMES)
def test_games_between_the_games_own_bots(path, full):
    def play(knows):
        game = pipeline.load(path, knows=knows or full)
        return simulate(game, 30 if full else 2, SEED, max_decisions=None if full else 1500)

    summary = in_the_quickest_build([], play)
    assert not summary.faults, told(*summary.diagnostics)
    assert summary.unfinished <= 6 or not full


@pytest.mark.full
@each(GAMES)
def test_random_games_in_other_setups(path):
    found = [f"{setup}: {words}" for setup in other_setups(path) if (words := trouble(path, setup, 200))]
    assert not found, "\n".join(found)


def story(game, engine, decisions, seed=SEED, every_seat=True, bots=None):
    """The log and boards of a spectator and of every seat, and how the game ended."""
    match = Match(game, seed, engine, listeners=(None, *game.seats * every_seat), started=False, bots=bots)
    match.play_out(decisions)
    return match.events, match.decisions, match.result


@each(ONE_OF_EACH_BASE)
def test_engines_tell_the_same_game(path, full, tmp_path):
    # The wargame's bot searches for many routes, which is slow on the Python engine.
    compare_engines(path, 400 if full else 8 if path.stem == "hex-and-counter" else 60, tmp_path)


@pytest.mark.full
@each(OTHER_SCENARIOS)
def test_engines_tell_the_same_scenario(path, tmp_path):
    compare_engines(path, 100, tmp_path)


def compare_engines(path, decisions, tmp_path):
    from_source = pipeline.load(path)
    compiled = tmp_path / "game.json"
    compiled.write_text(from_source.to_json(), encoding="utf-8")
    from_file = pipeline.load(compiled)

    expected = story(from_source, "wasm", decisions)
    assert any(event.text for event in expected[0])
    assert story(from_file, "wasm", decisions) == expected
    assert story(from_file, "python", decisions) == expected


@each(ONE_OF_EACH_BASE)
def test_a_build_without_optimizations_tells_the_same_game(path, full):
    compare_builds(path, full)


@pytest.mark.full
@each(OTHER_SCENARIOS)
def test_a_build_without_optimizations_tells_the_same_scenario(path):
    compare_builds(path, full=True)


def compare_builds(path, full):
    fast = pipeline.load(path)
    # With no values kept, a game that searches for every distance passes the limit on work.
    with patch.object(limits, "MOST_WORK", 100 * limits.MOST_WORK):
        plain = pipeline.load(path, optimize=False)
    assert fast.code != plain.code
    for bot in {"random", str(default_bot(fast))}:
        leader = Match(fast, bots=bots_for(fast, [bot]), started=False)
        # One engine plays all its games, so that what it keeps from one game meets the next.
        for seed in range(5 if full else 2):
            leader.seed = seed
            leader.play_out(600 if full else 200)
            follower = Match(plain, seed, started=False)
            first, decisions = record(leader)
            follower.restart(first)
            for answer, rolls in decisions:
                follower.choose(*answer, outcomes=rolls)
            assert follower.events == leader.events


def record(match):
    """The outcomes of chance before the first decision; then each answer, with the outcomes after it."""
    first, decisions = [], []
    for event in match.events:
        if event.tag == Tag.DECISION:
            decisions.append((event.parts[2:], []))
        elif event.tag == Tag.ROLL:
            (decisions[-1][1] if decisions else first).append(event.value)
    return first, decisions


@pytest.mark.full
@each(GAMES)
def test_engines_agree_in_other_setups(path):
    for setup in [Setup(), *other_setups(path)]:
        # The tests above compare strategies and memory, which take the Python engine minutes in a wargame.
        game = pipeline.load(path, setup, knows=False)
        bots = bots_for(game, ["random"])
        wasm, python = (story(game, engine, 100, 2, every_seat=False, bots=bots) for engine in ENGINES)
        assert wasm == python, setup


@each([path for path in GAMES if path.parent.name == "classics"] + [BUNDLED["wizard-kings/booty-raid"]])
def test_a_copy_plays_the_same_from_any_folder(path, tmp_path):
    copy = shutil.copy(path, tmp_path)
    assert story(pipeline.load(copy), "wasm", 50) == story(pipeline.load(path), "wasm", 50)
