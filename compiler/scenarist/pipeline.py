"""Runs the stages in order, from a target to a compiled game, and caches the result."""

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from scenarist.bots.seats import plan_in, seat_and_bot
from scenarist.front import sources
from scenarist.front.link import mutants
from scenarist.front.link.linker import Linked, link
from scenarist.front.link.setup import Setup, setup_of
from scenarist.front.sources import Files
from scenarist.language.mutant import Mutant
from scenarist.language.program import Mode, Program
from scenarist.runtime.compiled.game import Game
from scenarist.support import cache
from scenarist.support.diagnostics import Diagnostic, Report, ScenarioError, SourceFile, UsageError
from scenarist.support.garbage import after_compiling, without_collecting
from scenarist.support.nesting import with_room
from scenarist.support.paths import name_from

if TYPE_CHECKING:
    from scenarist.front.syntax.parser import Parsed
    from scenarist.front.typecheck.symbols import Symbols
    from scenarist.language.plans import Opening, Planning
    from scenarist.table.saves import Saved

T = TypeVar("T")
AS_WRITTEN = Setup()
_FOR_PLAY = Mode()


def _unless_changed(key: tuple[object, ...], compute: Callable[[Files], T]) -> T:
    """A cached result holds as long as every file that it read, or looked for, is the same."""
    saved = cache.read(key)
    if saved and all(sources.digest(sources.read_bytes(Path(path))) == was for path, was in saved[0].items()):
        result: T = saved[1]
        return result
    files = Files()
    with without_collecting():
        result = with_room(lambda: compute(files))
        after_compiling()
    cache.write(key, (files.digests, result))
    return result


def _linked(path: Path, files: Files, setup: Setup, report: Report, testing: bool) -> Linked:
    # The stages are imported where they run, so that a run on a warm cache does not load them.
    from scenarist.front.typecheck.early import early

    target = files.parsed(path)
    assert target is not None
    return link(target, files.tests_of(path) if testing else None, files, setup, report, early)


def checked(
    path: Path,
    files: Files,
    setup: Setup,
    tests: Setup | None = None,
    mutate: bool = False,
    varied: tuple[str, ...] = (),
) -> tuple[Linked, Program]:
    """With `tests`, it has those tests whose `with` that is. The `varied` options are read from cells."""
    symbols, program = _checked(path, files, setup, tests, mutate, varied)
    if setup.bots:
        from scenarist.front.typecheck.plans import with_plans

        program = with_plans(symbols, program, _bots(files, setup))
    return symbols.linked, program


def _checked(
    path: Path,
    files: Files,
    setup: Setup,
    tests: Setup | None = None,
    mutate: bool = False,
    varied: tuple[str, ...] = (),
) -> tuple["Symbols", Program]:
    from scenarist.front.typecheck.checker import check_into
    from scenarist.front.typecheck.symbols import Symbols

    report = Report()
    linked = _linked(path, files, setup, report, testing=tests is not None)
    linked.mutating, linked.varied = mutate, varied
    wanted = None if tests is None else [test for test in linked.tests if setup_of(test) == tests]
    symbols = Symbols(linked, report, testing=tests is not None)
    return symbols, check_into(symbols, wanted)


def seating(setup: Setup, bots: Iterable[str]) -> Setup:
    """With what these bots, as `--bot` names them, need to have compiled with the game."""
    plans = sorted({plan for words in bots if (plan := plan_in(seat_and_bot(words)[1]))})
    paths = (None if plan.startswith("strategy:") else os.path.abspath(plan) for plan in plans)
    return replace(setup, bots=tuple(dict.fromkeys((*setup.bots, *zip(plans, paths, strict=True)))))


def _bots(files: Files, setup: Setup) -> dict[str, "Parsed | None"]:
    found = {name: files.parsed(Path(path)) if path else None for name, path in setup.bots}
    for name, path in setup.bots:
        if path and found[name] is None:
            raise UsageError(f"There is no file '{name}'. Make a bot with 'scenarist learn'.")
    return found


def lowered(
    path: Path,
    linked: Linked,
    program: Program,
    mode: Mode = _FOR_PLAY,
    explained: bool = True,
    surveyed: bool = False,
) -> Game:
    """An `explained` game can say `why`. A `surveyed` one knows what cannot come into play."""
    from scenarist.analysis.possible import absent
    from scenarist.codegen.lowering import lower
    from scenarist.passes import sequence
    from scenarist.rulebook.writer import formulas, has_secrets

    trees, folders = sequence.run(program, mode), {**sources.BUNDLED_FOLDERS, ".": str(path.parent)}

    @functools.cache
    def recorded(file: str) -> str:
        """A name that does not depend on where the sources or this package are."""
        root = next((root for root, folder in folders.items() if Path(file).is_relative_to(folder)), ".")
        if root == "." and program.planning and sources.is_bot(Path(file)):
            return f"./{Path(file).name}"
        return f"{root}/{name_from(folders[root], file)}"

    return replace(
        lower(trees.last, mode, trees.analysis, recorded),
        has_secrets=has_secrets(trees.after["fold"]) if mode.plays else None,
        formulas=formulas(trees.after["fold"], linked) if mode.plays and explained else None,
        absent=tuple(sorted(absent(trees.after["weave"]))) if surveyed else None,
        folders=folders,
        is_forgetful=not mode.knows,
    )


def load(
    target: str | Path,
    setup: Setup = AS_WRITTEN,
    trace: bool = False,
    optimize: bool = True,
    surveyed: bool = False,
    skipped: tuple[str, ...] = (),
    knows: bool = True,
) -> Game:
    """Compiles a source file or a bundled game, or opens a compiled file."""
    path, mode = sources.locate(target), Mode("play", trace, optimize, knows, skipped)
    if not sources.is_compiled(path):
        return _unless_changed(
            ("game", path, setup, mode, surveyed),
            lambda files: lowered(path, *checked(path, files, setup), mode, surveyed=surveyed),
        )
    if replace(setup, bots=()) != AS_WRITTEN or trace or skipped:
        raise UsageError("A compiled game is set up already. Give these settings to 'scenarist compile'.")
    from scenarist.runtime.compiled.verify import parsed_json, verified

    data = parsed_json(path, sources.read_bytes(path, sources.LARGEST_COMPILED_FILE) or b"", "compiled game")
    return verified(path, data, sources.BUNDLED_FOLDERS)


def saved_game(path: Path) -> "Saved":
    from scenarist.table.saves import Saved

    data = sources.read_bytes(path, sources.LARGEST_COMPILED_FILE)
    if data is None:
        raise UsageError(f"There is no file '{path}'.")
    return Saved.read(path, data, sources.BUNDLED_FOLDERS)


def load_through(files: Files, path: Path, setup: Setup) -> Game:
    """Compiles afresh, so that `files` learns what was read even if there are errors."""
    if sources.is_compiled(path):
        return load(path, setup)
    with without_collecting():
        return with_room(lambda: lowered(path, *checked(path, files, setup)))


def lint(target: str | Path, setup: Setup = AS_WRITTEN, only_errors: bool = False) -> list[Diagnostic]:
    """What is wrong in this set-up, and in the target's own variants and conditional declarations.

    With `only_errors`, just what stops it from compiling.
    """

    def found(files: Files) -> list[Diagnostic]:
        from scenarist.front.typecheck.plans import plans_in
        from scenarist.linter.runner import findings

        if sources.is_bot(path) and (parsed := files.parsed(path)):
            # What its lines mean depends on the game that it is seated in.
            try:
                plans_in(parsed)
            except ScenarioError as problem:
                return list(problem.diagnostics)
            hint = f"To check its names, seat it: scenarist run GAME --bot {path.name}"
            place = parsed.declarations[0].span.place()
            return [
                Diagnostic(
                    "stale-plan", "Only the form of a bot can be checked alone.", place, hint, severity="note"
                )
            ]
        return findings(path, files, setup, only_errors)

    path = sources.locate(target)
    if not sources.is_compiled(path):
        # A new scenario beside a game may use names that nothing else does.
        return _unless_changed(("lint", path, setup, only_errors, sources.neighbours(path)), found)
    try:
        load(path, setup)
    except ScenarioError as problem:
        return list(problem.diagnostics)
    return []


def _source(target: str | Path, purpose: str) -> Path:
    path = sources.locate(target)
    if sources.is_compiled(path):
        raise UsageError(f"A compiled game has no {purpose}. Name its source file.")
    return path


def document(target: str | Path, setup: Setup = AS_WRITTEN) -> dict[str, object]:
    """The target's own declarations, as the schemas validate them."""
    from scenarist.front.syntax.document import plain

    path = _source(target, "document")
    if found := lint(path, setup, only_errors=True):
        raise ScenarioError(*found)
    parsed = Files().parsed(path)
    assert parsed is not None
    return {"format": 1, "declarations": plain(parsed.declarations)}


def tree(target: str | Path, setup: Setup, stage: str, skipped: tuple[str, ...] = ()) -> str:
    """The typed tree as text, after the pass of this name, or else as the checker gives it."""
    from scenarist.passes import printer, sequence

    def text() -> str:
        _, program = checked(_source(target, "tree"), Files(), setup)
        trees = sequence.run(program, Mode(trace=stage == "trace", skipped=skipped))
        return f"# The typed tree after '{stage}'.\n\n{printer.printed(trees.after.get(stage, program))}"

    with without_collecting():
        return with_room(text)


class Plan(NamedTuple):
    # Each test's name, checklist ids and own set-up.
    tests: list[tuple[str, list[str], Setup]]
    removable: list[Mutant]
    # The mutants of each top-level `when`, and whether each changes what this set-up applies.
    conditions: dict[Mutant, bool]


def test_plan(target: str | Path, setup: Setup = AS_WRITTEN) -> Plan:
    """Nothing is compiled."""
    path = _source(target, "tests")

    def plan(files: Files) -> Plan:
        report = Report()
        linked = _linked(path, files, setup, report, testing=True)
        report.stop_if_failed()
        tests = [(str(t.name), [str(c) for c in t.covers], setup_of(t)) for t in linked.tests]
        return Plan(tests, list(mutants.removable(linked).values()), mutants.of_set_up(linked))

    return _unless_changed(("plan", path, setup), plan)


def test_build(target: str | Path, setup: Setup, tests: Setup, mutate: bool = False) -> Game:
    """The game with those of its tests whose `with` is `tests`."""
    path = _source(target, "tests")
    return _unless_changed(
        ("tests", path, setup, tests, mutate),
        lambda files: lowered(path, *checked(path, files, setup.joined(tests), tests, mutate), Mode("tests")),
    )


def probing_build(target: str | Path, setup: Setup, read: Callable[[Linked, Program], T]) -> tuple[Game, T]:
    """The game for `lint --play`, with what `read` gave of it before it was woven."""
    path = _source(target, "rules to explore")

    def build(files: Files) -> tuple[Game, T]:
        from scenarist.passes.fold import fold

        linked, program = checked(path, files, setup)
        notes = read(linked, folded := fold(program))
        return lowered(path, linked, folded, Mode("probe", skipped=("fold",))), notes

    return _unless_changed((read.__qualname__, path, setup), build)


def learning_build(
    target: str | Path,
    setup: Setup,
    propose: Callable[[Program, Sequence["Opening"]], tuple[str, Callable[["Planning"], T]]],
    size: int,
) -> tuple[Game, T]:
    """`propose` gives the text of a bot of this size, and a reader of what the checker makes of it."""
    path = _source(target, "rules to learn from")

    def build(files: Files) -> tuple[Game, T]:
        from scenarist.front.syntax.parser import parse_file
        from scenarist.front.typecheck.plans import with_plans
        from scenarist.language.plans import PROPOSED

        symbols, program = _checked(path, files, setup)
        text, read = propose(program, symbols.openings)
        proposed = parse_file(SourceFile(str(path.with_name(PROPOSED)), text))
        proposed.diagnostics.clear()
        program = with_plans(symbols, program, {"": proposed, **_bots(files, setup)}, surveys=True)
        assert program.planning
        game = lowered(path, symbols.linked, program, explained=False)
        notes = tuple(note for note in game.notes if note.place.file != proposed.file.path)
        return replace(game, notes=notes), read(program.planning)

    return _unless_changed(("learning", path, setup, size), build)
