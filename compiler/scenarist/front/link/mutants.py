"""Lists the small changes that `test --mutate` makes to the target's own rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from scenarist.front.link.linker import Linked
from scenarist.front.link.setup import Settings
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Syntax, mapped
from scenarist.language.mutant import Change, Mutant
from scenarist.support.diagnostics import ScenarioError, Span

_ONLY_TELLS = ("log", "text", "show", "show_board", "refuse", "warn")


def removable(linked: Linked) -> dict[Span, Mutant]:
    """The rules, clauses, requirements and endings, whether or not the present set-up applies them."""
    own = [
        declared for parsed in linked.files if parsed.file in linked.own for declared in parsed.declarations
    ]
    return {span: _mutant(span, "off", what) for declared in own for span, what in _removable(declared)}


def _removable(part: Syntax) -> Iterator[tuple[Span, str]]:
    if part.kind in ("test", "script", "strategy"):
        return
    if isinstance(part, s.Rule):
        if part.kind != "forces":
            yield part.span, f"{part.kind} {part.name}"
        # A rule's only clause is the rule itself.
        if part.kind != "rule" or len(part.clauses) > 1:
            yield from ((one.span, _first_line(one.span)) for one in part.clauses if not _only_tells(one))
    elif isinstance(part, s.Ending | s.Outcome) or part.kind == "require":
        yield part.span, _first_line(part.span)
    for inner in () if isinstance(part, s.Ending) else part.children():
        yield from _removable(inner)


def alterable(linked: Linked) -> dict[Node | str, list[Mutant]]:
    """The figures and parts of conditions that this set-up plays by. A constant goes by its name."""
    found: dict[Node | str, list[Mutant]] = {}
    grids: set[str] = {grid.name for grid in s.each(s.Table, linked.declarations, "grid")}
    for declared in _in_play(linked):
        if isinstance(declared, s.Const) and not declared.values:
            found[str(declared.name)] = _nudges(declared.is_, linked)
        for root in _roots(declared):
            found.update(_alterations(root, grids, linked))
    return {altered: mutants for altered, mutants in found.items() if mutants}


def cells(linked: Linked) -> dict[Span, list[Mutant]]:
    """The figures in tables, and those given to one row with `set`, in the columns that play reads."""
    played = (root for declared in _in_play(linked) for root in _roots(declared))
    read = {node.name for root in played for node in s.each(s.Attribute, _nodes(root, set()))}
    written = [(str(setting.field), setting.to) for setting in s.each(s.Setting, linked.declarations)]
    for table in s.each(s.Table, linked.declarations):
        written += [cell for row in table.rows for cell in row.cells.items()]
    return {node.span: _nudges(node, linked) for column, node in written if column in read}


def of_set_up(linked: Linked) -> dict[Mutant, bool]:
    """The mutants of each top-level `when`, and whether each changes what this set-up applies."""
    found = {}
    for condition in (one.when for one in s.each(s.Condition, linked.declarations)):
        for node, mutants in _alterations(condition, set(), linked):
            for mutant in mutants:
                found[mutant] = _differs(linked.settings, condition, _replaced(node, mutant, condition))
    return found


def _differs(settings: Settings, condition: Node, changed: Node) -> bool:
    try:
        return bool(settings.figure(changed) != settings.figure(condition))
    except ScenarioError:
        return True


def _replaced(node: Node, mutant: Mutant, within: Node) -> Node:
    if within is not node:
        return mapped(within, partial(_replaced, node, mutant))
    if mutant.change in ("yes", "no"):
        return s.truth(node.span, mutant.change == "yes")
    return s.number(node.span, mutant.figure)


def _in_play(linked: Linked) -> Iterator[s.Declaration]:
    """Leaves out what only logs, looks, strategies, checks and the like read."""
    named: dict[str | None, list[s.Declaration]] = defaultdict(list)
    pending: list[s.Declaration] = []
    values = {value.name for value in s.each(s.Routine, linked.declarations, "value")}
    # A module's procedures wait for a game to call them.
    roots = ("victory", "action", *(["procedure"] if linked.header.form == "module" else []))
    for declared in linked.declarations:
        if isinstance(declared, s.Rule) and not declared.steers:
            for clause in declared.clauses:
                modified = values.intersection(linked.names.meanings(clause.on or ""))
                for waiting in [named[value] for value in modified] or [pending]:
                    waiting.append(clause)
        elif declared.kind in roots:
            pending.append(declared)
        elif declared.kind in ("value", "procedure", "const"):
            named[declared.name].append(declared)
    pending += [declared for name in ("play", "settle", "may_pass") for declared in named.pop(name, [])]
    while pending:
        yield (declared := pending.pop())
        for node in (node for root in _roots(declared) for node in _nodes(root, set())):
            if isinstance(node, s.Name | s.Call) and node.kind != "new":
                for known in linked.names.meanings(node.word if isinstance(node, s.Name) else node.name):
                    pending += named.pop(known, [])


def _roots(part: Syntax) -> Iterator[Node]:
    """The expressions and blocks of a declaration that are worked out in play."""
    if isinstance(part, Node):
        yield part
    elif not isinstance(part, s.Const) and not _only_tells(part):
        for inner in part.but(was=None).children():
            yield from _roots(inner)


def _nodes(root: Node, grids: set[str]) -> Iterator[Node]:
    """All that decides something: no text, no types, and no coordinates, which only name a place."""
    pending = [root]
    while pending:
        node = pending.pop()
        is_place = isinstance(node, s.Call) and node.name in grids and not s.each(s.Name, node.walk())
        if not (is_place or _only_tells(node) or isinstance(node, s.RangeType | s.ListType)):
            yield node
            pending += s.each(Node, node.children()) if _figure(node) is None else ()


def _only_tells(part: Syntax | None) -> bool:
    match part:
        case s.If():
            return _only_tells(part.body) and (not part.otherwise or _only_tells(part.otherwise))
        case s.Loop(kind="for") | s.Declaration():
            return _only_tells(part.body)
        case s.Block():
            return all(map(_only_tells, part.steps))
    return part is not None and part.kind in _ONLY_TELLS


def _alterations(root: Node, grids: set[str], linked: Linked) -> Iterator[tuple[Node, list[Mutant]]]:
    if root.span.file not in linked.own:
        return
    for node in _nodes(root, grids):
        if _figure(node) is not None:
            yield node, _nudges(node, linked)
        elif isinstance(node, s.Pair) and node.kind in ("both", "either"):
            for part in (node.left, node.right):
                if part.kind != node.kind and not _is_guard(part, node.kind, root):
                    what = f"the condition '{' '.join(part.span.text.split())}'"
                    yield part, [_mutant(part.span, "yes" if node.kind == "both" else "no", what)]


def _is_guard(part: Node, joint: str, root: Node) -> bool:
    """As in `city != none and city.walled`. It is no rule: without it, the next part could only fault."""
    if not isinstance(part, s.Operation) or part.right.kind != "none":
        return False
    return part.sign == ("!=" if joint == "both" else "==") and any(
        later.span.start > part.span.end and later.span.text == part.left.span.text
        for chain in root.walk()
        if chain.kind == joint and chain.span.start <= part.span.start < chain.span.end
        for later in chain.walk()
    )


def _figure(node: Node) -> int | None:
    """A number as its author wrote it, with its sign."""
    is_written = node.kind in ("number", "signed") and node.span.text.removeprefix("-").isdecimal()
    return int(node.span.text[:18]) if is_written else None


def _nudges(node: Node, linked: Linked) -> list[Mutant]:
    figure = _figure(node)
    if figure is None or node.span.file not in linked.own:
        return []
    line = " ".join(node.span.place().excerpt.split())
    # 0 stands for nothing, and less than nothing seldom plays differently.
    others = (figure - 1, figure + 1) if figure else (1,)
    return [_mutant(node.span, "figure", line)._replace(written=figure, figure=other) for other in others]


def _mutant(span: Span, change: Change, words: str) -> Mutant:
    where = f"{Path(span.file.path).name}:{span.line}" + (f":{span.column}" if change == "figure" else "")
    return Mutant(span.file.path, span.start, span.end, change, words, where)


def _first_line(span: Span) -> str:
    return " ".join(span.text.split("\n")[0].split())
