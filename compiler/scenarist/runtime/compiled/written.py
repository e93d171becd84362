"""A compiled game's rules as data and in words, for `why`, `rules` and sheets. No engine runs them."""

import json
from functools import lru_cache
from typing import Literal, NotRequired, TypedDict

from scenarist.language.tree import ClauseKind
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError

# An operation, the source text if a reason may quote it, and the operands. A step has no text.
Formula = list[object]
Shape = Literal["one", "set", "list"]
# In the title of a goal, it stands for the thing that the goal is given for.
GAP = "\ufffc"


class Parameter(TypedDict):
    name: str
    holds: int
    shape: Shape


class Clause(TypedDict):
    kind: ClauseKind
    rule: str
    text: str
    when: Formula
    value: Formula | None
    despite: str | None


class Signature(TypedDict):
    """Its parameters take the first slots."""

    name: str
    parameters: list[Parameter]
    clauses: list[Clause]


class Value(Signature):
    holds: int
    shape: Shape
    body: list[Formula]


class Requirement(TypedDict):
    text: str
    holds: Formula


class Action(Signature):
    windows: list[str]
    domains: list[Formula]
    requires: list[Requirement]
    # Format 1 has neither of these. The second is a procedure: its steps, as far as they bear on a budget.
    saying: NotRequired[Formula]
    paying: NotRequired[int | None]


class Explanation(TypedDict):
    """A hint of an `explain`, or a purse that the compiler has found. Parameters take the first slots."""

    on: str
    key: str
    unit: str
    # How many of the action's parameters must be known.
    needs: int
    body: list[Formula]


class Choice(TypedDict):
    """Of the local names around it, only the chooser's can be known. It takes the first slot."""

    name: str
    line: int
    holds: int
    options: Formula
    # The procedure, of the chooser and the option, that is tried for a price.
    paying: NotRequired[int | None]


class Sheet(TypedDict):
    file: str
    line: int
    body: list[Formula]
    # The table that it has a section for each row of; and whether a scenario has added it to its game's.
    of: NotRequired[str]
    added: NotRequired[bool]


class Goal(TypedDict):
    """Rows that an ending names. With `each`, a tag and some things, they are given for each in slot 0."""

    title: str
    holds: int
    rows: Formula
    each: tuple[int, Formula] | None


class Rulings(TypedDict):
    """The last two belong to nothing else: the target's own, and its base game's."""

    rules: dict[str, list[str]]
    forces: dict[str, list[str]]
    victory: list[str]
    own: list[str]
    base: list[str]


class Source(TypedDict):
    title: str
    by: list[str]
    rulings: list[str]


Written = TypedDict(
    "Written",
    {
        "actions": list[Action],
        "choices": list[Choice],
        "explanations": NotRequired[list[Explanation]],
        "may pass": int,
        "sheets": list[Sheet],
        "kits": list[Sheet],
        # The fields of one table that the game declares itself, which a card with no look may bear.
        "columns": list[str],
        "sequence": list[tuple[int, str]],
        # The figures that endings name, each with its formula in words.
        "terms": list[tuple[str, str]],
        "goals": list[Goal],
        "victory": list[dict[str, str]],
        "spells": dict[str, dict[str, str]],
        "own rules": list[str],
        "rulings": Rulings,
        "sources": list[Source],
        "values": list[Value],
        # The steps of each procedure that is supposed.
        "procedures": list[list[Formula]],
        "grids": dict[str, dict[str, int]],
    },
)
_parsed = lru_cache(maxsize=2)(json.loads)


def written(game: Game) -> Written:
    try:
        found: Written = _parsed(game.formulas)
    except (LookupError, TypeError, ValueError, RecursionError):
        message, hint = "This compiled game has lost its rules in words.", "Compile it again from its source."
        raise ScenarioError(Diagnostic("damaged", message, Place(game.title), hint)) from None
    return found
