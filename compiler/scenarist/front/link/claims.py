"""Tells apart the declarations of one name in several sources. A word means the nearest to it.

The one that the target sees keeps the name. Any other is known, from here on, as `name (its source)`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple, TypeVar

from scenarist.front.link.lineage import Source
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word, word
from scenarist.front.syntax.row_names import name_from, words_of
from scenarist.language.make import qualified
from scenarist.support.diagnostics import SourceFile, Span

T = TypeVar("T")
D = TypeVar("D", bound=s.Declaration)
RULE_KINDS = ("rule", "spell", "forces", "victory", "check", "invariant", "sheet", "strategy")
# What a bare word in an expression may stand for.
BARE = ("thing", "row", "table")


class Family(NamedTuple):
    """Names that must differ within one source. Rows and fields have a table as their owner."""

    kind: str
    owner: str = ""


THING, CALL, TABLE, RULE, TRACK = map(Family, ("thing", "call", "table", "rule", "track"))


class Claim(NamedTuple):
    """A source's declaration of a name. `declared` may be a column or a row."""

    family: Family
    name: Word
    source: Source
    declared: s.Declaration | s.Row


def family_of(declared: s.Declaration) -> tuple[str, str] | None:
    """The kind of family that a declaration belongs to, and its name there."""
    match declared:
        case (
            s.Const()
            | s.Option()
            | s.Stored(kind="var")
            | s.Variant()
            | s.Routine(kind="value", parameters=())
        ):
            return "thing", declared.name
        case s.Routine() | s.Action():
            return "call", declared.name
        case s.Table(kind="table" | "grid" | "piece"):
            return "table", declared.name
        case s.Stored():
            return "field", declared.name
        case s.Rule(kind="forces", name=None):
            return "rule", f"{'_'.join(declared.sides)}_force"
        case s.Track():
            return "track", word(".".join(filter(None, (declared.name, declared.field))), declared.name.span)
        case s.Describe():
            return "describe", declared.type
        case s.Phrase():
            return "phrase", declared.on
        case s.Section(kind="display") | s.Board():
            return declared.kind, ""
    return ("rule", declared.name) if declared.kind in RULE_KINDS and declared.name else None


class Names:
    def __init__(
        self, sources: dict[SourceFile, Source], target: Source, declarations: list[s.Declaration]
    ) -> None:
        self._sources, self._target = sources, target
        self._claims: dict[str, list[Claim]] = defaultdict(list)
        # Those of the names that more than one source declares.
        self._shared: dict[str, list[Claim]] = {}
        # The words of `set`, `replace` and `drop` belong with what they change.
        self._adopted: dict[Span, Source] = {}
        self._dropped: set[tuple[str, Source]] = set()
        # These are named after others, which must all be known first.
        later = ("field", "describe", "phrase")
        for declared in declarations:
            if declared.kind not in later:
                self._note(declared)
        for declared in declarations:
            if declared.kind in later:
                self._note(declared)
            elif isinstance(declared, s.Table):
                fields = Family("field", self.meant(TABLE, declared.name))
                for column in declared.columns + declared.fields:
                    self._claim(fields, column.name, column)
            elif isinstance(declared, s.Option) and isinstance(declared.values, s.List):
                rows = Family("row", self.meant(THING, declared.name))
                for item in s.each(s.Name, declared.values.items):
                    self._claim(rows, item.word, declared)

    def note_rows(self, declarations: list[s.Declaration]) -> None:
        """For when sides, windows, spells and forces have become rows too."""
        for table in s.each(s.Table, declarations):
            rows = Family("row", self.meant(TABLE, table.name))
            for row in table.rows:
                if isinstance(cell := row.cells.get("name"), s.Name):
                    self._claim(rows, cell.word, row)
                elif cell and (words := words_of(cell)):
                    self._claim(rows, word(name_from(words, rows.owner, 0), cell.span), row)

    def _note(self, declared: s.Declaration) -> None:
        if isinstance(declared, s.Setting) and not declared.field:
            self._adopt(THING, declared.name)
        elif isinstance(declared, s.Roster) and declared.kind == "drop":
            for name in declared.names:
                claim = self._adopt(RULE, name) or self._adopt(TRACK, name) or self._adopt(CALL, name)
                if claim and claim.family != CALL:
                    self._dropped.add((name, claim.source))
        elif (named := self._named(declared)) and isinstance(named[1], Word):
            family, name = named[0], named[1]
            earlier = self._nearest(family, name) if self._dropped else None
            if declared.replace or (earlier and (name, earlier.source) in self._dropped):
                self._adopt(family, name)
            else:
                self._claim(family, name, declared)

    def _named(self, declared: s.Declaration) -> tuple[Family, str] | None:
        if (found := family_of(declared)) is None:
            return None
        kind, name = found
        if isinstance(declared, s.Stored) and declared.table:
            return Family(kind, self.meant(TABLE, declared.table)), name
        if kind in ("describe", "phrase") and isinstance(name, Word):
            of = TABLE if kind == "describe" else CALL if self._nearest(CALL, name) else THING
            return Family(kind), word(self.meant(of, name), name.span)
        return Family(kind), name

    def _adopt(self, family: Family, name: Word) -> Claim | None:
        if claim := self._nearest(family, name):
            self._adopted[name.span] = claim.source
        return claim

    def _claim(self, family: Family, name: Word, declared: s.Declaration | s.Row) -> None:
        source, claims = self.source_of(name.span), self._claims[name]
        for other in claims:
            # Both keep the name, which is then found to be defined twice.
            if other.family == family and (other.source is source or _is_the_languages(other)):
                return
        claims.append(Claim(family, name, source, declared))
        if claims[0].source is not source:
            self._shared[name] = claims

    def source_of(self, span: Span) -> Source:
        return self._adopted.get(span) or self._sources.get(span.file, self._target)

    def distance(self, name: str, declared_at: Span) -> tuple[int, int, int]:
        return self._viewer(name).distance(self.source_of(declared_at))

    def sees(self, name: str, declared_at: Span) -> bool:
        """Whether that stands in the word's own source, or in one that it builds on."""
        return self.source_of(declared_at) in self._viewer(name).seen

    def _viewer(self, name: str) -> Source:
        return self.source_of(name.span) if isinstance(name, Word) else self._target

    def _nearest(self, family: Family, name: str) -> Claim | None:
        viewer = self._viewer(name)
        claims = [claim for claim in self._claims.get(name, ()) if claim.family == family]
        return min(claims, key=lambda claim: viewer.distance(claim.source), default=None)

    def meant(self, family: Family, name: str) -> str:
        """What the declaration that this word means is known as."""
        claim = self._nearest(family, name) if name in self._shared else None
        is_plain = claim is None or claim is self._nearest(family, str(name))
        return name if claim is None or is_plain else qualified(name, claim.source.label)

    def meanings(self, name: str) -> tuple[str, ...]:
        """What the thing and the routine that this word may mean are known as."""
        return (self.meant(THING, name), self.meant(CALL, name)) if name in self._shared else (name,)

    def found(self, family: Family, name: str) -> str | None:
        """The same, for a bare word: `None` where it means something of another family."""
        claim = self._nearest(family, name) if name in self._shared and family.kind in BARE else None
        if claim is not None:
            viewer = self._viewer(name)
            for other in (other for other in self._shared[name] if other.family.kind in BARE):
                is_nearer = viewer.distance(other.source) < viewer.distance(claim.source)
                is_unseen = other.source in viewer.seen and claim.source not in viewer.seen
                if is_unseen or (is_nearer and (family, other.family.kind) == (THING, "row")):
                    return None
        return self.meant(family, name)

    def rows(self, name: str) -> list[tuple[str, str]] | None:
        """Each table's row that this word may mean, the nearest first. `None` if sources do not share it."""
        if name not in self._shared:
            return None
        viewer, claims = self._viewer(name), self._shared[name]
        nearest = sorted(claims, key=lambda claim: viewer.distance(claim.source))
        families = dict.fromkeys(claim.family for claim in nearest if claim.family.kind == "row")
        return [(family.owner, row) for family in families if (row := self.found(family, name))]

    def key_of(self, declared: s.Declaration) -> tuple[str, str] | None:
        """What no two declarations may share."""
        if (named := self._named(declared)) is None:
            return None
        (kind, owner), name = named[0], self.meant(*named)
        return kind, f"{owner}.{name}" if owner else name

    def told_apart(self, declared: D) -> D:
        """The declaration under the name that it is known as, and likewise its columns."""
        named = self._named(declared) if self._shared else None
        if named is None or named[0].kind in ("track", "describe"):
            return declared
        told = self._renamed(named[0], declared)
        if isinstance(told, s.Table):
            renamed = partial(self._renamed, Family("field", told.name))
            return told.but(
                columns=tuple(map(renamed, told.columns)), fields=tuple(map(renamed, told.fields))
            )
        return told

    def _renamed(self, family: Family, declared: D) -> D:
        name = declared.name
        if name is None or (known := self.meant(family, name)) == name:
            return declared
        return declared.but(name=word(known, name.span))

    def space(self, family: Family) -> dict[str, T]:
        """An empty dictionary for that family, in which a word finds the declaration that it means."""
        kinds = BARE if family.kind in BARE else (family.kind,)
        for claims in self._shared.values():
            rivals = [claim for claim in claims if claim.family.kind in kinds]
            if len({claim.source for claim in rivals}) > 1 and any(one.family == family for one in rivals):
                return _Space(self, family)
        return {}

    def hidings(self) -> Iterator[tuple[Claim, Claim]]:
        """Each declaration that hides another, with the latest that it hides."""
        for claims in self._shared.values():
            pairs = combinations(sorted(claims, key=lambda claim: claim.source.order), 2)
            latest = {id(later): (later, earlier) for earlier, later in pairs if _clash(earlier, later)}
            yield from latest.values()

    def hider(self, family: Family, name: Word) -> Source | None:
        """The source of what this word means, if that hides another of its family."""
        claim = self._nearest(family, name)
        rivals = (other.source.order for other in self._shared.get(name, ()) if other.family == family)
        return claim.source if claim and any(order < claim.source.order for order in rivals) else None

    def means(self, name: Word, claim: Claim) -> bool:
        return self._nearest(claim.family, name) is claim and self.found(claim.family, name) is not None


def _clash(one: Claim, other: Claim) -> bool:
    is_alike = one.family == other.family or {one.family.kind, other.family.kind} == {"thing", "row"}
    return is_alike and one.source is not other.source


def _is_the_languages(claim: Claim) -> bool:
    """A game has one of each of the prelude's names, one `play`, and one side of a name."""
    return not claim.source.needs or claim.family == ("row", "Side") or claim[:2] == (CALL, "play")


class _Space(dict[str, T]):
    def __init__(self, names: Names, family: Family) -> None:
        self._names, self._family = names, family

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and super().__contains__(self._names.found(self._family, name))

    def __getitem__(self, name: str) -> T:
        return super().__getitem__(self._names.meant(self._family, name))
