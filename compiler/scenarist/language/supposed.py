"""What applies inside a `supposing`, and what cannot."""

from scenarist.language import tree as m

_ASKS = m.Problem(
    "impure",
    "What is supposed cannot ask a side.",
    "Suppose a procedure that is given the answer as a parameter.",
)
_ROLLS = m.Problem(
    "impure",
    "What is supposed cannot be left to chance.",
    "Suppose a procedure that is given the roll: sum(... supposing hit(die) for die in 1..6)",
)


def supposed_clauses(routine: m.Routine, definition: m.Definition) -> m.Definition:
    """With the clauses that apply where it is only supposed: it ends no game, and need not be legal."""
    left_out = ("ending", "forbid", "allow") if routine.kind == "action" else ("ending",)
    kept = tuple(clause for clause in definition.clauses if clause.kind not in left_out)
    return m.Definition(definition.body, kept, definition.beliefs)


def uncertainty(part: m.Node) -> m.Problem | None:
    """Why a supposition that came to this would have no one answer, if it would not."""
    if isinstance(part, m.Ask | m.Offer | m.Private):
        return _ASKS
    return _ROLLS if isinstance(part, m.Builtin) and "rolls" in part.op.does else None
