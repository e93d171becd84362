"""The public Python interface. Only plain data and the classes here pass through it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any, Literal, cast

from scenarist import pipeline
from scenarist.bots.seats import bot_called, bots_for, seat_number
from scenarist.front.link.setup import Setup
from scenarist.matches.match import Match, seed_or_any
from scenarist.matches.resampling import resample
from scenarist.matches.stepping import Listing, Stepper
from scenarist.runtime.compiled import game as compiled
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.narration import DONE, Event, entries_in, events
from scenarist.support import diagnostics
from scenarist.support.limits import MOST_SELECTIONS_LISTED
from scenarist.support.nesting import with_room

Part = str | int | bool | None
Target = str | os.PathLike[str]
_SEEDS = 2**63


@dataclass(frozen=True)
class Diagnostic:
    code: str
    severity: Literal["error", "warning", "note"]
    message: str
    file: str
    line: int
    column: int
    hint: str

    def __str__(self) -> str:
        return (
            f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message} {self.hint}"
        )


class GameError(Exception):
    """The game does not compile, or its rules have faulted in play."""

    def __init__(self, *found: Diagnostic) -> None:
        super().__init__(*found)
        self.diagnostics = list(found)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


@dataclass(frozen=True)
class Result:
    outcome: Literal["win", "draw", "loss"]
    winners: list[str]
    ending: str
    grade: str | None
    # By side; empty if the game gives none.
    scores: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class View:
    board: str
    fields: dict[str, Any]
    log: list[str]


@dataclass(frozen=True)
class Simulation:
    games: int
    seed: int
    wins: dict[str, int]
    automaton_wins: dict[str, int]
    draws: int
    losses: int
    unfinished: int
    faults: int
    endings: dict[str, int]
    decisions: int
    diagnostics: list[Diagnostic]
    # Each side's mean over the finished games.
    scores: dict[str, float] = field(default_factory=dict)


def _public(found: Iterable[diagnostics.Diagnostic]) -> list[Diagnostic]:
    return [
        Diagnostic(
            one.code, one.severity, one.message, one.place.file, one.place.line, one.place.column, one.hint
        )
        for one in found
    ]


@contextmanager
def _public_errors() -> Iterator[None]:
    try:
        yield
    except diagnostics.ScenarioError as problem:
        raise GameError(*_public(problem.diagnostics)) from None
    except diagnostics.UsageError as problem:
        raise ValueError(str(problem)) from None


def _whole_number(name: str, value: int, least: int, limit: int = _SEEDS) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value < limit:
        raise ValueError(f"'{name}' must be a whole number from {least} to {limit - 1}, not {value!r}.")
    return int(value)


def _seed(seed: int | None) -> int:
    return seed_or_any(None if seed is None else _whole_number("seed", seed, 0))


class Game:
    """A compiled game. `load` makes one."""

    def __init__(self, _compiled: object) -> None:
        if not isinstance(_compiled, compiled.Game):
            raise TypeError("Make a Game with scenarist.load().")
        self._compiled = _compiled
        self._lock = RLock()

    def __repr__(self) -> str:
        return f"<scenarist.Game {self.title!r}>"

    def __reduce__(self) -> tuple[type[Game], tuple[object]]:
        return Game, (self._compiled,)

    @property
    def title(self) -> str:
        return self._compiled.title

    @property
    def seats(self) -> list[str]:
        return list(self._compiled.seats)

    def start(self, seed: int | None = None) -> State:
        """A new game, played up to its first decision."""
        return State(self, seed)

    @cached_property
    def _stepper(self) -> Stepper:
        """All the states of a game take turns on one engine, so a clone costs nothing."""
        return Stepper(self._compiled)


class _Told:
    """A step's lines of the log, which are put into words when first read. Clones share the earlier ones."""

    __slots__ = ("_lines", "earlier")

    def __init__(self, lines: list[Event] | bytes, earlier: _Told | None) -> None:
        self._lines, self.earlier = lines, earlier

    def lines(self, game: compiled.Game) -> list[Event]:
        if isinstance(lines := self._lines, bytes):
            lines = self._lines = _lines_among(events(game, entries_in(lines)))
        return lines


def _lines_among(found: Iterable[Event]) -> list[Event]:
    return [event for event in found if event.tag == Tag.LINE]


class State:
    """One game in play."""

    def __init__(self, game: Game, seed: int | None = None) -> None:
        self._game, self._seed = game, _seed(seed)
        self._told: _Told | None = None
        with game._lock, _public_errors():
            match = game._stepper.match_at(None, self._seed)
            match.restart()
            self._keep(match)

    def __repr__(self) -> str:
        stage = f"{self.seat} to answer {self.question}" if self.seat else "over"
        return f"<scenarist.State {self._game.title!r}, seed {self.seed}, {stage}>"

    def _keep(self, match: Match) -> None:
        self._position = self._game._stepper.position()
        self._listing: Listing | None = None
        self._told = _Told(_lines_among(match.events), self._told)

    @contextmanager
    def _on_engine(self) -> Iterator[Match]:
        with self._game._lock, _public_errors():
            yield self._game._stepper.match_at(self._position, self._seed)

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def decisions(self) -> int:
        return self._position.decisions

    @property
    def seat(self) -> str | None:
        """The seat that must decide; None once the game is over."""
        return self._position.question.seat if self._position.question else None

    @property
    def question(self) -> str | None:
        """The window that is open, or the name of the choice."""
        return self._position.question.name if self._position.question else None

    @property
    def result(self) -> Result | None:
        if (ended := self._position.result) is None:
            return None
        outcome = cast(Literal["win", "draw", "loss"], ended.outcome)
        return Result(outcome, list(ended.winners), ended.label, ended.grade, dict(ended.scores))

    def options(self) -> list[tuple[Part, ...]]:
        """Every legal answer: `(choice,)`, `(action, argument, ...)` or `("pass",)`."""
        if self._listing is None and self._position.question:
            # A context manager would double the time that a small game takes here.
            try:
                with self._game._lock:
                    self._listing = self._game._stepper.listing(self._position, self._seed)
            except diagnostics.ScenarioError as problem:
                raise GameError(*_public(problem.diagnostics)) from None
        if self._listing is not None:
            return self._listing.answers.copy()
        with self._on_engine() as match:
            found: list[tuple[Part, ...]] = []
            selections = 0
            for answer in match.answers() if self._position.question else ():
                found.append(answer)
                if (selections := selections + (DONE in answer)) > MOST_SELECTIONS_LISTED:
                    raise ValueError("There are too many selections to list. Build one with next_parts().")
            return found

    def next_parts(self, *parts: Part) -> list[Part]:
        """What may follow these parts of an answer; empty once they are whole. Cheaper than `options`."""
        with self._on_engine() as match:
            return match.options(*parts) if self._position.question else []

    def apply(self, option: Part | Iterable[Part], *more: Part) -> None:
        """Gives an answer, and plays on to the next decision. After an error, nothing has changed."""
        if self._listing and type(option) is tuple and not more and option in self._listing.answers:
            self._apply_listed(self._listing, self._listing.answers.index(option))
            return
        parts = option if isinstance(option, Iterable) and not isinstance(option, str) else [option]
        with self._on_engine() as match:
            match.choose(*parts, *more)
            self._keep(match)

    def _apply_listed(self, listing: Listing, place: int) -> None:
        try:
            with self._game._lock:
                self._position, log = self._game._stepper.answer(self._position, self._seed, listing, place)
        except diagnostics.ScenarioError as problem:
            raise GameError(*_public(problem.diagnostics)) from None
        self._listing, self._told = None, _Told(log, self._told)

    def suggest(self, bot: str | None = None) -> tuple[Part, ...]:
        """The answer that a bot would give, from what the asked seat knows. Nothing changes."""
        with self._on_engine() as match:
            return match.advice(None if bot is None else bot_called(match.game, bot))

    def clone(self) -> State:
        """An independent copy, with the same secrets and the same dice to come."""
        return copy(self)

    def resample(self, seat: str, seed: int | None = None) -> State:
        """An independent copy that looks the same to this seat. All that it does not know is dealt anew."""
        if seat is None:
            raise ValueError("resample() needs a seat. For a copy that keeps every secret, use clone().")
        other = copy(self)
        other._seed, other._told = _seed(seed), None
        with other._on_engine() as match:
            resample(match, seat, other._seed)
            other._keep(match)
            other._told = _Told(self._lines(seat_number(match.game, seat)), None)
        return other

    def __deepcopy__(self, memo: object) -> State:
        return self.clone()

    def view(self, seat: str | None) -> View:
        """Only what this seat sees or remembers; with None, everything."""
        with self._on_engine() as match:
            seen, viewer = match.view(seat), seat_number(match.game, seat)
            return View(seen.board, seen.fields, [line.text for line in self._lines(viewer)])

    def _lines(self, viewer: int) -> list[Event]:
        steps, told = [], self._told
        while told is not None:
            steps.append(told.lines(self._game._compiled))
            told = told.earlier
        return [line for lines in reversed(steps) for line in lines if line.value == viewer]


def _setup(
    options: Mapping[str, str | int | bool] | None,
    variants: Iterable[str],
    use: Iterable[Target],
    without: Iterable[str],
) -> Setup:
    def names(given: Iterable[Target] | Target) -> tuple[str, ...]:
        return tuple(os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given))

    chosen = tuple(
        (name, ("yes" if value else "no") if isinstance(value, bool) else str(value))
        for name, value in (options or {}).items()
    )
    modules = tuple(str(Path(name).resolve()) if Path(name).suffix else name for name in names(use))
    return Setup().joined(Setup(chosen, names(variants), modules, names(without)))


def load(
    target: Target,
    *,
    options: Mapping[str, str | int | bool] | None = None,
    variants: Iterable[str] = (),
    use: Iterable[Target] = (),
    without: Iterable[str] = (),
    bots: Iterable[Target] = (),
) -> Game:
    """Compiles a file or a bundled game, or opens a compiled file.

    `bots` are the bots' files, and the `strategy:NAME`s, that may be seated in it.
    """
    named = [os.fspath(bot) for bot in ([bots] if isinstance(bots, str | os.PathLike) else bots)]
    with _public_errors():
        setup = pipeline.seating(_setup(options, variants, use, without), named)
        game = with_room(lambda: pipeline.load(os.fspath(target), setup))
    for note in game.notes[:1]:
        warnings.warn(f"{note.place.file}:{note.place.line}: {note.message}", stacklevel=2)
    return Game(game)


def lint(
    target: Target,
    *,
    options: Mapping[str, str | int | bool] | None = None,
    variants: Iterable[str] = (),
    use: Iterable[Target] = (),
    without: Iterable[str] = (),
) -> list[Diagnostic]:
    """The errors, warnings and notes for one target."""
    try:
        with _public_errors():
            return _public(pipeline.lint(os.fspath(target), _setup(options, variants, use, without)))
    except GameError as problem:
        return problem.diagnostics


def simulate(
    game: Game | Target,
    games: int = 1000,
    *,
    seed: int | None = None,
    bots: str | Mapping[str, str] | None = None,
    jobs: int = 1,
    max_decisions: int | None = None,
) -> Simulation:
    """Plays many games. `bots` is one bot for all seats, or one for each seat that it names."""
    from scenarist.balance import simulation
    from scenarist.balance.scores import mean_scores

    named = [bots] if isinstance(bots, str) else [f"{seat}={bot}" for seat, bot in (bots or {}).items()]
    played = (game if isinstance(game, Game) else load(game, bots=named))._compiled
    games, jobs, seed = (
        _whole_number("games", games, 1, 2**50),
        _whole_number("jobs", jobs, 1, 1025),
        _seed(seed),
    )
    limit = None if max_decisions is None else _whole_number("max_decisions", max_decisions, 0, 2**62)
    with _public_errors():
        found = simulation.simulate(played, games, seed, "wasm", jobs, limit, bots=bots_for(played, named))
    if found.interrupted:
        raise RuntimeError(found.trouble) if found.trouble else KeyboardInterrupt
    return Simulation(
        found.games,
        seed,
        dict(found.wins),
        dict(found.automaton_wins),
        found.draws,
        found.losses,
        found.unfinished,
        found.faults,
        dict(found.endings),
        found.decisions,
        _public(found.diagnostics),
        {side: score["mean"] for side, score in mean_scores(played, found).items()},
    )
