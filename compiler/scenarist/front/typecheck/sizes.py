"""Refuses a game that declares too much, before any time is spent on checking it."""

from scenarist.front.syntax.nodes import Record
from scenarist.support.diagnostics import error
from scenarist.support.limits import MOST_FIELDS, MOST_RULES


def require_within_limits(declarations: list[Record]) -> None:
    rules = [declared for declared in declarations if declared["kind"] == "rule"]
    fields = [
        stored
        for declared in declarations
        for stored in (
            [declared]
            if declared["kind"] in ("var", "field")
            else declared.get("columns", []) + declared.get("fields", [])
            if declared["kind"] in ("table", "grid", "piece")
            else []
        )
    ]
    for things, most, what in ((rules, MOST_RULES, "rules"), (fields, MOST_FIELDS, "fields and variables")):
        if len(things) > most:
            raise error(
                "limit", things[most].span, f"This game has too many {what}.", f"The most is {most:,}."
            )
