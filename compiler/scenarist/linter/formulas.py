"""Turns a written condition into a formula. Expressions that read alike become one term."""

from __future__ import annotations

from collections.abc import Hashable

from scenarist.front.syntax.nodes import Node
from scenarist.language import ops
from scenarist.language.tree import Builtin, Call, Const, Local
from scenarist.language.types import NONE, TRUTH, Number, Ref, table_of
from scenarist.linter.context import Context
from scenarist.linter.figures import ANY, Figures, between, compared, just
from scenarist.linter.logic import NO, YES, Atom, Formula, Joined, negated
from scenarist.linter.ranges import Ranges, difference
from scenarist.linter.written import bare

_MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_CHANGES = frozenset(
    {"assign", "change", "remove", "shuffle", "reveal", "conceal", "new", "proceed", "start_over"}
    | {"question", "offer", "agrees", "draft", "simultaneously"}
)


class Formulas:
    def __init__(self, context: Context) -> None:
        self.ranges, self._meaning = context.shared(Ranges), context.meanings.of
        self._terms: dict[Hashable, int] = {}
        self._known: dict[Node, Formula] = {}
        self._changes: dict[Node, bool] = {}
        # An expression for each term that is no difference of two.
        self.written: dict[int, Node] = {}

    def of(self, node: Node | None) -> Formula:
        if node is None:
            return YES
        if node not in self._known:
            self._known[node] = self._formula(bare(node))
        return self._known[node]

    def changes(self, node: Node) -> bool:
        """Whether working this out, or doing it, may change what any condition reads."""
        if node not in self._changes:
            meaning = self._meaning.get(node) if node.kind == "call" else None
            self._changes[node] = (
                node.kind in _CHANGES
                or (isinstance(meaning, Call) and meaning.routine.kind != "value")
                or (isinstance(meaning, Builtin) and meaning.op is ops.TAKE)
                or any(self.changes(part) for part in node.parts if isinstance(part, Node))
            )
        return self._changes[node]

    def is_lasting(self, node: Node) -> bool:
        """Whether this reads only constants, and local names that never change."""
        for part in node.walk():
            meaning = self._meaning.get(part)
            if isinstance(meaning, Local):
                table = table_of(meaning.type)
                if meaning.variable in self.ranges.reassigned or (table and table.kind == "piece"):
                    return False
            elif part.kind in ("name", "attribute", "index", "call", "sees") and not isinstance(
                meaning, Const
            ):
                return False
        return True

    def term(self, node: Node) -> int:
        node = bare(node)
        bound = {part.parts[0] for part in node.walk() if part.kind == "name" and part not in self._meaning}
        term = self._numbered(self._key(node, bound))
        self.written.setdefault(term, node)
        return term

    def _numbered(self, key: Hashable) -> int:
        return self._terms.setdefault(key, len(self._terms))

    def _key(self, node: Node, bound: set[str]) -> Hashable:
        meaning = self._meaning.get(node := bare(node))
        if node.kind == "name" and isinstance(meaning, Local) and node.parts[0] not in bound:
            return meaning.variable
        is_chance = isinstance(meaning, Builtin) and meaning.op in (ops.ROLL, ops.RANDOM)
        if is_chance or self.changes(node):
            return node
        return node.kind, *(self._key(part, bound) if isinstance(part, Node) else part for part in node.parts)

    def _formula(self, node: Node) -> Formula:
        match node.kind:
            case "yes" | "no":
                return YES if node.kind == "yes" else NO
            case "negation":
                return negated(self.of(node.parts[0]))
            case "both" | "either" if not self.changes(node):
                return Joined(node.kind == "both", (self.of(node.parts[0]), self.of(node.parts[1])))
            case "comparison" if found := self._comparison(*node.parts):
                return found
            case "membership" | "exclusion":
                inside = self._membership(*node.parts)
                return inside if node.kind == "membership" else negated(inside)
        return self._atom(node, just([1]), between(0, 1))

    def _atom(self, node: Node, wanted: Figures, within: Figures = ANY) -> Atom:
        return Atom(self.term(node), self.ranges.of(node) & within, wanted)

    def _alike(self, one: Node, other: Node) -> bool:
        """Whether two single values compare as they stand, and not by what one of them implies."""
        if one not in self._meaning or other not in self._meaning:
            return False
        ours, theirs = self._meaning[one].type, self._meaning[other].type
        if isinstance(ours, Ref):
            return theirs == NONE or (isinstance(theirs, Ref) and theirs.table is ours.table)
        return (isinstance(ours, Number) and isinstance(theirs, Number)) or ours == theirs == TRUTH

    def _comparison(self, left: Node, sign: str, right: Node) -> Formula | None:
        if self.ranges.literal(left) is not None and self.ranges.literal(right) is None:
            left, sign, right = right, _MIRRORED[sign], left
        is_alike = self._alike(left, right)
        figure = self.ranges.literal(right)
        if figure is None and self.ranges.unchanging(left):
            figure = self.ranges.plain_constant(right)
        if is_alike and figure is not None:
            return self._atom(left, compared(sign, figure))
        if not is_alike and sign not in ("==", "!="):
            return None
        ours, theirs = self.term(left), self.term(right)
        if ours > theirs:
            left, sign, right, ours, theirs = right, _MIRRORED[sign], left, theirs, ours
        possible = difference(self.ranges.of(left), self.ranges.of(right)) if is_alike else ANY
        term = self._numbered(("difference", ours, theirs))
        return Atom(term, just([0]) if ours == theirs else possible, compared(sign, 0))

    def _membership(self, item: Node, things: Node) -> Formula:
        things = bare(things)
        if things.kind in ("list", "range") and all(self._alike(item, part) for part in things.parts):
            figures = [figure for part in things.parts if (figure := self.ranges.literal(part)) is not None]
            has_none = any(part.kind == "none" for part in things.parts)
            if figures and len(figures) == len(things.parts) and not has_none:
                return self._atom(item, just(figures) if things.kind == "list" else between(*figures))
        return Atom(self._numbered(("in", self.term(item), self.term(things))), between(0, 1), just([1]))
