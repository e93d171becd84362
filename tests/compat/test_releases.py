"""Every release's files still open, and mean what they meant. `docs/compatibility.md` has the promises."""

import gzip
import json
import re
from pathlib import Path

import pytest
from scratch import command, write
from surface import PARTS

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.matches.match import Match
from scenarist.runtime.engines import ENGINES
from scenarist.table.saves import Saved, feed, take
from scenarist.tools.tester import suite

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
LATER_LINES = re.compile(r"^They stand in |: now have | gold after building\.$")


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


SAMPLES = [
    pytest.param(release, Path(source), expected, id=f"{release.name}: {Path(source).name}")
    for release in RELEASES
    for source, expected in read(release / "expected.json").items()
]
each_sample = pytest.mark.parametrize(("release", "source", "expected"), SAMPLES)


def logs(match):
    return {seat or "": match.log(seat) for seat in (None, *match.game.seats)}


def followed(game, expected):
    match = Match(game, 1, listeners=(None, *game.seats), started=False)
    feed(match, match.restart, expected["rolls"])
    for decision in expected["decisions"]:
        take(match, decision)
    return logs(match)


def unpacked(release, source, kind, folder):
    packed = release / "stored" / f"{source.stem}.{kind}.json.gz"
    path = folder / packed.stem
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    return path


def test_there_is_a_release():
    assert SAMPLES


@each_sample
def test_a_source_tells_the_same_game(release, source, expected):
    told = followed(pipeline.load(release / source), expected)
    if release.name == "1" and 'extends "wizard-kings"' in (release / source).read_text(encoding="utf-8"):
        # A bundled game may come to tell more of the same events.
        told = {
            seat: [line for line in lines if not LATER_LINES.search(line)] for seat, lines in told.items()
        }
    assert told == expected["logs"]


@pytest.mark.full
@each_sample
def test_a_source_passes_its_own_tests(release, source, expected):
    assert [test.name for test in suite.run_tests(release / source).tests if not test.ok] == []


@each_sample
def test_a_save_replays(release, source, expected, tmp_path, full):
    path = unpacked(release, source, "save", tmp_path)
    save = Saved.read(path, path.read_bytes(), {})
    for engine in ENGINES if full or path.stat().st_size < 100_000 else ENGINES[:1]:
        match = save.match(engine, (None, *save.game.seats))
        save.replay(match)
        assert logs(match) == expected["logs"]


@pytest.mark.parametrize(
    ("release", "source", "expected"),
    [s for s in SAMPLES if (s.values[0] / "stored" / f"{s.values[1].stem}.game.json.gz").exists()],
)
def test_a_compiled_game_plays_and_can_be_searched(release, source, expected, tmp_path):
    path = unpacked(release, source, "game", tmp_path)
    assert followed(pipeline.load(path), expected) == expected["logs"]
    played = json.loads(command("simulate", path, "--games", 4, "--bot", "mcts:5", "--json").stdout)
    assert (played["games"], played["faults"], played["unfinished"]) == (4, 0, 0)


@pytest.mark.parametrize(
    "bot", sorted(Path(__file__).parent.glob("*/sources/*.bot.scn")), ids=lambda path: path.name
)
def test_a_learned_bot_is_seated_whole_and_still_beats_random(bot):
    source = bot.with_name(bot.name.replace(".bot", ""))
    game = pipeline.load(source, pipeline.seating(pipeline.AS_WRITTEN, [str(bot)]))
    bots = bots_for(game, ["random", f"{game.seats[0]}={bot}"])
    assert game.notes == ()
    assert simulate(game, 50, 1, bots=bots).wins[game.seats[0]] >= 35


@pytest.mark.parametrize("part", PARTS)
def test_no_public_name_is_lost(part):
    now = set(PARTS[part]())
    for release in RELEASES:
        assert sorted(set(read(release / "surface.json")[part]) - now) == []


def test_the_prelude_gains_no_name():
    """A source may hide any other name, as tests/link/test_hiding.py shows."""
    latest = set(read(RELEASES[-1] / "surface.json")["language"])
    assert sorted(name for name in set(PARTS["language"]()) - latest if name.startswith("prelude ")) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("later.scn", 'game "Later"\nlanguage 2\nsomething new: entirely\n'),
        ("later.yaml", "game: Later\ndeclarations:\n  - language: 2\n  - something: new\n"),
    ],
)
def test_a_source_in_a_later_language_gets_one_clear_refusal(tmp_path, name, text):
    assert [found.code for found in pipeline.lint(write(tmp_path, text, name))] == ["newer"]
