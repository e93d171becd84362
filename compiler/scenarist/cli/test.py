"""The `test` command."""

from typing import Annotated

from click.exceptions import Exit

from scenarist.cli import flags, output, reports
from scenarist.cli.parameters import Option
from scenarist.tools.tester.suite import run_tests


def test(
    target: flags.Target,
    setup: flags.SetUp,
    mutate: Annotated[
        bool, Option("--mutate", help="Find the rules, conditions and figures that no test needs.")
    ] = False,
    only: Annotated[str, Option(metavar="TEXT", help="Run the tests whose name or ids hold this.")] = "",
    engine: flags.Engine = "wasm",
    as_json: flags.Json = False,
) -> None:

    with output.progress("Testing", 1) as advance:
        verdict = run_tests(target, setup, engine, mutate, only, advance)
    reports.tests(verdict, mutate, as_json)
    raise Exit(bool(verdict.survivors) or not all(outcome.ok for outcome in verdict.tests))
