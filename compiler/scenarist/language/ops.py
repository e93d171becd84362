"""The built-ins: what each takes and gives, what it may do, and what it means.

To add one, define it here and give it an emitter in `codegen/builtins.py`. With a signature it can be
called by name, and with a meaning it works in constants, at set-up and in `why`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Literal

from scenarist.language.types import (
    LARGEST,
    TRUTH,
    Collection,
    Number,
    SetOf,
    Type,
    maybe,
)
from scenarist.support.limits import LONGEST_LIST, MOST_ROUNDS

Members = tuple[int, ...]
# "makes" is of a piece; "volatile" is a result that no field explains; "changes" is of the first argument.
Effect = Literal["pauses", "ends", "rolls", "makes", "reads log", "viewer", "volatile", "changes"]
# "things" are a set or a list, as are "numbers" and "rows". A "pile" is a list that is kept somewhere.
# "tests" are things; of yes/no answers, only the yeses count. A "member" is one of `things`.
Takes = Literal["number", "things", "numbers", "rows", "pile", "tests", "member"]


@dataclass(frozen=True)
class Parameter:
    name: str
    takes: Takes
    optional: bool = False


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    # From the arguments' values. None is "there is none", a fault unless the result may be `none`.
    meaning: Callable[..., int | Members | None] | None = None
    takes: tuple[Parameter, ...] = ()
    # The result's type, from the arguments' types. Without it, authors do not call this by name.
    gives: Callable[..., Type] | None = None
    does: tuple[Effect, ...] = ()
    # What it does, for the message where that is not allowed.
    doing: str = ""
    # The most members of a query that it needs, if it may stop early.
    reads: int = 0
    # It never faults or rolls, so an optimization may skip it.
    harmless: bool = False

    def __post_init__(self) -> None:
        BY_NAME[self.name] = self

    def __reduce__(self) -> tuple[Callable[[str], Op], tuple[str]]:
        return _named, (self.name,)


BY_NAME: dict[str, Op] = {}


def _named(name: str) -> Op:
    return BY_NAME[name]


def _things(takes: Takes = "things") -> tuple[Parameter]:
    return (Parameter("things", takes),)


def _one_of(things: Collection) -> Type:
    return maybe(things.element)


def _counts(things: Collection) -> Type:
    """A range or a query that is never stored may be longer than any list."""
    return Number(0, things.most if isinstance(things, SetOf) or things.most < LONGEST_LIST else LARGEST)


def _figures(numbers: Collection) -> Number:
    assert isinstance(numbers.element, Number)
    return numbers.element


def _sums(numbers: Collection) -> Type:
    return Number(min(_figures(numbers).low, 0) * LARGEST, max(_figures(numbers).high, 0) * LARGEST)


def _extremes(numbers: Collection, default: Number | None = None) -> Type:
    ends = _figures(numbers)
    return ends if default is None else ends.joined(default)


def _without(things: Members, others: Members) -> Members:
    """Each of the others takes away its first match."""
    owed, left = Counter(others), []
    for thing in things:
        if owed[thing]:
            owed[thing] -= 1
        else:
            left.append(thing)
    return tuple(left)


def scaled(figure: int, rounds_up: int, multipliers: int, *factors: int) -> int | None:
    """Times the first so many factors and divided by the rest, exactly, and rounded once."""
    sign, divisor = -1 if rounds_up else 1, prod(factors[multipliers:])
    return sign * (sign * figure * prod(factors[:multipliers]) // divisor) if divisor else None


_EXTREME = (Parameter("numbers", "numbers"), Parameter("default", "number", optional=True))

# Functions
ABS = Op("abs", abs, _things("number"), lambda n: Number(0, max(abs(n.low), abs(n.high))), harmless=True)
COUNT = Op("count", len, _things("tests"), _counts, harmless=True)
ANY = Op("any", bool, _things("tests"), lambda _: TRUTH, reads=1, harmless=True)
SUM = Op("sum", sum, _things("numbers"), _sums, harmless=True)
MIN = Op("min", lambda numbers, default=None: min(numbers, default=default), _EXTREME, _extremes)
MAX = Op("max", lambda numbers, default=None: max(numbers, default=default), _EXTREME, _extremes)
FIRST = Op("first", lambda things: things[0] if things else None, _things(), _one_of, reads=1)
LAST = Op("last", lambda things: things[-1] if things else None, _things(), _one_of)
ONLY = Op(
    "only", lambda rows: rows[0] if len(rows) == 1 else None, _things("rows"), _one_of, reads=2, harmless=True
)
POSITION = Op(
    "position",
    lambda thing, things: things.index(thing) + 1 if thing in things else 0,
    (Parameter("thing", "member"), *_things()),
    lambda _, things: _counts(things),
    harmless=True,
)
RANDOM = Op("random", None, _things(), _one_of, ("rolls",), "draw at random")
TAKE = Op("take", None, _things("pile"), _one_of, ("changes",), "take from a list")

# Operators, and forms with a syntax of their own
NOT = Op("not", lambda holds: not holds, harmless=True)
IN = Op("in", lambda thing, things: thing in things, harmless=True)
SAME = Op("same", lambda things, others: things == others, harmless=True)
JOIN = Op("join", lambda things, others: things + others, harmless=True)
WITHOUT = Op("without", _without, harmless=True)
LIST = Op("list", lambda *things: things, harmless=True)
SINGLE = Op("single", lambda row: (row,) if row else (), harmless=True)
RANGE = Op(
    "range",
    lambda low, high: tuple(range(low, high + 1)) if high - low < MOST_ROUNDS else None,
    harmless=True,
)
NTH = Op("nth", lambda things, place: things[place - 1] if 0 < place <= len(things) else None)
# A row's position in its table, or yes as 1 and no as 0.
CAST = Op("cast", lambda one: one, harmless=True)
SCALE = Op("scale", scaled)
ROLL = Op("roll", does=("rolls",))

# The evaluator works these out itself, since they need more than their arguments' values.
LOOKUP = Op("lookup", harmless=True)
SEES = Op("sees", harmless=True)
KNOWS = Op("knows", does=("volatile",), harmless=True)
VIEWER = Op("viewer", does=("viewer",), harmless=True)
TEXT = Op("text", does=("volatile",), harmless=True)
PLAIN_NAME = Op("plain name", harmless=True)

# Histories. A position's fingerprint has 64 bits, and a history keeps it as two numbers.
# The first two fold one more part into a fingerprint.
MARK = Op("mark", harmless=True)
MARK_SET = Op("mark set", harmless=True)
HALVES = Op("halves", harmless=True)
OCCURRENCES = Op("occurrences", harmless=True)

# Steps
LOG = Op("log")
SHOW_BOARD = Op("show_board")
SHUFFLE = Op("shuffle", does=("rolls", "changes"))
REVEAL = Op("reveal")
CONCEAL = Op("conceal")
REMOVE = Op("remove")
RESET = Op("reset")
END = Op("end", does=("ends",))
FAULT = Op("fault", does=("volatile",))
REFUSE = Op("refuse")
BLAME = Op("blame")
PUT = Op("put")
LOOK = Op("look")

# What the passes add for knowledge. A set of seats is a number, with a bit for each.
# A part of a text, or `?` for a viewer from whom it holds a secret. A second argument makes a roll one.
MASKED = Op("masked", does=("volatile",))
# `openly`: the value, and the same again with its secrets marked.
OPENED = Op("opened", harmless=True)
# `sees` in a guess, where a side also sees what it remembers or can work out.
CAN_TELL = Op("can tell", does=("volatile",))
# The seats that cannot work these out; and those from which they hold a secret.
DOUBTERS = Op("doubters", does=("volatile",))
UNSHOWN = Op("unshown", does=("volatile",))
SEATS = Op("seats")
AMONG = Op("among")
FOLLOWING = Op("following", does=("volatile",))
MUTED = Op("muted", does=("volatile",))
VEILS = Op("veils", does=("volatile",))
# In a note: what a procedure gives (0) or is passed; and what no seat has seen, such as a roll of these dice.
HANDED = Op("handed")
UNTOLD = Op("untold")

# What optimizations add
LISTED = Op("listed", harmless=True)
SIFT = Op("sift", harmless=True)
SHIFTED = Op("shifted", harmless=True)

# What the passes add for traces, tallies and plans
TRACE = Op("trace")
RAN = Op("ran")
APPLIED = Op("applied", harmless=True)
SAMPLE = Op("sample")
PLANNED = Op("planned", does=("viewer",), harmless=True)

# The primitives of tests
SWITCH = Op("switch", harmless=True)
DECIDING = Op("deciding", does=("volatile",))
GAME_OVER = Op("game_over", does=("volatile",))
DICE_LEFT = Op("dice_left", does=("volatile",))
ASKED = Op("asked", does=("volatile",))
ENDED = Op("ended", does=("volatile",))
SCORE = Op("final score", does=("volatile",))
OFFERED = Op("offered", does=("volatile",))
PASS_OFFERED = Op("pass offered", does=("volatile",))
ACTION_OFFERED = Op("action offered", does=("volatile",))
OPTION_COUNT = Op("option count", does=("volatile",))
STATE_OF_PLAY = Op("state of play")
SCRIPT_DIE = Op("script die")
SCRIPT_DRAW = Op("script draw")
ASK_AGAIN = Op("ask again")
ANSWER = Op("answer")
AUTOPLAY = Op("autoplay")
SKIP = Op("skip")
EXPECT_LOG = Op("expect log", does=("reads log",))
FAIL = Op("fail")

FUNCTIONS = {name: op for name, op in BY_NAME.items() if op.gives}
