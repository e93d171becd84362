"""What a game offers to the scenarios that extend it, section by section."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from scenarist.front.link.claims import RULE_KINDS
from scenarist.front.link.setup import Setup
from scenarist.front.syntax import constructs as s
from scenarist.tools.editor.analysis import linked_with
from scenarist.tools.editor.glossary import Definition, definitions
from scenarist.tools.editor.lookup import signature
from scenarist.tools.editor.projects import Unit
from scenarist.tools.editor.shelf import Shelf

# Each section's kinds of declaration, and what an author does with them.
SECTIONS = {
    "tables": (("table", "grid", "piece"), "name their rows, 'extend' them, or give them a 'field'"),
    "fields": (("field",), "read and write them as row.field, or 'set' a row's start"),
    "constants": (("const", "option"), "'set' them"),
    "variables": (("var",), "read and write them, or 'set' their start"),
    "values": (("value",), "read them; 'modify' them in a rule, or 'forbid' those that give yes/no"),
    "procedures": (("procedure",), "call them, or attach 'before', 'after' and 'instead of' in a rule"),
    "windows": (("window",), "add an action 'during' them"),
    "actions": (("action",), "attach 'forbid', 'before', 'after', 'instead of' and 'decide' in a rule"),
    "rules": (RULE_KINDS, "'drop' or 'replace' them"),
}


@dataclass
class Offer:
    name: str
    signature: str
    description: str
    file: str
    line: int
    # A table's rows, a window's actions, or the rules that attach to a routine.
    members: list[str] = field(default_factory=list)


def offers(root: Path, setup: Setup) -> tuple[dict[str, list[Offer]], dict[str, list[Offer]]]:
    """The offers of each section; and the written rows of each table."""
    analysis = linked_with(Shelf(), Unit(root), setup).check([])
    analysis.report.stop_if_failed()
    assert analysis.linked is not None and analysis.notes is not None
    written, tables = analysis.linked.written, analysis.notes.symbols.tables
    kept = {declared.span: declared for declared in analysis.linked.declarations}
    members = _members(list(kept.values()))

    def offer(one: Definition) -> Offer:
        about = one.about or next((d.about for d in analysis.definitions_of(one.symbol) if d.about), "")
        key = "window" if one.kind == "window" else one.symbol.family
        inside = list(members.get((key, one.word), []))
        if key == "table" and one.kind == "table":
            inside = [row for row in tables[one.word].rows if row.isidentifier()]
        span = one.word.span
        return Offer(one.title, signature(analysis, one), about, span.file.path, span.line, inside)

    in_force = {
        one.symbol: one
        for declared in written
        for one in definitions(declared)
        if declared.span in kept and not (one.kind == "spell" and one.symbol.family == "row")
    }
    sections = {
        section: [offer(one) for one in in_force.values() if one.kind in kinds]
        for section, (kinds, _) in SECTIONS.items()
    }
    rows = defaultdict(list)
    for one in in_force.values():
        if one.kind in ("row", "side"):
            rows[one.symbol.owner].append(offer(one))
    return sections, dict(rows)


def _members(declarations: list[s.Declaration]) -> dict[tuple[str, str], dict[str, None]]:
    found: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for declared in declarations:
        for window in declared.during if isinstance(declared, s.Action) else ():
            found["window", window][str(declared.name)] = None
        for clause in declared.clauses if declared.name else []:
            if clause.on and not clause.key:
                found["call", clause.on][str(declared.name)] = found["thing", clause.on][
                    str(declared.name)
                ] = None
    return found
