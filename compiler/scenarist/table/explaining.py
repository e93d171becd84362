"""Tells what a prompt asks, what there is to spend, and what each option costs and does.

All of it is worked out from the options on offer and from what the seat knows, so it tells no secret.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Hidden
from scenarist.language.types import Collection
from scenarist.matches.match import Match
from scenarist.runtime import views
from scenarist.runtime.compiled.memory import Slot, Tag
from scenarist.runtime.compiled.written import Choice, written
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Machine
from scenarist.runtime.narration import DONE, PASS, Answer, inflected
from scenarist.support.diagnostics import ScenarioError, listing
from scenarist.table import questions
from scenarist.table.notes import Notes
from scenarist.table.prompts import Option, Prompt
from scenarist.table.why.decoding import Hint
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.table.why.working import FAILURES

# An option with more ways to go on than this shows no price until more of it is chosen.
_MOST_WAYS = 64
# The same for all the options of one prompt.
_MOST_TRIALS = 600
Whole = tuple[Answer, ...]
# What an answer takes of each budget; and False if a roll, a choice or a secret may yet change that.
Trial = tuple[dict[str, int], bool]


def explained(match: Match, prompt: Prompt) -> Prompt:
    """A game whose reasons are damaged, or too old to have these, keeps its bare options."""
    machine = match.machine
    side = machine[Slot.CHOOSER]
    with machine.restoring(), suppress(ScenarioError, *FAILURES):
        ways, choice = _ways(match, prompt), None if prompt.is_window else _priced_choice(machine)
        with machine.restoring():
            notes = Notes(machine, views.player_of(machine, side))
        knowledge = Knowledge(machine, views.player_of(machine, side))
        return _Explainer(knowledge, side, notes, prompt, choice).prompt(ways)
    return replace(prompt, question=questions.of_choice(prompt))


def _ways(match: Match, prompt: Prompt) -> dict[Answer, list[Whole]]:
    """The whole actions to which each option leads, where they are wanted and few."""
    from_here, found, left = [part.answer for part in prompt.chosen], {}, _MOST_TRIALS
    told = written(match.game)
    priced = {one["name"] for one in told["actions"] if one.get("paying") is not None}
    priced |= {one["on"] for one in told.get("explanations", []) if one["key"] == "price"}
    for option in prompt.options if prompt.is_window else []:
        parts = (*from_here, option.answer)
        is_member = prompt.ticking and option.answer != DONE
        if parts[0] != PASS and not is_member and (option.leads_to or (parts[0] in priced and left > 0)):
            ways = [parts] if option.is_whole else list(islice(match.answers(*parts), _MOST_WAYS + 1))
            found[option.answer], left = ways * (len(ways) <= _MOST_WAYS), left - len(ways)
    return found


def _priced_choice(machine: Machine) -> Choice | None:
    """The one that is asked, unless another has its name and line."""
    game, asked = machine.game, machine.choice
    key = asked.name, game.place(asked.place)[0].line
    alike = [one for one in written(game)["choices"] if (one["name"], one["line"]) == key]
    return alike[0] if len(alike) == 1 and alike[0].get("paying") is not None else None


def _counted(low: int, high: int, unit: str) -> str:
    return f"{low if low == high else f'{low} to {high}'} {inflected(unit, high != 1)}"


def _price(trials: list[Trial]) -> str | None:
    costs, gains = list[str](), list[str]()
    is_sure = all(is_sure for _, is_sure in trials)
    for unit in dict.fromkeys(unit for paid, _ in trials for unit in paid):
        low, high = (end(paid.get(unit, 0) for paid, _ in trials) for end in (min, max))
        # What may be a gain, or may not, is told once more of it is chosen.
        costs += [_counted(low, high, unit)] * (low >= 0 and high > 0)
        gains += [_counted(-high, -low, unit)] * (high < 0)
    said = [f"{verb} {listing(what)}" for verb, what in (("costs", costs), ("gains", gains)) if what]
    return ", ".join(said) + " at first" * (not is_sure) if said else None


class _Explainer:
    def __init__(
        self, knowledge: Knowledge, side: int, notes: Notes, prompt: Prompt, choice: Choice | None
    ) -> None:
        self._side, self._choice = side, choice
        self._game, self._notes, self._prompt = knowledge.game, notes, prompt
        self._knowledge, self._evaluator = knowledge, SeatEvaluator(knowledge)
        self._evaluator.act_as(side)
        self._decoded = self._evaluator.decoded
        self._actions = {routine.name: routine for routine in self._decoded.actions}
        self._chosen = {one.name: [p.chosen for p in one.parameters] for one in self._game.actions}
        # By their units: each with what it holds now.
        self._budgets = {
            hint.unit: (hint, held)
            for key in ("purse", "budget")
            for hint, held in self._hints(prompt.name, key, ())
            if isinstance(held, int)
        }
        self._spent: set[str] = set()

    def prompt(self, ways: dict[Answer, list[Whole]]) -> Prompt:
        prompt = self._prompt
        options = [self._option(option, ways.get(option.answer, [])) for option in prompt.options]
        ticking = prompt.ticking and replace(
            prompt.ticking, candidates=[self._option(option, []) for option in prompt.ticking.candidates]
        )
        budgets = [
            _counted(held, held, unit)
            for unit, (hint, held) in self._budgets.items()
            if hint.key == "budget" or unit in self._spent
        ]
        budget = f"{listing(budgets)} left" if budgets else None
        return replace(prompt, options=options, ticking=ticking, question=self._question(), budget=budget)

    def _question(self) -> str:
        prompt = self._prompt
        if prompt.is_window and prompt.chosen and prompt.options:
            action, known = self._arguments([part.answer for part in prompt.chosen])
            saying = self._decoded.actions[action].saying
            return questions.of_parameter(self._evaluator, action, known, saying, bool(prompt.ticking))
        return self._last(prompt.name, "ask") or questions.of_choice(prompt)

    def _hints(self, on: str, key: str, known: Sequence[m.Constant]) -> Iterator[tuple[Hint, m.Constant]]:
        """Those that apply, with what each comes to. One that hangs on a secret is left out."""
        for hint in self._decoded.hints:
            if (hint.on, hint.key) == (on, key) and hint.needs <= len(known):
                with suppress(Hidden, *FAILURES):
                    if found := self._evaluator.run(
                        hint.body, Bound(zip(hint.parameters, known, strict=False))
                    ):
                        yield hint, found.result

    def _last(self, on: str, key: str) -> str | None:
        return next((str(words) for _, words in reversed([*self._hints(on, key, ())])), None)

    def _arguments(self, parts: Sequence[Answer]) -> tuple[m.Routine, list[m.Constant]]:
        """The action, and as many of its arguments as these parts settle."""
        action, rest, known = self._actions[str(parts[0])], list(parts[1:]), list[m.Constant]()
        domains = self._decoded.actions[action].domains
        for parameter, domain, is_chosen in zip(
            action.parameters, domains, self._chosen[action.name], strict=True
        ):
            tag = self._decoded.tag(parameter.type)
            if not is_chosen:
                try:
                    known.append(
                        self._evaluator.value(domain, Bound(zip(action.parameters, known, strict=False)))
                    )
                except (Hidden, *FAILURES):
                    break
            elif not rest or (isinstance(parameter.type, Collection) and DONE not in rest):
                break
            elif isinstance(parameter.type, Collection):
                members, rest = rest[: rest.index(DONE)], rest[rest.index(DONE) + 1 :]
                known.append(tuple(sorted(self._figure(tag, member) for member in members)))
            else:
                known.append(self._figure(tag, rest.pop(0)))
        return action, known

    def _figure(self, tag: int, answer: Answer) -> int:
        if tag < Tag.TABLES or answer is None:
            return int(answer or 0)
        return self._game.tables[tag - Tag.TABLES].rows.index(answer) + 1

    def _option(self, option: Option, ways: list[Whole]) -> Option:
        prompt, earlier = self._prompt, [part.answer for part in self._prompt.chosen]
        if option.answer == PASS and not option.table:
            return replace(option, warning=self._last(prompt.name, "passing"))
        notes = self._notes.of(option.table, option.answer, self._knowledge) if option.table else []
        if prompt.is_window:
            # The parts that leave no choice are never shown, so they are told with this one.
            action, known = self._arguments(ways[0] if len(ways) == 1 else [*earlier, option.answer])
            told = len(self._arguments(earlier)[1]) if earlier else -1
            notes += [
                str(words) for hint, words in self._hints(action.name, "note", known) if hint.needs > told
            ]
            for parameter, held in [*zip(action.parameters, known, strict=False)][told + 1 :]:
                if (
                    (tag := self._decoded.tag(parameter.type)) >= Tag.TABLES
                    and held
                    and isinstance(held, int)
                ):
                    table = self._game.tables[tag - Tag.TABLES]
                    if not self._notes.is_piece(table.name, row := table.rows[held - 1]):
                        notes += self._notes.of(table.name, row, self._knowledge)
        sentences = (note if note[-1] in ".!?" else f"{note}." for note in dict.fromkeys(notes) if note)
        is_on_board = bool(option.table and self._notes.is_on_board(option.table, option.answer))
        about = " ".join(sentences) or None
        trials = self._trials(ways) if prompt.is_window else self._trials_of_choice(option)
        self._spent |= {unit for paid, _ in trials for unit, amount in paid.items() if amount > 0}
        return replace(option, price=_price(trials), about=about, is_on_board=is_on_board)

    def _trials_of_choice(self, option: Option) -> list[Trial]:
        choice, prompt = self._choice, self._prompt
        if choice is None or not option.is_whole or len(prompt.options) > _MOST_TRIALS:
            return []
        figures = [self._figure(choice["holds"], one.answer) for one in prompt.chosen if prompt.ticking]
        chosen = tuple(sorted(figures)) if prompt.ticking else self._figure(choice["holds"], option.answer)
        paid, is_sure = self._tried(self._decoded.procedure(choice["paying"] or 0, 2), [self._side, chosen])
        # A choice may begin a whole turn, whose income is no gain of the option's.
        return [(paid, is_sure)] if is_sure or any(amount > 0 for amount in paid.values()) else []

    def _trials(self, ways: list[Whole]) -> list[Trial]:
        trials = [self._trial(*self._arguments(way)) for way in ways[:1]]
        # A long chain of steps that has taken nothing yet is not worth trying for every way.
        if any(is_sure or any(paid.values()) for paid, is_sure in trials):
            trials += [self._trial(*self._arguments(way)) for way in ways[1:]]
        return trials

    def _trial(self, action: m.Routine, known: list[m.Constant]) -> Trial:
        stated = {hint.unit: int(str(amount)) for hint, amount in self._hints(action.name, "price", known)}
        steps = self._decoded.paying(action)
        if steps is None or len(known) < len(action.parameters) or self._budgets.keys() <= stated.keys():
            return stated, True
        paid, is_sure = self._tried(steps, known)
        return paid | stated, is_sure

    def _tried(self, steps: m.Routine, known: list[m.Constant]) -> Trial:
        paid = dict[str, int]()
        with self._evaluator.trying(steps, known, acts=self._prompt.is_window) as is_sure:
            for unit, (hint, before) in self._budgets.items():
                # Its `when` may no longer hold, as once all of it is spent.
                (amount,) = (
                    step.value for step in m.walk(*hint.body) if isinstance(step, m.Return) and step.value
                )
                try:
                    paid[unit] = before - self._evaluator.figure(amount, {})
                except (Hidden, *FAILURES):
                    is_sure = False
        return paid, is_sure
