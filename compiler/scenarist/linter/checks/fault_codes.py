"""The codes of faults in play, of failed tests, and of what can go wrong in any command."""

from functools import partial

from scenarist.linter.code import Code

_fault = partial(Code, severity="error", found_by="run")
# These come of a file's bytes or of the call, so no source text shows them.
_mishap = partial(Code, severity="error", found_by="any command", wrong="", repaired="")

NONE = _fault(
    "none",
    finds="In play, there is `none` where a row or piece is needed.",
    why="`none` has no fields, and fits only a type that says `or none`. Test for it first.",
    wrong="""
        var leader: Side or none
        field Side.gold: 0..9
        procedure play:
          leader.gold += 1
          draw "time"
    """,
    repaired="""
        var leader: Side or none
        field Side.gold: 0..9
        procedure play:
          leader = random(Side)
          if leader != none: leader.gold += 1
          draw "time"
    """,
)
PEEKING = _fault(
    "peeking",
    finds="A strategy reads a field that its side cannot see.",
    why="A bot that looks at secrets says nothing true about balance. Test with `me sees` first.",
    wrong="""
        field Side.purse: 0..9, seen by it
        procedure play:
          red chooses bid in 0..9
          draw "time"
        strategy:
          choose bid when bid > blue.purse
    """,
    repaired="""
        field Side.purse: 0..9, seen by it
        procedure play:
          red chooses bid in 0..9
          draw "time"
        strategy:
          choose bid when me sees blue.purse and bid > blue.purse
    """,
)
EMPTY = _fault(
    "empty",
    finds="In play, a number is wanted from an empty list.",
    why="An empty list has no first, least or greatest number. Give a `default`, or test with `any` first.",
    wrong="""
        var bids: list of 0..9 up to 4
        procedure play:
          log "The best bid is {max(bids)}."
          draw "time"
    """,
    repaired="""
        var bids: list of 0..9 up to 4
        procedure play:
          log "The best bid is {max(bids, default: 0)}."
          draw "time"
    """,
)
NO_OPTION = _fault(
    "no-option",
    finds="In play, a side must choose and has nothing to choose from.",
    why="The game is stuck. Say what happens then, with `may`, `or pass` or an `otherwise:` block.",
    wrong="""
        field Side.gold: 0..9
        procedure play:
          red chooses victim in Side where victim.gold > 0
          draw "time"
    """,
    repaired="""
        field Side.gold: 0..9
        procedure play:
          red may choose victim in Side where victim.gold > 0
          draw "time"
    """,
)
NO_ENDING = _fault(
    "no-ending",
    finds="`play` came to its end, and no ending held.",
    why="Every game needs a result. Add an ending for whatever is left when the last turn is over.",
    wrong='procedure play:\n  if roll(d100) == 1: red wins "luck"',
    repaired='procedure play:\n  if roll(d100) == 1: red wins "luck"\n  draw "time"',
)
ENDLESS = _fault(
    "endless-loop",
    finds="""
        In play, loops went round a million times with no decision, or 5,000 `whenever` rules fired in a
        row.
    """,
    why="Nothing in the loop makes its condition fail.",
    wrong="""
        var turn: 0..9
        procedure play:
          while turn < 9: nothing
          draw "time"
    """,
    repaired="""
        var turn: 0..9
        procedure play:
          while turn < 9: turn += 1
          draw "time"
    """,
)
TOO_DEEP = _fault(
    "too-deep",
    finds="In play, calls are nested too deeply.",
    why="A procedure or value calls itself, perhaps through a rule, and does not stop. Use a loop for turns.",
    wrong="""
        procedure turn(number: number):
          if number == 0: draw "time"
          turn(number + 1)
        procedure play: turn(1)
    """,
    repaired="""
        procedure turn(number: number):
          if number == 9: draw "time"
          turn(number + 1)
        procedure play: turn(1)
    """,
)
REFUSED = _fault(
    "refused",
    finds="The game's own `refuse` statement has stopped it.",
    why="A base game refuses a scenario that it cannot play. The message and the hint are its author's.",
    wrong="""
        const budget = 0
        procedure play:
          if budget < 1: refuse "Nobody can buy a piece." advising "Raise the budget."
          draw "time"
    """,
    repaired="""
        const budget = 20
        procedure play:
          if budget < 1: refuse "Nobody can buy a piece." advising "Raise the budget."
          draw "time"
    """,
)
CONFLICT = _fault(
    "conflict",
    finds="In `simultaneously`, two sides made changes that cannot be joined.",
    why="""
        Neither side comes first, so two cannot both set one field, take one thing or remove one piece. Give
        each side a field of its own, and settle the matter after the block.
    """,
    wrong="""
        var bid: 0..9
        procedure play:
          simultaneously for side in Side: bid = position(side)
          draw "time"
    """,
    repaired="""
        field Side.bid: 0..9
        procedure play:
          simultaneously for side in Side: side.bid = position(side)
          draw "time"
    """,
)
TEST_FAILED = _fault(
    "test-failed",
    finds="What a test expects did not happen.",
    why="Either the rule or the test is wrong. The message shows what was found.",
    wrong='value wage = 2\ntest "a wage is 3 gold":\n  expect wage == 3',
    repaired='value wage = 3\ntest "a wage is 3 gold":\n  expect wage == 3',
    found_by="test",
)
TEST = _fault(
    "bad-test",
    finds="A test's scripted dice, draws or answers do not fit the game.",
    why="A die cannot show that face, or the game asks for something else than the test gives.",
    wrong="""
        procedure attack gives number: return roll(d6)
        test "an attack can do 6":
          dice 7
          expect attack() == 6
    """,
    repaired="""
        procedure attack gives number: return roll(d6)
        test "an attack can do 6":
          dice 6
          expect attack() == 6
    """,
    found_by="test",
)
FILE = _mishap(
    "file",
    finds="A file cannot be read or written.",
    why="It is not text, or the disk is full, or its permissions forbid it. Save source files as UTF-8.",
)
DAMAGED = _mishap(
    "damaged",
    finds="A compiled or saved game is not as scenarist wrote it.",
    why="It was cut short or edited. Compile the game again from its source, or go back to an earlier save.",
)
NEWER = _mishap(
    "newer",
    finds="A source file, a compiled game or a saved game was written for a newer scenarist.",
    why="This release does not know its format. Upgrade it.",
)
USAGE = _mishap(
    "usage",
    finds="The command was called wrongly.",
    why="""
        A flag, target, option or seat is unknown. The exit status is 2. `scenarist --help` lists what there
        is.
    """,
)
INTERNAL = _mishap(
    "internal",
    finds="scenarist itself has failed.",
    why="""
        It is no fault of the game. Please report it with your files; `SCENARIST_DEBUG=1` shows where it
        happened.
    """,
)
STALE_PLAN = _mishap(
    "stale-plan",
    severity="note",
    finds="A line of a bot's file no longer fits the game.",
    why="The rules have changed since it was learned. The bot plays without that line.",
)
