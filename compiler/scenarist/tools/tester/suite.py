"""Runs a target's own tests, and its mutants."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from scenarist import pipeline
from scenarist.front.link.setup import Setup
from scenarist.front.sources import locate, test_files, tested_by
from scenarist.support.diagnostics import Diagnostic, Place, Report, ScenarioError, UsageError
from scenarist.tools.tester.mutation import Hunt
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
    on_progress: Callable[[float], None] = lambda _: None,
) -> Verdict:
    """`only` keeps the tests whose name or checklist ids hold that text."""
    target = tested_by(target)
    plan = pipeline.test_plan(target, setup)
    wanted = [
        (name, own) for name, covers, own in plan.tests if any(only in text for text in (name, *covers))
    ]
    if only and not wanted:
        raise UsageError(f"No test's name or checklist ids hold '{only}'.")
    setups = list(dict.fromkeys(own for _, own in wanted)) or [Setup()]
    verdict, report = Verdict(), Report()
    hunt = Hunt(plan.removable if mutate else [])
    for own in setups:
        with report.recovering():
            bench = _bench(target, setup, own, engine, mutate)
            outcomes = {n: bench.run(n) for n, name in enumerate(bench.names) if (name, own) in wanted}
            verdict.tests += outcomes.values()
            passing = [number for number, outcome in outcomes.items() if outcome.ok]
            hunt.on(bench, passing, lambda share: on_progress(share / len(setups)))
            if mutate and passing:
                hunt.among_conditions(pipeline.test_plan(target, setup.joined(own)).conditions)
    report.stop_if_failed()
    verdict.mutants, verdict.survivors = len(hunt.killed), hunt.survivors()
    return verdict


def _bench(target: str | Path, setup: Setup, own: Setup, engine: str, mutate: bool) -> Bench:
    try:
        return Bench(pipeline.test_build(target, setup, own, mutate), engine)
    except UsageError as problem:
        message = f"A test's 'with' cannot be met. {problem}"
        path = locate(target)
        place = Place(str(next(filter(Path.is_file, test_files(path)), path)))
        raise ScenarioError(Diagnostic("option", message, place, "Mend the test's first line.")) from None
