"""The figures that a written expression can come to, in every set-up and in every scenario.

Only what the text fixes counts. An option, a variant, a constant, the size of a table and a value that
does not say what it `gives` can all be changed by someone else, so they may be anything.
"""

from __future__ import annotations

from functools import cached_property

from scenarist.front.syntax.nodes import Node, Record
from scenarist.language import ops
from scenarist.language.tree import Builtin, Call, Const, Expr, Field, Local, Read, Variable
from scenarist.language.types import TRUTH, Number, Ref, Type
from scenarist.linter.context import Context
from scenarist.linter.figures import ANY, FAR, Figures, between, just
from scenarist.linter.words import Vocabulary
from scenarist.linter.written import bare, new_nodes
from scenarist.support.diagnostics import Span

_MOST_STEPS_LISTED = 64


class Ranges:
    def __init__(self, context: Context) -> None:
        self._context, self.meaning = context, context.meanings.of
        self._constants = {d["name"] for d in context.linked.declarations if d["kind"] == "const"}
        self._lets: dict[Span, Node] = {}
        self.reassigned: set[Variable] = set()
        for node in context.shared(new_nodes):
            if node.kind == "let":
                self._lets[node.parts[0].span] = node
            elif node.kind in ("assign", "change") and isinstance(
                target := self.meaning.get(node.parts[0]), Local
            ):
                self.reassigned.add(target.variable)

    def literal(self, node: Node) -> int | None:
        """A figure, row, yes, no or none that is spelt out."""
        node = bare(node)
        meaning = self.meaning.get(node)
        if not isinstance(meaning, Const) or not isinstance(meaning.value, int):
            return None
        if node.kind == "signed":
            return None if self.literal(node.parts[1]) is None else meaning.value
        is_row = node.kind == "attribute" or (node.kind == "name" and node.parts[0] not in self._constants)
        return meaning.value if is_row or node.kind in ("number", "yes", "no", "none") else None

    def plain_constant(self, node: Node) -> int | None:
        """The figure of a constant that is spelt out, and is no option."""
        if (node := bare(node)).kind != "name" or not isinstance(self.meaning.get(node), Const):
            return None
        for declared in self._context.linked.declarations:
            if declared["kind"] == "const" and declared["name"] == node.parts[0] and "values" not in declared:
                return self.literal(declared["is"])
        return None

    def source(self, node: Node) -> Node:
        """What a local name that never changes was given; or else the expression itself."""
        node = bare(node)
        meaning = self.meaning.get(node)
        if node.kind == "name" and isinstance(meaning, Local) and meaning.variable not in self.reassigned:
            let = self._let(meaning.variable)
            return node if let is None else self.source(let.parts[2])
        return node

    def is_roll(self, node: Node) -> bool:
        """Whether this is the result of dice that are spelt out, such as `roll(2d6)`."""
        node = self.source(node)
        meaning = self.meaning.get(node)
        if node.kind != "call" or not isinstance(meaning, Builtin) or meaning.op is not ops.ROLL:
            return False
        given = [argument.parts[1] for argument in node.parts[1].parts]
        return all(part not in self.meaning or self.literal(part) is not None for part in given)

    def of(self, node: Node) -> Figures:
        node = bare(node)
        meaning = self.meaning.get(node)
        if meaning is None:
            return ANY
        if (figure := self.literal(node)) is not None:
            return between(figure, figure)
        if node.kind in ("name", "attribute", "index", "call"):
            return self._named(node, meaning) & _widest(meaning.type)
        if node.kind == "arithmetic" and isinstance(meaning.type, Number):
            return _arithmetic(node.parts[1], self.of(node.parts[0]), self.of(node.parts[2]))
        return _widest(meaning.type)

    def unchanging(self, node: Node) -> Field | None:
        """The variable or field that this reads, if nothing anywhere gives it another value."""
        meaning = self.meaning.get(node := bare(node))
        if node.kind not in ("name", "attribute", "index") or not isinstance(meaning, Read):
            return None
        stored, declared = meaning.field, self._declared.get(meaning.field.span)
        if declared is None or stored.cells or stored.drawn or not isinstance(stored.start, int):
            return None
        start = declared.get("start") or declared["type"]
        is_fixed = not any(part.kind == "name" and part.parts[0] in self._constants for part in start.walk())
        words = self._context.shared(Vocabulary)
        is_mine = self._context.owns(stored.span) and not words.is_library
        return stored if is_fixed and is_mine and not words.is_written(stored.name) else None

    def _named(self, node: Node, meaning: Expr) -> Figures:
        match meaning:
            case Read() if (stored := self.unchanging(node)) and isinstance(stored.start, int):
                return just([stored.start])
            case Read():
                return self._typed(self._declared.get(meaning.field.span, {}).get("type"), meaning.type)
            case Call():
                return self._typed(self._declared.get(meaning.routine.span, {}).get("gives"), meaning.type)
            case Local():
                return self._local(meaning.variable)
            case Builtin(op=ops.COUNT | ops.ABS | ops.POSITION):
                return between(0, FAR)
            case Builtin(op=ops.ROLL, type=Number(low, high)) if self.is_roll(node):
                return between(low, high)
        return ANY

    def _let(self, variable: Variable) -> Node | None:
        span = self._context.meanings.named_at.get(variable)
        return None if span is None else self._lets.get(span)

    def _local(self, variable: Variable) -> Figures:
        if let := self._let(variable):
            _, written, value = let.parts
            # A row may be given where the place that it implies is wanted.
            is_plain = written is None or isinstance(variable.type, Number)
            if variable not in self.reassigned and is_plain:
                return self.of(value)
            return self._typed(written, variable.type)
        span = self._context.meanings.named_at.get(variable)
        return self._typed(self._declared.get(span, {}).get("type"), variable.type) if span else ANY

    def _typed(self, written: Node | None, kind: Type) -> Figures:
        if written is not None and isinstance(kind, Ref):
            return between(0 if kind.optional else 1, FAR)
        if written is None or written.kind != "range_type" or not isinstance(kind, Number):
            return ANY
        low, high, *step = (part is None or _is_figure(part) for part in written.parts)
        figures = range(kind.low, kind.high + 1, kind.step)
        if low and high and all(step) and kind.step > 1 and len(figures) <= _MOST_STEPS_LISTED:
            return just(figures)
        return between(kind.low if low else -FAR, kind.high if high else FAR)

    @cached_property
    def _declared(self) -> dict[Span | None, Record | dict[str, Node]]:
        """Whatever may have a written type, by the place of its name."""
        found: dict[Span | None, Record | dict[str, Node]] = {}
        for declared in self._context.linked.declarations:
            for key in ("parameters", "columns", "fields"):
                found.update((part["name"].span, part) for part in declared.get(key, ()))
            for choice in declared.get("choices", ()):
                if choice.kind == "any_of":
                    found[choice.parts[0].span] = {"type": choice.parts[1]}
            if "type" in declared or "gives" in declared:
                found[declared["name"].span] = declared
        return found


def _is_figure(node: Node) -> bool:
    return node.kind == "number" or (node.kind == "signed" and _is_figure(node.parts[1]))


def _widest(kind: Type) -> Figures:
    return between(0, 1) if kind == TRUTH else between(0, FAR) if isinstance(kind, Ref) else ANY


def difference(left: Figures, right: Figures) -> Figures:
    return between(left.low - right.high, left.high - right.low)


def _arithmetic(sign: str, left: Figures, right: Figures) -> Figures:
    match sign:
        case "+":
            return between(left.low + right.low, left.high + right.high)
        case "-":
            return difference(left, right)
        case "*":
            ends = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
            return between(min(ends), max(ends))
        case "mod" if right.low > 0:
            return between(0, right.high - 1)
    return ANY
