"""Refuses a game that declares too much, before any time is spent on checking it."""

from scenarist.front.syntax import constructs as s
from scenarist.support.diagnostics import error
from scenarist.support.limits import MOST_FIELDS, MOST_RULES


def require_within_limits(declarations: list[s.Declaration]) -> None:
    rules = s.each(s.Rule, declarations)
    parts = (one.columns + one.fields if isinstance(one, s.Table) else (one,) for one in declarations)
    fields = s.each(s.Stored, (stored for part in parts for stored in part))
    for things, most, what in ((rules, MOST_RULES, "rules"), (fields, MOST_FIELDS, "fields and variables")):
        if len(things) > most:
            raise error(
                "limit", things[most].span, f"This game has too many {what}.", f"The most is {most:,}."
            )
