"""The codes of `lint --play`. The faults that it finds keep their own."""

from functools import partial

from scenarist.linter.code import Code

_played = partial(Code, found_by="lint --play")


def _race(rest: str) -> str:
    """A small game, which ends after three steps by one side, with more declarations."""
    return f"""
        field Side.steps: 0..3
        window racing
        procedure play:
          repeat:
            for side in Side: offer racing to side or pass
        action run during racing:
          actor.steps += 1
          if actor.steps == 3: actor wins "home"
        {rest}
    """


BROKEN_INVARIANT = _played(
    "broken-invariant",
    "error",
    finds="An `invariant` does not hold when a seat is to decide, or when the game ends.",
    why="A rule has done something that should be impossible. The last lines of the saved game show which.",
    wrong="""
        field Side.coins: 0..4 = 2
        invariant "No coin is lost": red.coins + blue.coins == 4
        procedure play:
          if red agrees to "pay a coin": red.coins -= 1
          draw "time"
    """,
    repaired="""
        field Side.coins: 0..4 = 2
        invariant "No coin is lost": red.coins + blue.coins == 4
        procedure play:
          if red agrees to "pay a coin":
            red.coins -= 1
            blue.coins += 1
          draw "time"
    """,
)
NEVER_ENDS = _played(
    "never-ends",
    "warning",
    finds="No game that was tried came to an end.",
    why="""
        Every game was still going at the limit of decisions. Either no ending can be reached, or only
        skilful play reaches one, and then simulations will say nothing until the game has a `strategy` or a
        last turn.
    """,
    wrong="""
        field Side.score: 0..9, clamped
        procedure play:
          repeat:
            red chooses gain in -1..0
            red.score += gain
            if red.score == 9: red wins "nine"
    """,
    repaired="""
        field Side.score: 0..9, clamped
        procedure play:
          repeat:
            red chooses gain in -1..1
            red.score += gain
            if red.score == 9: red wins "nine"
    """,
)
MAY_NOT_END = _played(
    "may-not-end",
    "note",
    finds="Some games were still going at the limit of decisions.",
    why="There may be a position that nobody can win from. Give it an ending, or give the game a last turn.",
    wrong="""
        procedure play:
          red chooses arrows in 0..2
          repeat:
            red chooses shots in 0..arrows
            if shots > 0: red wins "hit"
    """,
    repaired="""
        procedure play:
          red chooses arrows in 0..2
          if arrows == 0: blue wins "no arrows"
          repeat:
            red chooses shots in 0..arrows
            if shots > 0: red wins "hit"
    """,
)
NEVER_SEEN = _played(
    "never-seen",
    "note",
    finds="An ending, rule, spell, action or choice came up in none of the games that were tried.",
    why="It may be impossible, or merely rare. Try more games, or write a test that sets up its position.",
    wrong=_race("action rest during racing:\n          require actor.steps == 3"),
    repaired=_race("action rest during racing:\n          require actor.steps == 2"),
)
NEVER_WON = _played(
    "never-won",
    "note",
    finds="A seat won none of the games that came to an end.",
    why="Its way to win may be closed, or too hard for bots that mostly play at random.",
    wrong=_race('rule lame "Blue tires": forbid run when actor == blue and blue.steps == 2'),
    repaired=_race('rule lame "Blue starts late": forbid run when actor == blue and red.steps == 0'),
)
