"""A whole game as the checker gives it and as each pass gives it again; and what it is being built for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, cast

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.mutant import Mutant
from scenarist.language.plans import Planning
from scenarist.language.types import Table
from scenarist.support.diagnostics import SourceFile, Span

_EMPTY = m.Definition()


@dataclass(frozen=True)
class Mode:
    # To play; to play under `lint --play`; to run the game's tests; or to run its checks for lint.
    purpose: Literal["play", "probe", "tests", "checks"] = "play"
    trace: bool = False
    # Without it, no optimization runs. Tests compare the two builds.
    optimize: bool = True
    # Without it, no seat remembers anything. That serves random bots, and most strategies.
    knows: bool = True
    # The names of passes to leave out.
    skipped: tuple[str, ...] = ()

    @property
    def follows(self) -> bool:
        return self.knows and self.purpose != "checks"

    @property
    def plays(self) -> bool:
        """Whether whole games are played, with bots and a tally."""
        return self.purpose in ("play", "probe")


@dataclass(frozen=True, eq=False)
class Test:
    name: str
    covers: tuple[str, ...]
    routine: m.Routine


@dataclass(frozen=True, eq=False)
class Check:
    routine: m.Routine
    description: str
    # The procedure that sets the game up first, if any does.
    after: m.Routine | None


@dataclass(frozen=True, eq=False)
class Counter:
    kind: str
    name: str
    span: Span
    # It has a modifier or ban with no condition, so it is in play in every game.
    standing: bool = False


@dataclass(frozen=True, eq=False)
class Explanation:
    """One hint of an `explain`."""

    # The window, choice or action.
    on: str
    key: str
    # What a budget or a price counts.
    unit: str
    # It takes the action's parameters, and returns only if the hint applies. No engine runs it.
    routine: m.Routine


@dataclass(frozen=True, eq=False)
class Menu:
    """All that a window offers."""

    window: m.Window
    may_pass: m.Expr
    actions: tuple[m.Action, ...]
    decides: tuple[m.Decide, ...]
    tactics: tuple[m.Tactic, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Program:
    # The world.
    tables: Mapping[str, Table]
    fields: tuple[m.Field, ...]
    actor: m.Field
    player: m.Field
    decision_limit: int

    # The code. Only these hold nodes.
    definitions: Mapping[m.Routine, m.Definition]
    actions: tuple[m.Action, ...]
    # Each with the test of whether the actor may pass.
    windows: Mapping[m.Window, m.Expr]
    decides: tuple[m.Decide, ...]
    # The lines of strategies for windows. Those for a choice are in its `Ask`.
    tactics: tuple[m.Tactic, ...]
    tracks: tuple[m.Track, ...]
    # Text over each routine's parameters. It is put into words, and never run.
    phrases: Mapping[m.Routine, m.Expr]

    # What each routine is for. `routines` are the values, procedures, actions and scripts with names.
    routines: tuple[m.Routine, ...]
    play: m.Routine | None
    settle: m.Routine
    # A value of a side and the winners: that side's score at an ending.
    scoring: m.Routine | None
    display: m.Routine | None
    describers: Mapping[Table, m.Routine]
    looks: tuple[m.Routine, ...]
    sheets: tuple[m.Routine, ...]
    explanations: tuple[Explanation, ...]
    kits: tuple[m.Routine, ...]
    # Yes/no values without parameters. Each one's name is its text.
    invariants: tuple[m.Routine, ...]
    guesses: tuple[m.Routine, ...]
    checks: tuple[Check, ...]
    tests: tuple[Test, ...]

    # What is known of the sources.
    about: Mapping[str, Any]
    has_strategy: bool
    supposes: bool
    labels: tuple[tuple[Span, str], ...]
    switches: tuple[Mutant, ...]
    # The target's own files, and a place in them for each row that they name.
    own: frozenset[SourceFile]
    mentions: Mapping[tuple[Table, int], Span]

    # In a build for several values of some options: the fields whose start depends on those.
    # Nothing may be concluded from what they start with.
    varying: tuple[m.Field, ...] = ()

    # The strategies that only a bot of their name follows.
    optional: tuple[Span, ...] = ()
    # Only where bots are seated from files, or by the name of a strategy.
    planning: Planning | None = None

    # The rules, spells and actions that are counted. None until the pass `tally` has run.
    counters: tuple[Counter, ...] | None = None
    # The fields that the pass `index` has given an index.
    indexed: frozenset[m.Field] = frozenset()

    # Once the pass `follow` has added its notes: the program without them.
    unfollowed: Program | None = None

    @cached_property
    def is_heard_by_seats(self) -> bool:
        """Tests need to know what a seat knows only if one of them asks, or reads that seat's log."""
        return not self.tests or any(
            (isinstance(part, m.ExpectLog) and not m.is_no(part.arguments[0]))
            or (isinstance(part, m.Builtin) and part.op is ops.KNOWS)
            for part in self.parts_of_tests()
        )

    def parts_of_tests(self) -> Iterator[m.Node]:
        """What the tests say themselves, or in their scripts and values: all but the procedures they call."""
        routines = [test.routine for test in self.tests]
        found = set(routines)
        for routine in routines:
            for part in m.walk(*m.children(self.definition(routine))):
                yield part
                if not isinstance(part, m.Call) or part.routine in found:
                    continue
                if part.routine.kind in ("script", "value"):
                    found.add(part.routine)
                    routines.append(part.routine)

    def definition(self, routine: m.Routine) -> m.Definition:
        return self.definitions.get(routine, _EMPTY)

    def body(self, routine: m.Routine) -> m.Block:
        return self.definitions.get(routine, _EMPTY).body

    def clauses(self, routine: m.Routine) -> tuple[m.Clause, ...]:
        return self.definitions.get(routine, _EMPTY).clauses

    def formula(self, routine: m.Routine) -> m.Expr | None:
        """The one expression that a value's body is, if it is."""
        match self.body(routine):
            case (m.Return(value=value),) if routine.kind == "value":
                return value
        return None

    @cached_property
    def action_of(self) -> Mapping[m.Routine, m.Action]:
        return {action.routine: action for action in self.actions}

    @cached_property
    def menus(self) -> Mapping[m.Window, Menu]:
        return {
            window: Menu(
                window,
                may_pass,
                tuple(action for action in self.actions if window in action.windows),
                tuple(one for one in self.decides if window in self.action_of[one.action].windows),
                tuple(tactic for tactic in self.tactics if window in tactic.windows),
            )
            for window, may_pass in self.windows.items()
        }

    @property
    def checked(self) -> list[m.Routine]:
        """What lint runs: the procedures that set the game up, and then the checks."""
        set_ups = dict.fromkeys(check.after for check in self.checks if check.after)
        return [*set_ups, *(check.routine for check in self.checks)]

    def defining(self, definitions: Mapping[m.Routine, m.Definition]) -> Program:
        return replace(self, definitions={**self.definitions, **definitions})

    def rewritten(self, change: Callable[[m.Node], m.Node]) -> Program:
        """With `change` applied to every node of the code, from the leaves up."""
        return self.mapped(lambda root: m.rewritten(root, change))

    def mapped(self, change: Callable[[m.Node], m.Node]) -> Program:
        """With `change` applied to each outermost node."""

        def new(root: m.N) -> m.N:
            return cast(m.N, change(root))

        return replace(
            self,
            definitions={routine: new(one) for routine, one in self.definitions.items()},
            actions=tuple(map(new, self.actions)),
            windows={window: new(test) for window, test in self.windows.items()},
            decides=tuple(map(new, self.decides)),
            tactics=tuple(map(new, self.tactics)),
            tracks=tuple(map(new, self.tracks)),
            phrases={routine: new(text) for routine, text in self.phrases.items()},
        )


def rounds_of(play: m.Block) -> m.Loop | m.For | None:
    """The loop whose rounds are the game's turns: the last open one, or else the last `for`."""
    loops = [step for step in play if isinstance(step, m.Loop | m.For)]
    return max(reversed(loops), key=lambda loop: isinstance(loop, m.Loop), default=None)
