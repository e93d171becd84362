"""Gives each argument of a call to its parameter."""

from collections.abc import Callable, Sequence

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.support.diagnostics import error, listing, suggest


def matched(
    node: s.Call, wanted: Sequence[str], needed: Sequence[str], meant: Callable[[str], str] = str
) -> dict[str, Node]:
    """The arguments of a call, by the name of their parameter."""
    callee = node.name
    takes = f"It takes {listing(wanted)}." if wanted else "It takes nothing."
    given: dict[str, Node] = {}
    for place, argument in enumerate(node.arguments):
        label, value = argument.name, argument.is_
        name = label and meant(label)
        if name is None and place >= len(wanted):
            raise error("call", argument.span, f"This is one thing too many for '{callee}'.", takes)
        if label and name is not None and name not in wanted:
            raise error("call", label.span, f"'{callee}' takes no '{name}'.", suggest(name, wanted, takes))
        if (name or wanted[place]) in given:
            raise error("call", argument.span, f"'{name or wanted[place]}' is given twice.", takes)
        given[name or wanted[place]] = value
    if missing := [name for name in needed if name not in given]:
        raise error("call", node.span, f"'{callee}' also needs {listing(missing)}.", takes)
    return given
