"""The steps that keep track of what each seat knows. The pass `follow` adds them, and nothing else does.

None changes the game, and all are skipped unless the host has asked for knowledge to be followed. What
they work out has no effects. A set of seats is a number with a bit for each.
"""

from typing import Literal

from scenarist.language.tree import Block, Expr, Field, Local, Node, Read, Statement, Variable, node


@node("body")
class Remembering(Statement):
    """The steps of a routine, with a note for each of these local names."""

    variables: tuple[Variable, ...]
    body: Block


@node("body")
class Round(Statement):
    """The steps of one round of a loop. `skip` goes to its end."""

    body: Block


@node()
class Note(Statement):
    pass


@node("target", "value")
class Stored(Note):
    """Comes before the assignment that it mirrors. The target may be what a call is handed, too."""

    target: Expr
    operator: Literal["=", "+", "-"]
    value: Expr
    # What holds no secret was seen in play, and is not just written in the rules.
    is_shown: bool
    # A seat that could not tell whether this step runs loses track of the local name.
    is_veiled: bool = False


@node("thing", "aware", "doubters", "options", "pile")
class Picked(Note):
    """A thing has been chosen or drawn. The `doubters` do not know the options, which lie in the `pile`."""

    thing: Local
    aware: Expr
    doubters: Expr
    options: Expr | None
    pile: Expr | None
    is_shown: bool = True
    # Otherwise the dice have drawn it, or a loop has come to it.
    is_choice: bool = True


@node("pile")
class Shuffled(Note):
    pile: Expr


@node("thing", "seats", "when")
class Told(Note):
    thing: Expr
    seats: Expr
    when: Expr | None = None
    # It goes into a public field, where those outside a private block will see it afterwards.
    lasts: bool = False
    # Those from whom it holds a secret read `?`.
    unless_secret: bool = False
    # A seat that cannot tell that this step runs sees at most the value, and not whose it is.
    is_ambiguous: bool = False


@node("cell", "seats")
class Glanced(Note):
    """Those of the seats that can see the cell take it in."""

    cell: Read
    seats: Expr


@node("seats", "options")
class Asking(Note):
    """Before a decision, everyone looks at the table, and these seats learn that play has come this way."""

    seats: Expr
    # Those of a choice that may be skipped as obvious.
    options: Expr | None = None


@node("row")
class Cells(Node):
    """All of a field, or those of one row."""

    stored: Field
    row: Expr | None = None


@node("seats", "cells", "names")
class Blurred(Note):
    """These seats cannot tell whether the cells and local names are about to change."""

    seats: Expr
    cells: tuple[Cells, ...]
    names: tuple[Local, ...] = ()
    # It is a window with secret actions, after which nothing can be taken back.
    is_news: bool = False
    # Nor can they tell that the next steps run, until they hear a decision: a thin veil falls.
    veils: bool = False


@node("seats")
class Veiled(Note):
    """These seats cannot tell that the next steps run, whatever they hear: a thick veil falls."""

    seats: Expr


@node("before")
class Unveiled(Note):
    """Lifts the veils that have fallen since `before` was worked out."""

    before: Expr


@node("cells")
class Renewed(Note):
    """The cells have their starting values again."""

    cells: Cells


@node()
class Settled(Note):
    """A private block is over, and what was laid out in it is seen; or it starts over, and that is undone."""

    is_undone: bool = False


@node("name", "redo", "options")
class Held(Note):
    """A guess draws this name again while the block lasts. With no better clue, by `redo` or `options`."""

    name: Local
    redo: Expr | None = None
    options: Expr | None = None
