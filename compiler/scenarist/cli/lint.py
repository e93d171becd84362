"""The `lint` command."""

from collections import Counter
from typing import Annotated

import typer

from scenarist import pipeline, sources
from scenarist.cli import flags, output
from scenarist.diagnostics import Diagnostic, listing


def lint(
    targets: Annotated[list[str], typer.Argument(help="Files, folders or bundled names.")],
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Report the errors and the likely mistakes in the targets."""
    setup = flags.setup(option, variant, use, without)
    paths = list(dict.fromkeys(path for target in targets for path in sources.targets_in(target)))
    found: dict[Diagnostic, None] = {}
    with output.progress("Checking", len(paths)) as advance:
        for path in paths:
            found.update(dict.fromkeys(pipeline.lint(path, setup)))
            advance(1)
    if as_json:
        output.as_json({"diagnostics": [one.to_json() for one in found]})
    else:
        for one in found:
            output.diagnostic(one, errors=False)
        _summary(list(found), len(paths))
    raise typer.Exit(any(one.severity == "error" or (strict and one.severity == "warning") for one in found))


def _summary(found: list[Diagnostic], targets: int) -> None:
    counts = Counter[str](one.severity for one in found)
    said = [output.plural(counts[kind], kind) for kind in ("error", "warning", "note") if counts[kind]]
    style = "bold red" if counts["error"] else "bold yellow" if counts["warning"] else "green"
    output.say(
        f"{listing(said) or 'No errors or warnings'} in {output.plural(targets, 'target')}.", style=style
    )
