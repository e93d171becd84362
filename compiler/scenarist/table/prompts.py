"""The next part of a seat's answer, with every option in the game's own words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scenarist.matches.match import Match
from scenarist.runtime import narration, picks, views
from scenarist.runtime.compiled.memory import IN_WORDS, NO_MORE, Slot, Tag
from scenarist.runtime.compiled.tables import CompiledParameter, Picks
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.knowledge import described as described
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.narration import DONE, PASS, Answer, name_of
from scenarist.support.diagnostics import UsageError


@dataclass(frozen=True)
class Option:
    answer: Answer
    # This part alone: a row as its `describe` reads, a number, or an action's name.
    label: str
    # If this part makes the answer whole: how all of it reads.
    saying: str | None = None
    # The table of which `answer` names a row or piece.
    table: str | None = None
    # Where that piece is.
    place: str | None = None
    # How the whole answer reads, if this part ends it or each later part has only one option.
    leads_to: str | None = None
    # What the seat remembers of that row or piece, and no longer sees.
    memory: str | None = None
    # Once the prompt is explained: "costs 3 gold"; what it is or does; and what a pass would give up.
    price: str | None = None
    about: str | None = None
    warning: str | None = None
    # Whether it is a place or a piece, whose notes the board has too.
    is_on_board: bool = False

    @property
    def is_whole(self) -> bool:
        return self.saying is not None


@dataclass(frozen=True)
class Ticking:
    """Several things are being chosen. The options are those that may be added, and DONE if these will do."""

    least: int
    most: int
    # How many of the last parts of `chosen` are its members.
    ticked: int
    # What could be picked before any was.
    candidates: list[Option]

    @property
    def amount(self) -> str:
        """In words. A condition on the whole may allow fewer than this."""
        if self.least == self.most:
            return str(self.least)
        return f"{self.least} to {self.most}" if self.least else f"up to {self.most}"


@dataclass(frozen=True)
class Prompt:
    side: str
    # The window, or the variable of the `choose`.
    name: str
    is_window: bool
    # The parameter or variable that the options are for. Empty when they are actions.
    asks: str
    chosen: list[Option]
    # Empty once `chosen` is a whole answer. A pass comes last.
    options: list[Option]
    ticking: Ticking | None = None
    # Once it is explained: "move Orc from Koro to which hex?", and "37 gold left".
    question: str = ""
    budget: str | None = None


def in_words(name: str) -> str:
    return name.replace("_", " ")


def prompt(match: Match, parts: Sequence[Answer] = ()) -> Prompt:
    """For the seat that must decide. Parts that are not offered are a UsageError."""
    question, machine = match.question, match.machine
    if question is None:
        raise UsageError("The game is over, so there is nothing to choose.")
    tag = machine.choice.options
    words = _Wording(machine, views.player_of(machine, machine[Slot.CHOOSER]))
    asks, chosen = "" if tag == Tag.ACTION else question.name, list[Option]()
    with machine.restoring():
        steps = unticked = words.steps(tag)
        for part in parts:
            step = next((step for step in steps if same(step.answer, part)), None)
            if step is None:
                raise UsageError(f"'{part}' is not offered.")
            chosen.append(words.option(step))
            asks, steps = words.following(step)
            unticked = unticked if steps and steps[0].before else steps
        ticking = None
        if steps and (first := steps[0]).picks:
            candidates = [words.option(step) for step in unticked if step.value != NO_MORE]
            ticking = Ticking(*picks.bounds(machine, first.picks), len(first.before), candidates)
        options = [words.option(step) for step in steps]
    return Prompt(question.side, question.name, tag == Tag.ACTION, asks, chosen, options, ticking)


def same(one: Answer, other: Answer) -> bool:
    """Python takes 1 and True for equal; a game does not."""
    return type(one) is type(other) and one == other


@dataclass(frozen=True)
class _Step:
    answer: Answer
    tag: int
    value: int
    # For a part of an action: its number, and the place of the parameter, or -1 for its name.
    action: int = 0
    place: int = -1
    saying: str | None = None
    # For one of several, or their end: where they are kept, and those picked before it.
    picks: Picks | None = None
    before: tuple[int, ...] = ()


class _Wording:
    def __init__(self, machine: Machine, seat: int) -> None:
        self._machine, self._game, self._seat = machine, machine.game, seat

    def steps(self, tag: int) -> list[_Step]:
        machine = self._machine
        figures, may_pass = machine.figures(machine[Slot.OPTIONS]), machine[Slot.MAY_PASS]
        said = [] if machine.choice.several else self._sayings()
        if machine.choice.several:
            steps, passing = self._members(tag, 0, 0, machine.choice.several, ()), PASS
        elif tag == Tag.ACTION:
            steps = [_Step(name_of(self._game, tag, figure), tag, figure, figure) for figure in figures]
            passing = said[0] if said else PASS
        else:
            said = said or [described(machine, tag, figure, self._seat) for figure in figures]
            steps = [
                _Step(name_of(self._game, tag, figure), tag, figure, saying=words)
                for figure, words in zip(figures, said, strict=True)
            ]
            passing = PASS
        return steps + [_Step(PASS, 0, 0, saying=passing)] * bool(may_pass)

    def _members(
        self, tag: int, action: int, place: int, kept: Picks, before: tuple[int, ...]
    ) -> list[_Step]:
        values = picks.following(self._machine, action, place, kept, before)
        said = (self._sayings() or [DONE])[0] if NO_MORE in values and not action else None
        return [
            _Step(
                name_of(self._game, tag, v),
                tag,
                v,
                action,
                place,
                said if v == NO_MORE else None,
                kept,
                before,
            )
            for v in values
        ]

    def _sayings(self) -> list[str]:
        machine = self._machine
        with machine.restoring():
            machine[Slot.REPLY] = IN_WORDS
            try:
                machine.run("resume")
            except Fault:
                machine.take_log()
                return []
            return [event.text for event in narration.events(self._game, machine.take_log())]

    @cached_property
    def _knowledge(self) -> Knowledge:
        return Knowledge(self._machine, self._seat)

    def option(self, step: _Step) -> Option:
        if not step.tag:
            words = step.saying or PASS
            return Option(PASS, words, words, leads_to=words)
        ahead, leads_to = [step], step.saying
        is_member = step.picks and step.value != NO_MORE
        if step.action and not is_member:
            while len(ahead) == 1:
                ahead = self.following(ahead[0])[1]
            leads_to = None if ahead else described(self._machine, Tag.ACTION, step.action, self._seat)
        is_whole = not step.action or not any(parameter.chosen for parameter in self._later(step))
        if step.picks and not is_member:
            return Option(DONE, DONE, leads_to if is_whole else None, leads_to=leads_to)
        table = self._game.tables[step.tag - Tag.TABLES] if step.tag >= Tag.TABLES else None
        return Option(
            step.answer,
            in_words(str(step.answer))
            if step.tag == Tag.ACTION
            else described(self._machine, step.tag, step.value, self._seat),
            leads_to if is_whole else None,
            table.name if table else None,
            self._knowledge.place(step.tag, step.value) if table and table.in_play is not None else None,
            leads_to,
            self._memory(step.tag - Tag.TABLES, step.value),
        )

    def _memory(self, table: int, row: int) -> str | None:
        has_secrets = any(stored.secret and stored.axes == (table,) for stored in self._game.fields)
        return self._knowledge.reminder(table, row) if has_secrets else None

    def _later(self, step: _Step) -> tuple[CompiledParameter, ...]:
        return self._game.actions[step.action - 1].parameters[step.place + 1 :]

    def following(self, step: _Step) -> tuple[str, list[_Step]]:
        """Fills in the arguments up to the next that is chosen, and gives its name and options."""
        machine = self._machine
        if step.picks and step.value != NO_MORE:
            asks = (
                self._game.actions[step.action - 1].parameters[step.place] if step.action else machine.choice
            )
            members = (*step.before, step.value)
            return asks.name, self._members(step.tag, step.action, step.place, step.picks, members)
        if step.picks:
            picks.put(machine, step.picks, step.before)
        elif step.place >= 0:
            machine[Slot.ARGUMENTS + 8 * step.place] = step.value
        for place, parameter in enumerate(self._later(step) if step.action else [], step.place + 1):
            tag = parameter.options
            if parameter.several:
                return parameter.name, self._members(tag, step.action, place, parameter.several, ())
            values = picks.listed(machine, step.action, place)
            if parameter.chosen:
                steps = [_Step(name_of(self._game, tag, v), tag, v, step.action, place) for v in values]
                return parameter.name, steps
            machine[Slot.ARGUMENTS + 8 * place] = values[0]
        return "", []
