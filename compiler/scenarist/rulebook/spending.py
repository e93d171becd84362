"""Finds what there is to spend in each window and choice, and the steps of each option that bear on it.

A price is never worked out here. The table takes those steps over what a seat knows, and compares.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from scenarist.analysis.effects import Analysis
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Explanation, Program
from scenarist.language.supposed import supposed_clauses
from scenarist.language.types import NUMBER, Number, Ref
from scenarist.passes.weave import weave


class Spending:
    def __init__(self, program: Program) -> None:
        self._program, self._sides = program, program.tables["Side"]
        self._shortened: dict[tuple[m.Routine, frozenset[object]], m.Routine] = {}
        self._outlines: dict[m.Routine, tuple[dict[m.Routine, None], list[m.Field]]] = {}
        # The bodies of the routines that are made here.
        self._bodies: dict[m.Routine, m.Block] = {}

    @cached_property
    def _woven(self) -> Program:
        definitions = self._program.definitions.items()
        steps = {one: supposed_clauses(one, whole) for one, whole in definitions if one.kind != "value"}
        return self._program.defining(
            weave(replace(self._program, definitions=steps, actions=())).definitions
        )

    @cached_property
    def _analysis(self) -> Analysis:
        return Analysis(self._woven, [])

    def body(self, routine: m.Routine) -> m.Block:
        """With its rules in it, but for those that end the game."""
        return self._bodies[routine] if routine in self._bodies else self._woven.body(routine)

    def _reads(self, budget: Explanation) -> set[object]:
        return self._analysis.of(*self.body(budget.routine)).reads - {self._program.actor}

    @cached_property
    def _declared(self) -> list[Explanation]:
        return [one for one in self._program.explanations if one.key == "budget"]

    @cached_property
    def purses(self) -> list[Explanation]:
        """For a window or choice with no budget: each number that it takes from, and no budget reads."""
        spoken_for = {read for budget in self._declared for read in self._reads(budget)}
        taken = {action: self._taken_from(action.routine) for action in self._program.actions}
        found = [
            (window.name, stored)
            for window, menu in self._program.menus.items()
            for action in menu.actions
            for stored in taken[action]
        ]
        for asked, (outcome, _) in self._outcomes.items():
            found += [(asked.name, stored) for stored in self._taken_from(outcome)]
        return [
            self._purse(name, stored)
            for name, stored in dict.fromkeys(found)
            if stored not in spoken_for and all(budget.on != name for budget in self._declared)
        ]

    @cached_property
    def _outcomes(self) -> dict[m.Variable, tuple[m.Routine, m.Block]]:
        """For each choice: its steps, as a routine of the chooser and option, and those that ignore it."""
        found = {}
        wholes = (self._program.definition(one) for one in self._program.routines if one.kind != "value")
        for block in (block for whole in wholes for block in _blocks(whole)):
            for asked, side, steps, others in _choices(block):
                names = (
                    side.variable if isinstance(side, m.Local) else m.Variable("", side.type),
                    asked.variable,
                )
                self._bodies[routine := m.Routine("", asked.span, "procedure", names)] = steps
                found[asked.variable] = routine, others
        return found

    def _taken_from(self, action: m.Routine) -> list[m.Field]:
        """The fields of sides, however deep in its steps; and the variables that its own steps lower."""
        reached = [action]
        for routine in reached:
            reached += [called for called in self._outline(routine)[0] if called not in reached]
        return [
            stored
            for routine in reached
            for stored in self._outline(routine)[1]
            if stored.axes == (self._sides,) or (not stored.axes and routine is action)
        ]

    def _outline(self, routine: m.Routine) -> tuple[dict[m.Routine, None], list[m.Field]]:
        """The procedures that it calls, and the numbers that it lowers."""
        if routine not in self._outlines:
            calls, lowered = self._outlines[routine] = {}, []
            for part in m.really(*self._bodies.get(routine) or m.children(self._program.definition(routine))):
                if type(part) is m.Call and part.routine.kind == "procedure":
                    calls[part.routine] = None
                elif type(part) is m.Assign and part.operator == "-" and type(part.target) is m.Read:
                    lowered += [part.target.field] * isinstance(part.target.field.type, Number)
        return self._outlines[routine]

    def _purse(self, on: str, stored: m.Field) -> Explanation:
        span, actor = stored.span, self._program.actor
        owner = [m.Read(Ref(self._sides), span, actor, ())] * len(stored.axes)
        routine = m.Routine(stored.name, span, "value", (), NUMBER)
        self._bodies[routine] = (m.Return(span, m.Read(stored.type, span, stored, tuple(owner))),)
        unit = make.in_words(stored.name.removesuffix("_left"))
        return Explanation(on, "purse", re.sub(r"(?<![su])(?<![ihsx]e)s$", "(s)", unit), routine)

    def paying(self, action: m.Action) -> m.Routine | None:
        """The action, as far as the last step that may change a budget of its windows; if there is one."""
        return self._paying(action.routine, self._watched({window.name for window in action.windows}))

    def paying_for(self, asked: m.Ask) -> m.Routine | None:
        """The same for a choice, unless steps that come whatever is chosen would pass for its price."""
        outcome, others = self._outcomes.get(asked.variable, (None, ()))
        if outcome is None or not (watched := self._watched({asked.variable.name})):
            return None
        paying = self._paying(outcome, watched)
        kept = self.body(outcome)[: len(self.body(paying))] if paying else ()
        mixed_in = [step for step in kept if any(step is one for one in others)]
        return paying if watched.isdisjoint(self._analysis.of(*mixed_in).writes) else None

    def _watched(self, questions: set[str]) -> frozenset[object]:
        budgets = [one for one in (*self._declared, *self.purses) if one.on in questions]
        return frozenset(read for budget in budgets for read in self._reads(budget))

    def _paying(self, routine: m.Routine, watched: frozenset[object]) -> m.Routine | None:
        shortened = self._routine(routine, watched) if watched else None
        return shortened if shortened and self.body(shortened) else None

    def _routine(self, routine: m.Routine, watched: frozenset[object]) -> m.Routine:
        if (routine, watched) not in self._shortened:
            self._shortened[routine, watched] = shortened = replace(routine, kind="procedure")
            self._bodies[shortened] = self._steps(self.body(routine), watched)
        return self._shortened[routine, watched]

    def _steps(self, body: m.Block, watched: frozenset[object]) -> m.Block:
        while body and watched.isdisjoint(self._analysis.of(body[-1]).writes):
            body = body[:-1]
        match last := body[-1] if body else None:
            case m.Perform(effect=m.Call() as call):
                last = replace(last, effect=replace(call, routine=self._routine(call.routine, watched)))
            case m.If():
                then, otherwise = self._steps(last.then, watched), self._steps(last.otherwise, watched)
                last = replace(last, then=then, otherwise=otherwise)
            case m.Section():
                last = replace(last, body=self._steps(last.body, watched))
        return (*body[:-1], last) if last else ()


def _blocks(whole: m.Definition) -> Iterator[m.Block]:
    pending = [whole.body, *(clause.body for clause in whole.clauses)]
    for block in pending:
        yield block
        for step in block:
            if isinstance(step, m.If):
                pending += [step.then, step.otherwise]
            elif isinstance(step, m.For | m.Loop | m.Section | m.Private):
                pending.append(step.body)


def _choices(block: m.Block) -> Iterator[tuple[m.Ask, m.Expr, m.Block, m.Block]]:
    """Each with its chooser, the steps that an option leads to, and those of them that it has no part in."""
    for place, step in enumerate(block):
        if not isinstance(step, m.If):
            continue
        match m.conjuncts(step.condition), step.then, block[max(place - 2, 0)]:
            case [*_, m.Ask() as asked, m.Local() as agreed], _, _ if agreed.variable is asked.variable:
                yield asked, m.unconverted(asked.chooser), (m.If(step.span, agreed, step.then, ()),), ()
            case _, [m.Assign(target=m.Local() as kept, value=m.Local() as chosen), *own], m.Let() as chooser:
                asks = (part for part in m.really(step.condition) if isinstance(part, m.Ask))
                for asked in (one for one in asks if one.variable is chosen.variable and not one.automatic):
                    later, others = ((), ()) if own else _following(kept.variable, block[place + 1 :])
                    yield asked, m.unconverted(chooser.value), (*step.then, *later), others


def _following(chosen: m.Variable, steps: m.Block) -> tuple[m.Block, m.Block]:
    """As far as the last that uses what was chosen, or a name made from it; and those that do not."""
    made, end, others = {chosen}, 0, []
    for place, step in enumerate(steps, 1):
        if made.isdisjoint(m.mentions(step)):
            others.append(step)
            continue
        end = place
        for part in m.walk(step):
            if isinstance(part, m.Let):
                made.add(part.variable)
            elif isinstance(part, m.Assign) and isinstance(part.target, m.Local):
                made.add(part.target.variable)
    return steps[:end], tuple(others)
