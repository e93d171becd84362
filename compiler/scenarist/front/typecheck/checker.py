"""Runs the checks in order: data, routines, rules, then tests."""

from functools import lru_cache

from scenarist.front.link.claims import CALL, THING
from scenarist.front.link.linker import Linked
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck import queries, sizes, strategies, suppositions
from scenarist.front.typecheck.data import Data
from scenarist.front.typecheck.declared_checks import declared_checks
from scenarist.front.typecheck.explanations import explanations
from scenarist.front.typecheck.invariants import invariant
from scenarist.front.typecheck.kits import kit
from scenarist.front.typecheck.looks import looks
from scenarist.front.typecheck.memory_free import require_memory_free
from scenarist.front.typecheck.routines import Routines, expects
from scenarist.front.typecheck.rules import Rules
from scenarist.front.typecheck.scoring import scoring
from scenarist.front.typecheck.sheets import sheet
from scenarist.front.typecheck.symbols import Symbols
from scenarist.front.typecheck.tracks import track
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Program, Test
from scenarist.language.types import TRUTH, Ref, Table
from scenarist.support.diagnostics import Report, error

_NOT_TESTED = ("look", "kit", "sheet", "phrase", "explanation", "check", "strategy", "guess", "track")


def check(linked: Linked, tests: list[s.Test] | None, report: Report) -> Program:
    """With `tests`, even none, the program is a build for tests. Raises if there are errors."""
    return check_into(Symbols(linked, report, testing=tests is not None), tests)


def check_into(symbols: Symbols, tests: list[s.Test] | None) -> Program:
    """The same, for a tool that looks at the symbols, which outlast any error."""
    linked, report = symbols.linked, symbols.report
    declarations = [d for d in linked.declarations if _is_needed(d, linked, testing=tests is not None)]
    sizes.require_within_limits(declarations)
    _survey(symbols, declarations)
    symbols.strategy = strategies.lines_of(declarations)
    modifiers = [clause for rule in declarations for clause in s.each(s.Modify, rule.clauses)]
    modified = {linked.names.meant(family, c.on) for c in modifiers for family in (THING, CALL)}
    data, routines, rules = Data(symbols), Routines(symbols, modified), Rules(symbols)
    data.declare(declarations)
    for declared in declarations:
        if isinstance(declared, s.Routine | s.Action):
            routines.declare(declared)
    fields = data.complete(declarations)
    routines.complete()

    describers: dict[Table, m.Routine] = {}
    display, scores, sheets = None, None, []
    tracks, guesses, explained, kits = [], [], [], []
    phrases: dict[m.Routine, m.Expr] = {}
    invariants: list[m.Routine] = []
    wanted = [declared for declared in declarations if symbols.watcher.wants(declared.span)]
    for declared in wanted:
        with report.recovering():
            match declared:
                case s.Rule():
                    rules.rule(declared)
                case s.Victory():
                    rules.victory(declared)
                    scores = scoring(symbols, declared) or scores
                case s.Describe():
                    describers.update([routines.describer(declared)])
                case s.Phrase():
                    phrases.update([rules.phrase(declared)])
                case s.Explanation():
                    explained += explanations(symbols, rules, declared)
                case s.Strategy(name=None) if declared.optional:
                    hint = "Give it one, and seat it with: --bot strategy:NAME"
                    raise error("missing", declared.optional.span, "An optional strategy needs a name.", hint)
                case s.Invariant():
                    invariants.append(invariant(symbols, declared))
                case s.Section(kind="guess"):
                    guesses.append(strategies.guess(symbols, declared))
                case s.Track():
                    tracks.append(track(symbols, rules, declared))
                case s.Section(kind="sheet"):
                    sheets.append(sheet(symbols, declared))
                case s.Section(kind="kit"):
                    kits.append(kit(symbols, declared))
                case s.Section(kind="display"):
                    display = routines.display(declared)
    for line in (line for line in symbols.strategy if symbols.watcher.wants(line.span)):
        with report.recovering():
            rules.tactic(line)
    for guess in guesses:
        with report.recovering():
            strategies.require_quiet(symbols, guess)
    for stored, trait in data.traits:
        with report.recovering():
            if isinstance(trait, s.Reset):
                rules.reset(stored, trait)
            elif stored.seen_by is not None:
                routines.visibility(stored.seen_by, trait)
    checks = declared_checks(symbols, wanted)
    checked_tests = None if tests is None else _tests(routines, declarations, tests, report)
    play, drawn = _play(symbols), looks(symbols, wanted)
    symbols.callables["may_pass"].get()
    routines.check_bodies()
    for supposition in symbols.suppositions:
        with report.recovering():
            suppositions.require_certain(symbols, supposition)
    report.keep_only(linked.omissions.to_blame(report.diagnostics))
    report.stop_if_failed()

    if changes := symbols.switches.changes_to_cells(fields):
        span = changes[0].span
        altering = make.passing_on(
            symbols.define(m.Routine("alter cells", span, "procedure"), *changes), span
        )
        for test in checked_tests or ():
            symbols.define(test.routine, m.Perform(span, altering), *symbols.bodies[test.routine])
    actor, player = symbols.fields[None]["actor"].get(), symbols.fields[symbols.sides]["player"].get()
    limit = symbols.constants["decision_limit"].get().value
    assert isinstance(limit, int)
    usual = (one for one in s.each(s.Strategy, declarations) if not one.optional)
    defined = (*symbols.routines, *symbols.bodies)
    program = Program(
        tables=symbols.tables,
        fields=tuple(fields),
        actor=actor,
        player=player,
        decision_limit=limit,
        definitions={routine: symbols.definition(routine) for routine in dict.fromkeys(defined)},
        actions=tuple(symbols.actions.values()),
        windows=_passing(symbols, actor),
        decides=tuple(rules.decides),
        tactics=tuple(symbols.tactics),
        tracks=tuple(tracks),
        phrases=phrases,
        routines=tuple(symbols.routines),
        play=play,
        settle=symbols.callables["settle"].get(),
        scoring=scores,
        display=display,
        describers=describers,
        looks=tuple(drawn if tests is None else ()),
        sheets=tuple(sheets),
        explanations=tuple(explained),
        kits=tuple(kits),
        invariants=tuple(invariants),
        guesses=tuple(guesses),
        checks=tuple(checks),
        tests=tuple(checked_tests or ()),
        about=linked.about,
        has_strategy=symbols.has_strategy and bool(strategies.lines_of([*usual])),
        optional=tuple(one.span for one in s.each(s.Strategy, declarations) if one.optional),
        supposes=bool(symbols.suppositions),
        labels=tuple(linked.labels),
        switches=tuple(symbols.switches.numbers),
        own=frozenset(linked.own),
        mentions=symbols.mentions,
        varying=tuple(symbols.varying),
    )
    if symbols.asks_who_knows:
        require_memory_free(program, report)
        report.stop_if_failed()
    return program


def _is_needed(declared: s.Declaration, linked: Linked, testing: bool) -> bool:
    """A scenario is built again for each set-up that its tests use, so those builds are kept small."""
    if not testing:
        return declared.kind != "script"
    is_spare = declared.kind in _NOT_TESTED or (isinstance(declared, s.Rule) and declared.steers)
    return declared.span.file in linked.own or not is_spare


def _survey(symbols: Symbols, declarations: list[s.Declaration]) -> None:
    """Finds the names of choices, and the `decide` clauses that each must consult."""
    for rule in declarations:
        for part in (rule, *rule.clauses):
            symbols.choice_names |= _choice_names(part.body) if part.body else set()
        for clause in s.each(s.Tactic, rule.clauses):
            if clause.on and not clause.names:
                symbols.decides[clause.on].append((rule, clause))


@lru_cache(maxsize=4096)
def _choice_names(body: Node) -> frozenset[str]:
    asked = (name for one in s.each(s.Question, s.steps_in(body)) for name in queries.names_asked(one.query))
    agrees = "agree" in body.span.text and any(node.kind == "agrees" for node in body.walk())
    return frozenset([*asked, *["agreement"] * agrees])


def _tests(
    routines: Routines, declarations: list[s.Declaration], tests: list[s.Test], report: Report
) -> list[Test]:
    scripts = s.each(s.Routine, declarations, "script")
    expecting: set[str] = set()
    while (
        more := {make.unqualified(script.name) for script in scripts if expects(script.body, expecting)}
        - expecting
    ):
        expecting |= more
    checked = []
    for declared in tests:
        with report.recovering():
            checked.append(routines.test(declared, expecting))
    return checked


def _play(symbols: Symbols) -> m.Routine | None:
    header, play = symbols.linked.header, None
    with symbols.report.recovering():
        if "play" in symbols.callables:
            play = symbols.callables["play"].get()
            if play.kind != "procedure" or play.parameters or play.result:
                raise error(
                    "type", play.span, "'play' takes nothing and gives nothing.", "Write: procedure play:"
                )
        if header.form != "module" and not symbols.linked.lost_names:
            if play is None:
                hint = "Add 'procedure play:' with the steps of a game."
                raise symbols.linked.omissions.error("does not say how it is played", hint)
            if not symbols.sides.rows:
                for most in (
                    sides.up_to for sides in s.each(s.Roster, symbols.linked.written) if sides.up_to
                ):
                    message = "This comes to 0, which leaves the game with no sides."
                    raise error("sides", most.span, message, "Make it at least 1.")
                raise symbols.linked.omissions.error("has no sides", "Add a line like: sides red, blue")
    return play


def _passing(symbols: Symbols, actor: m.Field) -> dict[m.Window, m.Expr]:
    may_pass, tests = symbols.callables["may_pass"].get(), dict[m.Window, m.Expr]()
    for row, window in enumerate(symbols.windows.values(), 1):
        side = m.Read(Ref(symbols.sides), window.span, actor, ())
        this = m.Const(Ref(symbols.tables["Window"]), window.span, row)
        tests[window] = m.Call(TRUTH, window.span, may_pass, (side, this))
    return tests
