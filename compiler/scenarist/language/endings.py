"""Finds every place where a game can end, with the conditions on the way to it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.folding import known
from scenarist.support.diagnostics import Span


@dataclass(frozen=True, eq=False)
class Exit:
    routine: m.Routine
    clause: m.Clause | None
    # The conditions of the clause, and of the `if` lines that lead here.
    guards: tuple[m.Expr, ...]
    command: m.End

    @property
    def ending(self) -> m.Ending:
        return self.command.ending

    @property
    def winners(self) -> m.Expr | None:
        return self.command.arguments[0] if self.command.arguments else None

    @property
    def span(self) -> Span:
        return self.command.span

    @property
    def measure(self) -> m.Let | None:
        """What the table of results that this line belongs to goes `by`."""
        first = self.clause.body[0] if self.clause and self.clause.kind == "ending" else None
        return first if isinstance(first, m.Let) else None


def exits(routines: Iterable[m.Routine], definition: Callable[[m.Routine], m.Definition]) -> list[Exit]:
    """Reads routines that are not yet woven. Those that a constant switches off are left out."""
    found = []
    for routine in routines:
        found += [Exit(routine, None, *one) for one in _ends(definition(routine).body, ())]
        for clause in definition(routine).clauses:
            found += [Exit(routine, clause, *one) for one in _ends(clause.body, (clause.when,))]
    return [one for one in found if not any(m.is_no(known(guard) or guard) for guard in one.guards)]


def _ends(body: m.Block, guards: tuple[m.Expr, ...]) -> Iterator[tuple[tuple[m.Expr, ...], m.End]]:
    for step in body:
        if isinstance(step, m.Perform) and isinstance(step.effect, m.End):
            yield guards, step.effect
        elif isinstance(step, m.If):
            yield from _ends(step.then, (*guards, step.condition))
            if step.otherwise:
                yield from _ends(step.otherwise, (*guards, make.negation(step.condition)))
        elif isinstance(step, m.For | m.Loop | m.Section | m.Private):
            yield from _ends(step.body, guards)
