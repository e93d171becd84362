"""The one place that knows format 1: it brings a file's JSON up to today's format, in place.

Nothing has been checked yet. What is too damaged to upgrade is passed on, for the verifier to refuse.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from scenarist.runtime.compiled.game import FORMAT

Data = dict[str, Any]


def _game(game: Data) -> None:
    """Gives it what format 2 added, such that it plays as it did."""
    if "victory" in (words := json.loads(game.get("formulas") or "{}")):
        by_rule = words["rulings"]
        own = [text for text in game["about"]["rulings"] if not any(text in one for one in by_rule.values())]
        words["rulings"] = {"rules": by_rule, "forces": {}, "victory": [], "own": own, "base": []}
        game["formulas"] = json.dumps(
            {"kits": [], "terms": [], "columns": [], "sequence": [], "goals": [], **words}
        )


def _save(save: Data) -> None:
    """Its game has a format of its own, and is upgraded when it is let in."""


_STEPS: dict[str, Callable[[Data], None]] = {"game": _game, "save": _save}


def upgrade(data: Any, kind: str) -> None:
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] != 1:
        return
    with suppress(LookupError, TypeError, AttributeError, ValueError, RecursionError):
        _STEPS[kind](data)
        data["format"] = FORMAT
