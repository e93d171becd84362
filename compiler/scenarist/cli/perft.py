"""The `perft` command."""

from typing import Annotated

from scenarist import pipeline
from scenarist.cli import flags, output
from scenarist.cli.parameters import Option


def perft(
    target: flags.Target,
    depth: Annotated[int, Option(within=(1, 200), help="The greatest length to count.")],
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    engine: flags.Engine = "wasm",
    as_json: flags.Json = False,
) -> None:
    """Count the sequences of decisions and rolls of each length."""
    from scenarist.matches.perft import perft as count

    with output.progress("Counting", 1) as advance:
        counts = count(
            pipeline.load(target, flags.setup(option, variant, use, without)), depth, engine, advance
        )
    if as_json:
        output.as_json({"counts": counts})
    else:
        output.table(
            [("length", "sequences"), *((n, f"{c:,}") for n, c in enumerate(counts, 1))], right=(0, 1)
        )
