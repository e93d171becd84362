"""The codes of the compiler's own errors."""

from functools import partial

from scenarist.linter.code import Code

_error = partial(Code, severity="error", found_by="compile")

SYNTAX = _error(
    "syntax",
    finds="A line cannot be read.",
    why="A word, sign or colon is missing or out of place, or the line is not indented like its block.",
    wrong='procedure play\n  draw "time"',
    repaired='procedure play:\n  draw "time"',
)
TABLE = _error(
    "table",
    finds="The rows of a table or a board cannot be read.",
    why="The first row names the columns, and every other row needs one cell for each, even an empty one.",
    wrong="""
        table Troop(cost: 1..8, speed: 1..3 = 1):
          | name   | cost | speed |
          | Goblin | 1    |
    """,
    repaired="""
        table Troop(cost: 1..8, speed: 1..3 = 1):
          | name   | cost | speed |
          | Goblin | 1    |       |
    """,
)
DRAWING = _error(
    "drawing",
    finds="A drawing does not fit its grid.",
    why="""
        It needs one line for each row of the grid, all equally wide, with at most one mark of a kind in a
        place.
    """,
    wrong="""
        grid Cell(column: 1..3, row: 1..2)
        table Stone: X, O
        field Cell.stone: Stone or none, drawn
        drawing of Cell:
          | . X . |
          | . O |
    """,
    repaired="""
        grid Cell(column: 1..3, row: 1..2)
        table Stone: X, O
        field Cell.stone: Stone or none, drawn
        drawing of Cell:
          | . X . |
          | . O . |
    """,
)
SCHEMA = _error(
    "schema",
    finds="A declaration lacks a part, or has one that it should not.",
    why="""
        Each kind of declaration has a fixed form. A rule needs a description, which reports and sheets
        show.
    """,
    wrong='rule welcome:\n  before play: log "Welcome."',
    repaired='rule welcome "The players are greeted":\n  before play: log "Welcome."',
)
HEADER = _error(
    "header",
    finds="A file's first line does not say rightly what the file is.",
    why="""
        It is a `game`, a `scenario` that extends one, or a `module`. A file that is included has no such
        line.
    """,
    wrong='scenario "Short Pig"',
    repaired='scenario "Short Pig" extends "classics/pig"',
)
IMPORT = _error(
    "import",
    finds="What `extends`, `use` or `include` names cannot be found, or cannot be used that way.",
    why="""
        A name is looked up beside the file, beside the games that it extends, among the bundled games and in
        the standard library. Files cannot need each other in a circle.
    """,
    wrong='use "dise"',
    repaired='use "dice"',
)
UNKNOWN_NAME = _error(
    "unknown-name",
    finds="A name means nothing.",
    why="It is misspelt, or declared in a module that is not in use, or in a block that has ended.",
    wrong="table City: khara, koro\nvar capital: City = kord",
    repaired="table City: khara, koro\nvar capital: City = koro",
)
AMBIGUOUS = _error(
    "ambiguous",
    finds="A name means more than one thing.",
    why="Two tables have a row of that name, and nothing around it tells which is meant.",
    wrong="table Terrain: clear, forest\ntable Hexside: river, forest\nconst cover = forest",
    repaired="table Terrain: clear, forest\ntable Hexside: river, forest\nconst cover = Terrain.forest",
)
DUPLICATE = _error(
    "duplicate",
    finds="Something is defined twice.",
    why="""
        To change what an earlier line or a base game defines, use `set`, `replace` or `extend`. A later
        source may have a name of its own that hides an earlier one, but only if something uses it.
    """,
    wrong="const turn_limit = 10\nconst turn_limit = 8",
    repaired="const turn_limit = 10\nset turn_limit = 8",
)
TYPE = _error(
    "type",
    finds="Something is of the wrong kind.",
    why="""
        Numbers, conditions, rows of each table, sets and text are all different, and none stands for
        another.
    """,
    wrong="field Side.gold: 0..20\nvalue solvent(side: Side) gives yes/no = side.gold",
    repaired="field Side.gold: 0..20\nvalue solvent(side: Side) gives yes/no = side.gold > 0",
)
CALL = _error(
    "call",
    finds="A call does not fit what it calls.",
    why="""
        It has too few or too many arguments, or lacks its brackets, or calls something that cannot be
        called.
    """,
    wrong="value price(steps: 1..4) = 2 * steps\nvalue dearest = price()",
    repaired="value price(steps: 1..4) = 2 * steps\nvalue dearest = price(4)",
)
RANGE = _error(
    "range",
    finds="A figure is outside its range, or a list is too full, or something is divided by zero.",
    why="""
        Nothing wraps round. What can be seen before the game starts is an error, and the rest is a fault in
        play. Widen the range, test first, or declare the field `clamped`.
    """,
    wrong="field Side.gold: 0..20 = 25",
    repaired="field Side.gold: 0..30 = 25",
)
MISSING = _error(
    "missing",
    finds="Something that is needed is absent.",
    why="""
        A game needs sides and a `play`, a variable needs a start, and a value must give a result every
        time.
    """,
    wrong="var leader: Side",
    repaired="var leader: Side = red",
)
IMPURE = _error(
    "impure",
    finds="Something rolls, asks or changes the game where it may only look.",
    why="Values, conditions and texts are worked out any number of times, so they must not do anything.",
    wrong="value damage = roll(d6)",
    repaired="procedure damage gives number:\n  return roll(d6)",
)
READ_ONLY = _error(
    "read-only",
    finds="Something is assigned to that cannot change.",
    why="Only variables, fields and names made with `let` change in play. A value is changed by `modify`.",
    wrong="const toll = 1\nprocedure raise_toll:\n  toll += 1",
    repaired="var toll: 1..9 = 1\nprocedure raise_toll:\n  toll += 1",
)
MISPLACED = _error(
    "misplaced",
    finds="A line stands where it has no meaning.",
    why="""
        `break` needs a loop, `require` the start of an action, `modify` a value, and `after` a procedure or
        action.
    """,
    wrong='value income = 1\nrule boom "Income rises":\n  after income: log "More gold."',
    repaired='value income = 1\nrule boom "Income rises":\n  modify income + 1',
)
NOT_CONSTANT = _error(
    "not-constant",
    finds="Something must be known before the game starts, and is not.",
    why="""
        Constants, cells, ranges and a top-level `when` can use figures, rows and other constants, but no
        value.
    """,
    wrong="value turns = 8\nconst half_time = turns / 2",
    repaired="value turns = 8\nvalue half_time = turns / 2",
)
CYCLE = _error(
    "cycle",
    finds="A constant or a value is defined by itself.",
    why="""
        There is nowhere to start working it out. A value that calls itself on purpose must say what it
        `gives`.
    """,
    wrong="const wage = upkeep + 1\nconst upkeep = wage - 1",
    repaired="const wage = upkeep + 1\nconst upkeep = 2",
)
OPTION = _error(
    "option",
    finds="An option's values or its default are not possible.",
    why="Its values are a range, a list or `yes/no`, and the default is one of them.",
    wrong='option players "How many play": 2..4 = 5',
    repaired='option players "How many play": 2..5 = 5',
)
SIDES = _error(
    "sides",
    finds="More sides are asked for than are named, or a side is played by one that has no seat.",
    why="""
        `up to` takes the first so many of the names, so there must be enough for the most players. Only a
        seat, which is a side with no `played by`, can play another side.
    """,
    wrong="sides red, blue up to 3",
    repaired="sides red, blue, green up to 3",
)
LIMIT = _error(
    "limit",
    finds="Something is too large or too deep.",
    why="""
        Files, tables, grids, nesting, and the work and the log between two decisions all have limits. The
        message gives the figure.
    """,
    wrong="grid Cell(column: 1..1000, row: 1..1000)",
    repaired="grid Cell(column: 1..100, row: 1..100)",
)
