from collections.abc import Iterator

from scenarist.front.link.claims import family_of
from scenarist.front.link.hiding import advice, hidings
from scenarist.front.typecheck import functions
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.support.diagnostics import Diagnostic

HIDES = Code(
    "hides-name",
    "warning",
    finds="A source declares a name that an earlier one has, or that of a built-in function.",
    why="""
        Each keeps its own meaning, so the game plays as both authors wrote it. But the later source cannot
        name the earlier one's, and does not change it: that takes `set` or `replace`. A new release of a
        game or module can bring this about, by gaining a name that you already use.
    """,
    wrong="""
        use "dice"
        var pool: 0..9
        procedure play:
          pool += roll_at_most(3, 4)
          draw "over"
    """,
    repaired="""
        use "dice"
        var hits: 0..9
        procedure play:
          hits += roll_at_most(3, 4)
          draw "over"
    """,
)


def check(context: Context) -> Iterator[Diagnostic]:
    for declared in context.new:
        if (own := declared.name) and own in functions.NAMES and family_of(declared) == ("call", own):
            hint = "Choose another name. What this file builds on still calls the built-in."
            yield HIDES.at(own.span, f"This '{own}' hides the built-in function.", hint)
    for later, earlier in hidings(context.linked.names):
        name, theirs = later.name, earlier.source.label
        hidden = ("This one is hidden.", earlier.name.span)
        if context.owns(name.span):
            what = "This description of" if later.family.kind in ("describe", "phrase") else "This"
            hint = advice(later, earlier)
            yield HIDES.at(name.span, f"{what} '{name}' hides the one in '{theirs}'.", hint, hidden)
        elif earlier.source not in later.source.seen:
            # Neither knows of the other, so only the lint of what brings them together can tell.
            places = [at for one in (later, earlier) if (at := one.source.named_at) and context.owns(at)]
            message = f"The '{name}' in '{later.source.label}' hides the one in '{theirs}'."
            hint = "Each keeps its own. Rename one of them to be able to name both."
            at = places[0] if places else context.linked.header.span
            yield HIDES.at(at, message, hint, ("This one hides it.", name.span), hidden)
