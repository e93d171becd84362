"""Puts each mutant behind a switch in memory, so that one build serves them all."""

from scenarist.front.link import mutants
from scenarist.front.link.linker import Linked
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.mutant import Mutant
from scenarist.language.types import TRUTH, Number, Ref
from scenarist.support.diagnostics import Span


class Switches:
    def __init__(self, linked: Linked) -> None:
        self._removable = mutants.removable(linked) if linked.mutating else {}
        self._alterable = mutants.alterable(linked) if linked.mutating else {}
        self._cells = mutants.cells(linked) if linked.mutating else {}
        self.numbers: dict[Mutant, int] = {}

    def keeps(self, span: Span) -> m.Expr:
        """Whether the rule, clause, requirement or ending at `span` is on."""
        return (
            self._spared(self._removable[span], span) if span in self._removable else make.truth(True, span)
        )

    def altered(self, node: Node, found: m.Expr) -> m.Expr:
        """The expression, with its mutants."""
        is_figure = isinstance(node, s.Name) and isinstance(found.type, Number)
        for mutant in self._alterable.get(
            found.name if is_figure and isinstance(found, m.Named) else node, ()
        ):
            if isinstance(found.type, Ref):
                break  # These figures name a place.
            spared = self._spared(mutant, node.span)
            if mutant.change == "figure":
                kind = Number(mutant.written - bool(mutant.written), mutant.written + 1)
                found = m.Conditional(kind, node.span, spared, found, make.number(mutant.figure, node.span))
            elif found.type == TRUTH:
                found = m.Conditional(
                    TRUTH, node.span, spared, found, make.truth(mutant.change == "yes", node.span)
                )
        return found

    def changes_to_cells(self, fields: list[m.Field]) -> list[m.Statement]:
        """The steps that each test begins with. They change the cell whose mutant is in force, if any is."""
        steps: list[m.Statement] = []
        for stored in (stored for stored in fields if isinstance(stored.type, Number)):
            for place, span in stored.written.items():
                for mutant in self._cells.get(span, ()):
                    rows: list[m.Expr] = [
                        m.Const(Ref(t), span, r) for t, r in zip(stored.axes, place, strict=True)
                    ]
                    figure = m.Convert(stored.type, span, make.number(mutant.figure, span), stored.title)
                    change = m.Assign(span, m.Read(stored.type, span, stored, tuple(rows)), "=", figure)
                    steps.append(m.If(span, self._spared(mutant, span), (), (change,)))
        return steps

    def _spared(self, mutant: Mutant, span: Span) -> m.Expr:
        return m.Switch(TRUTH, span, (), self.numbers.setdefault(mutant, len(self.numbers)))
