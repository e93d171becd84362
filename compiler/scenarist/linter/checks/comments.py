"""What `lint.suppressions` reports."""

from scenarist.linter.code import Code

IDLE_ALLOW = Code(
    "idle-allow",
    "warning",
    finds="A `# lint: allow` comment silences nothing.",
    why="What it excused has been mended or has moved. Left there, it would hide the next real mistake.",
    wrong="""
        const fare = 2  # lint: allow unused because scenarios read it
        procedure play:
          log "The fare is {fare}."
          draw "time"
    """,
    repaired="""
        const fare = 2
        procedure play:
          log "The fare is {fare}."
          draw "time"
    """,
)
BAD_ALLOW = Code(
    "bad-allow",
    "warning",
    finds="A `# lint:` comment names no code, gives no reason, or names a code that cannot be silenced.",
    why="It does not do what its author thinks. Errors cannot be silenced, and readers need the reason.",
    wrong="const fare = 2  # lint: allow unused",
    repaired="const fare = 2  # lint: allow unused because scenarios read it",
)
