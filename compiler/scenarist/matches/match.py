"""One game, played a decision at a time."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scenarist.bots.mcts import Searcher
from scenarist.bots.seats import RANDOM, Bot, default_bot, take_seats
from scenarist.bots.seats import seat_number as seat_number
from scenarist.matches.playouts import DECISIONS_BETWEEN_STOPS
from scenarist.runtime import narration, picks, views
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import BY_BOT, KNOWLEDGE, NO_MORE, QUEUE_ENTRIES, SUGGEST, Slot, Tag
from scenarist.runtime.compiled.tables import CompiledChoice, CompiledParameter
from scenarist.runtime.machine import Fault, Machine, Snapshot
from scenarist.runtime.narration import DONE, PASS, Answer, name_of
from scenarist.runtime.result import Result, result_of
from scenarist.support.diagnostics import UsageError

_LOG_KEPT_OF_A_LOOP = 2**17


@dataclass(frozen=True)
class Question:
    seat: str
    side: str
    # The window, or the variable of the `choose`.
    name: str


class _Step(NamedTuple):
    """Where some parts of an answer lead."""

    reply: int
    options: dict[Answer, int]
    # No other parameter is to be chosen after this one.
    is_last: bool = False
    is_picking: bool = False


def seed_or_any(seed: int | None) -> int:
    """A short seed could be found from the first few rolls. JSON readers keep 53 bits."""
    return secrets.randbits(53) if seed is None else seed


def require_playable(game: Game) -> None:
    if "start" not in game.exports:
        raise UsageError(f"'{game.title}' is a module with no game of its own. Add it to one with --use.")


class Match:
    """An answer is given in parts: a `choose` has one; an action has its name, then its parameters.
    Where several things are chosen, each is a part, in any order, and DONE follows them.

    `listeners` are the seats whose logs are kept; None is a spectator. Where a step is given
    `outcomes`, chance reads those (each from 0) instead of the generator, and running out is a fault.
    """

    def __init__(
        self,
        game: Game,
        seed: int = 0,
        engine: str = "wasm",
        listeners: tuple[str | None, ...] = (None,),
        started: bool = True,
        bots: Mapping[str, Bot] | None = None,
        follow: int = KNOWLEDGE,
        is_brief: bool = True,
    ) -> None:
        require_playable(game)
        # A search needs the quickest code, which then serves here too.
        searches = any(bot.kind == "mcts" for bot in (bots or {}).values())
        self.game, self.machine = game, Machine(game, engine, is_brief and not searches)
        self._engine = engine
        self.seed = self.machine.seed = seed
        self.machine[Slot.LISTENERS] = sum({1 << seat_number(game, seat) for seat in listeners})
        self.machine[Slot.FOLLOW] = follow
        self.events: list[narration.Event] = []
        self.bots = {**dict.fromkeys(game.seats, default_bot(game)), **(bots or {})}
        # Called between the slices of a search, which gives up if it answers yes.
        self.meanwhile: Callable[[], bool] = bool
        if started:
            self.restart()

    def restart(self, outcomes: list[int] | None = None) -> None:
        self.events.clear()
        self._run("start", outcomes, self.seed)

    def play_out(self, max_decisions: int | None = None) -> None:
        """Plays a whole game with its bots: the same one that a simulation plays for this seed."""
        limit = self.game.decision_limit if max_decisions is None else max_decisions
        try:
            self.machine[Slot.STOP_AT] = 0
            self.restart()
            while self.machine[Slot.WAITING] and self.decisions < limit:
                self.machine[Slot.STOP_AT] = min(limit, self.decisions + DECISIONS_BETWEEN_STOPS)
                self.choose_by_bot()
        finally:
            self.machine[Slot.STOP_AT] = 0

    def _run(self, export: str, outcomes: list[int] | None, *arguments: int) -> None:
        machine = self.machine
        # More than the queue holds go at the far end of the log.
        is_long = outcomes is not None and len(outcomes) > QUEUE_ENTRIES
        queue = machine.layout.size - 8 * len(outcomes or []) if is_long else machine.layout.queue
        machine[Slot.QUEUE_NEXT] = queue
        machine[Slot.QUEUE_END] = 0 if outcomes is None else queue + 8 * len(outcomes)
        for place, outcome in enumerate(outcomes or []):
            machine[queue + 8 * place] = outcome
        try:
            machine.run(export, *arguments)
        except Fault as fault:
            if fault.diagnostic.code in ("endless-loop", "limit"):
                machine[Slot.LOG_END] = min(machine[Slot.LOG_END], machine.layout.log + _LOG_KEPT_OF_A_LOOP)
            raise
        finally:
            self.events += narration.events(self.game, machine.take_log())

    @property
    def decisions(self) -> int:
        return self.machine[Slot.DECISIONS]

    @property
    def result(self) -> Result | None:
        machine, at = self.machine, self.game.scores
        if not machine[Slot.ENDING]:
            return None
        scores = [] if at is None else [machine[at + 8 * side] for side in range(len(self.game.sides))]
        return result_of(self.game, machine[Slot.ENDING], machine[Slot.WINNERS], scores)

    @property
    def question(self) -> Question | None:
        if not self.machine[Slot.WAITING]:
            return None
        side = self.machine[Slot.CHOOSER]
        seat = views.player_of(self.machine, side)
        return Question(self.game.sides[seat - 1], self.game.sides[side - 1], self._choice.name)

    @property
    def _choice(self) -> CompiledChoice:
        if not self.machine[Slot.WAITING]:
            raise UsageError("The game is over, so there is nothing to choose.")
        return self.machine.choice

    def log(self, seat: str | None = None) -> list[str]:
        viewer = seat_number(self.game, seat)
        return [event.text for event in self.events if event.tag == Tag.LINE and event.value == viewer]

    def view(self, seat: str | None = None) -> views.View:
        return views.view(self.machine, seat_number(self.game, seat))

    def options(self, *parts: Answer) -> list[Answer]:
        """What may follow these parts of an answer. Empty when they are a whole answer."""
        return list(self._follow(parts).options)

    def answers(self, *parts: Answer) -> Iterator[tuple[Answer, ...]]:
        """The whole answers that start with these parts. Each selection comes once."""
        step = self._follow(parts, in_order=True)
        if not step.options and not step.is_picking:
            yield parts
        for option in step.options:
            ends = step.is_last and (option == DONE or not step.is_picking)
            yield from [(*parts, option)] if ends else self.answers(*parts, option)

    def count_answers(self) -> int:
        return sum(1 for _ in self.answers())

    def choose(self, *parts: Answer, outcomes: list[int] | None = None) -> None:
        reply, following, *_ = self._follow(parts)
        if following:
            raise UsageError(
                f"This answer is not whole. Next comes one of: {', '.join(map(str, following))}."
            )
        self.machine[Slot.REPLY] = reply
        self._run("resume", outcomes)

    def choose_by_bot(self, bot: Bot | None = None) -> None:
        """Lets a bot decide, as it would in a simulation: this one, or else the seat's own."""
        bot = self._seat(bot)
        searches = bot.kind == "mcts"
        reply = self._searcher.reply(self.machine, bot, self.meanwhile) if searches else BY_BOT
        self.machine[Slot.REPLY] = reply
        self._run("resume", None)

    def advice(self, bot: Bot | None = None) -> tuple[Answer, ...]:
        """The whole answer that a bot would give. Nothing changes."""
        machine, before = self.machine, self.snapshot()
        bot = self._seat(bot)
        try:
            if bot.kind == "mcts":
                return self._answer(self._searcher.reply(machine, bot))
            machine[Slot.REPLY] = SUGGEST
            self._run("resume", None)
            return self._answer(machine[Slot.SUGGESTED])
        finally:
            self.restore(before)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.game, self._engine)

    def _seat(self, bot: Bot | None) -> Bot:
        asked = self._choice and self.question
        assert asked
        bot = bot or self.bots.get(asked.seat, RANDOM)
        take_seats(self.machine, {**self.bots, asked.seat: bot})
        return bot

    def _answer(self, reply: int) -> tuple[Answer, ...]:
        """A reply, with the arguments that are in place for it, by name."""
        machine, tag = self.machine, self._choice.options
        figures = machine.figures(machine[Slot.OPTIONS])
        if reply == len(figures):
            return (PASS,)
        parts = [] if self._choice.several else [name_of(self.game, tag, figures[reply])]
        for place, parameter in enumerate(self._parameters(figures[reply])):
            if parameter.several:
                members = machine.figures(parameter.several.address)
                parts += [*(name_of(self.game, parameter.options, member) for member in members), DONE]
            elif parameter.chosen:
                parts.append(name_of(self.game, parameter.options, machine[Slot.ARGUMENTS + 8 * place]))
        return tuple(parts)

    def _parameters(self, option: int) -> tuple[CompiledParameter, ...]:
        """Those of the action that this option is. A `choose` of several is like one parameter."""
        choice = self._choice
        if choice.several:
            return (CompiledParameter(choice.name, choice.options, True, choice.several),)
        return self.game.actions[option - 1].parameters if choice.options == Tag.ACTION else ()

    def _follow(self, parts: tuple[Answer, ...], in_order: bool = False) -> _Step:
        """Checks the parts and prepares the arguments. Members that come `in_order` are taken on trust."""
        machine, tag, is_several = self.machine, self._choice.options, bool(self._choice.several)
        figures = machine.figures(machine[Slot.OPTIONS])
        options: dict[Answer, int] = {name_of(self.game, tag, figure): n for n, figure in enumerate(figures)}
        if machine[Slot.MAY_PASS]:
            options[PASS] = len(figures)
        if not parts:
            return _Step(0, options, is_last=tag != Tag.ACTION and not is_several)
        reply = _picked(options, parts[0])
        parameters = self._parameters(figures[reply]) if reply < len(figures) else ()
        rest = list(parts if is_several and parameters else parts[1:])
        action = figures[reply] if parameters and not is_several else 0
        for place, parameter in enumerate(parameters):
            is_last = not any(later.chosen for later in parameters[place + 1 :])
            if parameter.several:
                if (following := self._pick(action, place, parameter, rest, in_order)) is not None:
                    return _Step(reply, following, is_last, is_picking=True)
                continue
            values = picks.listed(machine, action, place)
            options = {name_of(self.game, parameter.options, value): value for value in values}
            if parameter.chosen and not rest:
                return _Step(reply, options, is_last)
            machine[Slot.ARGUMENTS + 8 * place] = (
                _picked(options, rest.pop(0)) if parameter.chosen else values[0]
            )
        if rest:
            raise UsageError(f"This answer has too many parts: {rest[0]} is not needed.")
        return _Step(reply, {})

    def _pick(
        self, action: int, place: int, parameter: CompiledParameter, rest: list[Answer], in_order: bool
    ) -> dict[Answer, int] | None:
        """Takes members off `rest`, and puts them in place. Gives what may follow, unless DONE came."""
        machine, kept, members = self.machine, parameter.several, list[int]()
        assert kept
        options: dict[Answer, int] = {}
        while True:
            if not (in_order and members and rest):
                values = picks.following(machine, action, place, kept, members, in_order)
                options = {name_of(self.game, parameter.options, value): value for value in values}
            if not rest:
                return options
            if (
                member := _picked(options | {DONE: NO_MORE} if in_order else options, rest.pop(0))
            ) == NO_MORE:
                picks.put(machine, kept, members)
                return None
            members.append(member)

    def snapshot(self) -> tuple[Snapshot, int]:
        return self.machine.snapshot(), len(self.events)

    def restore(self, snapshot: tuple[Snapshot, int]) -> None:
        self.machine.restore(snapshot[0])
        del self.events[snapshot[1] :]


def _picked(options: dict[Answer, int], answer: Answer) -> int:
    if answer not in options:
        raise UsageError(f"'{answer}' is not offered. The options are: {', '.join(map(str, options))}.")
    return options[answer]
