from scenarist.linter.code import Code
from scenarist.linter.context import Context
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
    # Imported here, so that a game with no checks does not load the lowering.
    from scenarist.linter.game_checks import run_checks

    return run_checks(context.program, context.linked.header.span)
