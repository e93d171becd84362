"""Gathers what a sheet shows: the game's own sections, its map, and its rules in words."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from scenarist.matches.match import Match
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.tables import About
from scenarist.runtime.compiled.written import Source, written
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Machine
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError
from scenarist.table import sights
from scenarist.table.scene import svg
from scenarist.table.sheet.board import first_of, laid
from scenarist.table.why.decoding import Reader
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.table.why.working import FAILURES, Pieces

# Set-ups that are compared, to learn what is left to chance or choice.
_SAMPLES = 4


@dataclass
class Section:
    heading: str
    # Paragraphs, and tables as lists of rows.
    parts: list[str | list[list[str]]] = field(default_factory=list)
    varies: bool = field(default=False, compare=False)


@dataclass
class Contents:
    about: About
    board: str
    board_varies: bool
    sections: list[Section]
    rules: list[dict[str, Any]]
    # Those that belong to no rule.
    rulings: list[str]
    spells: list[dict[str, str]]
    victory: list[tuple[str, list[dict[str, str]]]]
    sources: list[Source]


def contents(game: Game, seed: int = 0) -> Contents:
    words, match = written(game), Match(game, seed, listeners=(), started=False)
    drafts, boards = [], []
    for match.seed in range(seed, seed + _SAMPLES):
        match.restart()
        drafts.append(sights.inspect(match, None, _sections))
        boards.append(laid(match))
    sections, named = drafts[0]
    for section in sections:
        section.varies = any(section not in others for others, _ in drafts)
    board, board_varies = first_of(boards)
    own, rules = set(words["own rules"]), game.about.rules
    special = [
        {**rule._asdict(), "rulings": words["rulings"].get(rule.name, [])}
        for rule in rules
        if rule.kind == "rule" and rule.name in own
    ]
    return Contents(
        game.about,
        svg.board(board, title=f"The board of {game.title}"),
        board_varies,
        sections,
        special,
        [ruling for ruling in game.about.rulings if not any(ruling in r["rulings"] for r in special)],
        [
            {**words["spells"].get(rule.name, {}), **rule._asdict(), "title": named.get(rule.name, "")}
            for rule in rules
            if rule.kind == "spell" and rule.name in own | named.keys()
        ],
        [(moment, list(lines)) for moment, lines in groupby(words["victory"], lambda line: line["moment"])],
        words["sources"],
    )


def _sections(machine: Machine, seat: int) -> tuple[list[Section], dict[str, str]]:
    """Also gives the spells that they name."""
    game, knowledge = machine.game, Knowledge(machine, seat)
    evaluator = SeatEvaluator(knowledge)
    for sheet in written(game)["sheets"]:
        try:
            evaluator.run(Reader(evaluator.decoded).block(sheet["body"]), {})
        except FAILURES:
            message = "This sheet cannot be worked out as the game starts."
            hint = "It is written before anyone has chosen. Test for none, and for empty lists, first."
            place = Place(sheet["file"], sheet["line"])
            raise ScenarioError(Diagnostic("none", message, place, hint)) from None
    sections: list[Section] = []
    for is_heading, pieces in evaluator.lines:
        line = "".join(words for words, _ in pieces)
        if is_heading or not sections:
            sections.append(Section(line))
        elif not (row := _cells(pieces)):
            sections[-1].parts.append(line)
        elif sections[-1].parts and isinstance(table := sections[-1].parts[-1], list):
            table.append(row)
        else:
            sections[-1].parts.append([row])
    number, spells = next((n, t) for n, t in enumerate(game.tables) if t.name == "Spell")
    named = {
        spells.rows[row - 1]: name
        for (tag, row), name in knowledge.names.items()
        if row and tag == Tag.TABLES + number
    }
    return [section for section in sections if any(section.parts)], named


def _cells(pieces: Pieces) -> list[str]:
    """Only the author's own bars part cells, never one in a title."""
    if not pieces or pieces[0][1] or not pieces[0][0].startswith("|"):
        return []
    cells = [""]
    for words, is_filled_in in pieces:
        first, *others = [words] if is_filled_in else words.split("|")
        cells[-1] += first
        cells += others
    return [cell.strip() for cell in (cells[1:] if cells[-1].strip() else cells[1:-1])]
