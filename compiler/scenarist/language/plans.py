"""What the bots' files add to a game: things to weigh, and each seat's weights for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from scenarist.language import tree as m
from scenarist.support.diagnostics import Diagnostic, Span

Verb = Literal["take", "prefer", "avoid", "adjust"]
ON_OPTIONS: tuple[Verb, ...] = ("take", "prefer", "avoid")

# The file of a build for learning, which holds every feature. It is not on disk.
PROPOSED = "all that might be weighed"

# Each seat has a 32-bit figure in each slot.
# This one is 1 where a plan does without the written strategy.
ALONE = 0
# And this one, where it adjusts a value. A written line that then faults is passed over.
ADJUSTS = 1
# A figure counts for at most this much either way, so that `unreachable` does not drown the rest.
LARGEST_FIGURE = 1000
LARGEST_WEIGHT = 1_000_000_000
# What one step of a strategy's rank, or of a value, is worth in points.
POINTS = 1000
# A list of terms starts with one of these. Its weights come after `HEAD` slots.
UNUSED, USED, SURVEYED = 0, 1, 2
HEAD = 4
# A survey's record is three 32-bit figures (the list's first slot, the decision and the points that it
# starts from), and then one of 16 bits for each term.
RECORD_HEAD = 12
# A term that has taken this much work is recorded no more.
MOST_WORK_SURVEYED = 500_000_000
# A figure that could not be worked out; and one that its seat might know, if it remembered.
NO_FIGURE, UNKNOWN = -(2**15), 1 - 2**15


class Count(IntEnum):
    """What a survey keeps for a list of terms, in place of the work of each of its first slots."""

    OPTIONS = 0
    LAST_DECISION = 1
    IS_RECORDING = 2
    RECORDS = 3


def record_size(terms: int) -> int:
    return RECORD_HEAD + 4 * ((terms + 1) // 2)


@dataclass(frozen=True)
class Opening:
    """A choice, as a line for it may speak of it."""

    # The option; or for a choice of several, one member.
    option: m.Variable
    # The other local names that it may use.
    named: tuple[m.Variable, ...]
    # The procedure or action that it stands in, or the rule.
    within: tuple[str, ...]
    asked: m.Ask


@dataclass(frozen=True, eq=False)
class Site:
    """An action, choice or value that some plan weighs."""

    # The action's or value's routine, or the variable of the choice.
    about: m.Routine | m.Variable
    # It takes `given`, the first slot of a list of weights, and the points to start from.
    routine: m.Routine
    # For a set that is adjusted, a member follows these.
    given: tuple[m.Variable, ...]
    first_slots: Mapping[Verb, int]
    # By a heading, less its verb, and a term, less its weight: the slot, counted from the first; and the
    # place in a survey's record.
    terms: Mapping[tuple[str, str], tuple[int, int]]
    places: int
    # For the slot of each row's weight, the slot that must not be 0 for it to count.
    switches: Mapping[int, int]


@dataclass(frozen=True, eq=False)
class Planning:
    sites: tuple[Site, ...]
    slots: int
    # The named strategies that a seat may put first: the slot that says so, and where the lines are.
    ahead: Mapping[str, tuple[int, Span]]
    # For each bot, and each seat that it has a plan for: the slots that are not 0.
    bots: Mapping[str, Mapping[str, Mapping[int, int]]]
    # What no longer applies.
    notes: tuple[Diagnostic, ...]
    has_written_strategy: bool
    # Whether this is a build for learning, in which the figures can be recorded.
    surveys: bool
