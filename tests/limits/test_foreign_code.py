"""Compiled files that pass the verifier, and whose code then misbehaves."""

import json

import pytest
from scratch import command, write

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import Slot, Tag
from scenarist.runtime.engines import ENGINES
from scenarist.support import limits
from scenarist.support.diagnostics import ScenarioError


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    # Compiled first, so that the cache never holds it with these limits.
    pipeline.load("classics/tic-tac-toe")
    monkeypatch.setattr(limits, "MOST_WORK_INTERPRETED", 100_000)
    monkeypatch.setattr(limits, "MOST_WORK", 1_000_000)


def load(slot):
    return ["load", 8, 0, int(slot)]


def store(slot, value):
    return ["store", 8, 0, int(slot), value]


def forever(*steps):
    return [["loop", 999, list(steps)]]


def logged(*entries):
    steps = []
    for tag, value in entries:
        steps += [["store", 4, load(Slot.LOG_END), 0, int(tag)], ["store", 4, load(Slot.LOG_END), 4, value]]
        steps += [store(Slot.LOG_END, ["+", load(Slot.LOG_END), 8])]
    return steps


def tampered(folder, export, steps):
    """Tic-tac-toe, with these steps after an export's own."""
    game = json.loads(pipeline.load("classics/tic-tac-toe").to_json())
    functions, honest = game["functions"], game["exports"][export]
    count = functions[honest]["parameters"]
    call = ["set", count, ["call", honest, *(["get", n] for n in range(count))]]
    again = ["set", count, ["call", len(functions), *(["get", n] for n in range(count))]]
    game["exports"][export] = len(functions)
    body = [again] if steps == "recursion" else [call, *steps]
    functions.append(
        {"name": "", "parameters": count, "locals": 20_000 if body == [again] else 9, "body": body}
    )
    return write(folder, json.dumps(game), "game.json")


TRICKS = {
    "a loop": forever(),
    "a loop that clears its own count": forever(store(Slot.WORK, 0), store(Slot.FUEL, 0)),
    "a loop that counts decisions": forever(store(Slot.DECISIONS, ["xor", load(Slot.DECISIONS), 1])),
    "a loop of large copies": forever(["copy", 2**20, 2**21, ["+", ["get", 8], 2**22]]),
    "a number that grows": [["set", 8, 3], *forever(["set", 8, ["*", ["get", 8], ["get", 8]]])],
    "recursion": "recursion",
    "a wild store": [["store", 8, 2**30, 0, 1]],
    "no count of decisions": [store(Slot.DECISIONS, -5)],
    "an unknown choice": [store(Slot.WAITING, 99)],
    "an unknown chooser": [store(Slot.CHOOSER, 99)],
    "an unknown ending": [store(Slot.WAITING, 0), store(Slot.ENDING, 99)],
    "options outside memory": [store(Slot.OPTIONS, -8)],
    "too many options": [["store", 8, load(Slot.OPTIONS), 0, 10**6]],
    "an unknown option": [["store", 4, load(Slot.OPTIONS), 8, 77]],
    "a log that ends nowhere": [store(Slot.LOG_END, 3)],
    "an unknown text": logged((Tag.LINE, 0), (Tag.TEXT, 10**6)),
    "a list that never began": logged((Tag.LINE, 0), (Tag.LIST_END, 0)),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("trick", TRICKS)
def test_misbehaving_code_is_refused(tmp_path, trick, engine):
    game = pipeline.load(tampered(tmp_path, "start", TRICKS[trick]))
    with pytest.raises(ScenarioError) as caught:
        Match(game, 1, engine, started=False).play_out()
    assert caught.value.diagnostics[0].code == "damaged"


@pytest.mark.parametrize(
    ("export", "steps", "bot"),
    [
        ("playouts", [store(Slot.PLAYED, -1), ["fault", 1, 0]], "random"),
        ("playouts", forever(store(Slot.PLAYED, ["+", load(Slot.PLAYED), 1])), "random"),
        ("search", [["store", 8, ["get", 1], 32, 0]], "mcts:5"),
    ],
)
def test_code_cannot_keep_the_host_calling_it(tmp_path, export, steps, bot):
    game = pipeline.load(tampered(tmp_path, export, steps))
    with pytest.raises(ScenarioError) as caught:
        simulate(game, 3, bots=bots_for(game, [bot]))
    assert caught.value.diagnostics[0].code == "damaged"


def test_honest_code_gives_the_same_games_however_long_a_call_takes(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WORK_INTERPRETED", 20_000)
    games = [pipeline.load("classics/tic-tac-toe"), pipeline.load(tampered(tmp_path, "start", []))]
    for bot, count in (("random", 60), ("mcts:8", 1)):
        ours, theirs = (simulate(game, count, 1, "python", bots=bots_for(game, [bot])) for game in games)
        assert (theirs.wins, theirs.decisions, theirs.faults) == (ours.wins, ours.decisions, 0)


def test_the_command_refuses_a_loop_and_nonsense_in_a_field(tmp_path, full):
    game = pipeline.load("classics/tic-tac-toe")
    stored = [one for one in game.fields if one.address < game.layout.world_end]
    nonsense = [["store", 1, 0, one.address + 1, 254] for one in stored if one.axes]
    for steps in (forever(), nonsense) if full else (nonsense,):
        done = command("run", tampered(tmp_path, "resume", steps), "--json", "--save", tmp_path / "save.json")
        assert (done.returncode, done.stderr) == (1, "")
        assert json.loads(done.stdout)["diagnostics"][0]["code"] == "damaged"
        (tmp_path / "save.json").unlink(missing_ok=True)
    with pytest.raises(ScenarioError) as caught:
        Match(pipeline.load(tampered(tmp_path, "start", nonsense[-1:]))).view()
    assert caught.value.diagnostics[0].code == "damaged"


FLAWS = {
    "deep brackets": lambda text: "[" * 10**6,
    "half a character": lambda text: text.replace('"title":"', '"title":"\\ud800', 1),
    "formulas that are not JSON": lambda text: text.replace('"formulas":"', '"formulas":"[', 1),
    "a field of an odd size": lambda text: text.replace('"size":1,', '"size":3,', 1),
    "the guard's own steps": lambda text: text.replace('"body":[', '"body":[["keep",0,1],', 1),
    "too much memory": lambda text: text.replace('"memory":{"size":', '"memory":{"size":20', 1),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_is_found_before_anything_runs(tmp_path, flaw):
    text = FLAWS[flaw](pipeline.load("classics/tic-tac-toe").to_json())
    assert [one.code for one in pipeline.lint(write(tmp_path, text, "game.json"))] == ["damaged"]


def test_a_chooser_with_no_seat_is_refused(tmp_path):
    game = json.loads(pipeline.load("classics/tic-tac-toe").to_json()) | {"players": [1, 1]}
    with pytest.raises(ScenarioError) as caught:
        Match(pipeline.load(write(tmp_path, json.dumps(game), "game.json"))).choose("a1")
    assert caught.value.diagnostics[0].code == "damaged"
