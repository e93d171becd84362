"""`lint --play`: explores a target, and words what was found."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from scenarist import pipeline
from scenarist.front import sources
from scenarist.front.link.linker import Linked
from scenarist.front.link.setup import Setup
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.linter.checks.played import MAY_NOT_END, NEVER_ENDS, NEVER_SEEN, NEVER_WON
from scenarist.linter.code import Code
from scenarist.linter.runner import in_order
from scenarist.linter.suppressions import unsilenced
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.probe import Probe
from scenarist.support import cache
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, SourceFile
from scenarist.support.outputs import Kind, Output
from scenarist.support.paths import command_line
from scenarist.tools.playtest import shrinking
from scenarist.tools.playtest.explorer import Explorer, Findings, Mishap

_MOST_SAVES = 10
_NEVER = {"rule": "never came into play", "spell": "was never cast", "action": "was never taken"}
_RARE = "If it is only rare, try more with --games, or write a test for it."


@dataclass(frozen=True)
class Written:
    """Where things stand in the sources."""

    header: Place
    own: set[str]
    endings: dict[tuple[str, str, str | None], list[Place]]
    sides: dict[str, Place]
    # Those that may hold a `lint: allow`.
    files: list[SourceFile]


def _written(linked: Linked, program: Program) -> Written:
    endings: dict[tuple[str, str, str | None], list[Place]] = {}
    for routine in (routine for routine in program.routines if routine.kind != "value"):
        for part in m.walk(*m.children(program.definition(routine))):
            if isinstance(part, m.End):
                how = (part.ending.outcome, part.ending.label, part.ending.grade)
                endings.setdefault(how, []).append(part.span.place())
    sides = program.tables["Side"]
    return Written(
        linked.header.span.place(),
        {file.path for file in linked.own},
        endings,
        {
            side: at.place()
            for side, at in zip(sides.rows, sides.row_spans, strict=True)
            if at.file in linked.own
        },
        [parsed.file for parsed in linked.files if "lint" in parsed.file.text.lower()],
    )


def playtest(
    target: str | Path, setup: Setup, seed: int = 0, games: int | None = None, saves: Path | None = None
) -> list[Diagnostic]:
    """The same arguments give the same result. A module with no game of its own gives none."""
    path = sources.locate(target)
    game, written = pipeline.probing_build(path, setup, _written)
    assert game.probe is not None
    probe = Probe(game.probe, len(game.actions))
    # Its saves must be ordinary ones.
    game = replace(game, probe=None)
    if "start" not in game.exports:
        return []
    found = Explorer(game, probe, seed).explore(games)
    mishaps = sorted(found.mishaps.values(), key=lambda mishap: mishap.decisions)
    folder = saves or cache.directory() / "faults"
    said = [_with_save(game, probe, mishap, folder, path.stem) for mishap in mishaps[:_MOST_SAVES]]
    said += [mishap.fault for mishap in mishaps[_MOST_SAVES:]]
    said += _unfinished(game, written, found)
    # While faults cut most games short, what has not happened says nothing.
    if 2 * (found.finished + found.unfinished.total()) >= found.games:
        said += [*_never_seen(game, written, found), *_never_won(game, written, found)]
    return in_order(unsilenced(said, written.files))


def _with_save(game: Game, probe: Probe, mishap: Mishap, folder: Path, stem: str) -> Diagnostic:
    example = shrinking.example(game, probe, mishap)
    if example is None:
        return replace(mishap.fault, hint=f"{mishap.fault.hint} (No saved game can show it.)")
    fault = replace(example.fault or mishap.fault, seed=None)
    try:
        file = _kept(example.save, folder, f"{stem}-{fault.code}")
    except (OSError, ScenarioError):
        return replace(fault, hint=f"{fault.hint} (The game could not be saved in '{folder}'.)")
    length = _counted(example.decisions, "decision")
    shows = f"shows it, after {length}" if example.fault else f"stops just before it, after {length}"
    hint = f"{fault.hint} This game {shows}: scenarist replay {command_line(file)}"
    return replace(fault, hint=hint, saved=str(file))


def _kept(text: str, folder: Path, stem: str) -> Path:
    """The name follows from the game, so that a second run writes nothing. No file is ever replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    data = text.encode()
    name = f"{stem}-{hashlib.sha256(data).hexdigest()[:8]}"
    files = (folder / (f"{name}-{number}.json" if number > 1 else f"{name}.json") for number in count(1))
    file = next(f for f in files if not os.path.lexists(f) or (f.is_file() and f.read_bytes() == data))
    if not file.exists():
        Output(file, Kind.BOTS_GAME).write(text)
    return file


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _said(code: Code, place: Place, message: str, hint: str, *related: tuple[str, Place]) -> Diagnostic:
    return Diagnostic(code.name, message, place, hint, related, code.severity)


def _unfinished(game: Game, written: Written, found: Findings) -> Iterator[Diagnostic]:
    stopped = found.unfinished.total()
    if not stopped:
        return
    choice = game.choices[found.unfinished.most_common(1)[0][0] - 1]
    last = (f"Last asked most often: '{choice.name}'", game.place(choice.place)[0])
    limit = _counted(game.decision_limit, "decision")
    hint = "Check that an ending can always be reached. Or add a last turn, or a 'strategy' for the bots."
    if found.finished:
        message = f"{stopped:,} of {_counted(found.games, 'game')} had not ended after {limit}."
        yield _said(MAY_NOT_END, written.header, message, hint, last)
    else:
        message = f"None of {_counted(found.games, 'game')} ended within {limit}."
        yield _said(NEVER_ENDS, written.header, message, hint, last)


def _never_seen(game: Game, written: Written, found: Findings) -> Iterator[Diagnostic]:
    tried = f"in {_counted(found.games, 'game')}"
    missed: dict[Place, str] = {}
    for counter in game.tally.counters:
        kind, name = counter.kind, counter.name
        if (kind, name) not in found.seen:
            missed[game.place(counter.place)[0]] = f"The {kind} '{name}' {_NEVER[kind]} {tried}."
    missed |= {
        place: f"Nobody was asked for '{name}' {tried}." for place, name in _unasked(game, found).items()
    }
    for number, ending in enumerate(game.endings, 1) if found.finished else ():
        places = written.endings.get((ending.outcome, ending.label, ending.grade), [])
        if ("ending", number) not in found.seen:
            missed |= dict.fromkeys(places, f'The ending "{ending.label}" never came {tried}.')
    for place, message in missed.items():
        if place.file in written.own:
            yield _said(NEVER_SEEN, place, message, _RARE)


def _unasked(game: Game, found: Findings) -> dict[Place, str]:
    """Each `choose` that no seat faced, unless it stands in something that is reported itself."""
    idle = {
        f"{counter.kind} {counter.name}"
        for counter in game.tally.counters
        if (counter.kind, counter.name) not in found.seen
    }
    asked, unasked = set(), {}
    for number, choice in enumerate(game.choices, 1):
        place, label = game.place(choice.place)
        if ("asked", number) in found.seen:
            asked.add(place)
        elif choice.options != Tag.ACTION and label not in idle:
            unasked[place] = choice.name
    return {place: name for place, name in unasked.items() if place not in asked}


def _never_won(game: Game, written: Written, found: Findings) -> Iterator[Diagnostic]:
    sides = sum(1 << bit for bit, side in enumerate(game.sides, 1) if ("winner", side) in found.seen)
    for seat in game.seats if found.finished else ():
        if seat not in game.winners(sides):
            message = f"'{seat}' won none of the {_counted(found.finished, 'game')} that ended."
            hint = "Check that it has a way to win. 'scenarist simulate' with a stronger --bot tells more."
            yield _said(NEVER_WON, written.sides.get(seat, written.header), message, hint)
