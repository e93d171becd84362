"""The `test` command."""

from typing import Annotated

import typer

from scenarist.cli import flags, output, reports


def test(
    target: flags.Target,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Find the rules, conditions and figures that no test needs.")
    ] = False,
    only: Annotated[
        str, typer.Option(metavar="TEXT", help="Run the tests whose name or ids hold this.")
    ] = "",
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    engine: flags.Engine = flags.EngineName.wasm,
    as_json: flags.Json = False,
) -> None:
    """Run the target's own tests."""
    from scenarist.tools.tester.suite import run_tests

    with output.progress("Testing", 1) as advance:
        verdict = run_tests(
            target, flags.setup(option, variant, use, without), engine.value, mutate, only, advance
        )
    reports.tests(verdict, mutate, as_json)
    raise typer.Exit(bool(verdict.survivors) or not all(outcome.ok for outcome in verdict.tests))
