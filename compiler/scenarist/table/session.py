"""A game that people play, with bots in the other seats. Front ends get from it only what a seat may know."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Protocol

from scenarist.bots.mcts import Stopped
from scenarist.bots.seats import Bot, bots_for, seat_and_bot
from scenarist.matches.match import Match, seat_number
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import WATCH, Slot, Tag
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.narration import PASS, Answer
from scenarist.runtime.result import Result
from scenarist.runtime.views import View
from scenarist.support.diagnostics import Diagnostic, ScenarioError, UsageError
from scenarist.table import explaining, prompts, saves, sights, undoing
from scenarist.table.notes import Notes
from scenarist.table.prompts import Prompt
from scenarist.table.rules.book import book_for_play, goals_of, with_goals
from scenarist.table.rules.parts import Section
from scenarist.table.saves import PERSON, Course, Saved
from scenarist.table.sights import Moment, Review, Seen, Sight
from scenarist.table.why.answers import answer
from scenarist.table.why.reasons import Reason


class Store(Protocol):
    """Where a game is kept, such as a `SaveFile`. Trouble is a `ScenarioError`."""

    path: Path

    def write(self, text: str) -> None: ...

    def unnamed(self, title: str, text: str) -> Store:
        """Writes to a new one of the same kind."""


class Refused(UsageError):
    """Nothing has changed. The message is for the player."""


class Session:
    """Not safe for several threads at once. A person's seat keeps a bot too, for `hint` and `auto`."""

    def __init__(self, match: Match, engine: str, people: Iterable[str], bots: dict[str, Bot]) -> None:
        self.game, self.bots, self._match, self._engine = match.game, bots, match, engine
        people = list(people)
        for seat in people:
            seat_number(self.game, seat)
        self.people = [seat for seat in self.game.seats if seat in people]
        self.file: Store | None = None
        # What a player has written to go with the save.
        self.note = ""
        # What stopped the game, if its rules have an error; and what stopped the last save.
        self.fault: Diagnostic | None = None
        self.unsaved: Diagnostic | None = None
        # Hears when the game has had to move to another file, or could not be saved at all.
        self.tell_host: Callable[[str], None] = lambda news: None
        # Called while a bot decides, and may look at the game. If it answers yes, `Stopped` is raised.
        self.meanwhile: Callable[[], bool] = bool
        # The seat that a bot is deciding for, during that call.
        self.thinking: str | None = None
        # The moment before each choice of a person, and whose it was.
        self._past: list[tuple[str, Moment]] = []
        self._books: dict[str | None, list[Section]] = {}

    @classmethod
    def start(
        cls,
        game: Game,
        people: Iterable[str],
        bots: dict[str, Bot] | None = None,
        seed: int = 0,
        engine: str = "wasm",
        file: Store | None = None,
        bots_wait: bool = False,
    ) -> Session:
        """If `bots_wait`, they make their first moves in `go_on`."""
        match = Match(game, seed, engine, listeners=(None, *game.seats), started=False, follow=WATCH)
        session = cls(match, engine, people, bots or bots_for(game, []))
        session._guarded(match.restart)
        session._open(file, bots_wait)
        return session

    @classmethod
    def resume(
        cls,
        saved: Saved,
        engine: str = "wasm",
        file: Store | None = None,
        people: Iterable[str] | None = None,
        bots: Sequence[str] = (),
        bots_wait: bool = False,
    ) -> Session:
        """The seats are as they were, but for `people` and for `bots`, which are as --bot takes them."""
        game, players = saved.game, saved.record["players"]
        named = {seat_and_bot(choice)[0] for choice in bots}
        kept = [f"{seat}={bot}" for seat, bot in players.items() if bot != PERSON and not named & {seat, ""}]
        if people is None:
            people = [seat for seat, player in players.items() if player == PERSON and seat not in named]
        match = saved.match(engine, (None, *game.seats))
        match.machine[Slot.FOLLOW] = WATCH
        session = cls(match, engine, people, bots_for(game, [*kept, *bots]))
        session.note = saved.record.get("note", "")
        session._guarded(lambda: saved.replay(match, session._remember))
        session._open(file, bots_wait)
        return session

    @classmethod
    def retraced(
        cls, game: Game, people: Iterable[str], bots: dict[str, Bot], course: Course, engine: str
    ) -> tuple[Session, int | None]:
        """The same decisions and rolls under other rules, as far as they fit. A new fault is raised.

        Also gives the number of decisions that were kept, unless the whole course was.
        """
        match = Match(game, course.seed, engine, listeners=(None, *game.seats), started=False, follow=WATCH)
        session, kept = cls(match, engine, people, bots), None

        def fits(step: Callable[[], None], is_last: bool) -> bool:
            try:
                step()
            except UsageError:
                return False
            except Fault as fault:
                if saves.is_misfit(fault):
                    return False
                session.fault = replace(fault.diagnostic, seed=None)
                if not (is_last and course.has_faulted):
                    raise ScenarioError(session.fault) from None
            return True

        if not fits(partial(saves.feed, match, match.restart, course.rolls), not course.decisions):
            return cls.start(game, people, bots, course.seed, engine), 0
        for number, decision in enumerate(course.decisions):
            before = match.snapshot(), len(session._past)
            session._remember(decision["seat"])
            if not fits(partial(saves.take, match, decision), number + 1 == len(course.decisions)):
                match.restore(before[0])
                del session._past[before[1] :]
                kept = number
                break
        # A side that is new keeps the stream that it starts with.
        fresh = saves.streams_of(match.machine)
        saves.set_streams(match.machine, [*course.streams, *fresh[len(course.streams) :]][: len(fresh)])
        session._let_bots_move()
        return session, kept

    def _open(self, file: Store | None, bots_wait: bool) -> None:
        if file:
            self.keep_in(file)
        if not bots_wait:
            self.go_on()

    def go_on(self) -> None:
        """The bots move until a person must decide."""
        if self._let_bots_move():
            self.save()

    # What a seat may know

    @property
    def waiting_for(self) -> str | None:
        """The person's seat that must decide. None if the game has ended, faulted or is unfinished."""
        question = None if self.fault else self._match.question
        return question.seat if question and question.seat in self.people else None

    @property
    def result(self) -> Result | None:
        return self._match.result

    @property
    def decisions(self) -> int:
        """It counts secret ones too: show it only once the game is over."""
        return self._match.decisions

    @property
    def seed(self) -> int:
        """It foretells the dice: show it only once the game is over."""
        return self._match.seed

    def sight(self, seat: str | None) -> Sight:
        return sights.sight(self._match, seat)

    def view(self, seat: str | None) -> View:
        return self._match.view(seat)

    def inspect(self, seat: str | None, look: Callable[[Machine, int], Seen]) -> Seen:
        """Calls `look(machine, seat's number)`, then puts the state back. It must heed what the seat sees."""
        return sights.inspect(self._match, seat, look)

    def prompt(self, seat: str, parts: Sequence[Answer] = ()) -> Prompt | None:
        """The options that follow these parts; None if it is not this seat's turn."""
        if self.waiting_for != seat:
            return None
        try:
            return prompts.prompt(self._match, parts)
        except UsageError as problem:
            raise Refused(str(problem)) from None

    def explain(self, seat: str, prompt: Prompt) -> Prompt:
        """This moment's prompt with its question and budget, and with what its options cost and do."""
        self._require_turn(seat)
        return explaining.explained(self._match, prompt)

    def token(self, seat: str) -> str:
        """Names the moment, from nothing but what the seat knows. Each of its own choices changes it."""
        viewer = seat_number(self.game, seat)
        # A piece's number would tell which of two that look alike it is.
        known = [
            event.text or [re.sub(r" \d+$", "", str(part)) for part in event.parts]
            for event in self._match.events
            if (event.tag == Tag.LINE and event.value == viewer)
            or (event.tag == Tag.DECISION and event.parts[0] == seat)
        ]
        return hashlib.sha256(repr((self.game.fingerprint, seat, known)).encode()).hexdigest()[:20]

    def hint(self, seat: str) -> Prompt:
        """What the seat's bot would do: the prompt's `chosen` is the whole answer."""
        self._require_turn(seat)
        return prompts.prompt(self._match, self._match.advice(self.bots[seat]))

    def belongings(self, seat: str) -> list[tuple[str, list[str]]]:
        """The seat's sides and pieces, each with what its fields hold."""
        return self.inspect(seat, lambda machine, number: Knowledge(machine, number).belongings())

    def everything(self, seat: str) -> list[tuple[str, list[str]]]:
        """The same for all that the seat sees, whoever's it is."""
        return self.inspect(seat, lambda machine, number: Knowledge(machine, number).everything())

    def remembered(self, seat: str) -> list[tuple[str, list[str]]]:
        """The same for what the seat still knows and no longer sees, unless the display tells it."""
        return self.inspect(
            seat, lambda machine, number: (known := Knowledge(machine, number)).remembered(known.displayed)
        )

    def why(self, seat: str, question: str, parts: Sequence[Answer] | None = None) -> list[Reason]:
        """Which rules made a figure or forbid a move, as far as the seat can know. It has chosen `parts`."""
        prompt = None if parts is None else self.prompt(seat, parts)
        notes = self.inspect(seat, Notes).of
        return self.inspect(seat, lambda machine, number: answer(machine, number, question, prompt, notes))

    def rules(self, seat: str | None) -> list[Section]:
        """All that a sheet has, as far as the seat may know it."""
        if seat not in self._books:
            self._books[seat] = sights.inspect(sights.opening(self._match, self._engine), seat, book_for_play)
        return with_goals(self._books[seat], self.inspect(seat, goals_of))

    def review(self, seat: str | None) -> Review:
        return Review(self._match, self._engine, seat)

    # What a seat may do

    def choose(self, seat: str, parts: Sequence[Answer]) -> None:
        self._require_turn(seat)
        following = self.prompt(seat, parts)
        if not parts or following is None or following.options:
            raise Refused("This answer is not whole.")
        self._remember(seat)
        self._guarded(lambda: self._match.choose(*parts))
        self._save_and_go_on()

    def choose_together(self, seat: str, parts: Sequence[Answer], others: Sequence[Answer]) -> list[Answer]:
        """An action for one piece, its second part, and then the same for each of the others. One undo takes
        it all back. It ends if another question comes between; if none does, gives those that were refused.
        """
        asked, moments, refused = self._match.question, len(self._past) + 1, []
        self.choose(seat, parts)
        for other in others:
            if self.fault or self._match.question != asked:
                return []
            try:
                self.choose(seat, [parts[0], other, *parts[2:]])
            except Refused:
                refused.append(other)
            del self._past[moments:]
        return refused if self._match.question == asked else []

    def auto(self, seat: str) -> None:
        """The seat's bot plays until it passes, another window opens, or another person must decide."""
        self._require_turn(seat)
        self._remember(seat)
        match, phase = self._match, self._match.question
        in_window = self._is_window()
        for _ in range(self.game.decision_limit):
            asked = match.question
            if self.fault or asked is None or phase is None:
                break
            is_phase = (asked.seat, asked.name) == (seat, phase.name)
            is_aside = in_window and not self._is_window() and asked.seat not in set(self.people) - {seat}
            if not is_phase and not is_aside:
                break
            known = len(match.events)
            self._move_bot(asked.seat)
            if is_phase and any(event.parts[2:] == (PASS,) for event in match.events[known:]):
                break
        self._save_and_go_on()

    @property
    def last_chooser(self) -> str | None:
        return self._past[-1][0] if self._past else None

    def last_answer(self, seat: str) -> tuple[str, tuple[Answer, ...]] | None:
        """The name of the question that the seat answered last, and its answer."""
        decisions = (event.parts for event in reversed(self._match.events) if event.tag == Tag.DECISION)
        return next(((str(parts[1]), parts[2:]) for parts in decisions if parts[0] == seat), None)

    def undo_refusal(self, seat: str) -> str | None:
        """Why the seat cannot take back its last choice, or None if it can."""
        own = [moment for chooser, moment in self._past if chooser == seat]
        if not own:
            return "You have no choice to take back."
        if self.people == [seat]:
            return None
        return "The game has stopped." if self.fault else undoing.obstacle(self._match, own[-1], seat)

    def undo(self, seat: str) -> None:
        if refusal := self.undo_refusal(seat):
            raise Refused(refusal)
        machine, (_, moment) = self._match.machine, self._past.pop()
        # The dice go on from where they are, so that nobody plays on knowing the next rolls.
        streams = saves.streams_of(machine)
        moment.restore(machine)
        saves.set_streams(machine, streams)
        del self._match.events[moment.events :]
        self.fault = None
        self.save()

    # Saving

    @property
    def course(self) -> Course:
        streams = saves.streams_of(self._match.machine)
        return Course(self.seed, *saves.record_of(self._match), streams, self.fault is not None)

    def saved(self, game_json: str | None = None) -> str:
        """The whole game, secrets and all."""
        return saves.saved(self._match, self.bots, self.people, game_json or self._game_json, self.note)

    @cached_property
    def _game_json(self) -> str:
        return saves.game_text(self.game)

    def save_as(self, file: Store) -> None:
        """Saves here, now and after every change."""
        file.write(self.saved())
        self.file, self.unsaved = file, None

    def keep_in(self, file: Store) -> None:
        """The same, but any trouble with the file only moves the game."""
        self.file = file
        self.save()

    def save(self) -> None:
        """If the file fails, the game goes on in a new one. If that fails too, it shows in `unsaved`."""
        if self.file is None:
            return
        text = self.saved()
        try:
            self.file.write(text)
        except ScenarioError as problem:
            trouble = f"{self.file.path}: {problem.diagnostics[0].message}"
            try:
                self.file = self.file.unnamed(self.game.title, text)
            except ScenarioError:
                self.unsaved = problem.diagnostics[0]
                self.tell_host(f"{trouble} The last move is not saved, as no other place takes it either.")
                return
            self.tell_host(f"{trouble} The game is now saved in {self.file.path}.")
        self.unsaved = None

    def _require_turn(self, seat: str) -> None:
        if self.waiting_for != seat:
            raise Refused("It is not your turn." if self.waiting_for else "The game is over.")

    def _remember(self, seat: str) -> None:
        if seat in self.people:
            self._past.append((seat, Moment(self._match)))

    def _is_window(self) -> bool:
        return bool(self._match.machine.choice.options == Tag.ACTION)

    def _guarded(self, step: Callable[[], None]) -> None:
        try:
            step()
        except Fault as fault:
            # People chose, so the seed alone would not play this game again.
            self.fault = replace(fault.diagnostic, seed=None)

    def _move_bot(self, seat: str) -> None:
        self.thinking, self._match.meanwhile = seat, self.meanwhile
        try:
            if self.meanwhile():
                raise Stopped
            self._guarded(lambda: self._match.choose_by_bot(self.bots[seat]))
        finally:
            self.thinking = None

    def _save_and_go_on(self) -> None:
        # Bots may think for long, so the person's choice is saved first.
        self.save()
        self.go_on()

    def _let_bots_move(self) -> bool:
        match, before = self._match, self._match.decisions
        while not self.fault and (asked := match.question) and asked.seat not in self.people:
            if match.decisions - before >= self.game.decision_limit:
                break
            self._move_bot(asked.seat)
        return match.decisions > before
