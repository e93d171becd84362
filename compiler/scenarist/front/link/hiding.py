"""Finds the declarations that hide another. One that nothing uses was meant to replace it."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from scenarist.front.link.claims import BARE, Claim, Names
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Syntax, Word, leaves, word
from scenarist.front.syntax.row_names import loosely
from scenarist.support.diagnostics import ScenarioError, Span, error

# These rows come with a rule of the same name, which speaks for them.
_OF_RULES = ("Spell", "Force", "Unit")
# The language reads these fields itself.
_READ = ("title", "sign", "implied", "drawn")
# Under these keys, a word declares something, changes it or attaches to it.
_NO_USES = ("name", "names", "on", "during", "field", "description", "label", "text", "title")
_IN_NODES = {
    "call": ("call", "table", "thing"),
    "attribute": ("field", "row"),
    "argument": (),
    "reset": ("call",),
}
# A word, and the kinds of family that it may be of where it stands.
Mention = tuple[Word, tuple[str, ...]]


def hidings(names: Names) -> list[tuple[Claim, Claim]]:
    return [
        (later, earlier)
        for later, earlier in names.hidings()
        if later.family != earlier.family or later.family.owner not in _OF_RULES or later.family.kind != "row"
    ]


def needless(names: Names, written: Callable[[], list[s.Declaration]]) -> list[tuple[Claim, Claim]]:
    """Any mention counts as a use, in whatever set-up it applies."""
    doubtful = [
        (later, earlier)
        for later, earlier in hidings(names)
        if not _acts_unasked(later) and (not later.source.is_bundled or earlier.source in later.source.seen)
    ]
    mentions = defaultdict(list)
    for mention in _mentions(tuple(written() if doubtful else ())):
        mentions[loosely(mention[0])].append(mention)
    return [(later, earlier) for later, earlier in doubtful if not _is_used(names, later, mentions)]


def defined_twice(name: str, span: Span, first: Span, hint: str) -> ScenarioError:
    return error("duplicate", span, f"'{name}' is defined twice.", hint, ("The first is here.", first))


def advice(later: Claim, earlier: Claim) -> str:
    if later.family != earlier.family:
        return "Choose another name."
    if earlier.family == ("row", "Window"):
        return "Choose another name, or remove this one to add actions to the first."
    return f"Choose another name{or_change(earlier.declared)}."


def or_change(earlier: s.Declaration | s.Row) -> str:
    """The end of a hint, on how a later source changes this declaration, column or row."""
    match earlier.kind:
        case "table" | "grid" | "piece":
            return ", or use 'extend' to add rows"
        case "const" | "option":
            return ", or use 'set' to change the first"
        case "column" | "member" | "variant":
            return ""
        case "row":
            return ", or use 'set ROW.COLUMN' to change the first"
    return ", or use 'replace' to change the first"


def _acts_unasked(claim: Claim) -> bool:
    declared = claim.declared
    if claim.family.kind == "field" and isinstance(declared, s.Stored):
        return any(one in _READ for one in (claim.name, *(t.span.text for t in declared.traits)))
    if claim.family.kind == "row":
        return claim.family.owner in (*_OF_RULES, "Side") or declared.kind == "option"
    return claim.family.kind not in ("thing", "call", "table") or declared.kind in ("action", "variant")


def _is_used(names: Names, claim: Claim, mentions: dict[str, list[Mention]]) -> bool:
    """A table is used through its rows too."""
    rows = claim.declared.rows if isinstance(claim.declared, s.Table) else ()
    wanted = [
        (claim.name, claim.family.kind),
        *((row.cells["name"].span.text, "row") for row in rows if "name" in row.cells),
    ]
    file, start, end = claim.declared.span
    return any(
        kind in kinds
        and (kind == "row" or found == name)
        and not (found.span.file is file and start <= found.span.start < end)
        and names.means(word(claim.name, found.span), claim)
        for name, kind in wanted
        for found, kinds in mentions.get(loosely(name), [])
    )


def _mentions(part: object, kinds: tuple[str, ...] = BARE) -> Iterator[Mention]:
    if isinstance(part, Word):
        yield part, kinds
    elif type(part) in (tuple, dict):
        for item in leaves(part):
            yield from _mentions(item, kinds)
    elif isinstance(part, Node):
        if isinstance(part, s.Text):
            yield word(part.span.text, part.span), ("row",)
        inside = part.but(name=None) if isinstance(part, s.Let | s.Parameter) else part
        yield from _mentions(vars(inside), _IN_NODES.get(part.kind, BARE))
    elif isinstance(part, Syntax):
        for line in part.lines if isinstance(part, s.Drawing) else ():
            yield from ((word(mark, line.span), ("row",)) for mark in line.split())
        for key, item in part.entries().items():
            is_use = key not in _NO_USES or (isinstance(item, Node) and key != "name")
            if isinstance(part, s.Track) and key == "name":
                # Even a routine, which cannot be tracked: the checker tells of that.
                yield part.name, (*BARE, "field", "call")
            elif is_use or isinstance(part, s.Track | s.With):
                yield from _mentions(item, ("call",) if key == "after" else (*BARE, "field"))
