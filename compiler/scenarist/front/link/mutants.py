"""Lists the small changes that `test --mutate` makes to the target's own rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from scenarist.front.link.linker import Linked
from scenarist.front.link.setup import Settings
from scenarist.front.syntax.nodes import Node, Record, word
from scenarist.language.mutant import Change, Mutant
from scenarist.support.diagnostics import ScenarioError, Span

_ENDINGS = ("win", "draw", "loss")
_ONLY_TELLS = ("log", "text", "show_board", "refuse", "warn")


def removable(linked: Linked) -> dict[Span, Mutant]:
    """The rules, clauses, requirements and endings, whether or not the present set-up applies them."""
    own = [
        declared for parsed in linked.files if parsed.file in linked.own for declared in parsed.declarations
    ]
    return {span: _mutant(span, "off", what) for span, what in _removable(own)}


def _removable(part: object) -> Iterator[tuple[Span, str]]:
    if isinstance(part, list):
        for item in part:
            yield from _removable(item)
    elif isinstance(part, Node):
        yield from ((n.span, _first_line(n.span)) for n in part.walk() if n.kind in ("require", *_ENDINGS))
    elif isinstance(part, Record) and (kind := part.get("kind")) not in ("test", "script", "strategy"):
        if kind in ("rule", "spell"):
            yield part.span, f"{kind} {part['name']}"
        elif kind == "ending":
            yield part.span, _first_line(part.span)
        clauses = part.get("clauses", [])
        # A rule's only clause is the rule itself.
        if kind != "rule" or len(clauses) > 1:
            yield from ((each.span, _first_line(each.span)) for each in clauses if not _only_a_telling(each))
        yield from _removable(list(part.values()))


def alterable(linked: Linked) -> dict[Node | str, list[Mutant]]:
    """The figures and parts of conditions that this set-up plays by. A constant goes by its name."""
    found: dict[Node | str, list[Mutant]] = {}
    grids = {declared["name"] for declared in linked.declarations if declared["kind"] == "grid"}
    for declared in _in_play(linked):
        if declared["kind"] == "const":
            if "values" not in declared and _figure(declared["is"]) is not None:
                found[str(declared["name"])] = _nudges(declared["is"], linked)
        else:
            for root in _roots(declared):
                found.update(_alterations(root, grids, linked))
    return {altered: mutants for altered, mutants in found.items() if mutants}


def cells(linked: Linked) -> dict[Span, list[Mutant]]:
    """The figures in tables, and those given to one row with `set`, in the columns that play reads."""
    played = (root for declared in _in_play(linked) for root in _roots(declared))
    read = {node.parts[1] for root in played for node in _nodes(root, set()) if node.kind == "attribute"}
    written = [(d["field"], d["to"]) for d in linked.declarations if d["kind"] == "setting"]
    for declared in linked.declarations:
        if declared["kind"] in ("table", "extension"):
            written += [cell for row in declared["rows"] for cell in row.items()]
    return {node.span: _nudges(node, linked) for column, node in written if column in read}


def of_set_up(linked: Linked) -> dict[Mutant, bool]:
    """The mutants of each top-level `when`, and whether each changes what this set-up applies."""
    found = {}
    for condition in (d["when"] for d in linked.declarations if d["kind"] == "condition"):
        for node, mutants in _alterations(condition, set(), linked):
            for mutant in mutants:
                found[mutant] = _differs(linked.settings, condition, _replaced(condition, node, mutant))
    return found


def _differs(settings: Settings, condition: Node, changed: Node) -> bool:
    try:
        return bool(settings.figure(changed) != settings.figure(condition))
    except ScenarioError:
        return True


def _replaced(within: Node, node: Node, mutant: Mutant) -> Node:
    if within is not node:
        parts = (_replaced(part, node, mutant) if isinstance(part, Node) else part for part in within.parts)
        return Node(within.kind, tuple(parts), within.span)
    if mutant.change in ("yes", "no"):
        return Node(mutant.change, (), node.span)
    return Node("number", (word(str(mutant.figure), node.span),), node.span)


def _in_play(linked: Linked) -> Iterator[Record]:
    """Leaves out what only logs, looks, strategies, checks and the like read."""
    named: dict[str, list[Record]] = defaultdict(list)
    pending: list[Record] = []
    values = {declared["name"] for declared in linked.declarations if declared["kind"] == "value"}
    # A module's procedures wait for a game to call them.
    roots = ("victory", "action", *(["procedure"] if linked.header["form"] == "module" else []))
    for declared in linked.declarations:
        if declared["kind"] == "rule" and "steers" not in declared:
            for clause in declared["clauses"]:
                (named[clause["on"]] if clause.get("on") in values else pending).append(clause)
        elif declared["kind"] in roots:
            pending.append(declared)
        elif declared["kind"] in ("value", "procedure", "const"):
            named[declared["name"]].append(declared)
    pending += [declared for name in ("play", "settle", "may_pass") for declared in named.pop(name, [])]
    while pending:
        yield (declared := pending.pop())
        for node in (node for root in _roots(declared) for node in _nodes(root, set())):
            if node.kind in ("name", "call"):
                pending += named.pop(node.parts[0], [])


def _roots(part: object) -> Iterator[Node]:
    """The expressions and blocks of a declaration that are worked out in play."""
    if isinstance(part, Node):
        yield part
    elif isinstance(part, list):
        for item in part:
            yield from _roots(item)
    elif isinstance(part, Record) and part.get("kind") != "const" and not _only_a_telling(part):
        yield from _roots([inner for key, inner in part.items() if key != "was"])


def _only_a_telling(part: Record) -> bool:
    return "body" in part and _only_tells(part["body"])


def _nodes(root: Node, grids: set[str]) -> Iterator[Node]:
    """All that decides something: no text, no types, and no coordinates, which only name a place."""
    pending = [root]
    while pending:
        node = pending.pop()
        if _only_tells(node) or node.kind.endswith("_type") or (node.kind == "call" and _names(node, grids)):
            continue
        yield node
        if _figure(node) is None:
            pending += [part for part in node.parts if isinstance(part, Node)]


def _names(call: Node, grids: set[str]) -> bool:
    return call.parts[0] in grids and not any(node.kind == "name" for node in call.walk())


def _only_tells(node: Node) -> bool:
    if node.kind in ("if", "for"):
        return all(_only_tells(part) for part in node.parts[1:] if part is not None)
    return node.kind in _ONLY_TELLS or (node.kind == "block" and all(map(_only_tells, node.parts)))


def _alterations(root: Node, grids: set[str], linked: Linked) -> Iterator[tuple[Node, list[Mutant]]]:
    if root.span.file not in linked.own:
        return
    for node in _nodes(root, grids):
        if _figure(node) is not None:
            yield node, _nudges(node, linked)
        elif node.kind in ("both", "either"):
            for part in node.parts:
                if part.kind != node.kind and not _is_guard(part, node.kind, root):
                    what = f"the condition '{' '.join(part.span.text.split())}'"
                    yield part, [_mutant(part.span, "yes" if node.kind == "both" else "no", what)]


def _is_guard(part: Node, joint: str, root: Node) -> bool:
    """As in `city != none and city.walled`. It is no rule: without it, the next part could only fault."""
    if part.kind != "comparison" or part.parts[2].kind != "none":
        return False
    subject, sign, _ = part.parts
    return sign == ("!=" if joint == "both" else "==") and any(
        later.span.start > part.span.end and later.span.text == subject.span.text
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
