"""Puts each mutant behind a switch in memory, so that one build serves them all."""

from scenarist.front.link import mutants
from scenarist.front.link.linker import Linked
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.language import make
from scenarist.language.mutant import Mutant
from scenarist.language.tree import (
    Assign,
    Conditional,
    Const,
    Convert,
    Expr,
    Field,
    If,
    Read,
    Statement,
    Switch,
)
from scenarist.language.types import TRUTH, Number, Ref
from scenarist.support.diagnostics import Span


class Switches:
    def __init__(self, linked: Linked) -> None:
        self._removable = mutants.removable(linked) if linked.mutating else {}
        self._alterable = mutants.alterable(linked) if linked.mutating else {}
        self._cells = mutants.cells(linked) if linked.mutating else {}
        self.numbers: dict[Mutant, int] = {}

    def keeps(self, span: Span) -> Expr:
        """Whether the rule, clause, requirement or ending at `span` is on."""
        return (
            self._spared(self._removable[span], span) if span in self._removable else make.truth(True, span)
        )

    def altered(self, node: Node, found: Expr) -> Expr:
        """The expression, with its mutants."""
        is_figure = isinstance(found, Const) and isinstance(found.type, Number)
        for mutant in self._alterable.get(node.word if is_figure and isinstance(node, s.Name) else node, ()):
            spared = self._spared(mutant, node.span)
            if mutant.change == "figure":
                kind = Number(mutant.written - bool(mutant.written), mutant.written + 1)
                found = Conditional(kind, node.span, spared, found, make.number(mutant.figure, node.span))
            elif found.type == TRUTH:
                found = Conditional(
                    TRUTH, node.span, spared, found, make.truth(mutant.change == "yes", node.span)
                )
        return found

    def changes_to_cells(self, fields: list[Field]) -> list[Statement]:
        """The steps that each test begins with. They change the cell whose mutant is in force, if any is."""
        steps: list[Statement] = []
        for stored in (stored for stored in fields if isinstance(stored.type, Number)):
            for place, span in stored.written.items():
                for mutant in self._cells.get(span, ()):
                    rows: list[Expr] = [
                        Const(Ref(t), span, r) for t, r in zip(stored.axes, place, strict=True)
                    ]
                    figure = Convert(stored.type, span, make.number(mutant.figure, span), stored.title)
                    change = Assign(span, Read(stored.type, span, stored, tuple(rows)), "=", figure)
                    steps.append(If(span, self._spared(mutant, span), (), (change,)))
        return steps

    def _spared(self, mutant: Mutant, span: Span) -> Expr:
        return Switch(TRUTH, span, (), self.numbers.setdefault(mutant, len(self.numbers)))
