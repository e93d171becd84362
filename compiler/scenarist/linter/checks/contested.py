from collections.abc import Iterator

from scenarist.analysis.sharing import Change, Sharing
from scenarist.language import tree as m
from scenarist.language.types import Collection
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.moments import Moments
from scenarist.support.diagnostics import Diagnostic

CONTESTED = Code(
    "contested",
    "warning",
    finds="In `simultaneously`, two sides may set the same field, or take the same thing.",
    why="""
        Amounts that are added or taken can be joined, and so can things put in a list. This cannot, so the
        game stops with a `conflict` fault when two sides do it, even if they do just the same.
    """,
    wrong="""
        table Town(owner: Side or none): ash, elm
        procedure play:
          simultaneously for side in Side:
            side chooses town in Town
            town.owner = side
          draw "time"
    """,
    repaired="""
        table Town(owner: Side or none): ash, elm
        field Town.claimants: set of Side
        procedure play:
          simultaneously for side in Side:
            side chooses town in Town
            town.claimants += side
          for town in Town: town.owner = only(town.claimants)
          draw "time"
    """,
)


def check(context: Context) -> Iterator[Diagnostic]:
    for block in context.shared(Moments).loops if context.every(m.Private) else ():
        if isinstance(block, m.Private) and block.variable and _has_several(block.sides):
            yield from _contests(context, block)


def _has_several(sides: m.Expr) -> bool:
    if isinstance(sides, m.Const) and isinstance(sides.value, tuple):
        return len(sides.value) > 1
    return isinstance(sides.type, Collection) and sides.type.most > 1


def _contests(context: Context, block: m.Private) -> Iterator[Diagnostic]:
    told = set[object]()
    for change in Sharing(context.program, block).contests():
        at = next((span for span in (change.step.span, change.start.span) if context.owns(span)), None)
        if at and (what := _what(change)) and (at, change.target) not in told:
            told.add((at, change.target))
            notes = [("It happens here.", change.step.span)] * (at != change.step.span)
            hint = "Let each side note what it wants, and make this change before or after the block."
            message = f"Two sides may {what} at the same time, which is a fault."
            yield CONTESTED.at(at, message, hint, *notes, ("They act at once here.", block.span))


def _what(change: Change) -> str | None:
    if not isinstance(change.target, m.Field):
        return f"remove the same {change.target.name}"
    if change.how == "claim":
        return f"{'set' if isinstance(change.step, m.Assign) else 'shuffle'} '{change.target.title}'"
    # Sides who draw from a list that they cannot see are given different members.
    is_dealt = change.how == "draw" and change.target.seen_by
    return None if is_dealt else f"take the same thing out of '{change.target.title}'"
