"""Writes the samples of a release into a new folder here, for every later release to open.

    PYTHONPATH=tests python tests/compat/freeze.py FOLDER

Run it when a release adds to a format. Never change a folder that has been released.
"""

import contextlib
import gzip
import json
import shutil
import sys
from pathlib import Path

from scratch import command
from surface import PARTS

from scenarist import pipeline
from scenarist.front import sources
from scenarist.matches.match import Match
from scenarist.table.saves import record_of, saved

DECISIONS = 120
BUNDLED = ("classics/chess", "classics/leduc-poker", "wizard-kings/booty-raid")
BUNDLED += ("examples/deck-builder", "examples/deduction", "examples/hex-and-counter")
# The games that get a learned bot, which their stored forms then carry, and how it learns.
LEARNED = {"deck-builder": ["--from-nothing"], "hex-and-counter": []}
CSV_GAME = """\
game "Tolls"
language 1

sides red, blue
field Side.gold: 0..40 = 20
table Bridge(toll: 1..9, title: text):
  rows from "bridges.csv"

procedure play:
  for side in Side:
    side chooses bridge in Bridge saying "cross {bridge}"
    side.gold -= bridge.toll + roll(d6)
    log "{side} has {side.gold} gold left."
  only(side in Side preferring highest side.gold) wins "richest"
  draw "level"
"""


def copy_sources(folder):
    for name in BUNDLED:
        path = sources.locate(name)
        for file in (path, path.with_suffix(".test.scn")):
            shutil.copy(file, folder)
        yield folder / path.name
    assert command("convert", "classics/pig", "-o", folder / "pig.yaml").returncode == 0
    for converted in folder.glob("*.yaml"):
        # Its first line tells an editor where this installation keeps the schema.
        converted.write_text(converted.read_text(encoding="utf-8").partition("\n")[2], encoding="utf-8")
    yield folder / "pig.yaml"
    (folder / "bridges.csv").write_text("Name;Toll;Title\nnorth;3;North Bridge\nsouth;5;South Bridge\n")
    (folder / "tolls.scn").write_text(CSV_GAME)
    yield folder / "tolls.scn"


def with_its_bot(path):
    if path.stem not in LEARNED:
        return pipeline.load(path)
    bot = path.with_suffix(".bot.scn")
    flags = ["--games", 8000, "--seed", 1, *LEARNED[path.stem]]
    assert command("learn", path.name, "-o", bot.name, *flags, folder=path.parent).returncode == 0
    with contextlib.chdir(path.parent):
        return pipeline.load(path, pipeline.seating(pipeline.AS_WRITTEN, [bot.name]))


def main(name):
    folder = Path(__file__).parent / name
    for part in ("sources", "stored"):
        (folder / part).mkdir(parents=True)
    samples = {}
    for path in copy_sources(folder / "sources"):
        game = with_its_bot(path)
        match = Match(game, 1, listeners=(None, *game.seats), started=False)
        match.play_out(DECISIONS)
        for kind, text in (("game", game.to_json()), ("save", saved(match, note="A sample."))):
            # A save holds its compiled game, so a large one is kept only there.
            if kind == "save" or len(text) < 100_000:
                (folder / "stored" / f"{path.stem}.{kind}.json.gz").write_bytes(
                    gzip.compress(text.encode(), mtime=0)
                )
        first, decisions = record_of(match)
        samples[path.relative_to(folder).as_posix()] = {
            "rolls": first,
            "decisions": decisions,
            "logs": {seat or "": match.log(seat) for seat in (None, *game.seats)},
        }
    surface = {part: sorted(set(names())) for part, names in PARTS.items()}
    for file, value in (("expected.json", samples), ("surface.json", surface)):
        text = json.dumps(value, indent=0 if value is surface else None, ensure_ascii=False)
        (folder / file).write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
