"""Each limit, just below and just above. Where its own figure would take long, a smaller one stands in."""

import re
from pathlib import Path

import pytest
from scratch import IDLE, START, compiled, errors, findings, game_file, write

from scenarist import pipeline
from scenarist.matches.match import Match
from scenarist.runtime.engines import ENGINES
from scenarist.runtime.machine import Fault
from scenarist.support import limits
from scenarist.support.diagnostics import ScenarioError


def lines(count, line):
    return "".join(line.format(n=n) + "\n" for n in range(count))


def places(found):
    return [(one.code, one.place.line) for one in found]


def test_the_page_gives_every_figure():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
    stated = re.findall(r"(?m)^\|[^|]+\| ([\d,]+) \|", page.partition("## Growth")[0])
    assert stated == [f"{figure:,}" for name, figure in vars(limits).items() if name.isupper()]


# A body that has so many of the thing, the most, and the line that is blamed for one more.
DECLARED = {
    "pieces": (lambda n: f"piece Man up to {n}", limits.MOST_ROWS, 3),
    "places": (lambda n: f"grid Cell(x: 1..1, y: 1..{n})", limits.MOST_ROWS, 3),
    "list": (lambda n: f"var pile: list of Side up to {n}", limits.LONGEST_LIST, 3),
    "option": (lambda n: f'option size "Size": 1..{n} = 1', limits.MOST_OPTION_VALUES, 3),
    "sides": (lambda n: lines(n - 2, "side s{n}"), limits.MOST_SIDES, limits.MOST_SIDES + 1),
    "parameters": (
        lambda n: f"window w\naction a({', '.join(f'p{k}: Side' for k in range(n))}) during w: nothing",
        limits.MOST_ARGUMENTS,
        4,
    ),
}


@pytest.mark.parametrize("thing", DECLARED)
def test_what_a_game_declares(tmp_path, thing):
    body, most, line = DECLARED[thing]
    assert errors(tmp_path, body(most)) == []
    (found,) = errors(tmp_path, body(most + 1))
    assert found.place.line == line
    assert found.code == ("range" if thing in ("pieces", "list") else "limit")


@pytest.mark.parametrize(
    ("limit", "body", "built_in"),
    [
        ("front.typecheck.data.MOST_ROWS", lambda n: "table T:\n  | name |\n" + lines(n, "  | r{n} |"), 0),
        ("front.typecheck.sizes.MOST_RULES", lambda n: lines(n, 'rule r{n} "R": after play: nothing'), 0),
        ("front.typecheck.sizes.MOST_FIELDS", lambda n: lines(n, "var v{n}: 0..1"), None),
        ("front.syntax.parser.MOST_DECLARATIONS", lambda n: IDLE + lines(n, "const c{n} = 1"), 3),
    ],
)
def test_long_runs_of_declarations(tmp_path, monkeypatch, limit, body, built_in):
    if built_in is None:
        built_in = len(compiled(tmp_path, "").fields)
    monkeypatch.setattr(f"scenarist.{limit}", 100)
    assert errors(tmp_path, body(100 - built_in)) == []
    too_many = body(101 - built_in)
    assert places(errors(tmp_path, too_many)) == [("limit", 2 + too_many.count("\n"))]


def test_the_size_of_a_file(tmp_path):
    def file(size):
        return write(tmp_path, (START + IDLE + "#").ljust(size, "x"))

    assert pipeline.load(file(limits.LARGEST_FILE)).title == "Scratch"
    with pytest.raises(ScenarioError) as caught:
        pipeline.load(file(limits.LARGEST_FILE + 1))
    assert places(caught.value.diagnostics) == [("limit", 1)]


def test_nesting(tmp_path):
    def brackets(depth):
        return f"const c = {'(' * depth}1{')' * depth}"

    assert errors(tmp_path, brackets(limits.DEEPEST_NESTING - 2)) == []
    assert places(errors(tmp_path, brackets(limits.DEEPEST_NESTING + 1))) == [("limit", 3)]
    blocks = "".join(f"{' ' * n}when yes:\n" for n in range(1000))
    assert places(errors(tmp_path, blocks)) == [("limit", 3 + limits.DEEPEST_NESTING)]


def test_a_chain_of_files(tmp_path):
    def chain(length):
        for n in range(length):
            write(tmp_path, f'include "p{n + 1}"\n' if n + 1 < length else "const end = 1\n", f"p{n}.scn")
        return errors(tmp_path, 'include "p0"')

    assert chain(limits.DEEPEST_IMPORT) == []
    (found,) = chain(limits.DEEPEST_IMPORT + 1)
    assert (found.message, found.place.line) == ("Too many files lead to this one.", 1)


def test_values_are_counted_over_all_fields(tmp_path):
    field = "piece Man up to 983\n" + lines(3, "field Man.f{n}[Man]: yes/no")
    assert errors(tmp_path, field) == []
    assert places(errors(tmp_path, field + "field Man.more[Man]: yes/no")) == [("limit", 7)]
    assert places(errors(tmp_path, "piece Man up to 20000\nfield Man.foes: set of Man")) == [("limit", 4)]


def test_constants_that_would_take_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr("scenarist.front.typecheck.constants.MOST_CONSTANT_STEPS", 10_000)
    body = "const c = sum(sum(sum(1 for a in 1..{0}) for b in 1..{0}) for d in 1..{0})"
    assert errors(tmp_path, body.format(18)) == []
    assert places(errors(tmp_path, body.format(1000))) == [("limit", 3)]


def test_constants_that_double(tmp_path):
    body = "const c0 = [1]\n" + "".join(f"const c{n + 1} = c{n} + c{n}\n" for n in range(60))
    assert [one.place.line for one in errors(tmp_path, body)] == [17]


@pytest.mark.parametrize(("limit", "line"), [("LARGEST_ROUTINE", 55), ("LARGEST_CODE", None)])
def test_too_much_code(tmp_path, monkeypatch, limit, line):
    monkeypatch.setattr(f"scenarist.codegen.emitter.{limit}", 50 if line else 400)
    body = 'var v: 0..1\nprocedure play:\n{}  draw "over"'
    if line:
        assert compiled(tmp_path, body.format(lines(45, "  v = 1"))).title
    with pytest.raises(ScenarioError) as caught:
        compiled(tmp_path, body.format(lines(500, "  v = 1")))
    (found,) = caught.value.diagnostics
    assert (found.code, found.place.excerpt.strip()) == ("limit", "v = 1")


def test_too_much_memory(tmp_path):
    body = 'var pile: list of number up to 10000\nprocedure play:\n{}  draw "over"'
    assert compiled(tmp_path, body.format(lines(300, "  let a{n} = pile"))).title
    with pytest.raises(ScenarioError) as caught:
        compiled(tmp_path, body.format(lines(600, "  let a{n} = pile")))
    assert places(caught.value.diagnostics) == [("limit", 3)]


def ending(game, engine="wasm"):
    """The fault, or None."""
    try:
        Match(game, 1, engine, started=False).play_out(3)
    except Fault as fault:
        return fault.diagnostic
    return None


def test_calls_rounds_and_options(tmp_path):
    calls = 'procedure f(n: number):\n  if n > 1: f(n - 1)\nprocedure play:\n  f({})\n  draw "over"'
    rounds = 'procedure play:\n  for n in 1..{}: nothing\n  draw "over"'
    options = 'procedure play:\n  red chooses n in 1..{}\n  draw "over"'
    for body, most, fault in (
        (calls, limits.DEEPEST_CALL, "too-deep"),
        (rounds, limits.MOST_ROUNDS, "endless-loop"),
        (options, limits.LONGEST_LIST, "range"),
    ):
        assert ending(compiled(tmp_path, body.format(most))) is None
        assert places([ending(compiled(tmp_path, body.format(most + 1)))]) == [(fault, 4)]


SLOW_START = "var v: 0..9\npiece Man up to 9\ngrid Cell(x: 1..30, y: 1..30)\n"
DOUBLING = "value f0(n: set of Man) = v\n" + "".join(
    f"value f{n + 1}(n: set of Man) gives number = max(f{n}(n), f{n}(n))\n" for n in range(50)
)
SLOW = {
    "loops": "procedure play:\n"
    + "".join(f"{'  ' * n}for c{n} in Cell:\n" for n in range(1, 6))
    + "            v = 1",
    "queries": "procedure play:\n  v = 1\n  if any(any(any(any(a.x + b.x + c.x + v == -d.x for d in Cell) "
    "for c in Cell) for b in Cell) for a in Cell): v = 2",
    "values": DOUBLING + "procedure play:\n  v = 1\n  v = f50(Man)",
    "dice": "procedure play:\n  for a in 1..9999:\n    if roll(dice: 1000, sides: 2) == 0: v = 1",
    "searches": "procedure play:\n  v = 1\n  for a in Cell:\n    for b in Cell:\n"
    "      if count(reachable(from: a, step: c in Cell where v == 1)) == 0: v = 2",
    "actions": "window w\naction go(a: Cell, b: Cell, c: Cell, d: Cell) during w:\n"
    "  require a.x + b.x + c.x + d.x == v\n  v = 1\nprocedure play: offer w to red",
    "strategies": "window w\naction go(a: Cell, b: Cell, c: Cell, d: Cell) during w: v = 1\n"
    'strategy best "Best":\n  choose go(a, b, c, d):\n    prefer highest a.x + b.x + c.x + d.x\n'
    "procedure play: offer w to red",
}


@pytest.mark.parametrize("kind", SLOW)
def test_work_with_no_decision_is_the_same_fault_on_both_engines(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(limits, "MOST_WORK", 300_000)
    game = compiled(tmp_path, SLOW_START + SLOW[kind])
    found, other = (ending(game, engine) for engine in ENGINES)
    assert found == other
    assert (found.code, found.message) == ("limit", "This takes more than 300,000 steps with no decision.")
    assert found.place.file.endswith("scratch.scn")
    assert found.place.line > 5


def test_the_true_limit_on_work(tmp_path):
    found = ending(compiled(tmp_path, SLOW_START + SLOW["loops"]))
    assert (found.code, found.place.excerpt.strip()) == ("limit", "for c5 in Cell:")


def test_each_decision_has_its_own_allowance(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WORK", 50_000)
    body = 'procedure play:\n  repeat 30:\n    for c in Cell: v = 1\n    {}\n  draw "over"'
    match = Match(compiled(tmp_path, SLOW_START + body.format("red chooses n in 1..2")), started=False)
    match.play_out()
    assert match.result.label == "over"
    assert ending(compiled(tmp_path, SLOW_START + body.format("nothing"))).code == "limit"


def test_a_check_that_would_take_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WORK_CHECKED", 100_000)
    body = (
        SLOW_START
        + SLOW["loops"].replace("procedure play", 'check slow "Slow"')
        + '\n  warn "Done." advising "None."'
    )
    (found,) = findings(tmp_path, body, "check")
    assert found.message == "The check 'slow' could not finish. This takes more than 100,000 steps."
    assert found.place.line == 11


def test_lint_ends_on_values_that_call_each_other_twice(tmp_path):
    body = SLOW_START + SLOW["values"] + '\n  if f50(Man) > 3: log "{f50(Man)}"\n  draw "over"'
    assert [one for one in pipeline.lint(game_file(tmp_path, body)) if one.severity == "error"] == []


def test_a_log_of_long_texts(tmp_path):
    body = 'procedure play:\n  repeat {}: log "' + "x" * 20_000 + '"\n  draw "over"'
    assert ending(compiled(tmp_path, body.format(999))) is None
    assert ending(compiled(tmp_path, body.format(1001))).code == "limit"
