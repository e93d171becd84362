"""Runs a target's own tests, and finds the rules whose loss none of them notices."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from scenarist import pipeline
from scenarist.front.link.setup import Setup
from scenarist.front.sources import locate, test_files, tested_by
from scenarist.support.diagnostics import Diagnostic, Place, Report, ScenarioError, UsageError
from scenarist.tools.tester.trials import Bench, Outcome


@dataclass
class Verdict:
    tests: list[Outcome] = field(default_factory=list)
    mutants: int = 0
    survivors: list[str] = field(default_factory=list)


def run_tests(
    target: str | Path,
    setup: Setup = pipeline.AS_WRITTEN,
    engine: str = "wasm",
    mutate: bool = False,
    only: str = "",
    on_progress: Callable[[float], None] | None = None,
) -> Verdict:
    """`only` keeps the tests whose name or checklist ids hold that text."""
    target = tested_by(target)
    planned, mutants = pipeline.test_plan(target, setup)
    wanted = [(name, own) for name, covers, own in planned if any(only in text for text in (name, *covers))]
    if only and not wanted:
        raise UsageError(f"No test's name or checklist ids hold '{only}'.")
    setups = list(dict.fromkeys(own for _, own in wanted)) or [Setup()]
    verdict, report = Verdict(), Report()
    alive = dict.fromkeys(mutants if mutate else [])
    for own in setups:
        with report.recovering():
            bench = _bench(target, setup, own, engine)
            outcomes = {n: bench.run(n) for n, name in enumerate(bench.names) if (name, own) in wanted}
            verdict.tests += outcomes.values()
            passing = [number for number, outcome in outcomes.items() if outcome.ok]
            present = [mutant for mutant in alive if mutant in bench.switches]
            for mutant in present:
                killer = next((number for number in passing if bench.fails_without(mutant, number)), None)
                if killer is not None:
                    del alive[mutant]
                    # Rules and their tests tend to stand in the same order.
                    place = passing.index(killer)
                    passing = passing[place:] + passing[:place]
                if on_progress:
                    on_progress(1 / len(setups) / len(present))
            if on_progress and not present:
                on_progress(1 / len(setups))
    report.stop_if_failed()
    verdict.mutants, verdict.survivors = len(mutants) if mutate else 0, list(alive)
    return verdict


def _bench(target: str | Path, setup: Setup, own: Setup, engine: str) -> Bench:
    try:
        return Bench(pipeline.test_build(target, setup, own), engine)
    except UsageError as problem:
        message = f"A test's 'with' cannot be met. {problem}"
        path = locate(target)
        place = Place(str(next(filter(Path.is_file, test_files(path)), path)))
        raise ScenarioError(Diagnostic("option", message, place, "Mend the test's first line.")) from None
