import json

import pytest
from scratch import write

from scenarist import pipeline
from scenarist.front import sources
from scenarist.support.diagnostics import ScenarioError


def test_the_same_source_gives_the_same_bytes_from_any_folder(tmp_path):
    text = sources.locate("classics/othello").read_text(encoding="utf-8")
    one, other = (pipeline.load(write(tmp_path / name, text)).to_json() for name in ("a", "b/c"))
    assert one == other
    assert str(tmp_path) not in one


DAMAGE = {
    "a newer format": lambda game: game.update(format=3),
    "an unknown key": lambda game: game.update(extra=1),
    "no memory": lambda game: game.pop("memory"),
    "data past the end": lambda game: game["memory"]["data"].append([10**8, "AA=="]),
    "an unknown step": lambda game: game["functions"][0]["body"].append(["system", 1]),
    "text as a constant": lambda game: game["functions"][0]["body"].append(["return", "1) (import"]),
    "a missing local": lambda game: game["functions"][0]["body"].append(["set", 9999, 1]),
    "a missing label": lambda game: game["functions"][0]["body"].append(["break", 77]),
    "a wrong call": lambda game: game["functions"][0]["body"].append(["return", ["call", 0]]),
    "a missing string": lambda game: game["sites"].append([10**6, 0, 0, 0]),
    "a missing table": lambda game: game["fields"][0].update(axes=[99]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused_before_it_runs(tmp_path, damage):
    game = json.loads(pipeline.load("classics/pig").to_json())
    assert pipeline.load(write(tmp_path, json.dumps(game), "game.json")).title == "Pig"
    DAMAGE[damage](game)
    with pytest.raises(ScenarioError) as caught:
        pipeline.load(write(tmp_path, json.dumps(game), "game.json"))
    assert caught.value.diagnostics[0].code == ("newer" if damage == "a newer format" else "damaged")
