"""Works out the constants that decide which declarations apply, while a game is still being put together.

It is the checker and the evaluator of every other constant, given only an outline of the game.
"""

from collections.abc import Iterable

from scenarist.front.link.linker import Linked
from scenarist.front.link.setup import Plain, Reckoner
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Word
from scenarist.front.typecheck import expressions
from scenarist.front.typecheck.constants import too_early
from scenarist.front.typecheck.data import Data
from scenarist.front.typecheck.scope import pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import tree as m
from scenarist.language.make import unqualified
from scenarist.language.types import TRUTH, Collection, Ref, Table, Type
from scenarist.support.diagnostics import Report, ScenarioError


class _Outline(Symbols):
    """Has no cells, since a later declaration may change one."""

    def __init__(self, linked: Linked, unfinished: tuple[str, ...]) -> None:
        super().__init__(linked, Report(), testing=False)
        self._unfinished, self.asked = unfinished, linked.header.span

    def unknown(self, name: Word, message: str, known: Iterable[str], hint: str) -> ScenarioError:
        is_left_out = any(declared.name == name for declared in self.linked.written)
        return too_early(name.span) if is_left_out else super().unknown(name, message, known, hint)

    def sized(self, table: Table) -> Table:
        if table.name in self._unfinished:
            raise too_early(self.asked)
        return super().sized(table)

    def start_of(self, stored: m.Field, indices: tuple[int, ...]) -> m.Constant:
        raise too_early(self.asked)


def early(outline: Linked, unfinished: tuple[str, ...]) -> Reckoner:
    symbols = _Outline(outline, unfinished)
    data = Data(symbols)
    data.declare_names(outline.declarations)
    symbols.report.keep_only([])

    def value(node: Node, option: s.Option | None) -> Plain:
        hint = data.option_types.get(option.name) if option else None
        outer, symbols.asked = symbols.asked, node.span
        try:
            found = symbols.evaluator.of(
                expressions.expression(pure_scope(symbols, "A constant"), node, hint)
            )
        except ScenarioError as problem:
            raise ScenarioError(*problem.diagnostics or symbols.report.diagnostics) from None
        finally:
            symbols.asked = outer
        return _plain(found.type, found.value)

    return value


def _plain(kind: Type, held: m.Constant) -> Plain:
    if isinstance(held, tuple):
        return [_plain(kind.element, member) for member in held] if isinstance(kind, Collection) else []
    if isinstance(kind, Ref) and isinstance(held, int):
        return unqualified(kind.table.rows[held - 1]) if held else "none"
    return bool(held) if kind == TRUTH else held
