from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.excerpt import excerpt
from scenarist.support import cache
from scenarist.support.diagnostics import Diagnostic

CHECK = Code(
    "broken-check",
    "error",
    finds="""A game's own `check` could not finish. What such a check finds has the code `check-` and the
        check's name, with hyphens for underscores.""",
    why="A check that stops halfway may miss what it is there to find.",
    wrong="""
        table Fort(keeper: Side or none): east, west
        check kept "Every fort is kept by a player":
          for fort in Fort where fort.keeper.player == none:
            warn "Nobody plays the keeper of {fort}." about fort.keeper advising "Name a seat."
    """,
    repaired="""
        table Fort(keeper: Side or none): east, west
        check kept "Every fort is kept by a player":
          for fort in Fort where fort.keeper != none and fort.keeper.player == none:
            warn "Nobody plays the keeper of {fort}." about fort.keeper advising "Name a seat."
    """,
)


def check(context: Context) -> list[Diagnostic]:
    if not context.program.checks:
        return []
    part = excerpt(context.program)
    # Most edits touch nothing that the checks reach. Findings are not kept, since their lines may have moved.
    if cache.read(key := ("checks find nothing", part.digest)):
        return []
    # Imported here, so that a lint which runs no checks does not load the lowering.
    from scenarist.linter.game_checks import run_checks

    found = run_checks(part.program, context.linked.header.span)
    if not found:
        cache.write(key, True)
    return found
