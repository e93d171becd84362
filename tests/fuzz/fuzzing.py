"""Damaged copies of bundled files, each taken as far as it goes. None may give a traceback or a hang.

A case is made from its kind and number alone. Each kind gives the last stage that the case passed.
"""

import signal
from collections.abc import Callable
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from mutations import damaged_json, damaged_text

from scenarist import pipeline
from scenarist.bots.seats import bots_for
from scenarist.front import sources
from scenarist.front.syntax.csv_rows import with_rows
from scenarist.front.syntax.encoding import decoded
from scenarist.front.syntax.parser import parse_file
from scenarist.support.diagnostics import ScenarioError, SourceFile, UsageError
from scenarist.table.saves import Saved
from scenarist.table.scene.reading import scene_of
from scenarist.table.scene.svg import board
from scenarist.table.session import Session
from scenarist.tools.forms.formatter import format_text
from scenarist.tools.forms.yaml_writer import as_yaml

TESTS = Path(__file__).parent.parent
SAMPLES = TESTS / "forms" / "samples"
SMALL_GAMES = [
    *(sources.GAMES / "classics" / f"{name}.scn" for name in ("tic-tac-toe", "pig", "kuhn-poker")),
    *(sources.GAMES / "classics" / f"{name}.scn" for name in ("connect-four", "breakthrough")),
    *(TESTS / "games" / f"{name}.scn" for name in ("dice-and-reactions", "eager")),
    SAMPLES / "café.scn",
]
# Far more than any case needs; it tells a hang from a slow machine.
CPU_SECONDS = 20
_LONGEST_DECLARATION = 400


class Hang(BaseException):
    """No `except Exception` in the product may swallow it."""


@contextmanager
def _limited():
    def stop(*_):
        raise Hang

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _require_clear(diagnostics):
    for found in diagnostics:
        assert found.code != "internal", found.message
        assert found.message and found.place.line >= 1 and found.place.column >= 1, found


@contextmanager
def _may_be_refused():
    try:
        yield
    except ScenarioError as problem:
        assert problem.diagnostics
        _require_clear(problem.diagnostics)
    except UsageError as problem:
        assert str(problem)


# What is damaged


@cache
def _text(path):
    return path.read_text(encoding="utf-8")


@cache
def _declarations():
    """Those of every bundled file, each cut to whole lines."""
    found = []
    for folder in sources.BUNDLED_FOLDERS.values():
        for path in sorted(Path(folder).rglob("*.scn")):
            for line in _text(path).splitlines(keepends=True):
                if line[0].isalpha():
                    found.append(line)
                elif line[0] == " " and len(found[-1]) < _LONGEST_DECLARATION:
                    found[-1] += line
    return found


@cache
def _yaml(text):
    file = SourceFile("sample.scn", text)
    return None if parse_file(file).diagnostics else as_yaml(file)


@cache
def _tables():
    """The bundled tables as a spreadsheet would save them."""
    found = [_text(SAMPLES / "menu.csv")]
    for text in _declarations():
        rows = [line.strip()[1:-1].split("|") for line in text.splitlines() if line.strip().startswith("|")]
        if rows and text.startswith(("table", "extend")):
            cells = [[cell.strip().strip('"') for cell in row] for row in rows]
            for sign in ",;\t":
                found.append(
                    "".join(sign.join(f'"{c}"' if sign in c else c for c in row) + "\n" for row in cells)
                )
    return found


@cache
def _table_from_a_sheet():
    return parse_file(SourceFile("menu.scn", 'extend Dish: rows from "menu.csv"\n')).declarations[0]


@cache
def _compiled(path):
    return pipeline.load(path).to_json()


@cache
def _saved(path):
    game = pipeline.load(path)
    session = Session.start(game, game.seats, bots_for(game, ["random"]), 1, "python")
    _play(session, 2)
    return session.saved()


def _shortish(dice, texts):
    """Any may come up, but the cost of a case grows with its length."""
    return min(dice.choices(texts, k=4), key=len)


def _declaration(dice):
    return damaged_text(dice, _shortish(dice, _declarations()), dice.choice(_declarations()))


def _yaml_declaration(dice):
    # Converting costs more than a case does, so it is done for only some of the declarations.
    while not (text := _yaml(_shortish(dice, _declarations()[::5]))):
        pass
    return damaged_text(dice, text, text)


def _game(dice, form=str):
    return damaged_text(dice, form(_text(dice.choice(SMALL_GAMES))), dice.choice(_declarations()))


def _table(dice):
    return damaged_text(dice, _shortish(dice, _tables()), dice.choice(_tables()))


def _save(dice):
    keys = ("format", "title", "options", "variants", "players", "seed", "streams", "rolls", "state", "game")
    return damaged_json(dice, _saved(dice.choice(SMALL_GAMES[:3])), keys + ("decisions",) * 5)


# How far it goes


def _parse(path, data):
    text = decoded(str(path), data)
    parsed = parse_file(SourceFile(str(path), text))
    _require_clear(parsed.diagnostics)
    if not parsed.diagnostics:
        yield "parsed"
        if path.suffix == ".scn":
            format_text(text, str(path))
            yield "formatted"


def _read_rows(path, data):
    with_rows(_table_from_a_sheet(), SourceFile(str(path), decoded(str(path), data)))
    yield "parsed"


def _play(session, decisions):
    for _ in range(decisions):
        if seat := session.waiting_for:
            parts = []
            while options := session.prompt(seat, parts).options:
                parts.append(options[-1].answer)
            session.choose(seat, parts)
    _require_clear(filter(None, [session.fault]))


def _sit_at(session):
    _play(session, 3)
    for seat in session.game.seats[:1]:
        for look in (session.sight, session.belongings, lambda seat: session.why(seat, "")):
            with _may_be_refused():
                look(seat)
        with _may_be_refused():
            board(session.inspect(seat, scene_of))
    session.saved()


def _load_and_play(path, engines=("python",)):
    game = pipeline.load(path)
    yield "loaded"
    for engine in engines:
        _sit_at(Session.start(game, game.seats, None, 1, engine))
    yield "played"


def _compile(path, data):
    path.write_bytes(data)
    yield from _parse(path, data)
    yield from _lint_and_play(path)


def _compile_with_rows(path, data):
    path.write_bytes(data)
    (game := path.with_name("menu.scn")).write_text(_text(SAMPLES / "menu.scn"), encoding="utf-8")
    yield from _lint_and_play(game)


def _lint_and_play(path):
    found = pipeline.lint(path)
    _require_clear(found)
    if not any(one.severity == "error" for one in found):
        yield "linted"
        yield from _load_and_play(path)


def _open_compiled(path, data):
    path.write_bytes(data)
    # The Python engine goes first, since a signal cannot stop machine code.
    yield from _load_and_play(path, ("python", "wasm") if len(data) % 4 == 0 else ("python",))


def _open_saved(path, data):
    saved = Saved.read(path, data, sources.BUNDLED_FOLDERS)
    yield "loaded"
    _sit_at(Session.resume(saved, "python", people=saved.game.seats))
    yield "played"


class Kind(NamedTuple):
    # Of every thousand cases.
    share: int
    file: str
    make: Callable
    take: Callable


KINDS = {
    "declaration": Kind(700, "part.scn", _declaration, _parse),
    "game": Kind(6, "game.scn", _game, _compile),
    "YAML declaration": Kind(110, "part.yaml", _yaml_declaration, _parse),
    "YAML game": Kind(2, "game.yaml", lambda dice: _game(dice, _yaml), _compile),
    "CSV": Kind(160, "rows.csv", _table, _read_rows),
    "CSV in a game": Kind(
        5,
        "menu.csv",
        lambda dice: damaged_text(dice, _tables()[0], dice.choice(_tables())),
        _compile_with_rows,
    ),
    "compiled": Kind(
        12,
        "game.json",
        lambda dice: damaged_json(dice, _compiled(dice.choice(SMALL_GAMES[:3]))),
        _open_compiled,
    ),
    "saved": Kind(5, "save.json", _save, _open_saved),
}


def case(kind, number):
    return KINDS[kind].make(Random(f"{kind} {number}"))


def attempt(kind, data, folder):
    """The last stage that the file passed, or "refused"."""
    stages = ["refused"]
    with _limited(), _may_be_refused():
        stages.extend(KINDS[kind].take(folder / KINDS[kind].file, data))
    return stages[-1]
