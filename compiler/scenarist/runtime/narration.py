"""Turns the entries of a log into lines of text and drawn boards."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import NO_MORE, Tag
from scenarist.runtime.result import Result
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, listing
from scenarist.support.limits import LONGEST_LOG
from scenarist.support.widths import columns_of

Entry = tuple[int, int]
# A row's or an action's name, a number, or yes or no.
Answer = str | int | bool | None
PASS = "pass"
# The part that ends a choice of several. No row can have this name.
DONE = "no more"
_STARTS = (
    Tag.LINE,
    Tag.BOARD,
    Tag.ROLL,
    Tag.SECRET_FIELD,
    Tag.SECRET_CELL,
    Tag.EXPECT_LOG,
    Tag.DECISION,
    Tag.NEWS,
)
_LARGEST_BOARD = 400


@dataclass(frozen=True)
class Event:
    tag: int
    # The viewer of a line or board; otherwise the entry's own figure.
    value: int
    text: str = ""
    # A decision's seat, its choice and the parts of its answer.
    parts: tuple[Answer, ...] = ()


def entries_in(log: bytes) -> list[Entry]:
    return list(struct.iter_unpack("<ii", log))


def events(game: Game, entries: list[Entry], state_of_play: Callable[[], str] = str) -> Iterator[Event]:
    try:
        yield from _events(game, entries, state_of_play)
    except (LookupError, ValueError):
        if not game.is_foreign:
            raise
        raise ScenarioError(damage(game)) from None


def damage(game: Game) -> Diagnostic:
    message = "The compiled game did something that no compiled game should, or would not stop."
    hint = "Compile it again from its source. If it is only slow, leave out --engine python."
    return Diagnostic("damaged", message, Place(game.title), hint)


def _events(game: Game, entries: list[Entry], state_of_play: Callable[[], str]) -> Iterator[Event]:
    for (tag, value), body in split(entries, _STARTS):
        if tag == Tag.LINE:
            yield Event(tag, value, _text(game, body, state_of_play))
        elif tag == Tag.DECISION:
            seat, *answer = (name_of(game, *entry) for entry in body)
            yield Event(tag, value, parts=(seat, game.choices[value - 1].name, *(answer or [PASS])))
        else:
            yield Event(tag, value, _board(game, body) if tag == Tag.BOARD else "")


def split(entries: list[Entry], starts: tuple[int, ...]) -> Iterator[tuple[Entry, list[Entry]]]:
    places = [place for place, (tag, _) in enumerate(entries) if tag in starts]
    for start, end in zip(places, [*places[1:], len(entries)], strict=False):
        yield entries[start], entries[start + 1 : end]


def name_of(game: Game, tag: int, value: int) -> Answer:
    if tag == Tag.ACTION:
        return game.actions[value - 1].name
    if value == NO_MORE:
        return DONE
    if tag >= Tag.TABLES:
        rows = game.tables[tag - Tag.TABLES].rows
        if game.is_foreign and not 0 <= value <= len(rows):
            raise ScenarioError(damage(game))
        return rows[value - 1] if value else None
    return bool(value) if tag == Tag.TRUTH else value


def shown(game: Game, tag: int, value: int) -> str:
    if tag >= Tag.TABLES:
        return game.tables[tag - Tag.TABLES].titles[value - 1] if value else "none"
    if tag == Tag.TEXT:
        return game.strings[value]
    if tag == Tag.TRUTH:
        return "yes" if value else "no"
    return "?" if tag == Tag.HIDDEN else str(value)


def result_in_words(game: Game, result: Result) -> str:
    scores = ", ".join(f"{game.title_of(side)} {score:,}" for side, score in result.scores.items())
    return _outcome_in_words(game, result) + f" Scores: {scores}." * bool(scores)


def _outcome_in_words(game: Game, result: Result) -> str:
    if result.outcome != "win":
        return f"{'A draw' if result.outcome == 'draw' else 'Nobody wins'}: {result.label}."
    grade = {"decisively": "A decisive", "marginally": "A marginal"}.get(result.grade or "", "A")
    winners = [game.title_of(side) for side in result.sides]
    return f"{grade} win for {listing(winners)}: {result.label}."


def inflected(words: str, plural: bool) -> str:
    return re.sub(r"(?<=\w)\((e?s)\)", r"\1" if plural else "", words)


def _text(game: Game, entries: list[Entry], state_of_play: Callable[[], str]) -> str:
    # The items of each list that is open; the first holds the line itself.
    lists, plural = [[""]], True
    for tag, value in entries:
        if tag == Tag.LIST:
            lists.append([])
        elif tag == Tag.ITEM:
            lists[-1].append("")
        elif tag != Tag.UNSEEN:
            words = state_of_play() if tag == Tag.STATE_OF_PLAY else shown(game, tag, value)
            if tag == Tag.LIST_END:
                words = listing(lists.pop()) or "nothing"
            elif tag == Tag.TEXT:
                words = inflected(words, plural)
            plural = value != 1 if tag == Tag.NUMBER else plural or tag == Tag.HIDDEN
            lists[-1][-1] += words
    return lists[0][0]


def _board(game: Game, entries: list[Entry]) -> str:
    spots: dict[tuple[int, int], str] = {}
    below = []
    for _, body in split(entries, (Tag.PUT,)):
        if len(body) > 1 and body[0][0] == Tag.COLUMN:
            spot = body[0][1], body[1][1]
            spots[spot] = spots.get(spot, "") + _text(game, body[2:], str)
        else:
            line = _text(game, body, str)
            is_unmarked = any(tag == Tag.UNSEEN for tag, _ in body) and "remembered" not in line
            below.append(line + " (remembered)" * is_unmarked)
    columns, rows = (_span({spot[axis] for spot in spots}) for axis in (0, 1))
    widths = dict.fromkeys(columns, 0)
    for (column, _), words in spots.items():
        widths[column] = max(widths[column], columns_of(words))
    if len(rows) * (len(columns) + sum(widths.values())) > LONGEST_LOG:
        return "\n".join(["(This board is too large to draw.)", *below])
    lines = [" ".join(_centred(spots.get((x, y), ""), widths[x]) for x in columns).rstrip() for y in rows]
    return "\n".join(lines + below)


def recalled_in_lines(entries: list[Entry]) -> set[int]:
    """The addresses of the cells that a display shows from memory, where it has room to say so."""
    lines = (body for _, body in split(entries, (Tag.PUT,)) if body and body[0][0] != Tag.COLUMN)
    return {value for body in lines for tag, value in body if tag == Tag.UNSEEN}


def _span(figures: set[int]) -> list[int]:
    """Every figure from the least to the greatest, unless they are too far apart to draw."""
    is_drawable = figures and max(figures) - min(figures) <= _LARGEST_BOARD
    return list(range(min(figures), max(figures) + 1)) if is_drawable else sorted(figures)


def _centred(words: str, width: int) -> str:
    spare = width - columns_of(words)
    return " " * (spare // 2) + words + " " * (spare - spare // 2)


def ending_lines(victory: list[dict[str, str]]) -> list[str]:
    """A game's victory conditions. A moment is said once, above the endings that share it."""
    lines = []
    for moment, group in groupby(victory, lambda ending: ending["moment"]):
        said = []
        for place, ending in enumerate(group):
            test = f"if {ending['condition']}" if ending["condition"] else "otherwise" * bool(place)
            said.append((test, ending["result"] + f" ({ending['label']})" * bool(ending["label"])))
        if len(said) == 1:
            lines.append(f"{moment}{', ' * bool(said[0][0])}{said[0][0]}: {said[0][1]}")
        else:
            lines.append(f"{moment}:" + "".join(f"\n  {test}{': ' * bool(test)}{end}" for test, end in said))
    return lines
