"""What a check is given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar, cast

from scenarist.analysis.effects import Analysis, Effects
from scenarist.front.link.linker import Linked
from scenarist.front.sources import Files
from scenarist.front.syntax import constructs as s
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.passes.fold import fold
from scenarist.support.diagnostics import Span

T = TypeVar("T")


@dataclass(eq=False)
class Context:
    """One set-up of one target, which has no compile errors. In neither tree are the rules woven in."""

    path: Path
    files: Files
    # False for the further set-ups that reach the target's own variants and `when` blocks.
    is_first: bool
    linked: Linked
    # As the checker gives it, for what must be so in every set-up: it tells `if big_map` from `if yes`.
    written: Program
    # The own declarations that apply now and applied in no earlier set-up.
    new: list[s.Declaration]
    _shared: dict[object, object] = field(default_factory=dict)

    @cached_property
    def program(self) -> Program:
        """With this set-up's constants worked out."""
        return fold(self.written)

    def owns(self, span: Span) -> bool:
        """Whether this stands in the target, or in a file that the target includes."""
        return span.file in self.linked.own

    def is_new(self, span: Span) -> bool:
        return self.owns(span) and any(lies_in(span, declared.span) for declared in self.new)

    def shared(self, analysis: Callable[[Context], T]) -> T:
        """The result of an analysis that several checks need, worked out once."""
        if analysis not in self._shared:
            self._shared[analysis] = analysis(self)
        return cast(T, self._shared[analysis])

    def effects(self, *parts: m.Part) -> Effects:
        """All that these may do, through whatever they call and the rules on that."""
        return self._analysis.of(*parts)

    @cached_property
    def _analysis(self) -> Analysis:
        return Analysis(self.program, [])

    def every(self, kind: type[m.N]) -> list[m.N]:
        """The nodes of just this class in the whole of `written`, strategies too."""
        return cast(list[m.N], self._nodes[kind])

    @cached_property
    def _nodes(self) -> dict[type[m.Node], list[m.Node]]:
        found: dict[type[m.Node], list[m.Node]] = defaultdict(list)
        code = self.written
        nodes: list[m.Node] = [*code.definitions.values(), *code.actions, *code.decides, *code.tactics]
        nodes += [*code.tracks, *code.phrases.values()]
        for node in nodes:
            found[type(node)].append(node)
            if node.BRANCHES:
                nodes += m.held(node, node.BRANCHES)
        return found


def lies_in(inner: Span, outer: Span) -> bool:
    return inner.file is outer.file and outer.start <= inner.start and inner.end <= outer.end


def words_of(part: m.Part) -> str:
    return " ".join(part.span.text.split())
