"""The typed tables of a compiled game, the door that lets a file in, and playing with no library."""

import gzip
import json
import random
import subprocess
import sys
from importlib.resources import files
from itertools import product
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from rich.cells import cell_len

from scenarist import pipeline
from scenarist.runtime.compiled.upgrade import upgrade
from scenarist.runtime.compiled.verify import verified
from scenarist.support.conformance import flaw_in
from scenarist.support.diagnostics import ScenarioError
from scenarist.support.widths import columns_of

STORED = Path(__file__).parents[1] / "compat/1/stored"
ODDITIES = (None, True, 0, 1, 3, -1, 2**29 + 1, 2**63, 0.5, "", "win", "mcts:x", "0" * 17, [], [0] * 31, {})


def stored(name):
    return gzip.decompress((STORED / f"{name}.json.gz").read_bytes()).decode()


@pytest.mark.parametrize("name", ["pig", "tolls", "kuhn-poker", "othello"])
def test_an_upgraded_game_keeps_its_code_and_is_written_again_byte_for_byte(name):
    old = json.loads(stored(f"{name}.game"))
    text = verified(Path(name), json.loads(stored(f"{name}.game")), {}).to_json()
    new = json.loads(text)
    assert (old["format"], new["format"]) == (1, 2)
    assert new["functions"][: len(old["functions"])] == old["functions"]
    assert verified(Path(name), new, {}).to_json() == text


def test_an_old_game_with_any_part_damaged_is_refused_or_let_in_whole():
    text, codes = stored("pig.game"), set()
    for key, oddity in product(json.loads(text), (None, 1, "", [], [0], {})):
        try:
            verified(Path("pig"), json.loads(text) | {key: oddity}, {})
        except ScenarioError as refusal:
            codes.add(refusal.diagnostics[0].code)
    assert codes == {"damaged"}


def slots(value):
    """Each dict or list with one of its keys, but only the first entries of a long list."""
    keys = value if isinstance(value, dict) else range(min(2, len(value))) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        if key not in ("body", "game"):
            yield from slots(value[key])


@pytest.mark.parametrize("kind", ["game", "save"])
def test_the_door_agrees_with_jsonschema_on_damage_to_every_part(kind):
    schema = json.loads((files("scenarist.schemas") / f"{kind}.schema.json").read_text())
    data, dice, verdicts = json.loads(stored(f"kuhn-poker.{kind}")), random.Random(1), set()
    upgrade(data, kind)
    for holder, key in list(slots(data)):
        if isinstance(holder[key], list):
            del holder[key][2:]
    peer = Draft202012Validator(schema)

    def compare():
        theirs = {tuple(problem.absolute_path)[:1] for problem in peer.iter_errors(data)}
        ours = flaw_in(data, schema)
        assert theirs == (set() if ours is None else {ours[:1]})
        verdicts.add(ours is None)

    for holder, key in list(slots(data)):
        was = holder[key]
        for holder[key] in dice.sample(ODDITIES, 4) if kind == "game" else ODDITIES:
            compare()
        if isinstance(holder, dict):
            del holder[key]
            compare()
            holder[key], holder["extra"] = was, 1
            compare()
            del holder["extra"]
        holder[key] = was
    assert verdicts == {True, False}


@pytest.mark.parametrize("kind", ["game", "save"])
def test_the_door_knows_every_keyword_of_the_schemas(kind):
    pending = [json.loads((files("scenarist.schemas") / f"{kind}.schema.json").read_text())]
    for schema in pending:
        if isinstance(schema, dict):
            for keyword, wanted in schema.items():
                flaw_in(None, {keyword: wanted})
            pending += [
                *schema.get("properties", {}).values(),
                *map(schema.get, ("items", "additionalProperties")),
            ]
    assert len(pending) > 20


@pytest.mark.parametrize("text", ["ab", "Zoë", "e\u0301", "将棋", "♞♔●", "🐉", "❤️", "👍🏽", "👩‍🚀", "ｶ"])
def test_text_is_as_wide_as_a_terminal_library_says(text):
    assert columns_of(text) == cell_len(text)


WITHOUT_LIBRARIES = """
import sys
from itertools import product
from pathlib import Path

class OnlyTheStandardLibrary:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in {"scenarist", *sys.stdlib_module_names}:
            raise ModuleNotFoundError(name)

for name in [name for name in sys.modules if name.partition(".")[0] not in sys.stdlib_module_names]:
    if not name.startswith("__"):
        del sys.modules[name]
sys.meta_path.insert(0, OnlyTheStandardLibrary())

from scenarist.bots.seats import bots_for
from scenarist.runtime.compiled.upgrade import upgrade
from scenarist.runtime.compiled.verify import parsed_json, verified
from scenarist.table.saves import Saved
from scenarist.table.scene import svg
from scenarist.table.scene.reading import scene_of
from scenarist.table.session import Session

path = Path(sys.argv[1])
game = verified(path, parsed_json(path, path.read_bytes(), "compiled game"), {})
seat = game.seats[0]
session = Session.start(game, [seat], bots_for(game, ["mcts:2"]), 1, "python")
reasons = session.why(seat, "b2")
board = svg.board(session.inspect(seat, scene_of))
while session.waiting_for:
    session.choose(seat, [one.answer for one in session.hint(seat).chosen])
again = Session.resume(Saved.read(path, session.saved().encode(), {}), "python")
print(bool(reasons), "<svg" in board, session.result is not None, again.result == session.result)
"""


def test_a_session_is_played_saved_and_resumed_with_no_library(tmp_path):
    (path := tmp_path / "game.json").write_text(pipeline.load("classics/tic-tac-toe").to_json())
    call = [sys.executable, "-c", WITHOUT_LIBRARIES, path]
    done = subprocess.run(call, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("True True True True\n", "")
