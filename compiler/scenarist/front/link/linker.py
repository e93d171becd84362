"""Puts a target together: gathers its sources, then applies `set`, `replace` and `drop`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from scenarist.front.link import hiding, sugar
from scenarist.front.link.branches import Branches, branches
from scenarist.front.link.claims import CALL, RULE, THING, TRACK, Names
from scenarist.front.link.gather import Gathered, Gatherer, Shelf, header_of
from scenarist.front.link.in_use import mentioned
from scenarist.front.link.omissions import Omissions
from scenarist.front.link.setup import Reckoner, Settings, Setup
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.bounds import Bound, bounded
from scenarist.front.syntax.nodes import RESERVED, Node, Word, reserved, word
from scenarist.front.syntax.parser import Parsed
from scenarist.support.diagnostics import Report, ScenarioError, SourceFile, Span, UsageError, error, suggest

_MOST_PASSES = 8
_TABLES = ("table", "extension", "grid", "piece", "board", "side", "sides", "windows", "spell")
_OUTLINE = (*_TABLES, "const", "option", "setting")
_MAY_BE_UNNAMED = (
    "forces",
    "victory",
    "display",
    "board",
    "strategy",
    "guess",
    "invariant",
    "look",
    "sheet",
    "kit",
)


@dataclass
class Linked:
    header: s.Header
    # The module of the standard library, not in use, that declares a name.
    library_module: Callable[[str], str | None]
    settings: Settings
    omissions: Omissions
    names: Names
    bounds: dict[Node, Bound] = field(default_factory=dict)
    declarations: list[s.Declaration] = field(default_factory=list)
    tests: list[s.Test] = field(default_factory=list)
    # Whether this is the build for `test --mutate`.
    mutating: bool = False
    # The options that are to be read from cells in play, so that one build serves all their values.
    varied: tuple[str, ...] = ()
    rule_names: set[str] = field(default_factory=set)
    lost_names: set[str] = field(default_factory=set)
    # Every declaration in words, for the chain of rules in a fault.
    labels: list[tuple[Span, str]] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)
    branches: Branches = field(default_factory=Branches)
    # Every file that was read; the target with what it includes; what applies, before `set` and `replace`.
    files: list[Parsed] = field(default_factory=list)
    own: set[SourceFile] = field(default_factory=set)
    written: list[s.Declaration] = field(default_factory=list)


# Makes a reckoner of an outline of the game, given the tables whose rows are not all known yet.
Reckoning = Callable[[Linked, tuple[str, ...]], Reckoner]


def link(
    target: Parsed, test_file: Parsed | None, shelf: Shelf, setup: Setup, report: Report, reckoning: Reckoning
) -> Linked:
    """Reports what it can go on from, and raises when a whole source is missing."""
    header = header_of(target)

    def blank(found: Gathered, settings: Settings) -> Linked:
        if header is None:
            raise ScenarioError(*report.diagnostics)
        whole = partial(Gatherer(shelf, setup, set(), None).gather_all, target)
        lost = {name for parsed in found.files for name in parsed.lost_names}
        return Linked(
            header,
            partial(_library_module, shelf, found),
            settings,
            Omissions(header, shelf, found, whole),
            settings.names,
            lost_names=lost | set(sugar.OF_THE_BOARD if "board" in lost else ()),
            files=found.files,
            own=found.own,
            written=found.declarations,
        )

    def reckoner(found: Gathered, settings: Settings, is_seated: bool) -> Reckoner:
        outline = blank(found, settings)
        _Merger(outline).outline(is_seated)
        return reckoning(outline, ("Force", "Unit") if is_seated else ("Force", "Unit", "Side"))

    found, settings = _gather(target, test_file, shelf, setup, reckoner)
    for problem in [*found.problems, *(ScenarioError(*parsed.diagnostics) for parsed in found.files)]:
        report.add(problem)
    if header is None or not found.complete:
        raise ScenarioError(*report.diagnostics)
    if not report.diagnostics:
        settings.refuse_unknown(setup)

    linked = blank(found, settings)
    merger = _Merger(linked)
    for declared in found.declarations:
        is_own = declared.span.file in found.own | found.testing
        if isinstance(declared, s.Test):
            linked.tests += [declared] if is_own else []
        elif declared.kind != "script" or is_own:
            with report.recovering():
                merger.add(declared)
        if declared.name or declared.kind in _MAY_BE_UNNAMED:
            name = (
                declared.type if isinstance(declared, s.Describe) else linked.names.told_apart(declared).name
            )
            label = name or " ".join(declared.sides if isinstance(declared, s.Rule) else ())
            linked.labels.append((declared.span, f"{declared.kind} {label}".strip()))
    linked.about = _about(header, found, settings, merger, report)
    values = {name: about["values"] for name, about in linked.about["options"].items()}
    linked.branches = branches(found, settings, values)
    merger.leave_out(setup.without)
    merger.expand(report)
    linked.declarations += _switches(settings, report)
    linked.declarations += [one.but(holds=holds) for one, holds in found.conditions]
    linked.names.note_rows(linked.declarations)

    def written() -> list[s.Declaration]:
        """With the target's tests, which may be all that uses a name."""
        tests = shelf.tests_of(Path(target.file.path))
        files = [*found.files, *filter(None, [tests])]
        return [*found.declarations, *(declared for parsed in files for declared in parsed.declarations)]

    for later, earlier in [] if linked.lost_names else hiding.needless(linked.names, written):
        report.add(
            hiding.defined_twice(
                later.name, later.name.span, earlier.name.span, hiding.advice(later, earlier)
            )
        )
    if values and header.form != "module":
        for name in values.keys() - mentioned(
            [*merger.kept(), *(when for when, _ in found.conditions)], linked.names
        ):
            linked.about["options"][name]["unused"] = True
    return linked


def _library_module(shelf: Shelf, found: Gathered, name: str) -> str | None:
    """One that is not in use, and declares the name."""
    spare = {
        module: parsed
        for module in sorted(shelf.names_in(shelf.library))
        if (parsed := shelf.parsed(shelf.library / f"{module}.scn")) and parsed not in found.files
    }
    for module, parsed in spare.items():
        if _declares(parsed.declarations, name):
            return module
    # A module of many files has many everyday names, so the game must also want one of its tables.
    extended = {d.name for d in found.declarations if d.kind == "extension"}
    wanted = {name} | extended - {d.name for d in found.declarations if d.kind != "extension"}
    for module, parsed in spare.items():
        whole = _with_included(shelf, parsed)
        if _declares(whole, name) and any(d.kind in _TABLES and d.name in wanted for d in whole):
            return module
    return None


def _declares(declarations: list[s.Declaration], name: str) -> bool:
    return any(d.name == name and d.kind != "field" for d in declarations)


def _with_included(shelf: Shelf, parsed: Parsed) -> list[s.Declaration]:
    whole = list(parsed.declarations)
    for line in s.each(s.Import, parsed.declarations):
        part = shelf.parsed(shelf.library / f"{line.source}.scn") if line.how == "include" else None
        whole += part.declarations if part else []
    return whole


def _gather(
    target: Parsed,
    tests: Parsed | None,
    shelf: Shelf,
    setup: Setup,
    reckoner: Callable[[Gathered, Settings, bool], Reckoner],
) -> tuple[Gathered, Settings]:
    """A condition may test what a later source sets, so gather until the answers settle."""
    settings, before = None, None
    switched_on = set(setup.variants)
    for _ in range(_MOST_PASSES):
        found = Gatherer(shelf, setup, switched_on, settings).gather(target, tests)
        now = ([id(declared) for declared in (*found.declarations, *found.variants)], len(switched_on))
        if settings and now == before:
            return found, settings
        before, own = now, found.own | found.testing
        # Only the target's own scripts are kept.
        named = [
            d for d in (*found.variants, *found.declarations) if d.kind != "script" or d.span.file in own
        ]
        names = Names(found.sources, found.sources[target.file], named)
        settings = Settings(named, setup, names, switched_on, partial(reckoner, found))
    span = found.conditions[0][0].span if found.conditions else Span(target.file, 0, 0)
    hint = "A 'when' must not change the figures that it tests."
    raise error("cycle", span, "The conditions of this game never settle.", hint)


def _switches(settings: Settings, report: Report) -> list[s.Declaration]:
    """Variants read as constants."""
    made: list[s.Declaration] = []
    for name, variant in settings.declared_variants.items():
        made.append(
            s.Const(variant.span, name=variant.name, is_=s.truth(variant.span, settings.variants[name]))
        )
        for needed in variant.needs:
            if settings.names.meant(THING, needed) not in settings.variants:
                hint = suggest(needed, settings.variants, "Declare it, or remove it here.")
                report.add(error("unknown-name", needed.span, f"There is no variant '{needed}'.", hint))
    return made


def _about(
    header: s.Header, found: Gathered, settings: Settings, merger: _Merger, report: Report
) -> dict[str, Any]:
    options = {}
    for name, option in settings.options.items():
        with report.recovering():
            options[str(name)] = {
                "description": str(option.description or ""),
                "default": settings.default(option),
                "values": settings.values(option),
                "value": settings.value(option),
            }
    own = [declared for declared in found.declarations if declared.span.file in found.own]

    def notes(topic: str) -> list[str]:
        return [str(note.text) for note in s.each(s.Note, own) if note.topic == topic]

    return {
        "title": str(header.title),
        "kind": str(header.form),
        "by": notes("by"),
        "description": " ".join(notes("about")),
        "rulings": notes("ruling") + [str(text) for declared in own for text in declared.rulings],
        "options": options,
        "variants": {
            str(name): {"description": str(variant.description), "on": settings.variants[name]}
            for name, variant in settings.declared_variants.items()
        },
        "rules": [
            {
                "name": str(rule.name),
                "kind": rule.kind,
                "description": str(rule.description),
                "file": rule.span.file.path,
                "line": rule.span.line,
            }
            for rule in merger.switchable().values()
        ],
    }


class _Merger:
    def __init__(self, linked: Linked) -> None:
        self._linked, self._settings, self._names = linked, linked.settings, linked.names
        self._kept: dict[tuple[str, str], s.Declaration] = {}
        # A dropped spell keeps its row, so that rules which name it still compile.
        self._spells: dict[str, s.Rule] = {}

    def add(self, declared: s.Declaration) -> None:
        if isinstance(declared, s.Roster) and declared.kind == "drop":
            for name in declared.names:
                self._drop(name)
        elif isinstance(declared, s.Setting) and not declared.field:
            self._set(declared.name, declared.to)
        elif (key := self._names.key_of(declared)) is None:
            self._kept["unnamed", f"{len(self._kept)} {id(declared)}"] = declared
        else:
            self._define(key, self._names.told_apart(declared))

    def _define(self, key: tuple[str, str], declared: s.Declaration) -> None:
        earlier, name = self._kept.get(key), key[1]
        span = declared.name.span if declared.name else declared.span
        if key[0] == "thing" and name in RESERVED:
            raise reserved(word(name, span))
        if earlier is not None and name and not declared.replace:
            first = earlier.name.span if earlier.name else earlier.span
            raise hiding.defined_twice(name, span, first, f"Choose another name{hiding.or_change(earlier)}.")
        self._kept.pop(key, None)
        self._kept[key] = declared
        if key[0] == "rule":
            self._linked.rule_names.add(name)
        if isinstance(declared, s.Rule) and declared.kind == "spell":
            self._spells[name] = declared
        if earlier is None and declared.replace:
            raise self._unknown(word(name, span), key[0], "to replace", "Remove the word 'replace'.")

    def _drop(self, name: Word) -> None:
        rule, track, call = ((family.kind, self._names.meant(family, name)) for family in (RULE, TRACK, CALL))
        action = self._kept.get(call)
        if rule in self._kept or track in self._kept:
            del self._kept[rule if rule in self._kept else track]
        elif isinstance(action, s.Action):
            # It stays known, so that rules may still name it, but is in no window.
            self._kept[call] = action.but(during=())
        elif rule[1] not in self._linked.rule_names:
            hint = "Name a rule, spell, force, victory, action, check, invariant, sheet, strategy or track."
            raise self._unknown(name, "rule", "to drop", hint)

    def _set(self, name: Word, value: Node) -> None:
        key = "thing", self._names.meant(THING, name)
        match earlier := self._kept.get(key):
            case s.Option():
                self._kept[key] = sugar.chosen(earlier, value)
            case s.Const():
                self._kept[key] = earlier.but(is_=value, was=earlier.was or earlier.is_)
            case s.Stored():
                self._kept[key] = earlier.but(start=value)
            case s.Routine():
                self._kept[key] = earlier.but(body=value, was=earlier.was or earlier.body)
            case _:
                raise self._unknown(name, "thing", "to set", "Declare it with 'const' instead.")

    def _unknown(self, name: Word, family: str, purpose: str, otherwise: str) -> ScenarioError:
        if name.split(".")[-1] in self._linked.lost_names:
            return ScenarioError()
        hint = suggest(name, [known for kind, known in self._kept if kind == family], otherwise)
        return error("unknown-name", name.span, f"There is no earlier '{name}' {purpose}.", hint)

    def kept(self) -> list[s.Declaration]:
        return list(self._kept.values())

    def switchable(self) -> dict[str, s.Declaration]:
        return {name: rule for (_, name), rule in self._kept.items() if rule.kind in ("rule", "spell")}

    def leave_out(self, names: tuple[str, ...]) -> None:
        rules = self.switchable()
        for name in names:
            if name not in rules:
                hint = suggest(name, rules, "'scenarist info' lists them.")
                raise UsageError(f"This game has no rule or spell '{name}'. {hint}")
            self._kept.pop(("rule", name), None)

    def outline(self, is_seated: bool) -> None:
        """Only what gives a constant its meaning. Errors are left for the whole game to report."""
        out, ignored = self._linked.declarations, Report()
        for declared in self._linked.written:
            if declared.kind in _OUTLINE:
                with ignored.recovering():
                    self.add(declared)
        out += [*map(sugar.spell_row, self._spells.values()), *_switches(self._settings, ignored)]
        for declared in self._kept.values():
            if isinstance(declared, s.Side | s.Roster):
                out.append(sugar.rows(declared, self._settings if is_seated else None))
            elif isinstance(declared, s.Board):
                with ignored.recovering():
                    out += sugar.board(declared)
            else:
                out.append(declared)
        self._linked.names.note_rows(out)

    def expand(self, report: Report) -> None:
        out = self._linked.declarations
        out += [sugar.spell_row(spell) for spell in self._spells.values()]
        sides, seats = list[Word](), list[Word]()
        for seated in self._kept.values():
            if isinstance(seated, s.Side | s.Roster) and seated.kind != "windows":
                with report.recovering():
                    # Lost unless they get their rows, so that a bad 'up to' is the only error.
                    lost = set(seated.names if isinstance(seated, s.Roster) else ()) - self._linked.lost_names
                    self._linked.lost_names |= lost
                    out.append(table := sugar.rows(seated, self._settings))
                    self._linked.lost_names -= lost
                    names = [cell.word for cell in s.each(s.Name, (row.cells["name"] for row in table.rows))]
                    sides += names
                    seats += [] if isinstance(seated, s.Side) and seated.played_by else names
        with report.recovering():
            sugar.require_seated_players(s.each(s.Side, self._kept.values()))
        for declared in self._kept.values():
            self._linked.bounds.update(bounded(declared))
            with report.recovering():
                match declared:
                    case s.Side() | s.Roster(kind="sides") | s.Note() | s.Language():
                        pass
                    case s.Roster():
                        out.append(sugar.rows(declared, None))
                    case s.Rule(kind="spell"):
                        out.append(sugar.spell(declared))
                    case s.Rule(kind="forces"):
                        out += sugar.forces(declared, seats, sides, self._settings)
                    case s.Strategy():
                        out += sugar.strategy(declared)
                    case s.Board():
                        self._linked.lost_names.update(sugar.OF_THE_BOARD)
                        out += sugar.board(declared)
                        self._linked.lost_names.difference_update(sugar.OF_THE_BOARD)
                    case s.Option():
                        # Lost until it has a value, so that a bad default is reported only once.
                        self._linked.lost_names.add(declared.name)
                        out.append(sugar.chosen(declared, self._settings.as_node(declared)))
                        self._linked.lost_names.remove(declared.name)
                    case _:
                        out.append(declared)
